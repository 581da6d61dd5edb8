// 128-bit SIMD vectors: GCC's and Clang's vector types, or a plain array with the same operators
// and the same results.
//
// Operators work lane by lane, and a scalar operand stands for itself in every lane. A comparison
// gives a mask: signed lanes of -1 for true and 0 for false. Write `select`, not `?:`, and
// `convert` or `std::bit_cast`, not a cast.

#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/compiler.h"

#if TRILACE_HAS_SSE2
#include <emmintrin.h>
#endif

namespace trilace {

#if TRILACE_GNU_CXX

template <class T>
struct SimdOf {
  using Type [[gnu::vector_size(16)]] = T;
};
template <class T>
using Simd = typename SimdOf<T>::Type;

/// Converts each lane's value.
template <class To, class From>
TRILACE_ALWAYS_INLINE inline To convert(From x) {
  return __builtin_convertvector(x, To);
}

/// Picks lanes by number, counting through `a` and then `b`.
template <int... lanes, class V>
TRILACE_ALWAYS_INLINE inline V shuffle(V a, V b) {
  return __builtin_shufflevector(a, b, lanes...);
}

template <class Mask, class V>
TRILACE_ALWAYS_INLINE inline V select(Mask mask, V if_true, V if_false) {
  return mask ? if_true : if_false;
}

// Not through `select`: only this form becomes one instruction.
template <class V>
V lane_min(V a, V b) {
  return a < b ? a : b;
}
template <class V>
V lane_max(V a, V b) {
  return a > b ? a : b;
}

#else

template <class T>
struct alignas(16) Simd {
  using Lane = T;
  using MaskLane = std::conditional_t<
      sizeof(T) == 1, std::int8_t,
      std::conditional_t<sizeof(T) == 2, std::int16_t,
                         std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>>;
  static constexpr std::size_t size = 16 / sizeof(T);

  T lanes[size];

  template <class LaneAt>
  static constexpr Simd generate(LaneAt lane_at) {
    Simd result{};
    for (std::size_t i = 0; i < size; ++i) result.lanes[i] = static_cast<T>(lane_at(i));
    return result;
  }

  constexpr T& operator[](std::integral auto i) { return lanes[i]; }
  constexpr T operator[](std::integral auto i) const { return lanes[i]; }
  constexpr Simd operator-() const {
    return generate([&](std::size_t i) { return static_cast<T>(lanes[i] * static_cast<T>(-1)); });
  }
  constexpr Simd operator~() const {
    return generate([&](std::size_t i) { return ~lanes[i]; });
  }
};

template <class S>
concept SimdScalar = std::is_arithmetic_v<S>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and types.
#define TRILACE_SIMD_OPERATOR(op, Out, sign)                                                   \
  template <class T>                                                                           \
  constexpr auto operator op(Simd<T> a, Simd<T> b) {                                           \
    return Simd<Out>::generate([&](std::size_t i) { return sign(a.lanes[i] op b.lanes[i]); }); \
  }                                                                                            \
  template <class T>                                                                           \
  constexpr auto operator op(Simd<T> a, SimdScalar auto b) {                                   \
    return a op Simd<T>::generate([&](std::size_t) { return b; });                             \
  }                                                                                            \
  template <class T>                                                                           \
  constexpr auto operator op(SimdScalar auto a, Simd<T> b) {                                   \
    return Simd<T>::generate([&](std::size_t) { return a; }) op b;                             \
  }
#define TRILACE_SIMD_COMPARISON(op) TRILACE_SIMD_OPERATOR(op, typename Simd<T>::MaskLane, -int)
#define TRILACE_SIMD_ARITHMETIC(op)                             \
  TRILACE_SIMD_OPERATOR(op, T, +)                               \
  template <class T>                                            \
  constexpr Simd<T>& operator op##=(Simd<T>& a, const auto b) { \
    return a = a op b;                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

TRILACE_SIMD_ARITHMETIC(+)
TRILACE_SIMD_ARITHMETIC(-)
TRILACE_SIMD_ARITHMETIC(*)
TRILACE_SIMD_ARITHMETIC(/)
TRILACE_SIMD_ARITHMETIC(&)
TRILACE_SIMD_ARITHMETIC(|)
TRILACE_SIMD_ARITHMETIC(^)
TRILACE_SIMD_ARITHMETIC(<<)
TRILACE_SIMD_ARITHMETIC(>>)
TRILACE_SIMD_COMPARISON(==)
TRILACE_SIMD_COMPARISON(!=)
TRILACE_SIMD_COMPARISON(<)
TRILACE_SIMD_COMPARISON(<=)
TRILACE_SIMD_COMPARISON(>)
TRILACE_SIMD_COMPARISON(>=)

#undef TRILACE_SIMD_ARITHMETIC
#undef TRILACE_SIMD_COMPARISON
#undef TRILACE_SIMD_OPERATOR

template <class To, class From>
constexpr To convert(From x) {
  return To::generate([&](std::size_t i) { return x[i]; });
}

template <int... lanes, class V>
constexpr V shuffle(V a, V b) {
  constexpr int size = V::size;
  return V{(lanes < size ? a : b)[lanes % size]...};
}

template <class Mask, class V>
constexpr V select(Mask mask, V if_true, V if_false) {
  return V::generate([&](std::size_t i) { return mask[i] != 0 ? if_true[i] : if_false[i]; });
}

template <class V>
V lane_min(V a, V b) {
  return select(a < b, a, b);
}
template <class V>
V lane_max(V a, V b) {
  return select(a > b, a, b);
}

#endif

using Char16 = Simd<std::int8_t>;
using Byte16 = Simd<std::uint8_t>;
using Short8 = Simd<std::int16_t>;
using Int4 = Simd<std::int32_t>;
/// Wraps around, where `Int4` would overflow.
using Uint4 = Simd<std::uint32_t>;
using Float4 = Simd<float>;
using Double2 = Simd<double>;

/// Rounds the lanes of both to floats.
TRILACE_ALWAYS_INLINE inline Float4 narrow(Double2 low, Double2 high) {
#if TRILACE_HAS_SSE2
  return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
#else
  return Float4{static_cast<float>(low[0]), static_cast<float>(low[1]), static_cast<float>(high[0]),
                static_cast<float>(high[1])};
#endif
}

TRILACE_ALWAYS_INLINE inline Float4 lane_sqrt(Float4 x) {
#if TRILACE_HAS_SSE2
  return _mm_sqrt_ps(x);
#else
  return Float4{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
#endif
}

/// The bytes need no alignment.
template <class V>
TRILACE_ALWAYS_INLINE inline V load_lanes(const void* bytes) {
  V lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

/// For an array that is aligned to 16 bytes. Unlike `memcpy`, these alias only its own type.
template <class T>
TRILACE_ALWAYS_INLINE inline Simd<T> load_aligned(const T* values) {
#if TRILACE_GNU_CXX
  return *reinterpret_cast<const Simd<T>*>(values);
#else
  return load_lanes<Simd<T>>(values);
#endif
}
template <class T>
TRILACE_ALWAYS_INLINE inline void store_aligned(T* values, Simd<T> lanes) {
#if TRILACE_GNU_CXX
  *reinterpret_cast<Simd<T>*>(values) = lanes;
#else
  std::memcpy(values, &lanes, sizeof lanes);
#endif
}

#if TRILACE_HAS_SSE2

/// Callers have a scalar path for other processors.
namespace sse2 {

/// Bit i is the top bit of byte i, so a mask gives a bit for each lane.
template <class V>
TRILACE_ALWAYS_INLINE inline std::uint64_t top_bits(V bytes) {
  return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(bytes)));
}

TRILACE_ALWAYS_INLINE inline unsigned sign_bits(Int4 lanes) {
  return static_cast<unsigned>(_mm_movemask_ps(std::bit_cast<__m128>(lanes)));
}

inline Byte16 saturating_add(Byte16 bytes, char addend) {
  return std::bit_cast<Byte16>(_mm_adds_epu8(std::bit_cast<__m128i>(bytes), _mm_set1_epi8(addend)));
}

/// The number that 16 digits from 0 to 9 spell, the most significant first.
inline std::uint64_t decimal_value(Byte16 digits) {
  const __m128i pairs =
      _mm_srli_epi16(_mm_mullo_epi16(std::bit_cast<__m128i>(digits), _mm_set1_epi16(2561)), 8);
  const __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(0x0001'0064));
  const __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(0x0001'2710));
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(eights)[0];
  return ((halves & 0xFFFFFFFF) * 100000000) + (halves >> 32);
}

}  // namespace sse2

#endif

}  // namespace trilace
