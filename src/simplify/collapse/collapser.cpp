#include "simplify/collapse/collapser.h"

#include <limits>
#include <numeric>

namespace trilace::simplifier {

Collapser::Collapser(const Surface& surface, bool locks_borders, const Context& context)
    : surface_(surface),
      context_(context),
      mesh_(surface, context),
      analysis_(analyze(surface, mesh_, locks_borders, context)),
      wedges_(surface, mesh_, analysis_.quadrics, context),
      links_(mesh_.point_count(), context),
      parents_(mesh_.point_count(), context),
      is_represented_(mesh_.triangle_count(), context),
      joined_(context),
      matched_(context) {
  std::iota(parents_.begin(), parents_.end(), 0U);
  for (std::uint32_t t = 0; t < mesh_.triangle_count(); ++t)
    is_represented_[t] = mesh_.is_live(t) ? 1 : 0;
  for (const Component& component : analysis_.components)
    counted_ += component.copies * component.live;
}

bool Collapser::select(std::uint32_t a, std::uint32_t b) {
  a_ = a;
  b_ = b;
  quadric_ = analysis_.quadrics[b].moved(mesh_.positions[a] - mesh_.positions[b]);
  quadric_ += analysis_.quadrics[a];
  mesh_.gather(a, b, star_);
  if (star_.edge_count == 0) return false;
  is_plain_ =
      (analysis_.is_plain[a] & analysis_.is_plain[b]) != 0 && links_.is_plain_collapse(star_);
  link_change_ = is_plain_ ? LinkChange::none : links_.check(star_, b);

  if (link_change_ == LinkChange::fold && !may_fold()) link_change_ = LinkChange::damage;
  if (has_wedges()) join_wedges();
  return true;
}

bool Collapser::may_fold() const {
  return star_.count != 0 && component().live >= star_.edge_count + 4 &&
         std::ranges::none_of(star_.on_edge(), [&](const EdgeStar::Spoke& spoke) {
           return analysis_.freedoms[spoke.next ^ spoke.previous ^ b_] == Freedom::locked;
         });
}

void Collapser::join_wedges() {
  joined_.clear();
  for (const EdgeStar::Spoke& spoke : star_.on_edge()) {
    const Corner at_b =
        spoke.next == b_ ? next_corner(spoke.corner) : previous_corner(spoke.corner);
    const WedgePair pair{wedges_.at(spoke.corner), wedges_.at(at_b)};
    if (std::ranges::count(joined_, pair) != 0) continue;
    joined_.push_back(pair);
    wedges_.add_merge_cost(pair.source, pair.target, mesh_.positions[a_], quadric_);
  }
}

const Component& Collapser::component() const {
  return analysis_.components[mesh_.tag(triangle_of(star_.on_edge()[0].corner))];
}

template <class Visit>
void Collapser::for_each_four(const Visit& visit) const {
  const Float4* const positions = mesh_.positions.data();
  const Points4 a = broadcast(positions[a_]);
  for (std::uint32_t first = 0; first < star_.count; first += 4) {
    const EdgeStar::Spoke* const spokes = &star_.spokes[first];
    const Int4 places = Int4{0, 1, 2, 3} + static_cast<std::int32_t>(first);
    const Int4 is_real = places < static_cast<std::int32_t>(star_.count);
    const Int4 real_places =
        trilace::select(is_real, places, Int4{} + static_cast<std::int32_t>(star_.count - 1));
    visit(gather_points([&](auto i) { return positions[spokes[i].next]; }) - a,
          gather_points([&](auto i) { return positions[spokes[i].previous]; }) - a,
          real_places >= static_cast<std::int32_t>(star_.a_count), is_real);
  }
}

bool Collapser::turns_triangles_over(Float4 offset) const {
  const Points4 edge = broadcast(mesh_.positions[b_] - mesh_.positions[a_]);
  const Facing facing{quadric_.facing(), component().up};
  Int4 faults = {};
  for_each_four([&](const Points4& next, const Points4& previous, Int4 is_at_b, Int4) {
    faults |= move_turns_over(next, previous, edge * ones_where(is_at_b), offset, facing);
  });
  return any_lane(faults);
}

// After Lindstrom and Turk, "Fast and Memory Efficient Polygonal Simplification", 1998. Volumes are
// those of cones from a, so of the old triangles only b's own have any.
Float4 Collapser::keeping_volume(Float4 offset) const {
  if (!is_plain_) return offset;
  const Points4 edge = broadcast(mesh_.positions[b_] - mesh_.positions[a_]);
  Points4 normals = {};
  Float4 old_volume = {};
  for_each_four([&](const Points4& next, const Points4& previous, Int4 is_at_b, Int4 is_real) {
    const Points4 normal = cross(next, previous) * ones_where(is_real);
    normals = normals + normal;
    old_volume += dot(normal, edge) * ones_where(is_at_b);
  });
  const Float4 normal{sum_of_lanes(normals.x), sum_of_lanes(normals.y), sum_of_lanes(normals.z), 0};
  return offset + (normal * ((sum_of_lanes(old_volume) - dot3(normal, offset)) /
                             (length2(normal) + 1e-30F)));
}

template <class Visit>
void Collapser::for_each_wedge(bool is_of_b, const Visit& visit) {
  for (const WedgePair& pair : joined_) visit(is_of_b ? pair.target : pair.source);
  for (const EdgeStar::Spoke& spoke : is_of_b ? star_.at_b() : star_.at_a())
    visit(wedges_.at(spoke.corner));
}

float Collapser::match_wedges(bool keeps_b) {
  matched_.clear();
  if (!has_wedges()) return 0;
  float total = 0;
  for_each_wedge(!keeps_b, [&](std::uint32_t wedge) {
    if (std::ranges::count(matched_, wedge, &WedgePair::source) == 0)
      total += match_wedge(wedge, keeps_b);
  });
  return total;
}

float Collapser::match_wedge(std::uint32_t wedge, bool keeps_b) {
  WedgePair& match = matched_.emplace_back(WedgePair{wedge, no_id});
  float least = std::numeric_limits<float>::infinity();
  const auto consider = [&](std::uint32_t vertex) {
    if (vertex == match.target || surface_.mesh_of(vertex) != surface_.mesh_of(wedge)) return;
    const float cost = wedges_.mismatch(wedge, vertex);
    if (cost < least) std::tie(least, match.target) = std::pair(cost, vertex);
  };
  for (const WedgePair& pair : joined_) {
    if ((keeps_b ? pair.source : pair.target) == wedge)
      consider(keeps_b ? pair.target : pair.source);
  }
  if (match.target != no_id) return least;
  for_each_wedge(keeps_b, consider);
  if (surface_.channels.count != 0) return least;
  // Without channels, all that is known of a wedge is that it differs from the others.
  return least + (0.01F * quadric_.area() * length2(mesh_.positions[a_] - mesh_.positions[b_]));
}

void Collapser::kill(std::uint32_t triangle) {
  Component& component = analysis_.components[std::exchange(mesh_.tag(triangle), PointMesh::dead)];
  --component.live;
  counted_ -= component.copies;
}

void Collapser::collapse_to(Float4 position, bool keeps_b) {
  const auto [source, target] = keeps_b ? Edge{a_, b_} : Edge{b_, a_};
  analysis_.quadrics[target] = quadric_.moved(position - mesh_.positions[a_]);
  mesh_.positions[target] = position;
  parents_[source] = target;
  if (analysis_.freedoms[target] != Freedom::free) {
    for (const WedgePair& pair : matched_) wedges_.merge(pair.source, pair.target);
  } else {
    for (const WedgePair& pair : joined_) {
      keeps_b ? wedges_.merge(pair.source, pair.target) : wedges_.merge(pair.target, pair.source);
    }
  }
  for (const EdgeStar::Spoke& spoke : star_.on_edge()) kill(triangle_of(spoke.corner));
  mesh_.join(source, target, star_);
  analysis_.is_plain[target] = is_plain_ ? 1 : 0;
  if (link_change_ == LinkChange::none) return;
  for (const std::uint32_t point : neighbors()) analysis_.is_plain[point] = 0;
}

Step Collapser::collapse(const Placement& placement) {
  const Float4 a = mesh_.positions[a_];
  const Float4 b = mesh_.positions[b_];
  // The sum need not round to b.
  const Float4 position = is_same_point(placement.offset, b - a) ? b : a + placement.offset;
  collapse_to(position, placement.keeps_b);
  return {placement.keeps_b ? a_ : b_,
          placement.keeps_b ? b_ : a_,
          {position[0], position[1], position[2]},
          link_change_};
}

bool Collapser::repeat(const Step& step) {
  if (step.target == no_id) {
    remove_component(step.source);
    return true;
  }
  if (mesh_.is_hub(step.source) || mesh_.is_hub(step.target)) mesh_.tidy_hubs();
  if (mesh_.is_hub(step.source) || mesh_.is_hub(step.target) || !select(step.target, step.source))
    return false;
  const Float4 position{step.position[0], step.position[1], step.position[2], 0};
  if (link_change_ > step.link_change || turns_triangles_over(position - mesh_.positions[a_]) ||
      (analysis_.freedoms[a_] != Freedom::free && !std::isfinite(match_wedges(false)))) {
    return false;
  }
  collapse_to(position, false);
  return true;
}

void Collapser::remove_component(std::uint32_t number) {
  const Component& component = analysis_.components[number];
  for (const std::uint32_t t :
       std::span(analysis_.component_triangles).subspan(component.start, component.size)) {
    is_represented_[t] = 0;
    if (mesh_.is_live(t)) kill(t);
  }
}

void Collapser::drop_triangles_between_hubs(std::uint64_t goal) {
  Scratch<std::pair<float, std::uint32_t>> by_area(context_);
  for (std::uint32_t t = 0; t < mesh_.triangle_count(); ++t) {
    if (!mesh_.is_live(t) || analysis_.components[mesh_.tag(t)].is_manifold) continue;
    std::array<Float4, 3> corners{};
    int hubs = 0;
    bool is_locked = false;
    for (std::uint32_t k = 0; k < 3; ++k) {
      const std::uint32_t point = mesh_.point_at(corner_of(t, k));
      corners[k] = mesh_.positions[point];
      hubs += mesh_.is_hub(point) ? 1 : 0;
      is_locked = is_locked || analysis_.freedoms[point] == Freedom::locked;
    }
    if (hubs < 2 || is_locked) continue;
    by_area.emplace_back(length2(cross3(corners[1] - corners[0], corners[2] - corners[0])), t);
  }
  std::ranges::sort(by_area);
  for (const auto& [area, t] : by_area) {
    if (counted_ <= std::max<std::uint64_t>(goal, 1)) break;
    is_represented_[t] = 0;
    kill(t);
  }
}

CoarseMesh Collapser::coarse_mesh() {
  const std::size_t vertex_count = surface_.positions.size();
  CoarseMesh coarse{Scratch<CoarseMesh::Point>(context_),
                    Scratch<std::uint32_t>(context_),
                    Scratch<std::uint32_t>(context_),
                    Scratch<std::uint32_t>(context_),
                    Scratch<std::uint32_t>(vertex_count, context_),
                    Scratch<std::uint32_t>(vertex_count, context_),
                    is_represented_};
  for (std::uint32_t t = 0; t < mesh_.triangle_count(); ++t) {
    if (mesh_.is_live(t)) coarse.triangles.push_back(t);
  }
  coarse.indices.reserve(3 * coarse.triangles.size());
  coarse.wedges.reserve(3 * coarse.triangles.size());
  coarse.points.reserve(std::min<std::size_t>(mesh_.point_count(), coarse.triangles.size()));
  Scratch<std::uint32_t> new_ids(mesh_.point_count(), no_id, context_);
  for (const std::uint32_t t : coarse.triangles) {
    for (Corner corner = corner_of(t, 0); corner < corner_of(t, 3); ++corner) {
      const std::uint32_t point = mesh_.point_at(corner);
      if (new_ids[point] == no_id) {
        new_ids[point] = static_cast<std::uint32_t>(coarse.points.size());
        coarse.points.push_back({analysis_.quadrics[point], mesh_.positions[point],
                                 analysis_.components[mesh_.tag(t)].up,
                                 analysis_.freedoms[point] == Freedom::free, false});
      }
      coarse.indices.push_back(new_ids[point]);
      coarse.wedges.push_back(has_wedges() ? wedges_.at(corner) : point);
    }
  }
  for (std::uint32_t vertex = 0; vertex < vertex_count; ++vertex) {
    const std::uint32_t point = root_of(mesh_.point_of_vertex[vertex]);
    coarse.point_of_vertex[vertex] = new_ids[point];
    coarse.wedge_of_vertex[vertex] = has_wedges() ? wedges_.of_vertex(vertex) : point;
  }
  return coarse;
}

}  // namespace trilace::simplifier
