#include "formats/gltf/quantize/editor.h"

#include <algorithm>

#include "formats/gltf/extensions.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/read/draco.h"
#include "formats/gltf/references.h"

namespace trilace::io::gltf {
namespace {

std::vector<Value> values_of(Elements elements) {
  const auto [type, components, normalized] = elements.shape;
  return decode_attribute<Value>({.name = {},
                                  .type = type,
                                  .components = components,
                                  .bytes = std::move(elements.bytes),
                                  .is_normalized = normalized});
}

FileContents owned_bytes(std::span<const std::byte> bytes) {
  return owned({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void set_normalized(Json& accessor, bool is_normalized) {
  if (is_normalized) {
    accessor.set("normalized", true);
  } else {
    accessor.erase("normalized");
  }
}

}  // namespace

Encoded encode_multiples(std::span<const Value> values, std::uint32_t components, int exponent) {
  return encode({ScalarType::float32, components}, meshopt::Filter::exponential, values.size(),
                [&](std::size_t i) {
                  meshopt::Code code = {};
                  for (std::size_t k = 0; k < components; ++k) {
                    code[k] = meshopt::exponential_code(values[i][k], exponent);
                  }
                  return code;
                });
}

double largest_gap(std::span<const Value> a, std::span<const Value> b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < 4; ++k) largest = std::max(largest, std::abs(a[i][k] - b[i][k]));
  }
  return largest;
}

AccessorEditor::AccessorEditor(const Asset& asset, Model& model)
    : asset_(asset), model_(model), budget_(asset.budget) {
  std::vector<bool> is_excluded = find_foreign_accessors(asset);
  const std::vector<bool> is_draco = find_draco_primitives(asset);
  for (std::size_t id = 0; id < asset.primitives.size(); ++id) {
    for (const Attribute& attribute : asset.primitives[id].attributes) {
      if (is_draco[id]) is_excluded[asset.first_aliases[attribute.accessor]] = true;
      add_use(id, attribute, is_excluded);
    }
  }
  std::erase_if(vertex_data_, [&](const auto& data) { return is_excluded[data.first]; });
  for (std::size_t id = 0; id < asset.first_aliases.size(); ++id) {
    if (asset.first_aliases[id] != id) aliases_.emplace(asset.first_aliases[id], id);
  }
}

void AccessorEditor::add_use(std::size_t primitive, const Attribute& attribute,
                             std::vector<bool>& is_excluded) {
  const Json& accessor = asset_.accessor(attribute.accessor);
  const std::size_t id = asset_.first_aliases[attribute.accessor];
  const VertexData own{attribute_of(attribute.name, accessor).semantic,
                       attribute.morph_target != no_id, is_quantized(accessor)};
  VertexData& data = vertex_data_.try_emplace(id, own).first->second;
  data.primitives.push_back(primitive);
  // An extension may state bounds or a digest of the values.
  if (data.semantic != own.semantic || data.is_delta != own.is_delta ||
      may_depend_on_order(accessor) || shape_of(accessor).components > 4) {
    is_excluded[id] = true;
  }
}

bool AccessorEditor::is_quantized(const Json& accessor) const {
  const Json& view = accessor["bufferView"];
  return is_integer(shape_of(accessor).type) || (view && asset_.model.views[view.whole()].filtered);
}

std::vector<Value> AccessorEditor::read(std::size_t id, bool is_delta) {
  const Json& accessor = asset_.accessor(id);
  Elements elements = is_delta && !accessor["bufferView"]
                          ? read_nonzero(asset_.model, accessor, budget_).values
                          : read_elements(asset_.model, accessor, budget_);
  budget_.spend(accessor, elements.count(), sizeof(Value));
  std::vector<Value> values = values_of(std::move(elements));
  const auto is_in_range = [](const Value& value) {
    return std::ranges::all_of(value, [](double x) { return std::abs(x) < 1e15; });
  };
  if (!std::ranges::all_of(values, is_in_range)) values.clear();
  return values;
}

void AccessorEditor::vacate(std::size_t id) {
  for (const Role role : all_roles) {
    const Json& view = holder_of(model_.root["accessors"].items()[id], role)["bufferView"];
    if (!view) continue;
    const std::size_t number = view.whole();
    model_.views[number].is_vacated = true;
    remove_meshopt(model_.root.edit("bufferViews", number), model_.views[number]);
  }
}

std::pair<Elements, std::shared_ptr<const FilterCodes>> AccessorEditor::decode(
    Encoded encoded) const {
  const std::size_t stride = encoded.stride();
  const std::size_t size = encoded.shape.size();
  View view;
  view.set_codes(encoded.filter, stride, std::move(encoded.codes));
  const std::string_view padded = view.data.bytes;
  Elements elements{encoded.shape, std::vector<std::byte>(padded.size() / stride * size)};
  for (std::size_t i = 0; i < padded.size() / stride; ++i) {
    std::memcpy(&elements.bytes[i * size], &padded[i * stride], size);
  }
  return {std::move(elements), std::move(view.filtered)};
}

void AccessorEditor::store_sparse(std::size_t id, const Elements& values) {
  const SparseElements old = read_nonzero(asset_.model, asset_.accessor(id), budget_);
  const Elements indices = index_elements(old.indices, ScalarType::uint16);
  const std::size_t index_view = model_.add_view(owned_bytes(indices.bytes));
  const std::size_t value_view = model_.add_view(owned_bytes(values.bytes));
  Json& accessor = model_.root.edit("accessors", id);
  describe(accessor, {old.count, old.indices, values});
  accessor.edit("sparse").edit("count") = old.indices.size();
  holder_of(accessor, Role::sparse_indices)
      .set("componentType", component_type_of(indices.shape.type));
  for (const auto& [role, view] :
       {std::pair(Role::sparse_indices, index_view), {Role::sparse_values, value_view}}) {
    holder_of(accessor, role).set("bufferView", view);
    holder_of(accessor, role).erase("byteOffset");
  }
}

std::vector<Value> AccessorEditor::replace(std::size_t id, Encoded encoded, bool is_delta) {
  auto [elements, filtered] = decode(std::move(encoded));
  vacate(id);
  const bool has_bounds = vertex_data_.at(id).semantic == Semantic::position;
  if (is_delta && !asset_.accessor(id)["bufferView"]) {
    store_sparse(id, elements);
  } else {
    store_in_new_view(model_, id, elements, vertex_target);
  }
  model_.views.back().filtered = std::move(filtered);
  const auto finish = [&](std::size_t each) {
    Json& accessor = model_.root.edit("accessors", each);
    set_normalized(accessor, elements.shape.normalized);
    // Bounds that are optional would cost bytes, and a filter may decode a last bit beyond them.
    if (has_bounds) return;
    accessor.erase("min");
    accessor.erase("max");
  };
  finish(id);
  const auto [begin, end] = aliases_.equal_range(id);
  for (const auto& [first, alias] : std::ranges::subrange(begin, end)) {
    Json& accessor = model_.root.edit("accessors", alias);
    accessor.set("bufferView", model_.views.size() - 1);
    accessor.erase("byteOffset");
    describe(accessor, elements.shape, elements.bytes);
    finish(alias);
  }
  return values_of(std::move(elements));
}

std::vector<Value> AccessorEditor::replace_alone(std::size_t id, Encoded encoded) {
  const bool has_bounds = encoded.filter == meshopt::Filter::none;
  auto [elements, filtered] = decode(std::move(encoded));
  vacate(id);
  if (!has_bounds) {
    model_.root.edit("accessors", id).erase("min");
    model_.root.edit("accessors", id).erase("max");
  }
  store_in_new_view(model_, id, elements, 0);
  model_.views.back().filtered = std::move(filtered);
  set_normalized(model_.root.edit("accessors", id), elements.shape.normalized);
  return values_of(std::move(elements));
}

}  // namespace trilace::io::gltf
