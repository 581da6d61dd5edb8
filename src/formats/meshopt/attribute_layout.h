// An attribute stream is cut into blocks of elements. A block holds a plane for each byte of the
// element, with that byte's deltas in groups of 16. Each group packs them in 0, 1, 2, 4 or 8 bits,
// and a field of all ones escapes to a whole byte after the group.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace trilace::io::meshopt {

/// Plus the version.
inline constexpr std::uint8_t attributes_header = 0xA0;
inline constexpr std::size_t group_size = 16;
inline constexpr std::size_t most_block_elements = 256;
inline constexpr std::size_t most_block_size = 8192;

constexpr std::size_t block_elements(std::size_t stride) {
  return std::min(most_block_size / stride / group_size * group_size, most_block_elements);
}

constexpr std::size_t count_groups(std::size_t elements) {
  return (elements + group_size - 1) / group_size;
}

/// The first element, and in version 1 a `DeltaMode` for each 4 bytes of it.
constexpr std::size_t tail_size(std::size_t stride, int version) {
  return stride + (version == 0 ? 0 : stride / 4);
}

/// Lets a decoder read a whole group, escapes included, from any place before the padding.
constexpr std::size_t padded_tail_size(std::size_t stride, int version) {
  return std::max<std::size_t>(tail_size(stride, version), version == 0 ? 32 : 24);
}

/// How version 1 stores a plane.
enum class PlaneMode : std::uint8_t { narrow_groups, wide_groups, zeros, literal };

/// The low 4 bits of a channel's byte in the tail. For `xor_words`, the high 4 are a rotation.
enum class DeltaMode : std::uint8_t { bytes, shorts, xor_words };

/// What each of a group's four selectors means: an index into `field_bits`.
using Widths = std::array<std::uint8_t, 4>;
inline constexpr std::array<std::size_t, 5> field_bits{0, 1, 2, 4, 8};
inline constexpr Widths version_0_widths{0, 2, 3, 4};
/// By `PlaneMode`.
inline constexpr std::array<Widths, 2> version_1_widths{{{0, 1, 2, 3}, {1, 2, 3, 4}}};

/// Where in its byte field `i` of a group lies. Single bits count up, and wider fields down.
constexpr std::size_t field_shift(std::size_t bits, std::size_t i) {
  return bits == 1 ? i % 8 : 8 - bits - (i * bits % 8);
}

}  // namespace trilace::io::meshopt
