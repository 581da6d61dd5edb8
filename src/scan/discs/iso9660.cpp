// Directories as in ECMA-119, with the CD-XA attributes that PlayStation discs add to each record.

#include "scan/discs/iso9660.h"

#include <fmt/core.h>

#include <deque>
#include <set>
#include <tuple>

#include "core/byte_reader.h"

namespace trilace::scan {
namespace {

constexpr std::uint64_t first_descriptor_at = std::uint64_t{16} * sector_data_size;
constexpr std::size_t longest_disc_path = 1024;
constexpr std::size_t most_records = 250'000;
constexpr std::size_t most_disc_errors = 20;
/// Directory records may alias the same sectors, and each alias costs another search.
constexpr std::uint64_t most_times_named = 4;

struct Record {
  /// From the sector that the file system calls 0.
  Range range;
  std::string name;
  bool is_directory = false;
  bool is_continued = false;
  /// Sound or video, whose size and place are often not to be trusted.
  bool is_stream = false;
};

/// `bytes` starts with the record's length.
std::optional<Record> parse_record(std::string_view bytes) {
  constexpr std::size_t name_at = 33;
  if (bytes.size() <= name_at) return std::nullopt;
  const auto byte = [&](std::size_t at) { return load<std::uint8_t>(&bytes[at]); };
  const std::size_t name_end = name_at + byte(32);
  if (byte(0) > bytes.size() || name_end == name_at || name_end > byte(0)) return std::nullopt;

  const std::uint64_t sector = std::uint64_t{load<std::uint32_t>(&bytes[2])} + byte(1);
  std::string_view name = bytes.substr(name_at, name_end - name_at);
  name = name.substr(0, name.rfind(';'));
  if (name.ends_with('.')) name.remove_suffix(1);
  const std::size_t extra = name_end + (name_end % 2);
  return Record{.range = {sector * sector_data_size, load<std::uint32_t>(&bytes[10])},
                .name = name.empty() ? "_" : std::string(name),
                .is_directory = (byte(25) & 0x02) != 0,
                .is_continued = (byte(25) & 0x80) != 0,
                .is_stream = has_at(bytes.substr(0, byte(0)), extra + 6, "XA") &&
                             (byte(extra + 4) & 0x70) != 0};
}

class DiscLister {
 public:
  DiscLister(const Disc& disc, const Location& place, Findings& findings)
      : disc_(disc), place_(place), findings_(findings) {}

  void read_file_system(std::uint64_t track_start, std::uint64_t disc_start) {
    const std::optional<Record> root = root_record(track_start);
    if (!root) return;
    // A later session numbers its sectors from the start of the disc; an image of its own, from 0.
    const std::optional<Record> itself = parse_record(sector_at(track_start + root->range.start));
    origin_ = itself && itself->range.start == root->range.start ? track_start : disc_start;
    descriptor_at_ = track_start + first_descriptor_at;
    add_record(*root, "");
    for (; !directories_.empty(); directories_.pop_front()) read_directory(directories_.front());
  }

  std::vector<DiscFile> take_files() { return std::move(files_); }

 private:
  void fail(const std::string& path, std::string_view cause) {
    if (++errors_ <= most_disc_errors) {
      findings_.fail(path.empty() ? place_ : place_.inside(path), cause);
    } else if (errors_ == most_disc_errors + 1) {
      findings_.fail(place_, "more records are damaged than are listed here");
    }
  }

  std::string sector_at(std::uint64_t offset) {
    Result<std::string> bytes = disc_.bytes_at(offset, sector_data_size);
    if (!bytes) fail("", bytes.error().message);
    return bytes ? *std::move(bytes) : "";
  }

  std::optional<Record> root_record(std::uint64_t track_start) {
    constexpr std::size_t root_at = 156;
    for (std::uint64_t at = track_start + first_descriptor_at;; at += sector_data_size) {
      const std::string sector = sector_at(at);
      if (!has_at(sector, 1, "CD001") || sector[0] == '\xFF') return std::nullopt;
      if (sector[0] != 1) continue;
      std::optional<Record> root = parse_record(sector.substr(std::min(sector.size(), root_at)));
      if (root && root->is_directory) return root;
      fail("",
           fmt::format("sector {}: the root directory's record is damaged", at / sector_data_size));
      return std::nullopt;
    }
  }

  /// No sector is read twice, which ends loops and keeps the work linear.
  void read_directory(const DiscFile& directory) {
    const Range& range = directory.ranges[0];
    for (std::uint64_t at = range.start; at < range.end(); at += sector_data_size) {
      const auto fail_here = [&](std::string_view cause) {
        fail(directory.path, fmt::format("sector {}: {}", at / sector_data_size, cause));
      };
      if (!seen_sectors_.insert(at).second) return fail_here("the directories form a loop");
      const std::string sector = sector_at(at);
      if (at == range.start && sector.starts_with('\0')) return fail_here("no directory is there");
      for (std::string_view rest = sector; !rest.empty() && rest[0] != 0;
           rest.remove_prefix(load<std::uint8_t>(rest.data()))) {
        const std::optional<Record> record = parse_record(rest);
        if (!record) return fail_here("a directory record is damaged");
        if (++records_ > most_records) {
          return fail_here(fmt::format("the disc has over {} records", most_records));
        }
        const bool is_self_or_parent = record->name.size() == 1 && (record->name[0] & 0xFE) == 0;
        if (is_self_or_parent) continue;
        add_record(*record, directory.path + (directory.path.empty() ? "" : "/") + record->name);
      }
    }
  }

  void add_record(const Record& record, const std::string& path) {
    const bool continues = std::exchange(is_continued_, false) && files_.back().path == path;
    Range range{origin_ + record.range.start, record.range.size};
    if (range.size == 0) return;
    if (path.size() > longest_disc_path) {
      return fail("", fmt::format("a path is over {} bytes long", longest_disc_path));
    }
    if (range.end() > disc_.size()) {
      if (!record.is_stream) {
        fail(path, fmt::format("sector {}: its {} bytes run past the end of the disc",
                               range.start / sector_data_size, range.size));
      }
      if (range.start >= disc_.size()) return;
      range.size = disc_.size() - range.start;
      if (record.is_directory) range.size = std::min<std::uint64_t>(range.size, sector_data_size);
    }
    if (record.is_directory) return directories_.push_back({path, {range}});
    // A record of the whole disc would have it opened again, and again.
    if (range.start <= descriptor_at_ && descriptor_at_ < range.end()) return;
    if (named_bytes_ + range.size > most_times_named * disc_.size()) {
      return fail(path, "too many records name the same sectors");
    }
    named_bytes_ += range.size;
    if (!continues) files_.push_back({path, {}});
    files_.back().ranges.push_back(range);
    is_continued_ = record.is_continued;
  }

  const Disc& disc_;
  const Location& place_;
  Findings& findings_;
  std::uint64_t origin_ = 0;
  std::uint64_t descriptor_at_ = 0;
  std::deque<DiscFile> directories_;
  std::set<std::uint64_t> seen_sectors_;
  std::vector<DiscFile> files_;
  bool is_continued_ = false;
  std::uint64_t named_bytes_ = 0;
  std::size_t records_ = 0;
  std::size_t errors_ = 0;
};

/// What the tracks hold and the files do not. It runs on from one track into the next.
std::vector<Range> unnamed_ranges(std::span<const Range> tracks, std::span<const DiscFile> files) {
  std::vector<Range> taken;
  std::uint64_t position = 0;
  for (const Range& track : tracks) {
    if (track.start > position) taken.push_back({position, track.start - position});
    position = track.end();
  }
  const std::uint64_t end = std::exchange(position, 0);
  taken.push_back({end, 0});
  for (const DiscFile& file : files) std::ranges::copy(file.ranges, std::back_inserter(taken));
  std::ranges::sort(taken);

  std::vector<Range> unnamed;
  for (const Range& range : taken) {
    if (position < range.start && position < end) {
      unnamed.push_back({position, range.start - position});
    }
    position = std::max(position, range.end());
  }
  return unnamed;
}

}  // namespace

std::vector<DiscFile> list_disc(const Disc& disc, const Location& place, Findings& findings) {
  const std::vector<Range> tracks = disc.data_ranges();
  DiscLister lister(disc, place, findings);
  for (const Range& track : tracks) lister.read_file_system(track.start, tracks[0].start);
  std::vector<DiscFile> files = lister.take_files();
  for (const Range& range : unnamed_ranges(tracks, files)) files.push_back({"", {range}});
  std::ranges::sort(files, {},
                    [](const DiscFile& file) { return std::tie(file.ranges, file.path); });
  return files;
}

}  // namespace trilace::scan
