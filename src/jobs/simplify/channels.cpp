// Skins and morph targets have any number of dimensions. Each is folded into a few channels: how
// far a vertex moves in two poses that are made up from pseudo-random numbers. Such projections
// keep distances on average (Achlioptas, "Database-friendly Random Projections", 2001).

#include "core/first_seen.h"
#include "core/scalars.h"
#include "core/scene/scene_graph.h"
#include "jobs/prototype_geometry.h"
#include "jobs/simplify/scene_surface.h"
#include "jobs/simplify/vertex_blending.h"

namespace trilace::simplifier {
namespace {

/// In the order of their channels. Those from `normal` on have no unit.
enum Kind : std::uint8_t { uv, second_uv, skin, morph, normal, color, kind_count };
constexpr std::array<std::uint32_t, kind_count> widths{2, 2, 6, 6, 3, 4};

/// A UV error on a material without textures shows only if the user adds one.
constexpr float untextured_share = 0.2F;
/// How far a joint is taken to turn, in radians.
constexpr double joint_turn = 0.4;

const CustomAttribute* second_uvs_of(const Mesh& mesh) {
  const CustomAttribute* const found = find_attribute(mesh, Semantic::uv, 1);
  return found != nullptr && found->components == 2 ? found : nullptr;
}

std::array<bool, kind_count> kinds_in(const Mesh& mesh, bool is_flat) {
  return {!mesh.uvs.empty(),
          second_uvs_of(mesh) != nullptr,
          !skin_sets_of(mesh).empty(),
          find_attribute(mesh, Semantic::morph) != nullptr,
          !mesh.normals.empty() && !is_flat,
          !mesh.colors.empty()};
}

/// From -1 to 1.
double scattered(std::uint32_t number, std::uint32_t channel) {
  return (static_cast<double>(mix_hash(mix_hash(1, number), channel) >> 40) * 0x1p-23) - 1;
}

class PatchChannels {
 public:
  PatchChannels(SceneSurface& scene, const SceneSurface::Patch& patch)
      : scene_(scene),
        patch_(patch),
        mesh_(scene.mesh_of(patch.piece)),
        run_(scene.runs[patch.piece]) {}

  void add(Kind kind, std::uint32_t first) {
    first_ = first;
    width_ = widths[kind];
    if (kind == uv) add_uvs([&](std::uint32_t vertex) { return mesh_.uvs[vertex]; });
    if (kind == second_uv) {
      const CustomAttribute& uvs = *second_uvs_of(mesh_);
      add_uvs([&](std::uint32_t vertex) {
        return Uv{clamped_to_float(component_of(uvs, vertex, 0)),
                  clamped_to_float(component_of(uvs, vertex, 1))};
      });
    }
    if (kind == skin) add_skin();
    if (kind == morph) add_morph();
    if (kind == normal) add_normals();
    if (kind == color) {
      fill(color_weight, [&](std::uint32_t vertex) { return mesh_.colors[vertex]; });
    }
  }

 private:
  template <class ValueOf>
  void fill(double factor, const ValueOf& value_of) {
    for (std::uint32_t vertex = patch_.first_vertex; vertex < patch_.end_vertex; ++vertex) {
      const auto value = value_of(scene_.mesh_vertices[vertex]);
      for (std::uint32_t i = 0; i < width_; ++i)
        scene_.surface.channels.of(vertex)[first_ + i] = clamped_to_float(factor * value[i]);
    }
  }

  template <class UvOf>
  void add_uvs(const UvOf& uv_of) {
    const TriangleList list{
        std::span(scene_.indices)
            .subspan(3 * std::size_t{patch_.first_triangle},
                     3 * std::size_t{patch_.end_triangle - patch_.first_triangle})};
    const float scale = length_per_uv(list, scene_.surface.positions, [&](std::uint32_t vertex) {
      const Uv own = uv_of(scene_.mesh_vertices[vertex]);
      return Float4{own[0], own[1], 0, 0};
    });
    const bool is_textured =
        !mesh_.materials.of(scene_.materials[patch_.first_triangle]).textures.empty();
    fill(scale * uv_weight * (is_textured ? 1 : untextured_share), uv_of);
  }

  void add_normals() {
    fill(normal_weight, [&](std::uint32_t vertex) {
      const auto& [x, y, z] = mesh_.normals[vertex];
      return normalized(run_.transform.normal({x, y, z}));
    });
  }

  void add_skin() {
    const Layout& layout = scene_.layout;
    const std::uint32_t node = layout.instances_of(layout.pieces[patch_.piece]).instances[0].node;
    if (node == no_id || layout.scene->nodes[node].skin == no_id) return;
    const std::vector<Skin::Joint>& joints =
        layout.scene->skins[layout.scene->nodes[node].skin].joints;
    const std::vector<SkinSet> sets = skin_sets_of(mesh_);
    fill(joint_turn * scene_.frame.scale(), [&](std::uint32_t vertex) {
      std::array<double, widths[skin]> value{};
      for_each_influence(sets, vertex, [&](double number, double weight) {
        if (!(number >= 0 && number < static_cast<double>(joints.size()))) return;
        const Skin::Joint& joint = joints[static_cast<std::size_t>(number)];
        const Vector arm =
            layout.world[joint.node].direction(joint.inverse_bind.point(mesh_.positions[vertex]));
        for (std::uint32_t i = 0; i < value.size(); ++i)
          value[i] += weight * arm[i % 3] * scattered(joint.node, i);
      });
      return value;
    });
  }

  void add_morph() {
    const CustomAttribute& rows = *find_attribute(mesh_, Semantic::morph);
    const MorphTargets& targets = *rows.morph_targets;
    fill(scene_.frame.scale(), [&](std::uint32_t vertex) {
      std::array<double, widths[morph]> value{};
      for (const auto& [channel, delta] : targets.row(morph_row_of(rows, vertex))) {
        if (targets.channels[channel].attribute.semantic != Semantic::position) continue;
        const Vector offset = run_.transform.direction({delta[0], delta[1], delta[2]});
        // The first sum has one sign throughout, so that two targets cannot cancel in both.
        for (std::uint32_t i = 0; i < 3; ++i) {
          value[i] += offset[i];
          value[3 + i] += offset[i] * scattered(targets.channels[channel].target, i);
        }
      }
      return value;
    });
  }

  SceneSurface& scene_;
  const SceneSurface::Patch& patch_;
  const Mesh& mesh_;
  const SceneSurface::Run& run_;
  std::uint32_t first_ = 0;
  std::uint32_t width_ = 0;
};

}  // namespace

void add_channels(SceneSurface& scene) {
  std::array<bool, kind_count> is_used{};
  for (const SceneSurface::Patch& patch : scene.patches) {
    const auto own = kinds_in(scene.mesh_of(patch.piece), patch.is_flat);
    for (std::size_t kind = 0; kind < kind_count; ++kind)
      is_used[kind] = is_used[kind] || own[kind];
  }
  Channels& channels = scene.surface.channels;
  std::array<std::uint32_t, kind_count> firsts{};
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    if (kind == normal) channels.lengths = channels.count;
    firsts[kind] = channels.count;
    channels.count += is_used[kind] ? widths[kind] : 0;
  }
  channels.values.assign(scene.mesh_vertices.size() * channels.count, 0);
  for (const SceneSurface::Patch& patch : scene.patches) {
    const auto own = kinds_in(scene.mesh_of(patch.piece), patch.is_flat);
    for (std::size_t kind = 0; kind < kind_count; ++kind) {
      if (own[kind]) PatchChannels(scene, patch).add(static_cast<Kind>(kind), firsts[kind]);
    }
  }
}

}  // namespace trilace::simplifier
