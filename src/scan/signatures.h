#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "trilace/ps1_reading.h"

namespace trilace::scan {

struct Signature {
  std::size_t offset = 0;
  ps1::Format format = ps1::Format::tmd;
};

/// The offsets from `first` up to `last` whose eight bytes could open a find, in rising order.
std::vector<Signature> find_signatures(std::span<const std::byte> bytes, std::size_t first,
                                       std::size_t last);

}  // namespace trilace::scan
