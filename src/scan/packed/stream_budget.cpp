#include "scan/packed/stream_budget.h"

#include <algorithm>

#include "trilace/scan.h"

namespace trilace::scan {

void StreamBudget::earn(std::uint64_t bytes_searched) {
  // Deflate's greatest ratio is 1,032.
  constexpr std::uint64_t stream_allowance_per_byte = 1100;
  allowance_ += stream_allowance_per_byte * bytes_searched;
}

StreamBudget::Outcome StreamBudget::unpack(Unpacker& unpacker, Codec codec,
                                           std::span<const std::byte> bytes) {
  constexpr std::uint64_t largest_stream = std::uint64_t{64} << 20;
  // zstd may work through a whole block before it fails.
  constexpr std::uint64_t cost_of_failure = 128 << 10;
  constexpr Outcome spent{
      .refusal =
          "not opened, and later streams may not be either: too much data before it looks "
          "compressed; scan the rest apart"};
  if (allowance_ == 0) return spent;

  const auto packed = bytes.first(std::min(bytes.size(), largest_find));
  const std::uint64_t limit = std::min(largest_stream, allowance_);
  const Unpacking result = unpacker.unpack(codec, packed, static_cast<std::size_t>(limit));
  const bool is_whole = result == Unpacking::whole;
  allowance_ -= std::min(allowance_, unpacker.bytes().size() + unpacker.consumed() +
                                         (is_whole || codec != Codec::zstd ? 0 : cost_of_failure));
  if (result == Unpacking::not_built) {
    return {.refusal = "not opened: this trilace was built without libzstd"};
  }
  if (result == Unpacking::needs_room && limit < largest_stream) return spent;
  if (result == Unpacking::needs_room ||
      (result == Unpacking::needs_input && packed.size() == largest_find)) {
    return {.refusal =
                "not opened: a compressed stream is past the limits; cut it out, and scan that"};
  }
  return {is_whole};
}

}  // namespace trilace::scan
