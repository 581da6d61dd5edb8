#pragma once

#include "formats/gltf/quantize/quantizer.h"
#include "pack/write/exponents.h"

namespace trilace::io::gltf {

/// One accessor's positions.
struct PositionArray {
  std::size_t accessor = 0;
  std::vector<Value> values = {};
  /// They are to stay as they are.
  bool is_exact = false;
  /// For each: the steps that it is rounded to, and the exponents that it is stored with, which
  /// may be lower.
  std::vector<lace::AxisExponents> steps = {};
  std::vector<lace::AxisExponents> exponents = {};

  Position operator[](std::size_t i) const { return {values[i][0], values[i][1], values[i][2]}; }
};

/// Meshes that share positions or a skin. Integers stand for their positions by one transform.
struct GridGroup {
  std::vector<PositionArray> arrays = {};
  /// The accessors of their morph targets' positions.
  std::vector<std::size_t> deltas = {};
  /// Those that draw them.
  std::vector<std::size_t> nodes = {};
  /// To the world, for each copy.
  std::vector<Transform> placements = {};
  /// The most that a placement stretches them.
  double stretch = 0;
  /// In their own space. None if they have no positions.
  std::optional<Box> bounds = {};
  /// Nothing that a script, a clip or an extension sees would change with that transform.
  bool may_be_integers = true;
  /// Of the finest step that a whole connected component has.
  int exponent = 0;
};

struct GridGroups {
  std::vector<GridGroup> groups;
  /// For each mesh: the longest side of its own bounds.
  std::vector<double> mesh_sizes;
};

GridGroups find_grid_groups(Quantizer& quantizer);

}  // namespace trilace::io::gltf
