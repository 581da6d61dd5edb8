// A TOD moves objects of its own, each of which may show one object of a model.

#pragma once

#include <map>
#include <optional>

#include "ps1/read/poses.h"
#include "ps1/read/tod.h"

namespace trilace::ps1::decoding {

/// One of a TOD's objects, as the packets so far have left it.
class Actor {
 public:
  void apply(const Input& in, const TodPacket& packet);

  const Pose& pose() const { return pose_; }
  /// The model's object that it shows, counted from 1, or 0.
  std::uint32_t shown() const { return is_hidden_ || is_removed_ ? 0 : model; }

  std::uint32_t parent = no_id;
  std::uint32_t model = 0;

 private:
  void apply_transform(const Input& in, const TodPacket& packet);

  Pose pose_;
  Vector turns_ = {};
  bool is_hidden_ = false;
  bool is_removed_ = false;
};

/// Whether the packet is about an actor, rather than a light, a camera or a game's own data.
bool is_for_actor(const TodPacket& packet);

/// What is known of a TOD's actors from all of its frames.
struct Cast {
  /// By each actor's id, its parent's when it first appears, or `no_id`.
  std::map<std::uint32_t, std::uint32_t> parents;
  bool do_parents_change = false;
  /// Each actor and model's object that it ever shows, with the place that says so.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Offset> roles;
  /// What each actor shows in a TOD that does not say.
  std::map<std::uint32_t, std::uint32_t> implied_models;
  std::uint64_t packets_passed_over = 0;
};

/// `objects` is how many the model has. None if the TOD does not fit them.
std::optional<Cast> cast_of(Input& in, const std::vector<TodFrame>& frames, std::uint32_t objects);

}  // namespace trilace::ps1::decoding
