#include "jobs/simplify/vertex_blending.h"

#include <map>

#include "core/scene/scene_graph.h"
#include "core/vector_math.h"
#include "core/vertices.h"
#include "jobs/prototype_geometry.h"

namespace trilace::simplifier {
namespace {

using Value = std::array<double, 4>;

bool is_one_vertex(const VertexSource& source) {
  return source.weights[1] == 0 && source.weights[2] == 0;
}

/// As steps from the heaviest, so that equal values stay exactly as they are.
template <class ComponentOf>
Value blended(const VertexSource& source, std::size_t components, bool is_direction,
              const ComponentOf& component) {
  Value first{};
  Value value{};
  for (std::size_t i = 0; i < components; ++i) {
    value[i] = first[i] = component(source.vertices[0], i);
    for (std::size_t k = 1; k < 3; ++k)
      value[i] += source.weights[k] * (component(source.vertices[k], i) - first[i]);
    if (!std::isfinite(value[i])) value[i] = first[i];
  }
  if (!is_direction || value == first) return value;
  const auto [x, y, z] = normalized({value[0], value[1], value[2]}, {first[0], first[1], first[2]});
  // A tangent's fourth component is a sign.
  return {x, y, z, first[3]};
}

template <std::size_t components>
void blend_array(const std::vector<std::array<float, components>>& given,
                 std::span<const VertexSource> sources, bool is_direction,
                 std::vector<std::array<float, components>>& values) {
  for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
    if (is_one_vertex(sources[vertex])) continue;
    const Value value =
        blended(sources[vertex], components, is_direction,
                [&](std::uint32_t from, std::size_t i) { return double{given[from][i]}; });
    for (std::size_t i = 0; i < components; ++i) values[vertex][i] = static_cast<float>(value[i]);
  }
}

void set_component(CustomAttribute& attribute, std::size_t vertex, std::size_t component,
                   double value) {
  with_scalar_type(attribute.type, [&]<class T>(T) {
    store(&attribute.bytes[((vertex * attribute.components) + component) * sizeof(T)],
          encode_scalar<T>(value, attribute.is_normalized));
  });
}

void blend_attribute(const CustomAttribute& given, std::span<const VertexSource> sources,
                     CustomAttribute& values) {
  const bool is_direction =
      given.semantic == Semantic::normal || given.semantic == Semantic::tangent;
  if (given.components > 4 ||
      (!is_direction && given.semantic != Semantic::uv && given.semantic != Semantic::color))
    return;
  for (std::size_t vertex = 0; vertex < sources.size(); ++vertex) {
    if (is_one_vertex(sources[vertex])) continue;
    const Value value =
        blended(sources[vertex], given.components, is_direction,
                [&](std::uint32_t from, std::size_t i) { return component_of(given, from, i); });
    for (std::size_t i = 0; i < given.components; ++i) set_component(values, vertex, i, value[i]);
  }
}

/// Each new way of moving becomes a row of its own.
void blend_morph_rows(const CustomAttribute& given, std::span<const VertexSource> sources,
                      CustomAttribute& rows) {
  const MorphTargets& old = *given.morph_targets;
  std::shared_ptr<MorphTargets> targets;
  for (std::size_t vertex = 0; vertex < sources.size(); ++vertex) {
    const VertexSource& source = sources[vertex];
    const auto row_of = [&](std::size_t k) { return morph_row_of(given, source.vertices[k]); };
    if (is_one_vertex(source) || (row_of(0) == row_of(1) && row_of(0) == row_of(2))) continue;
    std::map<std::uint32_t, std::array<float, 4>> sums;
    for (std::size_t k = 0; k < 3; ++k) {
      for (const auto& [channel, delta] : old.row(row_of(k))) {
        std::array<float, 4>& sum = sums[channel];
        for (std::size_t i = 0; i < 4; ++i) sum[i] += source.weights[k] * delta[i];
      }
    }
    if (!targets) rows.morph_targets = targets = std::make_shared<MorphTargets>(old);
    for (const auto& [channel, sum] : sums) {
      const CustomAttribute& stored = old.channels[channel].attribute;
      MorphTargets::Delta& delta = targets->deltas.emplace_back(MorphTargets::Delta{channel, sum});
      for (float& value : delta.value)
        value = static_cast<float>(as_stored(value, stored.type, stored.is_normalized));
    }
    store(&rows.bytes[vertex * sizeof(std::uint32_t)],
          static_cast<std::uint32_t>(targets->row_starts.size() - 1));
    targets->row_starts.push_back(static_cast<std::uint32_t>(targets->deltas.size()));
  }
}

struct Influence {
  double joint;
  double weight;
};

/// The heaviest first, adding up to 1.
std::vector<Influence> blended_influences(std::span<const SkinSet> sets, const VertexSource& source,
                                          std::size_t slots) {
  std::vector<Influence> influences;
  for (std::size_t k = 0; k < 3; ++k) {
    if (source.weights[k] == 0) continue;
    for_each_influence(sets, source.vertices[k], [&](double joint, double weight) {
      const auto known = std::ranges::find(influences, joint, &Influence::joint);
      (known == influences.end() ? influences.emplace_back(Influence{joint, 0}) : *known).weight +=
          weight * source.weights[k];
    });
  }
  std::ranges::sort(influences, {},
                    [](const Influence& own) { return std::pair(-own.weight, own.joint); });
  influences.resize(std::min(influences.size(), slots));
  double sum = 0;
  for (const Influence& influence : influences) sum += influence.weight;
  for (Influence& influence : influences) influence.weight /= sum;
  return influences;
}

void blend_skin(const Mesh& given, std::span<const VertexSource> sources, Mesh& mesh) {
  const std::vector<SkinSet> sets = skin_sets_of(given);
  struct Slot {
    CustomAttribute* joints;
    CustomAttribute* weights;
    std::size_t component;
  };
  std::vector<Slot> slots;
  const auto own = [&](const CustomAttribute* like) {
    return &mesh.custom_attributes[static_cast<std::size_t>(like - given.custom_attributes.data())];
  };
  for (const auto& [joints, weights] : sets) {
    for (std::size_t i = 0; i < weights->components; ++i)
      slots.push_back({own(joints), own(weights), i});
  }
  for (std::size_t vertex = 0; vertex < sources.size() && !slots.empty(); ++vertex) {
    if (is_one_vertex(sources[vertex])) continue;
    const std::vector<Influence> influences =
        blended_influences(sets, sources[vertex], slots.size());
    // The heaviest takes what rounding the others leaves, since integer weights must add up
    // exactly.
    double rest = 1;
    for (std::size_t i = slots.size(); i-- > 0 && !influences.empty();) {
      const auto& [joints, weights, component] = slots[i];
      const Influence influence = i < influences.size() ? influences[i] : Influence{0, 0};
      const double weight =
          as_stored(i == 0 ? rest : influence.weight, weights->type, weights->is_normalized);
      rest -= weight;
      set_component(*joints, vertex, component, weight == 0 ? 0 : influence.joint);
      set_component(*weights, vertex, component, weight);
    }
  }
}

}  // namespace

std::vector<SkinSet> skin_sets_of(const Mesh& mesh) {
  std::vector<SkinSet> sets;
  for (std::uint32_t set = 0;; ++set) {
    const SkinSet own{find_attribute(mesh, Semantic::joints, set),
                      find_attribute(mesh, Semantic::weights, set)};
    if (own.joints == nullptr || own.weights == nullptr ||
        own.joints->components != own.weights->components)
      return sets;
    sets.push_back(own);
  }
}

Mesh blend_vertices(const Mesh& mesh, std::span<const VertexSource> sources) {
  std::vector<std::uint32_t> heaviest(sources.size());
  std::ranges::transform(sources, heaviest.begin(),
                         [](const VertexSource& source) { return source.vertices[0]; });
  Mesh result;
  gather_vertices(mesh, heaviest, result);
  blend_array(mesh.normals, sources, true, result.normals);
  blend_array(mesh.uvs, sources, false, result.uvs);
  blend_array(mesh.colors, sources, false, result.colors);
  for (std::size_t i = 0; i < mesh.custom_attributes.size(); ++i) {
    const CustomAttribute& given = mesh.custom_attributes[i];
    (given.semantic == Semantic::morph ? blend_morph_rows : blend_attribute)(
        given, sources, result.custom_attributes[i]);
  }
  blend_skin(mesh, sources, result);
  return result;
}

}  // namespace trilace::simplifier
