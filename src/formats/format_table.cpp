#include "formats/format_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/try.h"
#include "formats/common/text_cursor.h"
#include "formats/gltf/read/links.h"
#include "formats/obj/mtl_file.h"
#include "formats/ps1/rsd.h"
#include "os/paths.h"

namespace trilace {
namespace io {
namespace {

namespace fs = std::filesystem;

constexpr FormatRow with_companions(const CompanionRules& companions, FormatRow row) {
  row.companions = companions;
  return row;
}

// clang-format off
constexpr FormatRow gltf_row(std::string_view extension, bool has_ascii) {
  return {.holds = {.extension = extension, .normals = true, .uvs = true, .colors = true,
                    .custom_attributes = true, .materials = true, .groups = true, .strips = true,
                    .prefers_strips = true, .is_gltf = true, .points_and_lines = true},
          .write_many = write_gltf, .read_scene = read_gltf, .has_ascii = has_ascii};
}

constexpr FormatRow ps1_row(const ps1::FormatInfo& info) {
  return {.holds = {.extension = info.extension, .is_writable = info.is_writable,
                    .normals = info.has_normals, .uvs = true, .colors = true, .materials = true,
                    .groups = true, .strips = info.has_strips, .restart_markers = info.has_strips,
                    .is_ps1 = true},
          .write = write_ps1, .read_scene = read_ps1, .has_ascii = false};
}

constexpr std::array other_formats{
    FormatRow{.holds = {.extension = ".ctm", .is_writable = false, .normals = true, .uvs = true,
                        .colors = true, .custom_attributes = true, .materials = true},
              .read = read_ctm,
              .companions = {.list = images_named_in_ctm, .is_listed_whole = true}},
    FormatRow{{.extension = ".drc", .is_writable = false, .normals = true, .uvs = true,
               .colors = true, .custom_attributes = true, .points_and_lines = true},
              read_drc},
    with_companions({.list = gltf::files_named_in, .own_extension = ".bin", .copies_images = true},
                    gltf_row(".glb", false)),
    with_companions({.list = gltf::files_named_in, .is_listed_whole = true, .own_extension = ".bin",
                     .writes_own = true, .copies_images = true},
                    gltf_row(".gltf", true)),
    FormatRow{.holds = {.extension = ".h", .is_readable = false, .normals = true, .uvs = true,
                        .colors = true, .materials = true, .groups = true, .strips = true,
                        .prefers_strips = true},
              .write_many = write_c_header,
              .companions = {.list = images_named_in_header, .copies_images = true}},
    FormatRow{.holds = {.extension = ".lace", .is_writable = false, .normals = true, .uvs = true,
                        .colors = true, .custom_attributes = true, .materials = true,
                        .groups = true, .is_packed = true},
              .read_scene = read_lace, .companions = {.list = images_named_in_lace}},
    FormatRow{{.extension = ".m", .normals = true, .uvs = true, .colors = true, .materials = true,
               .groups = true, .points_and_lines = true, .color_alpha = false},
              read_m, write_m},
    FormatRow{.holds = {.extension = ".obj", .normals = true, .uvs = true, .colors = true,
                        .materials = true, .groups = true, .points_and_lines = true,
                        .color_alpha = false},
              .read = read_obj, .write = write_obj,
              .companions = {.list = files_named_in_obj, .is_listed_whole = true,
                             .own_extension = ".mtl", .writes_own = true}},
    FormatRow{{.extension = ".off", .normals = true, .uvs = true, .colors = true,
               .points_and_lines = true},
              read_off, write_off},
    FormatRow{.holds = {.extension = ".ply", .normals = true, .uvs = true, .colors = true,
                        .custom_attributes = true, .materials = true, .groups = true,
                        .strips = true, .restart_markers = true, .points_and_lines = true},
              .read = read_ply, .write = write_ply, .has_big_endian = true,
              .companions = {.list = images_named_in_ply}},
    FormatRow{{.extension = ".stl", .colors = true, .groups = true},
              read_stl, write_stl},
    FormatRow{.holds = {.extension = ".strip", .normals = true, .computes_normals = true,
                        .strips = true, .prefers_strips = true},
              .read = read_strip, .write = write_strip, .has_ascii = false},
};
// clang-format on

/// All mesh formats, sorted by extension.
constexpr auto formats = [] {
  constexpr auto ps1_models = static_cast<std::size_t>(
      std::ranges::count(ps1::format_table, ps1::Content::model, &ps1::FormatInfo::content));
  std::array<FormatRow, other_formats.size() + ps1_models> rows;
  std::ranges::copy(other_formats, rows.begin());
  std::size_t next = other_formats.size();
  for (const ps1::FormatInfo& info : ps1::format_table) {
    if (info.content != ps1::Content::model) continue;
    const auto list = info.format == ps1::Format::rsd ? files_named_in_rsd : images_used_by_ps1;
    rows[next++] = with_companions({.list = list, .has_tims = true}, ps1_row(info));
  }
  std::ranges::sort(rows, {}, [](const FormatRow& row) { return row.holds.extension; });
  return rows;
}();

Result<const FormatRow*> row_of(const fs::path& path, Files& files) {
  if (const FormatRow* const row = find_row(path)) return row;
  const std::string extension = path.extension().string();
  std::string known;
  for (const FormatRow& row : formats) known += fmt::format(" {}", row.holds.extension);
  std::string cause = extension.empty() ? "no extension" : "unknown extension " + extension;
  if (is_folder(files, path)) cause = "it is a folder";
  if (is_keyword(extension, ".tim")) cause = "a TIM is an image, which converts to .png";
  if (is_keyword(extension, ".spt")) cause = "an SPT holds images, which convert to .png";
  if (is_keyword(extension, ".vdf") || is_keyword(extension, ".ndf")) {
    cause = "it holds morphs, which " + mention_option("motion") + " gives a TMD";
  }
  if (const auto refusal = pxl_or_clt_refusal(path)) cause = *refusal;
  if (is_keyword(extension, ".tod")) {
    cause = "a TOD is a motion, which " + mention_option("motion") + " gives a model";
  }
  for (const std::string_view disc : {".cue", ".iso", ".ccd", ".mds", ".ecm", ".pbp", ".chd"}) {
    if (is_keyword(extension, disc)) {
      cause = "a disc's models come out with scan " + mention_option("extract");
    }
  }
  return Error{ErrorKind::invalid_argument,
               fmt::format("{}: {}; the known formats are{}", path.string(), cause, known)};
}

}  // namespace

const FormatRow* find_row(const fs::path& path) {
  const std::string extension = path.extension().string();
  for (const FormatRow& row : formats) {
    if (is_keyword(extension, row.holds.extension)) return &row;
  }
  return nullptr;
}

Result<const FormatRow*> row_to_read(const fs::path& path, const ReadOptions& options) {
  TRILACE_TRY(const FormatRow* row, row_of(path, options.files));
  if (row->holds.is_readable) return row;
  return Error{ErrorKind::invalid_argument, fmt::format("{}: {} is only written, not read",
                                                        path.string(), row->holds.extension)};
}

Result<const FormatRow*> row_to_write(const fs::path& path, const WriteOptions& options) {
  TRILACE_TRY(const FormatRow* row, row_of(path, options.files));
  if (!row->holds.is_writable) {
    return Error{
        ErrorKind::invalid_argument,
        fmt::format("{}: {} is {}", path.string(), row->holds.extension,
                    row->holds.is_packed ? "written by trilace pack" : "only read, not written")};
  }
  if (is_rsd_ply(options.files, path)) return cannot_write(path, "it is the geometry of an RSD");
  const bool ascii = options.encoding == Encoding::ascii;
  if (options.encoding != Encoding::usual && !(ascii ? row->has_ascii : row->has_big_endian)) {
    return Error{ErrorKind::invalid_argument,
                 fmt::format("{}: {} has no {} form", path.string(), row->holds.extension,
                             ascii ? "ASCII" : "big-endian")};
  }
  return row;
}

const FileFormat* find_format(const fs::path& path) {
  const FormatRow* const row = find_row(path);
  return row == nullptr ? nullptr : &row->holds;
}

const ps1::FormatInfo* find_ps1_format(const fs::path& path) {
  for (const ps1::FormatInfo& info : ps1::format_table) {
    if (has_extension(path, info.extension)) return &info;
  }
  return nullptr;
}

std::optional<std::string_view> pxl_or_clt_refusal(const fs::path& path) {
  if (has_extension(path, ".pxl")) return "a PXL, the pixels of a TIM alone, is not read";
  if (has_extension(path, ".clt")) return "a CLT, the CLUTs of a TIM alone, is not read";
  return std::nullopt;
}

bool is_ps1_image(const fs::path& path) {
  const ps1::FormatInfo* const info = find_ps1_format(path);
  return info != nullptr && info->content == ps1::Content::image;
}

}  // namespace io

Result<FileFormat> format_of(const std::filesystem::path& path, Files& files) {
  TRILACE_TRY(const io::FormatRow* row, io::row_of(path, files));
  return row->holds;
}

}  // namespace trilace
