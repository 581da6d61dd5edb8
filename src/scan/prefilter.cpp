// Tests a few bytes of every signature at a whole vector of offsets at once, as in Mula's
// "SIMD-friendly algorithms for substring searching", 2016. Highway makes a copy of this for each
// instruction set.

#include "scan/prefilter.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/byte_reader.h"
#include "core/cpu/dispatch.h"
#include "ps1/format_table.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scan/prefilter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace trilace::scan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint8_t, 64>;
using Bytes = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

HWY_INLINE Bytes all(std::uint32_t value) {
  return hn::Set(Tag(), static_cast<std::uint8_t>(value));
}
HWY_INLINE Bytes at(const std::uint8_t* bytes, std::size_t i) {
  return hn::LoadU(Tag(), bytes + i);
}

/// Zero in the lanes where a row's first two bytes are, but for the bit that may be a version.
template <std::size_t row>
HWY_INLINE Bytes mismatch_of_id(Bytes first, Bytes second) {
  constexpr ps1::FormatInfo info = ps1::format_table[row];
  if constexpr (info.id == 0) {
    return all(0xFF);
  } else {
    return hn::Or(hn::Xor(first, all(info.id)),
                  hn::Xor(hn::And(second, all(0xFE)), all(info.id >> 8 & 0xFE)));
  }
}

/// An SPT has no id. Its first record has two aligned offsets, a size, a small origin, few flags
/// and a hash.
HWY_INLINE Mask may_open_spt(const std::uint8_t* bytes) {
  const Bytes origin = hn::Or(hn::Add(at(bytes, 11), all(2)), hn::Add(at(bytes, 13), all(2)));
  const Bytes zeros = hn::Or(
      hn::Or(at(bytes, 3), at(bytes, 15)),
      hn::Or(hn::And(hn::Or(at(bytes, 0), at(bytes, 4)), all(3)), hn::And(origin, all(0xFC))));
  const Bytes hash = hn::Or(hn::Or(at(bytes, 17), at(bytes, 18)), at(bytes, 19));
  const Bytes least = hn::Min(hn::Min(at(bytes, 8), at(bytes, 9)),
                              hn::Min(hn::Or(at(bytes, 4), at(bytes, 5)), hash));
  return hn::AndNot(hn::Eq(least, all(0)), hn::Eq(zeros, all(0)));
}

HWY_INLINE Mask may_open_stream(Bytes first, Bytes second) {
  const auto mismatch = [](Bytes bytes, std::uint32_t value)
                            HWY_ATTR { return hn::Xor(bytes, all(value)); };
  const Bytes zlib_flags = hn::Min(hn::Min(mismatch(second, 0x01), mismatch(second, 0x5E)),
                                   hn::Min(mismatch(second, 0x9C), mismatch(second, 0xDA)));
  const Bytes zlib = hn::Or(mismatch(first, 0x78), zlib_flags);
  const Bytes gzip = hn::Or(mismatch(first, 0x1F), mismatch(second, 0x8B));
  const Bytes zstd = hn::Or(mismatch(first, 0x28), mismatch(second, 0xB5));
  return hn::Eq(hn::Min(zlib, hn::Min(gzip, zstd)), all(0));
}

template <std::size_t... rows>
HWY_INLINE Mask may_open(const std::uint8_t* bytes, std::index_sequence<rows...> /*all*/) {
  const Bytes first = at(bytes, 0);
  const Bytes second = at(bytes, 1);
  Bytes mismatch = all(0xFF);
  ((mismatch = hn::Min(mismatch, mismatch_of_id<rows>(first, second))), ...);
  // The second word is under 2^24: flags, or an offset or a count that the largest find bounds.
  const Mask is_find =
      hn::And(hn::Or(hn::Eq(mismatch, all(0)), may_open_spt(bytes)), hn::Eq(at(bytes, 7), all(0)));
  return hn::Or(is_find, may_open_stream(first, second));
}

}  // namespace

/// Returns where it stopped, within a vector of `last`.
std::size_t filter_vectors(const std::uint8_t* bytes, std::size_t first, std::size_t last,
                           std::vector<std::size_t>& offsets) {
  const std::size_t lanes = hn::Lanes(Tag());
  for (; first + lanes <= last; first += lanes) {
    const Mask passes =
        may_open(bytes + first, std::make_index_sequence<ps1::format_table.size()>());
    if (hn::AllFalse(Tag(), passes)) [[likely]]
      continue;
    std::array<std::uint8_t, 8> mask = {};
    hn::StoreMaskBits(Tag(), passes, mask.data());
    for (auto bits = load<std::uint64_t>(mask.data()); bits != 0; bits &= bits - 1) {
      offsets.push_back(first + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }
  return first;
}

}  // namespace trilace::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilace::scan {

std::vector<std::size_t> prefilter(const std::byte* bytes, std::size_t first, std::size_t last) {
  std::vector<std::size_t> offsets;
  first = TRILACE_DISPATCH(filter_vectors)(reinterpret_cast<const std::uint8_t*>(bytes), first,
                                           last, offsets);
  // The last few go through it too, so that no result depends on the width of a vector.
  constexpr std::size_t widest = 64;
  if (first >= last) return offsets;
  std::array<std::uint8_t, widest + signature_size> tail = {};
  std::memcpy(tail.data(), bytes + first, last - first + signature_size - 1);
  std::vector<std::size_t> more;
  TRILACE_DISPATCH(filter_vectors)(tail.data(), 0, widest, more);
  for (const std::size_t offset : more) {
    if (first + offset < last) offsets.push_back(first + offset);
  }
  return offsets;
}

}  // namespace trilace::scan
#endif
