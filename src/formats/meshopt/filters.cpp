#include "formats/meshopt/filters.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/byte_reader.h"
#include "core/simd.h"
#include "core/vector_math.h"

namespace trilace::io::meshopt {
namespace {

/// Of four elements, a vector for each component.
using Components = std::array<Int4, 4>;

/// A signed field of each word.
template <int bits>
Int4 field_of(Uint4 words, int low_bit) {
  return std::bit_cast<Int4>(words << (32 - bits - low_bit)) >> (32 - bits);
}

template <int bits>
Uint4 as_field(Int4 values, int low_bit) {
  return (std::bit_cast<Uint4>(values) & ((1U << bits) - 1)) << low_bit;
}

/// Applies `decode` to four elements whose components have 8 or 16 bits.
template <int bits, class Decode>
void decode_four(char* elements, const Decode& decode) {
  if constexpr (bits == 8) {
    const auto in = load_lanes<Uint4>(elements);
    const auto [x, y, z, w] = decode(Components{field_of<8>(in, 0), field_of<8>(in, 8),
                                                field_of<8>(in, 16), field_of<8>(in, 24)});
    const Uint4 out =
        as_field<8>(x, 0) | as_field<8>(y, 8) | as_field<8>(z, 16) | as_field<8>(w, 24);
    std::memcpy(elements, &out, sizeof out);
  } else {
    const auto in = load_lanes<std::array<Uint4, 2>>(elements);
    const Uint4 xy = shuffle<0, 2, 4, 6>(in[0], in[1]);
    const Uint4 zw = shuffle<1, 3, 5, 7>(in[0], in[1]);
    const auto [x, y, z, w] = decode(Components{field_of<16>(xy, 0), field_of<16>(xy, 16),
                                                field_of<16>(zw, 0), field_of<16>(zw, 16)});
    const Uint4 low = as_field<16>(x, 0) | as_field<16>(y, 16);
    const Uint4 high = as_field<16>(z, 0) | as_field<16>(w, 16);
    const std::array out{shuffle<0, 4, 1, 5>(low, high), shuffle<2, 6, 3, 7>(low, high)};
    std::memcpy(elements, &out, sizeof out);
  }
}

/// Calls `decode` with each run of `size` bytes. The last is padded for it.
template <std::size_t size, class Decode>
void for_each_run(std::span<char> bytes, const Decode& decode) {
  for (; bytes.size() >= size; bytes = bytes.subspan(size)) decode(bytes.data());
  std::array<char, size> last = {};
  std::ranges::copy(bytes, last.begin());
  decode(last.data());
  std::copy_n(last.begin(), bytes.size(), bytes.begin());
}

template <int bits, class Decode>
void decode_all(std::span<char> elements, const Decode& decode) {
  for_each_run<2 * bits>(elements, [&](char* four) { decode_four<bits>(four, decode); });
}

Float4 floats_of(Int4 x) { return convert<Float4>(x); }

/// The size of `size`, which is not negative, with the sign of `sign`.
Float4 with_sign(Float4 size, Float4 sign) {
  return std::bit_cast<Float4>(std::bit_cast<Int4>(size) | (std::bit_cast<Int4>(sign) & INT32_MIN));
}

/// Only in its low 16 bits, where this sum leaves it. Halves go to even, as the specification's
/// margin of one unit allows.
Int4 nearest(Float4 x) { return std::bit_cast<Int4>(x + 0x1.8p23F); }

template <int bits>
Components decode_octahedral(const Components& code) {
  const Float4 u = floats_of(code[0]);
  const Float4 v = floats_of(code[1]);
  const Float4 z = floats_of(code[2]) - lane_max(u, -u) - lane_max(v, -v);
  const Float4 fold = lane_max(0.0F - z, Float4{});
  const Float4 x = u - with_sign(fold, u);
  const Float4 y = v - with_sign(fold, v);
  const Float4 length = lane_sqrt(lane_max((x * x) + (y * y) + (z * z), Float4{} + 0.25F));
  const Float4 scale = static_cast<float>((1 << (bits - 1)) - 1) / length;
  return {nearest(x * scale), nearest(y * scale), nearest(z * scale), code[3]};
}

Components decode_quaternion(const Components& code) {
  const Float4 scale = (1 / std::numbers::sqrt2_v<float>) / floats_of(code[3] | 3);
  const Float4 x = floats_of(code[0]) * scale;
  const Float4 y = floats_of(code[1]) * scale;
  const Float4 z = floats_of(code[2]) * scale;
  const Float4 w = lane_sqrt(lane_max(1.0F - (x * x) - (y * y) - (z * z), Float4{}));
  const Components stored{nearest(w * 32767.0F), nearest(x * 32767.0F), nearest(y * 32767.0F),
                          nearest(z * 32767.0F)};
  // Rotated by the number of the largest component, a bit at a time.
  const auto rotated = [&](const Components& values, int by) {
    Components result;
    for (std::size_t i = 0; i < 4; ++i) {
      result[i] = select((code[3] & by) != 0, values[(i + 4 - static_cast<std::size_t>(by)) % 4],
                         values[i]);
    }
    return result;
  };
  return rotated(rotated(stored, 1), 2);
}

template <int bits>
Components decode_color(const Components& code) {
  constexpr int most = (1 << bits) - 1;
  const Int4 luma = code[0] & most;
  const Int4 marked_alpha = code[3] & most;
  Int4 one = marked_alpha | 1;
  for (int shift = 1; shift < bits; shift *= 2) one |= one >> shift;
  const Int4 alpha = ((marked_alpha << 1) & one) | (marked_alpha & (one >> 1) & 1);
  const Float4 scale = static_cast<float>(most) / floats_of(one);
  const auto scaled = [&](Int4 value) {
    // Only an invalid code is out of range.
    return nearest(lane_min(lane_max(floats_of(value) * scale, Float4{}), Float4{} + float{most}));
  };
  return {scaled(luma + code[1] - code[2]), scaled(luma + code[2]),
          scaled(luma - code[1] - code[2]), scaled(alpha)};
}

void decode_exponential(char* four) {
  const auto codes = load_lanes<Uint4>(four);
  const auto power =
      std::bit_cast<Float4>(std::bit_cast<Uint4>(field_of<8>(codes, 24) + 127) << 23);
  const Float4 values = power * floats_of(field_of<24>(codes, 0));
  std::memcpy(four, &values, sizeof values);
}

}  // namespace

bool suits_stride(Filter filter, std::size_t stride) {
  if (filter == Filter::none || filter == Filter::exponential) return stride % 4 == 0;
  return stride == 8 || (stride == 4 && filter != Filter::quaternion);
}

void decode_filter(Filter filter, std::size_t stride, std::span<char> elements) {
  if (filter == Filter::exponential) {
    for_each_run<16>(elements, [](char* four) { decode_exponential(four); });
  } else if (filter == Filter::quaternion) {
    decode_all<16>(elements, [](const Components& code) { return decode_quaternion(code); });
  } else if (filter == Filter::octahedral && stride == 4) {
    decode_all<8>(elements, [](const Components& code) { return decode_octahedral<8>(code); });
  } else if (filter == Filter::octahedral) {
    decode_all<16>(elements, [](const Components& code) { return decode_octahedral<16>(code); });
  } else if (filter == Filter::color && stride == 4) {
    decode_all<8>(elements, [](const Components& code) { return decode_color<8>(code); });
  } else if (filter == Filter::color) {
    decode_all<16>(elements, [](const Components& code) { return decode_color<16>(code); });
  }
}

Code octahedral_code(const Vector& direction, std::uint32_t bits) {
  const auto [u, v] = octahedral_point(direction);
  const std::int32_t one = (1 << (bits - 1)) - 1;
  return {nearest_integer(u * one), nearest_integer(v * one), one, 0};
}

Code quaternion_code(const std::array<double, 4>& rotation, std::uint32_t bits) {
  const auto size_of = [](double x) { return std::abs(x); };
  const auto largest =
      static_cast<std::size_t>(std::ranges::max_element(rotation, {}, size_of) - rotation.begin());
  const std::int32_t one = (1 << (bits - 1)) - 1;
  const double length =
      std::sqrt(std::inner_product(rotation.begin(), rotation.end(), rotation.begin(), 0.0));
  const double scale = std::copysign(std::numbers::sqrt2 * one / length, rotation[largest]);
  Code code{0, 0, 0, (one & ~3) | static_cast<std::int32_t>(largest)};
  for (std::size_t i = 0; i < 3; ++i) {
    code[i] = std::clamp(nearest_integer(rotation[(largest + 1 + i) % 4] * scale), -one, one);
  }
  return code;
}

Code color_code(const std::array<double, 4>& color, std::uint32_t bits) {
  const std::int32_t one = (1 << bits) - 1;
  const auto level = [&](std::size_t i) { return nearest_integer(color[i] * one); };
  // Halving toward zero keeps what is decoded between the given levels, and so in range.
  const std::int32_t orange = (level(0) - level(2)) / 2;
  const std::int32_t green = (level(1) - level(2) - orange) / 2;
  return {level(2) + orange + green, orange, green, (level(3) | (one + 1)) / 2};
}

std::int32_t exponential_code(double value, int exponent) {
  constexpr double most_mantissa = (1 << 23) - 1;
  exponent = std::clamp(exponent, -most_exponent, most_exponent);
  double mantissa =
      value * std::bit_cast<double>(static_cast<std::uint64_t>(1023 - exponent) << 52);
  for (; std::abs(mantissa) > most_mantissa; mantissa /= 2) ++exponent;
  return (exponent * (1 << 24)) | (nearest_integer(mantissa) & 0xFFFFFF);
}

}  // namespace trilace::io::meshopt
