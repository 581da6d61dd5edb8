// Artists hide a part by shrinking it, and close an eye by putting its lids at one place. At rest
// such triangles look free to go, so they are locked.

#include "core/scene/scene_graph.h"
#include "jobs/prototype_geometry.h"
#include "jobs/simplify/scene_surface.h"

namespace trilace::simplifier {
namespace {

constexpr double least_growth = 8;

double squared_length(const Vector& v) { return dot(v, v); }

/// The square of the most that one target moves two vertices against each other.
double largest_parting(const CustomAttribute& rows, std::uint32_t a, std::uint32_t b) {
  const MorphTargets& targets = *rows.morph_targets;
  double largest = 0;
  for (const auto& [own, other] : {std::pair(a, b), std::pair(b, a)}) {
    const auto others = targets.row(morph_row_of(rows, other));
    for (const auto& [channel, delta] : targets.row(morph_row_of(rows, own))) {
      if (targets.channels[channel].attribute.semantic != Semantic::position) continue;
      const auto found =
          std::ranges::lower_bound(others, channel, {}, &MorphTargets::Delta::channel);
      const auto same = found != others.end() && found->channel == channel ? found->value
                                                                           : std::array<float, 4>{};
      largest = std::max(
          largest, squared_length({delta[0] - same[0], delta[1] - same[1], delta[2] - same[2]}));
    }
  }
  return largest;
}

bool grows(const SceneSurface& scene, const Mesh& mesh, const CustomAttribute& rows,
           const std::uint32_t* triangle) {
  double longest = 0;
  double parting = 0;
  for (std::uint32_t side = 0; side < 3; ++side) {
    const std::uint32_t from = triangle[side];
    const std::uint32_t to = triangle[next_side(side)];
    const std::uint32_t a = scene.mesh_vertices[from];
    const std::uint32_t b = scene.mesh_vertices[to];
    longest = std::max(longest, squared_length(difference(mesh.positions[a], mesh.positions[b])));
    if (morph_row_of(rows, a) == morph_row_of(rows, b)) continue;
    const double own = largest_parting(rows, a, b);
    if (own > 0 && is_same_point(scene.surface.positions[from], scene.surface.positions[to]))
      return true;
    parting = std::max(parting, own);
  }
  return parting > least_growth * least_growth * longest;
}

void keep_in_piece(SceneSurface& scene, std::size_t piece, const CustomAttribute& rows,
                   const Context& context) {
  Surface& surface = scene.surface;
  const SceneSurface::Run& run = scene.runs[piece];
  Scratch<std::uint32_t> corners(context);
  for (std::uint32_t t = run.first_triangle; t < run.end_triangle; ++t) {
    if (grows(scene, scene.mesh_of(piece), rows, surface.list[t]))
      corners.insert(corners.end(), surface.list[t], surface.list[t] + 3);
  }
  if (corners.empty()) return;
  const Scratch<Float4> given(surface.positions.begin() + run.first_vertex,
                              surface.positions.begin() + run.end_vertex, context);
  const auto position_of = [&](std::uint32_t vertex) { return given[vertex - run.first_vertex]; };
  const auto is_at = [&](std::uint32_t vertex) {
    return [&, vertex](std::uint32_t other) {
      return is_same_point(position_of(other), position_of(vertex));
    };
  };
  FirstSeen points(corners.size(), context);
  for (const std::uint32_t vertex : corners)
    points.find_or_add(hash_of(position_of(vertex), 0), vertex, is_at(vertex));
  for (std::uint32_t vertex = run.first_vertex; vertex < run.end_vertex; ++vertex) {
    const std::optional<std::uint32_t> first =
        points.find(hash_of(position_of(vertex), 0), is_at(vertex));
    if (!first) continue;
    surface.freedoms[vertex] = Freedom::locked;
    // Vertices that part must not be welded. Being locked, they are written as they were given.
    const std::uint32_t row = morph_row_of(rows, scene.mesh_vertices[vertex]);
    if (row == morph_row_of(rows, scene.mesh_vertices[*first])) continue;
    const std::uint64_t bits = mix_hash(1, row);
    const auto step = [&](int shift) {
      return static_cast<float>(1 + ((bits >> shift) % 1024)) * 0x1p-12F;
    };
    surface.positions[vertex] += Float4{step(54), step(44), step(34), 0};
  }
}

}  // namespace

void keep_growing_triangles(SceneSurface& scene, const Context& context) {
  for (std::size_t piece = 0; piece < scene.runs.size(); ++piece) {
    const CustomAttribute* const rows = find_attribute(scene.mesh_of(piece), Semantic::morph);
    if (rows != nullptr) keep_in_piece(scene, piece, *rows, context);
  }
}

}  // namespace trilace::simplifier
