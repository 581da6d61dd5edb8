#include "scan/discs/disc.h"

#include <fmt/core.h>

#include <bit>

#include "core/try.h"

namespace trilace::scan {
namespace {

constexpr std::uint32_t raw_size_with_subchannels = 2448;
constexpr std::size_t sector_header_size = 16;

/// The payload of a raw sector. Empty for XA audio and video (form 2).
std::string_view user_data_of(std::string_view sector, std::uint32_t sector_size) {
  if (sector.size() < sector_header_size + subheader_size) return {};
  if (sector_size != headless_size) {
    if (!sector.starts_with(sector_sync)) return {};
    const bool is_mode_1 = sector[sector_header_size - 1] == 1;
    sector.remove_prefix(sector_header_size);
    if (is_mode_1) return sector.substr(0, sector_data_size);
  }
  const bool is_form_2 = (sector[2] & 0x20) != 0;
  return is_form_2 ? "" : sector.substr(subheader_size, sector_data_size);
}

/// An image that is cut short ends with a part of a sector.
std::uint64_t user_size_of(std::uint64_t stored_size, std::uint32_t sector_size) {
  if (sector_size == sector_data_size) return stored_size;
  const std::size_t before =
      subheader_size + (sector_size == headless_size ? 0 : sector_header_size);
  const std::uint64_t part =
      std::clamp<std::uint64_t>(stored_size % sector_size, before, before + sector_data_size);
  return (stored_size / sector_size * sector_data_size) + part - before;
}

/// Sectors with no sync show only by their subheaders, whose two halves are the same. The first two
/// must be of data, video or sound, and must not recur sooner, as they would in a table or a fill.
bool has_bare_sectors(std::string_view head) {
  constexpr std::size_t half = subheader_size / 2;
  std::size_t sectors = 0;
  for (std::size_t at = 0; at + subheader_size <= head.size(); at += headless_size) {
    const std::string_view subheader = head.substr(at, subheader_size);
    if (subheader.substr(0, half) != subheader.substr(half)) return false;
    if (++sectors > 2) continue;
    const bool recurs =
        head.substr(at + 1, sector_data_size).find(subheader) != std::string_view::npos;
    if (recurs || !std::has_single_bit(static_cast<std::uint8_t>(subheader[2]) & 0x0EU))
      return false;
  }
  return sectors >= 2;
}

}  // namespace

std::optional<std::uint32_t> stored_sector_size(std::string_view head) {
  constexpr std::size_t volume_sector = 16;
  for (const std::uint32_t size : {raw_size, raw_size_with_subchannels}) {
    const auto has_sync = [&](std::size_t sector) {
      return has_at(head, sector * size, sector_sync);
    };
    if ((has_sync(0) || has_sync(volume_sector)) &&
        (has_sync(1) || has_sync(volume_sector - 1) || head.size() == size)) {
      return size;
    }
  }
  if (has_at(head, (volume_sector * sector_data_size) + 1, "CD001")) return sector_data_size;
  if (has_at(head, (volume_sector * headless_size) + subheader_size + 1, "CD001") ||
      has_bare_sectors(head)) {
    return headless_size;
  }
  return std::nullopt;
}

Disc::Disc(SharedData image, std::uint32_t sector_size) {
  add_run(std::move(image), sector_size, true);
}

Disc::Disc(const CueSheet& sheet, const std::function<SharedData(std::size_t)>& open,
           const Location& place, Findings& findings) {
  for (std::size_t i = 0; i < sheet.files.size(); ++i) {
    if (const SharedData data = open(i)) add_file(sheet.files[i], data, place, findings);
  }
}

void Disc::add_file(const CueFile& file, const SharedData& data, const Location& place,
                    Findings& findings) {
  std::uint64_t start = 0;
  for (std::size_t i = 0; i < file.runs.size(); ++i) {
    const CueRun& run = file.runs[i];
    const auto fail = [&](std::string_view cause) {
      findings.fail(place, fmt::format("line {}: {}: {}", run.line, file.name, cause));
    };
    if (start >= data->size()) return fail("the file ends before this track");
    std::uint32_t sector_size = run.sector_size;
    if (run.is_data) {
      const Result<std::string> head = data->bytes_at(start, disc_head_size);
      if (!head) return fail(head.error().message);
      // Cue sheets are often copied from another disc, so the sectors' own headers take precedence.
      const std::optional<std::uint32_t> seen = stored_sector_size(*head);
      sector_size = seen.value_or(sector_size);
      if (!seen && sector_size == raw_size && !run.is_gap && !head->starts_with(sector_sync)) {
        fail("the track does not start with a sector of 2352 bytes");
      }
    }
    std::uint64_t size = data->size() - start;
    if (i + 1 < file.runs.size()) {
      const std::uint64_t sectors = file.runs[i + 1].first_sector - run.first_sector;
      size = std::min(size, sectors * sector_size);
    }
    size_ += std::uint64_t{run.left_out} * sector_data_size;
    add_run(joined_ranges(data, {{start, size}}), sector_size, run.is_data);
    start += size;
  }
}

void Disc::add_run(SharedData stored, std::uint32_t sector_size, bool is_data) {
  const std::uint64_t start = (size_ + sector_data_size - 1) / sector_data_size * sector_data_size;
  const Range range{start, user_size_of(stored->size(), sector_size)};
  if (is_data && range.size > 0) tracks_.push_back({range, std::move(stored), sector_size});
  size_ = range.end();
}

std::vector<Range> Disc::data_ranges() const {
  std::vector<Range> ranges(tracks_.size());
  std::ranges::transform(tracks_, ranges.begin(), &Track::range);
  return ranges;
}

Result<void> Disc::read(std::uint64_t offset, std::span<std::byte> to) const {
  const std::uint64_t end = offset + to.size();
  std::size_t done = 0;
  for (const Track& track : tracks_) {
    const std::uint64_t first = std::max(offset, track.range.start);
    const std::uint64_t last = std::min(end, track.range.end());
    if (first >= last) continue;
    std::ranges::fill(to.first(first - offset).subspan(done), std::byte{0});
    TRILACE_CHECK(track.read(first - track.range.start, to.subspan(first - offset, last - first)));
    done = last - offset;
  }
  std::ranges::fill(to.subspan(done), std::byte{0});
  return {};
}

Result<void> Disc::Track::read(std::uint64_t offset, std::span<std::byte> to) const {
  if (sector_size == sector_data_size) return stored->read(offset, to);
  // Few enough to stay in the processor's cache.
  constexpr std::size_t sectors_at_once = 32;
  std::array<char, sectors_at_once * raw_size_with_subchannels> buffer;
  std::string_view sectors;
  while (!to.empty()) {
    const std::size_t skipped = offset % sector_data_size;
    if (sectors.empty()) {
      const std::uint64_t start = offset / sector_data_size * sector_size;
      const std::size_t count = std::min(
          sectors_at_once, (skipped + to.size() + sector_data_size - 1) / sector_data_size);
      const auto filled = std::span(buffer).first(
          std::min<std::uint64_t>(count * sector_size, stored->size() - start));
      TRILACE_CHECK(stored->read(start, std::as_writable_bytes(filled)));
      sectors = {filled.data(), filled.size()};
    }
    const std::string_view sector = sectors.substr(0, sector_size);
    const std::string_view user_data = user_data_of(sector, sector_size);
    const auto part = to.first(std::min(to.size(), sector_data_size - skipped));
    if (user_data.empty()) {
      std::ranges::fill(part, std::byte{0});
    } else {
      std::copy_n(bytes_of(user_data).data() + skipped, part.size(), part.data());
    }
    sectors.remove_prefix(sector.size());
    offset += part.size();
    to = to.subspan(part.size());
  }
  return {};
}

}  // namespace trilace::scan
