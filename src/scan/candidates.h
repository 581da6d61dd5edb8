#pragma once

#include <span>
#include <vector>

#include "scan/finder.h"
#include "scan/signatures.h"

namespace trilace::scan {

/// The bytes that one task reads or searches.
inline constexpr std::size_t piece_size = std::size_t{256} << 10;

inline std::size_t pieces_in(std::size_t size) { return (size + piece_size - 1) / piece_size; }

/// A find, a near miss, the likely start of a compressed stream, or else a signature whose probe
/// ran out of budget.
struct Candidate {
  Signature signature;
  ps1::Examination result = {};
  bool is_undecided = false;
};

/// Those that start in the window's first `size` bytes, by rising offset, in a list for each piece.
std::vector<std::vector<Candidate>> find_candidates(std::span<const std::byte> window,
                                                    std::size_t size,
                                                    const SearchSettings& settings);

}  // namespace trilace::scan
