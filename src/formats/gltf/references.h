// What reads accessors and buffer views, other than primitives.

#pragma once

#include <vector>

#include "formats/gltf/asset.h"

namespace trilace::io::gltf {

/// Calls `visit(key, value)` for every member at any depth.
template <class Visit>
void for_each_member(const Json& json, const Visit& visit) {
  if (json.kind() == Json::Kind::array) {
    for (const Json& item : json.items()) for_each_member(item, visit);
  } else if (json.kind() == Json::Kind::object) {
    for (const auto& [key, value] : json.members()) {
      visit(key, value);
      for_each_member(value, visit);
    }
  }
}

/// A flag for each.
struct References {
  std::vector<bool> accessors;
  std::vector<bool> views;
};

/// Those that extensions and extras may hold, as guessed from the keys' names.
References guess_references(const Json& root);

/// The accessors that something other than a primitive reads, directly or through their buffer
/// view. The first of any aliases is marked for all.
std::vector<bool> find_foreign_accessors(const Asset& asset);

}  // namespace trilace::io::gltf
