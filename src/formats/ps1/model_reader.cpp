#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/gltf/asset.h"
#include "formats/gltf/container.h"
#include "formats/ps1/companions.h"
#include "formats/ps1/gltf_document.h"
#include "formats/ps1/preview.h"
#include "formats/ps1/rsd.h"
#include "formats/ps1/surface_materials.h"
#include "formats/scene_source.h"
#include "ps1/display/rest_mesh.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_reading.h"

namespace trilace {
namespace io::from_ps1 {
namespace {

struct TexturedModel {
  ps1::Model model;
  ps1::display::Textures textures;
  /// Keeps the images that `textures` points into alive.
  Ps1Companions::Candidates candidates;
  /// Those of the file that the pose does not show.
  std::size_t hidden_triangles = 0;
  std::vector<std::filesystem::path> motion_files;
};

Result<ps1::Model> read_stored(Source& source) {
  const std::string name = source.path().string();
  const ps1::FormatInfo* const info = find_ps1_format(source.path());
  if (info == nullptr || info->content != ps1::Content::model) {
    return Error{ErrorKind::invalid_argument, name + ": not a PlayStation model"};
  }
  if (info->format == ps1::Format::rsd) return read_rsd(source);
  TRILACE_TRY(ps1::Model model,
              ps1::read_model(std::as_bytes(std::span(source.bytes())), info->format, name));
  const auto roots = std::ranges::count(model.nodes, no_id, &ps1::Node::parent);
  if (info->format == ps1::Format::pil && roots > 1) {
    source.warn(fmt::format("its {} actors stand in one place; scan {} writes each alone", roots,
                            mention_option("extract")));
  }
  return model;
}

/// Of the first `count`. Any after those are copies, which a motion has made.
std::size_t count_hidden_triangles(const ps1::Model& model, std::size_t count) {
  const std::vector<bool> is_hidden = ps1::display::hidden_nodes(model);
  return static_cast<std::size_t>(
      std::ranges::count_if(std::span(model.triangles).first(count),
                            [&](const ps1::Triangle& each) { return is_hidden[each.node]; }));
}

/// Reads the model with its textures and motions, and warns of what is missing.
Result<TexturedModel> read_textured(Source& source) {
  const std::string name = source.path().string();
  TexturedModel textured;
  TRILACE_TRY(textured.model, read_stored(source));
  const std::size_t own_triangles = textured.model.triangles.size();
  Ps1Companions own(source.files());
  Ps1Companions* const given = source.options().companions;
  Ps1Companions& companions = given != nullptr ? *given : own;
  TRILACE_TRY(textured.motion_files, companions.animate(textured.model, source));
  TRILACE_CHECK(ps1::set_rest_pose(textured.model, source.options().pose, name));
  textured.hidden_triangles = count_hidden_triangles(textured.model, own_triangles);
  for (const std::string& warning : textured.model.warnings) source.warn_of_loss(warning);

  TRILACE_TRY(textured.textures, ps1::display::Textures::find(textured.model, {}, name));
  if (textured.textures.missing().empty()) return textured;
  textured.candidates = companions.candidates_for(source);
  TRILACE_TRY(textured.textures,
              ps1::display::Textures::find(textured.model, textured.candidates.list, name));
  if (const std::vector<std::string> missing = textured.textures.missing(); !missing.empty()) {
    source.warn(fmt::format("missing textures, which {} can supply: {}", mention_option("textures"),
                            fmt::join(missing, "; ")));
  }
  return textured;
}

/// Parts come with the numbers of their surfaces.
Result<void> add_materials(const TexturedModel& textured, Mesh& mesh) {
  SurfaceMaterials surfaces(textured.model, textured.textures, SurfaceMaterials::Purpose::keeping);
  std::map<std::string, std::uint32_t> by_name;
  std::vector<std::uint32_t> numbers(textured.model.surfaces.size(), no_id);
  const auto renumber = [&](std::uint32_t& id) -> Result<void> {
    std::uint32_t& number = numbers[id];
    if (number == no_id) {
      TRILACE_TRY(Material material, surfaces.material_of(textured.model.surfaces[id]));
      const auto next = static_cast<std::uint32_t>(mesh.materials.size());
      number = by_name.try_emplace(material.name, next).first->second;
      if (number == next) mesh.materials.push_back(std::move(material));
    }
    id = number;
    return {};
  };
  for (Part& part : mesh.parts) TRILACE_CHECK(renumber(part.material));
  for (PointLinePart& part : mesh.point_line_parts) TRILACE_CHECK(renumber(part.material));
  return {};
}

Result<Scene> build_document(const TexturedModel& textured, Source source) {
  return gltf::read_document(source, [&](Source& /*source*/, gltf::Asset& asset) {
    asset.path = source.path();
    asset.folder = source.folder();
    asset.model = document_of(textured.model, textured.textures, source.path());
    for (const gltf::View& view : asset.model.views) asset.budget.add_file(view.data.bytes.size());
    index_asset(asset);
  });
}

Result<Mesh> rest_mesh_of(const TexturedModel& textured, const Source& source) {
  const ps1::Model model = ps1::display::as_shown_at_rest(textured.model);
  TRILACE_TRY(const auto world, ps1::display::rest_transforms(model, source.path().string()));
  Mesh mesh = ps1::display::rest_mesh(model, world);
  TRILACE_CHECK(add_materials(textured, mesh));
  return mesh;
}

/// Absolute.
std::vector<std::filesystem::path> texture_files_of(const TexturedModel& textured, Files& files) {
  std::vector<std::filesystem::path> paths;
  const auto is_used = [&](const ps1::Tim& image) { return textured.textures.uses(image); };
  for (const auto group : textured.candidates.files) {
    for (const Ps1Companions::ImageFile& file : group) {
      if (std::ranges::any_of(file.images, is_used))
        paths.push_back(folder_of(files, file.path) / file.path.filename());
    }
  }
  return paths;
}

}  // namespace
}  // namespace io::from_ps1

Result<Scene> io::read_ps1(Source& source) {
  TRILACE_TRY(from_ps1::TexturedModel read, from_ps1::read_textured(source));
  const auto textured = std::make_shared<const from_ps1::TexturedModel>(std::move(read));
  TRILACE_TRY(Mesh mesh, from_ps1::rest_mesh_of(*textured, source));
  const ps1::Model& model = textured->model;
  const auto has_parent = [](const ps1::Node& node) { return node.parent != no_id; };
  Scene scene;
  scene.meshes.push_back(std::move(mesh));
  scene.uninterpreted = {
      {"parents of nodes, whose hierarchy is flattened",
       static_cast<std::size_t>(std::ranges::count_if(model.nodes, has_parent))},
      {"triangles that the pose hides, which " + mention_option("pose", "rest") + " shows",
       textured->hidden_triangles},
      {"animations", model.clips.size()},
      {"morph targets", model.morphs.size()}};
  std::erase_if(scene.uninterpreted, [](const Omission& each) { return each.count == 0; });
  scene.source = std::make_shared<SceneSource>(SceneSource{
      .as_gltf = [textured, source] { return from_ps1::build_document(*textured, source); }});
  return scene;
}

std::vector<std::string> io::ps1_texture_files(Source& source) {
  const Result<from_ps1::TexturedModel> textured = from_ps1::read_textured(source);
  if (!textured) return {};
  return texts_of(from_ps1::texture_files_of(*textured, source.files()));
}

Result<io::Ps1Sources> io::ps1_sources(const std::filesystem::path& model,
                                       const ReadOptions& options) {
  TRILACE_TRY(Source source, Source::open(model, options));
  TRILACE_TRY(const from_ps1::TexturedModel textured, from_ps1::read_textured(source));
  return Ps1Sources{from_ps1::texture_files_of(textured, options.files), textured.motion_files};
}

Result<io::Ps1Preview> io::write_ps1_preview(const std::filesystem::path& model,
                                             const ReadOptions& options,
                                             const std::filesystem::path& glb) {
  TRILACE_TRY(Source source, Source::open(model, options));
  TRILACE_TRY(const from_ps1::TexturedModel textured, from_ps1::read_textured(source));
  OutputSet output({.files = options.files});
  TRILACE_CHECK(catch_errors(model, {}, [&] {
    gltf::Model document = from_ps1::document_of(textured.model, textured.textures, model,
                                                 SurfaceMaterials::Purpose::keeping);
    gltf::write_container(document, glb, output);
  }));
  TRILACE_CHECK(output.commit());

  Ps1Preview preview{{}, textured.textures.missing().size()};
  for (const ps1::display::Candidate& candidate : textured.candidates.list) {
    if (textured.textures.uses(*candidate.tim)) preview.images.push_back(*candidate.tim);
  }
  // The earlier candidates are the preferred ones.
  std::ranges::reverse(preview.images);
  std::ranges::copy(textured.model.images, std::back_inserter(preview.images));
  return preview;
}

Result<LoadedPs1Model> read_ps1_model(const std::filesystem::path& path,
                                      const ReadOptions& options) {
  TRILACE_TRY(io::Source source, io::Source::open(path, options));
  TRILACE_TRY(io::from_ps1::TexturedModel textured, io::from_ps1::read_textured(source));
  return LoadedPs1Model{std::move(textured.model), textured.textures.missing(), source.warnings(),
                        textured.textures.images_used(), textured.hidden_triangles};
}

}  // namespace trilace
