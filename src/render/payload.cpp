// A payload is {"about": {...}, "arrays": {name: base64}}. viewer/payload.js describes the first,
// and src/wasm takes the arrays by their names.

#include <fmt/core.h>

#include <algorithm>

#include "core/float_rounding.h"
#include "core/material/uv_mapping.h"
#include "core/points_and_lines.h"
#include "core/try.h"
#include "core/vector_math.h"
#include "core/vertices.h"
#include "formats/common/base64.h"
#include "formats/common/link_finder.h"
#include "formats/formats.h"
#include "formats/lace/instance_list.h"
#include "os/text.h"
#include "render/page_materials.h"
#include "render/page_text.h"
#include "render/placed_mesh.h"
#include "render/shown_paths.h"
#include "trilace/color.h"
#include "trilace/lace_file.h"
#include "trilace/pack.h"

namespace trilace {
namespace render {
namespace {

namespace fs = std::filesystem;
using io::Json;

static_assert(std::endian::native == std::endian::little, "arrays go to WebAssembly as they are");

using NamedArrays = std::vector<std::pair<std::string, std::span<const std::byte>>>;

std::span<const std::byte> bytes_of(const auto& values) { return std::as_bytes(std::span(values)); }

Result<void> check_limit(std::uint64_t count, std::uint64_t most, std::string_view what,
                         const ViewOptions& options) {
  if (count <= most) return {};
  return Error{ErrorKind::too_large, fmt::format("{}: {} {} are more than the {} that a page holds",
                                                 options.title, count, what, most)};
}

std::string operand(const fs::path& path) {
  return shell_word((path.string().starts_with('-') ? "." / path : path).string());
}

const char* first_view_of(const FileFormat* format, const Json& about) {
  if (format == nullptr || format->is_ps1) return "textured";
  return about["meshNames"] ? "cells" : "misses";
}

Json pose_flags(const Ps1Pose& pose) {
  Json flags(Json::Kind::array);
  if (pose.kind != Ps1Pose::Kind::usual)
    flags.push(pose.kind == Ps1Pose::Kind::rest ? "--pose=rest" : "--pose=first");
  if (!pose.clip.empty()) flags.push("--clip=" + shell_word(pose.clip));
  if (pose.frame) flags.push(fmt::format("--frame={}", *pose.frame));
  return flags;
}

/// The name to save strips under, and the paths for the commands that the page shows.
void describe_source(const ViewOptions& options, Json& about) {
  const fs::path& source = options.source;
  const std::string stem = source.empty() ? "mesh" : source.stem().string();
  const FileFormat* const format = io::find_format(source);
  const auto output = [&](std::string_view extension) {
    const bool would_replace = format != nullptr && format->extension == extension;
    return fmt::format("{}{}{}", stem, would_replace ? "_strips" : "", extension);
  };
  about.edit("stripName") = io::to_utf8(output(".strip"));
  const char* const first_view = options.opens_textured ? "textured" : first_view_of(format, about);
  about.edit("firstView") = first_view;
  if (source.empty()) return;
  const auto words_for = [&](std::span<const fs::path> paths) {
    Json words(Json::Kind::array);
    for (const fs::path& path : paths)
      words.push(shell_word(shown_path(options.files, path, source).generic_string()));
    return words;
  };
  about.edit("source") = Json::object({{"input", operand(source.filename())},
                                       {"strip", operand(output(".strip"))},
                                       {"ply", operand(output(".ply"))},
                                       {"glb", operand(output(".glb"))},
                                       {"outsideFiles", options.outside_files},
                                       {"textures", words_for(options.companions.textures)},
                                       {"motions", words_for(options.companions.motions)},
                                       {"pose", pose_flags(options.pose)}});
}

Result<ViewPayload> write_payload(Json about, NamedArrays arrays, std::uint64_t triangles,
                                  std::span<const Material> materials,
                                  std::span<const CustomAttribute> sets,
                                  const ViewOptions& options) {
  TRILACE_TRY(PageMaterials gathered, gather_materials(materials, options));
  for (std::size_t i = 0; i < gathered.images.size(); ++i) {
    arrays.emplace_back(fmt::format("image{}", i), bytes_of(gathered.images[i].bytes));
  }
  std::size_t size = 0;
  for (const auto& array : arrays) size += array.second.size();
  TRILACE_CHECK(
      check_limit(size, max_view_bytes, "bytes of vertices, indices and images", options));

  about.edit("title") = io::to_utf8(options.title);
  about.edit("triangles") = triangles;
  about.edit("materials") = materials_as_json(materials, gathered.maps, sets);
  Json& warnings = about.edit("warnings") = Json(Json::Kind::array);
  for (const std::string& warning : gathered.page_warnings) warnings.push(io::to_utf8(warning));
  describe_source(options, about);

  std::string json = fmt::format(R"({{"about":{},"arrays":{{)", without_tags(about.dump(false)));
  json.reserve(json.size() + (size / 3 * 4) + (32 * arrays.size()));
  for (const auto& [name, bytes] : arrays) {
    json += fmt::format(R"({}"{}":")", json.ends_with('{') ? "" : ",", name);
    io::append_base64(bytes, json);
    json += '"';
  }
  json += "}}";
  return ViewPayload{std::move(json), triangles, std::move(gathered.warnings)};
}

/// Half the size; empty unless floats hold every position exactly.
std::vector<std::array<float, 3>> exact_floats(std::span<const Position> positions) {
  std::vector<std::array<float, 3>> floats;
  for (const Position& position : positions) {
    if (!std::ranges::equal(position, position, {}, round_to_float)) return {};
    floats.push_back(to_floats(position));
  }
  return floats;
}

/// The file with its texture paths as a page shows them. Empty if they are so already.
Result<Packed> with_shown_links(std::span<const std::byte> file,
                                std::span<const Material> materials, const fs::path& source) {
  const auto has_private_path = [](const Material& material) {
    return std::ranges::any_of(material.textures, [](const TextureMap& texture) {
      return shown_link(texture.path) != texture.path;
    });
  };
  if (std::ranges::none_of(materials, has_private_path)) return Packed{};
  const auto shorten = [](TextureMap& texture) {
    texture.path = std::string(shown_link(texture.path));
  };
  return join_packed(std::array{JoinInput{file, source.string(), shorten}});
}

Result<ViewPayload> read_unpacked(const ViewOptions& options, const ReadOptions& reading) {
  TRILACE_TRY(const io::LoadedInstances loaded, io::read_instances(options.source, reading));
  TRILACE_TRY(ViewPayload payload, view_payload(loaded.meshes, options));
  payload.warnings.insert(payload.warnings.begin(), loaded.warnings.begin(), loaded.warnings.end());
  return payload;
}

Result<ViewPayload> read_packed(const ViewOptions& options, const ReadOptions& reading) {
  TRILACE_TRY(const FileContents file, options.files.get().load(options.source));
  TRILACE_TRY(const Lace lace, Lace::open(bytes_of(file.bytes), {.name = options.source.string()}));
  TRILACE_TRY(LaceContents contents, lace.contents());
  // To show the cells, the page would unpack each instance.
  if (contents.triangles > max_view_triangles && io::has_instances(contents))
    return read_unpacked(options, reading);
  TRILACE_CHECK(check_limit(contents.triangles, max_view_triangles, "triangles", options));
  const std::filesystem::path folder = io::folder_of(options.files, options.source);
  io::LinkFinder links;
  for (Material& material : contents.materials) {
    for (TextureMap& texture : material.textures)
      links.link(options.files, folder, folder, texture);
  }
  Json about;
  Json& names = about.edit("meshNames") = Json(Json::Kind::array);
  for (const LaceContents::MeshEntry& mesh : contents.meshes) names.push(io::to_utf8(mesh.name));
  TRILACE_TRY(const Packed edited,
              with_shown_links(bytes_of(file.bytes), contents.materials, options.source));
  const auto embedded = edited.bytes.empty() ? bytes_of(file.bytes) : bytes_of(edited.bytes);
  return write_payload(std::move(about), {{"lace", embedded}}, contents.triangles,
                       contents.materials, contents.custom_attributes, options);
}

bool is_in_place(const PlacedMesh& placed) {
  return placed.instances.size() == 1 && placed.instances[0] == Transform{};
}

/// Of the custom attributes, only the UV sets are drawn.
void append_uv_sets(const Mesh& mesh, std::size_t first_vertex, Mesh& joined) {
  for (const CustomAttribute& set : mesh.custom_attributes) {
    if (!is_uv_set(set)) continue;
    std::vector<CustomAttribute>& sets = joined.custom_attributes;
    auto own = std::ranges::find(sets, set.set, &CustomAttribute::set);
    if (own == sets.end())
      own = sets.insert(own, {set.name, set.type, 2, {}, set.semantic, set.set});
    own->bytes.resize(first_vertex * sizeof(Uv));
    own->bytes.insert(own->bytes.end(), set.bytes.begin(), set.bytes.end());
  }
  for (CustomAttribute& set : joined.custom_attributes)
    set.bytes.resize(joined.positions.size() * sizeof(Uv));
}

/// Each mesh once, in its own space. A part's `primitive` counts those that are not in place.
Result<Mesh> join_for_page(const PlacedMeshes& all) {
  Mesh joined;
  joined.materials = all.materials;
  joined.color_space = ColorSpace::linear;
  std::uint32_t instanced = 0;
  for (const PlacedMesh& placed : all.meshes) {
    const Mesh& mesh = placed.mesh;
    TRILACE_TRY(const std::uint32_t first, append_vertices(joined, mesh));
    for (std::size_t i = 0; i < mesh.colors.size(); ++i) {
      joined.colors[first + i] =
          convert_color(mesh.colors[i], mesh.color_space, ColorSpace::linear);
    }
    append_uv_sets(mesh, first, joined);
    joined.join = mesh.join;
    if (mesh.precision == Precision::float64) joined.precision = Precision::float64;
    const std::uint32_t number = is_in_place(placed) ? no_id : instanced++;
    for (const Part& part : mesh.parts) {
      Part& own = joined.parts.emplace_back(part);
      own.primitive = number;
      for_each_triangle_index(own, [&](std::uint32_t& index) { index += first; });
    }
  }
  return joined;
}

/// As viewer/instances.js takes them. They are empty for one mesh in place.
struct PageInstances {
  std::vector<std::uint32_t> copies = {};
  /// The axes and the origin of each, in the space of viewer/space.js.
  std::vector<std::array<float, 3>> transforms = {};
  std::vector<Position> bounds = {};
};

PageInstances instances_of(const PlacedMeshes& all) {
  PageInstances page{.bounds = {all.bounds.min, all.bounds.max}};
  const Position center = middle_of(all.bounds);
  const double radius = Bounds{center, all.bounds.max}.diagonal();
  const auto add = [&](const Vector& vector) {
    page.transforms.push_back(to_floats(scaled(vector, radius > 0 ? 1 / radius : 1)));
  };
  for (const PlacedMesh& placed : all.meshes) {
    if (is_in_place(placed)) continue;
    page.copies.push_back(static_cast<std::uint32_t>(placed.instances.size()));
    for (const Transform& instance : placed.instances) {
      std::ranges::for_each(instance.axes, add);
      add(difference(instance.origin, center));
    }
  }
  return page;
}

Result<ViewPayload> mesh_payload(const Mesh& mesh, const PageInstances& instances,
                                 std::uint64_t drawn_triangles, const ViewOptions& options) {
  std::vector<std::array<std::uint32_t, 5>> parts;
  std::vector<std::uint32_t> indices;
  for (const Part& part : mesh.parts) {
    parts.push_back({part.material, part.keeps_order ? 1U : 0U,
                     static_cast<std::uint32_t>(part.strips.size()),
                     static_cast<std::uint32_t>(part.list.size()),
                     instances.copies.empty() ? no_id : part.primitive});
    indices.insert(indices.end(), part.strips.begin(), part.strips.end());
    indices.insert(indices.end(), part.list.begin(), part.list.end());
  }
  NamedArrays arrays{{"parts", bytes_of(parts)},
                     {"indices", bytes_of(indices)},
                     {"normals", bytes_of(mesh.normals)},
                     {"uvs", bytes_of(mesh.uvs)},
                     {"colors", bytes_of(mesh.colors)},
                     {"copies", bytes_of(instances.copies)},
                     {"transforms", bytes_of(instances.transforms)},
                     {"bounds", bytes_of(instances.bounds)}};
  const auto floats = exact_floats(mesh.positions);
  arrays.emplace_back(floats.empty() ? "positions" : "floatPositions",
                      floats.empty() ? bytes_of(mesh.positions) : bytes_of(floats));
  for (std::size_t i = 0; i < mesh.custom_attributes.size(); ++i) {
    arrays.emplace_back(fmt::format("custom{}", i), mesh.custom_attributes[i].bytes);
  }
  Json about = Json::object({{"precision", static_cast<int>(mesh.precision)},
                             {"join", static_cast<int>(mesh.join)},
                             {"keepsVertices", mesh.keeps_vertices},
                             {"colorSpace", static_cast<int>(mesh.color_space)},
                             {"hasGltfRules", mesh.materials.has_gltf_rules}});
  return write_payload(std::move(about), std::move(arrays), drawn_triangles, mesh.materials,
                       mesh.custom_attributes, options);
}

Result<void> check_page_size(const PlacedMeshes& all, const ViewOptions& options) {
  std::uint64_t triangles = 0;
  std::uint64_t instances = 0;
  for (const PlacedMesh& placed : all.meshes) {
    triangles += count_triangles(placed.mesh);
    instances += placed.instances.size();
  }
  TRILACE_CHECK(check_limit(triangles, max_view_triangles, "triangles", options));
  TRILACE_CHECK(check_limit(instances, max_view_instances, "instances", options));
  return check_limit(all.drawn_triangles, max_view_drawn_triangles, "triangles of instances",
                     options);
}

Result<ViewPayload> placed_payload(const PlacedMeshes& all, const ViewOptions& options) {
  TRILACE_CHECK(check_page_size(all, options));
  const bool is_one = all.meshes.size() == 1 && is_in_place(all.meshes[0]);
  TRILACE_TRY(const Mesh joined, is_one ? Mesh{} : join_for_page(all));
  TRILACE_TRY(ViewPayload payload, mesh_payload(is_one ? all.meshes[0].mesh : joined,
                                                is_one ? PageInstances{} : instances_of(all),
                                                all.drawn_triangles, options));
  all.warn_of_undrawn(options.title, payload.warnings);
  return payload;
}

}  // namespace
}  // namespace render

Result<ViewPayload> view_payload(const Mesh& mesh, const ViewOptions& options) {
  TRILACE_TRY(const auto all, render::PlacedMeshes::of(mesh));
  return render::placed_payload(all, options);
}

Result<ViewPayload> view_payload(std::span<const InstancedMesh> meshes,
                                 const ViewOptions& options) {
  TRILACE_TRY(const auto all, render::PlacedMeshes::of(meshes));
  return render::placed_payload(all, options);
}

Result<ViewPayload> read_view_payload(const std::filesystem::path& path, const ReadOptions& options,
                                      CompanionPaths companions) {
  const ViewOptions view_options{path.filename().string(),
                                 path,
                                 std::move(companions),
                                 options.outside_files,
                                 false,
                                 options.files,
                                 options.pose};
  TRILACE_TRY(const FileFormat format, format_of(path, options.files));
  return format.is_packed ? render::read_packed(view_options, options)
                          : render::read_unpacked(view_options, options);
}

}  // namespace trilace
