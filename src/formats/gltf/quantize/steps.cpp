#include "formats/gltf/quantize/steps.h"

#include <deque>

#include "core/vertices.h"
#include "pack/write/grid_choice.h"
#include "pack/write/refining.h"

namespace trilace::io::gltf {
namespace {

using lace::AxisExponents;

/// Groups that are placed alike. A position that they share is one vertex, and so stays one.
class SharedSpace {
 public:
  void add(GridGroup& group) {
    groups_.push_back(&group);
    for (const PositionArray& array : group.arrays) {
      firsts_.emplace(array.accessor, static_cast<std::uint32_t>(given_.size()));
      for (std::size_t i = 0; i < array.values.size(); ++i) given_.push_back(array[i]);
    }
  }

  void add_triangles(std::size_t accessor, const Part& part) {
    const std::uint32_t first = firsts_.at(accessor);
    for_each_triangle(part, [&](auto... corners) { (list_.push_back(first + corners), ...); });
  }

  void choose_grid(const Box& world, const Context& context) {
    const Scratch<std::uint32_t> equal = find_equal_positions(given_, context);
    numbers_.assign(given_.size(), no_id);
    for (std::uint32_t& vertex : list_) {
      std::uint32_t& number = numbers_[equal[vertex]];
      if (number == no_id) {
        number = static_cast<std::uint32_t>(positions_.size());
        positions_.push_back(given_[vertex]);
      }
      vertex = number;
    }
    for (std::size_t i = 0; i < given_.size(); ++i) numbers_[i] = numbers_[equal[i]];
    mark_vertices();
    const std::array runs{lace::PackInput::Run{{}, list_}};
    const std::array shapes{std::span<const lace::PackInput::Run>(runs)};
    space_.emplace(lace::PackInput{.positions = positions_, .is_welded = true}, shapes,
                   PackOptions{}, context);
    whole_ = lace::longest_side(world) / groups_[0]->stretch;
    or_throw(lace::choose_grid(*space_, {world, groups_[0]->stretch}, {}, context));
  }

  bool has_triangles() const { return !space_->components.empty(); }

  lace::PlacedSpace placed() {
    const std::vector<Transform>& placements = groups_[0]->placements;
    const bool is_world = placements.size() == 1 && placements[0] == Transform{};
    return {&*space_, is_world ? std::vector<Transform>() : placements, meshes_};
  }

  void hand_out_steps() {
    for (GridGroup* const group : groups_) {
      // For points and lines, which have no width to go by.
      constexpr int loose_bits = 14;
      const double size = std::min(whole_, lace::longest_side(*group->bounds));
      const int loose = size > 0 ? lace::exponent_under(size) - loose_bits : least_exponent;
      group->exponent = lace::no_exponent;
      for (PositionArray& array : group->arrays) {
        for (std::size_t i = 0; i < array.values.size(); ++i) {
          group->exponent = std::min(
              group->exponent, add_steps(numbers_[firsts_[array.accessor] + i], loose, array));
        }
      }
    }
  }

 private:
  static constexpr std::int16_t least_exponent = -100;

  void mark_vertices() {
    constexpr std::uint32_t unseen = no_id - 1;
    is_pinned_.resize(positions_.size());
    meshes_.resize(positions_.size(), unseen);
    for (std::uint32_t group = 0; group < groups_.size(); ++group) {
      for (const PositionArray& array : groups_[group]->arrays) {
        for (const std::uint32_t vertex :
             std::span(numbers_).subspan(firsts_[array.accessor], array.values.size())) {
          if (vertex == no_id) continue;
          if (array.is_exact) is_pinned_[vertex] = true;
          meshes_[vertex] = meshes_[vertex] == unseen || meshes_[vertex] == group ? group : no_id;
        }
      }
    }
  }

  /// Returns the exponent of its component.
  int add_steps(std::uint32_t vertex, int loose, PositionArray& array) const {
    const lace::Space& space = *space_;
    const std::uint32_t component = vertex == no_id ? no_id : space.component_of[vertex];
    const auto own = static_cast<std::int16_t>(
        component == no_id ? loose : space.components[component].exponent);
    AxisExponents& steps = array.steps.emplace_back(AxisExponents{own, own, own});
    AxisExponents& exponents = array.exponents.emplace_back(steps);
    if (component != no_id && !space.refinements.empty()) {
      steps = space.refinements[vertex];
      // A change of exponent costs several bytes. With a spare low byte, which is 0 and so next to
      // free, most finer steps need none.
      exponents.fill(static_cast<std::int16_t>(own - 8));
    }
    if (vertex != no_id && is_pinned_[vertex]) steps.fill(least_exponent);
    for (std::size_t axis = 0; axis < 3; ++axis)
      exponents[axis] = std::min(exponents[axis], steps[axis]);
    return own;
  }

  std::vector<GridGroup*> groups_;
  /// All arrays in a row, where each starts, and each one's vertex or `no_id`.
  std::vector<Position> given_;
  std::map<std::size_t, std::uint32_t> firsts_;
  std::vector<std::uint32_t> numbers_;
  /// The vertices that triangles use.
  std::vector<Position> positions_;
  std::vector<std::uint32_t> list_;
  std::optional<lace::Space> space_;
  double whole_ = 0;
  /// By vertex: whether an array that stays as it is has it, and the one group that has it.
  std::vector<bool> is_pinned_;
  std::vector<std::uint32_t> meshes_;
};

Box world_bounds_of(std::span<const GridGroup> groups) {
  Box world = lace::placed(*groups[0].bounds, groups[0].placements[0]);
  for (const GridGroup& group : groups) {
    for (const Transform& transform : group.placements)
      world.add(lace::placed(*group.bounds, transform));
  }
  return world;
}

}  // namespace

void choose_default_steps(std::span<GridGroup> groups, Quantizer& quantizer) {
  std::deque<SharedSpace> spaces;
  std::map<std::string_view, SharedSpace*> by_placements;
  std::map<std::size_t, SharedSpace*> by_accessor;
  for (GridGroup& group : groups) {
    SharedSpace*& space = by_placements[{reinterpret_cast<const char*>(group.placements.data()),
                                         std::span(group.placements).size_bytes()}];
    if (space == nullptr) space = &spaces.emplace_back();
    space->add(group);
    for (const PositionArray& array : group.arrays) by_accessor[array.accessor] = space;
  }
  const Asset& asset = quantizer.asset;
  for (const Primitive& primitive : asset.primitives) {
    if (!primitive.has_triangles()) continue;
    const auto space = by_accessor.find(asset.first_aliases[primitive.find("POSITION")->accessor]);
    if (space == by_accessor.end()) continue;
    space->second->add_triangles(space->first,
                                 read_triangles(asset.model, primitive, quantizer.editor.budget()));
  }
  const Box world = world_bounds_of(groups);
  std::vector<lace::PlacedSpace> placed;
  for (SharedSpace& space : spaces) {
    space.choose_grid(world, quantizer.context);
    if (space.has_triangles()) placed.push_back(space.placed());
  }
  lace::refine_spaces(placed, world, Precision::float32, {}, lace::Contacts::visible,
                      quantizer.context);
  for (SharedSpace& space : spaces) space.hand_out_steps();
}

}  // namespace trilace::io::gltf
