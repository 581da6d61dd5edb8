#include "io/gltf/nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace trilace::io::gltf {
namespace {

Vector scaled(const Vector& v, double factor) {
  return {v[0] * factor, v[1] * factor, v[2] * factor};
}

Vector cross(const Vector& a, const Vector& b) { return area_normal({}, a, b); }

Transform local_transform(const Json& node) {
  if (node["matrix"]) return Transform::of_matrix(node["matrix"].numbers_or<16>({}));
  return Transform::of_parts(node["translation"].numbers_or<3>({}),
                             node["rotation"].numbers_or<4>({0, 0, 0, 1}),
                             node["scale"].numbers_or<3>({1, 1, 1}));
}

}  // namespace

Transform Transform::of_matrix(const std::array<double, 16>& matrix) {
  const auto column = [&](std::size_t i) {
    return Vector{matrix[4 * i], matrix[(4 * i) + 1], matrix[(4 * i) + 2]};
  };
  return {{column(0), column(1), column(2)}, column(3)};
}

Transform Transform::of_parts(const Vector& translation, const std::array<double, 4>& rotation,
                              const Vector& scale) {
  const auto [x, y, z, w] = rotation;
  // Dividing by the norm keeps a rounded quaternion from scaling too.
  const double norm = (x * x) + (y * y) + (z * z) + (w * w);
  const double s = norm > 0 ? 2 / norm : 0;
  const Vector x_axis{1 - (s * (y * y + z * z)), s * (x * y + z * w), s * (x * z - y * w)};
  const Vector y_axis{s * (x * y - z * w), 1 - (s * (x * x + z * z)), s * (y * z + x * w)};
  const Vector z_axis{s * (x * z + y * w), s * (y * z - x * w), 1 - (s * (x * x + y * y))};
  return {{scaled(x_axis, scale[0]), scaled(y_axis, scale[1]), scaled(z_axis, scale[2])},
          translation};
}

Vector Transform::direction(const Vector& v) const {
  return sum(sum(scaled(axes[0], v[0]), scaled(axes[1], v[1])), scaled(axes[2], v[2]));
}

Vector Transform::normal(const Vector& n) const {
  // The cofactors are the inverse transpose times the determinant, and exist when that is 0.
  const Transform cofactors{
      {cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])}};
  return scaled(cofactors.direction(n), mirrors() ? -1 : 1);
}

bool Transform::mirrors() const { return dot(axes[0], cross(axes[1], axes[2])) < 0; }

Transform Transform::after(const Transform& inner) const {
  return {{direction(inner.axes[0]), direction(inner.axes[1]), direction(inner.axes[2])},
          point(inner.origin)};
}

void Transform::add(const Transform& other, double weight) {
  for (std::size_t i = 0; i < 3; ++i) axes[i] = sum(axes[i], scaled(other.axes[i], weight));
  origin = sum(origin, scaled(other.origin, weight));
}

std::vector<Transform> world_transforms(const Json& root) {
  const Json& nodes = root["nodes"];
  std::vector<Transform> world;
  std::vector<bool> awaits_parent(nodes.size());
  for (const Json& node : nodes.items()) {
    world.push_back(local_transform(node));
    if (node["mesh"]) node["mesh"].index_in(root["meshes"]);
    for (const Json& child : node["children"].items()) {
      if (awaits_parent[child.index_in(nodes)]) {
        refuse(child,
               fmt::format("node {} has two parents, or is its own ancestor", child.whole()));
      }
      awaits_parent[child.whole()] = true;
    }
  }
  std::vector<std::size_t> placed;
  for (std::size_t i = 0; i < world.size(); ++i) {
    if (!awaits_parent[i]) placed.push_back(i);
  }
  for (std::size_t i = 0; i < placed.size(); ++i) {
    for (const Json& child : nodes.items()[placed[i]]["children"].items()) {
      const std::size_t id = child.whole();
      world[id] = world[placed[i]].after(world[id]);
      awaits_parent[id] = false;
      placed.push_back(id);
    }
  }
  for (std::size_t i = 0; i < world.size(); ++i) {
    if (awaits_parent[i]) refuse(nodes.items()[i], "the node's ancestors form a cycle");
  }
  return world;
}

std::vector<std::size_t> default_scene_nodes(const Json& root) {
  const Json& nodes = root["nodes"];
  const Json& scenes = root["scenes"];
  std::vector<std::size_t> order;
  if (scenes.size() == 0) {
    order.resize(nodes.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
  }
  std::vector<const Json*> waiting;
  const auto visit_next = [&](const Json& ids) {
    for (std::size_t i = ids.size(); i-- > 0;) waiting.push_back(&ids.items()[i]);
  };
  visit_next((root["scene"] ? root["scene"].item_in(scenes) : scenes.items()[0])["nodes"]);
  std::vector<bool> is_shown(nodes.size());
  while (!waiting.empty()) {
    const Json& reference = *waiting.back();
    waiting.pop_back();
    const std::size_t id = reference.index_in(nodes);
    if (is_shown[id]) refuse(reference, fmt::format("node {} is in the scene twice", id));
    is_shown[id] = true;
    order.push_back(id);
    visit_next(nodes.items()[id]["children"]);
  }
  return order;
}

}  // namespace trilace::io::gltf
