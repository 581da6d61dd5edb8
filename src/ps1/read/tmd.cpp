#include <optional>

#include "ps1/read/walk.h"

namespace trilace::ps1::decoding {
namespace {

constexpr Offset tmd_header_size = 12;
constexpr Offset tmd_object_size = 28;

/// A probe allows one primitive of an unknown kind for so many that it knows.
constexpr std::uint64_t known_per_stray = 32;
/// So many may come before the known ones that make up for them. Junk fails soon after.
constexpr std::uint64_t most_early_strays = 8;
/// A lenient probe allows so many, and one more for each that it knows.
constexpr std::uint64_t most_lenient_strays = 1024;
constexpr const char* many_strays = "many primitives are of unknown kinds";

struct TmdState {
  /// What turns pointers into offsets.
  Offset base = 0;
  bool has_addresses = false;
  std::uint64_t known = 0;
  std::uint64_t strays = 0;
};

/// Checks the table of objects, and gives what turns its pointers into offsets, by a sum that may
/// wrap round.
std::optional<Offset> find_pointer_base(Input& in, Offset table_end, bool has_addresses) {
  Offset lowest = UINT32_MAX;
  for (Offset row = tmd_header_size; row < table_end; row += tmd_object_size) {
    if (!in.visit(row)) return std::nullopt;
    for (Offset at = row; at < row + 24; at += 8) {
      if (in.u32(at + 4) == 0) continue;
      const Offset pointer = in.u32(at);
      const bool is_sound = has_addresses
                                ? in.expect(pointer >> 31 == 1)
                                : in.need(pointer + tmd_header_size >= table_end, at,
                                          "an object's data overlaps the table of objects") &&
                                      in.claim(pointer + tmd_header_size, 4, "an object's data");
      if (!is_sound || !in.prefer(pointer % 4 == 0, at, "a pointer is not aligned"))
        return std::nullopt;
      lowest = std::min(lowest, pointer);
    }
  }
  // The address that the file was loaded at is not stored. Its data starts after the table.
  return has_addresses ? table_end - lowest : tmd_header_size;
}

void draw_tmd_primitive(Walk& walk, const Layout& layout, Offset at, const Packet& packet) {
  if (layout.corners >= 3) return draw_polygon(walk, packet, layout.corners);
  if (walk.builder == nullptr) return;
  if (layout.corners == 2) return walk.builder->add_line(packet);
  constexpr std::array<std::uint16_t, 4> sides{0, 1, 8, 16};
  const std::uint16_t side = sides[walk.in.u8(at + 3) >> 3 & 3];
  const std::uint16_t width = side != 0 ? side : walk.in.u16(at + 12);
  const std::uint16_t height = side != 0 ? side : walk.in.u16(at + 14);
  walk.builder->add_sprite(packet, width, height,
                           {0, 0, static_cast<float>(width), static_cast<float>(height)});
}

/// Linking a model for drawing (`GsLinkObject4`) overwrites the two lengths in the first primitive
/// of each run of one mode with the number of primitives in the run.
const Layout& layout_of_primitive(std::uint32_t header, std::uint32_t left, bool has_addresses) {
  const Layout& layout = tmd_layout(header);
  const std::uint32_t run = header & 0xFFFF;
  const bool is_linked = layout.corners == 0 && has_addresses && run != 0 && run <= left;
  return is_linked ? tmd_layout_by_mode(header) : layout;
}

bool walk_tmd_object(Walk& walk, Offset row, TmdState& state, std::uint32_t node) {
  Input& in = walk.in;
  const Offset base = state.base;

  const auto list_at = [&](Offset at) { return VectorList{base + in.u32(at), in.u32(at + 4)}; };
  const auto claim = [&](const VectorList& list, const char* what) {
    return list.count == 0 || in.claim(list.at, vector_size * list.count, what);
  };
  const Sources sources{list_at(row), list_at(row + 8)};
  if (!claim(sources.vertices, "a list of vertices") ||
      !claim(sources.normals, "a list of normals")) {
    return false;
  }

  if (walk.builder != nullptr) {
    walk.builder->model().objects.push_back({{sources.vertices.at, sources.vertices.count},
                                             {sources.normals.at, sources.normals.count}});
  }

  Packet packet;
  packet.node = node;
  Offset at = base + in.u32(row + 16);
  for (std::uint32_t left = in.u32(row + 20); left > 0; --left) {
    if (!in.claim(at, 4, "a primitive")) return false;
    const Layout& layout = layout_of_primitive(in.u32(at), left, state.has_addresses);
    ++(layout.corners != 0 && in.u8(at + 2) < 8 ? state.known : state.strays);
    if (!in.prefer(state.strays <= most_early_strays + (state.known / known_per_stray), at,
                   many_strays) ||
        !in.expect(state.strays <= most_lenient_strays + state.known)) {
      return false;
    }
    if (layout.corners != 0) {
      if (!decode_packet(walk, layout, at, sources, packet)) return false;
      draw_tmd_primitive(walk, layout, at, packet);
      at += layout.size;
    } else {
      const Offset size = 4 + (Offset{4} * in.u8(at + 1));
      if (!in.visit(at) || !in.claim(at, size, "a primitive")) return false;
      walk.pass_over("primitives of unknown kinds");
      at += size;
    }
  }
  return true;
}

}  // namespace

bool walk_tmd(Walk& walk) {
  Input& in = walk.in;
  if (!in.claim(0, tmd_header_size, "the header") ||
      !in.need(in.u32(0) == 0x41, 0, "not a TMD, which starts with the number 0x41") ||
      !in.expect(in.u32(4) <= 1)) {
    return false;
  }
  const std::uint32_t objects = in.u32(8);
  if (!in.claim(tmd_header_size, tmd_object_size * objects, "the table of objects")) return false;
  const bool has_addresses = (in.u32(4) & 1) != 0;
  const auto base = find_pointer_base(in, in.length(), has_addresses);
  if (!base) return false;
  TmdState state{*base, has_addresses};

  for (std::uint32_t node = 0; node < objects; ++node) {
    if (walk.builder != nullptr) walk.builder->model().nodes.push_back({object_name(node)});
    if (!walk_tmd_object(walk, tmd_header_size + (tmd_object_size * node), state, node)) {
      return false;
    }
  }
  return in.prefer(state.strays * known_per_stray <= state.known, 0, many_strays);
}

}  // namespace trilace::ps1::decoding
