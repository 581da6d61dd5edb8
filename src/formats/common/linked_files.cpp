#include "formats/common/linked_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/first_seen.h"
#include "formats/common/source.h"
#include "formats/common/text_cursor.h"
#include "os/text.h"
#include "pack/format/blocks.h"

namespace trilace::io {
namespace {

namespace fs = std::filesystem;

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  ImageType type;
};

constexpr std::array<Signature, 6> signatures{{
    {0, "\x89PNG\r\n\x1A\n", {"image/png", ".png"}},
    {0, "\xFF\xD8\xFF", {"image/jpeg", ".jpg"}},
    {8, "WEBP", {"image/webp", ".webp"}},
    {0, "\xABKTX 20", {"image/ktx2", ".ktx2"}},
    {4, "ftypavif", {"image/avif", ".avif"}},
    {0, "DDS ", {"image/vnd-ms.dds", ".dds"}},
}};

// So that an asset cannot choose to replace a script or a mesh in the output's folder.
bool has_image_extension(const fs::path& path) {
  const std::string extension = path.extension().string();
  return is_keyword(extension, ".jpeg") || std::ranges::any_of(signatures, [&](const Signature& s) {
           return is_keyword(extension, s.type.extension);
         });
}

bool is_plain_name(const fs::path& name) {
  const std::string text = name.string();
  if (is_windows && (is_device_name(text) || text.ends_with('.') || text.ends_with(' ') ||
                     text.find_first_of(reserved_letters) != std::string::npos)) {
    return false;
  }
  return !text.starts_with('.') && std::ranges::none_of(text, [](char c) {
    return c == ':' || c == '/' || static_cast<unsigned char>(c) < ' ';
  });
}

}  // namespace

bool has_scheme(std::string_view name) {
  const std::size_t colon = name.find("://");
  return colon != std::string_view::npos && colon > 1 && name.find('/') > colon &&
         !is_keyword(name.substr(0, colon), "file");
}

fs::path with_slashes(std::string_view path) {
  std::string text = path_text(path);
  std::ranges::replace(text, '\\', '/');
  return text;
}

std::optional<fs::path> find_linked_file(Files& files, const fs::path& folder,
                                         std::string_view path) {
  if (path.find('\0') != std::string_view::npos) return std::nullopt;
  for (const fs::path& spelling : {fs::path(path_text(path)), with_slashes(path)}) {
    if (!is_file(files, folder / spelling)) continue;
    if (fs::path file = files.resolve(folder / spelling); !file.empty()) return file;
  }
  return std::nullopt;
}

fs::path linked_path(Files& files, const fs::path& folder, std::string_view path) {
  const fs::path as_written = folder / path_text(path);
  return is_taken(files, as_written) ? as_written : folder / with_slashes(path);
}

std::string outside_folder_cause(std::string_view path) {
  return excerpt(path) + " is outside the asset's folder; use " + mention_option("outside_files") +
         " to allow that";
}

Result<std::optional<fs::path>> find_texture_file(Files& files, const TextureMap& map,
                                                  bool outside_files) {
  std::optional<fs::path> file;
  if (!map.is_embedded() && !map.folder.empty())
    file = find_linked_file(files, map.folder, map.path);
  if (!file || outside_files ||
      is_inside(files, *file, map.asset_folder.empty() ? map.folder : map.asset_folder) ||
      (map.digest != 0 && map.digest == digest_of_file(files, *file))) {
    return file;
  }
  return Error{
      ErrorKind::bad_input,
      fmt::format("the texture {}{}", map.digest != 0 ? "is not the one that was packed, and " : "",
                  outside_folder_cause(map.path))};
}

std::uint64_t digest_of(std::span<const std::byte> bytes) { return lace::hash_of_bytes(bytes); }

std::uint64_t digest_of_file(Files& files, const fs::path& file) {
  // Files with no size, as in /proc, may never end.
  if (files.status(file).size == 0) return 0;
  const Result<FileContents> contents = files.map(file);
  return contents ? digest_of(std::as_bytes(std::span(contents->bytes))) : 0;
}

ImageType image_type_of(std::string_view bytes) {
  for (const Signature& signature : signatures) {
    if (bytes.substr(std::min(signature.offset, bytes.size())).starts_with(signature.bytes)) {
      return signature.type;
    }
  }
  return {};
}

std::string_view image_extension_of(std::string_view bytes) {
  const std::string_view extension = image_type_of(bytes).extension;
  return extension.empty() ? ".img" : extension;
}

std::optional<fs::path> plain_image_path(Files& files, std::string_view path,
                                         const fs::path& folder) {
  fs::path given = with_slashes(path).lexically_normal();
  if (has_image_extension(given) && std::ranges::all_of(given, is_plain_name) &&
      is_inside(files, (folder / given).parent_path(), folder)) {
    return given;
  }
  return std::nullopt;
}

std::string safe_image_path(Files& files, std::string_view path, std::string_view bytes,
                            const fs::path& folder) {
  if (const auto plain = plain_image_path(files, path, folder)) return plain->generic_string();
  std::uint64_t hash = bytes.size();
  for (const char c : bytes) hash = mix_hash(hash, static_cast<unsigned char>(c));
  const fs::path stem = with_slashes(path).lexically_normal().stem();
  return fmt::format("{}_{:08x}{}", is_plain_name(stem) ? stem.string() : "image", hash >> 32,
                     image_extension_of(bytes));
}

}  // namespace trilace::io
