// The PlayStation formats. Reading, writing, the table of extensions and the scan all go by this.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "trilace/ps1_reading.h"

namespace trilace::ps1 {

namespace decoding {
struct Walk;
/// Checks a whole file, and hands what it finds to the walk's builder, if it has one.
using Walker = bool(Walk& walk);
Walker walk_tmd, walk_hmd, walk_tim_file, walk_pmd, walk_tod_file, walk_bff, walk_psi_file,
    walk_spt_file, walk_pil;
}  // namespace decoding

enum class Content : std::uint8_t { model, image, motion, morphs };

struct FormatInfo {
  Format format;
  /// Lower case, with its dot.
  std::string_view extension;
  Content content;
  /// Null for a format that takes more than its own bytes to check.
  decoding::Walker* walk = nullptr;
  /// A scan looks for it at every offset.
  bool is_searched = false;
  /// The first 32-bit word, under `id_mask`, and what the second may be. Null if it has no id.
  std::uint32_t id = 0;
  std::uint32_t id_mask = UINT32_MAX;
  bool (*allows_second_word)(std::uint32_t word) = nullptr;
  bool is_writable = false;
  bool has_normals = false;
  bool has_strips = false;
  bool has_images = false;
  /// Its motions come in TOD files.
  bool takes_tods = false;
  /// A probe takes a few of its blocks, and a scan joins the finds that touch.
  bool is_chained = false;

  constexpr bool moves_models() const {
    return content == Content::motion || content == Content::morphs;
  }
};

// clang-format off
/// In the order of `Format`.
inline constexpr std::array format_table{
    FormatInfo{.format = Format::tmd, .extension = ".tmd", .content = Content::model,
               .walk = decoding::walk_tmd, .is_searched = true, .id = 0x41,
               .allows_second_word = [](std::uint32_t flags) { return flags <= 1; },
               .is_writable = true, .has_normals = true, .takes_tods = true},
    FormatInfo{.format = Format::hmd, .extension = ".hmd", .content = Content::model,
               .walk = decoding::walk_hmd, .is_searched = true, .id = 0x50,
               .allows_second_word = [](std::uint32_t is_mapped) { return is_mapped == 0; },
               .is_writable = true, .has_normals = true, .has_strips = true, .has_images = true},
    FormatInfo{.format = Format::tim, .extension = ".tim", .content = Content::image,
               .walk = decoding::walk_tim_file, .is_searched = true, .id = 0x10,
               .allows_second_word = [](std::uint32_t flags) {
                 return (flags < 16 && flags % 8 <= 4) || flags % 16 / 2 == 4;
               },
               .has_images = true},
    FormatInfo{.format = Format::pmd, .extension = ".pmd", .content = Content::model,
               .walk = decoding::walk_pmd, .is_searched = true, .id = 0x42,
               .allows_second_word = [](std::uint32_t offset) { return offset != 0; },
               .takes_tods = true},
    FormatInfo{.format = Format::tod, .extension = ".tod", .content = Content::motion,
               .walk = decoding::walk_tod_file, .is_searched = true, .id = 0x50, .id_mask = 0xFEFF,
               .allows_second_word = [](std::uint32_t frames) { return frames != 0; }},
    FormatInfo{.format = Format::bff, .extension = ".bff", .content = Content::model,
               .walk = decoding::walk_bff, .is_searched = true,
               .id = 0x454D46, .id_mask = 0xF8E5FFFF,  // "FMM" or "FMW", and a version
               .allows_second_word = [](std::uint32_t length) { return length > 16; },
               .is_chained = true},
    FormatInfo{.format = Format::psi, .extension = ".psi", .content = Content::model,
               .walk = decoding::walk_psi_file, .is_searched = true,
               .id = 0x495350, .id_mask = 0xFEFFFFFF,  // "PSI" and a version
               .allows_second_word = [](std::uint32_t word) { return word != 0; },
               .has_normals = true},
    FormatInfo{.format = Format::spt, .extension = ".spt", .content = Content::image,
               .walk = decoding::walk_spt_file, .is_searched = true, .has_images = true},
    FormatInfo{.format = Format::pil, .extension = ".pil", .content = Content::model,
               .walk = decoding::walk_pil, .has_normals = true},
    FormatInfo{.format = Format::rsd, .extension = ".rsd", .content = Content::model,
               .has_normals = true},
    FormatInfo{.format = Format::vdf, .extension = ".vdf", .content = Content::morphs},
    FormatInfo{.format = Format::ndf, .extension = ".ndf", .content = Content::morphs},
    FormatInfo{.format = Format::vram, .extension = ".vram", .content = Content::image,
               .has_images = true},
};
// clang-format on

constexpr const FormatInfo& info_of(Format format) {
  return format_table[static_cast<std::size_t>(format)];
}

}  // namespace trilace::ps1
