#include "scan/archive.h"

#include <algorithm>
#include <array>
#include <utility>

namespace trilace::scan {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t tar_header_size = 512;
constexpr std::string_view cabinet_mark = "MSCF\0\0\0\0"sv;

struct PackingMark {
  std::size_t offset;
  std::string_view bytes;
  Packing packing = Packing::archive;
};

// libarchive's own guesses are too eager for game data: to it, an ISO's leading zeros are a tar.
constexpr PackingMark tar_mark{257, "ustar"};
constexpr std::array packing_marks{
    tar_mark,
    PackingMark{0, "PK\3\4"},
    PackingMark{0, "7z\xBC\xAF\x27\x1C"},
    PackingMark{0, "Rar!\x1A\x07"},
    PackingMark{0, cabinet_mark},
    PackingMark{2, "-lh0-"},
    PackingMark{2, "-lh5-"},
    PackingMark{2, "-lh6-"},
    PackingMark{2, "-lh7-"},
    PackingMark{2, "-lhd-"},
    PackingMark{0, gzip_mark, Packing::compressed},
    PackingMark{4, "1AY&SY", Packing::compressed},
    PackingMark{0, "\xFD\x37zXZ\0"sv, Packing::compressed},
    PackingMark{0, "\x28\xB5\x2F\xFD", Packing::compressed},
    PackingMark{0, "\x04\x22\x4D\x18", Packing::compressed},
};

bool opens_with(const Data& data, std::string_view mark) {
  const Result<std::string> head = data.bytes_at(0, mark.size());
  return head && *head == mark;
}

}  // namespace

std::optional<Packing> packing_of(std::string_view head) {
  for (const PackingMark& mark : packing_marks) {
    if (has_at(head, mark.offset, mark.bytes)) return mark.packing;
  }
  return std::nullopt;
}

Archive::Archive(const Data& data, Packing packing) : data_(data) {
  if (packing == Packing::archive) {
    is_cabinet_ = opens_with(data, cabinet_mark);
    members_.emplace(data, packing);
    return;
  }
  if (opens_with(data, gzip_mark)) {
    gzip_.emplace(data);
  } else if (filter_.emplace(data, packing).is_unfiltered()) {
    filter_.reset();
    stream_error_ = "the compressed stream's header is damaged";
    return;
  } else {
    filter_->next();
  }
  head_.resize(tar_header_size);
  head_.resize(decompress(std::as_writable_bytes(std::span(head_))));
  // Three bytes may open other data by chance.
  is_stream_ = !gzip_ || !head_.empty() || !stream_error_;
  if (has_at(head_, tar_mark.offset, tar_mark.bytes)) {
    members_.emplace([this](std::span<std::byte> to) { return read_stream(to); });
  }
}

std::size_t Archive::decompress(std::span<std::byte> to) {
  if (is_damaged_throughout_ || (!gzip_ && !filter_)) return 0;
  const std::size_t size = gzip_ ? gzip_->read(to) : filter_->read(to);
  stream_error_ = gzip_ ? gzip_->error() : filter_->take_error();
  is_damaged_throughout_ = stream_error_.has_value();
  return size;
}

std::size_t Archive::read_stream(std::span<std::byte> to) {
  const std::size_t size = std::min(head_.size(), to.size());
  std::copy_n(bytes_of(head_).data(), size, to.data());
  head_.erase(0, size);
  return size + decompress(to.subspan(size));
}

std::optional<ArchiveEntry> Archive::next() {
  if (is_damaged_throughout_) return std::nullopt;
  std::optional<ArchiveEntry> entry;
  if (members_) {
    entry = members_->next();
  } else if (is_stream_ && !has_given_member_) {
    entry.emplace();
  }
  has_given_member_ = has_given_member_ || entry;
  return entry;
}

std::size_t Archive::read(std::span<std::byte> to) {
  return members_ ? members_->read(to) : read_stream(to);
}

std::optional<std::string> Archive::take_error() {
  std::optional<std::string> cause = members_ ? members_->take_error() : std::nullopt;
  if (cause && is_cabinet_ && has_given_member_) is_damaged_throughout_ = true;
  // If the compressed stream is damaged, the tar reader's error is only a symptom.
  if (stream_error_) cause = std::exchange(stream_error_, std::nullopt);
  if (cause) cause->insert(0, "cannot unpack: ");
  return cause;
}

std::optional<std::uint64_t> Archive::other_data_at() const {
  if (!is_stream_) return has_given_member_ ? std::nullopt : std::optional<std::uint64_t>(0);
  const std::uint64_t inflated = gzip_ ? gzip_->consumed() : 0;
  const std::uint64_t consumed = filter_ ? filter_->consumed() : inflated;
  if (is_damaged_throughout_ || consumed >= data_.size()) return std::nullopt;
  return consumed;
}

}  // namespace trilace::scan
