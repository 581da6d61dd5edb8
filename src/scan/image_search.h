#pragma once

#include "formats/ps1/companions.h"
#include "trilace/scan.h"

namespace trilace::scan {

/// For `Ps1Companions::ImageSearch`. Damage is an error only in a file that gives no image.
Result<std::vector<Ps1Companions::ImageFile>> find_images(const std::filesystem::path& path,
                                                          const ScanOptions& options,
                                                          const Context& context);

}  // namespace trilace::scan
