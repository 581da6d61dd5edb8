#include "ps1/read/tod.h"

#include <optional>

namespace trilace::ps1::decoding {
namespace {

/// With the packet's header. None for a kind of no fixed length.
std::optional<unsigned> words_of(const TodPacket& packet) {
  const auto flag = [&](unsigned bit) { return static_cast<unsigned>(packet.flags) >> bit & 1; };
  switch (packet.kind) {
    case TodPacket::Kind::attributes:
      return 3;
    case TodPacket::Kind::transform:
      return 1 + (3 * flag(1)) + (2 * flag(2)) + (3 * flag(3));
    case TodPacket::Kind::model:
    case TodPacket::Kind::parent:
      return 2;
    case TodPacket::Kind::matrix:
      return 9;
    case TodPacket::Kind::light:
      return 1 + (3 * flag(1)) + flag(2);
    case TodPacket::Kind::camera:
      return 1 + (flag(0) == 1 ? 3 * (flag(2) + flag(3)) : (6 * flag(2)) + flag(3));
    case TodPacket::Kind::life:
      return 1;
  }
  return std::nullopt;
}

/// Adds the number of packets that move something to `moves`.
bool walk_frame(Input& in, Offset start, std::uint64_t& moves, TodFrame* frame) {
  const Offset end = start + (Offset{4} * in.u16(start));
  if (!in.need(end >= start + 8, start, "a frame is shorter than its header") ||
      !in.claim(start, end - start, "a frame")) {
    return false;
  }
  Offset at = start + 8;
  for (std::uint32_t left = in.u16(start + 2); left > 0; --left) {
    if (!in.visit(at) || !in.need(at < end && at + (Offset{4} * in.u8(at + 3)) <= end, at,
                                  "a packet runs past the end of its frame")) {
      return false;
    }
    const TodPacket packet{in.u16(at), static_cast<TodPacket::Kind>(in.u8(at + 2) & 15),
                           static_cast<std::uint8_t>(in.u8(at + 2) >> 4), at + 4};
    const unsigned words = in.u8(at + 3);
    const auto needed = words_of(packet);
    if (!in.need(words >= needed.value_or(1), at, "a packet is too short for its kind") ||
        !in.expect(words == needed.value_or(words))) {
      return false;
    }
    const bool is_move =
        packet.kind == TodPacket::Kind::transform || packet.kind == TodPacket::Kind::matrix;
    if (is_move && words > 1) ++moves;
    if (frame != nullptr) frame->packets.push_back(packet);
    at += Offset{4} * words;
  }
  return in.expect(at == end);
}

}  // namespace

bool walk_tod(Input& in, std::vector<TodFrame>* frames) {
  if (!in.claim(0, 8, "the header") ||
      !in.need(in.u8(0) == 0x50 && in.u8(1) <= 1, 0,
               "not a TOD, which starts with the byte 0x50") ||
      !in.need(in.u32(4) != 0, 4, "there are no frames") ||
      !in.claim(8, Offset{8} * in.u32(4), "the list of frames")) {
    return false;
  }
  Offset at = 8;
  std::int64_t last_number = -1;
  std::uint64_t moves = 0;
  for (std::uint32_t left = in.u32(4); left > 0; --left) {
    if (!in.visit(at) || !in.claim(at, 8, "a frame")) return false;
    const std::uint32_t number = in.u32(at + 4);
    if (!in.need(number >= last_number, at + 4, "the frames are out of order") ||
        !in.prefer(number != last_number, at + 4, "two frames have one number")) {
      return false;
    }
    if (frames != nullptr) frames->push_back({at, number});
    if (!walk_frame(in, at, moves, frames != nullptr ? &frames->back() : nullptr)) return false;
    if (last_number >= 0 && moves != 0) in.note_evidence();
    last_number = number;
    at += Offset{4} * in.u16(at);
  }
  return in.expect(moves != 0);
}

}  // namespace trilace::ps1::decoding
