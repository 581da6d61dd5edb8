#pragma once

#include "pack/varint.h"
#include "trilace/lace.h"

namespace trilace::lace {

/// What the numbers in the rest of a file stand for. No query needs it.
struct Catalog {
  std::vector<LaceContents::MeshEntry> meshes;
  std::vector<Material> materials;
  std::vector<Group> groups;
  /// The meshes whose vertex colours are linear, in rising order.
  std::vector<std::uint32_t> linear_meshes = {};
  /// Likewise, those with `MaterialList::has_gltf_rules`.
  std::vector<std::uint32_t> gltf_meshes = {};
};

/// For `meshes` meshes that are made of this geometry, which it does not list yet.
Catalog catalog_of(const Mesh& geometry, std::size_t meshes);

Bytes write_catalog(const Catalog& catalog);
/// Embedded images point into the section, and share `owner`.
std::optional<Catalog> read_catalog(ByteSpan section, const std::shared_ptr<const void>& owner);
/// Reads only as far as the last material's name.
std::optional<LaceNames> read_names(ByteSpan section);

}  // namespace trilace::lace
