#include <fmt/core.h>

#include <numeric>

#include "core/try.h"
#include "io/formats.h"
#include "io/mesh_builder.h"
#include "io/names.h"
#include "io/stl.h"

namespace trilace::io {
namespace {

using namespace stl;

// Binary files may start with "solid" too. But the high byte of a count is below a tab for any
// file under 7 GB, and text has no such byte.
bool is_binary(const Source& source) {
  const std::string_view bytes = source.bytes();
  if (bytes.size() >= header_size) {
    const std::uint64_t count = load<std::uint32_t>(&bytes[title_size]);
    if (bytes.size() == header_size + (count * facet_size)) return true;
  }
  const std::string_view start = bytes.substr(0, header_size + (4 * facet_size));
  return !source.is_utf16() &&
         std::ranges::any_of(start, [](char c) { return static_cast<unsigned char>(c) < '\t'; });
}

// Materialise marks its files with "COLOR=" and a default, has red in the low bits, and clears the
// flag on a facet with a colour of its own. VisCAM and SolidView have blue there, and set the flag.
void read_facet_colors(std::string_view title, Place facets, std::size_t count, Mesh& mesh) {
  const std::size_t mark = title.substr(0, title_size - 4).find("COLOR=");
  const bool is_materialise = mark != std::string_view::npos;
  const auto word_of = [&](std::size_t facet) -> unsigned {
    return load<std::uint16_t>(facets + (facet * facet_size) + color_offset);
  };
  unsigned bits_in_use = 0;
  for (std::size_t facet = 0; facet < count; ++facet) bits_in_use |= word_of(facet);
  if ((is_materialise ? bits_in_use : bits_in_use & color_flag) == 0) return;

  Color usual = white;
  for (std::size_t i = 0; is_materialise && i < 3; ++i) {
    usual[i] = static_cast<float>(load<std::uint8_t>(&title[mark + 6 + i])) / 255;
  }
  mesh.colors.reserve(3 * count);
  for (std::size_t facet = 0; facet < count; ++facet) {
    const unsigned word = word_of(facet);
    Color color = usual;
    for (std::size_t i = 0; ((word & color_flag) == 0) == is_materialise && i < 3; ++i) {
      color[is_materialise ? i : 2 - i] = static_cast<float>((word >> (5 * i)) & 31) / color_top;
    }
    mesh.colors.insert(mesh.colors.end(), 3, color);
  }
}

Result<Mesh> read_binary(Source& source) {
  ByteReader in = source.byte_reader();
  if (in.remaining() < header_size)
    return in.error_at(in.remaining(), "the file ends in the header");
  TRILACE_CHECK(in.read_records(1, title_size, "titles"));
  TRILACE_TRY(const std::size_t count, in.read_u32("triangle count"));
  TRILACE_CHECK(in.read_records(count, facet_size, "triangles"));
  // Writers that stream, or stop early, leave the count too low. Padding is all one byte.
  const std::string_view rest = source.bytes().substr(in.offset());
  if (!rest.empty() && rest.size() % facet_size == 0 &&
      rest.find_first_not_of(rest[0]) != std::string_view::npos) {
    return in.error_at(title_size, fmt::format("{} triangles are declared but the file holds {}",
                                               count, count + (rest.size() / facet_size)));
  }
  source.pass_over("bytes after the declared data", rest.size());

  MeshBuilder builder(source);
  const Place facets = source.bytes().data() + header_size;
  builder.add_float_positions(facets + corners_offset, 3 * count, facet_size, 3);
  reserve_to_fill(builder.indices(), 3 * count);
  builder.indices().resize(3 * count);
  std::iota(builder.indices().begin(), builder.indices().end(), 0U);
  read_facet_colors(source.bytes().substr(0, title_size), facets, count, builder.mesh());
  return builder.finish();
}

// Line breaks count as blanks, but for ending a solid's name.
class TextReader {
 public:
  TextReader(Source& source, std::string_view text) : text_(source, text), builder_(source) {
    builder_.mesh().positions.reserve(text.size() / 48);
    builder_.indices().reserve(text.size() / 48);
  }

  Result<Mesh> read() {
    if (!take("solid")) return text_.expected("'solid'");
    do {
      TRILACE_CHECK(read_solid());
    } while (take("solid"));
    if (!text_.at_end()) return text_.expected("'solid' or the end of the file");
    return builder_.finish();
  }

 private:
  bool take(std::string_view keyword) {
    text_.skip_empty_lines();
    return text_.read_keyword(keyword);
  }

  // Also as two words.
  bool take_end(std::string_view joined) {
    if (take(joined)) return true;
    TextCursor ahead = text_;
    if (!ahead.read_keyword("end") || !ahead.read_keyword(joined.substr(3))) return false;
    text_ = ahead;
    return true;
  }

  Result<void> read_solid() {
    const std::string name = unescape_name(text_.read_rest());
    for (bool is_first = true; take("facet"); is_first = false) {
      if (is_first) builder_.select(no_id, builder_.group_id({"", name}));
      TRILACE_CHECK(read_facet());
    }
    // Without it the file may have been cut between two facets.
    if (!take_end("endsolid")) return text_.expected("'facet' or 'endsolid'");
    text_.read_rest();
    return {};
  }

  Result<void> read_facet() {
    // The normal is not even parsed: it is often zero, NaN or not a number at all.
    if (take("normal")) {
      for (int i = 0; i < 3; ++i) text_.read_word();
    }
    if (!take("outer") || !take("loop")) return text_.expected("'outer loop'");
    corners_.clear();
    while (take("vertex")) {
      corners_.push_back(static_cast<std::uint32_t>(builder_.vertex_count()));
      if (!builder_.read_position(text_)) return text_.expected("a coordinate");
    }
    if (corners_.size() < 3) return text_.expected("'vertex'");
    if (!take_end("endloop")) return text_.expected("'endloop'");
    if (!take_end("endfacet")) return text_.expected("'endfacet'");
    builder_.add_face(corners_);
    return {};
  }

  TextCursor text_;
  MeshBuilder builder_;
  std::vector<std::uint32_t> corners_;
};

}  // namespace

Result<Mesh> read_stl(Source& source) {
  if (is_binary(source)) return read_binary(source);
  TRILACE_TRY(const std::string_view text, source.text());
  return TextReader(source, text).read();
}

}  // namespace trilace::io
