#pragma once

#include <bit>
#include <cstdint>

namespace trilace {

/// The base-2 logarithm in sixteenths, plus a constant, and linear between powers of two. Unlike
/// `std::log2`, it is the same on every machine.
inline std::uint32_t rough_log2(std::uint64_t count) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(count)) >> 19;
}

}  // namespace trilace
