#include "jobs/attribute_nearness.h"

#include <algorithm>

#include "core/scalars.h"
#include "core/scene/scene_graph.h"
#include "core/vector_math.h"
#include "jobs/prototype_geometry.h"

namespace trilace {
namespace {

/// Flattening flips V and transforms directions in floats.
constexpr double float_noise = 0x1p-22;

bool is_within(double a, double b, double tolerance) {
  return std::abs(a - b) <= tolerance + (float_noise * std::max(1.0, std::abs(a))) || a == b ||
         (std::isnan(a) && std::isnan(b));
}

template <class Values>
bool are_within(const Values& a, const Values& b, double tolerance) {
  return std::ranges::equal(a, b, [&](double x, double y) { return is_within(x, y, tolerance); });
}

bool are_within_angle(const Vector& a, const Vector& b, double degrees) {
  const Vector u = normalized(a);
  const Vector v = normalized(b);
  if (u == Vector{} || v == Vector{}) return u == v;
  const Vector gap = difference(u, v);
  return degrees_of_chord(std::sqrt(dot(gap, gap)) - (2 * float_noise)) <= degrees;
}

bool have_near_deltas(const MorphTargets& targets, std::span<const MorphTargets::Delta> a,
                      std::span<const MorphTargets::Delta> b, const QuantizationError& error) {
  while (!a.empty() || !b.empty()) {
    const std::uint32_t channel =
        std::min(a.empty() ? no_id : a[0].channel, b.empty() ? no_id : b[0].channel);
    const auto take = [&](std::span<const MorphTargets::Delta>& row) {
      if (row.empty() || row[0].channel != channel) return std::array<float, 4>{};
      return std::exchange(row, row.subspan(1))[0].value;
    };
    const bool is_position = targets.channels[channel].attribute.semantic == Semantic::position;
    if (!are_within(take(a), take(b), is_position ? error.morph_position : error.morph_direction))
      return false;
  }
  return true;
}

/// A joint whose weight rounds to nothing need not be named.
bool have_same_joints(const Mesh& mesh, const CustomAttribute& joints, std::uint32_t a,
                      std::uint32_t b) {
  const CustomAttribute* const weights = find_attribute(mesh, Semantic::weights, joints.set);
  for (std::size_t i = 0; i < joints.components; ++i) {
    const bool counts = weights == nullptr || i >= weights->components ||
                        (component_of(*weights, a, i) != 0 && component_of(*weights, b, i) != 0);
    if (counts && component_of(joints, a, i) != component_of(joints, b, i)) return false;
  }
  return true;
}

bool are_near(const Mesh& mesh, const CustomAttribute& attribute, std::uint32_t a, std::uint32_t b,
              const QuantizationError& error) {
  const std::size_t stride = attribute.stride();
  if (std::memcmp(&attribute.bytes[a * stride], &attribute.bytes[b * stride], stride) == 0)
    return true;
  if (const MorphTargets* const targets = attribute.morph_targets.get()) {
    return have_near_deltas(*targets, targets->row(morph_row_of(attribute, a)),
                            targets->row(morph_row_of(attribute, b)), error);
  }
  if (attribute.semantic == Semantic::joints) return have_same_joints(mesh, attribute, a, b);
  if (attribute.components > 4) return false;
  const auto value_of = [&](std::uint32_t vertex) {
    std::array<double, 4> value = {};
    for (std::size_t i = 0; i < attribute.components; ++i)
      value[i] = component_of(attribute, vertex, i);
    return value;
  };
  const std::array<double, 4> x = value_of(a);
  const std::array<double, 4> y = value_of(b);
  switch (attribute.semantic) {
    case Semantic::tangent:
      return (x[3] < 0) == (y[3] < 0) &&
             are_within_angle({x[0], x[1], x[2]}, {y[0], y[1], y[2]}, error.tangent);
    case Semantic::uv:
      return are_within(x, y, error.uv);
    case Semantic::color:
      return are_within(x, y, error.color);
    case Semantic::weights:
      return are_within(x, y, error.joint_weight);
    default:
      return false;
  }
}

}  // namespace

bool have_near_attributes(const Mesh& mesh, std::uint32_t a, std::uint32_t b,
                          const QuantizationError& error) {
  const auto normal_of = [&](std::uint32_t vertex) {
    return Vector{mesh.normals[vertex][0], mesh.normals[vertex][1], mesh.normals[vertex][2]};
  };
  return (mesh.normals.empty() || are_within_angle(normal_of(a), normal_of(b), error.normal)) &&
         (mesh.uvs.empty() || are_within(mesh.uvs[a], mesh.uvs[b], error.uv)) &&
         (mesh.colors.empty() || are_within(mesh.colors[a], mesh.colors[b], error.color)) &&
         std::ranges::all_of(mesh.custom_attributes, [&](const CustomAttribute& attribute) {
           return are_near(mesh, attribute, a, b, error);
         });
}

}  // namespace trilace
