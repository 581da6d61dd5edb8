#include "scan/gzip_reader.h"

#include <algorithm>
#include <limits>
#include <new>

#include "core/try.h"

namespace trilace::scan {
namespace {

constexpr std::size_t gzip_block_size = std::size_t{64} << 10;

Error gzip_failure(std::string_view cause) {
  if (cause == "incorrect data check") cause = "its CRC is wrong";
  if (cause == "incorrect length check") cause = "its length is wrong";
  return {ErrorKind::bad_input, "the gzip stream is damaged: " + std::string(cause)};
}

}  // namespace

GzipReader::GzipReader(const Data& data) : data_(data) {
  if (inflateInit2(&stream_, gzip_framing + MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

GzipReader::~GzipReader() { inflateEnd(&stream_); }

std::size_t GzipReader::read(std::span<std::byte> to) {
  std::size_t size = 0;
  while (size < to.size() && !is_over_) {
    const auto room = static_cast<uInt>(
        std::min<std::size_t>(to.size() - size, std::numeric_limits<uInt>::max()));
    stream_.next_out = reinterpret_cast<Bytef*>(&to[size]);
    stream_.avail_out = room;
    if (const Result<void> done = step(); !done) {
      error_ = done.error().message;
      is_over_ = true;
    }
    size += room - stream_.avail_out;
  }
  return size;
}

Result<void> GzipReader::step() {
  if (stream_.avail_in == 0 && position_ < data_.size()) {
    TRILACE_TRY(block_, data_.bytes_at(position_, gzip_block_size));
    position_ += block_.size();
    stream_.next_in = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_in = static_cast<uInt>(block_.size());
  }
  const int status = inflate(&stream_, Z_NO_FLUSH);
  if (status == Z_OK) return {};
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_BUF_ERROR) return gzip_failure("it is cut short");
  if (status != Z_STREAM_END) return gzip_failure(stream_.msg != nullptr ? stream_.msg : "");
  TRILACE_TRY(const std::string next, data_.bytes_at(consumed(), gzip_mark.size()));
  is_over_ = next.empty() || !gzip_mark.starts_with(next);
  inflateReset(&stream_);
  return {};
}

}  // namespace trilace::scan
