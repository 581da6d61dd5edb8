#include <algorithm>

#include "ps1/read/walk.h"

namespace trilace::ps1::decoding {
namespace {

constexpr Offset block_header_size = 12;
/// Smaller images with no CLUT occur by chance in tables of small integers, so a probe rejects
/// them.
constexpr Offset fewest_telling_halfwords = 64;
/// Tools pad a block to a word, to 256 colours or to a sector.
constexpr Offset most_padding = 2048;

struct BlockHeader {
  Offset at = 0;
  Offset width = 0;
  Offset height = 0;
  /// Its stored length is that of its rectangle, or is that but for a known miscount.
  bool is_exact = false;
  bool is_miscounted = false;

  Offset halfwords() const { return width * height; }
  Block read(const Input& in) const { return read_block(in, at + 4, at + block_header_size); }
};

/// Whether a block starts here whose stored length is that of its rectangle, or a little more.
bool is_sound_block(const Input& in, Offset at) {
  if (at + block_header_size > in.size()) return false;
  const Offset bytes = 2 * Offset{in.u16(at + 8)} * in.u16(at + 10);
  return bytes != 0 && in.u32(at) - (block_header_size + bytes) <= most_padding;
}

/// The stored length is often wrong, so the rectangle decides. A greater length is heeded where the
/// bytes bear it out: CLUTs are followed by the pixels' block only there, and pixels by zeros.
Offset padding_of(const Input& in, Offset at, Offset size, bool are_cluts) {
  const Offset end = at + size;
  const Offset padding = in.u32(at) - size;
  if (padding == 2) return padding;
  if (padding > most_padding || padding % 2 != 0 || end + padding > in.size()) return 0;
  if (are_cluts) return is_sound_block(in, end + padding) && !is_sound_block(in, end) ? padding : 0;
  for (Offset i = 0; i < padding; ++i) {
    if (in.u8(end + i) != 0) return 0;
  }
  return padding;
}

/// Some tools count a row's halfwords as bytes, or leave out the header, or the byte that pads a
/// row of odd width.
bool is_known_miscount(const BlockHeader& block, Offset length) {
  return length == block_header_size + block.halfwords() || length == 2 * block.halfwords() ||
         length + block.height == block_header_size + (2 * block.halfwords());
}

bool walk_block(Input& in, Offset& at, BlockHeader& block, bool are_cluts) {
  if (!in.visit(at) || !in.claim(at, block_header_size, "a block's header")) return false;
  block = {at, in.u16(at + 8), in.u16(at + 10)};
  if (!in.prefer(in.u16(at + 4) < 1024 && in.u16(at + 6) <= 512, at + 4, "it lies outside VRAM") ||
      !in.expect(block.width <= 1024 && block.height <= 512)) {
    return false;
  }
  const Offset size = block_header_size + (2 * block.halfwords());
  const Offset padding = padding_of(in, at, size, are_cluts);
  block.is_exact = in.u32(at) == size + padding && (padding == 0 || block.halfwords() != 0);
  block.is_miscounted = block.halfwords() != 0 && is_known_miscount(block, in.u32(at));
  if (block.is_exact && block.halfwords() >= 16) in.note_evidence();
  if (!in.expect(block.is_exact || block.halfwords() != 0) ||
      !in.claim(at, size, "a block of pixels or CLUTs")) {
    return false;
  }
  at += size + padding;
  in.cover(at, 0);
  return true;
}

/// Whether the blocks tell it from other data. One right length does, if the flags are usual.
bool stands_out(Input& in, std::uint32_t flags, const BlockHeader& cluts,
                const BlockHeader& pixels) {
  const bool has_cluts = cluts.halfwords() != 0;
  const bool is_usual = flags == 2 || flags == 3 || flags == 8 || flags == 9;
  const bool has_right_length =
      is_usual ? pixels.is_exact || cluts.is_exact ||
                     (pixels.is_miscounted && (!has_cluts || cluts.is_miscounted))
               : pixels.is_exact && (!has_cluts || cluts.is_exact);
  const bool is_large = has_cluts || pixels.halfwords() >= fewest_telling_halfwords;
  return in.expect(has_right_length || (is_usual && std::min(pixels.width, pixels.height) >= 8)) &&
         in.expect(is_large || is_usual) &&
         in.prefer(has_right_length, pixels.at, "a block's length is wrong") &&
         in.prefer(is_large, pixels.at, "it is too small to tell from other data");
}

}  // namespace

bool walk_tim(Input& in, Offset& at, Tim* tim) {
  if (!in.claim(at, 8, "the header") ||
      !in.need(in.u32(at) == 0x10, at, "not a TIM, which starts with the number 0x10")) {
    return false;
  }
  const std::uint32_t flags = in.u32(at + 4);
  // Some tools leave junk in the unused bits.
  if (!in.expect(flags < 16 || flags % 16 / 2 == 4) ||
      !in.need((flags & 7) <= 4, at + 4, "the depth is unknown")) {
    return false;
  }
  at += 8;
  BlockHeader cluts;
  BlockHeader pixels;
  if ((flags & 8) != 0 && (!walk_block(in, at, cluts, true) || !in.expect(cluts.halfwords() != 0) ||
                           !in.prefer(cluts.width % 16 == 0, cluts.at, "its CLUTs are short"))) {
    return false;
  }
  if (!walk_block(in, at, pixels, false) ||
      !in.need(pixels.halfwords() + cluts.halfwords() != 0, pixels.at, "the image is empty") ||
      !stands_out(in, flags, cluts, pixels)) {
    return false;
  }
  if (tim == nullptr) return true;
  // Depth 4 is a mix of the others, which only the polygons that use it tell apart.
  tim->bits = std::array{4U, 8U, 16U, 24U, 16U}[flags & 7];
  if (pixels.halfwords() != 0) tim->pixels = pixels.read(in);
  if (cluts.halfwords() != 0) tim->cluts = cluts.read(in);
  return true;
}

}  // namespace trilace::ps1::decoding
