#include "scan/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <utility>

namespace trilace::scan {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t block_size = std::size_t{64} << 10;
constexpr std::size_t longest_member_name = 1024;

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
    PackingMark{0, "MSCF\0\0\0\0"sv},
    PackingMark{2, "-lh0-"},
    PackingMark{2, "-lh5-"},
    PackingMark{2, "-lh6-"},
    PackingMark{2, "-lh7-"},
    PackingMark{2, "-lhd-"},
    PackingMark{0, "\x1F\x8B\x08", Packing::compressed},
    PackingMark{4, "1AY&SY", Packing::compressed},
    PackingMark{0, "\xFD\x37zXZ\0"sv, Packing::compressed},
    PackingMark{0, "\x28\xB5\x2F\xFD", Packing::compressed},
    PackingMark{0, "\x04\x22\x4D\x18", Packing::compressed},
};

/// libarchive gives names in the thread's locale, and drops those that the locale cannot spell.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  locale_t before_;
};

std::string name_of_entry(archive_entry* entry) {
  const char* const stored = archive_entry_pathname(entry);
  std::string_view name = stored != nullptr ? stored : "";
  while (name.starts_with("./")) name.remove_prefix(2);
  return name.empty() ? "_" : std::string(name.substr(0, longest_member_name));
}

}  // namespace

std::optional<Packing> packing_of(std::string_view head) {
  for (const PackingMark& mark : packing_marks) {
    if (has_at(head, mark.offset, mark.bytes)) return mark.packing;
  }
  return std::nullopt;
}

Archive::Archive(const Data& data, Packing packing) : data_(data), block_(block_size) {
  bool has_members = packing == Packing::archive;
  if (!has_members) {
    open(false);
    std::string head(512, '\0');
    if (next()) read(std::as_writable_bytes(std::span(head)));
    has_members = has_at(head, tar_mark.offset, tar_mark.bytes);
  }
  open(has_members);
}

Archive::~Archive() { archive_read_free(reader_); }

void Archive::open(bool has_members) {
  archive_read_free(std::exchange(reader_, archive_read_new()));
  if (reader_ == nullptr) throw std::bad_alloc();
  has_members_ = has_members;
  position_ = 0;
  is_over_ = false;
  error_.reset();
  // Named one by one, since some of the other filters run programs.
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_filter_lz4}) {
    support(reader_);
  }
  if (has_members) {
    for (const auto support : {archive_read_support_format_tar, archive_read_support_format_zip,
                               archive_read_support_format_7zip, archive_read_support_format_rar,
                               archive_read_support_format_rar5, archive_read_support_format_cab,
                               archive_read_support_format_lha}) {
      support(reader_);
    }
  } else {
    archive_read_support_format_raw(reader_);
  }
  archive_read_set_callback_data(reader_, this);
  archive_read_set_read_callback(
      reader_, [](struct archive* reader, void* owner, const void** block) -> la_ssize_t {
        Archive& self = *static_cast<Archive*>(owner);
        const auto to =
            std::span(self.block_)
                .first(std::min<std::uint64_t>(block_size, self.data_.size() - self.position_));
        if (const Result<void> done = self.data_.read(self.position_, to); !done) {
          archive_set_error(reader, EIO, "%s", done.error().message.c_str());
          return ARCHIVE_FATAL;
        }
        self.position_ += to.size();
        *block = to.data();
        return static_cast<la_ssize_t>(to.size());
      });
  archive_read_set_seek_callback(
      reader_, [](struct archive*, void* owner, la_int64_t offset, int whence) -> la_int64_t {
        Archive& self = *static_cast<Archive*>(owner);
        const auto size = static_cast<la_int64_t>(self.data_.size());
        la_int64_t from = whence == SEEK_END ? size : 0;
        if (whence == SEEK_CUR) from = static_cast<la_int64_t>(self.position_);
        const la_int64_t to = from + std::clamp(offset, -from, size - from);
        self.position_ = static_cast<std::uint64_t>(to);
        return to;
      });
  const Utf8Locale locale;
  if (archive_read_open1(reader_) < ARCHIVE_WARN) note_failure(ARCHIVE_FATAL);
}

void Archive::note_failure(long status) {
  const char* const stated = archive_error_string(reader_);
  const std::string_view cause = stated != nullptr ? stated : "the data is damaged";
  error_ = "cannot unpack: " + std::string(cause.substr(0, cause.find('\n')));
  is_member_over_ = true;
  is_over_ = status == ARCHIVE_FATAL;
}

std::optional<ArchiveEntry> Archive::next() {
  const Utf8Locale locale;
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
    ArchiveEntry next{has_members_ ? name_of_entry(entry) : "", std::nullopt};
    if (archive_entry_size_is_set(entry) != 0) {
      next.size = static_cast<std::uint64_t>(archive_entry_size(entry));
    }
    return next;
  }
  return std::nullopt;
}

std::size_t Archive::read(std::span<std::byte> to) {
  std::size_t size = 0;
  while (size < to.size() && !is_member_over_) {
    // A block at a time, since a call that fails gives none of its bytes.
    const la_ssize_t count =
        archive_read_data(reader_, &to[size], std::min(block_size, to.size() - size));
    is_member_over_ = count == 0;
    if (count < 0) note_failure(count);
    if (count > 0) size += static_cast<std::size_t>(count);
  }
  return size;
}

bool Archive::has_other_data() const {
  return !has_members_ && !is_over_ &&
         static_cast<std::uint64_t>(archive_filter_bytes(reader_, -1)) < data_.size();
}

std::optional<std::string> Archive::take_error() { return std::exchange(error_, std::nullopt); }

}  // namespace trilace::scan
