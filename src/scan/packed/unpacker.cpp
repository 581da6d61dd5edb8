#include "scan/packed/unpacker.h"

#include <algorithm>
#include <array>
#include <limits>
#include <new>

#include "core/byte_reader.h"
#include "scan/gzip_reader.h"

namespace trilace::scan {

std::string_view name_of(Codec codec) {
  return std::array{"gzip", "zlib", "zstd"}[static_cast<std::size_t>(codec)];
}

std::optional<Codec> codec_opened_by(const std::byte* bytes) {
  const auto word = load<std::uint32_t>(bytes);
  if (word == 0xFD2FB528) return Codec::zstd;
  if ((word & 0xE0FFFFFF) == 0x088B1F) return Codec::gzip;
  // Deflate with the usual window, no dictionary, and the header's own check.
  const std::uint32_t flags = word >> 8 & 0xFF;
  if ((word & 0x20FF) == 0x78 && (0x7800 + flags) % 31 == 0) return Codec::zlib;
  return std::nullopt;
}

Unpacker::~Unpacker() {
  if (deflate_) inflateEnd(&*deflate_);
}

void Unpacker::start(Codec codec) {
  if (codec == Codec::zstd) return zstd_.start();
  const int bits = MAX_WBITS + (codec == Codec::gzip ? gzip_framing : 0);
  const int status =
      deflate_ ? inflateReset2(&*deflate_, bits) : inflateInit2(&deflate_.emplace(), bits);
  if (status != Z_OK) throw std::bad_alloc();
}

Unpacking Unpacker::inflate_some(std::span<const std::byte>& from, std::span<std::byte>& to) {
  constexpr std::size_t most = std::numeric_limits<uInt>::max();
  z_stream& stream = deflate_.value();
  const auto input = static_cast<uInt>(std::min(from.size(), most));
  const auto room = static_cast<uInt>(std::min(to.size(), most));
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(from.data()));
  stream.avail_in = input;
  stream.next_out = reinterpret_cast<Bytef*>(to.data());
  stream.avail_out = room;
  const int status = inflate(&stream, Z_NO_FLUSH);
  from = from.subspan(input - stream.avail_in);
  to = to.subspan(room - stream.avail_out);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_STREAM_END) return Unpacking::whole;
  if (status != Z_OK && status != Z_BUF_ERROR) return Unpacking::damaged;
  return to.empty() ? Unpacking::needs_room : Unpacking::needs_input;
}

void Unpacker::grow(std::size_t capacity) {
  auto larger = std::make_unique_for_overwrite<std::byte[]>(capacity);
  std::copy_n(buffer_.get(), size_, larger.get());
  buffer_ = std::move(larger);
  capacity_ = capacity;
}

Unpacking Unpacker::unpack(Codec codec, std::span<const std::byte> packed, std::size_t limit) {
  constexpr std::size_t least_capacity = std::size_t{64} << 10;
  start(codec);
  std::span<const std::byte> unread = packed;
  Unpacking state = Unpacking::needs_room;
  // One byte more tells a stream that just fits from one that does not.
  for (size_ = 0; state == Unpacking::needs_room && size_ <= limit;) {
    if (size_ == capacity_) grow(std::min(std::max(4 * capacity_, least_capacity), limit + 1));
    const std::size_t end = std::min(capacity_, limit + 1);
    std::span<std::byte> room(buffer_.get() + size_, end - size_);
    state = codec == Codec::zstd ? zstd_.decode(unread, room) : inflate_some(unread, room);
    size_ = end - room.size();
  }
  consumed_ = packed.size() - unread.size();
  return size_ > limit && state == Unpacking::whole ? Unpacking::needs_room : state;
}

}  // namespace trilace::scan
