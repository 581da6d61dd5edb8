#include "core/vector_math.h"
#include "io/gltf/building.h"
#include "io/ps1/gltf_document.h"

namespace trilace::io::from_ps1 {
namespace {

using gltf::Json;

void add_track(const ps1::Track& track, gltf::Model& document, Json& animation) {
  const auto second = [](float time) { return std::array{time}; };
  const std::size_t times =
      add_accessor(document, gltf::gather({}, track.seconds, second), 0, gltf::Limits::stated);
  const auto add_channel = [&](const char* path, std::uint32_t components, auto value) {
    const std::size_t values = add_accessor(
        document, gltf::gather({ScalarType::float32, components}, track.poses, value), 0);
    const std::size_t sampler =
        animation.edit("samplers").push(Json::object({{"input", times}, {"output", values}}));
    const Json target = Json::object({{"node", track.node}, {"path", path}});
    animation.edit("channels").push(Json::object({{"sampler", sampler}, {"target", target}}));
  };
  add_channel("translation", 3, [](const ps1::Pose& pose) { return to_floats(pose.translation); });
  add_channel("rotation", 4, [](const ps1::Pose& pose) {
    const auto [x, y, z] = to_floats({pose.rotation[0], pose.rotation[1], pose.rotation[2]});
    return std::array{x, y, z, static_cast<float>(pose.rotation[3])};
  });
  add_channel("scale", 3, [](const ps1::Pose& pose) { return to_floats(pose.scale); });
}

}  // namespace

void add_animations(std::span<const ps1::Clip> clips, gltf::Model& document) {
  for (const ps1::Clip& clip : clips) {
    // It may be a file's name.
    Json animation =
        Json::object({{"name", is_utf8(clip.name) ? clip.name : latin1_to_utf8(clip.name)}});
    for (const ps1::Track& track : clip.tracks) {
      if (!track.poses.empty()) add_track(track, document, animation);
    }
    if (animation["channels"]) document.root.edit("animations").push(std::move(animation));
  }
}

}  // namespace trilace::io::from_ps1
