#pragma once

#include "scan/extraction/catalog.h"

namespace trilace::scan {

/// Writes the files of each of the `listed` entries as one set, and notes them in its hit. Returns
/// what went wrong.
std::vector<std::string> extract_hits(Catalog& catalog, std::span<const std::size_t> listed,
                                      const ScanOptions& options, const Context& context);

}  // namespace trilace::scan
