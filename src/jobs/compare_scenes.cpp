// Compares two scenes at the cost of what they hold, not of what they draw.
//
// Each scene's placements are sorted into layers: what is shown, what is hidden, each further scene
// and level of detail. In a layer, placements of the two scenes pair up by their transforms. Where
// the same two prototypes are paired many times, they are compared once, in their own space. All
// else is flattened, so that files whose nodes differ can still turn out to draw the same.

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "core/bounds.h"
#include "core/scene/scene_graph.h"
#include "core/sorting.h"
#include "core/try.h"
#include "jobs/flattener.h"
#include "jobs/material_matcher.h"
#include "jobs/mesh_steps.h"
#include "jobs/motion_nearness.h"
#include "jobs/quantized_scenes.h"
#include "trilace/compare_meshes.h"
#include "trilace/flatten.h"

namespace trilace {
namespace {

using ScenePair = std::array<Scene*, 2>;
using Placements = std::vector<Placement>;

struct LayerKey {
  enum class Kind : std::uint8_t { shown, hidden, level_of_detail };

  std::size_t scene = 0;
  Kind kind = Kind::shown;
  std::size_t level = 0;
  /// The nearest ancestor that is animated or hidden. Such a subtree moves or appears on its own,
  /// so triangles elsewhere cannot stand in for its own.
  std::uint32_t subtree = no_id;

  bool is_drawn() const { return scene == 0 && kind == Kind::shown; }
  auto operator<=>(const LayerKey&) const = default;
};

std::string place_of(const LayerKey& key, const Scene& scene) {
  std::string place;
  if (key.subtree != no_id) {
    const std::string& name = scene.nodes[key.subtree].name;
    place.append(", node ").append(name.empty() ? std::to_string(key.subtree) : name);
  }
  if (key.scene != 0) place.append(", further scene ").append(std::to_string(key.scene));
  if (key.kind == LayerKey::Kind::hidden) place += ", hidden nodes";
  if (key.level != 0) place.append(", level of detail ").append(std::to_string(key.level));
  return place;
}

using Rounding = std::optional<QuantizationError>;

bool is_same_track(const Clip::Track& a, const Clip::Track& b, const Rounding& rounding) {
  const auto have_same_bits = [](const std::vector<float>& x, const std::vector<float>& y) {
    return x == y || std::ranges::equal(std::as_bytes(std::span(x)), std::as_bytes(std::span(y)));
  };
  return a.node == b.node && a.property == b.property && a.interpolation == b.interpolation &&
         ((have_same_bits(*a.times, *b.times) && have_same_bits(*a.values, *b.values)) ||
          (rounding && are_near(a, b, *rounding)));
}

bool have_same_tracks(Clip a, Clip b, const Rounding& rounding) {
  for (Clip* const clip : {&a, &b}) {
    sort_stably(clip->tracks,
                [](const Clip::Track& track) { return std::tie(track.node, track.property); });
  }
  return std::ranges::equal(a.tracks, b.tracks, [&](const auto& x, const auto& y) {
    return is_same_track(x, y, rounding);
  });
}

bool have_same_skin(const ScenePair& scenes, std::size_t node, const Rounding& rounding) {
  const std::uint32_t a = scenes[0]->nodes[node].skin;
  const std::uint32_t b = scenes[1]->nodes[node].skin;
  if (a == no_id || b == no_id) return a == b;
  if (rounding) return find_skin_offset(scenes[0]->skins[a], scenes[1]->skins[b]).has_value();
  return std::ranges::equal(scenes[0]->skins[a].joints, scenes[1]->skins[b].joints,
                            [](const Skin::Joint& x, const Skin::Joint& y) {
                              return x.node == y.node && x.inverse_bind == y.inverse_bind;
                            });
}

bool uses_skins(const Scene& scene) {
  return std::ranges::any_of(scene.nodes, [](const Node& node) { return node.skin != no_id; });
}

/// By how much a transform can widen the angle between two directions.
double magnification_of(const Transform& transform) {
  return transform.is_well_conditioned() ? transform.stretch() * transform.inverse().stretch()
                                         : 1e6;
}

double largest_magnification(const Placements& placements) {
  double most = 1;
  for (const Placement& placement : placements)
    most = std::max(most, magnification_of(placement.transform));
  return most;
}

/// The most that flattening may have moved a vertex by rounding it to floats.
double float_spacing_of(const Mesh& flat) {
  const Bounds bounds = drawn_bounds(flat);
  const double reach = std::max(-std::ranges::min(bounds.min), std::ranges::max(bounds.max));
  return flat.precision == Precision::float32 ? reach * 0x1p-23 : 0;
}

/// How placements with equal transforms, such as a tree's trunk and its leaves, pair up.
enum class Ties : std::uint8_t { in_drawing_order, by_size };

struct ComparedPrototypes {
  Comparison comparison;
  /// The comparison holds for placements that stretch them by no more than this.
  double stretch = 0;
};

class SceneComparer {
 public:
  SceneComparer(const ScenePair& scenes, const SceneCompareOptions& options, const Context& context)
      : scenes_(scenes),
        options_(options),
        context_(context),
        compares_all_(!options.only_as_flattened && !scenes[0]->is_flat() && !scenes[1]->is_flat()),
        has_same_nodes_(compares_all_ && match_node_numbers(*scenes[1], *scenes[0])) {
    if (has_same_nodes_ && options.meshes.rounding) unpose(scenes);
    MorphOutput morphs = compares_all_ ? MorphOutput::digest : MorphOutput::none;
    if (options.flattening.expands_morph_targets) morphs = MorphOutput::deltas;
    for (std::size_t side = 0; side < 2; ++side) {
      if (!scenes[side]->is_flat()) flatteners_[side].emplace(*scenes[side], true, morphs);
    }
  }

  Result<Comparison> run() {
    layers_[{}];
    for (std::size_t side = 0; side < 2; ++side) {
      if (flatteners_[side]) TRILACE_CHECK(sort_into_layers(side));
      note_omissions(side);
    }
    for (auto& [key, placements] : layers_) {
      TRILACE_CHECK(compare_instances(key, placements, Ties::in_drawing_order));
      TRILACE_CHECK(compare_instances(key, placements, Ties::by_size));
      is_last_use_ = key == layers_.rbegin()->first;
      TRILACE_CHECK(compare_flattened(key, placements));
    }
    if (compares_all_) {
      compare_clips();
      compare_skins();
    }
    return std::move(result_);
  }

 private:
  void differ(std::string line) { result_.differences.push_back(std::move(line)); }

  void note_not_compared(std::string what) {
    push_if_absent(result_.not_compared, std::move(what));
  }

  template <class T>
  Result<T> named(Result<T> result, std::size_t side) const {
    if (result) return result;
    return Error{result.error().kind, options_.meshes.names[side] + ": " + result.error().message};
  }

  /// The nodes that a clip of either scene moves, if both have clips.
  std::vector<bool> find_animated_nodes() const {
    std::vector<bool> is_animated(scenes_[0]->nodes.size());
    if (scenes_[0]->clips.empty() || scenes_[1]->clips.empty()) return is_animated;
    for (const Scene* const scene : scenes_) {
      for (const Clip& clip : scene->clips) {
        for (const Clip::Track& track : clip.tracks) {
          if (track.node != no_id) is_animated[track.node] = true;
        }
      }
    }
    return is_animated;
  }

  /// The nodes of each layer. No node is taken twice for one scene.
  std::map<LayerKey, std::vector<std::uint32_t>> find_layers(std::size_t side) const {
    const Scene& scene = *scenes_[side];
    if (!compares_all_) return {{{}, shown_nodes(scene)}};
    const std::vector<bool> is_animated =
        has_same_nodes_ ? find_animated_nodes() : std::vector<bool>();
    std::map<LayerKey, std::vector<std::uint32_t>> layers;
    std::vector<std::size_t> taken_for(scene.nodes.size(), SIZE_MAX);
    for (std::size_t number = 0; number < scene.roots.size(); ++number) {
      std::vector<std::pair<std::uint32_t, LayerKey>> waiting;
      const auto wait_for = [&](std::span<const std::uint32_t> ids, const LayerKey& key) {
        for (std::size_t i = ids.size(); i-- > 0;) waiting.emplace_back(ids[i], key);
      };
      wait_for(scene.roots[number], {number});
      while (!waiting.empty()) {
        auto [id, key] = waiting.back();
        waiting.pop_back();
        if (std::exchange(taken_for[id], number) == number) continue;
        const Node& node = scene.nodes[id];
        if (!node.is_visible) key.kind = LayerKey::Kind::hidden;
        if (has_same_nodes_ && (is_animated[id] || !node.is_visible)) key.subtree = id;
        if (node.prototype != no_id) layers[key].push_back(id);
        for (std::size_t i = 0; i < node.levels_of_detail.size(); ++i) {
          waiting.emplace_back(node.levels_of_detail[i],
                               LayerKey{number, LayerKey::Kind::level_of_detail, i + 1});
        }
        wait_for(node.children, key);
      }
    }
    return layers;
  }

  Result<void> sort_into_layers(std::size_t side) {
    const Scene& scene = *scenes_[side];
    std::vector<bool> is_placed(scene.prototypes.size());
    for (const auto& [key, nodes] : find_layers(side)) {
      for (const std::uint32_t id : nodes) {
        if (scene.nodes[id].prototype != no_id) is_placed[scene.nodes[id].prototype] = true;
      }
      TRILACE_TRY(const Placements placements,
                  named(flatteners_[side]->placements_of(nodes), side));
      Placements& own = layers_[key][side];
      own.insert(own.end(), placements.begin(), placements.end());
      for (const Placement& placement : placements) {
        if (side == 0) ++placement_counts_[flatteners_[0]->prototype_of(placement)];
        // A scale of 0 hides a node until a clip or a script shows it.
        const bool is_collapsed =
            placement.transform.stretch() == 0 ||
            (key.subtree != no_id && !placement.transform.is_well_conditioned());
        if (is_collapsed) add_hidden(key, placement.node, side);
      }
    }
    if (compares_all_ && std::find(is_placed.begin(), is_placed.end(), false) != is_placed.end()) {
      note_not_compared("meshes outside every scene");
    }
    return {};
  }

  void add_hidden(const LayerKey& key, std::uint32_t node, std::size_t side) {
    if (!compares_all_) return note_not_compared("nodes at a scale of 0");
    const std::uint32_t subtree = has_same_nodes_ ? node : no_id;
    layers_[{key.scene, LayerKey::Kind::hidden, key.level, subtree}][side].push_back(
        {.transform = {}, .node = node, .is_posed = false});
  }

  void note_omissions(std::size_t side) {
    const Scene& scene = *scenes_[side];
    if (scene.unknown_geometry) note_not_compared("what a required extension does to the geometry");
    for (const Omission& omission :
         compares_all_ ? scene.uninterpreted : flattening_omissions(scene)) {
      if (omission.kind != "morph targets" || !options_.flattening.expands_morph_targets) {
        note_not_compared(omission.kind);
      }
    }
  }

  std::vector<std::size_t> sharable_by_transform(const Placements& placements, std::size_t side,
                                                 Ties ties) const {
    const Flattener& flattener = *flatteners_[side];
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < placements.size(); ++i) {
      if (placements[i].is_posed && flattener.can_share(placements[i])) order.push_back(i);
    }
    if (ties == Ties::by_size && order.size() > 1) {
      std::map<std::uint32_t, double> sizes;
      sort_stably(order, [&](std::size_t i) {
        const auto [size, is_new] = sizes.try_emplace(flattener.prototype_of(placements[i]));
        if (is_new) size->second = flattener.size_of(placements[i]);
        return size->second;
      });
    }
    sort_stably(order, [&](std::size_t i) { return key_of(placements[i]); });
    return order;
  }

  static std::tuple<const Vector&, const Transform::Axes&> key_of(const Placement& placement) {
    return {placement.transform.origin, placement.transform.axes};
  }

  /// Takes out of the layer the placements that it compares.
  Result<void> compare_instances(const LayerKey& key, std::array<Placements, 2>& placements,
                                 Ties ties) {
    if (placements[0].empty() || placements[1].empty()) return {};
    if (std::ranges::none_of(placements[0], [&](auto& each) { return is_instanced(each); }))
      return {};
    const std::array orders{sharable_by_transform(placements[0], 0, ties),
                            sharable_by_transform(placements[1], 1, ties)};
    std::map<std::array<std::uint32_t, 2>, std::vector<std::array<std::size_t, 2>>> by_prototypes;
    for (std::size_t i = 0, k = 0; i < orders[0].size() && k < orders[1].size();) {
      const Placement& a = placements[0][orders[0][i]];
      const Placement& b = placements[1][orders[1][k]];
      const bool a_is_first = key_of(a) < key_of(b);
      const bool b_is_first = key_of(b) < key_of(a);
      if (!a_is_first && !b_is_first) {
        by_prototypes[{flatteners_[0]->prototype_of(a), flatteners_[1]->prototype_of(b)}].push_back(
            {orders[0][i], orders[1][k]});
      }
      i += b_is_first ? 0 : 1;
      k += a_is_first ? 0 : 1;
    }
    for (const auto& [prototypes, pairs] : by_prototypes) {
      TRILACE_CHECK(compare_paired(key, placements, pairs, ties));
    }
    for (Placements& list : placements) {
      std::erase_if(list, [](const Placement& placement) { return placement.node == no_id; });
    }
    return {};
  }

  /// Whether copies of a placement of the first scene would cost more than a comparison of its own.
  bool is_instanced(const Placement& placement) const {
    // Directions were rounded in their own space, and a transform may magnify their error.
    if (options_.meshes.rounding && magnification_of(placement.transform) > 1.001) return true;
    const std::size_t count = placement_counts_[flatteners_[0]->prototype_of(placement)];
    return (count - 1) * flatteners_[0]->estimate_triangles(placement) >= least_instanced_triangles;
  }

  /// Marks the placements that it has settled by a node of `no_id`.
  Result<void> compare_paired(const LayerKey& key, std::array<Placements, 2>& placements,
                              std::span<const std::array<std::size_t, 2>> pairs, Ties ties) {
    const std::array first{placements[0][pairs[0][0]], placements[1][pairs[0][1]]};
    if (!is_instanced(first[0])) return {};
    double stretch = 0;
    for (const auto& pair : pairs) {
      stretch = std::max(stretch, placements[0][pair[0]].transform.stretch());
    }
    const std::array ids{flatteners_[0]->prototype_of(first[0]),
                         flatteners_[1]->prototype_of(first[1])};
    ComparedPrototypes& known = compared_prototypes_[ids];
    if (stretch > known.stretch) {
      const std::string& name = scenes_[0]->prototypes[ids[0]].name;
      std::string place = ", mesh ";
      place += name.empty() ? std::to_string(ids[0]) : name;
      const std::array own{Placements{{{}, first[0].node}}, Placements{{{}, first[1].node}}};
      TRILACE_TRY(known.comparison, compare_placements(key, own, stretch, place));
      known.stretch = stretch;
    }
    const auto is_one_node = [&](const std::array<std::size_t, 2>& pair) {
      return placements[0][pair[0]].node == placements[1][pair[1]].node;
    };
    // Flattened, stretched meshes would be allowed a far larger error in their directions.
    const bool is_final = options_.meshes.rounding && has_same_nodes_ &&
                          magnification_of(first[0].transform) > 1.001 &&
                          std::ranges::all_of(pairs, is_one_node);
    if (!known.comparison.differences.empty() && !is_final) {
      // Nodes at one place may have paired up wrongly, which flattening them sets right.
      const std::size_t copied = (pairs.size() - 1) * flatteners_[0]->estimate_triangles(first[0]);
      if (ties == Ties::in_drawing_order || copied < most_copied_triangles) return {};
    }
    add(key, known.comparison, pairs.size());
    for (const auto& pair : pairs) {
      placements[0][pair[0]].node = placements[1][pair[1]].node = no_id;
    }
    return {};
  }

  Result<Mesh> mesh_of(const Placements& placements, std::size_t side) {
    if (!flatteners_[side]) return named(join_meshes(std::move(scenes_[side]->meshes)), side);
    Result<Mesh> mesh = flatteners_[side]->flatten(placements);
    if (is_last_use_) scenes_[side]->meshes = std::vector<Mesh>();
    return named(std::move(mesh), side);
  }

  /// They stand for copies that no transform stretches by more than `stretch`.
  Result<Comparison> compare_placements(const LayerKey& key,
                                        const std::array<Placements, 2>& placements,
                                        double stretch = 1, const std::string& mesh_place = {}) {
    TRILACE_TRY(Mesh a, mesh_of(placements[0], 0));
    TRILACE_TRY(Mesh b, mesh_of(placements[1], 1));
    CompareOptions options = options_.meshes;
    options.tolerance /= stretch;
    if (options.rounding) {
      const double most =
          std::max(largest_magnification(placements[0]), largest_magnification(placements[1]));
      options.rounding->normal *= most;
      options.rounding->tangent *= most;
      options.tolerance += float_spacing_of(a) + float_spacing_of(b);
    }
    for (std::string& name : options.names)
      name.append(place_of(key, *scenes_[0])).append(mesh_place);
    if (options_.prepare) TRILACE_CHECK(options_.prepare(a, b, options));
    return compare_meshes(a, b, options, matcher_, context_);
  }

  Result<void> compare_flattened(const LayerKey& key, const std::array<Placements, 2>& placements) {
    if (flatteners_[0] && flatteners_[1] && placements[0].empty() && placements[1].empty()) {
      return {};
    }
    TRILACE_TRY(const Comparison comparison, compare_placements(key, placements));
    add(key, comparison, 1);
    return {};
  }

  void add(const LayerKey& key, const Comparison& comparison, std::uint64_t copies) {
    for (const std::string& what : comparison.not_compared) note_not_compared(what);
    // Each of thousands of subtrees may differ alike.
    constexpr std::size_t most_differences = 50;
    for (const std::string& line : comparison.differences) {
      if (result_.differences.size() < most_differences) differ(line);
    }
    for (std::size_t side = 0; side < 2 && key.is_drawn(); ++side) {
      result_.distinct_triangles[side] += copies * comparison.distinct_triangles[side];
      result_.redundant_triangles[side] += copies * comparison.redundant_triangles[side];
    }
  }

  void compare_clips() {
    const auto& names = options_.meshes.names;
    const std::vector<Clip>& a = scenes_[0]->clips;
    const std::vector<Clip>& b = scenes_[1]->clips;
    if (a.size() != b.size()) {
      differ(names[0] + " has " + std::to_string(a.size()) + " animations, and " + names[1] +
             " has " + std::to_string(b.size()));
      return;
    }
    if (!a.empty() && !has_same_nodes_) note_not_compared("animations, since the nodes differ");
    if (a.empty() || !has_same_nodes_) return;
    for (std::size_t i = 0; i < a.size(); ++i) {
      // Programs play a clip by its name, or by its number if it has none.
      const auto other = a[i].name == b[i].name ? b.begin() + static_cast<std::ptrdiff_t>(i)
                                                : std::ranges::find(b, a[i].name, &Clip::name);
      if (other != b.end() && have_same_tracks(a[i], *other, options_.meshes.rounding)) continue;
      differ(names[0] + ": animation " + (a[i].name.empty() ? std::to_string(i) : a[i].name) +
             (other == b.end() ? " is not in " : " moves otherwise in ") + names[1]);
      return;
    }
    const auto transform = &Node::transform;
    if (!std::ranges::equal(scenes_[0]->nodes, scenes_[1]->nodes, {}, transform, transform)) {
      note_not_compared("the rest poses that animations start from, since the nodes differ");
    }
  }

  void compare_skins() {
    const auto& names = options_.meshes.names;
    const std::array has_skins{uses_skins(*scenes_[0]), uses_skins(*scenes_[1])};
    if (has_skins[0] != has_skins[1]) {
      differ("only " + names[has_skins[0] ? 0 : 1] + " has skins");
    } else if (has_skins[0] && !has_same_nodes_) {
      note_not_compared("the joints of skins, since the nodes differ");
    } else if (has_skins[0]) {
      std::map<std::array<std::uint32_t, 2>, std::size_t> nodes_by_skins;
      for (std::size_t node = 0; node < scenes_[0]->nodes.size(); ++node) {
        nodes_by_skins.try_emplace({scenes_[0]->nodes[node].skin, scenes_[1]->nodes[node].skin},
                                   node);
      }
      for (const auto& [skins, node] : nodes_by_skins) {
        if (have_same_skin(scenes_, node, options_.meshes.rounding)) continue;
        differ(names[0] + ": the skin of node " + std::to_string(node) + " has other joints in " +
               names[1]);
        return;
      }
    }
  }

  /// Their meshes are used up.
  const ScenePair scenes_;
  const SceneCompareOptions& options_;
  const Context& context_;
  const bool compares_all_;
  const bool has_same_nodes_;
  /// None for a flat scene.
  std::array<std::optional<Flattener>, 2> flatteners_;
  std::map<LayerKey, std::array<Placements, 2>> layers_;
  /// For each prototype of the first scene, over all layers.
  std::vector<std::size_t> placement_counts_ =
      std::vector<std::size_t>(scenes_[0]->prototypes.size());
  std::map<std::array<std::uint32_t, 2>, ComparedPrototypes> compared_prototypes_;
  /// The scenes' meshes can make room for comparing the flattened ones.
  bool is_last_use_ = false;
  MaterialMatcher matcher_;
  Comparison result_;
};

}  // namespace

Result<Comparison> compare_scenes(Scene a, Scene b, const SceneCompareOptions& options,
                                  const Context& context) {
  for (Scene* const scene : {&a, &b}) {
    const bool is_flattened = options.only_as_flattened || a.is_flat() || b.is_flat();
    TRILACE_CHECK(is_flattened ? check_geometry_is_known(*scene) : check_scene(*scene));
    scene->source.reset();
    if (options.meshes.rounding) replace_zero_directions(*scene);
  }
  if (options.meshes.rounding && !a.is_flat() && !b.is_flat()) {
    fold_added_nodes(a, b);
    fold_added_nodes(b, a);
  }
  return SceneComparer({&a, &b}, options, context).run();
}

}  // namespace trilace
