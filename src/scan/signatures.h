#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "scan/packed/unpacker.h"
#include "trilace/ps1_reading.h"

namespace trilace::scan {

struct Signature {
  std::size_t offset = 0;
  ps1::Format format = ps1::Format::tmd;
  /// Set for a compressed stream, which has no format.
  std::optional<Codec> codec = {};
};

/// The offsets from `first` up to `last` whose bytes could open a find or a compressed stream, in
/// rising order.
std::vector<Signature> find_signatures(std::span<const std::byte> bytes, std::size_t first,
                                       std::size_t last);

}  // namespace trilace::scan
