#pragma once

#include "pack/varint.h"
#include "trilace/lace.h"

namespace trilace::lace {

/// What the numbers in the rest of a file stand for. No query needs it.
struct Catalog {
  std::vector<LaceContents::MeshEntry> meshes;
  std::vector<Material> materials;
  std::vector<Group> groups;
};

Bytes write_catalog(const Catalog& catalog);
/// Embedded images point into the section, and share `owner`.
std::optional<Catalog> read_catalog(ByteSpan section, const std::shared_ptr<const void>& owner);

}  // namespace trilace::lace
