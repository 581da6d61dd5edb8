#pragma once

#include "core/scratch.h"
#include "trilace/mesh.h"

namespace trilace {

/// For each vertex, the first one that equals it in every attribute. -0 equals 0.
Scratch<std::uint32_t> find_equal_vertices(const Mesh& mesh, const Context& context);

/// The same, by position alone.
Scratch<std::uint32_t> find_equal_positions(std::span<const Position> positions,
                                            const Context& context);

/// Points every index at the first of its equal vertices. Returns how many that leaves unused.
std::size_t weld_vertices(Mesh& mesh, const Context& context);

/// Gives `target` these vertices of `source`, in this order. The two may be the same mesh.
void gather_vertices(const Mesh& source, std::span<const std::uint32_t> ids, Mesh& target);

/// Appends positions, normals, UVs and colours, and returns the first new vertex. Where only one of
/// the two has an attribute, the other's vertices get zeros, or white.
Result<std::uint32_t> append_vertices(Mesh& target, const Mesh& source);

}  // namespace trilace
