#include "simplify/collapse/mesh_analysis.h"

#include <numeric>

#include "core/first_seen.h"
#include "core/union_find.h"

namespace trilace::simplifier {
namespace {

// The weights of the planes that hold an edge in place, in squares of its length. They were tuned
// for distances on the benchmark's meshes, and for pictures on its scenes.
constexpr float border_weight = 0.5F;
constexpr float seam_weight = 1;
/// Where there are attributes: a notch in the outline is worse than a smeared texture.
constexpr float border_weight_beside_seams = 6;
constexpr float tip_weight = 0.03F;
constexpr float seam_weight_per_jump = 10;
constexpr float non_manifold_weight = 0.03F;
constexpr float crease_weight = 0.2F;
constexpr float crease_cosine = 0.5F;

class Analyzer {
 public:
  TRILACE_FLATTEN_IN_RELEASE Analyzer(const Surface& surface, PointMesh& mesh, bool locks_borders,
                                      const Context& context)
      : result{Scratch<Quadric>(mesh.point_count(), Quadric{}, context),
               Scratch<Freedom>(mesh.point_count(), Freedom::free, context),
               Scratch<std::uint8_t>(mesh.point_count(), 1, context),
               Scratch<Edge>(context),
               Scratch<Component>(context),
               Scratch<std::uint32_t>(context)},
        surface_(surface),
        mesh_(mesh),
        locks_borders_(locks_borders),
        context_(context),
        planes_(mesh.triangle_count(), context),
        parents_(mesh.triangle_count(), context),
        edge_counts_(mesh.triangle_count(), 0, context),
        is_held_(mesh.point_count(), 0, context),
        uses_(mesh.point_count(), EdgeUse{}, context),
        arrivals_(mesh.point_count(), Arrival{no_id, 0}, context),
        others_(context),
        irregular_(context),
        seams_(context) {
    std::iota(parents_.begin(), parents_.end(), 0U);
    result.edges.reserve(std::size_t{mesh.triangle_count()} * 2);
    add_planes();
    for (std::uint32_t point = 0; point < mesh.point_count(); ++point) {
      if (!visit_plain_edges_at(point)) visit_edges_at(point);
    }
    // Without channels a seam is taken to matter, unless the mesh is simply not welded.
    if (seams_.size() < result.edges.size() / 2) {
      for (const auto& [first, second] : seams_) hold_both(first, second, seam_weight);
    }
    for (std::uint32_t point = 0; point < mesh.point_count(); ++point) {
      if (is_held_[point] != 0) hold_if_tip(point);
    }
    kill_duplicates();
    add_freedoms();
    find_components();
  }

  MeshAnalysis result;

 private:
  /// The half-edges between the point at hand and one other: how many, and two of them.
  struct EdgeUse {
    std::uint32_t count;
    Corner first;
    Corner second;
  };

  struct Arrival {
    std::uint32_t at;
    Corner half_edge;
  };

  std::uint32_t vertex_at(Corner corner) const {
    return surface_.list[triangle_of(corner)][side_of(corner)];
  }
  Float4 position_at(Corner corner) const { return mesh_.positions[mesh_.point_at(corner)]; }
  const Space& space_of(std::uint32_t triangle) const {
    return surface_.spaces[surface_.space_of(surface_.list[triangle][0])];
  }

  void add_planes() {
    for (std::uint32_t t = 0; t < mesh_.triangle_count(); ++t) {
      if (!mesh_.is_live(t)) continue;
      const Corner first = corner_of(t, 0);
      const Float4 origin = position_at(first);
      const Float4 normal =
          cross3(position_at(first + 1) - origin, position_at(first + 2) - origin);
      const float size = std::sqrt(length2(normal));
      const Float4 unit = normal * (size > 1e-18F ? 1 / size : 0);
      const float area = size / 2 * space_of(t).importance;
      planes_[t] = with_last(unit, area);
      Quadric plane{
          .diagonal = {}, .mixed = {}, .linear = {}, .surface = with_last(unit, 1) * area};
      plane.add_square(unit, area);
      for (const Corner corner : {first, first + 1, first + 2})
        result.quadrics[mesh_.point_at(corner)] += plane;
    }
  }

  /// The usual case of `visit_edges_at`, where each half-edge that leaves has one that comes back.
  bool visit_plain_edges_at(std::uint32_t point) {
    const std::span<const Corner> corners = mesh_.corners_at(point);
    if (mesh_.is_hub(point)) return false;
    for (const Corner corner : corners) {
      const Corner arriving = previous_corner(corner);
      arrivals_[mesh_.point_at(arriving)] = {point, arriving};
    }
    std::array<std::pair<Corner, Corner>, most_fan_triangles + 1> twins;
    std::size_t count = 0;
    std::uint32_t strays = 0;
    for (const Corner corner : corners) {
      const std::uint32_t other = mesh_.point_at(next_corner(corner));
      strays |= std::exchange(arrivals_[other].at, no_id) ^ point;
      twins[count] = {corner, arrivals_[other].half_edge};
      count += other > point ? 1 : 0;
    }
    if (strays != 0) return false;
    for (const auto& [leaving, arriving] : std::span(twins).first(count)) {
      add_edge(point, mesh_.point_at(arriving), leaving);
      add_inner_edge(leaving, arriving, true);
    }
    return true;
  }

  void add_edge(std::uint32_t point, std::uint32_t other, Corner half_edge) {
    result.edges.push_back({point, other});
    ++edge_counts_[triangle_of(half_edge)];
  }

  /// Each edge is visited at its lower point.
  TRILACE_NOINLINE void visit_edges_at(std::uint32_t point) {
    const std::span<const Corner> corners = mesh_.corners_at(point);
    others_.clear();
    const auto note = [&](std::uint32_t other, Corner half_edge) {
      if (other < point) return;
      EdgeUse& use = uses_[other];
      if (use.count == 0) others_.push_back(other);
      use = {use.count + 1, half_edge, use.first};
    };
    result.is_plain[point] = 0;
    for (const Corner corner : corners) {
      note(mesh_.point_at(next_corner(corner)), corner);
      note(mesh_.point_at(previous_corner(corner)), previous_corner(corner));
    }
    bool is_manifold = true;
    for (const std::uint32_t other : others_) {
      const EdgeUse& use = uses_[other];
      add_edge(point, other, use.first);
      if (use.count == 1) add_border(use.first, {point, other});
      if (use.count == 2)
        add_inner_edge(use.first, use.second,
                       mesh_.point_at(use.first) != mesh_.point_at(use.second));
      is_manifold = is_manifold && use.count <= 2;
    }
    if (!is_manifold) add_non_manifold_edges(corners);
    for (const std::uint32_t other : others_) uses_[other].count = 0;
  }

  /// Adds the plane that stands on a half-edge, square to its triangle.
  void hold(Corner half_edge, float weight) {
    const Corner end = next_corner(half_edge);
    const Float4 across = cross3(position_at(end) - position_at(half_edge),
                                 with_last(planes_[triangle_of(half_edge)], 0));
    weight *= space_of(triangle_of(half_edge)).importance;
    result.quadrics[mesh_.point_at(half_edge)].add_square(across, weight);
    result.quadrics[mesh_.point_at(end)].add_square(across, weight);
  }

  TRILACE_NOINLINE void hold_both(Corner first, Corner second, float weight) {
    hold(first, weight / 2);
    hold(second, weight / 2);
  }

  /// No plane of a needle holds its tip, which would slide back at no cost.
  void hold_if_tip(std::uint32_t point) {
    const std::span<const Corner> corners = mesh_.corners_at(point);
    Float4 sum = {};
    float length = 0;
    for (const Corner corner : corners) {
      for (const Corner end : {next_corner(corner), previous_corner(corner)}) {
        const Float4 edge = position_at(end) - mesh_.positions[point];
        sum += edge;
        length += std::sqrt(length2(edge));
      }
    }
    if (!(length2(sum) > 0.9F * length * length)) return;
    result.quadrics[point].add_square(sum * (0.5F / static_cast<float>(corners.size())),
                                      tip_weight * space_of(triangle_of(corners[0])).importance);
  }

  void add_border(Corner half_edge, Edge edge) {
    is_held_[edge.a] = is_held_[edge.b] = 1;
    hold(half_edge, surface_.channels.count != 0 ? border_weight_beside_seams : border_weight);
    if (locks_borders_) result.freedoms[edge.a] = result.freedoms[edge.b] = Freedom::locked;
  }

  TRILACE_ALWAYS_INLINE void add_inner_edge(Corner first, Corner second, bool is_opposed) {
    unite(parents_, triangle_of(first), triangle_of(second));
    if (!is_opposed) irregular_.insert(irregular_.end(), {triangle_of(first), triangle_of(second)});
    const float cosine = dot3(planes_[triangle_of(first)], planes_[triangle_of(second)]) *
                         (is_opposed ? 1.0F : -1.0F);
    // The planes of a thin plate's faces do not hold its rim.
    float weight = std::max(crease_cosine - cosine, 0.0F) * crease_weight;
    if (surface_.material_of(triangle_of(first)) != surface_.material_of(triangle_of(second))) {
      weight += seam_weight;
    } else if (mesh_.has_seams()) {
      weight += weight_of_seam(first, second, is_opposed);
    }
    if (!(weight > 0)) return;
    hold_both(first, second, weight);
    if (cosine < crease_cosine)
      is_held_[mesh_.point_at(first)] = is_held_[mesh_.point_at(next_corner(first))] = 1;
  }

  /// By how much the attributes jump across the edge.
  float weight_of_seam(Corner first, Corner second, bool is_opposed) {
    const std::array near{vertex_at(first), vertex_at(next_corner(first))};
    std::array far{vertex_at(second), vertex_at(next_corner(second))};
    if (is_opposed) std::swap(far[0], far[1]);
    if (near == far) return 0;
    const Channels& channels = surface_.channels;
    if (channels.count == 0) seams_.emplace_back(first, second);
    const float per_length2 =
        1 / (length2(position_at(next_corner(first)) - position_at(first)) + 1e-20F);
    float jump = 0;
    for (std::size_t end = 0; end < 2; ++end) {
      for (std::uint32_t channel = 0; channel < channels.count; ++channel) {
        const float step = channels.of(near[end])[channel] - channels.of(far[end])[channel];
        jump += step * step * (channel < channels.lengths ? per_length2 : 1);
      }
    }
    return std::min(jump * seam_weight_per_jump, seam_weight);
  }

  void add_non_manifold_edges(std::span<const Corner> corners) {
    for (const Corner corner : corners) {
      for (const auto& [half_edge, end] :
           {std::pair(corner, next_corner(corner)),
            std::pair(previous_corner(corner), previous_corner(corner))}) {
        const EdgeUse& use = uses_[mesh_.point_at(end)];
        if (use.count <= 2) continue;
        unite(parents_, triangle_of(use.first), triangle_of(corner));
        hold(half_edge, non_manifold_weight);
        irregular_.push_back(triangle_of(corner));
      }
    }
  }

  TRILACE_NOINLINE void kill_duplicates() {
    std::ranges::sort(irregular_);
    irregular_.erase(std::unique(irregular_.begin(), irregular_.end()), irregular_.end());
    const auto key_of = [&](std::uint32_t t) {
      std::array key{surface_.list[t][0], surface_.list[t][1], surface_.list[t][2],
                     surface_.material_of(t)};
      std::rotate(key.begin(), std::min_element(key.begin(), key.end() - 1), key.end() - 1);
      return key;
    };
    FirstSeen seen(irregular_.size(), context_);
    for (const std::uint32_t t : irregular_) {
      const auto key = key_of(t);
      const std::uint64_t hash =
          std::accumulate(key.begin(), key.end(), std::uint64_t{0}, mix_hash);
      if (seen.find_or_add(hash, t, [&](std::uint32_t other) { return key_of(other) == key; }) !=
          t) {
        mesh_.tag(t) = PointMesh::dead;
      }
    }
  }

  void add_freedoms() {
    if (surface_.freedoms.empty()) return;
    Scratch<std::uint8_t> wedge_counts(mesh_.point_count(), 0, context_);
    for (std::size_t vertex = 0; vertex < surface_.freedoms.size(); ++vertex) {
      const std::uint32_t point = mesh_.point_of_vertex[vertex];
      result.freedoms[point] = std::max(result.freedoms[point], surface_.freedoms[vertex]);
      wedge_counts[point] = wedge_counts[point] == 0 ? 1 : 2;
    }
    for (std::uint32_t point = 0; point < mesh_.point_count(); ++point) {
      if (result.freedoms[point] != Freedom::pinned_on_seam) continue;
      result.freedoms[point] = wedge_counts[point] > 1 ? Freedom::pinned : Freedom::free;
    }
  }

  struct NormalBounds {
    Float4 least;
    Float4 most;

    /// The axis that all normals point along by the widest margin, or zero.
    Float4 common_axis() const {
      const Float4 margins = with_last(lane_max(least, -most), 0);
      const std::uint32_t axis = least_lane(-margins);
      Float4 direction = {};
      if (margins[axis] > 0) direction[axis] = least[axis] > 0 ? 1.0F : -1.0F;
      return direction;
    }
  };

  void find_components() {
    Scratch<Component>& components = result.components;
    Scratch<NormalBounds> normal_bounds(context_);
    for (std::uint32_t t = 0; t < mesh_.triangle_count(); ++t) {
      if (!mesh_.is_live(t)) continue;
      // The root is the lowest triangle, so no later copy of another.
      const std::uint32_t root = find_root(parents_, t);
      mesh_.tag(t) = root == t ? static_cast<std::uint32_t>(components.size()) : mesh_.tag(root);
      if (root == t) {
        components.push_back({.copies = space_of(t).copies});
        normal_bounds.push_back({planes_[t], planes_[t]});
      }
      Component& component = components[mesh_.tag(t)];
      component.size = ++component.live;
      component.area += planes_[t][3];
      auto& [least, most] = normal_bounds[mesh_.tag(t)];
      least = lane_min(least, planes_[t]);
      most = lane_max(most, planes_[t]);
      component.euler_characteristic += 1 - edge_counts_[t];
    }
    for (std::uint32_t point = 0; point < mesh_.point_count(); ++point) {
      const std::span<const Corner> corners = mesh_.corners_at(point);
      // The first triangle of a point is never a later copy of another.
      if (!corners.empty()) ++components[mesh_.tag(triangle_of(corners[0]))].euler_characteristic;
    }
    for (std::size_t i = 0; i < components.size(); ++i)
      components[i].up = normal_bounds[i].common_axis();
    for (const std::uint32_t t : irregular_) {
      if (mesh_.is_live(t)) components[mesh_.tag(t)].is_manifold = false;
    }
    if (components.size() == 1) components[0].may_go = false;
    if (components.size() > 1) describe_components();
  }

  TRILACE_NOINLINE void describe_components() {
    Scratch<Component>& components = result.components;
    std::uint32_t total = 0;
    for (Component& component : components) component.start = total += component.size;
    result.component_triangles.resize(total);
    for (std::uint32_t t = mesh_.triangle_count(); t-- > 0;) {
      if (mesh_.is_live(t)) result.component_triangles[--components[mesh_.tag(t)].start] = t;
    }
    // By mesh, and last for all that need not remain.
    Scratch<Component*> largest(surface_.must_remain.size() + 1, nullptr, context_);
    for (Component& component : components) {
      const auto triangles =
          std::span(result.component_triangles).subspan(component.start, component.size);
      measure(triangles, component);
      const std::size_t mesh = surface_.mesh_of(surface_.list[triangles[0]][0]);
      Component*& best = mesh < surface_.must_remain.size() && surface_.must_remain[mesh] != 0
                             ? largest[mesh]
                             : largest.back();
      if (best == nullptr || component.area * component.diagonal2 > best->area * best->diagonal2)
        best = &component;
    }
    for (Component* const component : largest) {
      if (component != nullptr) component->may_go = false;
    }
  }

  void measure(std::span<const std::uint32_t> triangles, Component& component) const {
    Float4 low = position_at(corner_of(triangles[0], 0));
    Float4 high = low;
    for (const std::uint32_t t : triangles) {
      for (Corner corner = corner_of(t, 0); corner < corner_of(t, 3); ++corner) {
        low = lane_min(low, position_at(corner));
        high = lane_max(high, position_at(corner));
        if (result.freedoms[mesh_.point_at(corner)] == Freedom::locked) component.may_go = false;
      }
    }
    component.diagonal2 = length2(high - low);
  }

  const Surface& surface_;
  PointMesh& mesh_;
  const bool locks_borders_;
  const Context& context_;
  /// By triangle: its unit normal, and its weight.
  Scratch<Float4> planes_;
  Scratch<std::uint32_t> parents_;
  /// By triangle: the edges that it stands for.
  Scratch<std::uint8_t> edge_counts_;
  /// By point: whether it is on a border or a sharp crease.
  Scratch<std::uint8_t> is_held_;
  /// By an edge's higher point.
  Scratch<EdgeUse> uses_;
  /// By point: the last half-edge seen to leave it, and the point where that ends.
  Scratch<Arrival> arrivals_;
  /// The higher ends of the edges at the point at hand.
  Scratch<std::uint32_t> others_;
  /// The triangles on edges that are not manifold, or not wound alike.
  Scratch<std::uint32_t> irregular_;
  /// Pairs of half-edges, where there are no channels to weigh a seam by.
  Scratch<std::pair<Corner, Corner>> seams_;
};

}  // namespace

MeshAnalysis analyze(const Surface& surface, PointMesh& mesh, bool locks_borders,
                     const Context& context) {
  Analyzer analyzer(surface, mesh, locks_borders, context);
  return std::move(analyzer.result);
}

}  // namespace trilace::simplifier
