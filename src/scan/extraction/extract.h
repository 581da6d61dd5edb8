#pragma once

#include "scan/extraction/catalog.h"

namespace trilace::scan {

/// Writes the files of each of the `listed` entries as one set, and notes them in its hit. Adds
/// its warnings and errors to `result`.
void extract_hits(Catalog& catalog, std::span<const std::size_t> listed, const ScanOptions& options,
                  const Context& context, ScanResult& result);

}  // namespace trilace::scan
