#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "scan/packed/unpacker.h"

namespace trilace::scan {

/// Bounds the work on one search's compressed streams by the size of its data.
class StreamBudget {
 public:
  struct Outcome {
    /// The unpacker then holds the stream's bytes.
    bool is_whole = false;
    /// For the user, where what may be a sound stream was not opened.
    std::string_view refusal = {};
  };

  void earn(std::uint64_t bytes_searched);

  /// `bytes` start with what may be a stream.
  Outcome unpack(Unpacker& unpacker, Codec codec, std::span<const std::byte> bytes);

 private:
  std::uint64_t allowance_ = std::uint64_t{16} << 20;
};

}  // namespace trilace::scan
