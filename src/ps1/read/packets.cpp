#include "ps1/read/walk.h"

namespace trilace::ps1::decoding {
namespace {

bool find_point(Input& in, Layout::Vertices form, Offset field, const VectorList& list,
                std::uint32_t node, Point& point) {
  Offset at = field;
  if (form == Layout::Vertices::indices) {
    const std::uint16_t index = in.u16(field);
    if (!in.need(index < list.count, field, "an index is past the object's vertices or normals")) {
      return false;
    }
    at = list.at + (vector_size * index);
  } else if (form == Layout::Vertices::byte_offsets) {
    if (!in.need(in.u32(field) % vector_size == 0, field, "a vertex offset is no multiple of 8")) {
      return false;
    }
    at = list.at + in.u32(field);
  }
  if (list.slots == nullptr) {
    point.at = at;
    point.node = node;
    return in.claim(at, vector_size, "a vertex or normal");
  }
  const auto slot = list.slots->find(at);
  if (slot != list.slots->end()) point = slot->second;
  return in.need(slot != list.slots->end(), field, "a shared vertex or normal is used unfilled");
}

void decode_looks(const Input& in, const Layout& layout, Offset at, Packet& packet) {
  Surface& surface = packet.surface = layout.surface;
  if (layout.cba != absent) surface.cba = in.u16(at + layout.cba);
  if (layout.tsb != absent) surface.tsb = in.u16(at + layout.tsb);
  if (layout.window != absent) surface.window = in.u32(at + layout.window);

  const std::uint8_t command = layout.command == absent ? 0 : in.u8(at + layout.command);
  const bool is_polygon_command = command >> 5 == 1;
  if (is_polygon_command && (command & 2) != 0) surface.is_semi_transparent = true;
  const bool ignores_color = is_polygon_command && (command & 1) != 0 && surface.is_textured;

  for (std::size_t k = 0; k < layout.corners; ++k) {
    const Layout::CornerFields& fields = layout.fields[k];
    Packet::StoredCorner& corner = packet.corners[k];
    if (fields.uv != absent) corner.uv = {in.u8(at + fields.uv), in.u8(at + fields.uv + 1)};
    if (fields.color != absent) {
      const Offset color = at + fields.color;
      corner.color = {in.u8(color), in.u8(color + 1), in.u8(color + 2)};
    }
    if (ignores_color || (fields.color == absent && surface.is_textured)) {
      corner.color = Packet::StoredCorner{}.color;
    }
    if (!surface.is_textured) corner.uv = {};
  }
}

}  // namespace

bool decode_packet(Walk& walk, const Layout& layout, Offset at, const Sources& sources,
                   Packet& packet) {
  Input& in = walk.in;
  if (!in.visit(at) || !in.claim(at, layout.size, "a primitive")) return false;
  if (layout.window != absent && !in.expect(in.u8(at + layout.window + 3) == 0xE2)) return false;
  const auto find = [&](Field field, const VectorList& list, Point& point) {
    return field == absent || find_point(in, layout.vertices, at + field, list, packet.node, point);
  };
  for (std::size_t k = 0; k < layout.corners; ++k) {
    if (!find(layout.fields[k].vertex, sources.vertices, packet.corners[k].vertex) ||
        !find(layout.fields[k].normal, sources.normals, packet.corners[k].normal)) {
      return false;
    }
  }
  if (walk.builder != nullptr) decode_looks(in, layout, at, packet);
  walk.shows_something = true;
  return true;
}

void draw_polygon(Walk& walk, const Packet& packet, unsigned corners, bool is_reversed) {
  walk.triangles += corners - 2;
  if (walk.builder == nullptr) return;
  // The console's front faces are clockwise, and its quads are in Z order.
  using Order = std::array<std::size_t, 3>;
  walk.builder->add_triangle(packet, is_reversed ? Order{0, 1, 2} : Order{0, 2, 1});
  if (corners == 4)
    walk.builder->add_triangle(packet, is_reversed ? Order{1, 3, 2} : Order{1, 2, 3});
}

bool draw_polygons(Walk& walk, const Layout& layout, Offset at, std::uint32_t count,
                   const Sources& sources, std::uint32_t node) {
  Packet packet;
  packet.node = node;
  for (; count > 0; --count, at += layout.size) {
    if (!decode_packet(walk, layout, at, sources, packet)) return false;
    // A PMD has little else to tell it from other data.
    if (layout.vertices != Layout::Vertices::indices &&
        !walk.in.expect((walk.in.u8(at + layout.command) & 0xFC) == layout.plain_command)) {
      return false;
    }
    draw_polygon(walk, packet, layout.corners);
  }
  return true;
}

}  // namespace trilace::ps1::decoding
