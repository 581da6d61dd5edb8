#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "trilace/context.h"
#include "trilace/result.h"
#include "trilace/spans.h"
#include "trilace/triangle_order.h"

namespace trilace {

inline constexpr std::uint32_t max_meshlet_vertices = 256;
inline constexpr std::uint32_t max_meshlet_triangles = 512;

struct MeshletOptions {
  /// The most in one meshlet: 3 to 256 vertices, and 1 to 512 triangles.
  std::uint32_t vertices = 64;
  std::uint32_t triangles = 126;
  Effort effort = Effort::normal;
};

/// Laid out as `meshopt_Meshlet` is.
struct Meshlet {
  /// Into `Meshlets::vertices`.
  std::uint32_t vertex_offset = 0;
  /// Into `Meshlets::triangles`, in bytes. It is a multiple of 4.
  std::uint32_t triangle_offset = 0;
  std::uint32_t vertex_count = 0;
  std::uint32_t triangle_count = 0;

  bool operator==(const Meshlet&) const = default;
};

/// Three buffers for a mesh shader.
struct Meshlets {
  std::vector<Meshlet> meshlets;
  /// Indices into the mesh's vertex buffer.
  std::vector<std::uint32_t> vertices;
  /// Three for each triangle, which count from its meshlet's `vertex_offset`.
  std::vector<std::uint8_t> triangles;

  bool operator==(const Meshlets&) const = default;
};

/// Cuts a triangle list into compact meshlets that share few vertices.
///
/// Every triangle is kept, with its corners in their order. The same input gives the same meshlets
/// on every machine and with any executor. Time is near linear in the triangles, and memory
/// linear. `normal` takes four times as long as `fast`, and `best` four times as long again.
///
/// Fails if the list's size is no multiple of 3, an index or an option is out of range, a position
/// in use is not finite, or the job is cancelled.
Result<Meshlets> build_meshlets(ConstIndexSpan indices, PositionSpan positions,
                                const MeshletOptions& options = {}, const Context& context = {});

/// A bounding sphere and a normal cone, laid out as `meshopt_Bounds` is. No triangle faces a camera
/// for which one of these holds:
///
///     dot(normalize(cone_apex - camera), cone_axis) >= cone_cutoff
///     dot(center - camera, cone_axis) >= cone_cutoff * length(center - camera) + radius
///     dot(direction, cone_axis) >= cone_cutoff   // an orthographic camera's
///
/// A meshlet whose normals spread too far has an axis of zero and a cutoff of 1.
struct MeshletBounds {
  std::array<float, 3> center = {};
  float radius = 0;
  std::array<float, 3> cone_apex = {};
  std::array<float, 3> cone_axis = {};
  float cone_cutoff = 1;
  /// These two are in 127ths, for the last two tests.
  std::array<std::int8_t, 3> cone_axis_s8 = {};
  std::int8_t cone_cutoff_s8 = 127;
};

/// Counter-clockwise triangles face the front. Time is linear. Fails if an offset, count or index
/// is out of range, a position in use is not finite, or the job is cancelled.
Result<std::vector<MeshletBounds>> bound_meshlets(const Meshlets& meshlets, PositionSpan positions,
                                                  const Context& context = {});

}  // namespace trilace
