#pragma once

#include <functional>

#include "core/adjacency.h"

namespace trilace {

using Piece = std::span<std::uint32_t>;

/// Smaller pieces would be searched no faster, and each cut costs some misses and strips.
inline constexpr std::size_t most_piece_triangles = 65536;

/// Writes a list to `ordered` as compact pieces, which can be searched side by side in bounded
/// memory. Within a piece, triangles spread outward from one end. The cuts depend on the mesh
/// alone.
Scratch<Piece> cut_into_pieces(const TriangleList& list, std::span<std::uint32_t> ordered,
                               const Context& context,
                               std::size_t most_triangles = most_piece_triangles);

/// Reads a piece whose vertices are numbered by first use, and writes its triangles in a new order.
using PieceSearch = std::function<void(const TriangleList&, std::span<std::uint32_t> ordered)>;

void reorder_pieces(std::span<const Piece> pieces, std::size_t vertex_count,
                    const PieceSearch& search, const Context& context);

}  // namespace trilace
