// Adds a TOD to a model. Each actor becomes a joint that rests at the origin, and the objects that
// it shows become its children. Where one tree cannot serve, because parents change or differ from
// those of an earlier TOD, the joints are left at rest and the objects get their poses in the
// world.

#include <cmath>

#include "ps1/read/hierarchy.h"
#include "ps1/read/tod_stage.h"
#include "trilace/ps1_reading.h"

namespace trilace::ps1 {
namespace decoding {
namespace {

constexpr Pose hidden_pose{.scale = {}};
constexpr const char* parent_loop = "an object is its own ancestor";
constexpr const char* too_much_motion = "the motion is past the limit for a file of this size";

/// A clip's tracks in the making. A node keeps its pose until a frame changes it.
class Recording {
 public:
  /// Poses blend from `before` to `now`, which is one frame later.
  void start_frame(double before, double now) {
    before_ = before;
    now_ = now;
  }

  void set(std::uint32_t node, const Pose& pose) {
    auto& [recorder, last, last_time] = tracks_.try_emplace(node).first->second;
    if (last_time >= 0) {
      const bool is_sudden = (last.scale == Vector{}) != (pose.scale == Vector{});
      const double held_until = is_sudden ? now_ : before_;
      if (held_until > last_time) recorder.add(held_until, last);
    }
    recorder.add(now_, pose);
    last = pose;
    last_time = now_;
  }

  std::vector<Track> finish() {
    std::vector<Track> tracks;
    for (auto& [node, track] : tracks_) {
      track.recorder.add(now_, track.last);
      tracks.push_back(track.recorder.finish(node));
    }
    return tracks;
  }

 private:
  struct OpenTrack {
    TrackRecorder recorder;
    Pose last;
    double last_time = -1;
  };

  std::map<std::uint32_t, OpenTrack> tracks_;
  double before_ = 0;
  double now_ = 0;
};

class TodPlayer {
 public:
  TodPlayer(Input& in, const Cast& cast, const Stage& stage, bool uses_joints, SampleBudget& budget)
      : in_(in), cast_(cast), stage_(stage), uses_joints_(uses_joints), budget_(budget) {}

  std::optional<std::vector<Track>> play(const std::vector<TodFrame>& frames) {
    set_opening_poses();
    const double ticks = std::max<int>(1, in_.u16(2));
    for (const TodFrame& frame : frames) {
      const double now = ticks * (frame.number - frames.front().number);
      recording_.start_frame(now - ticks, now);
      const auto shown_before = apply(frame);
      if (!(uses_joints_ ? record_joints(frame, shown_before) : record_world(frame))) {
        return std::nullopt;
      }
    }
    return recording_.finish();
  }

 private:
  using Shown = std::map<std::uint32_t, std::uint32_t>;

  void set_opening_poses() {
    for (std::uint32_t i = 0; i < stage_.objects(); ++i) {
      recording_.set(stage_.object(i), hidden_pose);
    }
    if (!uses_joints_) return;
    for (const auto& [actor, parent] : cast_.parents) recording_.set(stage_.joint(actor), {});
    for (const auto& [role, node] : stage_.roles()) recording_.set(node, hidden_pose);
  }

  /// Gives what each actor in the frame showed before it.
  Shown apply(const TodFrame& frame) {
    Shown before;
    for (const TodPacket& packet : frame.packets) {
      if (!is_for_actor(packet)) continue;
      Actor& actor = actors_[packet.object];
      before.try_emplace(packet.object, actor.shown());
      actor.apply(in_, packet);
      const auto implied = cast_.implied_models.find(packet.object);
      if (implied != cast_.implied_models.end()) actor.model = implied->second;
    }
    return before;
  }

  bool record(const TodFrame& frame, std::uint32_t node, const Pose& pose) {
    const auto fits = [](double value) { return std::abs(value) < 1e30; };
    const bool is_sound =
        std::ranges::all_of(pose.scale, fits) && std::ranges::all_of(pose.translation, fits);
    if (is_sound) recording_.set(node, pose);
    return in_.need(is_sound, frame.at, "a scale grows beyond all bounds");
  }

  bool record_joints(const TodFrame& frame, const Shown& shown_before) {
    for (const auto& [id, before] : shown_before) {
      const Actor& actor = actors_[id];
      if (!record(frame, stage_.joint(id), actor.pose())) return false;
      if (actor.shown() == before) continue;
      if (before != 0) recording_.set(stage_.node_of(id, before), hidden_pose);
      if (actor.shown() != 0) recording_.set(stage_.node_of(id, actor.shown()), {});
    }
    return true;
  }

  bool record_world(const TodFrame& frame) {
    for (const auto& [role, node] : stage_.roles()) {
      Transform world;
      std::size_t depth = 0;
      for (std::uint32_t id = role.first; id != no_id; id = actors_[id].parent) {
        const Pose& pose = actors_[id].pose();
        world = Transform::of_parts(pose.translation, pose.rotation, pose.scale).after(world);
        if (!in_.need(++depth <= actors_.size(), frame.at, parent_loop) ||
            !in_.need(budget_.spend(1), frame.at, too_much_motion)) {
          return false;
        }
      }
      Pose pose = pose_of(world);
      if (actors_[role.first].shown() != role.second) pose.scale = {};
      if (!record(frame, node, pose)) return false;
    }
    return true;
  }

  Input& in_;
  const Cast& cast_;
  const Stage& stage_;
  bool uses_joints_;
  SampleBudget& budget_;
  std::map<std::uint32_t, Actor> actors_;
  Recording recording_;
};

bool add_tod(Input& in, Model& model, std::string_view clip_name, Copies copies) {
  std::vector<TodFrame> frames;
  if (!walk_tod(in, &frames)) return false;
  Stage stage(model);
  const auto cast = cast_of(in, frames, stage.objects());
  SampleBudget budget(in.size());
  const std::size_t nodes = model.nodes.size();
  if (!cast || !in.need(stage.give_roles(*cast, budget), 0, too_much_motion)) return false;
  if (!in.need(copies == Copies::allowed || model.nodes.size() == nodes, 0,
               "it shows an object in several places")) {
    return false;
  }
  const bool uses_joints = stage.fits(*cast);
  if (uses_joints) stage.add_joints(*cast);
  auto tracks = TodPlayer(in, *cast, stage, uses_joints, budget).play(frames);
  if (!tracks) return false;
  model.clips.push_back({std::string(clip_name), std::move(*tracks)});
  if (cast->packets_passed_over != 0) {
    model.warnings.push_back(std::string(clip_name) +
                             ": packets of cameras, lights and unknown kinds were left out: " +
                             std::to_string(cast->packets_passed_over));
  }

  std::vector<std::uint32_t> parents(model.nodes.size());
  std::ranges::transform(model.nodes, parents.begin(), &Node::parent);
  const auto places = places_with_parents_first(parents);
  if (places) move_nodes(model, *places);
  return in.need(places.has_value(), frames.front().at, parent_loop);
}

}  // namespace
}  // namespace decoding

Result<void> add_motion(Model& model, std::span<const std::byte> tod, std::string_view name,
                        std::string_view clip_name, Copies copies) {
  decoding::Input in(tod);
  Model changed = model;
  if (!decoding::add_tod(in, changed, clip_name, copies)) return in.error(name);
  model = std::move(changed);
  return {};
}

}  // namespace trilace::ps1
