#include "formats/ps1/rsd_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/try.h"
#include "formats/common/text_cursor.h"

namespace trilace::io::rsd {
namespace {

constexpr std::uint32_t most_textures = 4096;

/// Stands after the id, such as `@PLY940102`.
Result<TextCursor> open_text(Source& source, std::string_view id) {
  TRILACE_TRY(std::string_view text, source.text());
  // DOS editors end a file with Ctrl-Z.
  TextCursor in(source, text.substr(0, text.find('\x1A')));
  in.skip_empty_lines();
  TextCursor after = in;
  if (!is_keyword(after.read_word().substr(0, id.size()), lower_case(std::string(id)))) {
    return in.expected(fmt::format("'{}' and a version", id));
  }
  after.next_line();
  return after;
}

Result<std::uint32_t> read_below(TextCursor& in, std::uint64_t end, std::string_view what) {
  const TextCursor start = in;
  std::int64_t number = 0;
  if (!in.read(number)) return in.expected(what);
  if (number >= 0 && static_cast<std::uint64_t>(number) < end)
    return static_cast<std::uint32_t>(number);
  return start.error(fmt::format("{} is out of range for {}", number, what));
}

/// Each thing takes a line, so the text bounds their number.
Result<std::uint32_t> read_count(TextCursor& in, std::string_view what) {
  return read_below(in, std::min<std::uint64_t>(in.remaining() / 2, no_id), what);
}

template <std::size_t Size>
Result<std::array<std::uint8_t, Size>> read_bytes(TextCursor& in, std::string_view what) {
  std::array<std::uint8_t, Size> bytes = {};
  for (std::uint8_t& byte : bytes) {
    // Exporters give the far edge of a whole texture page as 256.
    TRILACE_TRY(const std::uint32_t number, read_below(in, 257, what));
    byte = static_cast<std::uint8_t>(std::min(number, 255U));
  }
  return bytes;
}

Result<std::vector<Vector>> read_vectors(TextCursor& in, std::uint32_t count) {
  constexpr double largest = 1e18;
  std::vector<Vector> vectors;
  while (vectors.size() < count) {
    const TextCursor start = in;
    std::array<Decimal, 3> numbers;
    if (!in.read_all(numbers)) return in.expected("a coordinate");
    vectors.push_back({numbers[0].value, numbers[1].value, numbers[2].value});
    if (!std::ranges::all_of(vectors.back(), [](double x) { return std::abs(x) < largest; })) {
      return start.error("a coordinate is too large, or not a number");
    }
    in.next_line();
  }
  return vectors;
}

Result<Polygon> read_polygon(TextCursor& in, const Geometry& geometry) {
  TRILACE_TRY(const std::uint32_t kind, read_below(in, 4, "a polygon's kind"));
  Polygon polygon{std::array{3U, 4U, 2U, 1U}[kind]};
  for (std::size_t k = 0; k < polygon.corners; ++k) {
    TRILACE_TRY(polygon.vertices[k], read_below(in, geometry.vertices.size(), "a vertex's index"));
  }
  for (std::size_t k = 0; k < 2 && polygon.corners == 1; ++k) {
    TRILACE_TRY(const std::uint32_t side, read_below(in, 65536, "a sprite's size"));
    polygon.sprite_size[k] = static_cast<std::uint16_t>(side);
  }
  polygon.normals.fill(no_id);
  if (polygon.corners < 3) return polygon;
  std::int64_t index = 0;
  if (polygon.corners == 3 && !in.read(index)) return in.expected("a fourth index");
  for (std::size_t k = 0; k < polygon.corners; ++k) {
    if (!in.read(index)) return in.expected("a normal's index");
    if (index >= 0 && index < std::ssize(geometry.normals))
      polygon.normals[k] = static_cast<std::uint32_t>(index);
  }
  return polygon;
}

/// Reads lists such as `0-5,7`, and numbers one field of those polygons. Ranges may overlap, so
/// their total is limited.
class PolygonLists {
 public:
  PolygonLists(std::vector<Polygon>& polygons, std::uint32_t Polygon::* field)
      : polygons_(polygons),
        field_(field),
        left_((1 << 20) + (16 * std::uint64_t{polygons.size()})) {}

  Result<void> read(TextCursor& in, std::uint32_t number) {
    const TextCursor start = in;
    const std::string_view word = in.read_word();
    const char* const end = word.data() + word.size();
    for (const char* at = word.data();; ++at) {
      std::uint64_t first = 0;
      std::from_chars_result parsed = std::from_chars(at, end, first);
      std::uint64_t last = first;
      if (parsed.ec == std::errc() && parsed.ptr != end && *parsed.ptr == '-') {
        parsed = std::from_chars(parsed.ptr + 1, end, last);
      }
      at = parsed.ptr;
      if (parsed.ec != std::errc() || last < first || (at != end && *at != ',')) {
        return start.expected("a list of polygons");
      }
      // Sony's own tools list one more than there are.
      for (; first <= last && first < polygons_.size(); ++first) {
        if (left_-- == 0) return start.error("the same polygons are listed over and over");
        polygons_[static_cast<std::size_t>(first)].*field_ = number;
      }
      if (at == end) return {};
    }
  }

 private:
  std::vector<Polygon>& polygons_;
  std::uint32_t Polygon::* field_;
  std::uint64_t left_;
};

Result<ps1::Surface> read_flags(TextCursor& in) {
  const TextCursor start = in;
  std::string_view word = in.read_word();
  if (word.starts_with("0x")) word.remove_prefix(2);
  unsigned flags = 0;
  const char* const end = word.data() + word.size();
  if (word.empty() || std::from_chars(word.data(), end, flags, 16).ptr != end) {
    return start.expected("flags in hexadecimal");
  }
  const bool blends = (flags & 4) != 0;
  return ps1::Surface{.is_lit = (flags & 1) == 0,
                      .is_double_sided = (flags & 2) != 0,
                      .is_semi_transparent = blends,
                      .tsb = static_cast<std::uint16_t>(blends ? (flags >> 3 & 3) << 5 : 0)};
}

/// One of `letters`, which are in lower case.
Result<char> read_letter(TextCursor& in, std::string_view letters, std::string_view what) {
  for (const char& letter : letters) {
    if (in.read_keyword({&letter, 1})) return letter;
  }
  return in.expected(what);
}

Result<void> read_texturing(TextCursor& in, std::size_t textures, bool has_window,
                            PolygonMaterial& material) {
  material.surface.is_textured = true;
  TRILACE_TRY(material.texture, read_below(in, textures, "the RSD's textures"));
  std::uint32_t window = 0;
  for (unsigned shift = 0; shift < 20 && has_window; shift += 5) {
    TRILACE_TRY(const std::uint32_t field, read_below(in, 32, "a texture window"));
    window |= field << shift;
  }
  if ((window & 0x3FF) != 0) material.surface.window = 0xE2000000 | window;
  for (std::size_t k = 0; k < 4 && (k < 3 || !in.at_line_end()); ++k) {
    TRILACE_TRY(material.uvs[k], read_bytes<2>(in, "a UV"));
  }
  return {};
}

Result<PolygonMaterial> read_material(TextCursor& in, std::size_t textures) {
  const auto is_one_of = [](char kind, std::string_view kinds) {
    return kinds.find(kind) != std::string_view::npos;
  };
  PolygonMaterial material;
  TRILACE_TRY(material.surface, read_flags(in));
  TRILACE_TRY(const char shading, read_letter(in, "fg", "F or G"));
  TRILACE_TRY(const char kind, read_letter(in, "cgtdhws", "C, G, T, D, H, W or S"));
  material.is_smooth = shading == 'g';
  if (!is_one_of(kind, "cg"))
    TRILACE_CHECK(read_texturing(in, textures, is_one_of(kind, "ws"), material));
  std::array<std::uint8_t, 3> color{128, 128, 128};
  for (std::size_t k = 0; k < 4; ++k) {
    // A triangle's fourth color may be left out.
    const bool is_stored =
        is_one_of(kind, "gh") ? k < 3 || !in.at_line_end() : k == 0 && is_one_of(kind, "cds");
    if (is_stored) {
      TRILACE_TRY(color, read_bytes<3>(in, "a color"));
    }
    material.colors[k] = color;
  }
  return material;
}

}  // namespace

Result<FileList> parse_rsd(Source& source) {
  TRILACE_TRY(TextCursor in, open_text(source, "@RSD"));
  FileList list;
  for (; !in.at_end(); in.next_line()) {
    const TextCursor start = in;
    const std::string_view line = in.read_rest();
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) return start.expected("KEY=value");
    const std::string key = lower_case(std::string(trimmed(line.substr(0, equals))));
    const FileName file{std::string(trimmed(line.substr(equals + 1))), start.place()};
    if (key == "ply") list.ply = file;
    if (key == "mat") list.mat = file;
    if (key == "grp") list.grp = file;
    if (key == "cod" || key == "pvt" || key.starts_with("mot[")) list.has_motion = true;
    if (!key.starts_with("tex[")) continue;
    std::uint32_t number = most_textures;
    std::from_chars(key.data() + 4, key.data() + key.size(), number);
    if (number >= most_textures)
      return start.error(fmt::format("a texture's number is not below {}", most_textures));
    list.textures.resize(std::max<std::size_t>(list.textures.size(), number + 1));
    list.textures[number] = file;
  }
  if (list.ply.name.empty()) return in.error("it names no PLY file");
  return list;
}

Result<Geometry> parse_ply(Source& source) {
  TRILACE_TRY(TextCursor in, open_text(source, "@PLY"));
  TRILACE_TRY(const std::uint32_t vertices, read_count(in, "the number of vertices"));
  TRILACE_TRY(const std::uint32_t normals, read_count(in, "the number of normals"));
  TRILACE_TRY(const std::uint32_t polygons, read_count(in, "the number of polygons"));
  in.next_line();
  Geometry geometry;
  TRILACE_TRY(geometry.vertices, read_vectors(in, vertices));
  TRILACE_TRY(geometry.normals, read_vectors(in, normals));
  for (; geometry.polygons.size() < polygons; in.next_line()) {
    TRILACE_TRY(const Polygon polygon, read_polygon(in, geometry));
    geometry.polygons.push_back(polygon);
  }
  if (!in.at_end()) return in.error("there are more polygons than the file states");
  return geometry;
}

Result<std::vector<PolygonMaterial>> parse_mat(Source& source, std::size_t textures,
                                               std::vector<Polygon>& polygons) {
  TRILACE_TRY(TextCursor in, open_text(source, "@MAT"));
  TRILACE_TRY(const std::uint32_t count, read_count(in, "the number of materials"));
  PolygonLists lists(polygons, &Polygon::material);
  std::vector<PolygonMaterial> materials;
  for (in.next_line(); materials.size() < count || !in.at_end(); in.next_line()) {
    TRILACE_CHECK(lists.read(in, static_cast<std::uint32_t>(materials.size())));
    TRILACE_TRY(const PolygonMaterial material, read_material(in, textures));
    materials.push_back(material);
  }
  return materials;
}

Result<std::vector<std::string>> parse_grp(Source& source, std::vector<Polygon>& polygons) {
  TRILACE_TRY(TextCursor in, open_text(source, "@GRP"));
  TRILACE_TRY(const std::uint32_t count, read_count(in, "the number of groups"));
  PolygonLists lists(polygons, &Polygon::group);
  std::vector<std::string> names;
  for (std::uint32_t group = 0; group < count; ++group) {
    in.next_line();
    names.emplace_back(in.read_word());
    TRILACE_TRY(std::uint32_t lines, read_count(in, "the number of a group's lines"));
    for (; lines > 0; --lines) {
      in.next_line();
      do {
        TRILACE_CHECK(lists.read(in, group));
      } while (!in.at_line_end());
    }
  }
  return names;
}

}  // namespace trilace::io::rsd
