#include "formats/gltf/write/accessor_uses.h"

#include "formats/gltf/accessors.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/references.h"

namespace trilace::io::gltf {
namespace {

class UseFinder {
 public:
  explicit UseFinder(const Json& root)
      : root_(root),
        foreign_(guess_references(root)),
        is_known_(find_unknown_requirement(root) == nullptr),
        uses_(root["accessors"].size()) {}

  void add_mesh(const Json& mesh) {
    for (const Json& primitive : mesh["primitives"].items()) {
      add_attributes(primitive["attributes"], "");
      for (const Json& target : primitive["targets"].items()) add_attributes(target, "morph ");
      if (primitive["indices"]) add_indices(mesh, primitive);
    }
  }

  void add_animation(const Json& animation) {
    const std::span<const Json> samplers = animation["samplers"].items();
    for (const Json& channel : animation["channels"].items()) {
      const std::size_t sampler = channel["sampler"].whole_or(SIZE_MAX);
      if (sampler >= samplers.size()) continue;
      add_other(samplers[sampler]["input"], "times");
      add_other(samplers[sampler]["output"], channel["target"]["path"].text());
    }
  }

  /// Whatever reads the rest may need them to lie as they did.
  std::vector<AccessorUse> finish() {
    for (std::size_t id = 0; id < uses_.size(); ++id) {
      const Json& reference = root_["accessors"].items()[id]["bufferView"];
      if (!uses_[id].kind.empty() || !reference) continue;
      const Json& view = reference.item_in(root_["bufferViews"]);
      uses_[id].target =
          view["byteStride"] ? vertex_target : static_cast<int>(view["target"].whole_or(0));
    }
    return std::move(uses_);
  }

 private:
  void add_attributes(const Json& attributes, std::string_view prefix) {
    for (const auto& [name, reference] : attributes.members()) {
      // Further UV sets go with the first.
      const std::string_view kind = name.substr(0, name.find('_', 1));
      uses_[reference.whole()] = {vertex_target, std::string(prefix).append(kind)};
    }
  }

  void add_indices(const Json& mesh, const Json& primitive) {
    const std::size_t id = primitive["indices"].whole();
    const Json& accessor = root_["accessors"].items()[id];
    AccessorUse& use = uses_[id];
    if (use.kind.empty()) {
      const bool is_own = !foreign_.accessors[id] && !accessor["sparse"];
      use = {index_target, "indices", is_own, is_own};
    }
    constexpr auto triangles = static_cast<std::size_t>(Mode::triangles);
    use.is_only_triangles &= is_known_ && primitive["mode"].whole_or(triangles) == triangles &&
                             count_of(accessor) % 3 == 0 && !may_depend_on_order(mesh) &&
                             !may_depend_on_order(primitive) && !may_depend_on_order(accessor);
  }

  void add_other(const Json& reference, std::string_view kind) {
    const std::size_t id = reference.whole_or(SIZE_MAX);
    if (id >= uses_.size()) return;
    uses_[id].is_only_indices = uses_[id].is_only_triangles = false;
    if (uses_[id].kind.empty()) uses_[id].kind = kind;
  }

  const Json& root_;
  const References foreign_;
  const bool is_known_;
  std::vector<AccessorUse> uses_;
};

}  // namespace

std::vector<AccessorUse> find_accessor_uses(const Json& root) {
  UseFinder finder(root);
  for (const Json& mesh : root["meshes"].items()) finder.add_mesh(mesh);
  for (const Json& animation : root["animations"].items()) {
    try {
      finder.add_animation(animation);
    } catch (const ParseError&) {
      // A damaged animation is written back as it was, and its data only compresses less well.
      continue;
    }
  }
  return finder.finish();
}

}  // namespace trilace::io::gltf
