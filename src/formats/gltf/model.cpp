#include "formats/gltf/model.h"

#include <algorithm>

#include "formats/gltf/meshopt.h"

namespace trilace::io::gltf {

void View::set_codes(meshopt::Filter filter, std::size_t code_size, std::string codes) {
  if (filter == meshopt::Filter::none) {
    data = owned(std::move(codes));
    return;
  }
  std::string values = codes;
  meshopt::decode_filter(filter, code_size, values);
  data = owned(std::move(values));
  filtered =
      std::make_shared<FilterCodes>(FilterCodes{filter, code_size, owned(std::move(codes)), data});
}

std::size_t Model::add_view(FileContents data, int target, std::size_t stride) {
  Json view = Json::object({{"buffer", 0}, {"byteOffset", 0}, {"byteLength", data.bytes.size()}});
  if (stride != 0) view.edit("byteStride") = stride;
  if (target != 0) view.edit("target") = target;
  views.push_back({std::move(data), stride});
  return root.edit("bufferViews").push(std::move(view));
}

void Model::empty_view(std::size_t view) {
  views[view] = {.data = owned(std::string(4, '\0')), .is_vacated = true};
  Json& json = root.edit("bufferViews", view);
  json.erase("byteStride");
  remove_extension(json, meshopt_extension_of(json));
}

FileContents owned(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {*owner, owner};
}

void Budget::spend(const Json& at, std::size_t count, std::size_t size) {
  if (!allows(count, size)) throw_error(at, cause("the asset"), ErrorKind::too_large);
}

void remove_extension(Json& object, std::string_view name) {
  if (!object["extensions"][name]) return;
  object.edit("extensions").erase(name);
  if (object["extensions"].members().empty()) object.erase("extensions");
}

bool unlist_extension(Json& root, std::string_view name) {
  bool was_listed = false;
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    Json others;
    for (const Json& entry : root[list].items()) {
      if (entry.text() != name) others.push(entry);
    }
    if (others.size() == root[list].size()) continue;
    was_listed = true;
    root.edit(list) = std::move(others);
    if (!root[list]) root.erase(list);
  }
  return was_listed;
}

void require_extension(Json& root, std::string_view name) {
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    if (std::ranges::count(root[list].items(), name, &Json::text) == 0) root.edit(list).push(name);
  }
}

bool is_used(const Json& root, std::string_view extension) {
  return std::ranges::count(root["extensionsUsed"].items(), extension, &Json::text) != 0;
}

bool is_required(const Json& root, std::string_view extension) {
  return std::ranges::any_of(root["extensionsRequired"].items(),
                             [&](const Json& name) { return name.text() == extension; });
}

}  // namespace trilace::io::gltf
