// Rounds animation tracks and drops their needless keys. Channels and samplers keep their places,
// and an accessor is added only where samplers that shared one no longer can.

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/scene/scene_graph.h"
#include "formats/gltf/quantize/quantizer.h"
#include "formats/gltf/quantize/tracks.h"
#include "formats/gltf/read/clips.h"
#include "formats/gltf/references.h"

namespace trilace::io::gltf {
namespace {

/// For each node, by the smallest mesh that it moves.
std::vector<TranslationTolerance> find_tolerances(const Quantizer& quantizer,
                                                  std::span<const double> mesh_sizes) {
  constexpr double unseen_share = 0x1p-12;
  const Scene& scene = quantizer.scene;
  std::vector<double> sizes(scene.nodes.size(), HUGE_VAL);
  std::vector<double> by_skin(scene.skins.size(), HUGE_VAL);
  for (std::size_t id = 0; id < scene.nodes.size(); ++id) {
    const Node& node = scene.nodes[id];
    if (node.prototype == no_id) continue;
    double& size = node.skin == no_id ? sizes[id] : by_skin[node.skin];
    for_each_rigid_placement(scene, quantizer.world, id, [&](const Transform& transform) {
      const double own = mesh_sizes[node.prototype] * transform.stretch();
      if (std::isnormal(own)) size = std::min(size, own);
    });
  }
  for (std::size_t skin = 0; skin < by_skin.size(); ++skin) {
    for (const Skin::Joint& joint : scene.skins[skin].joints) {
      sizes[joint.node] = std::min(sizes[joint.node], by_skin[skin]);
    }
  }
  std::vector<std::uint32_t> from_roots;
  walk_nodes(scene.nodes, root_nodes(scene.nodes), [&](std::uint32_t id) {
    from_roots.push_back(id);
    return true;
  });
  const std::vector<std::uint32_t> parents = parents_of(scene.nodes);
  std::vector<TranslationTolerance> tolerances(sizes.size());
  std::vector<bool> moves_others(sizes.size());
  for (const std::uint32_t id : std::views::reverse(from_roots)) {
    const std::uint32_t parent = parents[id];
    // Lights, sounds and the like are extensions.
    const Json& node = quantizer.asset.model.root["nodes"].items()[id];
    if (node["camera"] || node["extensions"]) moves_others[id] = true;
    if (parent != no_id) {
      sizes[parent] = std::min(sizes[parent], sizes[id]);
      if (moves_others[id]) moves_others[parent] = true;
    }
    const double distance =
        sizes[id] * unseen_share / (parent == no_id ? 1 : quantizer.world[parent].stretch());
    tolerances[id] = std::isnormal(distance) ? TranslationTolerance{distance, !moves_others[id]}
                                             : TranslationTolerance{HUGE_VAL, false};
  }
  return tolerances;
}

struct AnimationSampler {
  std::size_t animation = 0;
  std::size_t number = 0;
  /// None if it is to stay as it is.
  std::optional<Clip::Track> track = {};
  TranslationTolerance tolerance = {};
  std::vector<std::size_t> kept = {};
};

class AnimationQuantizer {
 public:
  AnimationQuantizer(Quantizer& quantizer, std::vector<TranslationTolerance> tolerances)
      : quantizer_(quantizer),
        root_(quantizer.asset.model.root),
        tolerances_(std::move(tolerances)),
        reader_(quantizer.asset, quantizer.editor.budget()),
        is_taken_(guess_references(root_).accessors) {}

  void run() {
    for (std::size_t i = 0; i < root_["animations"].size(); ++i) add_animation(i);
    for (const Primitive& primitive : quantizer_.asset.primitives) {
      for (const Attribute& attribute : primitive.attributes) is_taken_[attribute.accessor] = true;
    }
    std::map<std::vector<float>, std::size_t> uses_of_times;
    for (const AnimationSampler& sampler : samplers_) {
      if (sampler.track) ++uses_of_times[*sampler.track->times];
    }
    for (AnimationSampler& sampler : samplers_) {
      if (sampler.track) choose_keys(sampler, uses_of_times[*sampler.track->times] > 1);
      if (!sampler.track) take(sampler, "output");
      if (!sampler.track || sampler.kept.size() == sampler.track->times->size())
        take(sampler, "input");
    }
    for (const AnimationSampler& sampler : samplers_) {
      if (sampler.track) rewrite(sampler);
    }
  }

 private:
  const Json& json_of(const AnimationSampler& sampler) const {
    return root_["animations"].items()[sampler.animation]["samplers"].items()[sampler.number];
  }

  void take(const AnimationSampler& sampler, std::string_view key) {
    const Json& reference = json_of(sampler)[key];
    if (reference.kind() == Json::Kind::number && reference.number() >= 0 &&
        reference.number() < static_cast<double>(is_taken_.size())) {
      is_taken_[static_cast<std::size_t>(reference.number())] = true;
    }
  }

  void add_animation(std::size_t animation) {
    const Json& json = root_["animations"].items()[animation];
    const std::size_t first = samplers_.size();
    for (std::size_t i = 0; i < json["samplers"].size(); ++i) samplers_.push_back({animation, i});
    const std::optional<Clip> clip = reader_.read(json);
    if (!clip || json["extensions"]) return;
    std::vector<bool> is_excluded(json["samplers"].size());
    for (std::size_t i = 0; i < clip->tracks.size(); ++i) {
      const Clip::Track& track = clip->tracks[i];
      AnimationSampler& sampler = samplers_[first + json["channels"].items()[i]["sampler"].whole()];
      const Json& output = json_of(sampler)["output"].item_in(root_["accessors"]);
      const std::optional<Keyframes> keys = keyframes_of(track);
      if (!keys || json_of(sampler)["extensions"] || quantizer_.editor.is_quantized(output) ||
          shape_of(output).components !=
              (keys->kind == Keyframes::Kind::weights ? 1 : keys->width()) ||
          (sampler.track && sampler.track->property != track.property)) {
        is_excluded[sampler.number] = true;
        continue;
      }
      sampler.track = track;
      const TranslationTolerance& own = tolerances_[track.node];
      sampler.tolerance = {std::min(sampler.tolerance.distance, own.distance),
                           sampler.tolerance.is_by_meshes && own.is_by_meshes};
    }
    for (AnimationSampler& sampler : std::span(samplers_).subspan(first)) {
      if (is_excluded[sampler.number]) sampler.track.reset();
    }
  }

  TrackPrecision precision_of(const AnimationSampler& sampler) const {
    return {quantizer_.options.rotation_bits, sampler.tolerance};
  }

  void choose_keys(AnimationSampler& sampler, bool shares_times) const {
    const Keyframes keys = *keyframes_of(*sampler.track);
    sampler.kept = find_needed_keys(keys, precision_of(sampler));
    // Times of its own cost about as much as a key's value does.
    if (shares_times &&
        sampler.kept.size() * (keys.width() + 3) > keys.times.size() * keys.width()) {
      sampler.kept.resize(keys.times.size());
      std::iota(sampler.kept.begin(), sampler.kept.end(), 0);
    }
  }

  /// In the accessor that the sampler had, unless something else still needs what that holds.
  std::vector<Value> store(const AnimationSampler& sampler, std::string_view key, Encoded encoded) {
    Json& root = quantizer_.model.root;
    const std::size_t old = json_of(sampler)[key].whole();
    const auto [known, is_new] = stored_.try_emplace({old, encoded.filter, encoded.codes});
    auto& [id, values] = known->second;
    if (is_new) {
      id = is_taken_[old] ? root.edit("accessors").push(without_data(old)) : old;
      is_taken_[old] = true;
      values = quantizer_.editor.replace_alone(id, std::move(encoded));
    }
    root.edit("animations", sampler.animation).edit("samplers", sampler.number).set(key, id);
    return values;
  }

  Json without_data(std::size_t id) const {
    Json accessor = quantizer_.asset.accessor(id);
    for (const char* const key : {"bufferView", "sparse", "name"}) accessor.erase(key);
    return accessor;
  }

  void rewrite(const AnimationSampler& sampler) {
    const Keyframes given = *keyframes_of(*sampler.track);
    std::vector<float> times;
    times.reserve(sampler.kept.size());
    for (const std::size_t key : sampler.kept) times.push_back(given.times[key]);
    if (times.size() != given.times.size()) {
      store(sampler, "input", encode({}, meshopt::Filter::none, times.size(), [&](std::size_t i) {
              return meshopt::Code{std::bit_cast<std::int32_t>(times[i])};
            }));
    }
    Encoded encoded = encode_keys(given, sampler.kept, precision_of(sampler));
    const std::uint32_t components = encoded.shape.components;
    std::vector<float> values;
    for (const Value& value : store(sampler, "output", std::move(encoded))) {
      for (std::size_t i = 0; i < components; ++i) values.push_back(static_cast<float>(value[i]));
    }
    quantizer_.raise(error_of(given.kind),
                     largest_difference(given, {given.kind, given.is_step, times, values}));
  }

  Quantizer& quantizer_;
  const Json& root_;
  const std::vector<TranslationTolerance> tolerances_;
  ClipReader reader_;
  /// The accessors whose content is settled.
  std::vector<bool> is_taken_;
  std::vector<AnimationSampler> samplers_;
  /// By the old accessor and the new codes: the accessor that has them, and their values.
  std::map<std::tuple<std::size_t, meshopt::Filter, std::string>,
           std::pair<std::size_t, std::vector<Value>>>
      stored_;
};

}  // namespace

void quantize_animations(Quantizer& quantizer, std::span<const double> mesh_sizes) {
  if (quantizer.asset.model.root["animations"].size() == 0) return;
  AnimationQuantizer(quantizer, find_tolerances(quantizer, mesh_sizes)).run();
}

}  // namespace trilace::io::gltf
