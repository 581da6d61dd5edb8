#include "ps1/read/tod_cast.h"

#include <set>

#include "core/vector_math.h"
#include "ps1/read/hierarchy.h"

namespace trilace::ps1::decoding {
namespace {

/// A TOD that carries on from another names no models. Its actors without children then take the
/// objects in order if they are as many, and otherwise each takes the object of its own id.
void imply_models(Cast& cast, std::uint32_t objects) {
  std::set<std::uint32_t> leaves;
  for (const auto& [actor, parent] : cast.parents) leaves.insert(actor);
  for (const auto& [actor, parent] : cast.parents) leaves.erase(parent);
  if (leaves.size() == objects) {
    std::uint32_t model = 0;
    for (const std::uint32_t actor : leaves) cast.implied_models[actor] = ++model;
  } else {
    for (const auto& [actor, parent] : cast.parents) cast.implied_models[actor] = actor;
  }
  for (const auto& [actor, model] : cast.implied_models) {
    if (model != 0) cast.roles[{actor, model}] = 0;
  }
}

void note_frame(const Input& in, const TodFrame& frame, std::map<std::uint32_t, Actor>& actors,
                Cast& cast) {
  for (const TodPacket& packet : frame.packets) {
    if (!is_for_actor(packet)) {
      ++cast.packets_passed_over;
      continue;
    }
    Actor& actor = actors[packet.object];
    actor.apply(in, packet);
    if (actor.model != 0) cast.roles.try_emplace({packet.object, actor.model}, packet.data);
  }
  for (const TodPacket& packet : frame.packets) {
    if (!is_for_actor(packet)) continue;
    const std::uint32_t parent = actors[packet.object].parent;
    const auto first = cast.parents.try_emplace(packet.object, parent).first;
    if (first->second != parent) cast.do_parents_change = true;
  }
}

}  // namespace

bool is_for_actor(const TodPacket& packet) {
  return packet.kind <= TodPacket::Kind::matrix || packet.kind == TodPacket::Kind::life;
}

void Actor::apply(const Input& in, const TodPacket& packet) {
  switch (packet.kind) {
    case TodPacket::Kind::attributes:
      is_hidden_ =
          (is_hidden_ && in.u32(packet.data) >> 31 != 0) || in.u32(packet.data + 4) >> 31 != 0;
      break;
    case TodPacket::Kind::transform:
      apply_transform(in, packet);
      break;
    case TodPacket::Kind::model:
      model = in.u16(packet.data);
      break;
    case TodPacket::Kind::parent:
      parent = in.u16(packet.data);
      if (parent == 0 || parent == 0xFFFF) parent = no_id;
      break;
    case TodPacket::Kind::matrix:
      pose_ = pose_of(read_matrix(in, packet.data));
      break;
    case TodPacket::Kind::life:
      if (packet.flags == 0 && is_removed_) *this = {};
      if (packet.flags == 1) is_removed_ = true;
      break;
    default:
      break;
  }
}

void Actor::apply_transform(const Input& in, const TodPacket& packet) {
  const bool is_change = (packet.flags & 1) != 0;
  Offset at = packet.data;
  if ((packet.flags & 2) != 0) {
    const Vector turns = scaled(in.triple<std::int32_t>(at), 1 / (fixed_one * 360));
    turns_ = is_change ? sum(turns_, turns) : turns;
    pose_.rotation = rotation_of_angles(turns_);
    at += 12;
  }
  if ((packet.flags & 4) != 0) {
    const Vector scale = scaled(in.triple<std::int16_t>(at), 1 / fixed_one);
    for (std::size_t i = 0; i < 3; ++i)
      pose_.scale[i] = scale[i] * (is_change ? pose_.scale[i] : 1);
    at += 8;
  }
  if ((packet.flags & 8) != 0) {
    const Vector translation = upright(in.triple<std::int32_t>(at));
    pose_.translation = is_change ? sum(pose_.translation, translation) : translation;
  }
}

std::optional<Cast> cast_of(Input& in, const std::vector<TodFrame>& frames, std::uint32_t objects) {
  Cast cast;
  std::map<std::uint32_t, Actor> actors;
  for (const TodFrame& frame : frames) note_frame(in, frame, actors, cast);
  if (cast.roles.empty()) imply_models(cast, objects);
  if (!in.need(!cast.roles.empty(), 0, "it moves no object")) return std::nullopt;
  for (const auto& [role, at] : cast.roles) {
    if (!in.need(role.second <= objects, at, "it shows an object that the model lacks")) {
      return std::nullopt;
    }
  }
  // A parent that no packet is about stays at the origin.
  for (const auto& [id, actor] : actors) {
    const std::uint32_t parent = cast.parents[id];
    if (parent != no_id) cast.parents.try_emplace(parent, no_id);
  }
  return cast;
}

}  // namespace trilace::ps1::decoding
