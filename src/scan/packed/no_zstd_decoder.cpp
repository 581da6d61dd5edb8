// Stands in for zstd_decoder.cpp in a build without libzstd.

#include "scan/packed/unpacker.h"

namespace trilace::scan {

void ZstdDecoder::start() { context_.reset(); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
Unpacking ZstdDecoder::decode(std::span<const std::byte>& /*from*/, std::span<std::byte>& /*to*/) {
  return Unpacking::not_built;
}

}  // namespace trilace::scan
