// SPT: a table of images with a CLUT each. A large picture is stored in pieces, each with its own
// CLUT, so pictures are given in 16 bits.

#include <algorithm>

#include "ps1/display/vram.h"
#include "ps1/read/walk.h"

namespace trilace::ps1::decoding {
namespace {

constexpr Offset spt_record_size = 20;

struct SptPiece {
  SptPiece(const Input& in, Offset record)
      : at(record),
        pixels(in.u32(at)),
        clut(in.u32(at + 4)),
        width(in.u8(at + 8)),
        height(in.u8(at + 9)),
        left(in.get<std::int16_t>(at + 10)),
        top(in.get<std::int16_t>(at + 12)),
        flags(in.u16(at + 14)),
        hash(in.u32(at + 16)) {}

  bool is_last() const { return (flags & 1) != 0; }
  unsigned bits() const { return (flags & 2) != 0 ? 8 : 4; }
  /// The picture goes on in the next record, to the right or below.
  bool is_continued() const { return (flags & 0x44) != 0; }
  Offset texels() const { return Offset{width} * height; }
  Offset row_bytes() const { return Offset{2} * (((width * bits()) + 15) / 16); }

  Offset at;
  Offset pixels;
  Offset clut;
  unsigned width;
  unsigned height;
  int left;
  int top;
  unsigned flags;
  std::uint32_t hash;
};

bool check_piece(Input& in, const SptPiece& piece) {
  return in.need(piece.clut != 0, piece.at + 4,
                 "there is no CLUT; the Dreamcast's SPTs, which have none, are not read") &&
         in.need(piece.texels() != 0 && piece.flags < 0x80, piece.at,
                 "not an SPT: a record has no size, or unknown flags") &&
         in.claim(piece.pixels, 4, "an image") &&
         in.expect(in.u32(piece.pixels) == piece.texels() && piece.hash != 0) &&
         in.claim(piece.pixels + 4, piece.row_bytes() * piece.height, "an image") &&
         in.claim(piece.clut, Offset{2} << piece.bits(), "a CLUT") &&
         in.visit(piece.at, piece.texels() / 4);
}

/// Magenta is transparent, within one step, and black is not.
std::uint16_t as_tim_color(std::uint16_t color) {
  if ((color & 0x7BDE) == 0x781E) return 0;
  return color == 0 ? display::stp_bit : color;
}

void paint_piece(const Input& in, const SptPiece& piece, int left, int top, Block& picture) {
  const unsigned bits = piece.bits();
  for (unsigned y = 0; y < piece.height; ++y) {
    const Offset row = piece.pixels + 4 + (y * piece.row_bytes());
    const std::size_t first = ((static_cast<std::size_t>(piece.top - top) + y) * picture.width) +
                              static_cast<std::size_t>(piece.left - left);
    for (unsigned x = 0; x < piece.width; ++x) {
      const Offset index = display::value_in(in.u16(row + (Offset{2} * (x * bits / 16))), x, bits);
      picture.halfwords[first + x] = as_tim_color(in.u16(piece.clut + (2 * index)));
    }
  }
}

/// The pieces' origins place them.
bool join_pieces(Input& in, Offset first, Offset end, std::vector<Tim>* images) {
  int left = INT16_MAX;
  int top = INT16_MAX;
  int right = INT16_MIN;
  int bottom = INT16_MIN;
  Offset texels = 0;
  for (Offset at = first; at < end; at += spt_record_size) {
    const SptPiece piece(in, at);
    left = std::min(left, piece.left);
    top = std::min(top, piece.top);
    right = std::max(right, piece.left + static_cast<int>(piece.width));
    bottom = std::max(bottom, piece.top + static_cast<int>(piece.height));
    texels += piece.texels();
  }
  const auto width = static_cast<Offset>(right - left);
  const auto height = static_cast<Offset>(bottom - top);
  if (!in.need(std::max(width, height) <= UINT16_MAX && width * height <= 4 * texels, first,
               "a picture's pieces lie far apart")) {
    return false;
  }
  if (images == nullptr) return true;
  Block picture{0, 0, static_cast<std::uint16_t>(width), static_cast<std::uint16_t>(height),
                std::vector<std::uint16_t>(static_cast<std::size_t>(width * height))};
  for (Offset at = first; at < end; at += spt_record_size) {
    paint_piece(in, {in, at}, left, top, picture);
  }
  images->push_back({.pixels = std::move(picture), .name_hash = SptPiece(in, first).hash});
  return true;
}

}  // namespace

bool walk_spt(Input& in, std::vector<Tim>* images) {
  Offset end = 0;
  Offset first_data = UINT32_MAX;
  for (bool is_last = false; !is_last; end += spt_record_size) {
    if (!in.claim(end, spt_record_size, "a record")) return false;
    const SptPiece piece(in, end);
    first_data = std::min({first_data, piece.pixels, piece.clut});
    if (!check_piece(in, piece) ||
        !in.need(first_data >= end + spt_record_size, end, "an image overlaps the table")) {
      return false;
    }
    if (end != 0) in.note_evidence();
    is_last = piece.is_last();
  }
  // Nothing else tells a table of one small image from chance: its data follows it.
  if (!in.expect(end > spt_record_size || first_data < 2 * spt_record_size)) return false;

  for (Offset first = 0, next = 0; first < end; first = next) {
    const auto goes_on = [&] {
      const SptPiece piece(in, next - spt_record_size);
      return next < end && piece.is_continued() && SptPiece(in, next).hash == piece.hash;
    };
    for (next += spt_record_size; goes_on();) next += spt_record_size;
    if (!join_pieces(in, first, next, images)) return false;
  }
  return true;
}

}  // namespace trilace::ps1::decoding
