// The filters of KHR_meshopt_compression, appendix B. An attribute stream then holds codes, which
// are as large as the values that they stand for but have less entropy.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "trilace/transform.h"

namespace trilace::io::meshopt {

enum class Filter : std::uint8_t { none, octahedral, quaternion, exponential, color };

inline constexpr std::array<std::string_view, 5> filter_names{"NONE", "OCTAHEDRAL", "QUATERNION",
                                                              "EXPONENTIAL", "COLOR"};

bool suits_stride(Filter filter, std::size_t stride);

/// Turns codes into values, in place. The stride suits the filter. Any bytes are safe.
void decode_filter(Filter filter, std::size_t stride, std::span<char> elements);

/// The components of a code, to be stored in 8 or 16 bits each.
using Code = std::array<std::int32_t, 4>;

/// The nearest direction with 2 to 16 bits. The last component, which passes through, is 0.
Code octahedral_code(const Vector& direction, std::uint32_t bits);
/// For x, y, z and w of about unit length, and 4 to 16 bits. It may stand for their negative.
Code quaternion_code(const std::array<double, 4>& rotation, std::uint32_t bits);

/// For red, green, blue and alpha from 0 to 1, and 2 to 16 bits. It costs up to one step more than
/// rounding does.
Code color_code(const std::array<double, 4>& color, std::uint32_t bits);

inline constexpr int most_exponent = 100;

/// The nearest multiple of 2^exponent, or of the least greater power of two that 24 bits allow.
/// The value is under 2^100 in size.
std::int32_t exponential_code(double value, int exponent);

}  // namespace trilace::io::meshopt
