// PSI: an actor, as a tree of meshes. Vertices are numbered through the whole tree, and each moves
// with the mesh that stores it. A PIL is a library of PSIs.

#include <algorithm>

#include "ps1/read/blitz/blitz.h"
#include "ps1/read/blitz/psi_motion.h"

namespace trilace::ps1::decoding {
namespace {

constexpr Offset psi_mesh_size = 120;
constexpr Offset psi_name_size = 32;
/// A scratch word, and a word with the flags and the mode.
constexpr Offset psi_primitive_header_size = 8;

/// Where a kind of primitive has its fields, after the header.
struct PsiLayout {
  std::uint8_t mode;
  std::uint8_t corners;
  std::uint8_t size;
  /// In the form that is a block of a BFF.
  std::uint8_t size_in_block;
  std::uint8_t colors;
  std::array<std::uint8_t, 4> vertices;

  bool is_textured() const { return (mode & 4) != 0; }
  bool is_gouraud() const { return (mode & 0x10) != 0; }
};

/// A block's arrays hold the first seven, in this order.
constexpr std::array<PsiLayout, 9> psi_layouts{{
    {0x30, 3, 32, 32, 0, {14, 16, 18}},
    {0x38, 4, 40, 40, 0, {18, 20, 22, 24}},
    {0x24, 3, 32, 32, 12, {18, 20, 22}},
    {0x2C, 4, 40, 40, 16, {20, 22, 24, 26}},
    {0x34, 3, 40, 48, 12, {10, 24, 26}},
    {0x3C, 4, 48, 56, 16, {10, 14, 32, 34}},
    {0x64, 1, 40, 40, 16, {20}},
    {0x20, 3, 32, 32, 0, {14, 16, 18}},
    {0x28, 4, 40, 40, 0, {18, 20, 22, 24}},
}};
constexpr Offset psi_block_arrays = 7;

class PsiReader {
 public:
  PsiReader(Walk& walk, Offset start) : walk_(walk), in_(walk.in), start_(start) {}

  bool read(const std::string& name, SampleBudget& budget) {
    if (!check_header() || !list_meshes()) return false;
    in_.note_evidence();
    if (walk_.builder != nullptr) {
      std::vector<Node>& nodes = walk_.builder->model().nodes;
      const auto root = name.empty() ? no_id : static_cast<std::uint32_t>(nodes.size());
      if (!name.empty()) nodes.push_back({name});
      add_psi_nodes_and_clips(walk_, start_, meshes_, root, name.empty() ? "" : name + "_", budget);
    }
    if (is_block()) return draw_arrays();
    return std::ranges::all_of(meshes_, [&](const PsiMesh& mesh) { return draw_list(mesh); });
  }

 private:
  bool is_block() const { return in_.u8(start_ + 3) == 1; }
  std::uint32_t field(Offset at) const { return in_.u32(start_ + at); }

  bool claim_list(Offset at, Offset count, Offset size, const char* what) {
    return count == 0 || in_.claim(at, count * size, what);
  }

  bool check_header() {
    return in_.claim(start_, 88, "the header") &&
           in_.need(in_.text(start_, 3) == "PSI" && in_.u8(start_ + 3) <= 1, start_,
                    "not a PSI, which starts with those letters") &&
           (is_block() ? in_.claim(start_, std::max<Offset>(field(4), 88 + (8 * psi_block_arrays)),
                                   "the block")
                       : in_.expect(field(4) == 1)) &&
           claim_list(start_ + field(68), field(64), 4, "the list of clips") &&
           claim_list(start_ + field(76), field(72), psi_name_size, "the list of textures");
  }

  /// Depth first. Offsets only lead forwards, so there is no loop.
  bool list_meshes() {
    constexpr std::uint64_t mesh_weight = 16;
    std::vector<PsiMesh> waiting{{start_ + field(80)}};
    while (!waiting.empty()) {
      const PsiMesh mesh = waiting.back();
      waiting.pop_back();
      const Offset at = mesh.at;
      if (!in_.need(meshes_.size() < field(44), start_ + 44, "there are more meshes than stated") ||
          !in_.visit(at, mesh_weight) || !in_.claim(at, psi_mesh_size, "a mesh") ||
          !claim_list(at + in_.u32(at), in_.u32(at + 4), vector_size, "a list of vertices") ||
          !claim_list(at + in_.u32(at + 8), in_.u32(at + 12), vector_size, "a list of normals") ||
          !claim_psi_keys(in_, at)) {
        return false;
      }
      if (in_.u32(at + 40) != 0) waiting.push_back({at + in_.u32(at + 40), mesh.parent});
      if (in_.u32(at + 36) != 0) {
        waiting.push_back({at + in_.u32(at + 36), static_cast<std::uint32_t>(meshes_.size())});
      }
      meshes_.push_back(mesh);
      first_vertices_.push_back(first_vertices_.back() + in_.u32(at + 4));
    }
    return in_.expect(meshes_.size() == field(44) && first_vertices_.back() == field(48));
  }

  /// A mesh has its primitives in eight orders, for as many directions of view. This is the first.
  bool draw_list(const PsiMesh& mesh) {
    const Offset list = mesh.at + in_.u32(mesh.at + 80);
    const Offset count = in_.u16(mesh.at + 64);
    if (!claim_list(list, count, 2, "a list of primitives")) return false;
    for (Offset i = 0; i < count; ++i) {
      const Offset at = start_ + field(56) + (Offset{8} * in_.u16(list + (2 * i)));
      if (!in_.claim(at, psi_primitive_header_size, "a primitive")) return false;
      const auto layout = std::ranges::find(psi_layouts, in_.u8(at + 7) & 0xFD, &PsiLayout::mode);
      const bool is_sound =
          layout == psi_layouts.end()
              ? in_.visit(at) && walk_.pass_over_unknown("primitives of unknown kinds")
              : draw(*layout, at, layout->size);
      if (!is_sound) return false;
    }
    return true;
  }

  bool draw_arrays() {
    for (Offset kind = 0; kind < psi_block_arrays; ++kind) {
      const PsiLayout& layout = psi_layouts[static_cast<std::size_t>(kind)];
      const Offset first = start_ + field(88 + (4 * (psi_block_arrays + kind)));
      for (Offset i = 0; i < field(88 + (4 * kind)); ++i) {
        if (!draw(layout, first + (i * layout.size_in_block), layout.size_in_block)) return false;
      }
    }
    return true;
  }

  /// A mesh with a normal for each vertex is lit by those.
  bool find_vertex(Offset at, Packet::StoredCorner& corner, bool& is_lit) {
    const Offset index = in_.u16(at);
    if (!in_.need(index < first_vertices_.back(), at, "an index is past the vertices"))
      return false;
    const auto first = std::ranges::upper_bound(first_vertices_, index) - 1;
    const PsiMesh& mesh = meshes_[static_cast<std::size_t>(first - first_vertices_.begin())];
    const Offset into = mesh.at + (vector_size * (index - *first));
    corner.vertex = {into + in_.u32(mesh.at), mesh.shape};
    corner.normal = {into + in_.u32(mesh.at + 8), mesh.shape};
    is_lit = is_lit && in_.u32(mesh.at + 12) == in_.u32(mesh.at + 4);
    return true;
  }

  /// The textures count from 1.
  bool find_texture(Offset body, Surface& surface) {
    const Offset number = in_.u16(body + 2);
    if (!in_.need(number <= field(72), body + 2, "there is no such texture")) return false;
    if (number == 0 || walk_.builder == nullptr) return true;
    const std::string_view name =
        in_.text(start_ + field(76) + (psi_name_size * (number - 1)), psi_name_size);
    surface.is_textured = true;
    surface.named_texture = walk_.builder->named_texture({printable_name(name), blitz_hash(name)});
    surface.tsb = in_.u16(body + 6) & 0x60;
    surface.is_semi_transparent = in_.u16(body + 6) != 0;
    return true;
  }

  bool draw(const PsiLayout& layout, Offset at, Offset size) {
    if (!in_.visit(at) || !in_.claim(at, size, "a primitive")) return false;
    const Offset body = at + psi_primitive_header_size;
    const std::uint8_t flags = in_.u8(at + 6);
    Packet packet;
    Surface& surface = packet.surface;
    surface = {.is_lit = layout.corners > 1,
               .is_double_sided = (flags & 1) != 0,
               .is_semi_transparent = (flags & 2) != 0};
    if (layout.is_textured() && !find_texture(body, surface)) return false;
    for (Offset k = 0; k < layout.corners; ++k) {
      const auto i = static_cast<std::size_t>(k);
      Packet::StoredCorner& corner = packet.corners[i];
      if (!find_vertex(body + layout.vertices[i], corner, surface.is_lit)) return false;
      const Offset color = body + layout.colors + (layout.is_gouraud() ? 4 * k : 0);
      corner.color = in_.get<std::array<std::uint8_t, 3>>(color);
      if (!surface.is_textured) continue;
      corner.uv = {in_.u8(body + (4 * k)), in_.u8(body + (4 * k) + 1)};
      // The games' lights dim these colors, in which 255 leaves a texture as it is.
      if (layout.corners == 1) continue;
      for (std::uint8_t& level : corner.color) level = static_cast<std::uint8_t>((level + 1) / 2);
    }
    packet.node = packet.corners[0].vertex.node;
    walk_.shows_something = true;
    if (layout.corners > 1) draw_polygon(walk_, packet, layout.corners, /*is_reversed=*/true);
    if (layout.corners == 1 && walk_.builder != nullptr) add_sprite(packet, body);
    return true;
  }

  void add_sprite(Packet packet, Offset body) {
    const auto [left, right] = std::minmax({in_.u8(body), in_.u8(body + 12)});
    const auto [top, bottom] = std::minmax({in_.u8(body + 1), in_.u8(body + 13)});
    if (packet.surface.is_textured) packet.corners[0].uv = {left, top};
    const float across = in_.u16(body + 24) / 2.0F;
    const float down = in_.u16(body + 26) / 2.0F;
    walk_.builder->add_sprite(packet, static_cast<std::uint16_t>(right - left + 1),
                              static_cast<std::uint16_t>(bottom - top + 1),
                              {-across, -down, across, down});
  }

  Walk& walk_;
  Input& in_;
  Offset start_;
  std::vector<PsiMesh> meshes_;
  /// For each mesh, and last the number of all vertices.
  std::vector<Offset> first_vertices_ = {0};
};

}  // namespace

bool walk_psi(Walk& walk, Offset start, const std::string& name, SampleBudget& budget) {
  return PsiReader(walk, start).read(name, budget);
}

bool walk_psi_file(Walk& walk) {
  SampleBudget budget(walk.in.size());
  return walk_psi(walk, 0, "", budget);
}

bool walk_pil(Walk& walk) {
  constexpr Offset name_size = 16;
  Input& in = walk.in;
  if (!in.claim(0, 4, "the header") || !in.claim(4, in.words(0), "the list of actors"))
    return false;
  SampleBudget budget(in.size());
  for (Offset i = 0; i < in.u32(0); ++i) {
    const Offset at = in.u32(4 + (4 * i));
    if (!in.claim(at, name_size, "an actor")) return false;
    const std::string name = printable_name(in.text(at, name_size));
    if (!walk_psi(walk, at + name_size + 4, name.empty() ? "actor_" + std::to_string(i) : name,
                  budget)) {
      return false;
    }
  }
  return true;
}

}  // namespace trilace::ps1::decoding
