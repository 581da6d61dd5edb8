#pragma once

#include <map>
#include <memory>

#include "core/compiler.h"
#include "core/vector_math.h"
#include "pack/fast/adaptation.h"
#include "pack/fast/fast_tier.h"
#include "pack/format/lace_bytes.h"
#include "pack/inside/boundary_slot.h"
#include "pack/query/cell_cache.h"

namespace trilace::lace {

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
  bool is_mirrored;
  std::optional<Transform> transform;
};

/// Fails if the mesh of this link and record lies out of range.
Result<void> check_placement(const LaceBytes& file, const Link& link, const Shape& shape,
                             const MeshRecord& record);

/// Meshes that are queried without being packed. They have no strips.
struct CheckedMeshes {
  std::shared_ptr<const Assembly> assembly;
  Box bounds;
};

/// An open file, and what queries have loaded of it. Every function may run on many threads.
class World {
 public:
  /// For meshes that are not packed, `bytes` are those of an empty file.
  World(LaceBytes bytes, const OpenOptions& options, std::optional<CheckedMeshes> meshes = {});

  Result<const BvhNode*> load_directory(Slot& slot);
  Result<OpenMesh*> load_mesh(Slot& slot);
  Result<DecodedCell*> load_cell(Slot& slot, const Shape& shape, CellCache::Pin& pin);
  Result<const DecodedCell::Tag*> load_tags(DecodedCell& cell, const Shape& shape);

  /// Its BVH is more than the processor's cache holds.
  bool is_large() const {
    const FastRegion* const whole = fast.whole();
    return (whole != nullptr ? 2 * whole->flat.tags.size() : root.link.triangles) >= 1'000'000;
  }
  /// A small build cannot open any, since they need the fast tier.
  bool has_unpacked_meshes() const { return !is_small_build && assembly != nullptr; }
  /// `OpenOptions::memory`.
  std::pmr::memory_resource* memory() const { return context_.memory; }

  const LaceBytes file;
  /// For meshes that are not packed: their positions and triangle lists. The file is then empty.
  const std::shared_ptr<const Assembly> assembly;
  const Box bounds;
  /// The top-level BVH's.
  const Grid grid;
  /// No ray starts further from the world's origin.
  const double ray_magnitude;
  const Frame frame;
  const bool is_one_mesh;
  Slot root;
  BoundarySlot boundary;

 private:
  void* allocate_persistent(std::size_t size);

  Context context_;
  Mutex mutex_;
  /// Holds the directories and the meshes.
  std::pmr::monotonic_buffer_resource persistent_;
  std::map<std::uint64_t, OpenShape> shapes_;

 public:
  /// After the slots, since its cells point to them until they go.
  CellCache cache;
  FastTier fast;
  Adaptation adaptation;
};

}  // namespace trilace::lace
