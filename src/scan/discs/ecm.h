// ECM is a raw disc image without the bytes that error correction can work out again.

#pragma once

#include "scan/data.h"

namespace trilace::scan {

inline constexpr std::string_view ecm_mark{"ECM\0", 4};

/// The raw image, in a temporary file. Its error correction is left as zeros, since no scan reads
/// it, and so the checksum that ends the file is not checked.
Result<SharedData> unpack_ecm(const Data& packed, Files& files, const Context& context);

}  // namespace trilace::scan
