#include "jobs/simplify/scene_surface.h"

#include <map>

#include "core/sorting.h"
#include "core/vertices.h"
#include "jobs/prototype_geometry.h"

namespace trilace::simplifier {
namespace {

/// Past this many copies of triangles, instances are not laid out to be measured.
constexpr std::uint64_t most_measured_copies = 2'000'000;

bool is_flat_shaded(const Mesh& mesh, const Part& part) {
  // A quad that is not quite planar gives both its triangles one normal.
  constexpr double least_cosine = 0.9;
  std::size_t flat = 0;
  std::size_t smooth = 0;
  for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const auto& [x, y, z] = mesh.normals[a];
    const Vector face =
        normalized(area_normal(mesh.positions[a], mesh.positions[b], mesh.positions[c]));
    if (face == Vector{}) return;
    const bool is_flat = mesh.normals[a] == mesh.normals[b] && mesh.normals[a] == mesh.normals[c] &&
                         dot(face, normalized({x, y, z})) > least_cosine;
    ++(is_flat ? flat : smooth);
  });
  return flat > 100 * smooth;
}

class SurfaceBuilder {
 public:
  SurfaceBuilder(SceneSurface& scene, bool keeps_vertices, const Context& context)
      : scene_(scene),
        keeps_vertices_(keeps_vertices),
        context_(context),
        firsts_(context),
        firsts_without_normals_(context),
        new_ids_(context) {}

  void build() {
    const std::vector<Piece>& pieces = scene_.layout.pieces;
    for (std::uint32_t number = 0; number < pieces.size(); ++number) {
      if (number == 0 || pieces[number].mesh != pieces[number - 1].mesh)
        start_mesh(scene_.mesh_of(number));
      add_piece(number);
    }
    choose_spaces();
    add_positions();
    scene_.surface.list = {scene_.indices, scene_.mesh_vertices.size()};
    scene_.surface.materials = scene_.materials;
  }

 private:
  bool is_pinned(const Mesh& mesh) const { return keeps_vertices_ || mesh.keeps_vertices; }

  void start_mesh(const Mesh& mesh) {
    firsts_ = find_equal_vertices(mesh, context_);
    firsts_without_normals_.clear();
    new_ids_.assign(mesh.positions.size(), no_id);
  }

  std::span<const std::uint32_t> firsts_without_normals(const Mesh& mesh) {
    if (firsts_without_normals_.empty()) {
      Mesh bare{.positions = mesh.positions,
                .normals = {},
                .uvs = mesh.uvs,
                .colors = mesh.colors,
                .custom_attributes = mesh.custom_attributes,
                .parts = {},
                .materials = {},
                .groups = {}};
      firsts_without_normals_ = find_equal_vertices(bare, context_);
    }
    return firsts_without_normals_;
  }

  void add_piece(std::uint32_t number) {
    const Mesh& mesh = scene_.mesh_of(number);
    const bool may_be_flat = !mesh.normals.empty() && !is_pinned(mesh) &&
                             mesh.point_line_parts.empty() &&
                             find_attribute(mesh, Semantic::tangent) == nullptr;
    std::map<std::pair<std::uint32_t, bool>, std::vector<std::uint32_t>> patches;
    for (const std::uint32_t part : scene_.layout.pieces[number].parts) {
      patches[{mesh.parts[part].material, may_be_flat && is_flat_shaded(mesh, mesh.parts[part])}]
          .push_back(part);
    }
    SceneSurface::Run& run = scene_.runs.emplace_back();
    run.first_triangle = triangle_count();
    run.first_vertex = vertex_count();
    for (const auto& [kind, parts] : patches) add_patch(number, parts, kind.second);
    run.end_triangle = triangle_count();
    run.end_vertex = vertex_count();
  }

  std::uint32_t triangle_count() const { return static_cast<std::uint32_t>(scene_.parts.size()); }
  std::uint32_t vertex_count() const {
    return static_cast<std::uint32_t>(scene_.mesh_vertices.size());
  }

  void add_patch(std::uint32_t piece, std::span<const std::uint32_t> parts, bool is_flat) {
    const Mesh& mesh = scene_.mesh_of(piece);
    const std::span<const std::uint32_t> firsts = is_flat ? firsts_without_normals(mesh) : firsts_;
    SceneSurface::Patch patch{piece, triangle_count(), 0, vertex_count(), 0, is_flat};
    // Wedges that blended their weights apart would part as the mesh moves.
    Freedom freedom = deforms(mesh) ? Freedom::pinned_on_seam : Freedom::free;
    if (is_pinned(mesh)) freedom = Freedom::pinned;
    if (scene_.layout.pieces[piece].is_fixed) freedom = Freedom::locked;
    const auto add_corner = [&](std::uint32_t vertex) {
      std::uint32_t& id = new_ids_[firsts[vertex]];
      if (id == no_id || id < patch.first_vertex) {
        id = vertex_count();
        scene_.mesh_vertices.push_back(vertex);
        scene_.surface.meshes.push_back(piece);
        scene_.surface.freedoms.push_back(freedom);
      }
      scene_.indices.push_back(id);
    };
    for (const std::uint32_t part : parts) {
      for_each_triangle(mesh.parts[part], [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        for (const std::uint32_t vertex : {a, b, c}) add_corner(vertex);
        scene_.parts.push_back(part);
        scene_.materials.push_back(mesh.parts[part].material);
        scene_.flat_normals.push_back(is_flat ? a : no_id);
      });
    }
    patch.end_triangle = triangle_count();
    patch.end_vertex = vertex_count();
    scene_.patches.push_back(patch);
  }

  /// The largest instance's, or a plain scale if that is squashed.
  static Transform working_transform(std::span<const Instance> instances) {
    const Transform& largest =
        std::ranges::max_element(instances, {}, [](const Instance& instance) {
          return instance.transform.stretch();
        })->transform;
    if (largest.is_well_conditioned()) return largest;
    const double scale = std::isnormal(largest.stretch()) ? largest.stretch() : 1;
    return Transform::of_parts({}, {0, 0, 0, 1}, {scale, scale, scale});
  }

  /// An error is a squared distance over an area, so it grows as the fourth power of the scale.
  static float importance_of(std::span<const Instance> instances, const Transform& working) {
    double sum = 0;
    for (const Instance& instance : instances) {
      const double scale = instance.transform.stretch() / working.stretch();
      sum += scale * scale * scale * scale;
    }
    return std::isnormal(sum)
               ? static_cast<float>(std::max(sum / static_cast<double>(instances.size()), 1e-4))
               : 1;
  }

  /// A cost is an error over the root of an area, and importance scales both.
  static float importance_of_growth(double growth) {
    const double cube = growth * growth * growth;
    return static_cast<float>(std::min(cube * cube, 1e12));
  }

  struct Placed {
    std::uint32_t space;
    Transform transform;
    bool is_squashed;
  };

  Placed place(const InstanceList& list) {
    const Transform working = working_transform(list.instances);
    const bool is_squashed = std::ranges::none_of(
        list.instances, [&](const Instance& instance) { return instance.transform == working; });
    if (list.is_drawn && list.instances.size() == 1 && !is_squashed && list.growth == 1)
      return {0, working, false};
    // Prototypes that are always placed together are simplified together.
    std::vector<std::array<std::uint64_t, 16>> key;
    key.reserve(list.instances.size());
    for (const Instance& instance : list.instances)
      key.push_back(std::bit_cast<std::array<std::uint64_t, 16>>(matrix_of(instance.transform)));
    Scratch<Space>& spaces = scene_.surface.spaces;
    auto space = static_cast<std::uint32_t>(spaces.size());
    if (list.is_drawn && list.growth == 1)
      space = shared_spaces_.try_emplace(std::move(key), space).first->second;
    if (space == spaces.size())
      spaces.push_back(
          {list.is_drawn ? list.instances.size() : 0,
           importance_of(list.instances, working) * importance_of_growth(list.growth)});
    return {space, working, is_squashed};
  }

  void choose_spaces() {
    const Layout& layout = scene_.layout;
    std::uint64_t copies = 0;
    for (std::size_t i = 0; i < layout.pieces.size(); ++i) {
      copies += (layout.instances_of(layout.pieces[i]).instances.size() - 1) *
                (scene_.runs[i].end_triangle - scene_.runs[i].first_triangle);
    }
    std::vector<std::optional<Placed>> placed(layout.instance_lists.size());
    for (std::size_t i = 0; i < layout.pieces.size(); ++i) {
      const InstanceList& list = layout.instances_of(layout.pieces[i]);
      std::optional<Placed>& known = placed[layout.pieces[i].instances];
      const Placed own = known ? *known : known.emplace(place(list));
      scene_.runs[i].transform = own.transform;
      // Each instance of a mesh that deforms may have a pose of its own.
      const bool is_set_apart = own.is_squashed || copies > most_measured_copies;
      scene_.runs[i].is_alone =
          !list.is_drawn || (own.space != 0 && is_set_apart && !deforms(scene_.mesh_of(i)));
      scene_.surface.mesh_spaces.push_back(own.space);
      // A glTF node cannot lose a mesh whose weights may be animated.
      const bool morphs = find_attribute(scene_.mesh_of(i), Semantic::morph) != nullptr;
      scene_.surface.must_remain.push_back(
          scene_.runs[i].is_alone || own.is_squashed || morphs ? 1 : 0);
    }
  }

  Position position_of(std::size_t vertex) const {
    const std::uint32_t piece = scene_.surface.meshes[vertex];
    return scene_.runs[piece].transform.point(
        scene_.mesh_of(piece).positions[scene_.mesh_vertices[vertex]]);
  }

  /// The other spaces are moved to the frame's origin, where floats are finest.
  void add_positions() {
    Surface& surface = scene_.surface;
    std::vector<std::optional<Bounds>> bounds(surface.spaces.size());
    for (std::uint32_t vertex = 0; vertex < vertex_count(); ++vertex) {
      const Position position = position_of(vertex);
      scene_.is_finite = scene_.is_finite && is_finite(position);
      std::optional<Bounds>& own = bounds[surface.space_of(vertex)];
      own = including(own.value_or(Bounds{position, position}), position);
    }
    if (!scene_.is_finite) return;
    double half_extent = 0;
    for (const std::optional<Bounds>& own : bounds)
      half_extent = std::max(half_extent, half_extent_of(own.value_or(Bounds{})));
    scene_.frame = Frame(bounds[0].value_or(Bounds{}), half_extent);
    for (std::size_t piece = 0; piece < scene_.runs.size(); ++piece) {
      if (surface.mesh_spaces[piece] == 0) continue;
      Vector& origin = scene_.runs[piece].transform.origin;
      origin =
          sum(difference(origin, center_of(bounds[surface.mesh_spaces[piece]].value_or(Bounds{}))),
              scene_.frame.origin());
    }
    surface.positions.resize(vertex_count());
    for (std::size_t vertex = 0; vertex < vertex_count(); ++vertex)
      surface.positions[vertex] = scene_.frame.to_frame(position_of(vertex));
  }

  SceneSurface& scene_;
  const bool keeps_vertices_;
  const Context& context_;
  std::map<std::vector<std::array<std::uint64_t, 16>>, std::uint32_t> shared_spaces_;
  /// These are by vertex of the mesh at hand.
  Scratch<std::uint32_t> firsts_;
  Scratch<std::uint32_t> firsts_without_normals_;
  Scratch<std::uint32_t> new_ids_;
};

}  // namespace

SceneSurface::SceneSurface(std::span<const Mesh> given_meshes, const Layout& given_layout,
                           bool keeps_vertices, const Context& context)
    : meshes(given_meshes),
      layout(given_layout),
      surface(context),
      mesh_vertices(context),
      indices(context),
      materials(context),
      parts(context),
      flat_normals(context) {
  SurfaceBuilder(*this, keeps_vertices, context).build();
}

}  // namespace trilace::simplifier
