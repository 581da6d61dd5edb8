#include "ps1/read/walk.h"

namespace trilace::ps1::decoding {
namespace {

bool walk_pmd_group(Walk& walk, Offset pointer_at, std::uint32_t node) {
  Input& in = walk.in;
  const Offset at = in.u32(pointer_at);
  if (!in.visit(pointer_at) || !in.expect(at % 4 == 0) ||
      !in.need(at >= in.u32(4), pointer_at, "a group overlaps the table of objects") ||
      !in.claim(at, 4, "a group")) {
    return false;
  }
  const std::uint16_t kind = in.u16(at + 2);
  if (kind >= 0x40) return walk.pass_over_unknown("groups of unknown kinds");
  const Offset vertices_at = in.u32(8);
  return in.need((kind & 8) == 0 || vertices_at != 0, at,
                 "a group uses shared vertices, but the file has none") &&
         draw_polygons(walk, pmd_layout(kind), at + 4, in.u16(at), {{vertices_at}, {}}, node);
}

}  // namespace

bool walk_pmd(Walk& walk) {
  Input& in = walk.in;
  if (!in.claim(0, 16, "the header") ||
      !in.need(in.u32(0) == 0x42, 0, "not a PMD, which starts with the number 0x42")) {
    return false;
  }
  const Offset table_end = in.u32(4);
  if (!in.expect(table_end % 4 == 0 && in.u32(8) % 4 == 0) ||
      !in.claim(0, table_end, "the table of objects")) {
    return false;
  }
  Offset at = 16;
  for (std::uint32_t node = 0; node < in.u32(12); ++node) {
    if (!in.need(at + 4 <= table_end && at + 4 + in.words(at) <= table_end, at,
                 "the table of objects runs into the groups") ||
        !in.visit(at)) {
      return false;
    }
    if (walk.builder != nullptr) walk.builder->model().nodes.push_back({object_name(node)});
    const Offset end = at + 4 + in.words(at);
    for (at += 4; at < end; at += 4) {
      if (!walk_pmd_group(walk, at, node)) return false;
    }
  }
  return in.expect(at == table_end);
}

}  // namespace trilace::ps1::decoding
