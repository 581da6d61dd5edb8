// Numbers in the types that files store.

#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/byte_reader.h"
#include "trilace/mesh.h"

namespace trilace {

inline bool is_integer(ScalarType type) { return type < ScalarType::float32; }

/// Calls `visit` with a zero of the C++ type.
template <class Visit>
decltype(auto) with_scalar_type(ScalarType type, Visit&& visit) {
  // clang-format off
  switch (type) {
    case ScalarType::int8: return visit(std::int8_t{});
    case ScalarType::uint8: return visit(std::uint8_t{});
    case ScalarType::int16: return visit(std::int16_t{});
    case ScalarType::uint16: return visit(std::uint16_t{});
    case ScalarType::int32: return visit(std::int32_t{});
    case ScalarType::uint32: return visit(std::uint32_t{});
    case ScalarType::float32: return visit(float{});
    case ScalarType::float64: break;
  }
  // clang-format on
  return visit(double{});
}

/// A double holds every type exactly.
inline double load_scalar(const void* bytes, ScalarType type,
                          std::endian order = std::endian::little) {
  return with_scalar_type(type,
                          [&]<class T>(T) { return static_cast<double>(load<T>(bytes, order)); });
}

/// What a stored number stands for. Normalized integers come out between -1 and 1. Of the two that
/// stand for -1, the lower gives the next float down, so that it can be stored again as it was.
template <class T>
double decode_scalar(T stored, bool is_normalized) {
  const auto value = static_cast<double>(stored);
  if (!is_normalized || std::is_floating_point_v<T>) return value;
  return std::max(value / static_cast<double>(std::numeric_limits<T>::max()), -1 - 0x1p-23);
}

/// The inverse, to the nearest value that the type holds.
template <class T>
T encode_scalar(double value, bool is_normalized) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else {
    constexpr auto least = static_cast<double>(std::numeric_limits<T>::min());
    constexpr auto most = static_cast<double>(std::numeric_limits<T>::max());
    if (is_normalized && value < -1) return std::numeric_limits<T>::min();
    const double nearest = std::round(is_normalized ? value * most : value);
    return static_cast<T>(std::fmin(std::fmax(nearest, least), most));
  }
}

/// The nearest value that the type holds.
inline double as_stored(double value, ScalarType type, bool is_normalized) {
  return with_scalar_type(type, [&]<class T>(T) {
    return decode_scalar(encode_scalar<T>(value, is_normalized), is_normalized);
  });
}

inline double component_of(const CustomAttribute& attribute, std::size_t vertex,
                           std::size_t component) {
  return with_scalar_type(attribute.type, [&]<class T>(T) {
    const std::size_t place = (vertex * attribute.components) + component;
    return decode_scalar(load<T>(&attribute.bytes[place * sizeof(T)]), attribute.is_normalized);
  });
}

/// Components that the attribute lacks are those of `blank`.
template <class Value>
std::vector<Value> decode_attribute(const CustomAttribute& attribute, const Value& blank = {}) {
  std::vector<Value> values(attribute.bytes.size() / attribute.stride(), blank);
  const std::size_t components = std::min<std::size_t>(attribute.components, blank.size());
  with_scalar_type(attribute.type, [&]<class T>(T) {
    const std::byte* stored = attribute.bytes.data();
    for (Value& value : values) {
      for (std::size_t i = 0; i < components; ++i) {
        value[i] = static_cast<typename Value::value_type>(
            decode_scalar(load<T>(stored + (i * sizeof(T))), attribute.is_normalized));
      }
      stored += attribute.components * sizeof(T);
    }
  });
  return values;
}

/// Gives `attribute` these values, in its type. It has no more components than they do.
template <class Value>
void encode_attribute(std::span<const Value> values, CustomAttribute& attribute) {
  attribute.bytes.resize(values.size() * attribute.stride());
  with_scalar_type(attribute.type, [&]<class T>(T) {
    std::byte* stored = attribute.bytes.data();
    for (const Value& value : values) {
      for (std::size_t i = 0; i < attribute.components; ++i, stored += sizeof(T)) {
        store(stored, encode_scalar<T>(value[i], attribute.is_normalized));
      }
    }
  });
}

/// The same name, semantic and type, with no values.
inline CustomAttribute empty_like(const CustomAttribute& attribute) {
  return {attribute.name,     attribute.type, attribute.components,    {},
          attribute.semantic, attribute.set,  attribute.is_normalized, attribute.morph_targets};
}

}  // namespace trilace
