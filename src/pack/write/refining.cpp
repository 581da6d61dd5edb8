// Lays all spaces out in the world, instances included, for one proximity search. A shape that is
// drawn too often for that keeps its source's precision, and its instances' boxes stand in for it.

#include "pack/write/refining.h"

#include <numbers>

#include "pack/write/grid_choice.h"
#include "pack/write/proximity_search.h"

namespace trilace::lace {
namespace {

std::uint64_t count_drawn(const PlacedSpace& placed) {
  return std::uint64_t{placed.space->list().size()} *
         std::max<std::size_t>(placed.instances.size(), 1);
}

/// The spaces with the fewest instanced triangles, as long as the work stays in proportion to what
/// is stored.
std::vector<bool> choose_spaces_to_search(std::span<const PlacedSpace> spaces) {
  std::uint64_t stored = 0;
  std::vector<std::pair<std::uint64_t, std::size_t>> by_cost;
  for (const PlacedSpace& placed : spaces) {
    stored += placed.space->list().size();
    by_cost.emplace_back(placed.instances.empty() ? 0 : count_drawn(placed), by_cost.size());
  }
  std::uint64_t budget = most_searched_triangles(stored);
  std::ranges::sort(by_cost);
  std::vector<bool> is_searched(spaces.size());
  for (const auto& [cost, i] : by_cost) {
    is_searched[i] = count_drawn(spaces[i]) <= budget;
    if (is_searched[i]) budget -= count_drawn(spaces[i]);
  }
  return is_searched;
}

class WorldSurface {
 public:
  WorldSurface(const UnitFrame& frame, const Context& context)
      : frame_(frame),
        positions_(context),
        points_(context),
        finest_exponents_(context),
        indices_(context),
        parts_(context) {}

  /// For a world of one space without instances, whose arrays need no copy.
  Surface of_one(const Space& space) {
    add_points(space, space.positions, 1);
    if (space.ranges.size() > 1) add_finest_exponents(space, true);
    return {space.positions, points_, space.indices, finest_exponents_, parts_};
  }

  void add(const Space& space, const Transform& transform, bool is_instance) {
    const auto first = static_cast<std::uint32_t>(positions_.size());
    for (const Position& position : space.positions)
      positions_.push_back(transform.point(position));
    for (const std::uint32_t vertex : space.indices) indices_.push_back(first + vertex);
    add_points(space, std::span(positions_).subspan(first), transform.stretch());
    add_finest_exponents(space, !is_instance);
  }

  Surface of_all() const { return {positions_, points_, indices_, finest_exponents_, parts_}; }

  /// For each placement, in the order of `add`.
  void add_parts(const PlacedSpace& placed, const Context& context) {
    const Space& space = *placed.space;
    const TriangleList list = space.list();
    const Scratch<Corner> twins = find_twins(list, CornerLists(list, context), context);
    Scratch<std::uint8_t> is_on_border(list.vertex_count, 0, context);
    for (std::uint32_t t = 0; t < list.size(); ++t) {
      for (std::uint32_t k = 0; k < 3; ++k) {
        if (twins[corner_of(t, k)] == no_corner)
          is_on_border[list[t][k]] = is_on_border[list[t][next_side(k)]] = 1;
      }
    }
    for (std::size_t i = 0; i < std::max<std::size_t>(placed.instances.size(), 1); ++i) {
      const auto first = static_cast<std::uint32_t>(parts_.size());
      for (std::size_t vertex = 0; vertex < list.vertex_count; ++vertex) {
        parts_.push_back(
            {first + space.component_of[vertex], placed.meshes[vertex], is_on_border[vertex] != 0});
      }
    }
  }

 private:
  void add_finest_exponents(const Space& space, bool is_on_world_grid) {
    for (const std::uint32_t component : space.component_of) {
      finest_exponents_.push_back(
          is_on_world_grid && component != no_id
              ? static_cast<std::int16_t>(space.components[component].finest_exponent)
              : finest_step);
    }
  }

  void add_points(const Space& space, std::span<const Position> placed_positions, double stretch) {
    const std::size_t first = points_.size();
    points_.resize(first + placed_positions.size());
    for (std::size_t vertex = 0; vertex < placed_positions.size(); ++vertex) {
      const std::uint32_t component = space.component_of[vertex];
      points_[first + vertex] =
          component == no_id
              ? Float4{}
              : frame_.point_of(placed_positions[vertex],
                                space.components[component].rounding_step() * stretch);
    }
  }

  UnitFrame frame_;
  Scratch<Position> positions_;
  Scratch<Float4> points_;
  Scratch<std::int16_t> finest_exponents_;
  Scratch<std::uint32_t> indices_;
  Scratch<SurfacePart> parts_;
};

/// Takes the limits of one placement, whose vertices start at `first`, into the space's own axes.
void take_limits(const StepLimits& limits, std::size_t first, const Transform& transform,
                 Space& space) {
  // For each of the world's axes and of the space's, how many halvings finer the second must be.
  std::array<std::array<int, 3>, 3> finer;
  for (std::size_t world = 0; world < 3; ++world) {
    const Vector row{transform.axes[0][world], transform.axes[1][world], transform.axes[2][world]};
    const double length = std::sqrt(dot(row, row));
    for (std::size_t own = 0; own < 3; ++own) {
      // As in `StepLimits`, three axes share the error. The last factor allows for a rotation
      // whose length is not quite 1.
      const double effect = std::min(length, std::numbers::sqrt3 * std::abs(row[own])) * (1 - 1e-6);
      finer[world][own] = effect > length * 0x1p-24 ? exponent_under(effect) + 1 : no_exponent;
    }
  }
  for (std::size_t vertex = 0; vertex < space.refinements.size(); ++vertex) {
    const AxisExponents given = limits[first + vertex];
    for (std::size_t world = 0; world < 3; ++world) {
      for (std::size_t own = 0; own < 3 && given[world] != any_step; ++own) {
        if (finer[world][own] == no_exponent) continue;
        std::int16_t& exponent = space.refinements[vertex][own];
        exponent = static_cast<std::int16_t>(
            std::clamp<int>(given[world] - finer[world][own], finest_step, exponent));
      }
    }
  }
}

std::span<const Transform> placements_of(const PlacedSpace& placed) {
  static constexpr Transform identity;
  return placed.instances.empty() ? std::span(&identity, 1) : std::span(placed.instances);
}

void search(std::span<const PlacedSpace> spaces, std::span<const Box> obstacles, const Box& world,
            Contacts contacts, const Context& context) {
  const UnitFrame frame(world);
  WorldSurface all(frame, context);
  for (const PlacedSpace& placed : spaces) {
    if (contacts == Contacts::visible) all.add_parts(placed, context);
  }
  Surface surface;
  if (spaces.size() == 1 && spaces[0].instances.empty()) {
    surface = all.of_one(*spaces[0].space);
  } else {
    for (const PlacedSpace& placed : spaces) {
      for (const Transform& transform : placements_of(placed))
        all.add(*placed.space, transform, !placed.instances.empty());
    }
    surface = all.of_all();
  }
  ProximitySearch proximity(surface, frame, context);
  proximity.add_obstacles(surface, obstacles);
  std::size_t first = 0;
  for (const PlacedSpace& placed : spaces) {
    Space& space = *placed.space;
    space.refinements.assign(space.positions.size(), any_steps);
    for (const Transform& transform : placements_of(placed))
      take_limits(proximity.limits(), std::exchange(first, first + space.positions.size()),
                  transform, space);
  }
}

}  // namespace

void refine_spaces(std::span<const PlacedSpace> spaces, const Box& world, Precision precision,
                   const PackOptions& options, Contacts contacts, const Context& context) {
  const auto is_exact = [](const PlacedSpace& placed) {
    return std::ranges::all_of(placed.space->components, &Space::Component::is_exact);
  };
  if (std::ranges::all_of(spaces, is_exact)) return;
  const std::vector<bool> is_searched = choose_spaces_to_search(spaces);
  std::vector<PlacedSpace> searched;
  std::vector<Box> obstacles = options.neighbors;
  for (std::size_t i = 0; i < spaces.size(); ++i) {
    Space& space = *spaces[i].space;
    if (is_searched[i]) {
      searched.push_back(spaces[i]);
      continue;
    }
    space.refinements.assign(space.positions.size(), finest_steps);
    Box bounds = space.components[0].bounds;
    for (const Space::Component& component : space.components) bounds.add(component.bounds);
    for (const Transform& transform : spaces[i].instances)
      obstacles.push_back(placed(bounds, transform));
  }
  search(searched, obstacles, world, contacts, context);
  for (const PlacedSpace& placed : spaces) settle_refinements(*placed.space, precision);
}

}  // namespace trilace::lace
