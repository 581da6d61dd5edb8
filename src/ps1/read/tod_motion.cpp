// Adds a TOD to a model. Each TOD object becomes a joint that rests at the origin, and the objects
// that it shows become its children. Where one tree cannot serve, because parents change or differ
// from those of an earlier TOD, the joints are left at rest and the objects get their poses in the
// world.

#include <cmath>

#include "ps1/read/hierarchy.h"
#include "ps1/read/tod_nodes.h"
#include "trilace/ps1_reading.h"

namespace trilace::ps1 {
namespace decoding {
namespace {

constexpr Pose hidden_pose{.scale = {}};
constexpr const char* parent_loop = "an object is its own ancestor";
constexpr const char* too_much_motion = "the motion is past the limit for a file of this size";

/// Records a clip's tracks. A node keeps its pose until a frame changes it.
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
  TodPlayer(Input& in, const TodHierarchy& hierarchy, const TodNodes& tod_nodes, bool uses_joints,
            SampleBudget& budget)
      : in_(in),
        hierarchy_(hierarchy),
        tod_nodes_(tod_nodes),
        uses_joints_(uses_joints),
        budget_(budget) {}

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
    for (std::uint32_t i = 0; i < tod_nodes_.objects(); ++i) {
      recording_.set(tod_nodes_.object(i), hidden_pose);
    }
    if (!uses_joints_) return;
    for (const auto& [tod_object, parent] : hierarchy_.parents)
      recording_.set(tod_nodes_.joint(tod_object), {});
    for (const auto& [binding, node] : tod_nodes_.bindings()) recording_.set(node, hidden_pose);
  }

  /// Gives what each TOD object in the frame showed before it.
  Shown apply(const TodFrame& frame) {
    Shown before;
    for (const TodPacket& packet : frame.packets) {
      if (!is_object_packet(packet)) continue;
      TodObject& tod_object = tod_objects_[packet.object];
      before.try_emplace(packet.object, tod_object.shown());
      tod_object.apply(in_, packet);
      const auto implied = hierarchy_.implied_models.find(packet.object);
      if (implied != hierarchy_.implied_models.end()) tod_object.model = implied->second;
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
      const TodObject& tod_object = tod_objects_[id];
      if (!record(frame, tod_nodes_.joint(id), tod_object.pose())) return false;
      if (tod_object.shown() == before) continue;
      if (before != 0) recording_.set(tod_nodes_.node_of(id, before), hidden_pose);
      if (tod_object.shown() != 0) recording_.set(tod_nodes_.node_of(id, tod_object.shown()), {});
    }
    return true;
  }

  bool record_world(const TodFrame& frame) {
    for (const auto& [binding, node] : tod_nodes_.bindings()) {
      Transform world;
      std::size_t depth = 0;
      for (std::uint32_t id = binding.first; id != no_id; id = tod_objects_[id].parent) {
        const Pose& pose = tod_objects_[id].pose();
        world = Transform::of_parts(pose.translation, pose.rotation, pose.scale).after(world);
        if (!in_.need(++depth <= tod_objects_.size(), frame.at, parent_loop) ||
            !in_.need(budget_.spend(1), frame.at, too_much_motion)) {
          return false;
        }
      }
      Pose pose = pose_of(world);
      if (tod_objects_[binding.first].shown() != binding.second) pose.scale = {};
      if (!record(frame, node, pose)) return false;
    }
    return true;
  }

  Input& in_;
  const TodHierarchy& hierarchy_;
  const TodNodes& tod_nodes_;
  bool uses_joints_;
  SampleBudget& budget_;
  std::map<std::uint32_t, TodObject> tod_objects_;
  Recording recording_;
};

bool add_tod(Input& in, Model& model, std::string_view clip_name, Copies copies) {
  std::vector<TodFrame> frames;
  if (!walk_tod(in, &frames)) return false;
  TodNodes tod_nodes(model);
  const auto hierarchy = hierarchy_of(in, frames, tod_nodes.objects());
  SampleBudget budget(in.size());
  const std::size_t nodes = model.nodes.size();
  if (!hierarchy || !in.need(tod_nodes.bind_objects(*hierarchy, budget), 0, too_much_motion))
    return false;
  if (!in.need(copies == Copies::allowed || model.nodes.size() == nodes, 0,
               "it shows an object in several places")) {
    return false;
  }
  const bool uses_joints = tod_nodes.fits(*hierarchy);
  if (uses_joints) tod_nodes.add_joints(*hierarchy);
  auto tracks = TodPlayer(in, *hierarchy, tod_nodes, uses_joints, budget).play(frames);
  if (!tracks) return false;
  model.clips.push_back({std::string(clip_name),
                         std::move(*tracks),
                         {},
                         std::max<std::uint32_t>(1, in.u16(2)),
                         true});
  if (hierarchy->packets_passed_over != 0) {
    model.warnings.push_back(std::string(clip_name) +
                             ": packets of cameras, lights and unknown kinds were left out: " +
                             std::to_string(hierarchy->packets_passed_over));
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
