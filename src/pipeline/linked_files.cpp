#include "formats/common/linked_files.h"

#include <algorithm>
#include <sstream>

#include "formats/common/link_finder.h"
#include "formats/common/names.h"
#include "formats/common/source.h"
#include "formats/named_files.h"
#include "os/paths.h"
#include "os/text.h"
#include "scan/discs/cue_sheet.h"
#include "trilace/pipeline.h"

namespace trilace::pipeline {
namespace {

std::vector<LinkedFile> tracks_of(const Path& file, const Environment& environment) {
  const Result<io::Source> source = io::Source::open(file, {.files = environment.files});
  if (!source) return {};
  const auto parsed = scan::parse_cue_sheet(source->bytes());
  if (!parsed || !*parsed) return {};
  const scan::CueSheet& sheet = **parsed;
  std::vector<LinkedFile> tracks;
  for (const scan::CueFile& track : sheet.files) {
    tracks.push_back({sheet.spellings(track, file, environment.outside_files)});
    for (Path& path : tracks.back().paths) path = source->folder() / path;
  }
  return tracks;
}

/// What an `mtllib` line means depends on which files there are: one name with spaces or several,
/// each perhaps quoted or escaped.
void add_library_paths(Files& files, const Path& folder, const std::string& line,
                       std::vector<Path>& paths) {
  std::vector<std::string> names{line};
  std::istringstream words(line);
  for (std::string word; words >> word && word != line;) names.push_back(word);
  for (std::string& name : names) {
    if (name.size() > 2 && name.starts_with('"') && name.ends_with('"'))
      name = name.substr(1, name.size() - 2);
    paths.push_back(io::linked_path(files, folder, name));
    paths.push_back(io::linked_path(files, folder, io::unescape_name(name)));
  }
}

}  // namespace

std::vector<LinkedFile> linked_files(const Path& file, const Environment& environment) {
  if (scan::has_sheet_name(file)) return tracks_of(file, environment);
  std::vector<LinkedFile> files;
  for (const io::NamedFile& named : io::files_named_by(environment.files, file)) {
    LinkedFile& linked = files.emplace_back(
        LinkedFile{{named.path}, named.role == io::NamedFile::Role::material_library});
    const Path folder = io::folder_of(environment.files, file);
    if (linked.is_library) add_library_paths(environment.files, folder, named.name, linked.paths);
    const Path as_written = folder / io::path_text(named.uri);
    if (!named.uri.empty() && as_written != named.path) linked.paths.push_back(as_written);
    if (!io::is_file(environment.files, named.path)) {
      const Path& start = named.folder.empty() ? folder : named.folder;
      for (const Path& tail : io::tails_of(named.name)) linked.paths.push_back(start / tail);
    }
    std::erase_if(linked.paths,
                  [](const Path& path) { return path.string().find('\0') != std::string::npos; });
  }
  return files;
}

}  // namespace trilace::pipeline
