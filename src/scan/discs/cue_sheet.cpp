#include "scan/discs/cue_sheet.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <utility>

#include "core/try.h"
#include "formats/common/source.h"
#include "formats/common/text_cursor.h"
#include "os/paths.h"
#include "os/text.h"

namespace trilace::scan {
namespace {

constexpr std::string_view blanks = " \t";
/// A disc has up to 99 tracks, and a gap before each.
constexpr std::size_t most_runs = 200;

struct TrackType {
  std::string_view name;
  std::uint32_t sector_size;
  bool is_data = true;
};

constexpr std::array<TrackType, 10> track_types{{{"mode1/2048", 2048},
                                                 {"mode1/2352", 2352},
                                                 {"mode2/2048", 2048},
                                                 {"mode2/2336", 2336},
                                                 {"mode2/2352", 2352},
                                                 {"cdi/2336", 2336},
                                                 {"cdi/2352", 2352},
                                                 {"mode2/2324", 2324, false},
                                                 {"audio", 2352, false},
                                                 {"cdg", 2448, false}}};

/// In lower case. `text` is trimmed, before and after.
std::string take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text = io::trimmed(text.substr(word.size()));
  return lower_case(std::string(word));
}

std::string_view file_name_in(std::string_view text) {
  const std::size_t blank = text.find_last_of(blanks);
  const std::string last_word = lower_case(std::string(text.substr(blank + 1)));
  for (const char* const type : {"binary", "motorola", "wave", "aiff", "mp3", "flac", "ogg"}) {
    if (last_word == type) text = io::trimmed(text.substr(0, blank));
  }
  using Quotes = std::pair<std::string_view, std::string_view>;
  for (const auto& [opening, closing] : {Quotes{"\"", "\""}, Quotes{"'", "'"}, Quotes{"“", "”"}}) {
    const std::size_t end = text.rfind(closing);
    if (text.starts_with(opening) && end != std::string_view::npos && end > 0) {
      return text.substr(opening.size(), end - opening.size());
    }
  }
  return text;
}

/// From minutes, seconds and frames.
std::optional<std::uint32_t> sectors_in(std::string_view time) {
  std::uint32_t sectors = 0;
  for (const std::uint32_t unit : {60U * 75, 75U, 1U}) {
    std::uint16_t number = 0;
    const auto [stop, error] = std::from_chars(time.data(), time.data() + time.size(), number);
    time.remove_prefix(static_cast<std::size_t>(stop - time.data()));
    if (error != std::errc() || (unit == 1 ? !time.empty() : !time.starts_with(':'))) return {};
    if (unit != 1) time.remove_prefix(1);
    sectors += unit * number;
  }
  return sectors;
}

class SheetParser {
 public:
  Result<CueSheet> parse(std::string_view text) {
    for (; !text.empty(); ++line_) {
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      TRILACE_CHECK(parse_line(io::trimmed(line)));
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    }
    if (sheet_.files.empty()) return Error{ErrorKind::bad_input, "the cue sheet has no FILE line"};
    TRILACE_CHECK(end_track());
    TRILACE_CHECK(end_file());
    return std::move(sheet_);
  }

 private:
  static Error error_in(std::size_t line, std::string_view cause) {
    return {ErrorKind::bad_input, fmt::format("line {}: {}", line, cause)};
  }

  Result<void> parse_line(std::string_view rest) {
    const std::string command = take_word(rest);
    if (command == "file") return start_file(file_name_in(rest));
    if (command == "track") return start_track(rest);
    const bool is_index = command == "index";
    if (!is_index && command != "pregap" && command != "postgap") return {};

    const std::string number = is_index ? take_word(rest) : "";
    const std::string time = take_word(rest);
    const std::optional<std::uint32_t> sectors = sectors_in(time);
    if (!sectors) return error_in(line_, io::excerpt(time) + " is not a time such as 00:02:00");
    if (!track_) return error_in(line_, "there is no TRACK before this");
    if (is_index) return add_index(number.find_first_not_of('0') == std::string::npos, *sectors);
    left_out_ += *sectors;
    return {};
  }

  Result<void> start_file(std::string_view name) {
    if (name.empty()) return error_in(line_, "FILE has no name");
    if (!sheet_.files.empty() && sheet_.files.back().runs.empty()) TRILACE_CHECK(end_track());
    TRILACE_CHECK(end_file());
    sheet_.files.push_back({std::string(name), line_});
    return {};
  }

  Result<void> end_file() const {
    if (sheet_.files.empty() || !sheet_.files.back().runs.empty()) return {};
    return error_in(sheet_.files.back().line, "FILE has no TRACK");
  }

  Result<void> start_track(std::string_view rest) {
    if (sheet_.files.empty()) return error_in(line_, "there is no FILE before this");
    TRILACE_CHECK(end_track());
    take_word(rest);
    const std::string name = take_word(rest);
    const auto type = std::ranges::find(track_types, name, &TrackType::name);
    if (type == track_types.end()) {
      return error_in(line_, io::excerpt(name) + " is not a kind of track, such as MODE2/2352");
    }
    track_ = {.sector_size = type->sector_size, .is_data = type->is_data, .line = line_};
    has_index_ = false;
    return {};
  }

  /// The first track of a file can only start at its start, so it may do without an index.
  Result<void> end_track() {
    if (!track_ || has_index_) return {};
    if (!sheet_.files.back().runs.empty()) return error_in(track_->line, "TRACK has no INDEX");
    return add_index(false, 0);
  }

  Result<void> add_index(bool is_gap, std::uint32_t sector) {
    std::vector<CueRun>& runs = sheet_.files.back().runs;
    if (!runs.empty() && sector < runs.back().first_sector) {
      return error_in(line_, "INDEX is before the one above it");
    }
    // Later indices only mark places within the track.
    if (std::exchange(has_index_, true) && !runs.empty() && !runs.back().is_gap) return {};
    if (++run_count_ > most_runs) return error_in(line_, "a disc has at most 99 tracks");
    CueRun run = *track_;
    run.line = line_;
    if (runs.empty() && sector > 0) {
      run.is_gap = true;
      runs.push_back(run);
    }
    run.first_sector = sector;
    run.is_gap = is_gap;
    run.left_out = std::exchange(left_out_, 0);
    runs.push_back(run);
    return {};
  }

  CueSheet sheet_;
  std::size_t line_ = 1;
  std::optional<CueRun> track_;
  bool has_index_ = false;
  std::uint32_t left_out_ = 0;
  std::size_t run_count_ = 0;
};

}  // namespace

std::vector<std::filesystem::path> spellings_of(const std::string& written, bool may_leave_folder) {
  std::vector<std::string> names{written};
  if (!io::is_utf8(written)) names.push_back(io::to_utf8(written));
  std::vector<std::filesystem::path> paths;
  for (std::string& name : names) {
    std::ranges::replace(name, '\\', '/');
    const auto path = std::filesystem::path(io::path_text(name)).lexically_normal();
    if (may_leave_folder || (!path.has_root_path() && *path.begin() != "..")) paths.push_back(path);
    if (path.has_parent_path()) paths.push_back(path.filename());
  }
  return paths;
}

std::vector<std::filesystem::path> CueSheet::spellings(const CueFile& file,
                                                       const std::filesystem::path& sheet,
                                                       bool may_leave_folder) const {
  std::vector<std::filesystem::path> paths = spellings_of(file.name, may_leave_folder);
  if (files.size() == 1) {
    for (const char* const extension : {".bin", ".img", ".iso"}) {
      paths.push_back(sheet.filename().replace_extension(extension));
    }
  }
  return paths;
}

bool has_sheet_name(const std::filesystem::path& path) { return io::has_extension(path, ".cue"); }

std::optional<Result<CueSheet>> parse_cue_sheet(std::string_view bytes) {
  const std::optional<FileContents> text = io::decode_text({bytes, nullptr});
  if (!text) return std::nullopt;
  // Rippers write an empty CATALOG, ISRC or title as NULs.
  std::string lines(text->bytes);
  if (std::erase(lines, '\0') != 0) {
    const std::string words = lower_case(lines);
    if (words.find("file ") == words.npos || words.find("track ") == words.npos)
      return std::nullopt;
  }
  return SheetParser().parse(lines);
}

void report_missing(const CueFile& file, const Location& sheet, Findings& findings) {
  const std::string what =
      fmt::format("line {}: there is no \"{}\" in the sheet's folder", file.line, file.name);
  file.has_data() ? findings.fail(sheet, what) : findings.warn(sheet, what + "; it is only sound");
}

}  // namespace trilace::scan
