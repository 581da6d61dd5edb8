#include "order/codec/repeated_components.h"

#include <numeric>

#include "core/first_seen.h"
#include "core/union_find.h"

namespace trilace {

bool has_many_repeated_components(const TriangleList& list, const Context& context) {
  // Smaller components are often alike by chance.
  constexpr std::uint32_t least_triangles = 24;
  Scratch<std::uint32_t> parents(list.vertex_count, context);
  std::iota(parents.begin(), parents.end(), 0);
  Scratch<std::uint32_t> valences(list.vertex_count, 0, context);
  for (std::uint32_t t = 0; t < list.size(); ++t)
    unite(parents, list[t][0], list[t][1], list[t][2]);
  for (const std::uint32_t vertex : list.indices) ++valences[vertex];

  struct Component {
    std::uint64_t hash = 0;
    std::uint32_t triangles = 0;
    bool is_repeated = false;
  };
  // By root. Sums make a hash that is the same for any order and winding.
  Scratch<Component> components(list.vertex_count, Component{}, context);
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    std::uint64_t corners = 0;
    for (const std::uint32_t vertex : std::span(list[t], 3))
      corners += mix_hash(0, valences[vertex]);
    Component& component = components[find_root(parents, list[t][0])];
    component.hash += mix_hash(1, corners);
    ++component.triangles;
  }
  FirstSeen seen(list.size() / least_triangles, context);
  for (std::uint32_t root = 0; root < components.size(); ++root) {
    Component& own = components[root];
    if (own.triangles < least_triangles) continue;
    const std::uint32_t first = seen.find_or_add(
        own.hash, root, [&](std::uint32_t other) { return components[other].hash == own.hash; });
    if (first != root) own.is_repeated = components[first].is_repeated = true;
  }
  std::uint64_t repeated = 0;
  for (const Component& component : components)
    repeated += component.is_repeated ? component.triangles : 0;
  return 10 * repeated > 3 * std::uint64_t{list.size()};
}

}  // namespace trilace
