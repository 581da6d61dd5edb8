#include "render/page/cut_paths.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/gltf/uri.h"
#include "formats/json/json.h"
#include "os/paths.h"
#include "os/text.h"

namespace trilace::render {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// A path may follow any of these.
constexpr auto path_gaps = [] {
  std::array<bool, 256> gaps = {};
  std::fill_n(gaps.begin(), ' ' + 1, true);
  for (const char c : std::string_view("\"'#=(<[,;")) gaps[static_cast<unsigned char>(c)] = true;
  return gaps;
}();

bool is_path_gap(char c) { return path_gaps[static_cast<unsigned char>(c)]; }

/// Past the last slash of either kind, which a URI may have encoded; 0 if there is none.
std::size_t start_of_last_part(std::string_view path) {
  std::size_t start = 0;
  for (const std::string_view slash : {"/", "\\", "%5C", "%5c", "%2F", "%2f"}) {
    if (const std::size_t at = path.rfind(slash); at != nowhere)
      start = std::max(start, at + slash.size());
  }
  return start;
}

/// `line` starts with the word, and goes on, since a folder's name may have spaces.
bool starts_outside_path(std::string_view given, std::string_view line) {
  std::string word = io::gltf::percent_decoded(given);
  std::ranges::replace(word, '\\', '/');
  const auto starts_with = [&](std::string_view start) { return word.starts_with(start); };
  constexpr std::array starts{"../", "~/", "file:", "/home/", "/Users/"};
  if (std::ranges::any_of(starts, starts_with) || word.find("/../") != nowhere) return true;
  if (word.size() > 2 && word[1] == ':' && word[2] == '/') return true;
  // Nodes and JSON pointers have such names too, but no extension.
  return word.size() > 2 && word[0] == '/' &&
         line.substr(start_of_last_part(line)).find('.') != nowhere;
}

io::Json with_cut_paths(const io::Json& json) {
  using Kind = io::Json::Kind;
  if (json.kind() == Kind::string) {
    const auto cut = io::gltf::is_data_uri(json.text()) ? std::nullopt : cut_paths(json.text());
    return cut ? io::Json(*cut) : json;
  }
  if (json.kind() != Kind::array && json.kind() != Kind::object) return json;
  io::Json copy(json.kind());
  if (json.kind() == Kind::array) {
    for (const io::Json& item : json.items()) copy.push(with_cut_paths(item));
  } else {
    for (const auto& [key, value] : json.members())
      copy.append(cut_paths(key).value_or(std::string(key)), with_cut_paths(value));
  }
  return copy;
}

/// Throws if it is no JSON.
std::optional<std::string> cut_paths_in_json(std::string_view text, const std::string& name) {
  const io::Json given = io::parse_json(text, name);
  const io::Json cut = with_cut_paths(given);
  return cut == given ? std::nullopt : std::optional(cut.dump(false));
}

/// The file has been read, so its headers are sound.
std::optional<std::string> cut_paths_in_glb(std::string_view glb, const std::string& name) {
  constexpr std::size_t length_at = 8;
  constexpr std::size_t json_size_at = 12;
  constexpr std::size_t json_at = 20;
  std::uint32_t json_size = 0;
  std::memcpy(&json_size, &glb[json_size_at], sizeof(json_size));
  const std::string_view text = glb.substr(json_at, json_size);
  std::optional<std::string> json = cut_paths_in_json(text.substr(0, text.find('\0')), name);
  if (!json) return std::nullopt;
  json->resize((json->size() + 3) / 4 * 4, ' ');
  std::string edited(glb.substr(0, json_at));
  edited.append(*json).append(glb.substr(json_at + json_size));
  for (const auto& [at, size] :
       {std::pair(length_at, edited.size()), {json_size_at, json->size()}}) {
    const auto word = static_cast<std::uint32_t>(size);
    std::memcpy(&edited[at], &word, sizeof(word));
  }
  return edited;
}

std::optional<std::string> cut_paths_in_text_or_header(std::string_view bytes,
                                                       const std::filesystem::path& name) {
  constexpr std::size_t stl_header = 80;
  const std::size_t first_zero = bytes.find('\0');
  const bool is_binary_stl = io::has_extension(name, ".stl") && first_zero != nowhere;
  const std::size_t end = is_binary_stl                     ? stl_header
                          : io::has_extension(name, ".ply") ? bytes.find("end_header")
                                                            : first_zero;
  const std::string_view text = bytes.substr(0, end);
  std::optional<std::string> cut = cut_paths(text);
  if (cut && is_binary_stl) cut->resize(text.size(), ' ');
  if (cut) cut->append(bytes.substr(text.size()));
  return cut;
}

}  // namespace

std::optional<std::string> cut_paths(std::string_view text) {
  std::string cut;
  std::size_t copied = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
    bool has_slash = false;
    for (; end < text.size() && !is_path_gap(text[end]); ++end)
      has_slash = has_slash || text[end] == '/' || text[end] == '\\' || text[end] == '%';
    // An OBJ's faces have slashes too.
    const bool is_number = text[start] == '-' || (text[start] >= '0' && text[start] <= '9');
    if (!has_slash || is_number) continue;
    // Paths are short, and a line may not be.
    constexpr std::size_t longest_path = 1024;
    std::string_view line = text.substr(start, longest_path);
    line = line.substr(0, line.find_first_of(std::string_view("\n\r\"\0", 4)));
    if (!starts_outside_path(text.substr(start, end - start), line)) continue;
    cut += text.substr(copied, start - copied);
    copied = start + start_of_last_part(line);
    end = std::max(end, copied);
  }
  if (copied == 0) return std::nullopt;
  return cut.append(text.substr(copied));
}

Result<std::optional<std::string>> cut_paths_in_file(const FileContents& file,
                                                     const std::filesystem::path& name) {
  const bool is_gltf = io::has_extension(name, ".gltf") || io::has_extension(name, ".glb");
  const FileContents text =
      is_gltf || io::is_marked_utf16(file.bytes) ? io::decode_text(file).value_or(file) : file;
  return io::catch_errors(name, {}, [&] {
    if (!is_gltf) return cut_paths_in_text_or_header(text.bytes, name);
    return file.bytes.starts_with("glTF") ? cut_paths_in_glb(file.bytes, name.string())
                                          : cut_paths_in_json(text.bytes, name.string());
  });
}

}  // namespace trilace::render
