#include "formats/gltf/references.h"

#include <algorithm>

#include "formats/gltf/accessors.h"

namespace trilace::io::gltf {
namespace {

/// Marks the index, or the indices, that a value of unknown meaning may hold.
void mark(const Json& value, std::vector<bool>& marks) {
  if (value.kind() == Json::Kind::number) {
    const double index = value.number();
    if (index >= 0 && index < static_cast<double>(marks.size())) {
      marks[static_cast<std::size_t>(index)] = true;
    }
  } else if (value.kind() == Json::Kind::array) {
    for (const Json& item : value.items()) mark(item, marks);
  } else if (value.kind() == Json::Kind::object) {
    for (const auto& member : value.members()) mark(member.second, marks);
  }
}

void mark_indices_used_as_attributes(const Asset& asset, std::vector<bool>& accessors) {
  std::vector<bool> holds_indices(accessors.size());
  for (const Primitive& primitive : asset.primitives) {
    mark((*primitive.json)["indices"], holds_indices);
  }
  for (const Primitive& primitive : asset.primitives) {
    for (const Attribute& attribute : primitive.attributes) {
      if (holds_indices[attribute.accessor]) accessors[attribute.accessor] = true;
    }
  }
}

}  // namespace

References guess_references(const Json& root) {
  References found{std::vector<bool>(root["accessors"].size()),
                   std::vector<bool>(root["bufferViews"].size())};
  const auto mark_by_key = [&](std::string_view key, const Json& value) {
    if (key.find("ufferView") != key.npos) mark(value, found.views);
    if (key.find("ccessor") != key.npos ||
        (key == "attributes" && value.kind() == Json::Kind::object) ||
        (key == "indices" && value.kind() == Json::Kind::number)) {
      mark(value, found.accessors);
    }
  };
  for_each_member(root, [&](std::string_view key, const Json& value) {
    if (key == "extensions" || key == "extras") for_each_member(value, mark_by_key);
  });
  return found;
}

std::vector<bool> find_foreign_accessors(const Asset& asset) {
  const Json& root = asset.model.root;
  References found = guess_references(root);
  std::vector<bool>& accessors = found.accessors;
  std::vector<bool>& views = found.views;
  for (const Json& image : root["images"].items()) mark(image["bufferView"], views);
  for (const Json& skin : root["skins"].items()) mark(skin["inverseBindMatrices"], accessors);
  for (const Json& animation : root["animations"].items()) {
    for (const Json& sampler : animation["samplers"].items()) {
      mark(sampler["input"], accessors);
      mark(sampler["output"], accessors);
    }
  }
  mark_indices_used_as_attributes(asset, accessors);

  const bool has_foreign_views = std::find(views.begin(), views.end(), true) != views.end();
  for (std::size_t id = 0; id < accessors.size(); ++id) {
    const auto is_in_foreign_view = [&](Role role) {
      const auto run = locate(asset.model, asset.accessor(id), role);
      return run && views[run->view];
    };
    if (accessors[id] ||
        (has_foreign_views && std::ranges::any_of(all_roles, is_in_foreign_view))) {
      accessors[asset.first_aliases[id]] = true;
    }
  }
  return std::move(accessors);
}

}  // namespace trilace::io::gltf
