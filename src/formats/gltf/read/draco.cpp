#include "formats/gltf/read/draco.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/gltf/accessors.h"
#include "formats/gltf/primitives.h"

#if TRILACE_DRACO
#include "formats/draco/draco_decoder.h"
#endif

namespace trilace::io::gltf {
namespace {

std::vector<bool> draco_primitives_of(const Json& root) {
  std::vector<bool> is_draco;
  for (const Json& mesh : root["meshes"].items()) {
    for (const Json& primitive : mesh["primitives"].items()) {
      is_draco.push_back(static_cast<bool>(primitive["extensions"][draco_extension]));
    }
  }
  return is_draco;
}

bool has_fallback(const Json& root, const Json& primitive) {
  const auto has_data = [&](const Json& accessor) {
    return !accessor || accessor.item_in(root["accessors"])["bufferView"];
  };
  return !is_required(root, draco_extension) && has_data(primitive["indices"]) &&
         std::ranges::all_of(primitive["extensions"][draco_extension].need("attributes").members(),
                             [&](const auto& attribute) {
                               return has_data(primitive["attributes"][attribute.first]);
                             });
}

#if TRILACE_DRACO

Elements elements_of(const draco::Mesh& mesh, const Json& id, const AccessorType& shape,
                     Budget& budget) {
  const draco::PointAttribute* const attribute =
      mesh.GetAttributeByUniqueId(static_cast<std::uint32_t>(id.whole()));
  if (attribute == nullptr || attribute->num_components() != shape.components) {
    throw_error(id, "the compressed data has no such attribute of the accessor's type");
  }
  budget.spend(id, mesh.num_points(), shape.size());
  std::optional<std::vector<std::byte>> values = draco_values(mesh, *attribute, shape.type);
  if (!values) throw_error(id, "the compressed attribute does not fit its accessor");
  return {shape, *std::move(values)};
}

/// Points the primitive at new data. `owners` has the compressed view that filled each accessor.
void decode(Model& model, Json& primitive, std::map<std::size_t, std::size_t>& owners,
            Budget& budget) {
  const Json& extension = primitive["extensions"][draco_extension];
  const std::size_t view = extension["bufferView"].whole();
  const DecodedDraco decoded = io::decode_draco(model.views[view].data.bytes);
  if (!decoded.mesh) throw_error(extension, decoded.failure.message, decoded.failure.kind);
  const draco::Mesh& mesh = *decoded.mesh;
  if (mesh.num_faces() == 0) throw_error(extension, "the compressed data has no triangles");

  const auto fill = [&](Json& reference, const Elements& elements, int target) {
    std::size_t id = reference.whole();
    const auto [owner, is_first] = owners.try_emplace(id, view);
    if (!is_first && owner->second == view) return;
    if (!is_first) id = model.root.edit("accessors").push(model.root["accessors"].items()[id]);
    reference = id;
    store_in_new_view(model, id, elements, target);
  };
  for (const auto& [name, id] : extension.need("attributes").members()) {
    const Json& accessor = primitive.need("attributes").need(name).item_in(model.root["accessors"]);
    fill(primitive.edit("attributes").edit(name), elements_of(mesh, id, shape_of(accessor), budget),
         vertex_target);
  }

  budget.spend(extension, mesh.num_faces(), 3 * sizeof(std::uint32_t));
  if (!primitive["indices"]) primitive.edit("indices") = add_index_accessor(model.root);
  const AccessorType shape = index_shape_of(primitive["indices"].item_in(model.root["accessors"]));
  fill(primitive.edit("indices"), index_elements(draco_indices(mesh), shape.type), index_target);
  set_mode(primitive, Mode::triangles);
}

#else

void decode(Model&, Json& primitive, std::map<std::size_t, std::size_t>&, Budget&) {
  throw_error(primitive,
              fmt::format("{} needs Draco, which this build is without", draco_extension));
}

#endif

}  // namespace

void decode_draco(Asset& asset) {
  Model& model = asset.model;
  if (std::ranges::count(draco_primitives_of(model.root), true) == 0) {
    unlist_extension(model.root, draco_extension);
    return;
  }
  asset.with_draco = model;
  std::vector<Json*> primitives;
  for (std::size_t i = 0; i < model.root["meshes"].size(); ++i) {
    Json& mesh = model.root.edit("meshes", i);
    for (std::size_t j = 0; j < mesh["primitives"].size(); ++j) {
      Json& primitive = mesh.edit("primitives", j);
      if (primitive["extensions"][draco_extension]) primitives.push_back(&primitive);
    }
  }
  std::vector<std::size_t> spent_views;
  std::map<std::size_t, std::size_t> owners;
  for (Json* const primitive : primitives) {
    const Json& view = (*primitive)["extensions"][draco_extension].need("bufferView");
    spent_views.push_back(view.index_in(model.root["bufferViews"]));
    if (!has_fallback(model.root, *primitive)) decode(model, *primitive, owners, asset.budget);
    remove_extension(*primitive, draco_extension);
  }
  for (const std::size_t view : spent_views) model.empty_view(view);
  unlist_extension(model.root, draco_extension);
}

std::vector<bool> find_draco_primitives(const Asset& asset) {
  return asset.with_draco ? draco_primitives_of(asset.with_draco->root)
                          : std::vector<bool>(asset.primitives.size());
}

void keep_draco_in_order(const Asset& asset, Scene& scene) {
  if (!asset.with_draco) return;
  const std::vector<bool> is_draco = find_draco_primitives(asset);
  for (Mesh& mesh : scene.meshes) {
    const auto has_draco = [&](const Part& part) {
      return part.primitive < is_draco.size() && is_draco[part.primitive];
    };
    if (std::ranges::none_of(mesh.parts, has_draco)) continue;
    mesh.keeps_vertices = true;
    for (Part& part : mesh.parts) part.keeps_order = true;
  }
  scene.kept_in_order.push_back(
      fmt::format("{} primitives (Draco sets their order)", std::ranges::count(is_draco, true)));
}

}  // namespace trilace::io::gltf
