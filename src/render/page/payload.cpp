// viewer/src/page_data.ts describes a payload.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/try.h"
#include "formats/formats.h"
#include "formats/gltf/uri.h"
#include "formats/json/json.h"
#include "formats/lace/instance_list.h"
#include "formats/ps1/companions.h"
#include "os/paths.h"
#include "os/text.h"
#include "render/material_images.h"
#include "render/page/cut_paths.h"
#include "render/page/held_files.h"
#include "render/page/page_size.h"
#include "render/page/page_template.h"

namespace trilace {
namespace render {
namespace {

/// The payload with no JSON yet. Fails if the page could not show the meshes.
Result<ViewPayload> checked_payload(const PlacedMeshes& all, const ViewOptions& options) {
  TRILACE_CHECK(check_page_size(all, options.title));
  TRILACE_TRY(MaterialImages images,
              gather_images(all.materials, options.title, options.files, options.outside_files));
  return ViewPayload{"", all.drawn_triangles, std::move(images.warnings)};
}

Result<ViewPayload> with_files(ViewPayload payload, const HeldFiles& held,
                               const ViewOptions& options) {
  using io::Json;
  TRILACE_CHECK(check_page_limit(held.size(), max_view_bytes, "bytes", options.title));
  Json arguments(Json::Kind::array);
  for (const auto& [name, value] : held.arguments) {
    arguments.push(Json::array_of(std::array{std::string(name), io::gltf::uri_of_path(value)}));
  }
  Json losses(Json::Kind::array);
  for (const std::string& loss : held.not_kept) {
    payload.warnings.push_back(
        fmt::format("{}: the page's copy does not keep {}", options.title, loss));
    losses.push(io::to_utf8(cut_paths(payload.warnings.back()).value_or(payload.warnings.back())));
  }
  const Json about = Json::object({{"title", io::to_utf8(options.title)},
                                   {"input", io::gltf::uri_of_path(held.input.generic_string())},
                                   {"arguments", std::move(arguments)},
                                   {"difference", held.difference},
                                   {"losses", std::move(losses)},
                                   {"opensTextured", options.opens_textured}});
  payload.json = fmt::format(R"({{"about":{},)", without_tags(about.dump(false)));
  held.append_json(payload.json);
  payload.json += '}';
  return payload;
}

Result<Scene> scene_of(const PlacedMeshes& all) {
  Scene flat;
  Assembly assembly;
  for (const PlacedMesh& placed : all.meshes) {
    if (all.meshes.size() == 1 && std::ranges::equal(placed.instances, std::array{Transform{}})) {
      flat.meshes.push_back(placed.mesh);
      return flat;
    }
    Assembly own{placed.mesh, {}};
    const auto parts = static_cast<std::uint32_t>(placed.mesh.parts.size());
    for (const Transform& instance : placed.instances)
      own.instances.push_back({.name = {}, .part_count = parts, .transform = instance});
    TRILACE_CHECK(append(assembly, std::move(own)));
  }
  return io::instance_list_of(std::move(assembly));
}

Result<ViewPayload> payload_from_memory(const PlacedMeshes& all, const ViewOptions& options) {
  TRILACE_TRY(ViewPayload payload, checked_payload(all, options));
  TRILACE_TRY(Scene scene, scene_of(all));
  TRILACE_TRY(HeldFiles held, hold_copy(std::move(scene), options));
  held.difference = "a copy of a mesh from a program's memory";
  return with_files(std::move(payload), held, options);
}

Result<ViewPayload> checked_payload(const Scene& scene, const ViewOptions& options) {
  const Result<std::vector<InstancedMesh>> meshes = flatten_small_parts(scene);
  if (!meshes) return io::with_path(options.source, meshes.error());
  TRILACE_TRY(const auto all, PlacedMeshes::of(*meshes));
  TRILACE_TRY(ViewPayload payload, checked_payload(all, options));
  payload.warnings.insert(payload.warnings.begin(), scene.warnings.begin(), scene.warnings.end());
  return payload;
}

}  // namespace
}  // namespace render

Result<ViewPayload> view_payload(const Mesh& mesh, const ViewOptions& options) {
  TRILACE_TRY(const auto all, render::PlacedMeshes::of(mesh));
  return render::payload_from_memory(all, options);
}

Result<ViewPayload> view_payload(std::span<const InstancedMesh> meshes,
                                 const ViewOptions& options) {
  TRILACE_TRY(const auto all, render::PlacedMeshes::of(meshes));
  return render::payload_from_memory(all, options);
}

Result<ViewPayload> read_view_payload(const std::filesystem::path& path, const ReadOptions& options,
                                      const CompanionPaths& companions) {
  const ViewOptions view{.title = path.filename().string(),
                         .source = path,
                         .outside_files = options.outside_files,
                         .files = options.files};
  Ps1Companions own(options.files);
  ReadOptions reading = options;
  if (reading.companions == nullptr) reading.companions = &own;
  TRILACE_TRY(Scene scene, read_scene(path, reading));
  TRILACE_TRY(ViewPayload payload, render::checked_payload(scene, view));
  // A pipe gives its bytes only once.
  render::HeldFiles held{.difference = "a copy of a mesh from a pipe"};
  if (io::is_file(options.files, path)) {
    TRILACE_TRY(held, render::hold_originals(path, companions, reading));
  }
  if (held.files.empty()) {
    std::string why = std::move(held.difference);
    TRILACE_TRY(held, render::hold_copy(std::move(scene), view));
    held.difference = std::move(why);
  }
  return render::with_files(std::move(payload), held, view);
}

}  // namespace trilace
