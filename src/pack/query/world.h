#pragma once

#include <map>

#include "core/vector_math.h"
#include "pack/format/lace_bytes.h"
#include "pack/query/cell_cache.h"

namespace trilace::lace {

/// A ray from further than this many times the file's extent is started again beside it.
inline constexpr double furthest_origin = 1024;

/// How the world lies on a tree's grid, nearly. Only the sifting of boxes and leaves relies on it.
struct Frame {
  Frame(const Grid& grid, const GridBox& box, const std::optional<Transform>& transform,
        double error, double ray_reach);

  /// In steps: how far rounding can take a vertex, as seen from so far from the world's origin.
  double blur_from(double reach) const { return blur + (reach * blur_by_reach); }

  /// Of the grid.
  Position origin;
  /// The most steps in a unit of the world.
  double stretch;
  double blur;
  double blur_by_reach;
  /// No coordinate is larger.
  double extent;
  /// More than floats can move a box by, and the blur for a ray from within `ray_reach`.
  float margin;
  /// Floats serve a ray that starts within so many steps.
  float neighbourhood;
  /// What the blur adds to a `Sight`'s error.
  float sight_error;
  bool is_turned = false;
  /// For a turned instance: to steps, over `stretch`.
  Transform to_grid;
};

struct OpenShape {
  explicit OpenShape(Shape stored) : shape(std::move(stored)), root(shape.root, 0) {}

  Shape shape;
  Slot root;
};

struct OpenMesh {
  OpenShape& open;
  Frame frame;
  Grid grid;
  std::uint32_t number;
  /// Its triangles are neither transformed nor read from `exact_indices`.
  bool is_plain;
  bool is_mirrored;
  std::optional<Transform> transform;
  /// If they are at hand, the triangles that were packed.
  std::span<const std::uint32_t> exact_indices;
};

/// The triangles of meshes that were packed only to be queried.
struct ExactMeshes {
  std::vector<Position> positions;
  std::vector<std::uint32_t> indices;
  /// For each mesh, its run of `indices`.
  std::vector<std::span<const std::uint32_t>> runs;
};

/// An open file, and what queries have loaded of it. Every function may run on many threads.
class World {
 public:
  World(LaceBytes bytes, const OpenOptions& options, ExactMeshes exact_meshes = {});

  Result<const Node*> load_directory(Slot& slot);
  Result<OpenMesh*> load_mesh(Slot& slot);
  Result<DecodedCell*> load_cell(Slot& slot, const Shape& shape, CellCache::Pin& pin);
  Result<const DecodedCell::Tag*> load_tags(DecodedCell& cell, const Shape& shape);

  /// Its decoded cells are more than the processor's cache holds.
  bool is_large() const { return root.link.triangles >= 1'000'000; }

  const LaceBytes file;
  const ExactMeshes exact;
  /// No ray starts further from the world's origin.
  const double ray_reach;
  const Frame frame;
  const Box bounds;
  const bool is_one_mesh;
  Slot root;

 private:
  void* allocate_lasting(std::size_t size);

  Context context_;
  Mutex mutex_;
  /// Holds the directories and the meshes.
  std::pmr::monotonic_buffer_resource lasting_;
  std::map<std::uint64_t, OpenShape> shapes_;

 public:
  /// Last, since its cells point to their slots until they go.
  CellCache cache;
};

}  // namespace trilace::lace
