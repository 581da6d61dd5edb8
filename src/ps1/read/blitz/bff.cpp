// BFF: a chain of blocks. FMM blocks are meshes, and FMW blocks are worlds, which list the meshes
// that are drawn together.
//
// A probe takes one mesh, any worlds before it and the blocks up to the next mesh, and a scan joins
// what follows on. Probing the whole chain from each of its meshes would be quadratic.

#include <map>
#include <set>

#include "ps1/read/blitz/blitz.h"

namespace trilace::ps1::decoding {
namespace {

constexpr Offset bff_header_size = 12;
/// A mesh's UVs run from 0 to this across any texture.
constexpr std::uint16_t bff_uv_size = 128;

struct BffBlock {
  Offset at = 0;
  Offset size = 0;
  std::string_view kind;
  unsigned version = 0;
  std::uint32_t hash = 0;
};

std::string hex_of(std::uint32_t hash) {
  std::string text;
  for (int shift = 28; shift >= 0; shift -= 4) text += "0123456789abcdef"[hash >> shift & 15];
  return text;
}

/// Three 32-bit coordinates, and then a quaternion if `turns`.
Transform placement_at(const Input& in, Offset at, bool turns) {
  const auto part = [&](Offset i) { return 1.0 * in.get<std::int16_t>(at + 12 + (2 * i)); };
  const Quaternion rotation =
      turns ? unit_quaternion({part(0), -part(1), -part(2), part(3)}) : Pose{}.rotation;
  return Transform::of_parts(to_gltf_axes(in.triple<std::int32_t>(at)), rotation, {1, 1, 1});
}

/// One FMM block.
class BffMesh {
 public:
  BffMesh(Walk& walk, const BffBlock& block) : walk_(walk), in_(walk.in), block_(block) {}

  /// Adds a node for it. `placed` is where a world puts it.
  bool draw(std::uint32_t parent, const Transform& placed) {
    if (!read_header()) return false;
    if (walk_.builder != nullptr) {
      std::vector<Node>& nodes = walk_.builder->model().nodes;
      node_ = static_cast<std::uint32_t>(nodes.size());
      nodes.push_back({"mesh_" + hex_of(block_.hash), parent,
                       placed.after(placement_at(in_, pairs_at_ - 24, block_.version == 0))});
    }
    if (!draw_list(1, 3, true) || !draw_list(2, 4, true)) return false;
    if (block_.version != 0) return draw_list(4, 3, false) && draw_list(5, 4, false);
    return index_size_ == 4 || draw_sprites();
  }

 private:
  static constexpr Offset sprite_size = 24;
  static constexpr Offset gpu_triangle_size = 40;

  VectorList list(Offset pair) const {
    const Offset at = pairs_at_ + (8 * pair);
    return {block_.at + in_.u32(at + 4), in_.u32(at)};
  }

  bool holds(const VectorList& items, Offset size) {
    return in_.need(items.count == 0 || items.at + (size * items.count) <= block_.at + block_.size,
                    block_.at, "a list runs past the end of its block");
  }

  /// Version 0 has two forms of header, and four or five lists. The hashes follow the last.
  bool find_lists() {
    for (const Offset start : {Offset{68}, Offset{60}}) {
      for (const Offset pairs : {Offset{5}, Offset{4}}) {
        const Offset end = start + (8 * pairs);
        if (end > block_.size || in_.u32(block_.at + end - 4) != end) continue;
        pairs_at_ = block_.at + start;
        hashes_ = list(pairs - 1);
        index_size_ = pairs == 5 ? 2 : 4;
        return true;
      }
    }
    return in_.need(false, block_.at, "a mesh's header is of an unknown form");
  }

  bool read_header() {
    constexpr std::uint64_t node_weight = 8;
    const unsigned version = block_.version;
    if (!in_.visit(block_.at, node_weight)) return false;
    if (version == 0) {
      if (!find_lists()) return false;
    } else {
      if (!in_.need(version == 1 || (version >= 4 && version <= 6), block_.at + 3,
                    "a mesh's version is unknown") ||
          !in_.need(block_.size >= 108, block_.at, "a mesh is shorter than its header")) {
        return false;
      }
      pairs_at_ = block_.at + 60;
      hashes_ = list(3);
      index_size_ = version >= 5 ? 2 : 4;
    }
    vertices_ = list(0);
    return holds(vertices_, vector_size) && holds(hashes_, 4);
  }

  bool find_vertex(Offset field, Point& point) {
    const std::uint32_t index = index_size_ == 2 ? in_.u16(field) : in_.u32(field);
    point = {vertices_.at + (vector_size * (index / 4)), node_};
    return in_.need(index % 4 == 0 && index / 4 < vertices_.count, field,
                    "an index is not that of a vertex");
  }

  bool find_texture(Offset field, Surface& surface) {
    const Offset index = in_.u16(field);
    if (!in_.need(index < hashes_.count, field, "the mesh has no such texture")) return false;
    if (walk_.builder == nullptr) return true;
    const std::uint32_t hash = in_.u32(hashes_.at + (4 * index));
    surface.is_textured = true;
    surface.named_texture =
        walk_.builder->named_texture({hex_of(hash), hash, {bff_uv_size, bff_uv_size}, false});
    return true;
  }

  /// The corners' colors lie `stride` apart, and their UVs `uv` after those, unless that is 0.
  bool draw_one(Offset colors, Offset stride, Offset uv, std::span<const Offset> indices) {
    Packet packet;
    packet.node = node_;
    packet.surface.is_semi_transparent = (in_.u8(colors + 3) & 0xE2) == 0x22;
    if (!in_.visit(colors) ||
        (uv != 0 && !find_texture(colors + stride + uv + 2, packet.surface))) {
      return false;
    }
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const Offset at = colors + (k * stride);
      Packet::StoredCorner& corner = packet.corners[k];
      if (!find_vertex(indices[k], corner.vertex)) return false;
      corner.color = in_.get<std::array<std::uint8_t, 3>>(at);
      if (uv != 0) corner.uv = {in_.u8(at + uv), in_.u8(at + uv + 1)};
    }
    walk_.shows_something = true;
    draw_polygon(walk_, packet, static_cast<unsigned>(indices.size()), /*is_reversed=*/true);
    return true;
  }

  bool draw_list(Offset pair, unsigned corners, bool is_textured) {
    const VectorList polygons = list(pair);
    // In these versions the indices come first, and then a GPU command for each triangle.
    const bool has_commands = is_textured && (block_.version == 4 || block_.version == 6);
    const Offset stride = is_textured ? 8 : 4;
    const Offset index_bytes = index_size_ == 2 ? 8 : 4 * corners;
    const Offset body = has_commands ? gpu_triangle_size * (corners - 2) : stride * corners;
    if (!holds(polygons, index_bytes + body)) return false;
    for (Offset i = 0; i < polygons.count; ++i) {
      const Offset at = polygons.at + (i * (index_bytes + body));
      const Offset first = has_commands ? at : at + body;
      const std::array fields{first, first + index_size_, first + (2 * index_size_),
                              first + (3 * index_size_)};
      const Offset colors = at + index_bytes + 4;
      const bool is_sound =
          !has_commands
              ? draw_one(at, stride, is_textured ? 4 : 0, std::span(fields).first(corners))
              : draw_one(colors, 12, 8, std::span(fields).first(3)) &&
                    (corners == 3 || draw_one(colors + gpu_triangle_size, 12, 8,
                                              std::array{fields[1], fields[3], fields[2]}));
      if (!is_sound) return false;
    }
    return true;
  }

  bool draw_sprites() {
    const VectorList sprites = list(3);
    if (!holds(sprites, sprite_size)) return false;
    for (Offset i = 0; i < sprites.count; ++i) {
      const Offset at = sprites.at + (i * sprite_size);
      Packet packet;
      packet.node = node_;
      if (!in_.visit(at) || !find_texture(at + 10, packet.surface)) return false;
      walk_.shows_something = true;
      if (walk_.builder == nullptr) continue;
      packet.corners[0].vertex = {at + 4, node_};
      packet.corners[0].color = in_.get<std::array<std::uint8_t, 3>>(at);
      const float right = in_.u8(at + 22);
      const float bottom = in_.u8(at + 23);
      walk_.builder->add_sprite(packet, bff_uv_size, bff_uv_size, {-right, -bottom, right, bottom});
      // It is stored negated.
      Model& model = walk_.builder->model();
      const Vector stored = in_.triple<std::int16_t>(at + 4);
      model.vertices[model.sprites.back().corners[0].vertex].value = {0 - stored[0], stored[1],
                                                                      stored[2]};
    }
    return true;
  }

  Walk& walk_;
  Input& in_;
  BffBlock block_;
  std::uint32_t node_ = 0;
  /// Where the lists' counts and offsets start. The mesh's place ends a word before them.
  Offset pairs_at_ = 0;
  Offset index_size_ = 2;
  VectorList vertices_;
  VectorList hashes_;
};

/// Nothing unless three capitals, a version and a length that fits are there.
std::optional<BffBlock> block_at(const Input& in, Offset at) {
  if (at + bff_header_size > in.size()) return std::nullopt;
  const BffBlock block{at, in.u32(at + 4), in.text(at, 3), in.u8(at + 3), in.u32(at + 8)};
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  if (std::ranges::count_if(block.kind, is_capital) != 3 || block.version >= 16 ||
      block.size < bff_header_size || at + block.size > in.size()) {
    return std::nullopt;
  }
  return block;
}

/// The bytes for each mesh in a world's list, or 0 if the block is not a sound world.
Offset world_entry_size(const Input& in, const BffBlock& block) {
  if (block.kind != "FMW" || (block.version != 0 && block.version != 2) || block.size < 16)
    return 0;
  const Offset size = block.version == 0 ? 4 : 44;
  return 16 + (size * in.u32(block.at + bff_header_size)) <= block.size ? size : 0;
}

bool probe_bff(Walk& walk) {
  Input& in = walk.in;
  std::optional<BffBlock> block = block_at(in, 0);
  while (block && world_entry_size(in, *block) != 0 && in.visit(block->at))
    block = block_at(in, block->at + block->size);
  if (!block || block->kind != "FMM" || !BffMesh(walk, *block).draw(no_id, {})) return false;
  // An empty mesh is still a link in its chain.
  walk.shows_something = walk.shows_something || block->version == 0;
  while (block && in.visit(block->at) && in.cover(block->at, block->size)) {
    block = block_at(in, in.length());
    if (block && (block->kind == "FMM" || block->kind == "PSI")) return true;
  }
  return !block;
}

class BffReader {
 public:
  explicit BffReader(Walk& walk) : walk_(walk), in_(walk.in), budget_(walk.in.size()) {}

  bool read() {
    if (!list_blocks()) return false;
    for (const BffBlock& block : blocks_) {
      if (!read_other(block)) return false;
    }
    return std::ranges::all_of(blocks_, [&](const BffBlock& block) {
      return block.kind != "FMM" || drawn_.contains(block.at) ||
             BffMesh(walk_, block).draw(no_id, {});
    });
  }

 private:
  bool list_blocks() {
    Offset at = 0;
    for (auto block = block_at(in_, at); block; block = block_at(in_, at)) {
      blocks_.push_back(*block);
      at += block->size;
    }
    if (!in_.need(at != 0, 0, "not a BFF, which starts with a block's name and length"))
      return false;
    if (!in_.need(in_.is_padding_from(at), at, "a block is damaged or cut short")) return false;
    for (const BffBlock& block : blocks_) {
      if (block.kind == "FMM") meshes_.emplace(std::pair(block.hash, block.at), &block);
    }
    return true;
  }

  /// Of several with one name, the last before the world.
  const BffBlock* mesh_named(std::uint32_t hash, Offset world) const {
    auto found = meshes_.lower_bound({hash, world});
    if (found != meshes_.begin() && std::prev(found)->first.first == hash) --found;
    return found != meshes_.end() && found->first.first == hash ? found->second : nullptr;
  }

  bool read_other(const BffBlock& block) {
    if (block.kind == "FMM") return true;
    if (block.kind == "PSI")
      return walk_psi(walk_, block.at, "actor_" + hex_of(block.hash), budget_);
    const Offset entry_size = world_entry_size(in_, block);
    if (entry_size == 0) return walk_.pass_over_unknown("blocks of unknown kinds");
    std::vector<Node>& nodes = walk_.builder->model().nodes;
    const auto world = static_cast<std::uint32_t>(nodes.size());
    nodes.push_back({"world_" + hex_of(block.hash)});
    const bool places = block.version == 2;
    for (Offset i = 0; i < in_.u32(block.at + bff_header_size); ++i) {
      const Offset at = block.at + 16 + (i * entry_size);
      const BffBlock* const mesh = mesh_named(in_.u32(places ? at + 36 : at), block.at);
      if (mesh == nullptr) walk_.pass_over("meshes that a world names and the file lacks");
      // Drawn again in the same place, it would add nothing.
      if (mesh == nullptr || (!drawn_.insert(mesh->at).second && !places)) continue;
      if (!BffMesh(walk_, *mesh).draw(world, places ? placement_at(in_, at, true) : Transform{})) {
        return false;
      }
    }
    return true;
  }

  Walk& walk_;
  Input& in_;
  SampleBudget budget_;
  std::vector<BffBlock> blocks_;
  /// By hash and then offset.
  std::map<std::pair<std::uint32_t, Offset>, const BffBlock*> meshes_;
  std::set<Offset> drawn_;
};

}  // namespace

bool walk_bff(Walk& walk) { return walk.in.is_probe() ? probe_bff(walk) : BffReader(walk).read(); }

}  // namespace trilace::ps1::decoding
