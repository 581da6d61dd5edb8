#pragma once

#include <optional>
#include <vector>

#include "core/scalars.h"
#include "formats/gltf/model.h"

namespace trilace::io::gltf {

/// The type of an accessor's elements.
struct AccessorType {
  ScalarType type = ScalarType::float32;
  /// With the padding that aligns a matrix's columns.
  std::uint32_t components = 1;
  bool normalized = false;

  std::size_t size() const { return scalar_size(type) * components; }
};

/// An accessor's values, tightly packed and with any sparse ones in place.
struct Elements {
  AccessorType shape;
  std::vector<std::byte> bytes;

  std::size_t count() const { return bytes.size() / shape.size(); }
  /// Normalised integers come out between -1 and 1.
  double at(std::size_t element, std::size_t component) const;
};

/// The elements of an accessor that are not all zero bytes.
struct SparseElements {
  /// Of all elements.
  std::size_t count = 0;
  /// Rising.
  std::vector<std::uint32_t> indices = {};
  Elements values = {};
};

SparseElements without_zeros(const AccessorType& shape, std::span<const std::byte> bytes);
Elements with_zeros(const SparseElements& sparse);

AccessorType shape_of(const Json& accessor);
/// Throws unless it holds unsigned scalars.
AccessorType index_shape_of(const Json& accessor);
ScalarType index_type_of(const Json& holder);
std::size_t count_of(const Json& accessor);
int component_type_of(ScalarType type);

/// The places where an accessor keeps data.
enum class Role : std::uint8_t { dense, sparse_indices, sparse_values };
inline constexpr std::array all_roles{Role::dense, Role::sparse_indices, Role::sparse_values};

/// Elements in a view.
struct Run {
  std::size_t view = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::size_t stride = 0;
  std::size_t count = 0;
};

/// Nothing if the accessor has no such data. Throws if the run leaves its buffer view.
std::optional<Run> locate(const Model& model, const Json& accessor, Role role);
/// The object that names the role's view and offset.
Json& holder_of(Json& accessor, Role role);
const Json& holder_of(const Json& accessor, Role role);

Elements read_elements(const Model& model, const Json& accessor, Budget& budget);
/// Costs what the accessor stores, not what it counts.
SparseElements read_nonzero(const Model& model, const Json& accessor, Budget& budget);

/// For each accessor, the first that reads the same bytes in the same way. Checks them all.
std::vector<std::size_t> find_first_aliases(const Model& model);

/// They are unsigned scalars.
std::vector<std::uint32_t> indices_of(const Elements& elements);
/// In the least type from `narrowest` up in which no index is the restart value.
Elements index_elements(std::span<const std::uint32_t> indices, ScalarType narrowest);
std::size_t add_index_accessor(Json& root);

/// Sets the component type and count, and the bounds where the accessor has them.
void describe(Json& accessor, const AccessorType& shape, std::span<const std::byte> bytes);
void describe(Json& accessor, const SparseElements& sparse);

/// Describes the elements, and gives them a view of their own, padded as vertices must be.
void store_in_new_view(Model& model, std::size_t accessor, const Elements& elements, int target);

}  // namespace trilace::io::gltf
