// Makes a frame of a clip the rest pose. A clip leaves the nodes that it has no track for at rest,
// so the other clips get tracks that hold those nodes where they used to be.

#include <algorithm>
#include <cmath>

#include "ps1/read/poses.h"
#include "trilace/ps1_reading.h"

namespace trilace::ps1 {
namespace decoding {
namespace {

float seconds_of_frame(const Clip& clip, std::uint32_t frame) {
  return static_cast<float>(static_cast<double>(frame) * clip.ticks_per_frame / ticks_per_second);
}

std::uint32_t frame_at(const Clip& clip, float seconds) {
  return static_cast<std::uint32_t>(
      std::min<double>(std::round(seconds * ticks_per_second / clip.ticks_per_frame), UINT32_MAX));
}

std::uint32_t last_frame_of(const Clip& clip) {
  float end = 0;
  for (const Track& track : clip.tracks) {
    if (!track.seconds.empty()) end = std::max(end, track.seconds.back());
  }
  for (const WeightTrack& track : clip.weights) end = std::max(end, track.seconds.back());
  return frame_at(clip, end);
}

/// A TOD may start with an empty stage, and create its objects later.
std::uint32_t first_shown_frame(const Model& model, const Clip& clip) {
  // For each node, when it first has a size, and so have all those above it.
  std::vector<float> shown(model.nodes.size());
  for (std::size_t i = 0; i < shown.size(); ++i)
    shown[i] = model.nodes[i].is_hidden ? HUGE_VALF : 0;
  for (const Track& track : clip.tracks) {
    const auto key =
        std::ranges::find_if(track.poses, [](const Pose& pose) { return pose.scale != Vector{}; });
    shown[track.node] = key == track.poses.end()
                            ? HUGE_VALF
                            : track.seconds[static_cast<std::size_t>(key - track.poses.begin())];
  }
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (model.nodes[i].parent != no_id) shown[i] = std::max(shown[i], shown[model.nodes[i].parent]);
  }
  float first = HUGE_VALF;
  for (const NodeVector& vertex : model.vertices) first = std::min(first, shown[vertex.node]);
  return std::isinf(first) ? no_id : frame_at(clip, first);
}

void move_rest_pose(Model& model, const Clip& chosen, float seconds) {
  std::vector<Track> held;
  for (const Track& track : chosen.tracks) {
    if (track.poses.empty()) continue;
    const Pose pose = pose_at(track, seconds);
    const Transform place = Transform::of_parts(pose.translation, pose.rotation, pose.scale);
    Node& node = model.nodes[track.node];
    if (place == node.rest) continue;
    held.push_back({track.node, {0}, {pose_of(node.rest)}});
    node.rest = place;
    node.is_hidden = pose.scale == Vector{};
  }
  std::vector<WeightTrack> held_weights;
  for (const WeightTrack& track : chosen.weights) {
    float& weight = model.morphs[track.morph].rest_weight;
    if (track.at(seconds) != weight) held_weights.push_back({track.morph, {0}, {weight}});
    weight = track.at(seconds);
  }

  const auto add_missing = [](auto& tracks, const auto& more, auto target) {
    std::vector<std::uint32_t> present(tracks.size());
    std::ranges::transform(tracks, present.begin(), target);
    std::ranges::sort(present);
    for (const auto& track : more) {
      if (!std::ranges::binary_search(present, track.*target)) tracks.push_back(track);
    }
  };
  for (Clip& clip : model.clips) {
    add_missing(clip.tracks, held, &Track::node);
    add_missing(clip.weights, held_weights, &WeightTrack::morph);
  }
}

Error no_such_clip(const Model& model, const std::string& clip, std::string_view name) {
  constexpr std::size_t most_named = 16;
  std::string message = std::string(name) + ": there is no clip";
  if (!clip.empty()) message += " \"" + clip + '"';
  for (std::size_t i = 0; i < std::min(model.clips.size(), most_named); ++i) {
    message += (i == 0 ? "; it has " : ", ") + model.clips[i].name;
  }
  if (model.clips.size() > most_named) message += " and more";
  return {ErrorKind::bad_input, message};
}

}  // namespace
}  // namespace decoding

Result<void> set_rest_pose(Model& model, const Ps1Pose& pose, std::string_view name) {
  using namespace decoding;
  constexpr std::uint64_t most_tracks = 1 << 20;
  const bool is_chosen = !pose.clip.empty() || pose.frame;
  if (pose.kind == Ps1Pose::Kind::rest) return {};
  if (!is_chosen && (model.clips.empty() ||
                     (pose.kind == Ps1Pose::Kind::usual && !model.clips[0].places_parts))) {
    return {};
  }
  const auto clip = pose.clip.empty() ? model.clips.begin()
                                      : std::ranges::find(model.clips, pose.clip, &Clip::name);
  if (clip == model.clips.end()) return no_such_clip(model, pose.clip, name);
  if (pose.frame > last_frame_of(*clip)) {
    return Error{ErrorKind::bad_input, std::string(name) + ": the frames of " + clip->name +
                                           " are 0 to " + std::to_string(last_frame_of(*clip))};
  }
  if (std::uint64_t{model.clips.size()} * (clip->tracks.size() + clip->weights.size()) >
      most_tracks) {
    return Error{ErrorKind::too_large, std::string(name) + ": posed, it would have over " +
                                           std::to_string(most_tracks) + " tracks, the limit"};
  }
  const std::uint32_t frame = pose.frame ? *pose.frame : first_shown_frame(model, *clip);
  if (pose.frame || frame != no_id) move_rest_pose(model, *clip, seconds_of_frame(*clip, frame));
  return {};
}

}  // namespace trilace::ps1
