// Puts reordered meshes back into their document. What the jobs left as it was is not touched.

#include "formats/gltf/write/patcher.h"

#include <algorithm>
#include <map>

#include "core/sorting.h"
#include "formats/gltf/read/draco.h"
#include "formats/gltf/write/bound_values.h"
#include "formats/gltf/write/building.h"
#include "formats/gltf/write/view_editor.h"

namespace trilace::io::gltf {
namespace {

/// A vertex set, and the meshes that the jobs have made of it.
struct ReturnedSet {
  const VertexSet* set = nullptr;
  std::vector<const Mesh*> cuts = {};
};

struct CutDraw {
  std::size_t cut = 0;
  Draw draw;
};

/// A part of one of a set's cuts.
struct CutPart {
  std::uint32_t primitive = 0;
  std::uint32_t cut = 0;
  const Part* part = nullptr;
};

std::vector<ReturnedSet> match_sets(const Document& document, std::span<const Mesh> meshes) {
  const Asset& asset = document.asset;
  std::vector<ReturnedSet> returned(document.sets.size());
  std::vector<ReturnedSet*> by_primitive(asset.primitives.size());
  for (std::size_t i = 0; i < returned.size(); ++i) {
    returned[i].set = &document.sets[i];
    for (const std::size_t primitive : document.sets[i].primitives) {
      by_primitive[primitive] = &returned[i];
    }
  }
  const auto set_of = [&](const Part& part) {
    return part.primitive < by_primitive.size() ? by_primitive[part.primitive] : nullptr;
  };
  for (const Mesh& mesh : meshes) {
    if (mesh.parts.empty() || mesh.positions.empty()) continue;
    ReturnedSet* const own = set_of(mesh.parts[0]);
    if (own == nullptr || !has_bound_arrays(mesh, *own->set, asset) ||
        std::ranges::count(mesh.parts, own, set_of) != std::ssize(mesh.parts)) {
      throw_error({ErrorKind::invalid_argument,
                   asset.path.string() + ": the meshes are not those read from this document"});
    }
    own->cuts.push_back(&mesh);
  }
  return returned;
}

/// For a set with nothing left to draw, since an accessor cannot be empty.
Elements first_element(const Asset& asset, std::size_t accessor, Budget& budget) {
  const SparseElements old = read_nonzero(asset.model, asset.accessor(accessor), budget);
  Elements first{old.values.shape, std::vector<std::byte>(old.values.shape.size())};
  if (!old.indices.empty() && old.indices[0] == 0) {
    std::copy_n(old.values.bytes.begin(), first.bytes.size(), first.bytes.begin());
  }
  return first;
}

class Patcher {
 public:
  /// `base` is the asset's model, with or without its Draco primitives decoded. `model` starts as a
  /// copy of it.
  Patcher(const Document& document, const Model& base, Model& model)
      : files_(document.files),
        asset_(document.asset),
        base_(base),
        model_(model),
        editor_(base, model),
        budget_(asset_.budget),
        redrawn_from_(asset_.primitives.size()),
        is_taken_(asset_.first_aliases.size()) {}

  void patch(std::span<const ReturnedSet> sets, std::span<const trilace::Primitive> primitives) {
    scene_primitives_ = primitives;
    parts_.reserve(asset_.primitives.size());
    for (const ReturnedSet& returned : sets) {
      replace_vertices(returned);
      collect_parts(returned);
    }
    sort_stably(parts_, &CutPart::primitive);
    for (std::size_t id = 0; id < redrawn_from_.size(); ++id) {
      if (redrawn_from_[id] != nullptr && is_unchanged(id)) redrawn_from_[id] = nullptr;
      const Json& indices = (*asset_.primitives[id].json)["indices"];
      if (redrawn_from_[id] == nullptr && indices) is_taken_[indices.whole()] = true;
    }
    // Only what stays as it was is read again.
    std::ranges::for_each(files_, drop_pages);
    replace_primitives();
    index_accessors_.clear();
    Budget for_views = asset_.budget;
    editor_.finish(for_views);
  }

  /// Whether the set holds what the document does.
  bool is_intact(const ReturnedSet& returned) {
    collect_parts(returned);
    sort_stably(parts_, &CutPart::primitive);
    const bool is_same =
        std::ranges::all_of(returned.set->primitives,
                            [&](std::size_t id) { return is_unchanged(id); }) &&
        !BoundValues(asset_, *returned.set, *returned.cuts[0]).are_changed(budget_);
    parts_.clear();
    return is_same;
  }

 private:
  /// Calls `visit` once with each accessor of the set's triangles.
  template <class Visit>
  void take_accessors(const VertexSet& set, const Visit& visit) {
    for (const std::size_t primitive : set.primitives) {
      for (const Attribute& attribute : asset_.primitives[primitive].attributes) {
        if (is_taken_[attribute.accessor]) continue;
        is_taken_[attribute.accessor] = true;
        visit(attribute.accessor);
      }
    }
  }

  void replace_vertices(const ReturnedSet& returned) {
    const VertexSet& set = *returned.set;
    if (returned.cuts.empty()) {
      take_accessors(set, [&](std::size_t id) {
        Elements first = first_element(asset_, id, budget_);
        editor_.replace({id, id, 0, first.shape, editor_.hold(std::move(first.bytes))});
      });
      return;
    }
    BoundValues values(asset_, set, *returned.cuts[0]);
    if (!values.are_changed(budget_)) return;
    take_accessors(set, [&](std::size_t id) { editor_.replace(values.data_for(id, editor_)); });
  }

  void collect_parts(const ReturnedSet& returned) {
    for (std::uint32_t cut = 0; cut < returned.cuts.size(); ++cut) {
      for (const Part& part : returned.cuts[cut]->parts) {
        parts_.push_back({part.primitive, cut, &part});
      }
    }
    for (const std::size_t id : returned.set->primitives) redrawn_from_[id] = &returned;
  }

  /// Made anew for each use, so that only one primitive's are held at a time.
  std::vector<CutDraw> draws_for(std::size_t id) const {
    std::vector<CutDraw> draws;
    for (const CutPart& own : std::ranges::equal_range(parts_, id, {}, &CutPart::primitive)) {
      for (Draw& draw : draws_of(*own.part, redrawn_from_[id]->cuts[own.cut]->join)) {
        if (asset_.primitives[id].mode == Mode::fan) restore_fan(draw);
        draws.push_back({own.cut, std::move(draw)});
      }
    }
    // A primitive cannot be empty, nor a mesh be without one; this draws nothing.
    if (draws.empty()) draws.push_back({0, {Mode::triangles, {0, 0, 0}}});
    return draws;
  }

  bool is_unchanged(std::size_t id) {
    const Primitive& primitive = asset_.primitives[id];
    const std::vector<const Mesh*>& cuts = redrawn_from_[id]->cuts;
    if (cuts.size() != 1) return false;
    const std::vector<CutDraw> draws = draws_for(id);
    const Draw& draw = draws[0].draw;
    const bool draws_every_vertex = !(*primitive.json)["indices"];
    return draws.size() == 1 && draw.mode == primitive.mode &&
           (!draws_every_vertex || cuts[0]->positions.size() == draw.indices.size()) &&
           draw.indices == read_indices(asset_.model, primitive, budget_);
  }

  bool is_removed(std::size_t id) const {
    return id < scene_primitives_.size() && scene_primitives_[id].is_removed;
  }

  void replace_primitives() {
    Json primitives;
    Json placeholder;
    std::size_t first_of_mesh = 0;
    std::vector<bool> is_empty(base_.root["meshes"].size());
    for (std::size_t id = 0; id < redrawn_from_.size(); ++id) {
      const Primitive& primitive = asset_.primitives[id];
      if (redrawn_from_[id] == nullptr) {
        primitives.push(
            base_.root["meshes"].items()[primitive.mesh]["primitives"].items()[id - first_of_mesh]);
      } else if (is_removed(id)) {
        // This also empties its accessors, which stay.
        placeholder = primitive_for(primitive, *redrawn_from_[id], draws_for(id)[0]);
      } else {
        for (const CutDraw& draw : draws_for(id))
          primitives.push(primitive_for(primitive, *redrawn_from_[id], draw));
      }
      if (id + 1 == redrawn_from_.size() || asset_.primitives[id + 1].mesh != primitive.mesh) {
        is_empty[primitive.mesh] = primitives.size() == 0;
        if (is_empty[primitive.mesh]) primitives.push(placeholder);
        model_.root.edit("meshes", primitive.mesh).set("primitives", std::exchange(primitives, {}));
        first_of_mesh = id + 1;
      }
    }
    unlink_meshes(is_empty);
  }

  /// Spares nodes a draw call that shows nothing, unless a track or an extension may need the mesh.
  void unlink_meshes(const std::vector<bool>& is_empty) {
    constexpr std::string_view instancing = "EXT_mesh_gpu_instancing";
    for (std::size_t i = 0; i < base_.root["nodes"].size(); ++i) {
      const Json& node = base_.root["nodes"].items()[i];
      if (!node["mesh"] || !is_empty[node["mesh"].whole()]) continue;
      const Json& mesh = base_.root["meshes"].items()[node["mesh"].whole()];
      if (mesh["primitives"].items()[0]["targets"] ||
          node["extensions"].members().size() > (node["extensions"][instancing] ? 1U : 0U))
        continue;
      for (const std::string_view key : {"mesh", "skin", "extensions"})
        model_.root.edit("nodes", i).erase(key);
    }
  }

  std::size_t copy_accessor(std::size_t id) {
    return model_.root.edit("accessors").push(asset_.accessor(id));
  }

  void point_at_cut(Json& attributes, const ReturnedSet& returned, std::size_t cut) {
    for (const auto& [name, reference] : attributes.members()) {
      const std::size_t like = asset_.first_aliases[reference.whole()];
      const auto [copy, is_new] = cut_accessors_.try_emplace({returned.cuts[cut], like});
      if (is_new) {
        copy->second = copy_accessor(reference.whole());
        const Mesh* const mesh = returned.cuts[cut];
        ViewEditor::NewData data = cut_values_.try_emplace(mesh, asset_, *returned.set, *mesh)
                                       .first->second.data_for(like, editor_);
        data.accessor = copy->second;
        data.cut = cut;
        editor_.replace(data);
      }
      attributes.edit(name) = copy->second;
    }
  }

  std::size_t index_accessor_for(const Json& old, std::span<const std::uint32_t> indices,
                                 bool is_cut) {
    if (!old) return add_indices(model_, indices);
    const std::size_t like = old.whole();
    ScalarType type = index_type_of(asset_.accessor(like));
    // Meshes are cut so that 16 bits will do.
    if (is_cut) type = std::min(type, ScalarType::uint16);
    Elements elements = index_elements(indices, type);
    const std::span<const std::byte> held = editor_.hold(std::move(elements.bytes));
    const std::string_view bytes(reinterpret_cast<const char*>(held.data()), held.size());
    // Primitives that shared their indices still do, if they came out the same.
    const auto [known, is_new] = index_accessors_.try_emplace({like, indices.size(), bytes});
    if (is_new) {
      known->second = is_taken_[like] ? copy_accessor(like) : like;
      is_taken_[like] = true;
      editor_.replace({like, known->second, 0, elements.shape, held, index_target});
    }
    return known->second;
  }

  Json primitive_for(const Primitive& original, const ReturnedSet& returned, const CutDraw& draw) {
    Json json = *original.json;
    json.set("indices", index_accessor_for((*original.json)["indices"], draw.draw.indices,
                                           returned.cuts.size() > 1));
    set_mode(json, draw.draw.mode);
    if (draw.cut == 0) return json;
    point_at_cut(json.edit("attributes"), returned, draw.cut);
    for (std::size_t i = 0; i < json["targets"].size(); ++i) {
      point_at_cut(json.edit("targets", i), returned, draw.cut);
    }
    return json;
  }

  std::span<const FileContents> files_;
  const Asset& asset_;
  const Model& base_;
  Model& model_;
  ViewEditor editor_;
  /// Never runs out, since all that is read here was read once before.
  Budget budget_;
  std::span<const trilace::Primitive> scene_primitives_;
  /// By primitive.
  std::vector<CutPart> parts_;
  /// For each primitive, its set. Null for one that stays as it is.
  std::vector<const ReturnedSet*> redrawn_from_;
  /// The accessors whose content is settled.
  std::vector<bool> is_taken_;
  std::map<const Mesh*, BoundValues> cut_values_;
  std::map<std::pair<const Mesh*, std::size_t>, std::size_t> cut_accessors_;
  std::map<std::tuple<std::size_t, std::size_t, std::string_view>, std::size_t> index_accessors_;
};

/// Takes the sets with Draco primitives out of `sets`, unless one of them has changed.
bool leave_out_draco(const Document& document, std::vector<ReturnedSet>& sets) {
  const std::vector<bool> is_draco = find_draco_primitives(document.asset);
  const auto has_draco = [&](const ReturnedSet& returned) {
    return std::ranges::any_of(returned.set->primitives,
                               [&](std::size_t id) { return is_draco[id]; });
  };
  Model unused;
  Patcher checker(document, document.asset.model, unused);
  for (const ReturnedSet& returned : sets) {
    if (has_draco(returned) && !checker.is_intact(returned)) return false;
  }
  std::erase_if(sets, has_draco);
  return true;
}

}  // namespace

Model patched(const Document& document, const Scene& scene, bool keeps_draco) {
  const Asset& asset = document.asset;
  std::vector<ReturnedSet> sets = match_sets(document, scene.meshes);
  const Model& base = keeps_draco && asset.with_draco && leave_out_draco(document, sets)
                          ? *asset.with_draco
                          : asset.model;
  Model model = base;
  Patcher(document, base, model).patch(sets, scene.primitives);
  return model;
}

}  // namespace trilace::io::gltf
