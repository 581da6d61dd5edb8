#include <algorithm>
#include <cmath>

#include "core/try.h"
#include "core/vector_math.h"
#include "formats/common/colors.h"
#include "formats/common/comments.h"
#include "formats/common/names.h"
#include "formats/common/text_cursor.h"
#include "formats/common/writing.h"
#include "formats/formats.h"
#include "formats/stl/stl.h"

namespace trilace::io {
namespace {

Normal facet_normal(const Mesh& mesh, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  return to_floats(
      normalized(area_normal(mesh.positions[a], mesh.positions[b], mesh.positions[c])));
}

// In VisCAM's layout; 0 if five bits a channel do not hold the colour.
std::uint16_t color_word(const Color& color) {
  unsigned word = 1;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::optional<std::uint8_t> level = exact_level(color[i], stl::color_top);
    if (!level || color[3] != 1) return 0;
    word = (word << 5) | *level;
  }
  return static_cast<std::uint16_t>(word);
}

bool has_facet_colors(const Mesh& mesh) {
  const std::vector<Color>& colors = mesh.colors;
  bool fit = !colors.empty();
  for (const Part& part : mesh.parts) {
    if (!fit) break;
    for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      fit = fit && colors[a] == colors[b] && colors[a] == colors[c] && color_word(colors[a]) != 0;
    });
  }
  return fit;
}

/// Whether every vertex has the default colour that the source's title states.
bool title_has_colors(const Mesh& mesh, std::string_view title) {
  if (title.size() != stl::title_size) return false;
  const stl::ColorScheme scheme(title, 0);
  return scheme.has_colors() && std::ranges::all_of(mesh.colors, [&](const Color& color) {
           return color == scheme.color_of(0);
         });
}

/// The source's own title, or its comments on one line. Empty if it has none, or they do not fit.
std::string carried_title(const Preamble& preamble, bool has_colors) {
  std::string title = preamble.stl_header;
  if (title.empty()) {
    for (const std::string_view line : lines_of(preamble.comments)) {
      if (!trimmed(line).empty()) title.append(title.empty() ? "" : " ").append(trimmed(line));
    }
    if (title.find(stl::color_mark) != std::string::npos) return {};
  }
  if (title.size() > stl::title_size) return {};
  const auto blank_out = [&](std::size_t at, std::size_t size) {
    title.replace(at, size, std::min(size, title.size() - at), ' ');
  };
  // The mark would make readers take the colors for Materialise's layout.
  while (has_colors && title.find(stl::color_mark) != std::string::npos) {
    blank_out(title.find(stl::color_mark), stl::color_mark.size() + 4);
  }
  // Many readers take a file that starts with this word for text.
  constexpr std::string_view keyword = "solid";
  while (trimmed(title).starts_with(keyword)) blank_out(title.find(keyword), keyword.size());
  return title;
}

void write_binary(const Mesh& mesh, std::string title, bool with_colors, Sink& out) {
  if (title.empty()) title = stl::usual_title;
  title.resize(stl::title_size, ' ');
  out.print(title);
  out.binary(static_cast<std::uint32_t>(count_triangles(mesh)));
  for (const Part& part : mesh.parts) {
    for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      for (const float x : facet_normal(mesh, a, b, c)) out.binary(x);
      for (const std::uint32_t vertex : {a, b, c}) {
        for (const float x : to_floats(mesh.positions[vertex])) out.binary(x);
      }
      out.binary(with_colors ? color_word(mesh.colors[a]) : std::uint16_t{0});
    });
  }
}

void write_text(const Mesh& mesh, Sink& out) {
  const PositionPrinter printer(mesh);
  const auto name_of = [&](const Part& part) {
    const std::string& name = single_name(group_of(mesh, part));
    return name.empty() ? name : ' ' + escape_name(name);
  };
  std::string solid = mesh.parts.empty() ? "" : name_of(mesh.parts[0]);
  out.print("solid", solid, '\n');
  for (const Part& part : mesh.parts) {
    if (std::string name = name_of(part); name != solid) {
      out.print("endsolid", solid, "\nsolid", name, '\n');
      solid = std::move(name);
    }
    for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      out.print("facet normal ");
      out.print_floats(facet_normal(mesh, a, b, c));
      out.print("\n outer loop");
      for (const std::uint32_t vertex : {a, b, c}) {
        out.print("\n  vertex ");
        printer.print(out, mesh.positions[vertex]);
      }
      out.print("\n endloop\nendfacet\n");
    });
  }
  out.print("endsolid", solid, '\n');
}

}  // namespace

Result<void> write_stl(const Mesh& mesh, const std::filesystem::path& path, OutputSet& output) {
  const FloatRounding rounding = float_rounding(mesh);
  const bool is_asked_for = output.options().is_encoding_chosen;
  const bool needs_digits = is_asked_for ? std::isinf(rounding.distance) : rounding.exceeds(1e-6);
  const bool as_text = output.options().encoding == Encoding::ascii || needs_digits;
  const Preamble& preamble = output.preamble();
  const bool needs_colors =
      !mesh.colors.empty() && (as_text || !title_has_colors(mesh, preamble.stl_header));
  const bool with_colors = needs_colors && !as_text && has_facet_colors(mesh);
  if (needs_colors && !with_colors) output.lose("colours");
  const std::string title = as_text ? "" : carried_title(preamble, needs_colors);
  if (title.empty() && !preamble.stl_header.empty() && output.is_in_place(path)) {
    output.lose("the header");
  }
  TRILACE_TRY(Sink* const out, output.add(path));
  if (as_text) {
    note_single_group_names(mesh, output);
    write_text(mesh, *out);
  } else {
    if (!mesh.groups.empty())
      is_asked_for ? output.lose_harmlessly("groups") : output.lose("groups");
    note_rounding(rounding, output, is_asked_for);
    write_binary(mesh, title, with_colors, *out);
  }
  return {};
}

}  // namespace trilace::io
