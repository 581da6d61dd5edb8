#include "scan/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "core/try.h"
#include "os/system.h"
#include "os/text.h"

namespace trilace::scan {
namespace {

constexpr std::size_t read_size = std::size_t{64} << 10;
constexpr std::size_t longest_member_name = 1024;

std::string name_of_entry(archive_entry* entry) {
  const char* const stored = archive_entry_pathname(entry);
  std::string_view name = stored != nullptr ? stored : "";
  while (name.starts_with("./")) name.remove_prefix(2);
  return name.empty() ? "_" : std::string(name.substr(0, longest_member_name));
}

}  // namespace

ArchiveReader::ArchiveReader(const Data& data, Packing packing) : data_(&data) {
  const Result<std::string> head = data.bytes_at(0, rar4_mark.size());
  if (head && *head == rar4_mark) rar_headers_.emplace(data);
  open(packing);
}

ArchiveReader::ArchiveReader(Stream tar) : stream_(std::move(tar)) { open(Packing::archive); }

ArchiveReader::~ArchiveReader() { archive_read_free(reader_); }

Result<std::size_t> ArchiveReader::read_block() {
  if (data_ == nullptr) return stream_(block_);
  const std::size_t size = std::min<std::uint64_t>(read_size, data_->size() - position_);
  TRILACE_CHECK(data_->read(position_, std::span(block_).first(size)));
  position_ += size;
  return size;
}

void ArchiveReader::open(Packing packing) {
  block_.resize(read_size);
  reader_ = archive_read_new();
  if (reader_ == nullptr) throw std::bad_alloc();
  if (data_ == nullptr) {
    archive_read_support_format_tar(reader_);
  } else if (packing == Packing::archive) {
    for (const auto support : {archive_read_support_format_tar, archive_read_support_format_zip,
                               archive_read_support_format_7zip, archive_read_support_format_rar,
                               archive_read_support_format_rar5, archive_read_support_format_cab,
                               archive_read_support_format_lha}) {
      support(reader_);
    }
  } else {
    // Named one by one, since some of the other filters run programs.
    for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                               archive_read_support_filter_zstd, archive_read_support_filter_lz4,
                               archive_read_support_format_raw}) {
      support(reader_);
    }
  }
  // On Windows, libarchive takes a tar's names to be in the console's code page.
  if (io::is_windows) {
    archive_read_set_format_option(reader_, "tar", "hdrcharset", "UTF-8");
  }
  archive_read_set_callback_data(reader_, this);
  archive_read_set_read_callback(
      reader_, [](struct archive* reader, void* owner, const void** block) -> la_ssize_t {
        ArchiveReader& self = *static_cast<ArchiveReader*>(owner);
        const Result<std::size_t> size = self.read_block();
        *block = self.block_.data();
        if (size) return static_cast<la_ssize_t>(*size);
        archive_set_error(reader, EIO, "%s", size.error().message.c_str());
        return ARCHIVE_FATAL;
      });
  const auto seek = [](struct archive*, void* owner, la_int64_t offset, int whence) -> la_int64_t {
    ArchiveReader& self = *static_cast<ArchiveReader*>(owner);
    const auto size = static_cast<la_int64_t>(self.data_->size());
    la_int64_t from = whence == SEEK_END ? size : 0;
    if (whence == SEEK_CUR) from = static_cast<la_int64_t>(self.position_);
    const la_int64_t to = from + std::clamp(offset, -from, size - from);
    self.position_ = static_cast<std::uint64_t>(to);
    return to;
  };
  if (data_ != nullptr) archive_read_set_seek_callback(reader_, seek);
  // libarchive gives names in the thread's locale, and drops those that the locale cannot spell.
  const io::Utf8Locale locale;
  if (archive_read_open1(reader_) < ARCHIVE_WARN) note_failure(ARCHIVE_FATAL);
}

void ArchiveReader::note_failure(int status) {
  const char* const stated = archive_error_string(reader_);
  const std::string_view cause = stated != nullptr ? stated : "the data is damaged";
  error_ = cause.substr(0, cause.find('\n'));
  is_member_over_ = true;
  is_over_ = status == ARCHIVE_FATAL;
}

std::optional<ArchiveEntry> ArchiveReader::next() {
  const io::Utf8Locale locale;
  while (!is_over_) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader_, &entry);
    if (status == ARCHIVE_EOF) break;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
      // After a damaged tar header the next block is tried, which may be a sound header.
      note_failure(status == ARCHIVE_RETRY ? ARCHIVE_RETRY : ARCHIVE_FATAL);
      continue;
    }
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    is_member_over_ = false;
    // A link's target has been read with its header.
    const bool is_checked_here = rar_headers_ && archive_entry_filetype(entry) == AE_IFREG;
    expected_crc_ = is_checked_here ? rar_headers_->stored_crc(consumed()) : std::nullopt;
    crc_ = 0;
    ArchiveEntry next{name_of_entry(entry), std::nullopt};
    if (archive_entry_size_is_set(entry) != 0) {
      next.size = static_cast<std::uint64_t>(archive_entry_size(entry));
    }
    return next;
  }
  return std::nullopt;
}

std::size_t ArchiveReader::read(std::span<std::byte> to) {
  std::size_t size = 0;
  while (size < to.size() && !is_member_over_) {
    // A block at a time, since a call that fails gives none of its bytes.
    const la_ssize_t count =
        archive_read_data(reader_, &to[size], std::min(read_size, to.size() - size));
    is_member_over_ = count == 0;
    if (count < 0) note_failure(static_cast<int>(count));
    if (count > 0 && expected_crc_) {
      crc_ = crc32(crc_, reinterpret_cast<const Bytef*>(&to[size]), static_cast<uInt>(count));
    }
    if (count > 0) size += static_cast<std::size_t>(count);
    if (count == 0 && expected_crc_ && *expected_crc_ != crc_) error_ = "its CRC is wrong";
  }
  return size;
}

std::optional<std::string> ArchiveReader::take_error() {
  return std::exchange(error_, std::nullopt);
}

std::uint64_t ArchiveReader::consumed() const {
  return static_cast<std::uint64_t>(archive_filter_bytes(reader_, -1));
}

bool ArchiveReader::is_unfiltered() const { return !is_over_ && archive_filter_count(reader_) < 2; }

}  // namespace trilace::scan
