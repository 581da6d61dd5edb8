#include "formats/gltf/write/repacking.h"

#include <algorithm>
#include <numeric>

#include "formats/gltf/extensions.h"
#include "formats/gltf/references.h"
#include "formats/gltf/write/streams.h"

namespace trilace::io::gltf {
namespace {

class Repacker {
 public:
  Repacker(Model& model, Compression compression, meshopt::Aim aim)
      : model_(model),
        root_(model.root),
        compression_(compression),
        aim_(aim),
        is_named_(guess_references(model.root).views),
        is_free_(model.views.size()) {}

  void run(Budget& budget) {
    find_free_views();
    const Model original = model_;
    const std::vector<AccessorUse> uses = find_accessor_uses(root_);
    StreamGatherer gatherer(original, compression_, budget);
    std::vector<std::tuple<std::size_t, Role, StreamGatherer::Place>> moves;
    for_each_run([&](std::size_t id, Role role, std::size_t view) {
      if (!is_free_[view]) return;
      moves.emplace_back(id, role, gatherer.add(root_["accessors"].items()[id], role, uses[id]));
    });
    std::vector<std::size_t> views;
    views.reserve(gatherer.streams.size());
    for (Stream& stream : gatherer.streams) views.push_back(store(std::move(stream)));
    for (const auto& [id, role, place] : moves) {
      Json& holder = holder_of(root_.edit("accessors", id), role);
      holder.set("bufferView", views[place.stream]);
      holder.erase("byteOffset");
      if (place.offset != 0) holder.set("byteOffset", place.offset);
      if (is_integer(place.type)) holder.set("componentType", component_type_of(place.type));
    }
    drop_free_views();
  }

 private:
  /// Calls `visit(accessor, role, view)` for each place where an accessor keeps data.
  template <class Visit>
  void for_each_run(const Visit& visit) {
    for (std::size_t id = 0; id < root_["accessors"].size(); ++id) {
      for (const Role role : all_roles) {
        const Json& view = holder_of(root_["accessors"].items()[id], role)["bufferView"];
        if (view) visit(id, role, view.whole());
      }
    }
  }

  /// Those whose data only accessors read, and is to be laid out anew.
  void find_free_views() {
    for_each_run([&](std::size_t, Role, std::size_t view) { is_free_[view] = true; });
    std::vector<bool> has_image(is_free_.size());
    for (const Json& image : root_["images"].items()) {
      if (image["bufferView"]) has_image[image["bufferView"].index_in(root_["bufferViews"])] = true;
    }
    for (std::size_t id = 0; id < is_free_.size(); ++id) {
      View& view = model_.views[id];
      const std::string_view form = meshopt_extension_of(root_["bufferViews"].items()[id]);
      if (!form.empty() && form != meshopt_extension_of(compression_)) {
        remove_meshopt(root_.edit("bufferViews", id), view);
      }
      const bool is_for_accessors = is_free_[id] || view.is_vacated;
      if (!is_for_accessors && !has_image[id]) is_named_[id] = true;
      is_free_[id] = is_for_accessors && !is_named_[id] && !has_image[id] &&
                     !root_["bufferViews"].items()[id]["extensions"];
    }
  }

  /// In the first free view, which keeps its name and extras, or else in a new one.
  std::size_t store(Stream stream) {
    while (next_free_ < is_free_.size() && !is_free_[next_free_]) ++next_free_;
    const std::size_t id = next_free_ < is_free_.size() ? next_free_ : model_.add_view({});
    if (id < is_free_.size()) is_free_[id] = false;
    const auto& [target, mode, filter, stride, kind] = stream.format;
    Json& json = root_.edit("bufferViews", id);
    View& view = model_.views[id] = {.data = {}, .stride = target == vertex_target ? stride : 0};
    json.erase("byteStride");
    json.erase("target");
    if (view.stride != 0) json.edit("byteStride") = stride;
    if (target != 0) json.edit("target") = target;
    if (compression_ != Compression::none) {
      encode_meshopt({mode, filter, stride, stream.elements, aim_}, compression_, json, view);
    }
    view.set_codes(filter, stride, std::move(stream.elements));
    return id;
  }

  /// Those after the last whose number must stay.
  void drop_free_views() {
    is_free_.resize(model_.views.size());
    is_named_.resize(model_.views.size());
    const bool may_renumber = has_only_known_extensions(root_);
    const std::span<const Json> views = root_["bufferViews"].items();
    std::size_t kept = views.size();
    while (kept > 0 && (may_renumber ? !is_named_[kept - 1] : is_free_[kept - 1])) --kept;
    std::vector<std::size_t> numbers(views.size());
    Model staying;
    for (std::size_t id = 0; id < numbers.size(); ++id) {
      if (is_free_[id]) model_.empty_view(id);
      const Json& json = root_["bufferViews"].items()[id];
      if (is_free_[id] && id >= kept && !json["name"] && !json["extras"]) continue;
      numbers[id] = staying.root.push(json);
      staying.views.push_back(std::move(model_.views[id]));
    }
    model_.views = std::move(staying.views);
    root_.set("bufferViews", staying.root);
    if (model_.views.empty()) root_.erase("bufferViews");
    for_each_run([&](std::size_t id, Role role, std::size_t view) {
      if (numbers[view] != view)
        holder_of(root_.edit("accessors", id), role).set("bufferView", numbers[view]);
    });
    for (std::size_t id = 0; id < root_["images"].size(); ++id) {
      const Json& view = root_["images"].items()[id]["bufferView"];
      if (view) root_.edit("images", id).set("bufferView", numbers[view.whole()]);
    }
  }

  Model& model_;
  Json& root_;
  const Compression compression_;
  const meshopt::Aim aim_;
  /// By view: something that cannot be edited may hold its number.
  std::vector<bool> is_named_;
  std::vector<bool> is_free_;
  std::size_t next_free_ = 0;
};

}  // namespace

void repack_views(Model& model, Compression compression, meshopt::Aim aim, Budget& budget) {
  Repacker(model, compression, aim).run(budget);
}

}  // namespace trilace::io::gltf
