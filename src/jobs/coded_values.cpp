#include "jobs/coded_values.h"

#include <algorithm>
#include <cmath>

#include "core/scalars.h"
#include "core/vector_math.h"
#include "trilace/compression_order.h"

namespace trilace {
namespace {

constexpr double position_steps = 1 << 15;
constexpr double direction_steps = 127;
constexpr double uv_steps = 1 << 12;
constexpr double unit_steps = 255;

/// Gathers the components that differ from one vertex to another.
class Columns {
 public:
  explicit Columns(std::size_t count) : count_(count) {}

  /// `value_of(vertex)` gives an array of `size` or more numbers.
  template <class ValueOf>
  void add(std::size_t size, double steps, const ValueOf& value_of) {
    const std::size_t first = columns_.size();
    if (first == max_coded_components) return;
    columns_.resize(first + size, std::vector<float>(count_));
    for (std::size_t vertex = 0; vertex < count_; ++vertex) {
      const auto value = value_of(vertex);
      for (std::size_t i = 0; i < size; ++i) {
        const double x = value[i] * steps;
        columns_[first + i][vertex] =
            std::abs(x) < 1e9 ? static_cast<float>(nearest_integer(x)) : 0;
      }
    }
    // The position must stay whole. A copy of another attribute is stored once.
    for (std::size_t i = columns_.size(); first != 0 && i-- > first;) {
      const std::vector<float>& column = columns_[i];
      if (std::ranges::count(column, column[0]) == std::ssize(column) ||
          &*std::ranges::find(columns_, column) != &column) {
        columns_.erase(columns_.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
    columns_.resize(std::min(columns_.size(), max_coded_components));
    if (columns_.size() != first) sizes_.push_back(columns_.size() - first);
  }

  CodedValues interleaved() const {
    CodedValues coded{std::vector<float>(count_ * columns_.size()), columns_.size(), sizes_};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      for (std::size_t vertex = 0; vertex < count_; ++vertex) {
        coded.values[(vertex * columns_.size()) + i] = columns_[i][vertex];
      }
    }
    return coded;
  }

 private:
  std::size_t count_;
  std::vector<std::vector<float>> columns_;
  std::vector<std::size_t> sizes_;
};

void add_positions(std::span<const Position> positions, Columns& columns) {
  Position low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Position high = scaled(low, -1);
  bool are_whole = true;
  for (const Position& position : positions) {
    if (!is_finite(position)) continue;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], position[axis]);
      high[axis] = std::max(high[axis], position[axis]);
      are_whole = are_whole && std::floor(position[axis]) == position[axis];
    }
  }
  const double steps = position_steps / std::ranges::max(difference(high, low));
  columns.add(3, are_whole ? std::min(steps * 2, 1.0) : steps,
              [&](std::size_t vertex) { return difference(positions[vertex], low); });
}

void add_custom(const CustomAttribute& attribute, Columns& columns) {
  const auto values = decode_attribute<std::array<float, 4>>(attribute);
  if (attribute.semantic == Semantic::tangent || attribute.semantic == Semantic::normal) {
    columns.add(2, direction_steps, [&](std::size_t vertex) {
      return octahedral_point({values[vertex][0], values[vertex][1], values[vertex][2]});
    });
    return;
  }
  double steps = attribute.semantic == Semantic::uv ? uv_steps : unit_steps;
  if (is_integer(attribute.type) && !attribute.is_normalized) steps = 1;
  columns.add(std::min<std::size_t>(attribute.components, 4), steps,
              [&](std::size_t vertex) { return values[vertex]; });
}

}  // namespace

CodedValues coded_values_of(const Mesh& mesh) {
  if (mesh.positions.empty()) return {{}, 3, {}};
  Columns columns(mesh.positions.size());
  add_positions(mesh.positions, columns);
  if (!mesh.normals.empty()) {
    columns.add(2, direction_steps, [&](std::size_t vertex) {
      const auto [x, y, z] = mesh.normals[vertex];
      return octahedral_point({x, y, z});
    });
  }
  if (!mesh.uvs.empty()) columns.add(2, uv_steps, [&](std::size_t i) { return mesh.uvs[i]; });
  if (!mesh.colors.empty())
    columns.add(4, unit_steps, [&](std::size_t i) { return mesh.colors[i]; });
  for (const CustomAttribute& attribute : mesh.custom_attributes) {
    if (attribute.semantic != Semantic::morph) add_custom(attribute, columns);
  }
  return columns.interleaved();
}

}  // namespace trilace
