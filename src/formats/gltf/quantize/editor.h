#pragma once

#include <map>
#include <vector>

#include "formats/gltf/accessors.h"
#include "formats/gltf/asset.h"

namespace trilace::io::gltf {

/// An element of up to four components, as the number that each stands for.
using Value = std::array<double, 4>;

/// New elements for an accessor.
struct Encoded {
  AccessorType shape;
  meshopt::Filter filter = meshopt::Filter::none;
  /// Each is padded to a multiple of 4 bytes.
  std::string codes = {};

  std::size_t stride() const { return round_up(shape.size(), 4); }
};

/// `code_of(i)` gives a `meshopt::Code`. Its components are stored in as many bytes as the shape's
/// have, and fill the padding too.
template <class CodeOf>
Encoded encode(const AccessorType& shape, meshopt::Filter filter, std::size_t count,
               const CodeOf& code_of) {
  Encoded encoded{shape, filter};
  const std::size_t stride = encoded.stride();
  encoded.codes.resize(count * stride);
  const auto fill = [&]<class T>(T) {
    for (std::size_t i = 0; i < count; ++i) {
      const meshopt::Code code = code_of(i);
      for (std::size_t k = 0; k < stride / sizeof(T); ++k) {
        store(&encoded.codes[(i * stride) + (k * sizeof(T))], static_cast<T>(code[k]));
      }
    }
  };
  const std::size_t size = scalar_size(shape.type);
  size == 1 ? fill(std::uint8_t{}) : size == 2 ? fill(std::uint16_t{}) : fill(std::uint32_t{});
  return encoded;
}

/// As floats that are multiples of 2^exponent.
Encoded encode_multiples(std::span<const Value> values, std::uint32_t components, int exponent);

/// The largest difference in any one component.
double largest_gap(std::span<const Value> a, std::span<const Value> b);

/// Reads an asset's accessors, and gives them new values in a copy of its model.
class AccessorEditor {
 public:
  AccessorEditor(const Asset& asset, Model& model);

  /// Vertex data that may be rounded: only primitives that are not Draco's read it, and all in one
  /// way.
  struct VertexData {
    Semantic semantic = Semantic::custom;
    bool is_delta = false;
    /// Its values have been rounded for storage before.
    bool is_quantized = false;
    /// Those that read it.
    std::vector<std::size_t> primitives = {};
  };
  /// By the first of any aliases.
  const std::map<std::size_t, VertexData>& vertex_data() const { return vertex_data_; }

  /// Whether it holds integers, or floats that have come through a filter.
  bool is_quantized(const Json& accessor) const;

  /// Of deltas that are sparse over zeros, only those that are not zero. None if any is NaN or
  /// huge.
  std::vector<Value> read(std::size_t id, bool is_delta = false);
  /// For the values that `read` gave, of this accessor and its aliases. Returns the new ones.
  std::vector<Value> replace(std::size_t id, Encoded encoded, bool is_delta = false);

  /// For one accessor that holds no vertices, and none of its aliases.
  std::vector<Value> replace_alone(std::size_t id, Encoded encoded);

  Budget& budget() { return budget_; }

 private:
  void add_use(std::size_t primitive, const Attribute& attribute, std::vector<bool>& is_excluded);
  void vacate(std::size_t id);
  /// The decoded elements, and the codes for a view that holds them.
  std::pair<Elements, std::shared_ptr<const FilterCodes>> decode(Encoded encoded) const;
  void store_sparse(std::size_t id, const Elements& values);

  const Asset& asset_;
  Model& model_;
  Budget budget_;
  std::map<std::size_t, VertexData> vertex_data_;
  /// By the first, the others.
  std::multimap<std::size_t, std::size_t> aliases_;
};

}  // namespace trilace::io::gltf
