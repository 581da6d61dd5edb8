#pragma once

#include <zlib.h>

#include <optional>

#include "scan/data.h"

namespace trilace::scan {

inline constexpr std::string_view gzip_mark = "\x1F\x8B\x08";
/// Added to the window's bits, it has zlib read gzip's header and check its trailer.
inline constexpr int gzip_framing = 16;

/// Inflates gzip members that follow one another. libarchive's own filter would check neither their
/// CRCs nor their lengths.
class GzipReader {
 public:
  explicit GzipReader(const Data& data);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  /// Fills the span, unless the stream ends or is damaged.
  std::size_t read(std::span<std::byte> to);
  const std::optional<std::string>& error() const { return error_; }
  /// How much of the data it has decoded.
  std::uint64_t consumed() const { return position_ - stream_.avail_in; }

 private:
  Result<void> step();

  const Data& data_;
  std::uint64_t position_ = 0;
  std::string block_;
  z_stream stream_{};
  bool is_over_ = false;
  std::optional<std::string> error_;
};

}  // namespace trilace::scan
