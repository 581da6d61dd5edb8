#include "formats/gltf/write/identical_data.h"

#include <map>
#include <unordered_map>

#include "formats/gltf/references.h"
#include "formats/gltf/write/accessor_uses.h"
#include "formats/gltf/write/view_editor.h"

namespace trilace::io::gltf {
namespace {

/// An accessor, and an earlier one with the same bytes.
using Copy = std::pair<std::size_t, std::size_t>;

std::vector<Copy> find_copies(const Model& model, std::span<const AccessorUse> uses,
                              Budget& budget) {
  const References foreign = guess_references(model.root);
  const std::span<const Json> accessors = model.root["accessors"].items();
  // By target and element size, which a view's stride must suit.
  std::map<std::pair<int, std::size_t>, std::unordered_map<std::string_view, std::size_t>> firsts;
  std::vector<Copy> copies;
  for (std::size_t id = 0; id < accessors.size(); ++id) {
    const std::optional<Run> run = locate(model, accessors[id], Role::dense);
    if (!run || run->stride != run->size || accessors[id]["sparse"] || foreign.accessors[id] ||
        foreign.views[run->view] || !model.views[run->view].compressed.bytes.empty() ||
        (uses[id].target == vertex_target && run->size % 4 != 0)) {
      continue;
    }
    budget.spend(accessors[id], run->count, run->size);
    const std::string_view bytes =
        model.views[run->view].data.bytes.substr(run->offset, run->count * run->size);
    const auto [first, is_new] = firsts[{uses[id].target, run->size}].try_emplace(bytes, id);
    // A vacated view still takes four bytes.
    constexpr std::size_t least_saving = 16;
    if (!is_new && first->first.data() != bytes.data() && bytes.size() >= least_saving) {
      copies.emplace_back(id, first->second);
    }
  }
  return copies;
}

}  // namespace

void share_identical_data(Model& model, Budget& budget) {
  const std::vector<AccessorUse> uses = find_accessor_uses(model.root);
  const std::vector<Copy> copies = find_copies(model, uses, budget);
  if (copies.empty()) return;
  const Model original = model;
  ViewEditor editor(original, model);
  for (const auto& [copy, first] : copies) editor.vacate(copy);
  editor.finish(budget);
  for (const auto& [copy, first] : copies) {
    const Json like = model.root["accessors"].items()[first];
    Json& accessor = model.root.edit("accessors", copy);
    accessor.set("bufferView", like["bufferView"]);
    accessor.erase("byteOffset");
    if (like["byteOffset"]) accessor.set("byteOffset", like["byteOffset"]);
    // A view needs a stride to hold several vertex accessors.
    const std::size_t view = like["bufferView"].whole();
    if (uses[first].target == vertex_target && model.views[view].stride == 0) {
      model.root.edit("bufferViews", view)
          .set("byteStride", model.views[view].stride = shape_of(like).size());
    }
  }
}

}  // namespace trilace::io::gltf
