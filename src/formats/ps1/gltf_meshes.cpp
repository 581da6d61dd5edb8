// A mesh for each node, and one skinned mesh for all primitives with a vertex of another node.

#include <algorithm>

#include "core/float_rounding.h"
#include "core/vector_math.h"
#include "formats/gltf/write/building.h"
#include "formats/gltf/write/material_writer.h"
#include "formats/ps1/gltf_document.h"
#include "formats/ps1/gltf_primitives.h"
#include "formats/ps1/surface_materials.h"

namespace trilace::io::from_ps1 {
namespace {

using gltf::Mode;

/// Stands for the node of the skinned mesh.
constexpr std::uint32_t skinned = no_id;

/// The inverse bind matrix. Skinned vertices are stored in world space, so that the mesh is right
/// even without skinning, unless the joint is singular or too far out for floats.
Transform inverse_bind_of(const Transform& joint) {
  constexpr double farthest = 1 << 20;
  Transform bind = joint.inverse();
  if (!joint.is_well_conditioned() || bind.stretch() > farthest ||
      dot(joint.origin, joint.origin) > farthest * farthest) {
    return {};
  }
  for (Vector* const column : {bind.axes.data(), &bind.axes[1], &bind.axes[2], &bind.origin}) {
    for (double& x : *column) x = round_to_float(x);
  }
  return bind;
}

std::array<float, 16> float_matrix_of(const Transform& transform) {
  std::array<float, 16> matrix;
  std::ranges::transform(matrix_of(transform), matrix.begin(),
                         [](double x) { return static_cast<float>(x); });
  return matrix;
}

class MeshMaker {
 public:
  MeshMaker(const ps1::Model& model, const ps1::display::Rig& rig, SurfaceMaterials surfaces,
            const std::filesystem::path& name, gltf::Model& document)
      : model_(model),
        rig_(rig),
        name_(name),
        document_(document),
        surfaces_(std::move(surfaces)),
        materials_(document, name, no_files_),
        joint_numbers_(model.nodes.size(), no_id),
        skin_spaces_(model.nodes.size()),
        gains_(model.surfaces.size(), 1) {}

  MorphedNodes run() {
    for (const ps1::Triangle& triangle : model_.triangles) {
      gains_[triangle.surface] = std::max(gains_[triangle.surface], brightness_of(triangle));
    }
    for (const ps1::Triangle& triangle : model_.triangles) add(triangle, Mode::triangles);
    for (const ps1::Line& line : model_.lines) add(line, Mode::lines);
    for (const ps1::Sprite& sprite : model_.sprites) {
      add(sprite, Mode::points, {sprite.width, sprite.height});
    }
    PrimitiveWriter writer(model_, name_, document_);
    for (const auto& [node, batches] : batches_) add_mesh(node, batches, writer);
    return std::move(morphed_);
  }

 private:
  using Size = std::array<std::uint16_t, 2>;

  /// The largest factor by which its vertex colors multiply a texel.
  template <std::size_t Corners>
  float brightness_of(const ps1::Primitive<Corners>& primitive) const {
    std::uint8_t level = 0;
    for (const ps1::Corner& corner : primitive.corners) {
      level = std::max(level, std::ranges::max(corner.color));
    }
    const bool is_textured = model_.surfaces[primitive.surface].is_textured;
    return is_textured ? static_cast<float>(level) / ps1::display::neutral_level : 1;
  }

  void add_joint(std::uint32_t node) {
    if (joint_numbers_[node] != no_id) return;
    if (joints_.size() > UINT16_MAX) {
      throw_error({ErrorKind::too_large, name_.string() + ": glTF holds at most 65536 joints"});
    }
    joint_numbers_[node] = static_cast<std::uint32_t>(joints_.size());
    joints_.push_back(node);
    skin_spaces_[node] = inverse_bind_of(rig_.world[node]).inverse().after(rig_.residues[node]);
  }

  template <class AnyPrimitive>
  void add(AnyPrimitive primitive, Mode mode, Size size = {}) {
    const auto owner = [&](const ps1::Corner& c) { return model_.vertices[c.vertex].node; };
    std::uint32_t node = primitive.node;
    if (std::ranges::count(primitive.corners, node, owner) != std::ssize(primitive.corners)) {
      node = skinned;
      for (const ps1::Corner& corner : primitive.corners) add_joint(owner(corner));
    } else if (mode == Mode::triangles && rig_.world[node].mirrors()) {
      // glTF turns a mirrored node's triangles over, and the console does not.
      std::ranges::reverse(primitive.corners);
    }
    // glTF's colours end at 1, so what is brighter gets a brighter copy of its texture.
    const float brightness = brightness_of(primitive);
    const float gain = brightness > 1 ? std::max(gains_[primitive.surface], brightness) : 1;
    std::vector<PrimitiveData>& batches = batches_[node];
    const auto [place, is_new] =
        places_.try_emplace({node, mode, primitive.surface, gain, size}, batches.size());
    if (is_new) {
      check_pieces(places_.size(), "primitives", name_);
      const ps1::display::VertexTable table(model_, rig_.exact,
                                            node == skinned ? skin_spaces_ : rig_.residues);
      batches.push_back({mode, primitive.surface, table, {}, gain, size});
    }
    PrimitiveData& batch = batches[place->second];
    batch.table.add(primitive, batch.indices);
  }

  std::size_t material_for(const PrimitiveData& batch) {
    Material material = or_throw(surfaces_.material_of(model_.surfaces[batch.surface], batch.gain));
    if (batch.gain > 1) material.name += "_bright";
    return materials_.add(material, 0);
  }

  /// Returns the node that draws the skinned mesh.
  std::size_t add_skin() {
    Json& root = document_.root;
    // A skin's joints must have one root.
    Json& shown = root.edit("scenes", 0).edit("nodes");
    Json skeleton = Json::object({{"name", "skeleton"}, {"children", shown}});
    const std::size_t first = root["nodes"].size();
    shown = Json::array_of(std::array{first, first + 1});
    root.edit("nodes").push(std::move(skeleton));

    const auto bind = [&](std::uint32_t node) {
      return float_matrix_of(inverse_bind_of(rig_.world[node]));
    };
    const std::size_t binds =
        add_accessor(document_, gltf::gather({ScalarType::float32, 16}, joints_, bind), 0);
    root.edit("skins").push(
        Json::object({{"joints", Json::array_of(joints_)}, {"inverseBindMatrices", binds}}));
    return root.edit("nodes").push(Json::object({{"name", "skin"}, {"skin", 0}}));
  }

  void add_mesh(std::uint32_t node, std::span<const PrimitiveData> batches,
                PrimitiveWriter& writer) {
    std::vector<std::size_t> morphs = writer.morphs_of(batches);
    Json mesh = writer.mesh_of(
        batches, morphs,
        std::span(joint_numbers_).first(node == skinned ? joint_numbers_.size() : 0));
    for (std::size_t i = 0; i < batches.size(); ++i) {
      mesh.edit("primitives", i).edit("material") = material_for(batches[i]);
    }
    const std::size_t holder = node == skinned ? add_skin() : node;
    Json& root = document_.root;
    mesh.edit("name") = root["nodes"].items()[holder]["name"];
    const std::size_t id = root.edit("meshes").push(std::move(mesh));
    root.edit("nodes", holder).edit("mesh") = id;
    if (!morphs.empty()) morphed_[holder] = std::move(morphs);
  }

  const ps1::Model& model_;
  const ps1::display::Rig& rig_;
  const std::filesystem::path& name_;
  gltf::Model& document_;
  SurfaceMaterials surfaces_;
  /// Every image is embedded, so nothing is added to it.
  OutputSet no_files_{WriteOptions()};
  gltf::MaterialWriter materials_;
  MorphedNodes morphed_;
  std::vector<std::uint32_t> joints_;
  /// These two are for each node.
  std::vector<std::uint32_t> joint_numbers_;
  std::vector<Transform> skin_spaces_;
  /// For each surface.
  std::vector<float> gains_;
  std::map<std::uint32_t, std::vector<PrimitiveData>> batches_;
  std::map<std::tuple<std::uint32_t, Mode, std::uint32_t, float, Size>, std::size_t> places_;
};

}  // namespace

MorphedNodes add_meshes(const ps1::Model& model, const ps1::display::Rig& rig,
                        SurfaceMaterials surfaces, const std::filesystem::path& name,
                        gltf::Model& document) {
  return MeshMaker(model, rig, std::move(surfaces), name, document).run();
}

}  // namespace trilace::io::from_ps1
