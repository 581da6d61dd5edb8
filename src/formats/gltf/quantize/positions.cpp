// Positions become 16-bit integers where those hold them and a transform can say what they stand
// for: that of a new child node, or a skin's inverse bind matrices. Elsewhere they stay floats, on
// a grid whose steps are powers of two, which the exponential filter stores as integers.

#include <set>

#include "core/float_rounding.h"
#include "formats/gltf/quantize/steps.h"
#include "pack/write/grid_choice.h"

namespace trilace::io::gltf {
namespace {

using meshopt::Code;

/// A point of it lies at `offset + step * (x, y, z)`. Floats hold both.
struct IntegerGrid {
  Position offset = {};
  double step = 1;

  Transform transform() const {
    return Transform::of_parts(offset, {0, 0, 0, 1}, {step, step, step});
  }
};

double rounded_to(double x, int exponent) {
  const double step = lace::power_of_two(exponent);
  return std::round(x / step) * step;
}

/// On the finest step of any vertex, from a corner that lies on the coarsest. None if 16 bits are
/// too few.
std::optional<IntegerGrid> integer_grid_of(const GridGroup& group) {
  int finest = group.exponent;
  int coarsest = group.exponent;
  for (const PositionArray& array : group.arrays) {
    for (const lace::AxisExponents& steps : array.steps) {
      finest = std::min<int>(finest, std::ranges::min(steps));
      coarsest = std::max<int>(coarsest, std::ranges::max(steps));
    }
  }
  IntegerGrid grid{{}, lace::power_of_two(finest)};
  const double margin = lace::power_of_two(coarsest);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double low = grid.offset[axis] = std::floor(group.bounds->min[axis] / margin) * margin;
    const double high = std::ceil(group.bounds->max[axis] / margin) * margin;
    if (round_to_float(low) != low || (high - low) / grid.step > UINT16_MAX) return std::nullopt;
  }
  return grid;
}

class PositionQuantizer {
 public:
  explicit PositionQuantizer(Quantizer& quantizer)
      : quantizer_(quantizer), editor_(quantizer.editor) {}

  /// With `is_on_steps`, values are first rounded as their arrays' steps say.
  void store_integers(const GridGroup& group, const IntegerGrid& grid, bool is_on_steps) {
    for (const PositionArray& array : group.arrays) {
      const auto code_of = [&](std::size_t i) {
        Code code = {};
        for (std::size_t axis = 0; axis < 3; ++axis) {
          const double x = is_on_steps ? rounded(group, array, i, axis) : array.values[i][axis];
          code[axis] = nearest_integer((x - grid.offset[axis]) / grid.step);
        }
        return code;
      };
      store(group, array,
            encode({ScalarType::uint16, 3}, meshopt::Filter::none, array.values.size(), code_of),
            grid);
    }
    for (const std::size_t id : group.deltas) store_deltas(id, grid.step, std::nullopt);
    for (const std::size_t node : group.nodes) {
      quantizer_.scene.nodes[node].skin == no_id ? give_mesh_to_child(node, grid)
                                                 : change_skin(node, group, grid);
    }
  }

  void store_floats(const GridGroup& group, int delta_exponent) {
    for (const PositionArray& array : group.arrays) {
      if (array.is_exact) continue;
      const auto code_of = [&](std::size_t i) {
        Code code = {};
        for (std::size_t axis = 0; axis < 3; ++axis) {
          code[axis] = meshopt::exponential_code(
              rounded(group, array, i, axis),
              array.steps.empty() ? group.exponent : array.exponents[i][axis]);
        }
        return code;
      };
      store(group, array,
            encode({ScalarType::float32, 3}, meshopt::Filter::exponential, array.values.size(),
                   code_of),
            {});
    }
    for (const std::size_t id : group.deltas) store_deltas(id, 1, delta_exponent);
  }

 private:
  static double rounded(const GridGroup& group, const PositionArray& array, std::size_t i,
                        std::size_t axis) {
    return rounded_to(array.values[i][axis],
                      array.steps.empty() ? group.exponent : array.steps[i][axis]);
  }

  void store(const GridGroup& group, const PositionArray& array, Encoded encoded,
             const IntegerGrid& grid) {
    const std::vector<Value> stored = editor_.replace(array.accessor, std::move(encoded));
    double largest = 0;
    for (std::size_t i = 0; i < stored.size(); ++i) {
      const Vector own{stored[i][0], stored[i][1], stored[i][2]};
      const Vector gap = difference(sum(grid.offset, scaled(own, grid.step)), array[i]);
      largest = std::max(largest, dot(gap, gap));
    }
    quantizer_.raise(&QuantizationError::position, std::sqrt(largest) * group.stretch);
  }

  /// In multiples of `unit`: whole ones, unless there is an exponent.
  void store_deltas(std::size_t id, double unit, std::optional<int> exponent) {
    std::vector<Value> values = editor_.read(id, true);
    double reach = 0;
    for (Value& value : values) {
      for (double& x : value) reach = std::max(reach, std::abs(x /= unit));
    }
    if (values.empty()) return;
    const auto code_of = [&](std::size_t i) {
      return Code{nearest_integer(values[i][0]), nearest_integer(values[i][1]),
                  nearest_integer(values[i][2])};
    };
    Encoded encoded =
        !exponent && reach < INT16_MAX
            ? encode({ScalarType::int16, 3}, meshopt::Filter::none, values.size(), code_of)
            : encode_multiples(values, 3, exponent.value_or(0));
    quantizer_.raise(&QuantizationError::morph_position,
                     unit * largest_gap(values, editor_.replace(id, std::move(encoded), true)));
  }

  void give_mesh_to_child(std::size_t id, const IntegerGrid& grid) {
    Json& root = quantizer_.model.root;
    const std::size_t child = root.edit("nodes").push(
        Json::object({{"mesh", root["nodes"].items()[id]["mesh"]},
                      {"translation", Json::array_of(grid.offset)},
                      {"scale", Json::array_of(std::array{grid.step, grid.step, grid.step})}}));
    Json& node = root.edit("nodes", id);
    node.erase("mesh");
    node.edit("children").push(child);
  }

  void change_skin(std::size_t node, const GridGroup& group, const IntegerGrid& grid) {
    const Asset& asset = quantizer_.asset;
    const std::size_t id = asset.model.root["skins"]
                               .items()[quantizer_.scene.nodes[node].skin]["inverseBindMatrices"]
                               .whole();
    if (!changed_matrices_.insert(id).second) return;
    const Elements given = read_elements(asset.model, asset.accessor(id), editor_.budget());
    Encoded encoded{{ScalarType::float32, 16}};
    double reach = lace::magnitude_of(*group.bounds);
    for (std::size_t joint = 0; joint < given.count(); ++joint) {
      std::array<double, 16> matrix;
      for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = given.at(joint, i);
      const Transform inverse_bind = Transform::of_matrix(matrix);
      if (inverse_bind.is_well_conditioned()) {
        reach = std::max(reach, std::sqrt(dot(inverse_bind.origin, inverse_bind.origin)) /
                                    inverse_bind.stretch());
      }
      for (const double x : matrix_of(inverse_bind.after(grid.transform()))) {
        encoded.codes.append(sizeof(float), '\0');
        trilace::store(&encoded.codes[encoded.codes.size() - sizeof(float)], static_cast<float>(x));
      }
    }
    editor_.replace_alone(id, std::move(encoded));
    matrix_rounding = std::max(matrix_rounding, 0x1p-21 * reach * group.stretch);
  }

  Quantizer& quantizer_;
  AccessorEditor& editor_;
  std::set<std::size_t> changed_matrices_;

 public:
  /// How much further the rounding of inverse bind matrices to floats may move a vertex.
  double matrix_rounding = 0;
};

/// The one grid of `position_bits`.
IntegerGrid grid_over(std::span<const GridGroup> groups, std::uint32_t bits) {
  Box all = *groups[0].bounds;
  for (const GridGroup& group : groups) all.add(*group.bounds);
  const double step = lace::longest_side(all) / ((1U << bits) - 1);
  return {all.min, std::nextafter(static_cast<float>(std::max(step, 1e-30)), HUGE_VALF)};
}

/// Sets each group's exponent, and for the default grid each vertex's steps.
void choose_steps(std::span<GridGroup> groups, Quantizer& quantizer) {
  const QuantizeOptions& options = quantizer.options;
  if (options.position_bits == 0 && options.max_error == 0)
    return choose_default_steps(groups, quantizer);
  const double step =
      options.position_bits != 0 ? grid_over(groups, options.position_bits).step : 0;
  for (GridGroup& group : groups) {
    // Rounding on three axes moves a point by up to 0.866 steps.
    const double most = step != 0 ? step : options.max_error / group.stretch / 0.875;
    group.exponent =
        std::clamp(lace::exponent_under(most), -meshopt::most_exponent, meshopt::most_exponent);
  }
}

}  // namespace

std::vector<double> quantize_positions(Quantizer& quantizer) {
  auto [groups, mesh_sizes] = find_grid_groups(quantizer);
  const auto is_exact = [](const GridGroup& group) {
    return group.deltas.empty() && std::ranges::all_of(group.arrays, &PositionArray::is_exact);
  };
  if (std::ranges::all_of(groups, is_exact)) return mesh_sizes;
  PositionQuantizer positions(quantizer);
  const std::uint32_t bits = quantizer.options.position_bits;
  if (bits != 0 && std::ranges::all_of(groups, &GridGroup::may_be_integers)) {
    const IntegerGrid grid = grid_over(groups, bits);
    for (const GridGroup& group : groups) positions.store_integers(group, grid, false);
  } else {
    choose_steps(groups, quantizer);
    // One step for all morph targets keeps together the meshes that they move together.
    int delta_exponent = lace::no_exponent;
    for (const GridGroup& group : groups) {
      if (!group.deltas.empty()) delta_exponent = std::min(delta_exponent, group.exponent);
    }
    for (const GridGroup& group : groups) {
      const auto grid = group.may_be_integers ? integer_grid_of(group) : std::nullopt;
      grid ? positions.store_integers(group, *grid, true)
           : positions.store_floats(group, delta_exponent);
    }
  }
  quantizer.error.position += positions.matrix_rounding;
  return mesh_sizes;
}

}  // namespace trilace::io::gltf
