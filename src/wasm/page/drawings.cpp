// A drawing is a file's triangles in the order in which a GPU gets them, with what its vertex cache
// does. viewer/src/worker/answers.ts describes it.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/try.h"
#include "core/vector_math.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "jobs/draw_trace.h"
#include "os/paths.h"
#include "os/text.h"
#include "pack/cell_list.h"
#include "pipeline/options.h"
#include "render/camera.h"
#include "render/framing.h"
#include "render/page/page_size.h"
#include "trilace/view.h"
#include "wasm/page/calls.h"
#include "wasm/page/host.h"

namespace trilace::wasm {
namespace {

/// Gives the camera of `view`'s picture, and the points that it has to see.
void give_framing(render::PlacedMeshes all) {
  render::frame_points_and_lines(all);
  render::leave_out_parked_parts(all);
  const render::Camera camera(all, {});
  give("bounds", "Float64Array", std::array{all.bounds.min, all.bounds.max});
  give("toViewer", "Float64Array", camera.in_world({0, 0, 1}));
  give_number("isZUp", camera.is_z_up() ? 1 : 0);
  const Position center = render::middle_of(all.bounds);
  const double radius = Bounds{center, all.bounds.max}.diagonal();
  std::vector<std::array<float, 3>> outline;
  all.for_each_hull_point([&](const Position& point) {
    outline.push_back(to_floats(scaled(difference(point, center), radius > 0 ? 1 / radius : 1)));
  });
  give("outline", "Float32Array", outline);
}

/// `groups` gives what to colour each triangle by, or nothing.
template <class Groups>
Result<void> give_drawing(std::span<const InstancedMesh> meshes, const CacheModel& model,
                          const Groups& groups) {
  TRILACE_TRY(const auto all, render::PlacedMeshes::of(meshes));
  TRILACE_CHECK(render::check_page_size(all, take_text("input")));
  give_framing(all);
  DrawStatistics total{.misses = {0}};
  for (const render::PlacedMesh& placed : all.meshes) {
    const Mesh& mesh = placed.mesh;
    TRILACE_TRY(const DrawStatistics own, measure_draws({&mesh, 1}, {&model, 1}));
    add_copies(own, placed.instances.size(), total);
    TRILACE_TRY(const DrawTrace trace, trace_draws(mesh, model));
    std::vector<std::array<double, 16>> matrices;
    for (const Transform& instance : placed.instances) matrices.push_back(matrix_of(instance));
    begin_item("meshes");
    give("positions", "Float64Array", mesh.positions);
    give("box", "Float64Array", std::array{placed.box.min, placed.box.max});
    give("matrices", "Float64Array", matrices);
    give("triangles", "Uint32Array", trace.triangles);
    give("misses", "Uint8Array", trace.misses);
    give("strips", "Uint32Array", trace.strips);
    give("cached", "Uint32Array", trace.cached);
    give("loads", "Uint32Array", trace.loads);
    give("groups", "Uint32Array", groups(mesh));
    end_item();
  }
  give_number("triangles", static_cast<double>(total.triangles));
  give_number("strips", static_cast<double>(total.strips));
  give_number("acmr", total.acmr(0));
  const auto has_looks = [](const InstancedMesh& each) {
    const Mesh& mesh = each.mesh;
    return !mesh.materials.empty() || !mesh.colors.empty() || !mesh.point_line_parts.empty();
  };
  give_number("hasLooks", std::ranges::any_of(meshes, has_looks) ? 1 : 0);
  const auto links_image = [](const Material& material) {
    return std::ranges::any_of(material.textures, [](const TextureMap& map) {
      const auto file = io::find_texture_file(system_files(), map, true);
      return file && *file;
    });
  };
  give_number("linksImages", std::ranges::any_of(all.materials, links_image) ? 1 : 0);
  return {};
}

/// "model" is the size of a FIFO, or a vendor.
Result<CacheModel> take_cache_model() {
  const std::string name = take_text("model");
  if (name == "nvidia") return nvidia_model;
  if (name == "amd") return amd_model;
  if (const auto size = pipeline::parse_count(name, min_cache_size, max_cache_size))
    return CacheModel{*size};
  return Error{ErrorKind::invalid_argument,
               fmt::format("a FIFO has {} to {} entries", min_cache_size, max_cache_size)};
}

/// With no cell decoded, and none ever moved to the fast tier.
Result<Lace> take_lace() {
  const std::string path = take_text("input");
  TRILACE_TRY(const FileContents file, system_files().load(path));
  return Lace::open(std::as_bytes(std::span(file.bytes)),
                    {.name = path, .owner = file.owner, .adapts = false});
}

Result<void> give_cells(const Lace& lace, const LaceContents& contents, const CacheModel& model) {
  std::vector<InstancedMesh> meshes(1);
  TRILACE_TRY(meshes[0].mesh, lace.unpack());
  TRILACE_TRY(const lace::CellList cells, lace::list_cells(lace));
  TRILACE_CHECK(give_drawing(meshes, model, [&](const Mesh&) { return cells.cell_of_triangle; }));
  std::vector<Box> boxes;
  std::vector<double> offsets;
  std::vector<std::uint32_t> levels;
  std::vector<std::uint32_t> parents;
  for (const lace::CellList::Node& node : cells.nodes) {
    boxes.push_back(node.bounds);
    offsets.push_back(static_cast<double>(node.offset));
    levels.push_back(node.level);
    parents.push_back(node.parent);
  }
  begin_item("cells");
  give("boxes", "Float64Array", boxes);
  give("offsets", "Float64Array", offsets);
  give("levels", "Uint32Array", levels);
  give("parents", "Uint32Array", parents);
  give_number("stored", static_cast<double>(contents.cells));
  end_item();
  return {};
}

Result<void> give_file_drawing() {
  TRILACE_TRY(const CacheModel model, take_cache_model());
  TRILACE_TRY(const pipeline::OpenEnvironment environment, take_environment());
  const std::filesystem::path input = take_text("input");
  TRILACE_TRY(const FileFormat format, format_of(input));
  give_number("isPs1", format.is_ps1 ? 1 : 0);
  if (format.is_packed) {
    TRILACE_TRY(const Lace lace, take_lace());
    TRILACE_TRY(const LaceContents contents, lace.contents());
    // To show the cells, each instance is unpacked.
    if (contents.triangles <= max_view_triangles) return give_cells(lace, contents, model);
    TRILACE_CHECK(render::check_page_limit(contents.stored_triangles, max_view_triangles,
                                           "triangles", input.string()));
  }
  TRILACE_TRY(Scene scene, read_scene(input, environment.reading()));
  give_texts("warnings", scene.warnings);
  const auto meshes = flatten_small_parts(std::move(scene));
  if (!meshes) return io::with_path(input, meshes.error());
  return give_drawing(*meshes, model, [](const Mesh&) { return std::vector<std::uint32_t>(); });
}

Result<void> give_first_hit() {
  const auto ray = take_array<Position>("ray");
  TRILACE_TRY(const Lace lace, take_lace());
  TRILACE_TRY(const std::optional<Hit> hit, lace.first_hit({ray.at(0), ray.at(1)}));
  const std::vector<std::uint64_t> decoded = lace::decoded_cells(lace);
  give("decoded", "Float64Array", std::vector<double>(decoded.begin(), decoded.end()));
  give_number("decodedBytes", static_cast<double>(lace.cache_use().bytes));
  if (!hit) return {};
  TRILACE_TRY(const LaceContents contents, lace.contents());
  give("point", "Float64Array", hit->point);
  give_number("t", hit->t);
  give_number("triangle", hit->triangle);
  give("mesh", "text",
       fmt::format("{} {}", hit->mesh, io::to_utf8(contents.meshes[hit->mesh].name)));
  if (hit->material != no_id) {
    give("material", "text",
         fmt::format("{} {}", hit->material, io::to_utf8(contents.materials[hit->material].name)));
  }
  return {};
}

/// Flattening keeps parts of different materials apart, so each meshlet becomes one of a few.
void make_parts_of_meshlets(Mesh& mesh, const MaterialList& materials) {
  std::vector<Part> parts;
  for (const Part& part : mesh.parts) {
    const std::vector whole{static_cast<std::uint32_t>(part.list.size() / 3)};
    auto first = part.list.begin();
    for (const std::uint32_t size : part.meshlet_sizes.empty() ? whole : part.meshlet_sizes) {
      const auto end = first + (std::ptrdiff_t{3} * static_cast<std::ptrdiff_t>(size));
      const auto number = static_cast<std::uint32_t>(parts.size() % materials.size());
      parts.push_back({.material = part.meshlet_sizes.empty() ? no_id : number,
                       .list = {std::exchange(first, end), end},
                       .primitive = part.primitive});
    }
  }
  mesh.parts = std::move(parts);
  mesh.point_line_parts.clear();
  mesh.materials = materials;
}

}  // namespace

Result<void> give_meshlets(Scene scene) {
  // Enough that neighbours seldom share one.
  constexpr std::size_t colors = 1000;
  MaterialList materials;
  materials.edit().resize(colors);
  for (Mesh& mesh : scene.meshes) make_parts_of_meshlets(mesh, materials);
  TRILACE_TRY(const auto meshes, flatten_small_parts(std::move(scene)));
  return give_drawing(meshes, {}, [](const Mesh& mesh) {
    std::vector<std::uint32_t> groups;
    for (const Part& part : mesh.parts)
      groups.insert(groups.end(), count_triangles(part), part.material);
    return groups;
  });
}

void TRILACE_EXPORT(draw)() { finish(give_file_drawing()); }

void TRILACE_EXPORT(first_hit)() { finish(give_first_hit()); }

}  // namespace trilace::wasm
