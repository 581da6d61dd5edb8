#include "formats/gltf/meshopt.h"

#include <fmt/core.h>

#include <algorithm>

namespace trilace::io::gltf {
namespace {

constexpr std::array<std::string_view, 3> mode_names{"ATTRIBUTES", "TRIANGLES", "INDICES"};

template <class Enum>
Enum named(const Json& name, std::span<const std::string_view> names, std::string_view what) {
  const auto found = std::ranges::find(names, name.text());
  if (found == names.end()) {
    throw_error(name, fmt::format("there is no {} {}", what, excerpt(name.text())));
  }
  return static_cast<Enum>(found - names.begin());
}

bool suits(StreamMode mode, meshopt::Filter filter, std::size_t count, std::size_t stride) {
  if (mode == StreamMode::attributes) {
    return stride != 0 && stride <= meshopt::most_stride && suits_stride(filter, stride);
  }
  return (stride == 2 || stride == 4) && filter == meshopt::Filter::none &&
         (mode == StreamMode::indices || count % 3 == 0);
}

/// Empty if the mode cannot hold the elements.
std::string stream_of(const StreamSource& source, Compression compression) {
  if (source.mode == StreamMode::attributes) {
    return meshopt::encode_attributes(source.elements, source.stride,
                                      compression == Compression::meshopt_khr ? 1 : 0, source.aim);
  }
  std::vector<std::uint32_t> indices(source.elements.size() / source.stride);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const char* const index = &source.elements[i * source.stride];
    indices[i] = source.stride == 2 ? load<std::uint16_t>(index) : load<std::uint32_t>(index);
  }
  if (source.mode == StreamMode::triangles) return meshopt::encode_triangles(indices);
  return std::ranges::max(indices) > meshopt::most_index ? "" : meshopt::encode_indices(indices);
}

}  // namespace

std::string_view meshopt_extension_of(const Json& object) {
  for (const std::string_view name : meshopt_extensions) {
    if (object["extensions"][name]) return name;
  }
  return {};
}

std::string_view meshopt_extension_of(Compression compression) {
  if (compression == Compression::none) return {};
  return meshopt_extensions[compression == Compression::meshopt_khr ? 1 : 0];
}

Compression compression_of(const Model& model) {
  for (const Json& view : model.root["bufferViews"].items()) {
    const std::string_view name = meshopt_extension_of(view);
    if (name.empty()) continue;
    return name == meshopt_extensions[0] ? Compression::meshopt : Compression::meshopt_khr;
  }
  return Compression::none;
}

void decode_meshopt(const Json& json, View& view, Budget& budget) {
  const Json& extension = json["extensions"][meshopt_extension_of(json)];
  const std::size_t count = extension.need("count").whole();
  const std::size_t stride = extension.need("byteStride").whole();
  const auto mode = named<StreamMode>(extension.need("mode"), mode_names, "mode");
  const auto filter = extension["filter"] ? named<meshopt::Filter>(extension["filter"],
                                                                   meshopt::filter_names, "filter")
                                          : meshopt::Filter::none;
  const std::size_t length = json.need("byteLength").whole();
  if (!suits(mode, filter, count, stride) || length % stride != 0 || length / stride != count) {
    throw_error(extension,
                "the mode, filter, count and stride do not suit each other or the view's length");
  }
  budget.spend(extension, count, filter == meshopt::Filter::none ? stride : 2 * stride);
  std::string data(length, '\0');
  constexpr std::array decoders{meshopt::decode_attributes, meshopt::decode_triangles,
                                meshopt::decode_indices};
  if (!decoders[static_cast<std::size_t>(mode)](view.compressed.bytes, stride, data)) {
    throw_error(extension, "the compressed data is damaged");
  }
  view.set_codes(filter, stride, std::move(data));
}

void encode_meshopt(const StreamSource& source, Compression compression, Json& json, View& view) {
  std::string stream = stream_of(source, compression);
  if (stream.empty() || stream.size() >= source.elements.size()) return;
  // The container says where it lies.
  Json extension = Json::object({{"buffer", 0},
                                 {"byteLength", stream.size()},
                                 {"byteStride", source.stride},
                                 {"mode", mode_names[static_cast<std::size_t>(source.mode)]},
                                 {"count", source.elements.size() / source.stride}});
  if (source.filter != meshopt::Filter::none) {
    extension.edit("filter") = meshopt::filter_names[static_cast<std::size_t>(source.filter)];
  }
  json.edit("extensions").edit(meshopt_extension_of(compression)) = std::move(extension);
  view.compressed = owned(std::move(stream));
}

void remove_meshopt(Json& json, View& view) {
  remove_extension(json, meshopt_extension_of(json));
  view.compressed = {};
}

void list_meshopt(Json& root) {
  for (const std::string_view name : meshopt_extensions) {
    const auto has_it = [&](const Json& view) { return meshopt_extension_of(view) == name; };
    if (std::ranges::any_of(root["bufferViews"].items(), has_it)) {
      require_extension(root, name);
    } else {
      unlist_extension(root, name);
    }
  }
}

}  // namespace trilace::io::gltf
