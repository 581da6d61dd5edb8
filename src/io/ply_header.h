#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.h"
#include "trilace/mesh.h"

namespace trilace::io {

struct PlyProperty {
  std::string name;
  ScalarType type = ScalarType::float32;
  /// Set for a list.
  std::optional<ScalarType> count_type = {};
};

struct PlyElement {
  std::string name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties = {};

  /// The least that a row takes in a binary file: every list is empty.
  std::size_t least_row_size() const;
};

struct PlyHeader {
  /// Not set for ASCII.
  std::optional<std::endian> byte_order;
  std::vector<PlyElement> elements;
  /// From comments, by the number that faces use.
  std::map<std::int64_t, std::string> material_names;
  std::map<std::int64_t, Group> groups;
  std::vector<std::string> texture_files;
  std::string_view body;
};

/// Also checks that the body is long enough for every count.
Result<PlyHeader> read_ply_header(Source& source);

std::string_view ply_type_name(ScalarType type);

/// What `escape_name` must keep out of a property's name.
inline constexpr std::string_view ply_word_breaks = " ";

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

/// A double holds every PLY type exactly.
inline double load_scalar(const void* bytes, ScalarType type,
                          std::endian order = std::endian::little) {
  return with_scalar_type(type,
                          [&]<class T>(T) { return static_cast<double>(load<T>(bytes, order)); });
}

}  // namespace trilace::io
