// A mesh as C89 arrays. docs/consoles.md describes them for their user.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "core/material/mtl_values.h"
#include "core/try.h"
#include "formats/c_header/c_layout.h"
#include "formats/c_header/c_meshlets.h"
#include "formats/c_header/c_numbers.h"
#include "formats/c_header/c_textures.h"
#include "formats/c_header/c_uvs.h"
#include "formats/c_header/c_words.h"
#include "formats/common/writing.h"
#include "formats/formats.h"

namespace trilace::io {
namespace {

/// In the order of `Wrap`, of `is_nearest` and of `AlphaMode`.
constexpr std::array<std::string_view, 3> wrap_names{"WRAP_REPEAT", "WRAP_CLAMP", "WRAP_MIRROR"};
constexpr std::array<std::string_view, 2> filter_names{"FILTER_LINEAR", "FILTER_NEAREST"};
constexpr std::array<std::string_view, 3> alpha_names{"ALPHA_OPAQUE", "ALPHA_MASK", "ALPHA_BLEND"};

std::string with_point(const std::string& digits) {
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

/// Of a finite value.
std::string c_float(float value) { return with_point(fmt::format("{}", value)) + 'f'; }

std::string c_double(double value) { return with_point(fmt::format("{}", value)); }

long level_of(float value, float lowest, float top) {
  return std::lround(std::clamp(value, lowest, 1.0F) * top);
}

template <class Values, class ToText>
std::string braces(const Values& values, ToText&& to_text) {
  std::string text = "{";
  for (std::size_t i = 0; i < values.size(); ++i) {
    text.append(i == 0 ? "" : ", ").append(to_text(values[i], i));
  }
  return text + "}";
}

std::string number_text(const NumberFormat& format, double value, std::size_t axis) {
  if (format.has_integers()) return std::to_string(std::llround(format.stored(value, axis)));
  return c_float(format.in_whole_units(value, axis));
}

std::string bounds_text(const MeshletBounds& b) {
  const auto floats = [](const std::array<float, 3>& values) {
    return braces(values, [](float x, std::size_t) { return c_float(x); });
  };
  return fmt::format("{{{}, {}, {},\n   {}, {}, {}, {}}}", floats(b.center), c_float(b.radius),
                     floats(b.cone_apex), floats(b.cone_axis), c_float(b.cone_cutoff),
                     braces(b.cone_axis_s8, [](int x, std::size_t) { return std::to_string(x); }),
                     int{b.cone_cutoff_s8});
}

class HeaderWriter {
 public:
  HeaderWriter(std::span<const Mesh> meshes, const CTextures& textures,
               const std::filesystem::path& path, OutputSet& output)
      : mesh_(meshes.front()),
        textures_(textures),
        files_(output.files()),
        path_(path),
        options_(output.options().header),
        layout_(lay_out(meshes, options_)) {
    name_ = c_word(options_.name.empty() ? path.stem().string() : options_.name, false);
    if (name_.empty() || name_[0] <= '9') name_ = c_word(fmt::format("mesh_{}", name_), false);
    macro_ = c_word(name_, true);
  }

  const CLayout& layout() const { return layout_; }

  /// The images come first, where `image_names_in_header` looks for them.
  void write_start(Sink& out, const CompanionPath& path_of) {
    out_ = &out;
    out.print(c_header_mark, " Front faces are counter-clockwise. */\n");
    out.print("#ifndef ", macro_, "_MESH_H\n#define ", macro_, "_MESH_H\n\n");
    for (std::size_t i = 0; i < textures_.images.size(); ++i) {
      define(fmt::format("IMAGE_{}", i),
             c_string(path_of(textures_.images[i].path).filename().string()));
    }
  }

  void write_rest(Sink& out, const NumberFormat& positions, const NumberFormat& uvs,
                  const CMeshlets& meshlets) {
    out_ = &out;
    define("IMAGE_COUNT", textures_.images.size());
    define("VERTEX_COUNT", layout_.vertices.size());
    if (options_.indexed) define("INDEX_COUNT", layout_.indices.size());
    define("DRAW_COUNT", layout_.draws.size());
    define("BATCH_COUNT", layout_.batches.size());
    define("MATERIAL_COUNT", mesh_.materials.size());
    define("FRONT_FACE_IS_CCW", 1);
    if (const std::string culling = c_word(options_.sdk.culling, true); !culling.empty()) {
      comment("The SDK's setting under which only back faces are culled.");
      define("CULLING", culling);
    }
    write_positions(positions);
    write_attributes(uvs);
    if (options_.indexed) write_indices();
    write_draws();
    write_batches();
    if (!meshlets.ranges.empty()) write_meshlets(meshlets);
    if (!mesh_.materials.empty()) write_materials();
    out_->print("\n#endif\n");
  }

 private:
  void define(std::string_view suffix, const auto& value) {
    out_->print("#define ", macro_, "_", suffix, " ", value, "\n");
  }
  void comment(std::string_view text) { out_->print("\n/* ", text, " */\n"); }

  /// C has no empty arrays, so one gets a single `blank`.
  template <class Items, class ToText>
  void write_array(std::string_view type, std::string_view declarator, const Items& items,
                   std::string_view blank, ToText&& to_text) {
    out_->print("static const ", type, " ", name_, "_", declarator, " = {\n");
    for (const auto& item : items) out_->print("  ", to_text(item), ",\n");
    if (items.empty()) out_->print("  ", blank, "\n");
    out_->print("};\n");
  }

  void write_positions(const NumberFormat& format) {
    comment(format.has_integers() ? "A position is stored / 2^FRACTION_BITS / SCALE + OFFSET."
                                  : "A position is stored / SCALE + OFFSET.");
    if (format.has_integers()) define("POSITION_FRACTION_BITS", format.fixed->fraction_bits);
    define("POSITION_SCALE", c_double(format.scale));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      define(std::string("POSITION_OFFSET_") + "XYZ"[axis],
             fmt::format("({})", c_double(format.offset[axis])));
    }
    write_array(
        format.c_type(), "positions[][3]", layout_.vertices, "{0}", [&](const CLayout::Vertex& v) {
          return braces(v.mesh->positions[v.id],
                        [&](double x, std::size_t axis) { return number_text(format, x, axis); });
        });
  }

  void define_uv_units(const FixedPoint& fixed) {
    define("UV_FRACTION_BITS", fixed.fraction_bits);
    if (!options_.sdk.texels) return;
    const std::uint32_t texel_bits = options_.sdk.texels->fraction_bits;
    define("TEXEL_FRACTION_BITS", texel_bits);
    define("TEXEL(uv, size)",
           fmt::format("((short)((long)(uv) * (long)(size) / {}L))",
                       1U << (fixed.fraction_bits - std::min(texel_bits, fixed.fraction_bits))));
  }

  void write_attributes(const NumberFormat& format) {
    if (!mesh_.normals.empty()) {
      comment(format.fixed ? "A normal is stored / 127." : "Normals.");
      const auto to_text = [&](float x, std::size_t) {
        return format.fixed ? std::to_string(level_of(x, -1, 127)) : c_float(x);
      };
      write_array(format.fixed ? "signed char" : "float", "normals[][3]", layout_.vertices, "{0}",
                  [&](const CLayout::Vertex& v) { return braces(v.mesh->normals[v.id], to_text); });
    }
    if (!mesh_.uvs.empty()) {
      comment("(0, 0) is the image's top left.");
      if (format.fixed) define_uv_units(*format.fixed);
      write_array(
          format.c_type(), "uvs[][2]", layout_.vertices, "{0}", [&](const CLayout::Vertex& v) {
            return braces(from_top_left(v.mesh->uvs[v.id]),
                          [&](float x, std::size_t axis) { return number_text(format, x, axis); });
          });
    }
    if (!mesh_.colors.empty()) {
      comment("Red, green, blue and alpha.");
      write_array(
          "unsigned char", "colors[][4]", layout_.vertices, "{0}", [&](const CLayout::Vertex& v) {
            return braces(v.mesh->colors[v.id],
                          [](float x, std::size_t) { return std::to_string(level_of(x, 0, 255)); });
          });
    }
  }

  void write_numbers(std::string_view type, std::string_view suffix, const auto& numbers) {
    constexpr std::size_t per_line = 12;
    out_->print("static const unsigned ", type, " ", name_, "_", suffix, "[] = {");
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      out_->print(i % per_line == 0 ? "\n  " : " ", std::uint32_t{numbers[i]}, ",");
    }
    out_->print(numbers.empty() ? "0" : "\n", "};\n");
  }

  void write_indices() {
    // Some hardware gives the index 65535 a meaning of its own.
    const bool is_short =
        std::ranges::all_of(layout_.indices, [](std::uint32_t i) { return i < 65535; });
    comment("An index counts from its batch's first_vertex.");
    write_numbers(is_short ? "short" : "int", "indices", layout_.indices);
  }

  void write_meshlets(const CMeshlets& meshlets) {
    comment("A corner's vertex is meshlet_vertices[vertex_offset + a byte of meshlet_triangles].");
    define("MESHLET_COUNT", meshlets.all.meshlets.size());
    out_->print(
        "typedef struct {\n"
        "  unsigned int vertex_offset, triangle_offset, vertex_count, triangle_count;\n} ",
        name_, "_meshlet;\n");
    write_array(name_ + "_meshlet", "meshlets[]", meshlets.all.meshlets, "", [](const Meshlet& m) {
      return fmt::format("{{{}, {}, {}, {}}}", m.vertex_offset, m.triangle_offset, m.vertex_count,
                         m.triangle_count);
    });
    write_numbers("int", "meshlet_vertices", meshlets.all.vertices);
    write_numbers("char", "meshlet_triangles", meshlets.all.triangles);
    comment("For each batch: its first meshlet, and their number.");
    write_array("unsigned int", "batch_meshlets[][2]", meshlets.ranges, "",
                [](const auto& range) { return fmt::format("{{{}, {}}}", range[0], range[1]); });
    comment("Of the stored positions, over 2^FRACTION_BITS if they are integers.");
    out_->print(
        "typedef struct {\n  float center[3], radius, cone_apex[3], cone_axis[3], cone_cutoff;\n"
        "  signed char cone_axis_s8[3], cone_cutoff_s8;\n} ",
        name_, "_meshlet_bound;\n");
    write_array(name_ + "_meshlet_bound", "meshlet_bounds[]", meshlets.bounds, "", bounds_text);
  }

  void write_draws() {
    comment(fmt::format("A range of the {}: one strip, or a list of triangles.",
                        options_.indexed ? "indices" : "vertices"));
    out_->print("typedef struct {\n  unsigned int first, count, is_strip;\n} ", name_, "_draw;\n");
    write_array(name_ + "_draw", "draws[]", layout_.draws, "{0, 0, 0}",
                [](const CLayout::Draw& draw) {
                  return fmt::format("{{{}, {}, {:d}}}", draw.first, draw.count, draw.is_strip);
                });
  }

  void write_batches() {
    comment("Draws that share a material (-1 for none), a group and a range of the vertices.");
    out_->print(
        "typedef struct {\n  int material;\n  const char *group;\n"
        "  unsigned int first_vertex, vertex_count, first_draw, draw_count, is_blended;\n} ",
        name_, "_batch;\n");
    write_array(name_ + "_batch", "batches[]", layout_.batches, "{-1, \"\", 0, 0, 0, 0, 0}",
                [](const CLayout::Batch& b) {
                  return fmt::format("{{{}, {}, {}, {}, {}, {}, {:d}}}",
                                     static_cast<std::int32_t>(b.part->material),
                                     c_string(single_name(group_of(*b.mesh, *b.part))),
                                     b.first_vertex, b.vertex_count, b.first_draw, b.draw_count,
                                     b.is_blended);
                });
  }

  std::string constant(std::span<const std::string_view> names, auto value) const {
    return fmt::format("{}_{}", macro_, names[static_cast<std::size_t>(value)]);
  }

  std::string material_text(std::size_t number) const {
    const Material& material = mesh_.materials[number];
    const TextureMap* const map = shown_map(material);
    const Sampler sampler = map != nullptr ? map->sampler : Sampler{};
    const CImage* const image = textures_.image_of(number);
    std::string texture = c_string(map != nullptr ? texture_path_from(files_, *map, path_) : "");
    if (image != nullptr) texture = fmt::format("{}_IMAGE_{}", macro_, textures_.numbers[number]);
    const Color& linear = material.base_color;
    const auto [red, green, blue] = shortest_srgb({linear[0], linear[1], linear[2]});
    return fmt::format("{{{}, {}, {},\n   {}, {}, {}, {}, {}, {},\n   {:d}, {:d}, {}, {}}}",
                       c_string(material.name), texture,
                       braces(Color{red, green, blue, material.opacity()},
                              [](float x, std::size_t) { return c_float(x); }),
                       static_cast<std::int32_t>(textures_.numbers[number]),
                       image != nullptr ? image->width : 0, image != nullptr ? image->height : 0,
                       constant(wrap_names, sampler.wrap[0]), constant(wrap_names, sampler.wrap[1]),
                       constant(filter_names, sampler.is_nearest()), material.is_double_sided,
                       material.is_unlit, constant(alpha_names, material.alpha_mode),
                       c_float(material.alpha_cutoff));
  }

  void write_materials() {
    comment("Colours are sRGB. A material's image is its number among the images, or -1.");
    for (const std::span<const std::string_view> names :
         std::array<std::span<const std::string_view>, 3>{wrap_names, filter_names, alpha_names}) {
      for (std::size_t i = 0; i < names.size(); ++i) define(names[i], i);
    }
    std::set<std::string> taken{"", "COUNT"};
    std::vector<std::string> rows;
    for (std::size_t i = 0; i < mesh_.materials.size(); ++i) {
      std::string word = c_word(mesh_.materials[i].name, true);
      while (!taken.insert(word).second) word += fmt::format("{}{}", word.empty() ? "" : "_", i);
      define("MATERIAL_" + word, i);
      rows.push_back(material_text(i));
    }
    out_->print(
        "typedef struct {\n  const char *name, *texture;\n  float color[4];\n"
        "  int image, width, height, wrap_u, wrap_v, filter;\n"
        "  int is_double_sided, is_unlit, alpha_mode;\n  float alpha_cutoff;\n} ",
        name_, "_material;\n");
    write_array(name_ + "_material", "materials[]", rows, "", std::identity());
  }

  const Mesh& mesh_;
  const CTextures& textures_;
  Files& files_;
  const std::filesystem::path& path_;
  const HeaderOptions& options_;
  const CLayout layout_;
  Sink* out_ = nullptr;
  std::string name_;
  std::string macro_;
};

bool has_finite_values(const Mesh& mesh) {
  const auto all_finite = [](const auto& values) {
    return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
  };
  return std::ranges::all_of(mesh.normals, all_finite) &&
         std::ranges::all_of(mesh.colors, all_finite) &&
         std::ranges::all_of(mesh.materials, [&](const Material& material) {
           return all_finite(material.base_color) && std::isfinite(material.alpha_cutoff);
         });
}

void note_losses(const Mesh& mesh, const NumberFormat& positions, OutputSet& output) {
  if (positions.error > 0) {
    output.lose(fmt::format("full precision (at a scale of {}, positions move by up to {:.2g})",
                            positions.scale, positions.error));
  }
  const auto is_8_bit = [](const Color& color) {
    return std::ranges::all_of(
        color, [](float x) { return static_cast<float>(level_of(x, 0, 255)) / 255 == x; });
  };
  if (!std::ranges::all_of(mesh.colors, is_8_bit)) output.lose("colours finer than 8 bits");
  note_single_group_names(mesh, output);
}

}  // namespace

Result<void> write_c_header(std::span<const Mesh> meshes, const std::filesystem::path& path,
                            OutputSet& output) {
  const HeaderOptions& options = output.options().header;
  const auto about_file = [&](const Error& error) {
    return Error{error.kind, path.string() + ": " + error.message};
  };
  if (!std::ranges::all_of(meshes, has_finite_values)) {
    return about_file({ErrorKind::bad_input, "a normal or colour is not finite"});
  }
  CTextures textures = load_textures(meshes.front().materials, output.options());
  std::vector<Mesh> fitted;
  const auto needs_fitting = [&](const Mesh& mesh) { return !uvs_fit(mesh, textures, options); };
  if (std::ranges::any_of(meshes, needs_fitting)) {
    fitted.assign(meshes.begin(), meshes.end());
    meshes = fitted;
  }
  for (Mesh& mesh : fitted) {
    if (const auto added = fit_uvs(mesh, textures, options); !added)
      return about_file(added.error());
  }
  const Result<NumberFormat> positions = position_format(meshes, options);
  if (!positions) return about_file(positions.error());
  const Result<NumberFormat> uvs = uv_format(meshes, options);
  if (!uvs) return about_file(uvs.error());

  TRILACE_CHECK(add_textures(textures, meshes.front().materials, path, output));
  HeaderWriter writer(meshes, textures, path, output);
  const Result<CMeshlets> meshlets = gather_meshlets(writer.layout(), *positions);
  if (!meshlets) return about_file(meshlets.error());
  TRILACE_TRY(Sink* const out,
              output.add(path, std::bind_front(&HeaderWriter::write_start, &writer)));
  writer.write_rest(*out, *positions, *uvs, *meshlets);
  const auto matrix_bits = static_cast<int>(options.sdk.matrix_fraction_bits);
  if (matrix_bits != 0 && std::ldexp(1 / positions->scale, matrix_bits) < 1) {
    output.warn(fmt::format(
        "{}: a matrix with {} bits of fraction cannot undo a scale of {}; draw the mesh enlarged",
        path.string(), matrix_bits, positions->scale));
  }
  for (const Mesh& mesh : meshes) note_losses(mesh, *positions, output);
  return {};
}

}  // namespace trilace::io
