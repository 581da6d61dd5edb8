// Every width of group is unpacked by the same few byte shuffles, steered by a table, so that no
// branch depends on the data. Highway makes a copy of this for each instruction set.

#include "core/byte_reader.h"
#include "core/cpu/dispatch.h"
#include "core/simd.h"
#include "formats/meshopt/attribute_layout.h"
#include "formats/meshopt/codec.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/meshopt/attribute_decoder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace trilace::io::meshopt::HWY_NAMESPACE {
namespace {

using Bytes16 = std::array<std::uint8_t, group_size>;
using Plane = std::array<std::uint8_t, most_block_elements>;

struct GroupFormat {
  /// For each field: its byte, its bits there, and what they are if it escapes.
  Bytes16 source = {};
  Bytes16 mask = {};
  Bytes16 escape = {};
  /// A field's value, by the nibble that it lies in.
  Bytes16 values = {};
  std::size_t packed_size = 0;
};

/// Whole bytes are taken for a group without fields, all of which escape.
constexpr std::array<GroupFormat, field_bits.size()> group_formats = [] {
  std::array<GroupFormat, field_bits.size()> formats;
  formats[0].escape.fill(1);
  for (std::size_t width = 1; width < 4; ++width) {
    const std::size_t bits = field_bits[width];
    GroupFormat& format = formats[width];
    format.packed_size = group_size * bits / 8;
    for (std::size_t i = 0; i < group_size; ++i) {
      format.source[i] = static_cast<std::uint8_t>(i * bits / 8);
      format.mask[i] = static_cast<std::uint8_t>(((1U << bits) - 1) << field_shift(bits, i));
      format.values[i] = static_cast<std::uint8_t>(bits == 4 ? i : (i | (i >> 2)) % 4);
    }
    format.escape = format.mask;
  }
  return formats;
}();

/// For 8 fields, by which of them escape: a byte for each, with the number of escapes before it.
constexpr std::array<std::uint64_t, 256> escape_places = [] {
  std::array<std::uint64_t, 256> places = {};
  for (unsigned escapes = 0; escapes < places.size(); ++escapes) {
    for (unsigned i = 0; i < 8; ++i) {
      places[escapes] |= static_cast<std::uint64_t>(std::popcount(escapes % (1U << i))) << (8 * i);
    }
  }
  return places;
}();

#if HWY_TARGET == HWY_SCALAR

Byte16 look_up(Byte16 table, Byte16 places) {
  for (std::size_t i = 0; i < group_size; ++i) places[i] = table[places[i]];
  return places;
}

unsigned bits_of(Char16 mask) {
  unsigned bits = 0;
  for (unsigned i = 0; i < group_size; ++i) bits |= (mask[i] != 0 ? 1U : 0U) << i;
  return bits;
}

#else

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::Full128<std::uint8_t> tag;

template <class V>
auto to_highway(const V& lanes) {
  return hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(&lanes));
}

Byte16 look_up(Byte16 table, Byte16 places) {
  Bytes16 found;
  hn::StoreU(hn::TableLookupBytes(to_highway(table), to_highway(places)), tag, found.data());
  return load_lanes<Byte16>(found.data());
}

unsigned bits_of(Char16 mask) {
  std::array<std::uint8_t, 8> bits = {};
  hn::StoreMaskBits(tag, hn::MaskFromVec(to_highway(mask)), bits.data());
  return load<std::uint16_t>(bits.data());
}

#endif

Byte16 lanes_of(const Bytes16& bytes) { return load_lanes<Byte16>(bytes.data()); }

/// Returns where the next group starts.
const std::uint8_t* decode_group(const std::uint8_t* in, const GroupFormat& format,
                                 std::uint8_t* out) {
  const Byte16 fields =
      look_up(load_lanes<Byte16>(in), lanes_of(format.source)) & lanes_of(format.mask);
  const Char16 escapes = fields == lanes_of(format.escape);
  const unsigned bits = bits_of(escapes);
  const auto in_first_half = static_cast<std::uint64_t>(std::popcount(bits % 256));
  const Simd<std::uint64_t> places{
      escape_places[bits % 256], escape_places[bits / 256] + (in_first_half * 0x0101010101010101)};
  in += format.packed_size;
  const Byte16 deltas =
      select(escapes, look_up(load_lanes<Byte16>(in), std::bit_cast<Byte16>(places)),
             look_up(lanes_of(format.values), (fields | (fields >> 4)) & 15));
  std::memcpy(out, &deltas, group_size);
  return in + std::popcount(bits);
}

/// Returns where the next plane starts, or null if this one passes `end`.
const std::uint8_t* decode_groups(const std::uint8_t* in, const std::uint8_t* end,
                                  std::size_t groups, const Widths& widths, Plane& plane) {
  const std::size_t header_size = (groups + 3) / 4;
  std::uint32_t selectors = load<std::uint32_t>(in);
  in += header_size;
  if (selectors == 0 && widths[0] == 0) {
    plane.fill(0);
  } else {
    for (std::size_t i = 0; i < groups && in <= end; ++i, selectors /= 4) {
      in = decode_group(in, group_formats[widths[selectors % 4]], &plane[i * group_size]);
    }
  }
  return in <= end ? in : nullptr;
}

const std::uint8_t* decode_plane(const std::uint8_t* in, const std::uint8_t* end, std::size_t count,
                                 PlaneMode mode, Plane& plane) {
  if (mode == PlaneMode::zeros) {
    plane.fill(0);
    return in;
  }
  if (mode != PlaneMode::literal) {
    const Widths& widths = version_1_widths[static_cast<std::size_t>(mode)];
    return decode_groups(in, end, count_groups(count), widths, plane);
  }
  if (count > static_cast<std::size_t>(end - in)) return nullptr;
  std::copy_n(in, count, plane.data());
  return in + count;
}

/// Four bytes of 16 elements, from their planes.
std::array<Uint4, 4> interleave(const std::array<Plane, 4>& planes, std::size_t first) {
  const auto pair = [&](std::size_t low_plane) {
    const auto a = load_lanes<Byte16>(&planes[low_plane][first]);
    const auto b = load_lanes<Byte16>(&planes[low_plane + 1][first]);
    return std::array{
        std::bit_cast<Short8>(
            shuffle<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b)),
        std::bit_cast<Short8>(
            shuffle<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b))};
  };
  const auto low = pair(0);
  const auto high = pair(2);
  std::array<Uint4, 4> words;
  for (std::size_t i = 0; i < 2; ++i) {
    words[2 * i] = std::bit_cast<Uint4>(shuffle<0, 8, 1, 9, 2, 10, 3, 11>(low[i], high[i]));
    words[(2 * i) + 1] = std::bit_cast<Uint4>(shuffle<4, 12, 5, 13, 6, 14, 7, 15>(low[i], high[i]));
  }
  return words;
}

/// Zigzag-coded differences between integers of type `T`.
template <class T>
struct Differences {
  static Uint4 delta_of(Uint4 stored) {
    const auto lanes = std::bit_cast<Simd<T>>(stored);
    return std::bit_cast<Uint4>((lanes >> 1) ^ -(lanes & 1));
  }
  static Uint4 add(Uint4 a, Uint4 b) {
    return std::bit_cast<Uint4>(std::bit_cast<Simd<T>>(a) + std::bit_cast<Simd<T>>(b));
  }
};

struct RotatedXor {
  unsigned rotation;

  Uint4 delta_of(Uint4 stored) const {
    return (stored >> rotation) | (stored << ((32 - rotation) % 32));
  }
  static Uint4 add(Uint4 a, Uint4 b) { return a ^ b; }
};

/// Writes one channel of whole groups, by prefix sums from the element at `previous`.
template <class Deltas>
void sum_deltas(const Deltas& deltas, const std::array<Plane, 4>& planes, std::size_t count,
                const std::uint8_t* previous, std::size_t stride, std::uint8_t* out) {
  Uint4 carry = Uint4{} + load<std::uint32_t>(previous);
  for (std::size_t first = 0; first < count; first += group_size) {
    const std::array<Uint4, 4> stored = interleave(planes, first);
    TRILACE_UNROLL(4)
    for (const Uint4 four : stored) {
      Uint4 sums = deltas.delta_of(four);
      sums = Deltas::add(sums, shuffle<3, 4, 5, 6>(Uint4{}, sums));
      sums = Deltas::add(sums, shuffle<2, 3, 4, 5>(Uint4{}, sums));
      sums = Deltas::add(sums, carry);
      carry = shuffle<3, 3, 3, 3>(sums, sums);
      if (stride == 4) {
        std::memcpy(out, &sums, sizeof sums);
      } else {
        for (std::size_t i = 0; i < 4; ++i) store<std::uint32_t>(out + (i * stride), sums[i]);
      }
      out += 4 * stride;
    }
  }
}

class AttributeDecoder {
 public:
  /// The stream is long enough for its header and tail.
  AttributeDecoder(std::span<const std::uint8_t> stream, std::size_t stride, int version)
      : in_(stream.data() + 1),
        end_(stream.last(padded_tail_size(stride, version)).data()),
        stride_(stride),
        version_(version),
        tail_(stream.last(tail_size(stride, version))) {}

  bool decode(std::span<std::uint8_t> out) {
    const std::uint8_t* previous = tail_.data();
    const std::size_t block_size = block_elements(stride_) * stride_;
    for (; out.size() >= block_size; out = out.subspan(block_size)) {
      if (!decode_block(block_size / stride_, previous, out.data())) return false;
      previous = &out[block_size - stride_];
    }
    if (!out.empty()) {
      // Its last group may be partial.
      std::array<std::uint8_t, most_block_size> block;
      if (!decode_block(out.size() / stride_, previous, block.data())) return false;
      std::copy_n(block.data(), out.size(), out.data());
    }
    return in_ == end_;
  }

 private:
  bool decode_block(std::size_t count, const std::uint8_t* previous, std::uint8_t* out) {
    const std::uint8_t* const modes = in_;
    if (version_ == 1) {
      if (stride_ / 4 > static_cast<std::size_t>(end_ - in_)) return false;
      in_ += stride_ / 4;
    }
    for (std::size_t byte = 0; byte < stride_; byte += 4) {
      for (std::size_t i = 0; i < 4; ++i) {
        in_ = version_ == 0
                  ? decode_groups(in_, end_, count_groups(count), version_0_widths, planes_[i])
                  : decode_plane(in_, end_, count,
                                 static_cast<PlaneMode>((modes[byte / 4] >> (2 * i)) % 4),
                                 planes_[i]);
        if (in_ == nullptr) return false;
      }
      const unsigned channel = version_ == 0 ? 0 : tail_[stride_ + (byte / 4)];
      const auto sum = [&](const auto& deltas) {
        sum_deltas(deltas, planes_, count, previous + byte, stride_, out + byte);
      };
      if (channel == static_cast<unsigned>(DeltaMode::bytes)) {
        sum(Differences<std::uint8_t>());
      } else if (channel == static_cast<unsigned>(DeltaMode::shorts)) {
        sum(Differences<std::uint16_t>());
      } else if (channel % 16 == static_cast<unsigned>(DeltaMode::xor_words)) {
        sum(RotatedXor{channel / 16});
      } else {
        return false;
      }
    }
    return true;
  }

  const std::uint8_t* in_;
  const std::uint8_t* const end_;
  const std::size_t stride_;
  const int version_;
  const std::span<const std::uint8_t> tail_;
  std::array<Plane, 4> planes_ = {};
};

}  // namespace

TRILACE_FLATTEN_IN_RELEASE bool decode(std::span<const std::uint8_t> stream, std::size_t stride,
                                       int version, std::span<std::uint8_t> out) {
  return AttributeDecoder(stream, stride, version).decode(out);
}

}  // namespace trilace::io::meshopt::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilace::io::meshopt {

bool decode_attributes(std::string_view stream, std::size_t stride, std::span<char> out) {
  if (stream.empty()) return false;
  const int version = static_cast<std::uint8_t>(stream[0]) - attributes_header;
  if (version < 0 || version > 1 || stream.size() <= padded_tail_size(stride, version))
    return false;
  return TRILACE_DISPATCH(decode)(
      {reinterpret_cast<const std::uint8_t*>(stream.data()), stream.size()}, stride, version,
      {reinterpret_cast<std::uint8_t*>(out.data()), out.size()});
}

}  // namespace trilace::io::meshopt
#endif
