#include "formats/gltf/extensions.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/gltf/accessors.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/read/draco.h"
#include "formats/gltf/references.h"
#include "formats/gltf/uri.h"

namespace trilace::io::gltf {
namespace {

using namespace std::string_view_literals;

/// Extensions of a mesh, primitive or accessor that do not depend on the order of triangles or
/// vertices. Any other might, even an empty one: FB_ngon_encoding stores polygons purely in that
/// order.
constexpr std::array order_independent{
    "KHR_materials_variants"sv,  "KHR_xmp"sv,  "KHR_xmp_json_ld"sv, "EXT_mesh_features"sv,
    "EXT_structural_metadata"sv, "MSFT_lod"sv,
};

/// Further extensions that do not change the geometry, or that this reader implements.
constexpr std::array understood{
    quantization_extension,
    instancing_extension,
    draco_extension,
    meshopt_extensions[0],
    meshopt_extensions[1],
    "KHR_animation_pointer"sv,
    "KHR_techniques_webgl"sv,
    "EXT_instance_features"sv,
    "EXT_mesh_manifold"sv,
    "CESIUM_primitive_outline"sv,
    "FB_ngon_encoding"sv,
    "KHR_interactivity"sv,
    "KHR_gaussian_splatting"sv,
    "KHR_implicit_shapes"sv,
    "KHR_collision_shapes"sv,
    "KHR_physics_rigid_bodies"sv,
    "MSFT_physics"sv,
    "AGI_articulations"sv,
    "AGI_stk_metadata"sv,
    "VRM"sv,
};

/// Parts of the names of whole families of such extensions.
constexpr std::array understood_families{"_materials_"sv, "_texture_"sv, "_lights_"sv,
                                         "_audio"sv,      "KHR_node_"sv, "VRMC_"sv};

bool is_among(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Where in a document an extension occurs.
struct Occurrences {
  bool in_looks = false;
  bool in_buffers = false;
  bool elsewhere = false;
};

std::map<std::string_view, Occurrences> find_occurrences(const Json& root) {
  constexpr std::array looks{"materials"sv, "textures"sv, "images"sv, "samplers"sv, "cameras"sv};
  std::map<std::string_view, Occurrences> found;
  for (const auto& section : root.members()) {
    bool Occurrences::* place = &Occurrences::elsewhere;
    if (is_among(section.first, looks)) place = &Occurrences::in_looks;
    if (section.first.starts_with("buffer")) place = &Occurrences::in_buffers;
    const auto collect = [&](std::string_view key, const Json& value) {
      if (key != "extensions" || value.kind() != Json::Kind::object) return;
      for (const auto& extension : value.members()) found[extension.first].*place = true;
    };
    collect(section.first, section.second);
    for_each_member(section.second, collect);
  }
  return found;
}

bool is_understood(std::string_view name) {
  return is_among(name, order_independent) || is_among(name, understood) ||
         std::ranges::any_of(understood_families,
                             [&](std::string_view family) { return contains(name, family); });
}

bool is_blended(const Json& root, const Json& reference) {
  if (!reference) return false;
  const Json& material = reference.item_in(root["materials"]);
  return material["alphaMode"].text() == "BLEND" || material["extensions"]["KHR_blend"] ||
         material["extensions"]["EXT_blend"];
}

void pin_for_blending(const Json& root, const Json& primitive, OrderLocks& locks) {
  for (const Json& mapping :
       primitive["extensions"]["KHR_materials_variants"]["mappings"].items()) {
    if (is_blended(root, mapping["material"])) locks.triangles = "alpha blending in a variant";
  }
  if (is_blended(root, primitive["material"])) locks.triangles = "alpha blending";
}

void pin_for_extensions(const Json& object, OrderLocks& locks) {
  for (const Json& ids : object["extensions"]["EXT_mesh_features"]["featureIds"].items()) {
    if (!ids["attribute"] && !ids["texture"]) locks.vertices = "EXT_mesh_features numbers them";
  }
  for (const auto& extension : object["extensions"].members()) {
    if (is_among(extension.first, order_independent)) continue;
    locks.triangles = locks.vertices = excerpt(extension.first) + " may refer to them by number";
  }
}

}  // namespace

bool may_depend_on_order(const Json& object) {
  return std::ranges::any_of(object["extensions"].members(), [](const auto& extension) {
    return !is_among(extension.first, order_independent);
  });
}

bool has_only_known_extensions(const Json& root) {
  return std::ranges::all_of(root["extensionsUsed"].items(), is_understood, &Json::text);
}

bool may_read_meshes(std::string_view extension) {
  constexpr std::array for_drawing{quantization_extension, instancing_extension,
                                   draco_extension,        meshopt_extensions[0],
                                   meshopt_extensions[1],  "KHR_animation_pointer"sv};
  constexpr std::array families{"_materials_"sv, "_texture_"sv, "_lights_"sv, "_audio"sv,
                                "KHR_node_"sv};
  return !is_among(extension, for_drawing) && !is_among(extension, order_independent) &&
         std::ranges::none_of(families,
                              [&](std::string_view family) { return contains(extension, family); });
}

ParseError unknown_extension_error(const Json& name) {
  return {&name,
          {ErrorKind::bad_input,
           fmt::format("the required extension {} may change the geometry, and is not known",
                       excerpt(name.text()))}};
}

const Json* find_unknown_requirement(const Json& root) {
  const std::span<const Json> required = root["extensionsRequired"].items();
  if (std::ranges::all_of(required, is_understood, &Json::text)) return nullptr;
  std::map<std::string_view, Occurrences> occurrences = find_occurrences(root);
  const Json* unknown = nullptr;
  for (const Json& name : required) {
    if (is_understood(name.text())) continue;
    const auto [in_looks, in_buffers, elsewhere] = occurrences[name.text()];
    if (in_buffers || !(in_looks || elsewhere)) throw unknown_extension_error(name);
    if (elsewhere) unknown = &name;
  }
  return unknown;
}

std::vector<OrderLocks> find_order_locks(const Asset& asset) {
  const Json& root = asset.model.root;
  const std::vector<bool> is_foreign = find_foreign_accessors(asset);
  std::vector<OrderLocks> all;
  all.reserve(asset.primitives.size());
  for (const Primitive& primitive : asset.primitives) {
    const Json& json = *primitive.json;
    OrderLocks& locks = all.emplace_back();
    if (!primitive.has_triangles()) locks.vertices = "points or lines share them";
    pin_for_blending(root, json, locks);
    for (const Attribute& attribute : primitive.attributes) {
      if (is_foreign[asset.first_aliases[attribute.accessor]]) {
        locks.vertices = "something else reads their data";
      }
      pin_for_extensions(asset.accessor(attribute.accessor), locks);
    }
    if (json["indices"]) {
      if (is_foreign[asset.first_aliases[json["indices"].whole()]]) {
        locks.triangles = locks.vertices = "something else reads the indices";
      }
      pin_for_extensions(asset.accessor(json["indices"].whole()), locks);
    }
    pin_for_extensions(root["meshes"].items()[primitive.mesh], locks);
    pin_for_extensions(json, locks);
    if (const Json* const name = asset.unknown_requirement) {
      locks.triangles = locks.vertices = excerpt(name->text()) + " is required, and not known";
    }
  }
  return all;
}

void rebase_uris(Json& json, const std::filesystem::path& way) {
  if (json.kind() == Json::Kind::array) {
    Json edited(Json::Kind::array);
    for (Json item : json.items()) {
      rebase_uris(item, way);
      edited.push(std::move(item));
    }
    json = std::move(edited);
  }
  if (json.kind() != Json::Kind::object) return;
  const Json given = json;
  for (const auto& [key, member] : given.members()) {
    Json value = member;
    rebase_uris(value, way);
    if ((key == "uri" || key.ends_with("Uri")) && value.kind() == Json::Kind::string) {
      const std::string_view uri = member.text();
      if (!uri.empty() && !uri.starts_with('/') && !is_data_uri(uri) && !has_scheme(uri)) {
        value = fmt::format("{}/{}", uri_of_path(way.generic_string()), uri);
      }
    }
    json.set(key, std::move(value));
  }
}

}  // namespace trilace::io::gltf
