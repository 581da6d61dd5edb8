#include <fmt/core.h>

#include <algorithm>

#include "core/try.h"
#include "formats/common/mesh_builder.h"
#include "formats/formats.h"
#include "formats/stl/stl.h"

namespace trilace::io {
namespace {

using namespace stl;

void keep_title(Source& source) {
  const std::string_view title = source.bytes().substr(0, title_size);
  const std::size_t size = title.find_last_not_of(std::string_view(" \0", 2)) + 1;
  if (size == 0 || title.substr(0, size) == usual_title) return;
  source.preamble().stl_header = title;
  // Binary values and uninitialized memory often follow the text.
  std::string_view text =
      title.substr(0, std::min(title.find(color_mark), title.find(material_mark)));
  text = trimmed(
      {text.begin(), std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; })});
  if (!text.empty()) source.preamble().comments = fmt::format(" {}\n", text);
}

Result<Mesh> read_binary(Source& source) {
  TRILACE_TRY(const std::size_t count, count_facets(source));
  if (count > max_vertices / 3) return too_large_a_mesh(source);
  MeshBuilder builder(source);
  const SourcePointer facets = source.bytes().data() + header_size;
  reserve_to_fill(builder.mesh().positions, 3 * count);
  unsigned color_bits = 0;
  // In batches, so that the colours are looked at while their facets are in the cache.
  constexpr std::size_t batch_size = 256;
  for (std::size_t done = 0; done < count; done += batch_size) {
    const SourcePointer batch = facets + (done * facet_size);
    const std::size_t size = std::min(batch_size, count - done);
    builder.add_float_positions<3>(batch + corners_offset, size, facet_size);
    for (std::size_t facet = 0; facet < size; ++facet) color_bits |= color_word(batch, facet);
  }
  reserve_to_fill(builder.indices(), 3 * count);
  append_computed(builder.indices(), 3 * count,
                  [](std::size_t i) { return static_cast<std::uint32_t>(i); });
  keep_title(source);
  const ColorScheme scheme(source.bytes(), color_bits);
  std::size_t unknown_words = 0;
  for (std::size_t facet = 0; color_bits != 0 && facet < count; ++facet) {
    if (scheme.is_unknown(color_word(facets, facet))) ++unknown_words;
  }
  source.pass_over("attribute words that are no colours", unknown_words);
  if (scheme.has_colors()) {
    std::vector<Color>& colors = builder.mesh().colors;
    colors.reserve(3 * count);
    for (std::size_t facet = 0; facet < count; ++facet)
      colors.insert(colors.end(), 3, scheme.color_of(color_word(facets, facet)));
  }
  return builder.finish();
}

}  // namespace

// Binary files may start with "solid" too. But the high byte of a count is below a tab for any
// file under 7 GB, and text has no such byte.
bool stl::is_binary(const Source& source) {
  const std::string_view bytes = source.bytes();
  if (bytes.size() >= header_size) {
    const std::uint64_t count = load<std::uint32_t>(&bytes[title_size]);
    if (bytes.size() == header_size + (count * facet_size)) return true;
  }
  const std::size_t unpadded_size = bytes.find_last_not_of('\0') + 1;
  const std::string_view start =
      bytes.substr(0, std::min(unpadded_size, header_size + (4 * facet_size)));
  return !source.is_utf16() &&
         std::ranges::any_of(start, [](char c) { return static_cast<unsigned char>(c) < '\t'; });
}

Result<std::size_t> stl::count_facets(Source& source) {
  ByteReader in = source.byte_reader();
  if (in.remaining() < header_size) {
    return in.error_at(in.remaining(), "the file ends in the header");
  }
  TRILACE_CHECK(in.read_records(1, title_size, "titles"));
  TRILACE_TRY(const std::size_t count, in.read_u32("triangle count"));
  const auto is_padding = [](std::string_view bytes) {
    return bytes.empty() || bytes.find_first_not_of(bytes[0]) == std::string_view::npos;
  };
  const std::string_view body = source.bytes().substr(header_size);
  if ((count == 0 || count == UINT32_MAX) && body.size() >= facet_size && !is_padding(body)) {
    if (body.size() % facet_size != 0) {
      return in.error_at(title_size, "the triangle count is not set, and the last is not whole");
    }
    source.warn(fmt::format("the triangle count is not set; the file's size gives {}",
                            body.size() / facet_size));
    return body.size() / facet_size;
  }
  TRILACE_CHECK(in.read_records(count, facet_size, "triangles"));
  // With any other count that is too low, the further facets may be stale or may be meant.
  const std::string_view rest = source.bytes().substr(in.offset());
  if (rest.size() % facet_size == 0 && !is_padding(rest)) {
    return in.error_at(title_size, fmt::format("{} triangles are declared but the file holds {}",
                                               count, count + (rest.size() / facet_size)));
  }
  source.pass_over_tail(rest.size());
  return count;
}

stl::ColorScheme::ColorScheme(std::string_view title, unsigned bits_in_use)
    : has_words_(bits_in_use != 0) {
  const std::size_t mark = title.substr(0, title_size - 4).find(color_mark);
  is_materialise_ = mark != std::string_view::npos;
  has_colors_ = (bits_in_use & color_flag) != 0;
  if (!is_materialise_) return;
  const std::string_view rgba = title.substr(mark + color_mark.size(), 4);
  for (std::size_t i = 0; i < 3; ++i) {
    usual_[i] = static_cast<float>(load<std::uint8_t>(&rgba[i])) / 255;
  }
  // "COLOR=grey" is only text.
  const auto is_text = [](char c) { return c == '\0' || (c >= ' ' && c <= '~'); };
  has_colors_ = has_words_ || !std::ranges::all_of(rgba, is_text);
}

Color stl::ColorScheme::color_of(unsigned word) const {
  Color color = usual_;
  const bool has_own = has_words_ && ((word & color_flag) == 0) == is_materialise_;
  for (std::size_t i = 0; has_own && i < 3; ++i) {
    color[is_materialise_ ? i : 2 - i] = static_cast<float>((word >> (5 * i)) & 31) / color_top;
  }
  return color;
}

Result<Mesh> read_stl(Source& source) {
  if (is_binary(source)) return read_binary(source);
  return read_text_stl(source);
}

}  // namespace trilace::io
