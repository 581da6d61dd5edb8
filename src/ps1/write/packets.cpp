// Every packet is colours, UVs and indices. The type says how many of each; the format and the
// place in a strip say only in what order.

#include "ps1/write/packets.h"

namespace trilace::ps1::writing {
namespace {

constexpr unsigned bits_if(bool condition, unsigned bits) { return condition ? bits : 0; }

class Packet {
 public:
  Packet(const Face& face, const PacketType& type, const Object& object, bool continues_strip)
      : face_(face), type_(type) {
    for (std::size_t k = 0; k < 3; ++k) {
      const FaceCorner& corner = face.corners[k];
      if (type.is_lit && (type.is_gouraud || k == 0)) {
        indices_[end_++] = object.normals.number_of(corner.normal);
      }
      if (!continues_strip || k == 2) indices_[end_++] = object.vertices.number_of(corner.position);
    }
  }

  void put_colors(std::string& out, unsigned code) const {
    std::size_t count = type_.is_lit && type_.is_textured ? 0 : 1;
    if (type_.is_colored || (type_.is_gouraud && !type_.is_lit)) count = 3;
    for (std::size_t k = 0; k < count; ++k) {
      const auto [red, green, blue] = face_.corners[k].color;
      put<std::uint8_t>(out, red, green, blue, bits_if(k == 0, code));
    }
  }

  /// An HMD moves an odd index into the UVs' spare half.
  void put_uvs(std::string& out, bool fills_spare_half) {
    if (!type_.is_textured) return;
    const std::uint32_t spare = fills_spare_half && end_ % 2 == 1 ? indices_[next_++] : 0;
    const std::array<std::uint32_t, 3> extras{face_.texturing.cba, face_.texturing.tsb, spare};
    for (std::size_t k = 0; k < 3; ++k) {
      put<std::uint8_t>(out, face_.corners[k].uv[0], face_.corners[k].uv[1]);
      put<std::uint16_t>(out, extras[k]);
    }
  }

  void put_indices(std::string& out) const {
    for (std::size_t i = next_; i < end_; i += 2) {
      put<std::uint16_t>(out, indices_[i], indices_[i + 1]);
    }
  }

 private:
  const Face& face_;
  const PacketType& type_;
  /// Zeros follow the last, as padding.
  std::array<std::uint32_t, 6> indices_ = {};
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

/// The GPU's command for a triangle.
unsigned command_of(const PacketType& type, bool is_graded) {
  return 0x20 | bits_if(is_graded, 0x10) | bits_if(type.is_textured, 4) |
         bits_if(type.is_semi_transparent, 2);
}

}  // namespace

void put_tmd_primitive(std::string& out, const Run& run, const Object& object) {
  const PacketType& type = run.type;
  const unsigned mode = command_of(type, type.is_gouraud) | bits_if(!type.is_lit, 1);
  const unsigned flag =
      bits_if(!type.is_lit, 1) | bits_if(type.is_double_sided, 2) | bits_if(type.is_colored, 4);
  const unsigned gpu_words =
      4 + bits_if(type.is_gouraud || type.is_colored, 2) + bits_if(type.is_textured, 3);
  std::string body;
  Packet packet(run.faces.front(), type, object, false);
  packet.put_uvs(body, false);
  packet.put_colors(body, mode);
  packet.put_indices(body);
  put<std::uint8_t>(out, gpu_words, body.size() / 4, flag, mode);
  out += body;
}

void put_hmd_run(std::string& out, const Run& run, const Object& object) {
  const PacketType& type = run.type;
  if (run.faces.size() > 1) put<std::uint32_t>(out, run.faces.size());
  for (const Face& face : run.faces) {
    Packet packet(face, type, object, &face != run.faces.data());
    if (type.is_tiled) put<std::uint32_t>(out, 0xE2000000 | face.texturing.window);
    packet.put_colors(out, command_of(type, type.is_gouraud || type.is_colored));
    packet.put_uvs(out, true);
    packet.put_indices(out);
  }
}

std::uint32_t hmd_type_of(const Run& run) {
  const PacketType& type = run.type;
  return (run.faces.size() > 1 ? 0x18 : 0x08) | bits_if(type.is_textured, 0x1) |
         bits_if(type.is_colored, 0x2) | bits_if(type.is_gouraud, 0x4) |
         bits_if(!type.is_lit, 0x40040) | bits_if(type.is_tiled, 0x200) |
         bits_if(type.is_double_sided, 0x100000) | bits_if(type.is_semi_transparent, 0x200000);
}

}  // namespace trilace::ps1::writing
