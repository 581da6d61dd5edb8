// Sifts a leaf's triangles for those that a ray may hit.
//
// Seen along the ray, a triangle surrounds it only if the angles between its corners add up to a
// whole turn. So each vertex gets its bearing as one byte, and sixteen triangles are tested with
// three table look-ups. A second byte says how far rounding could have moved the bearing.

#if defined(TRILACE_PACK_QUERY_RAY_SIEVE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILACE_PACK_QUERY_RAY_SIEVE_INL_H
#undef TRILACE_PACK_QUERY_RAY_SIEVE_INL_H
#else
#define TRILACE_PACK_QUERY_RAY_SIEVE_INL_H
#endif

#include "pack/query/walk-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilace::lace::HWY_NAMESPACE {

/// A vertex of a leaf is seen at x + `lean_x` · z + `shift_x`, and likewise on y.
struct Sight {
  unsigned x;
  unsigned y;
  unsigned z;
  float lean_x;
  float lean_y;
  float shift_x;
  float shift_y;
  /// How far off that can be, on both together. It is not 0.
  float error;
};

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE unsigned sift(const Leaf& leaf, const Sight& /*sight*/) {
  return (1U << leaf.triangle_count()) - 1;
}

#else

/// Narrows 16 lanes to bytes, with saturation.
template <class Byte>
HWY_INLINE hn::Vec<hn::Full128<Byte> > to_bytes(const Ints (&x)[2 * pieces]) {
  const hn::Rebind<Byte, decltype(ints)> narrow;
  if constexpr (pieces == 1) {
    return hn::Combine(hn::Full128<Byte>(), hn::DemoteTo(narrow, x[1]), hn::DemoteTo(narrow, x[0]));
  } else {
    const auto half = [&](std::size_t i) HWY_ATTR {
      return hn::Combine(hn::Full64<Byte>(), hn::DemoteTo(narrow, x[i + 1]),
                         hn::DemoteTo(narrow, x[i]));
    };
    return hn::Combine(hn::Full128<Byte>(), half(2), half(0));
  }
}

/// A bit for each triangle that passes.
HWY_INLINE unsigned sift(const Leaf& leaf, const Sight& sight) {
  Ints bearings[2 * pieces];
  Ints doubts[2 * pieces];
  const Floats error = hn::Set(floats, sight.error);
  for (std::size_t i = 0; i < 2 * pieces; ++i) {
    const auto load = [&](unsigned axis) HWY_ATTR {
      const hn::Rebind<std::uint16_t, decltype(ints)> halves;
      return hn::ConvertTo(
          floats, hn::PromoteTo(ints, hn::LoadU(halves, leaf.coordinates(axis) + (i * lanes))));
    };
    const Floats z = load(sight.z);
    const Floats x = hn::MulAdd(z, hn::Set(floats, sight.lean_x),
                                load(sight.x) + hn::Set(floats, sight.shift_x));
    const Floats y = hn::MulAdd(z, hn::Set(floats, sight.lean_y),
                                load(sight.y) + hn::Set(floats, sight.shift_y));
    const Floats nearness = hn::ApproximateReciprocal(hn::Max(hn::Abs(x) + hn::Abs(y), error));
    // Round a diamond, not a circle: opposite bearings still differ by half of the 256.
    const Floats from_north = hn::MulSub(y * hn::Set(floats, 64), nearness, hn::Set(floats, 64));
    // Adding this leaves the nearest whole number in a float's low bits.
    const Floats rounder = hn::Set(floats, 0x1.8p23F);
    const auto whole = [&](Floats sum)
                           HWY_ATTR { return hn::BitCast(ints, sum) - hn::BitCast(ints, rounder); };
    bearings[i] = whole(hn::Xor(from_north, hn::And(x, hn::SignBit(floats))) + rounder);
    doubts[i] = whole(hn::MulAdd(nearness, hn::Set(floats, 768 * sight.error), rounder));
  }
  const hn::Full128<std::uint8_t> bytes;
  const auto bearing = to_bytes<std::int8_t>(bearings);
  const auto doubt = to_bytes<std::uint8_t>(doubts);
  const auto pairs = hn::LoadU(bytes, leaf.corner_pairs());
  const auto a = hn::And(pairs, hn::Set(bytes, 15));
  const auto b = hn::ShiftRight<4>(pairs);
  const auto c = hn::LoadU(bytes, leaf.third_corners());
  const auto side = [&](auto from, auto to) HWY_ATTR {
    const hn::Full128<std::int8_t> turns;
    const auto angle = hn::BitCast(bytes, hn::TableLookupBytes(bearing, to)) -
                       hn::BitCast(bytes, hn::TableLookupBytes(bearing, from));
    return hn::SaturatedAdd(hn::BitCast(bytes, hn::Abs(hn::BitCast(turns, angle))),
                            hn::TableLookupBytes(doubt, from));
  };
  const auto turn = hn::SaturatedAdd(hn::SaturatedAdd(side(a, b), side(b, c)), side(c, a));
  // Rounding the bearings can take 2 from a whole turn.
  std::array<std::uint8_t, 8> passed = {};
  hn::StoreMaskBits(bytes, hn::Eq(hn::Or(turn, hn::Set(bytes, 1)), hn::Set(bytes, 255)),
                    passed.data());
  return load<std::uint16_t>(passed.data()) & ((1U << leaf.triangle_count()) - 1);
}

#endif

}  // namespace trilace::lace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
