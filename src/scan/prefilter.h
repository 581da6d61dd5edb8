#pragma once

#include <cstddef>
#include <vector>

namespace trilace::scan {

/// So many bytes must follow an offset. Nothing shorter is a find, or holds one.
inline constexpr std::size_t signature_size = 20;

/// The offsets from `first` up to `last` at which a signature may be, in rising order.
std::vector<std::size_t> prefilter(const std::byte* bytes, std::size_t first, std::size_t last);

}  // namespace trilace::scan
