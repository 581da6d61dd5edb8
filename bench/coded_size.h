#pragma once

#include <cstdint>
#include <vector>

#include "jobs/coded_values.h"

namespace trilace::bench {

/// The bytes of a list and its vertices, numbered by first use, in meshoptimizer's own encoding of
/// EXT_meshopt_compression, after gzip.
double gzipped_size(std::vector<std::uint32_t> indices, const CodedValues& coded);

}  // namespace trilace::bench
