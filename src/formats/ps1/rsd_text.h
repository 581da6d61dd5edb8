// Parses the four text files of an RSD model. Each number is checked against its range.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/common/source.h"
#include "trilace/ps1_model.h"

namespace trilace::io::rsd {

struct FileName {
  std::string name = {};
  /// Where the RSD has it.
  SourcePointer place = nullptr;
};

struct FileList {
  FileName ply;
  FileName mat;
  FileName grp;
  /// By number. Those that are not listed have no name.
  std::vector<FileName> textures;
  /// It names the sources of an HMD's hierarchy or animation.
  bool has_motion = false;
};

struct Polygon {
  /// 1 for a sprite and 2 for a line.
  std::uint32_t corners = 3;
  std::array<std::uint32_t, 4> vertices = {};
  /// `no_id` where the index is past the normals, which only lighting minds.
  std::array<std::uint32_t, 4> normals = {};
  std::array<std::uint16_t, 2> sprite_size = {};
  std::uint32_t material = no_id;
  std::uint32_t group = no_id;
};

/// On the console's axes.
struct Geometry {
  std::vector<Vector> vertices;
  std::vector<Vector> normals;
  std::vector<Polygon> polygons;
};

struct PolygonMaterial {
  /// Of the registers, only the blend mode and the window are set.
  ps1::Surface surface = {.is_lit = true};
  bool is_smooth = false;
  std::uint32_t texture = 0;
  /// From the image's own corner.
  std::array<std::array<std::uint8_t, 2>, 4> uvs = {};
  std::array<std::array<std::uint8_t, 3>, 4> colors = {};
};

Result<FileList> parse_rsd(Source& source);
Result<Geometry> parse_ply(Source& source);
/// These two number the polygons' materials and groups.
Result<std::vector<PolygonMaterial>> parse_mat(Source& source, std::size_t textures,
                                               std::vector<Polygon>& polygons);
Result<std::vector<std::string>> parse_grp(Source& source, std::vector<Polygon>& polygons);

}  // namespace trilace::io::rsd
