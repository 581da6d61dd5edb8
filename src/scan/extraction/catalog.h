#pragma once

#include <string>
#include <vector>

#include "ps1/format_table.h"
#include "scan/extraction/neighbors.h"
#include "trilace/scan.h"

namespace trilace::scan {

/// All that a scan has found, listed or not, with its bytes.
struct Catalog {
  struct Entry {
    ScanHit hit;
    std::uint64_t stored_at = 0;
    std::uint64_t digest = 0;
    /// As `Location::scope`.
    std::string scope = {};
    /// From the output folder, with no extension.
    std::filesystem::path stem = {};
  };

  ps1::Content content_of(std::size_t index) const {
    return ps1::info_of(entries[index].hit.format).content;
  }
  Result<std::string> load(std::size_t index) const {
    return store->bytes_at(entries[index].stored_at, entries[index].hit.length);
  }

  std::vector<Entry> entries;
  /// The rest are there only if there is a store. There is an address for each entry.
  std::shared_ptr<Spool> store;
  std::vector<Address> addresses;
  /// Every file that was searched.
  std::vector<std::filesystem::path> inputs;
};

}  // namespace trilace::scan
