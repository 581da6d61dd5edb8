#include "formats/common/writing.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/bounds.h"
#include "os/paths.h"
#include "os/text.h"

namespace trilace::io {

namespace fs = std::filesystem;

PositionPrinter::PositionPrinter(const Mesh& mesh)
    : float_digits_suffice_(mesh.precision == Precision::float32 &&
                            float_resolves(drawn_bounds(mesh))) {}

void PositionPrinter::print(Sink& out, const Position& position) const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axis != 0) out.print(' ');
    if (float_digits_suffice_ && round_to_float(position[axis]) == position[axis]) {
      out.print(static_cast<float>(position[axis]));
    } else {
      out.print(position[axis]);
    }
  }
}

void note_custom_attributes(const Mesh& mesh, OutputSet& output) {
  for (const CustomAttribute& attribute : mesh.custom_attributes) {
    const char* kind = "custom attributes";
    if (attribute.semantic == Semantic::uv) kind = "further UV sets";
    if (attribute.semantic == Semantic::color) kind = "further colour sets";
    if (attribute.semantic == Semantic::tangent) kind = "tangents";
    output.lose(kind);
  }
}

void note_losses(const Mesh& mesh, const FileFormat& holds, OutputSet& output) {
  if (!holds.normals && !mesh.normals.empty()) output.lose("normals");
  if (!holds.uvs && !mesh.uvs.empty()) output.lose("UVs");
  if (!holds.colors && !mesh.colors.empty()) output.lose("colours");
  if (!holds.custom_attributes) note_custom_attributes(mesh, output);
  if (!holds.materials && !are_all_implied(mesh.materials)) output.lose("materials");
  if (!holds.groups && !mesh.groups.empty()) output.lose("groups");
  const auto has_strips = [](const Part& part) { return !part.strips.empty(); };
  if (!holds.strips && std::ranges::any_of(mesh.parts, has_strips))
    output.lose_harmlessly("strips");
}

void note_rounding(const FloatRounding& rounding, OutputSet& output, bool is_asked_for) {
  if (rounding.distance == 0) return;
  const std::string what =
      fmt::format("double precision (positions move by up to {:.2g})", rounding.distance);
  is_asked_for ? output.lose_harmlessly(what) : output.lose(what);
}

std::vector<std::string> distinct_names(std::span<const Material> materials,
                                        std::string_view reserved) {
  std::set<std::string_view> given;
  for (const Material& material : materials) given.insert(material.name);
  std::set<std::string> taken{"", std::string(reserved)};
  std::vector<std::string> names;
  std::size_t number = 0;
  for (const Material& material : materials) {
    std::string name = material.name;
    while (taken.contains(name) || (name != material.name && given.contains(name))) {
      name = fmt::format("{}_{}", material.name.empty() ? "material" : material.name, ++number);
    }
    taken.insert(name);
    names.push_back(std::move(name));
  }
  return names;
}

std::vector<std::string> distinct_material_names(const Mesh& mesh, OutputSet& output,
                                                 std::string_view reserved) {
  std::vector<std::string> names = distinct_names(mesh.materials, reserved);
  const auto is_kept = [](const std::string& name, const Material& material) {
    return material.name.empty() || name == material.name;
  };
  if (!std::ranges::equal(names, mesh.materials, is_kept)) {
    output.lose("reserved or repeated material names");
  }
  return names;
}

bool all_link_textures(std::span<const Material> materials) {
  return !materials.empty() && std::ranges::all_of(materials, [](const Material& material) {
    const TextureMap* const map = material.find(TextureRole::base_color);
    return map != nullptr && !map->is_embedded();
  });
}

bool are_all_implied(const MaterialList& materials) {
  Material blended = matte_material();
  blended.alpha_mode = AlphaMode::blend;
  return std::ranges::all_of(materials, [&](const Material& material) {
    return materials.has_gltf_rules && (material == matte_material() || material == blended);
  });
}

std::string texture_path_from(Files& files, const TextureMap& texture, const fs::path& referrer) {
  if (texture.is_embedded()) return {};
  std::string path = texture.path;
  std::ranges::replace(path, '\\', '/');
  // A colon marks a drive letter or a URL.
  const bool is_absolute = path.starts_with('/') || path.find(":/") != std::string::npos;
  if (is_absolute || texture.folder.empty()) return texture.path;

  const fs::path way = relative_path(files, texture.folder, folder_of(files, referrer));
  if (way == ".") return texture.path;
  return ((way.empty() ? fs::path(texture.folder) : way) / path_text(path))
      .lexically_normal()
      .generic_string();
}

const Group& group_of(const Mesh& mesh, const Part& part) {
  static const Group none;
  return part.group == no_id ? none : mesh.groups[part.group];
}

const std::string& single_name(const Group& group) {
  return group.name.empty() ? group.object : group.name;
}

void note_single_group_names(const Mesh& mesh, OutputSet& output) {
  for (const Group& group : mesh.groups) {
    if (!group.object.empty() && !group.name.empty()) output.lose("object names");
    if (group.smoothing != 0) output.lose("smoothing groups");
  }
}

}  // namespace trilace::io
