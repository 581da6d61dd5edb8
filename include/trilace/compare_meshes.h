#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "trilace/context.h"
#include "trilace/flatten.h"
#include "trilace/mesh.h"

namespace trilace {

/// What two triangles must share, beyond positions and winding, to be the same.
struct ComparedAttributes {
  bool normals = true;
  bool uvs = true;
  bool colors = true;
  bool custom_attributes = true;
  /// By their values and textures. Embedded images are compared by their bytes, and linked ones by
  /// their file names. A material's name counts only if it has nothing else.
  bool materials = true;
};

struct CompareOptions {
  /// How far apart two positions may be, in the mesh's units.
  double tolerance = 0;
  ComparedAttributes attributes = {};
  /// What the differences call the two meshes.
  std::array<std::string, 2> names = {"A", "B"};
  /// With materials: the blended triangles of each must be drawn in the same order.
  bool blend_order = true;
  /// So must those of different materials. If false, a change there is named as not compared.
  bool blend_order_across_materials = true;
  /// If set, attributes may differ by this much, and so may the morph targets and clips of scenes.
  /// Its `position` is not used.
  std::optional<QuantizationError> rounding = {};
};

struct Comparison {
  /// A line for each kind of difference, with an example. Empty if both draw the same.
  std::vector<std::string> differences;
  /// In each mesh: the different triangles that it draws, and the rest, which are later copies or
  /// have two corners at one position.
  std::array<std::uint64_t, 2> distinct_triangles = {};
  std::array<std::uint64_t, 2> redundant_triangles = {};
  /// What a scene holds and was left out of the comparison, such as "cameras".
  std::vector<std::string> not_compared = {};
};

/// Says whether two meshes draw the same triangles, in whatever order and with whatever vertex
/// numbers. Positions are compared as `float` if that is all that one mesh holds and it does the
/// other no harm, else as `double`. Other attributes must be equal exactly, but for `rounding`. One
/// that a mesh lacks counts as white, or as zeros.
///
/// Lines, whichever way they run, and points are compared in the same way.
///
/// Fails if a mesh fails `check_mesh`, or the tolerance is negative or not finite.
Result<Comparison> compare_meshes(const Mesh& a, const Mesh& b, const CompareOptions& options = {},
                                  const Context& context = {});

struct SceneCompareOptions {
  CompareOptions meshes = {};
  /// Compares only what `flatten` keeps, as it does anyway if one scene is flat.
  bool only_as_flattened = false;
  FlattenOptions flattening = {};
  /// If set, it gets each two meshes that are about to be compared, and may round them as a format
  /// does or leave things out.
  std::function<Result<void>(Mesh& a, Mesh& b, CompareOptions& options)> prepare = {};
};

/// As `compare_meshes`, for each of the files' scenes, their hidden nodes and levels of detail, and
/// with their morph targets, skins and clips. A prototype that both place often and alike is
/// compared once.
///
/// Fails if a scene fails `check_scene`, or what has to be flattened is too large for `flatten`.
Result<Comparison> compare_scenes(Scene a, Scene b, const SceneCompareOptions& options = {},
                                  const Context& context = {});

}  // namespace trilace
