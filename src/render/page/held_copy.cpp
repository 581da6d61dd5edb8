#include <cstring>

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/gltf/uri.h"
#include "formats/json/json.h"
#include "render/material_images.h"
#include "render/page/held_files.h"
#include "render/page/shown_paths.h"

namespace trilace::render {
namespace {

io::Json with_short_paths(const io::Json& json) {
  using Kind = io::Json::Kind;
  if (json.kind() == Kind::string) {
    if (io::gltf::is_data_uri(json.text())) return json;
    const std::string text = io::gltf::percent_decoded(json.text());
    return names_outside_path(text) ? io::Json(io::gltf::uri_of_path(shown_link(text))) : json;
  }
  if (json.kind() != Kind::array && json.kind() != Kind::object) return json;
  io::Json copy(json.kind());
  if (json.kind() == Kind::array) {
    for (const io::Json& item : json.items()) copy.push(with_short_paths(item));
  } else {
    for (const auto& [key, value] : json.members()) copy.append(key, with_short_paths(value));
  }
  return copy;
}

/// Of a GLB that trilace wrote.
Result<std::string> glb_with_short_paths(std::string_view glb, const std::string& name) {
  constexpr std::size_t length_at = 8;
  constexpr std::size_t json_size_at = 12;
  constexpr std::size_t json_at = 20;
  std::uint32_t json_size = 0;
  std::memcpy(&json_size, &glb[json_size_at], sizeof(json_size));
  TRILACE_TRY(
      std::string json, io::catch_errors(name, {}, [&] {
        return with_short_paths(io::parse_json(glb.substr(json_at, json_size), name)).dump(false);
      }));
  json.resize((json.size() + 3) / 4 * 4, ' ');
  std::string edited(glb.substr(0, json_at));
  edited.append(json).append(glb.substr(json_at + json_size));
  for (const auto& [at, size] :
       {std::pair(length_at, edited.size()), {json_size_at, json.size()}}) {
    const auto word = static_cast<std::uint32_t>(size);
    std::memcpy(&edited[at], &word, sizeof(word));
  }
  return edited;
}

/// A scene looks for its linked images in the `Files` that it is written to.
Result<void> copy_images(std::span<const Material> materials, const ViewOptions& options,
                         MemoryFiles& to) {
  for (const Material& material : materials) {
    for (const TextureMap& map : material.textures) {
      const auto file = io::find_texture_file(options.files, map, options.outside_files);
      if (!file) return io::with_path(options.title, file.error());
      if (!*file) continue;
      TRILACE_TRY(const FileContents image, options.files.get().load(**file));
      if (is_image(image.bytes))
        to.put(io::linked_path(options.files, map.folder, map.path), std::string(image.bytes));
    }
  }
  return {};
}

}  // namespace

Result<HeldFiles> hold_copy(Scene scene, const ViewOptions& options) {
  HeldFiles held{.input = options.source.empty() ? "mesh" : options.source.stem()};
  held.input += ".glb";
  MemoryFiles memory;
  if (!scene.meshes.empty()) TRILACE_CHECK(copy_images(scene.meshes[0].materials, options, memory));
  // Beside the source, so that no link changes, and under a name that is not the source's.
  const std::filesystem::path folder =
      io::folder_of(options.files, options.source.empty() ? held.input : options.source);
  const std::filesystem::path path = folder / ("copy of " + held.input.string());
  io::make_folders(memory, folder);
  TRILACE_TRY(scene, scene_for(std::move(scene), *io::find_format(path)));
  TRILACE_CHECK(write_scene(scene, path, {.outside_files = true, .files = memory}));
  TRILACE_TRY(const FileContents glb, memory.load(path));
  TRILACE_TRY(const std::string edited, glb_with_short_paths(glb.bytes, options.title));
  held.files[held.input] = padded_contents(edited);
  return held;
}

}  // namespace trilace::render
