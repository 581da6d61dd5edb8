#include "formats/gltf/read/clips.h"

#include "formats/gltf/accessors.h"

namespace trilace::io::gltf {

std::optional<Clip> ClipReader::read(const Json& animation) {
  try {
    Clip clip{std::string(animation["name"].text())};
    for (const Json& channel : animation["channels"].items()) {
      clip.tracks.push_back(track_of(channel, animation["samplers"]));
    }
    return clip;
  } catch (const ParseError& failure) {
    if (failure.error.kind == ErrorKind::too_large) throw;
    return std::nullopt;
  }
}

Clip::Track ClipReader::track_of(const Json& channel, const Json& samplers) {
  const Json& sampler = channel.need("sampler").item_in(samplers);
  const Json& target = channel["target"];
  const Json& pointer = target["extensions"]["KHR_animation_pointer"]["pointer"];
  const std::size_t node =
      target["node"] ? target["node"].index_in(asset_.model.root["nodes"]) : no_id;
  return {static_cast<std::uint32_t>(node),
          std::string((pointer ? pointer : target["path"]).text()),
          std::string(sampler["interpolation"] ? sampler["interpolation"].text() : "LINEAR"),
          numbers_of(sampler.need("input")), numbers_of(sampler.need("output"))};
}

std::shared_ptr<const std::vector<float>> ClipReader::numbers_of(const Json& reference) {
  const std::size_t id = asset_.first_aliases[reference.index_in(asset_.model.root["accessors"])];
  auto& known = numbers_[id];
  if (known) return known;
  const Elements elements = read_elements(asset_.model, asset_.accessor(id), budget_);
  std::vector<float> numbers(elements.count() * elements.shape.components);
  with_scalar_type(elements.shape.type, [&]<class T>(T) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      numbers[i] = static_cast<float>(
          decode_scalar(load<T>(&elements.bytes[i * sizeof(T)]), elements.shape.normalized));
    }
  });
  return known = std::make_shared<const std::vector<float>>(std::move(numbers));
}

}  // namespace trilace::io::gltf
