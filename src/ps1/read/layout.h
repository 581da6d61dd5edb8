// The one description of a primitive. Every packet of a TMD, HMD or PMD is decoded from it, and
// written by it.

#pragma once

#include <array>
#include <cstdint>

#include "trilace/ps1_model.h"

namespace trilace::ps1::decoding {

/// A field's place in its packet, in bytes.
using Field = std::uint8_t;
inline constexpr Field absent = 0xFF;

struct Layout {
  enum class Vertices : std::uint8_t { indices, byte_offsets, in_packet };
  struct CornerFields {
    Field vertex = absent;
    Field normal = absent;
    Field uv = absent;
    Field color = absent;
  };

  /// 1 for a sprite and 2 for a line. 0 if the kind is unknown.
  std::uint8_t corners = 0;
  std::uint8_t size = 0;
  /// Only the flags. TSB and CBA are read from each packet.
  Surface surface = {};
  Vertices vertices = Vertices::indices;
  /// Corners that share a normal or a colour have the same field.
  std::array<CornerFields, 4> fields = {};
  Field cba = absent;
  Field tsb = absent;
  Field window = absent;
  /// For packets that are stored as GPU commands: the command byte's offset, and its expected value
  /// without the semi-transparency and raw-texture bits.
  Field command = absent;
  std::uint8_t plain_command = 0;
};

/// From the primitive's first word, which the layout includes.
const Layout& tmd_layout(std::uint32_t header);
/// The same, whatever length the word states.
const Layout& tmd_layout_by_mode(std::uint32_t header);

/// For a mode below 0x80.
Layout make_tmd_layout(unsigned flag, unsigned mode);

Layout pmd_layout(std::uint16_t kind);

/// Bits of an HMD section's type.
namespace hmd_bit {
inline constexpr std::uint32_t textured = 0x1;
inline constexpr std::uint32_t corner_colors = 0x2;
inline constexpr std::uint32_t gouraud = 0x4;
inline constexpr std::uint32_t shape = 0x38;
inline constexpr std::uint32_t triangle = 0x08;
inline constexpr std::uint32_t quad = 0x10;
inline constexpr std::uint32_t strip = 0x18;
inline constexpr std::uint32_t unlit = 0x40;
inline constexpr std::uint32_t preset = 0x100;
inline constexpr std::uint32_t tiled = 0x200;
inline constexpr std::uint32_t double_sided = 0x100000;
inline constexpr std::uint32_t semi_transparent = 0x200000;
inline constexpr std::uint32_t set_up = 0x800000;
}  // namespace hmd_bit

/// A polygon, or the first triangle of a strip.
Layout hmd_layout(std::uint32_t type);

/// Each further triangle of a strip. What it lacks is carried over from the triangle before.
Layout hmd_repeat_layout(std::uint32_t type);

}  // namespace trilace::ps1::decoding
