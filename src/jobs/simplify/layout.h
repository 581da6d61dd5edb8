// Where the meshes to be simplified are drawn.

#pragma once

#include <vector>

#include "trilace/assembly.h"
#include "trilace/scene.h"

namespace trilace::simplifier {

/// One place at which triangles are drawn.
struct Instance {
  /// For a skin, that of its bind pose.
  Transform transform;
  /// The node that poses it, or `no_id`.
  std::uint32_t node = no_id;
};

/// The parts of one mesh that have the same instances.
struct Piece {
  std::uint32_t mesh = 0;
  std::vector<std::uint32_t> parts = {};
  /// Its place in `Layout::instance_lists`.
  std::uint32_t instances = 0;
  /// The type that its positions are stored in, if not the mesh's `precision`.
  ScalarType position_type = ScalarType::float32;
  bool is_normalized = false;
  /// Nothing of it may change.
  bool is_fixed = false;
};

struct InstanceList {
  /// Never empty. For triangles that are not drawn, it has one place where they could be.
  std::vector<Instance> instances;
  bool is_drawn = true;
  /// How much larger an animation makes it, if that is much.
  double growth = 1;
};

struct Layout {
  /// By rising mesh. Each has triangles.
  std::vector<Piece> pieces;
  std::vector<InstanceList> instance_lists;
  /// These two are for a scene with nodes.
  const Scene* scene = nullptr;
  std::vector<Transform> world = {};

  const InstanceList& instances_of(const Piece& piece) const {
    return instance_lists[piece.instances];
  }
  std::uint64_t copies_of(const Piece& piece) const {
    return instances_of(piece).is_drawn ? instances_of(piece).instances.size() : 0;
  }
};

/// The scene and the geometry have passed their checks.
Result<Layout> layout_of(const Scene& scene);
Result<Layout> layout_of(const Assembly& assembly);

/// Whether it has joints or morph targets.
bool deforms(const Mesh& mesh);

/// Where an instance draws a mesh's vertices at rest.
std::vector<Position> posed_positions(const Mesh& mesh, const Instance& instance,
                                      const Layout& layout);

}  // namespace trilace::simplifier
