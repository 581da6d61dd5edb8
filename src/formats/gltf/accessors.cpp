#include "formats/gltf/accessors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace trilace::io::gltf {
namespace {

/// OpenGL's number for a signed byte. The others follow in the order of `ScalarType`.
constexpr std::size_t first_component_type = 5120;

struct ElementType {
  std::string_view name;
  std::uint32_t rows;
  std::uint32_t columns = 1;
};

const ElementType& element_type_of(const Json& accessor) {
  static constexpr std::array<ElementType, 7> types{{{"SCALAR", 1},
                                                     {"VEC2", 2},
                                                     {"VEC3", 3},
                                                     {"VEC4", 4},
                                                     {"MAT2", 2, 2},
                                                     {"MAT3", 3, 3},
                                                     {"MAT4", 4, 4}}};
  const Json& name = accessor.need("type");
  const auto type = std::ranges::find(types, name.text(), &ElementType::name);
  if (type == types.end()) throw_error(name, excerpt(name.text()) + " is no accessor type");
  return *type;
}

ScalarType scalar_type_of(const Json& holder) {
  const Json& number = holder.need("componentType");
  const std::size_t place = number.whole() - first_component_type;
  if (place > static_cast<std::size_t>(ScalarType::float32) ||
      static_cast<ScalarType>(place) == ScalarType::int32) {
    throw_error(number, fmt::format("{} is no component type of glTF 2.0", number.whole()));
  }
  return static_cast<ScalarType>(place);
}

Run locate_in(const Model& model, const Json& holder, std::size_t size, std::size_t count,
              bool is_strided) {
  const std::size_t view = holder.need("bufferView").index_in(model.root["bufferViews"]);
  const std::size_t length = model.views[view].data.bytes.size();
  const std::size_t stride = is_strided ? model.views[view].stride : 0;
  const Run run{view, holder["byteOffset"].whole_or(0), size, stride == 0 ? size : stride, count};
  if (run.stride < size) {
    throw_error(holder,
                fmt::format("elements of {} bytes overlap at a stride of {}", size, stride));
  }
  if (run.offset + size > length || count - 1 > (length - run.offset - size) / run.stride) {
    throw_error(holder, fmt::format("{} elements from byte {} do not fit in a view of {} bytes",
                                    count, run.offset, length));
  }
  return run;
}

const char* start_of(const Model& model, const Run& run) {
  return model.views[run.view].data.bytes.data() + run.offset;
}

/// Calls `visit(index, bytes)` for each of a sparse accessor's values.
template <class Visit>
void for_each_sparse_value(const Model& model, const Json& accessor, Visit&& visit) {
  if (!accessor["sparse"]) return;
  const Run indices = *locate(model, accessor, Role::sparse_indices);
  const Run values = *locate(model, accessor, Role::sparse_values);
  const Json& holder = accessor["sparse"]["indices"];
  const ScalarType type = index_type_of(holder);
  const std::size_t count = count_of(accessor);
  for (std::size_t i = 0; i < indices.count; ++i) {
    const auto index = static_cast<std::uint32_t>(
        load_scalar(start_of(model, indices) + (i * indices.size), type));
    if (index >= count) {
      throw_error(holder, fmt::format("index {} is out of range for {} elements", index, count));
    }
    visit(index,
          std::as_bytes(std::span(start_of(model, values) + (i * values.size), values.size)));
  }
}

void add_unless_zero(std::uint32_t index, std::span<const std::byte> value,
                     SparseElements& sparse) {
  if (std::ranges::all_of(value, [](std::byte b) { return b == std::byte{}; })) return;
  sparse.indices.push_back(index);
  sparse.values.bytes.insert(sparse.values.bytes.end(), value.begin(), value.end());
}

}  // namespace

double Elements::at(std::size_t element, std::size_t component) const {
  return with_scalar_type(shape.type, [&]<class T>(T) {
    return decode_scalar(load<T>(&bytes[((element * shape.components) + component) * sizeof(T)]),
                         shape.normalized);
  });
}

SparseElements without_zeros(const AccessorType& shape, std::span<const std::byte> bytes) {
  const std::size_t size = shape.size();
  SparseElements sparse{bytes.size() / size, {}, {shape, {}}};
  for (std::uint32_t i = 0; i < sparse.count; ++i) {
    add_unless_zero(i, bytes.subspan(i * size, size), sparse);
  }
  return sparse;
}

Elements with_zeros(const SparseElements& sparse) {
  const std::size_t size = sparse.values.shape.size();
  Elements elements{sparse.values.shape, std::vector<std::byte>(sparse.count * size)};
  for (std::size_t i = 0; i < sparse.indices.size(); ++i) {
    std::memcpy(&elements.bytes[sparse.indices[i] * size], &sparse.values.bytes[i * size], size);
  }
  return elements;
}

AccessorType shape_of(const Json& accessor) {
  const ScalarType type = scalar_type_of(accessor);
  const ElementType& element = element_type_of(accessor);
  const std::size_t rows =
      element.columns == 1 ? element.rows : round_up(element.rows, 4 / scalar_size(type));
  return {type, static_cast<std::uint32_t>(rows * element.columns),
          accessor["normalized"].is_true()};
}

ScalarType index_type_of(const Json& holder) {
  const ScalarType type = scalar_type_of(holder);
  if (type != ScalarType::uint8 && type != ScalarType::uint16 && type != ScalarType::uint32) {
    throw_error(holder["componentType"], "indices must be unsigned integers");
  }
  return type;
}

AccessorType index_shape_of(const Json& accessor) {
  if (shape_of(accessor).components != 1) throw_error(accessor["type"], "indices must be scalars");
  return {index_type_of(accessor)};
}

std::size_t count_of(const Json& accessor) {
  const Json& count = accessor.need("count");
  if (count.whole() == 0) throw_error(count, "a count must be at least 1");
  return count.whole();
}

int component_type_of(ScalarType type) {
  return static_cast<int>(first_component_type) + static_cast<int>(type);
}

std::optional<Run> locate(const Model& model, const Json& accessor, Role role) {
  if (!accessor[role == Role::dense ? "bufferView" : "sparse"]) return std::nullopt;
  const std::size_t size = shape_of(accessor).size();
  if (role == Role::dense) return locate_in(model, accessor, size, count_of(accessor), true);
  const Json& sparse = accessor["sparse"];
  if (role == Role::sparse_values) {
    return locate_in(model, sparse.need("values"), size, count_of(sparse), false);
  }
  const Json& indices = sparse.need("indices");
  return locate_in(model, indices, scalar_size(index_type_of(indices)), count_of(sparse), false);
}

Json& holder_of(Json& accessor, Role role) {
  if (role == Role::dense) return accessor;
  return accessor.edit("sparse").edit(role == Role::sparse_indices ? "indices" : "values");
}

const Json& holder_of(const Json& accessor, Role role) {
  if (role == Role::dense) return accessor;
  return accessor["sparse"][role == Role::sparse_indices ? "indices" : "values"];
}

Elements read_elements(const Model& model, const Json& accessor, Budget& budget) {
  const AccessorType shape = shape_of(accessor);
  budget.spend(accessor, count_of(accessor), shape.size());
  Elements elements{shape, std::vector<std::byte>(count_of(accessor) * shape.size())};
  if (const std::optional<Run> run = locate(model, accessor, Role::dense)) {
    const char* const start = start_of(model, *run);
    const std::size_t at_once = run->stride == run->size ? run->count : 1;
    for (std::size_t i = 0; i < run->count; i += at_once) {
      std::memcpy(&elements.bytes[i * run->size], start + (i * run->stride), at_once * run->size);
    }
  }
  for_each_sparse_value(model, accessor, [&](std::size_t index, std::span<const std::byte> value) {
    std::ranges::copy(value, &elements.bytes[index * value.size()]);
  });
  return elements;
}

SparseElements read_nonzero(const Model& model, const Json& accessor, Budget& budget) {
  const AccessorType shape = shape_of(accessor);
  if (!accessor["bufferView"]) {
    budget.spend(accessor, accessor["sparse"]["count"].whole_or(0), shape.size());
    SparseElements sparse{count_of(accessor), {}, {shape, {}}};
    bool are_rising = true;
    std::size_t least = 0;
    for_each_sparse_value(model, accessor, [&](std::uint32_t index, auto value) {
      are_rising = are_rising && index >= std::exchange(least, index + std::size_t{1});
      add_unless_zero(index, value, sparse);
    });
    if (are_rising) return sparse;
  }
  return without_zeros(shape, read_elements(model, accessor, budget).bytes);
}

std::vector<std::size_t> find_first_aliases(const Model& model) {
  using Key = std::tuple<std::size_t, std::size_t, std::size_t, ScalarType, std::uint32_t, bool>;
  const std::span<const Json> accessors = model.root["accessors"].items();
  std::vector<std::pair<Key, std::size_t>> keys;
  keys.reserve(accessors.size());
  std::vector<std::size_t> firsts(accessors.size());
  for (std::size_t id = 0; id < accessors.size(); ++id) {
    const Json& accessor = accessors[id];
    const std::size_t count = count_of(accessor);
    const auto [type, components, normalized] = shape_of(accessor);
    const std::optional<Run> run = locate(model, accessor, Role::dense);
    locate(model, accessor, Role::sparse_indices);
    locate(model, accessor, Role::sparse_values);
    firsts[id] = id;
    if (run && !accessor["sparse"]) {
      keys.emplace_back(Key{run->view, run->offset, count, type, components, normalized}, id);
    }
  }
  std::ranges::sort(keys);
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (keys[i].first == keys[i - 1].first) firsts[keys[i].second] = firsts[keys[i - 1].second];
  }
  return firsts;
}

std::vector<std::uint32_t> indices_of(const Elements& elements) {
  std::vector<std::uint32_t> indices(elements.count());
  with_scalar_type(elements.shape.type, [&]<class T>(T) {
    if constexpr (std::is_unsigned_v<T>) {
      for (std::size_t i = 0; i < indices.size(); ++i) {
        indices[i] = load<T>(&elements.bytes[i * sizeof(T)]);
      }
    }
  });
  return indices;
}

Elements index_elements(std::span<const std::uint32_t> indices, ScalarType narrowest) {
  const std::uint32_t highest = std::ranges::max(indices);
  ScalarType type = narrowest;
  if (highest >= UINT8_MAX) type = std::max(type, ScalarType::uint16);
  if (highest >= UINT16_MAX) type = ScalarType::uint32;
  Elements elements{{type}, std::vector<std::byte>(indices.size() * scalar_size(type))};
  with_scalar_type(type, [&]<class T>(T) {
    for (std::size_t i = 0; i < indices.size(); ++i) {
      store(&elements.bytes[i * sizeof(T)], static_cast<T>(indices[i]));
    }
  });
  return elements;
}

std::size_t add_index_accessor(Json& root) {
  return root.edit("accessors")
      .push(Json::object(
          {{"componentType", component_type_of(ScalarType::uint16)}, {"type", "SCALAR"}}));
}

void describe(Json& accessor, const AccessorType& shape, std::span<const std::byte> bytes) {
  accessor.set("componentType", component_type_of(shape.type));
  accessor.set("count", bytes.size() / shape.size());
  if (!accessor["min"] && !accessor["max"]) return;

  const ElementType& element = element_type_of(accessor);
  Json lows;
  Json highs;
  for (std::size_t component = 0; component < shape.components; ++component) {
    if (component % (shape.components / element.columns) >= element.rows) continue;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (std::size_t at = component * scalar_size(shape.type); at < bytes.size();
         at += shape.size()) {
      const double value = load_scalar(&bytes[at], shape.type);
      if (!std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    lows.push(low <= high ? low : 0);
    highs.push(low <= high ? high : 0);
  }
  if (accessor["min"]) accessor.set("min", std::move(lows));
  if (accessor["max"]) accessor.set("max", std::move(highs));
}

void describe(Json& accessor, const SparseElements& sparse) {
  Elements values = sparse.values;
  // The zeros count towards the bounds.
  if (sparse.indices.size() < sparse.count)
    values.bytes.resize(values.bytes.size() + values.shape.size());
  describe(accessor, values.shape, values.bytes);
  accessor.edit("count") = sparse.count;
}

void store_in_new_view(Model& model, std::size_t accessor, const Elements& elements, int target) {
  const std::size_t size = elements.shape.size();
  const std::size_t stride = target == vertex_target ? round_up(size, 4) : size;
  std::string bytes(elements.count() * stride, '\0');
  for (std::size_t i = 0; i < elements.count(); ++i) {
    std::memcpy(&bytes[i * stride], &elements.bytes[i * size], size);
  }
  const std::size_t view =
      model.add_view(owned(std::move(bytes)), target, target == vertex_target ? stride : 0);
  Json& json = model.root.edit("accessors", accessor);
  json.edit("bufferView") = view;
  json.erase("byteOffset");
  json.erase("sparse");
  describe(json, elements.shape, elements.bytes);
}

}  // namespace trilace::io::gltf
