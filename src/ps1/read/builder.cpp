#include "ps1/read/builder.h"

#include "core/first_seen.h"
#include "core/vector_math.h"

namespace trilace::ps1::decoding {
namespace {

/// Clears the bits that have no effect, so that surfaces that look the same are equal.
Surface without_idle_bits(Surface surface) {
  if (!surface.is_textured) surface.window = 0;
  surface.tsb &= surface.is_semi_transparent ? 0x1FF : 0x19F;
  const bool has_clut = (surface.tsb & 0x100) == 0;
  surface.cba &= has_clut ? 0x7FFF : 0;
  const std::uint32_t masks = surface.window & 0x3FF;
  surface.window = masks == 0 ? 0 : 0xE2000000 | masks | (surface.window & masks << 10);
  return surface;
}

}  // namespace

std::size_t Builder::Points::Hash::operator()(const Point& point) const {
  std::uint64_t hash = mix_hash(mix_hash(0, point.at), point.node);
  hash = mix_hash(hash, static_cast<std::uint64_t>(point.x));
  return static_cast<std::size_t>(mix_hash(hash, static_cast<std::uint64_t>(point.y)) >> 32);
}

std::uint32_t Builder::Points::index_of(const Input& in, const Point& point) {
  const auto [entry, is_new] =
      indices_.try_emplace(point, static_cast<std::uint32_t>(list_.size()));
  if (is_new) {
    const Vector stored = point.is_height
                              ? Vector{static_cast<double>(point.x), static_cast<double>(point.y),
                                       static_cast<double>(in.get<std::int16_t>(point.at))}
                              : in.triple<std::int16_t>(point.at);
    list_.push_back({to_gltf_axes(scaled(stored, 1 / unit_)), point.node, point.at});
  }
  return entry->second;
}

template <std::size_t Corners>
Primitive<Corners> Builder::primitive_of(const Packet& packet,
                                         const std::array<std::size_t, Corners>& order) {
  const auto [surface, is_new] = surfaces_.try_emplace(
      without_idle_bits(packet.surface), static_cast<std::uint32_t>(surfaces_.size()));
  if (is_new) model_.surfaces.push_back(surface->first);

  Primitive<Corners> primitive{.surface = surface->second, .node = packet.node};
  for (std::size_t k = 0; k < Corners; ++k) {
    const Packet::StoredCorner& corner = packet.corners[order[k]];
    primitive.corners[k] = {
        .vertex = vertices_.index_of(in_, corner.vertex),
        .normal = packet.surface.is_lit ? normals_.index_of(in_, corner.normal) : no_id,
        .uv = corner.uv,
        .color = corner.color};
  }
  return primitive;
}

void Builder::add_triangle(const Packet& packet, const std::array<std::size_t, 3>& order) {
  model_.triangles.push_back(primitive_of(packet, order));
}

void Builder::add_line(const Packet& packet) {
  model_.lines.push_back(primitive_of<2>(packet, {0, 1}));
}

void Builder::add_sprite(const Packet& packet, std::uint16_t width, std::uint16_t height,
                         const std::array<float, 4>& rectangle) {
  model_.sprites.push_back({primitive_of<1>(packet, {0}), width, height, rectangle});
}

std::uint32_t Builder::named_texture(const NamedTexture& texture) {
  const auto [entry, is_new] = named_textures_.try_emplace(
      {texture.hash, texture.is_in_texels}, static_cast<std::uint32_t>(named_textures_.size()));
  if (is_new) model_.named_textures.push_back(texture);
  return entry->second;
}

void Builder::write_warnings() {
  for (const auto& [what, count] : passed_over_) {
    model_.warnings.push_back(std::string(what) + " were left out: " + std::to_string(count));
  }
}

Block read_block(const Input& in, Offset at, Offset halfwords_at) {
  Block block{in.u16(at), in.u16(at + 2), in.u16(at + 4), in.u16(at + 6)};
  block.halfwords.resize(std::size_t{block.width} * block.height);
  for (std::size_t i = 0; i < block.halfwords.size(); ++i)
    block.halfwords[i] = in.u16(halfwords_at + (2 * i));
  return block;
}

}  // namespace trilace::ps1::decoding
