// As in the games' own library, a mesh's scale moves its children but does not stretch them. So a
// mesh with children gets two nodes: a joint, and under that one with the scale and the vertices.

#include "ps1/read/blitz/psi_motion.h"

#include <algorithm>

#include "core/vector_math.h"
#include "ps1/read/blitz/blitz.h"

namespace trilace::ps1::decoding {
namespace {

/// The rate is not stored. Most of the games play 30 frames a second.
constexpr std::uint32_t psi_ticks_per_frame = 2;
constexpr double psi_unit_scale = 1024;

enum class PsiChannel : std::uint8_t { scale, translation, rotation };
constexpr std::array psi_channels{PsiChannel::scale, PsiChannel::translation, PsiChannel::rotation};

struct PsiKeys {
  PsiKeys(const Input& in, Offset mesh, PsiChannel channel)
      : count(in.u16(mesh + 44 + (2 * static_cast<Offset>(channel)))),
        at(mesh + in.u32(mesh + 52 + (4 * static_cast<Offset>(channel)))),
        size(channel == PsiChannel::rotation ? 10 : 8) {}

  Offset count;
  Offset at;
  Offset size;
};

/// Its times are frames, and its poses have only this channel. It has a key.
Track read_channel(const Input& in, Offset mesh, PsiChannel channel) {
  const PsiKeys keys(in, mesh, channel);
  Track track;
  for (Offset at = keys.at; at < keys.at + (keys.count * keys.size); at += keys.size) {
    const float frame = in.get<std::int16_t>(at + keys.size - 2);
    if (!track.seconds.empty() && frame <= track.seconds.back()) continue;
    // A translation's y and a rotation's w are stored negated.
    const Vector value = in.triple<std::int16_t>(at);
    Pose pose;
    if (channel == PsiChannel::scale) pose.scale = scaled(value, 1 / psi_unit_scale);
    if (channel == PsiChannel::translation) pose.translation = {value[0], value[1], 0 - value[2]};
    if (channel == PsiChannel::rotation) {
      pose.rotation =
          unit_quaternion({-value[0], value[1], value[2], 1.0 * in.get<std::int16_t>(at + 6)});
    }
    track.seconds.push_back(frame);
    track.poses.push_back(pose);
  }
  return track.poses.empty() ? Track{0, {0}, {Pose{}}} : track;
}

/// The channels that move one node. Any may be null.
struct PsiNode {
  std::uint32_t node = 0;
  const Track* scale = nullptr;
  const Track* translation = nullptr;
  const Track* rotation = nullptr;
  const Track* parent_scale = nullptr;

  std::array<const Track*, 4> channels() const {
    return {scale, translation, rotation, parent_scale};
  }

  Pose at(float frame) const {
    const auto of = [&](const Track* track) { return track ? pose_at(*track, frame) : Pose{}; };
    Pose pose{of(translation).translation, of(rotation).rotation, of(scale).scale};
    const Vector stretch = of(parent_scale).scale;
    for (std::size_t i = 0; i < 3; ++i) pose.translation[i] *= stretch[i];
    return pose;
  }

  bool moves() const {
    return std::ranges::any_of(channels(),
                               [](const Track* track) { return track && track->poses.size() > 1; });
  }

  /// The ends, and the keys between them.
  std::vector<float> frames_within(float first, float last) const {
    std::vector<float> frames{first, last};
    for (const Track* const track : channels()) {
      if (track == nullptr) continue;
      frames.insert(frames.end(), std::ranges::lower_bound(track->seconds, first),
                    std::ranges::upper_bound(track->seconds, last));
    }
    std::ranges::sort(frames);
    frames.erase(std::unique(frames.begin(), frames.end()), frames.end());
    return frames;
  }
};

std::optional<Clip> clip_between(std::span<const PsiNode> nodes, float first, float last,
                                 SampleBudget& budget) {
  Clip clip{.name = "", .tracks = {}, .ticks_per_frame = psi_ticks_per_frame};
  for (const PsiNode& node : nodes) {
    if (!budget.spend(1)) return std::nullopt;
    const std::vector<float> frames = node.frames_within(first, std::max(first, last));
    if (!budget.spend(frames.size())) return std::nullopt;
    TrackRecorder recorder;
    for (const float frame : frames) {
      recorder.add(double{frame - first} * psi_ticks_per_frame, node.at(frame));
    }
    clip.tracks.push_back(recorder.finish(node.node));
  }
  return clip;
}

void add_psi_clips(Walk& walk, Offset start, std::span<const PsiNode> moving,
                   const std::string& prefix, SampleBudget& budget) {
  const Input& in = walk.in;
  // With no list of clips, the whole timeline is one.
  const Offset listed = in.u32(start + 64);
  const Offset ranges = listed == 0 ? start + 60 : start + in.u32(start + 68);
  for (Offset i = 0; i < std::max<Offset>(listed, 1) && !moving.empty(); ++i) {
    std::optional<Clip> clip =
        clip_between(moving, in.u16(ranges + (4 * i)), in.u16(ranges + (4 * i) + 2), budget);
    if (!clip) return walk.pass_over(too_long_clips);
    clip->name = prefix + "clip_" + std::to_string(i);
    walk.builder->model().clips.push_back(*std::move(clip));
  }
}

}  // namespace

bool claim_psi_keys(Input& in, Offset mesh) {
  return std::ranges::all_of(psi_channels, [&](PsiChannel channel) {
    const PsiKeys keys(in, mesh, channel);
    return keys.count == 0 || (in.claim(keys.at, keys.count * keys.size, "a list of keys") &&
                               in.visit(keys.at, keys.count));
  });
}

void add_psi_nodes_and_clips(Walk& walk, Offset start, std::span<PsiMesh> meshes,
                             std::uint32_t root, const std::string& prefix, SampleBudget& budget) {
  const Input& in = walk.in;
  std::vector<Node>& nodes = walk.builder->model().nodes;
  std::vector<std::array<Track, 3>> channels(meshes.size());
  std::vector<PsiNode> moving;
  const auto add_node = [&](std::string name, std::uint32_t parent, PsiNode node) {
    node.node = static_cast<std::uint32_t>(nodes.size());
    const Pose rest = node.at(INT16_MIN);
    nodes.push_back({std::move(name), parent,
                     Transform::of_parts(rest.translation, rest.rotation, rest.scale)});
    if (node.moves()) moving.push_back(node);
    return node.node;
  };
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    PsiMesh& mesh = meshes[i];
    std::ranges::transform(psi_channels, channels[i].begin(),
                           [&](PsiChannel channel) { return read_channel(in, mesh.at, channel); });
    const auto& [scale, translation, rotation] = channels[i];
    const std::string name = printable_name(in.text(mesh.at + 20, 16));
    const bool is_root = mesh.parent == no_id;
    const bool has_children = in.u32(mesh.at + 36) != 0;
    mesh.joint = add_node(name, is_root ? root : meshes[mesh.parent].joint,
                          {0, has_children ? nullptr : &scale, &translation, &rotation,
                           is_root ? nullptr : channels[mesh.parent].data()});
    const bool has_vertices = in.u32(mesh.at + 4) != 0;
    mesh.shape = has_children && has_vertices ? add_node(name + "_shape", mesh.joint, {0, &scale})
                                              : mesh.joint;
  }
  add_psi_clips(walk, start, moving, prefix, budget);
}

}  // namespace trilace::ps1::decoding
