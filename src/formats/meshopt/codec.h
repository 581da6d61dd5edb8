// The bitstreams of Khronos's KHR_meshopt_compression, appendix A. EXT_meshopt_compression has the
// same ones, less version 1 of attributes.
//
// A decoder fills `out`, whose size is a multiple of the stride, and returns false if the stream is
// not one of exactly so many elements. Any bytes are safe to decode.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace trilace::io::meshopt {

inline constexpr std::size_t most_stride = 256;

enum class Aim : std::uint8_t {
  least_stream,
  /// About 2% less after gzip, for about 4% more before it.
  least_gzipped,
};

/// The stride is a multiple of 4, up to `most_stride`. The version is 0 or 1.
std::string encode_attributes(std::string_view elements, std::size_t stride, int version, Aim aim);
bool decode_attributes(std::string_view stream, std::size_t stride, std::span<char> out);

/// Keeps the triangles' order and winding, but may rotate their corners. It is shortest if vertices
/// are numbered by first use, which may start again from 0 for each draw.
std::string encode_triangles(std::span<const std::uint32_t> list);
/// The stride is 2 or 4.
bool decode_triangles(std::string_view stream, std::size_t stride, std::span<char> out);

/// The deltas between indices have 31 bits.
inline constexpr std::uint32_t most_index = (1U << 30) - 1;

std::string encode_indices(std::span<const std::uint32_t> indices);
/// The stride is 2 or 4.
bool decode_indices(std::string_view stream, std::size_t stride, std::span<char> out);

}  // namespace trilace::io::meshopt
