// RSD, the text source of a TMD: a list of files, with the geometry in a PLY, the materials in a
// MAT and the groups in a GRP.

#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "formats/common/source.h"
#include "formats/named_files.h"
#include "trilace/ps1_model.h"

namespace trilace::io {

Result<ps1::Model> read_rsd(Source& source);

/// For `CompanionRules::list`.
std::vector<NamedFile> files_named_in_rsd(Source& source);

/// Whether a file is Sony's kind of PLY, which has nothing to do with Stanford's.
bool is_rsd_ply(std::string_view bytes);
bool is_rsd_ply(Files& files, const std::filesystem::path& path);

}  // namespace trilace::io
