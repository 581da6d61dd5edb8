// Unpacks a gzip, zlib or zstd stream that starts other bytes, with nothing to say where it ends.

#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "scan/packed/codec.h"

namespace trilace::scan {

enum class Unpacking : std::uint8_t {
  whole,
  needs_input,
  needs_room,
  damaged,
  not_built,  ///< trilace was built without the codec.
};

/// Decodes one zstd frame, in steps.
class ZstdDecoder {
 public:
  void start();
  /// Moves the starts of both spans past what it has used.
  Unpacking decode(std::span<const std::byte>& from, std::span<std::byte>& to);

 private:
  std::shared_ptr<void> context_;
};

/// It keeps its memory from one stream to the next, since most fail within a few bytes.
class Unpacker {
 public:
  Unpacker() = default;
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  ~Unpacker();

  /// Gives `needs_room` if the stream holds over `limit` bytes.
  Unpacking unpack(Codec codec, std::span<const std::byte> packed, std::size_t limit);

  /// Of the last stream: what it has given, and how much of it was read.
  std::span<const std::byte> bytes() const { return {buffer_.get(), size_}; }
  std::size_t consumed() const { return consumed_; }

 private:
  void start(Codec codec);
  Unpacking inflate_some(std::span<const std::byte>& from, std::span<std::byte>& to);
  void grow(std::size_t capacity);

  std::optional<z_stream> deflate_;
  ZstdDecoder zstd_;
  std::unique_ptr<std::byte[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  std::size_t consumed_ = 0;
};

}  // namespace trilace::scan
