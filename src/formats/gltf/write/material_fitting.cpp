#include "formats/gltf/write/material_fitting.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "core/channels.h"
#include "core/material/gltf_rules.h"
#include "core/material/material_losses.h"
#include "core/material/uv_mapping.h"
#include "formats/gltf/material_json.h"
#include "formats/gltf/primitives.h"
#include "formats/image/png.h"
#include "formats/ps1/texture_pictures.h"

namespace trilace::io::gltf {
namespace {

/// Extensions that refer to other parts of their document.
constexpr std::array<std::string_view, 5> bound_to_document{
    "KHR_techniques_webgl", "KHR_xmp", "KHR_xmp_json_ld", "MSFT_lod", "NV_materials_mdl"};

/// Nearly all its texels are unit vectors that point out of the surface. A height map is grey.
bool looks_like_normals(const Picture& picture) {
  const auto is_normal = [](const Pixel& pixel) {
    const auto axis = [&](std::size_t i) { return (2 * pixel[i]) - 255; };
    const int length = (axis(0) * axis(0)) + (axis(1) * axis(1)) + (axis(2) * axis(2));
    return length > 200 * 200 && length < 310 * 310 && pixel[2] > std::min(pixel[0], pixel[1]) + 16;
  };
  return 4 * std::ranges::count_if(picture.pixels, is_normal) > 3 * std::ssize(picture.pixels);
}

/// Turns MTL's maps into glTF's textures, of which some hold two maps in one image.
class MapJoiner {
 public:
  explicit MapJoiner(const FitOptions& options)
      : pictures_(texture_pictures(
            options.files, options.outside_files, [](std::string_view) {}, Oversize::refuse)) {}

  /// Blender and most bakers write a normal map as `map_Bump`.
  void recognize_normals(Material& material) {
    for (TextureMap& map : material.textures) {
      if (map.role != TextureRole::bump || material.find(TextureRole::normal) != nullptr) continue;
      const auto [known, is_new] = are_normals_.try_emplace(key_of(&map));
      if (is_new) {
        const std::optional<Picture> picture = picture_of(&map);
        known->second = picture && looks_like_normals(*picture);
      }
      if (known->second) map.role = TextureRole::normal;
    }
  }

  /// The base colour's texture, with the opacity in its alpha. Nothing if that is not possible.
  std::optional<TextureMap> with_opacity(const TextureMap* base, const TextureMap& opacity) {
    return joined(base, &opacity, [&](const Picture* colors, const Picture* alphas) {
      return std::array<PictureChannel, 4>{
          {{colors, 0}, {colors, 1}, {colors, 2}, channel_of(opacity, *alphas)}};
    });
  }

  /// One texture with the roughness in its green and the metalness in its blue. One may be null.
  std::optional<TextureMap> packed(const TextureMap* roughness, const TextureMap* metallic) {
    return joined(roughness, metallic, [&](const Picture* green, const Picture* blue) {
      return std::array<PictureChannel, 4>{
          {{},
           green != nullptr ? channel_of(*roughness, *green) : PictureChannel{},
           blue != nullptr ? channel_of(*metallic, *blue) : PictureChannel{},
           {}}};
    });
  }

  /// The error of the last image that was too large to decode, if any was.
  const std::string& oversize() const { return oversize_; }

 private:
  using Key = std::tuple<TextureRole, std::string, std::string, const char*, Channel>;

  static Key key_of(const TextureMap* map) {
    if (map == nullptr) return {};
    return {map->role, map->folder, map->path, map->image.bytes.data(), map->channel};
  }

  /// A map whose image cannot be had stays as it is, and the writer says why.
  std::optional<Picture> picture_of(const TextureMap* map) {
    if (map == nullptr) return std::nullopt;
    Result<std::optional<Picture>> picture = pictures_(*map);
    if (picture) return *std::move(picture);
    if (picture.error().kind == ErrorKind::too_large) oversize_ = picture.error().message;
    return std::nullopt;
  }

  template <class Choose>
  std::optional<TextureMap> joined(const TextureMap* a, const TextureMap* b, const Choose& choose) {
    if (a != nullptr && b != nullptr && !a->has_mapping_of(*b)) return std::nullopt;
    const auto [known, is_new] = images_.try_emplace({key_of(a), key_of(b)});
    if (is_new) {
      const std::optional<Picture> first = picture_of(a);
      const std::optional<Picture> second = picture_of(b);
      if ((a != nullptr && !first) || (b != nullptr && !second)) return std::nullopt;
      Result<std::string> png = encode_png(
          combine_channels(choose(first ? &*first : nullptr, second ? &*second : nullptr)));
      const FileContents contents = owned(png ? *std::move(png) : "");
      known->second = {contents.bytes, contents.owner};
    }
    if (known->second.bytes.empty()) return std::nullopt;
    const TextureMap& like = a != nullptr ? *a : *b;
    return TextureMap{.image = known->second,
                      .sampler = like.sampler,
                      .uv_set = like.uv_set,
                      .transform = like.transform};
  }

  ps1::PictureSource pictures_;
  std::map<Key, bool> are_normals_;
  std::map<std::pair<Key, Key>, EmbeddedImage> images_;
  std::string oversize_;
};

bool is_in(const TextureMap* map, Channel channel) {
  return map == nullptr || map->channel == channel || map->channel == Channel::usual;
}

std::optional<TextureMap> metallic_roughness_of(const Material& material, MapJoiner& joiner) {
  const TextureMap* const roughness = material.find(TextureRole::roughness);
  const TextureMap* const metallic = material.find(TextureRole::metallic);
  if (roughness == nullptr && metallic == nullptr) return std::nullopt;
  if (roughness != nullptr && is_in(roughness, Channel::green) && is_in(metallic, Channel::blue) &&
      (metallic == nullptr
           ? material.metallic == 0
           : metallic->has_image_of(*roughness) && metallic->has_mapping_of(*roughness))) {
    return *roughness;
  }
  return joiner.packed(roughness, metallic);
}

/// `given` loses the maps that live on inside another, so that they are not taken for lost.
Material held_by_gltf(Material& given, MapJoiner& joiner) {
  Material held = given;
  held.mtl = {};
  held.textures.clear();
  const auto add = [&](TextureMap map, const TexturePlace& place) {
    map.role = place.role;
    map.channel = place.channel;
    map.keyword = map.options = {};
    if (place.strength.empty()) map.strength = 1;
    held.textures.push_back(std::move(map));
  };
  const std::optional<TextureMap> packed = metallic_roughness_of(given, joiner);
  std::optional<TextureMap> base;
  if (const TextureMap* const opacity = separate_opacity_map(given)) {
    base = joiner.with_opacity(given.find(TextureRole::base_color), *opacity);
  }
  for (const TexturePlace& place : texture_places) {
    const TextureMap* map = given.find(place.role);
    if (place.role == TextureRole::base_color && base) map = &*base;
    if (place.role == TextureRole::occlusion && !is_in(map, Channel::red)) map = nullptr;
    if (place.role == TextureRole::roughness || place.role == TextureRole::metallic) {
      map = packed ? &*packed : nullptr;
    }
    if (map != nullptr) add(*map, place);
  }
  if (!packed && given.find(TextureRole::metallic) != nullptr) held.metallic = 0;
  for (const TextureMap& map : given.textures) {
    if (map.role == TextureRole::extension) held.textures.push_back(map);
  }
  std::erase_if(held.extensions, [](const MaterialExtension& extension) {
    return std::ranges::find(bound_to_document, extension.name) != bound_to_document.end();
  });
  std::erase_if(given.textures,
                [&](const TextureMap& map) { return base && map.role == TextureRole::opacity; });
  return held;
}

/// For each material, whether one of its triangles lacks a normal.
std::vector<bool> find_unshaded(const Mesh& mesh) {
  std::vector<bool> lacks(mesh.materials.size());
  for (const Part& part : mesh.parts) {
    if (mesh.materials.of(part.material).find(TextureRole::normal) == nullptr) continue;
    for_each_index(part, [&](std::uint32_t vertex) {
      if (mesh.normals.empty() || mesh.normals[vertex] == Normal{}) lacks[part.material] = true;
    });
  }
  return lacks;
}

}  // namespace

std::vector<std::string> fit_materials(Mesh& mesh, const FitOptions& options) {
  adopt_gltf_rules(mesh);
  std::vector<Material>& given = mesh.materials.edit();
  MapJoiner joiner(options);
  for (Material& material : given) {
    if (!mesh.normals.empty() && !mesh.uvs.empty()) joiner.recognize_normals(material);
  }

  // glTF forbids a texture that a primitive could not show.
  bool lacks_uvs = false;
  bool lacks_normals = false;
  const std::vector<bool> unshaded = find_unshaded(mesh);
  std::vector<Material> held;
  for (std::size_t i = 0; i < given.size(); ++i) {
    drop_textures(given[i], [&](const TextureMap& map) {
      if (!UvSet(mesh, map.uv_set).exists()) return lacks_uvs = true;
      const bool is_unshaded = map.role == TextureRole::normal && unshaded[i];
      lacks_normals = lacks_normals || is_unshaded;
      return is_unshaded;
    });
    held.push_back(held_by_gltf(given[i], joiner));
  }
  std::vector<std::string> losses = material_losses(given, held);
  if (!joiner.oversize().empty())
    losses.push_back("maps in images too large to convert (" + joiner.oversize() + ")");
  if (lacks_uvs) losses.emplace_back("textures of a mesh without UVs");
  if (lacks_normals) losses.emplace_back("normal maps of triangles without normals");
  given = std::move(held);
  return losses;
}

}  // namespace trilace::io::gltf
