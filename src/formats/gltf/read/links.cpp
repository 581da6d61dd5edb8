#include "formats/gltf/read/links.h"

#include <algorithm>

#include "formats/common/linked_files.h"
#include "formats/gltf/container.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/uri.h"

namespace trilace::io::gltf {
namespace {

namespace fs = std::filesystem;

std::optional<NamedFile> file_of_uri(const Json& uri, const Source& source, NamedFile::Role role) {
  if (uri.kind() != Json::Kind::string || is_data_uri(uri.text()) || has_scheme(uri.text())) {
    return std::nullopt;
  }
  const fs::path folder = source.folder();
  std::string name = path_of_uri(source, uri.text());
  return NamedFile{linked_path(source.files(), folder, name), std::move(name), role,
                   std::string(uri.text())};
}

void add_uris_below(const Json& json, const Source& source, NamedFile::Role role,
                    std::vector<NamedFile>& files) {
  if (json.kind() == Json::Kind::array) {
    for (const Json& item : json.items()) add_uris_below(item, source, role, files);
  }
  if (json.kind() != Json::Kind::object) return;
  for (const auto& [key, value] : json.members()) {
    if (key == "uri" || key.ends_with("Uri")) {
      if (auto file = file_of_uri(value, source, role)) files.push_back(*std::move(file));
    }
    add_uris_below(value, source, key == "buffers" ? NamedFile::Role::buffer : role, files);
  }
}

/// Saves parsing most GLB files, which hold everything themselves.
bool may_have_uris(std::string_view bytes) {
  constexpr std::size_t json_start = 20;
  if (!bytes.starts_with("glTF") || bytes.size() < json_start) return true;
  const std::string_view json = bytes.substr(json_start, load<std::uint32_t>(bytes.data() + 12));
  return json.find("ri\"") != json.npos || json.find("\\u") != json.npos;
}

/// The starts and ends of the views that lie in `file`, sorted.
std::vector<std::pair<std::size_t, std::size_t>> ranges_in(const fs::path& file, const Json& root,
                                                           const Source& source) {
  std::vector<bool> is_in_file;
  for (const Json& buffer : root["buffers"].items()) {
    const auto named = file_of_uri(buffer["uri"], source, NamedFile::Role::buffer);
    is_in_file.push_back(named && source.files().is_same_file(named->path, file));
  }
  std::vector<std::pair<std::size_t, std::size_t>> ranges;
  const auto add = [&](const Json& holder) {
    if (!holder || !is_in_file[holder.need("buffer").index_in(root["buffers"])]) return;
    const std::size_t start = holder["byteOffset"].whole_or(0);
    ranges.emplace_back(start, start + holder.need("byteLength").whole());
  };
  for (const Json& view : root["bufferViews"].items()) {
    add(view);
    add(view["extensions"][meshopt_extension_of(view)]);
  }
  std::ranges::sort(ranges);
  return ranges;
}

/// Up to three bytes of anything align a view, and some exporters align further with zeros.
bool is_alignment(std::string_view gap) {
  return gap.size() < 4 || (gap.size() < 16 && gap.find_first_not_of('\0') == gap.npos);
}

}  // namespace

std::vector<NamedFile> files_named_in(Source& source) {
  std::vector<NamedFile> files;
  if (!may_have_uris(source.bytes())) return files;
  Model model;
  static_cast<void>(catch_errors(source.path(), model.root, [&] {
    read_container(source, model);
    add_uris_below(model.root, source, NamedFile::Role::image, files);
  }));
  return files;
}

bool has_unused_bytes(const fs::path& file, Source& source) {
  Model model;
  const Result<bool> found = catch_errors(source.path(), model.root, [&] {
    read_container(source, model);
    const FileContents contents = or_throw(source.files().map(file));
    std::size_t covered = 0;
    for (const auto& [start, end] : ranges_in(file, model.root, source)) {
      if (start > covered && !is_alignment(contents.bytes.substr(covered, start - covered))) {
        return true;
      }
      covered = std::clamp(end, covered, contents.bytes.size());
    }
    return !is_alignment(contents.bytes.substr(covered));
  });
  return !found || *found;
}

}  // namespace trilace::io::gltf
