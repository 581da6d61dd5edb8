#include "scan/sources.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "formats/common/link_finder.h"
#include "formats/common/text_cursor.h"
#include "formats/formats.h"
#include "os/paths.h"

namespace trilace::scan {
namespace {

namespace fs = std::filesystem;

class SourceLister {
 public:
  SourceLister(const ScanOptions& options, Findings& findings)
      : options_(options), files_(options.files), findings_(findings) {}

  std::vector<SourceFile> list(std::span<const fs::path> paths) {
    for (const fs::path& path : paths) {
      if (io::is_folder(files_, path)) links_.add_root(path);
    }
    for (const fs::path& path : paths) add(path);
    return finish();
  }

 private:
  void add(const fs::path& path) {
    if (io::is_folder(files_, path)) {
      add_folder(path, real_folder(path).filename());
    } else if (!io::has_extension(path, ".m3u") || !add_playlist(path)) {
      add_named_file(path);
    }
  }

  std::vector<SourceFile> finish() {
    std::erase_if(sources_, [&](SourceFile& source) { return !read_sheet(source); });
    for (const fs::path& path : packed_tracks_) add_file(path, path.filename());
    std::erase_if(sources_, [&](const SourceFile& source) {
      return !source.sheet && claimed_.contains(identity_of(source.path));
    });
    return std::move(sources_);
  }

  const fs::path& real_folder(const fs::path& folder) {
    const auto [known, is_new] = real_folders_.try_emplace(folder.string());
    if (is_new) {
      known->second = files_.resolve(folder.empty() ? "." : folder);
      if (known->second.empty()) known->second = folder;
    }
    return known->second;
  }

  std::string identity_of(const fs::path& file) {
    return (real_folder(file.parent_path()) / file.filename()).string();
  }

  void add_file(const fs::path& path, const fs::path& short_path) {
    if (!listed_.insert(identity_of(path)).second) return;
    sources_.push_back({path, short_path, files_.status(path).size});
  }

  /// CloneCD and Alcohol 120% keep the sectors beside the file that people open.
  void add_named_file(const fs::path& path) {
    add_file(path, path.filename());
    for (const auto& [opened, sectors] : {std::pair{".ccd", ".img"}, std::pair{".mds", ".mdf"}}) {
      if (!io::has_extension(path, opened) || !io::is_file(files_, path)) continue;
      const fs::path name = path.filename().replace_extension(sectors);
      fs::path image = find_beside(path, name);
      if (image.empty()) image = find_packed(path, name);
      if (image.empty()) {
        findings_.fail({&path}, fmt::format("there is no \"{}\" beside it", name.string()));
      } else {
        add_file(image, image.filename());
      }
    }
  }

  /// It names one disc on each line. False if it is not such text.
  bool add_playlist(const fs::path& path) {
    if (files_.status(path).size >= largest_sheet) return false;
    const Result<FileContents> file = files_.load(path);
    const std::optional<FileContents> text = file ? io::decode_text(*file) : std::nullopt;
    if (!text) return false;
    std::string_view rest = text->bytes;
    for (std::size_t line = 1; !rest.empty(); ++line) {
      const std::string_view whole = rest.substr(0, rest.find_first_of("\r\n"));
      const std::string name(io::trimmed(whole));
      rest.remove_prefix(whole.size());
      rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
      if (name.empty() || name.starts_with('#')) continue;
      fs::path disc;
      for (const fs::path& spelling : spellings_of(name, true)) {
        if (disc.empty()) disc = find_beside(path, spelling);
      }
      if (disc.empty()) {
        findings_.fail({&path},
                       fmt::format("line {}: there is no \"{}\" in the list's folder", line, name));
      } else {
        add_named_file(disc);
      }
    }
    return true;
  }

  /// The file that `owner` names, in any letter case. Empty if it is missing or out of reach.
  fs::path find_beside(const fs::path& owner, const fs::path& spelling) {
    const fs::path folder = owner.parent_path();
    fs::path path = links_.in_any_case(files_, folder, spelling);
    if (!io::is_file(files_, path)) return {};
    const bool leaves = spelling.has_root_path() || *spelling.begin() == "..";
    if (leaves && !options_.outside_files &&
        !links_.is_within_reach(files_, path, real_folder(folder)))
      return {};
    return path;
  }

  /// ECM packs a disc's files one by one, and the names in its sheet stay as they were.
  fs::path find_packed(const fs::path& owner, fs::path spelling) {
    return find_beside(owner, spelling += ".ecm");
  }

  void add_folder(const fs::path& folder, const fs::path& short_path) {
    std::error_code error;
    std::vector<FolderEntry> entries = files_.list(folder, error);
    if (error) findings_.fail({&folder}, "cannot read: " + error.message());
    std::ranges::sort(entries, {},
                      [](const FolderEntry& entry) -> const auto& { return entry.path.native(); });
    for (const auto& [path, kind] : entries) {
      if (kind == FileKind::folder) {
        if (options_.extract_to && files_.is_same_file(path, *options_.extract_to)) continue;
        add_folder(path, short_path / path.filename());
        continue;
      }
      // A link that leads nowhere is listed, so that it is reported.
      const FileKind target = kind == FileKind::link ? files_.status(path).kind : kind;
      if (target == FileKind::regular || target == FileKind::none)
        add_file(path, short_path / path.filename());
    }
  }

  /// False for a sheet that is damaged. Its files are then searched on their own, if listed.
  bool read_sheet(SourceFile& source) {
    if (!has_sheet_name(source.path) || source.size >= largest_sheet) return true;
    const Result<SharedData> file = open_file(files_, source.path, {});
    const Result<std::string> bytes = file ? (*file)->bytes_at(0, largest_sheet) : file.error();
    std::optional<Result<CueSheet>> sheet = bytes ? parse_cue_sheet(*bytes) : bytes.error();
    if (!sheet) return true;
    if (!*sheet) {
      findings_.fail({&source.path}, sheet->error().message);
      return false;
    }
    source.sheet = **std::move(sheet);
    source.size = 0;
    for (const CueFile& named : source.sheet->files) {
      source.sheet_paths.push_back(claim(named, source));
      source.size += files_.status(source.sheet_paths.back()).size;
    }
    return true;
  }

  fs::path claim(const CueFile& file, const SourceFile& source) {
    const std::vector<fs::path> spellings = source.sheet->spellings(file, source.path, true);
    for (const fs::path& spelling : spellings) {
      const fs::path path = find_beside(source.path, spelling);
      if (path.empty()) continue;
      return claimed_.insert(identity_of(path)).second ? path : fs::path();
    }
    for (const fs::path& spelling : spellings) {
      fs::path path = find_packed(source.path, spelling);
      if (path.empty()) continue;
      packed_tracks_.push_back(std::move(path));
      return {};
    }
    report_missing(file, {&source.path}, findings_);
    return {};
  }

  const ScanOptions& options_;
  Files& files_;
  Findings& findings_;
  std::vector<SourceFile> sources_;
  /// Files of sheets that are searched on their own.
  std::vector<fs::path> packed_tracks_;
  std::set<std::string> listed_;
  std::set<std::string> claimed_;
  std::map<std::string, fs::path> real_folders_;
  io::LinkFinder links_;
};

}  // namespace

std::vector<SourceFile> list_sources(std::span<const fs::path> paths, const ScanOptions& options,
                                     Findings& findings) {
  return SourceLister(options, findings).list(paths);
}

}  // namespace trilace::scan
