#include <fmt/core.h>

#include <algorithm>

#include "core/float_rounding.h"
#include "core/sorting.h"
#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/common/writing.h"
#include "formats/formats.h"
#include "os/paths.h"
#include "pipeline/calls.h"
#include "pipeline/environment.h"
#include "pipeline/lace_report.h"
#include "pipeline/options.h"
#include "pipeline/order_report.h"
#include "pipeline/ps1_report.h"
#include "trilace/inspect_mesh.h"
#include "trilace/lace_file.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_looks.h"

namespace trilace::pipeline {
namespace {

/// A float is given the digits of a float, not all those of the double that holds it.
std::vector<double> coordinates(const Position& position, Precision precision) {
  std::vector<double> values;
  for (const double x : position) {
    const bool is_float = precision == Precision::float32 && round_to_float(x) == x;
    values.push_back(is_float ? std::stod(fmt::format("{}", static_cast<float>(x))) : x);
  }
  return values;
}

template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

void add_contents(std::span<const InstancedMesh> meshes, Report& report) {
  std::vector<std::string> attributes;
  const auto add = [&](bool is_there, const std::string& name) {
    if (is_there) push_if_absent(attributes, name);
  };
  std::vector<std::string> groups;
  for (const auto& [mesh, instances] : meshes) {
    add(!mesh.normals.empty(), "normals");
    add(!mesh.uvs.empty(), "uvs");
    add(!mesh.colors.empty(), "colors");
    for (const CustomAttribute& attribute : mesh.custom_attributes) add(true, attribute.name);
    for (const Group& group : mesh.groups) {
      const char* const slash = group.object.empty() || group.name.empty() ? "" : "/";
      const std::string name = group.object + slash + group.name;
      if (!name.empty() && (groups.empty() || groups.back() != name)) groups.push_back(name);
    }
  }
  report.add("attributes", "attributes", attributes);
  report.add("materials", "materials", io::distinct_names(meshes[0].mesh.materials));
  report.add("groups", "groups", groups);
}

void add_defects(const Defects& defects, Report& report) {
  report.add("degenerate_triangles", "degenerate triangles", defects.degenerate_triangles);
  report.add("duplicate_triangles", "duplicate triangles", defects.duplicate_triangles);
  report.add("non_manifold_edges", "non-manifold edges", defects.non_manifold_edges);
  report.add("flipped_edges", "flipped edges", defects.flipped_edges);
  report.add("border_edges", "border edges", defects.border_edges);
}

void add_cache_figures(const DrawStatistics& figures, Report& report) {
  report.add("strips", "strips", figures.strips);
  report.add("indices_per_triangle", "indices per triangle",
             Figure{figures.indices_per_triangle()});
  for (std::size_t i = 0; i < inspected_models.size(); ++i) {
    report.add(i == 0 ? "acmr" : "acmr_" + model_key(inspected_models[i]),
               "ACMR, " + model_name(inspected_models[i]), Figure{figures.acmr(i)});
  }
  report.add("misses_per_vertex", "misses per vertex", Figure{figures.misses_per_vertex(0)});
}

Result<Report> describe_mesh(const std::filesystem::path& path,
                             const OpenEnvironment& environment) {
  TRILACE_TRY(const io::LoadedInstances loaded, io::read_instances(path, environment.reading()));
  TRILACE_TRY(const MeshSummary summary, inspect_meshes(loaded.meshes, environment.context));
  const auto count_drawn = [&](std::size_t (*count)(const Mesh&)) {
    std::uint64_t total = 0;
    for (const auto& [mesh, instances] : loaded.meshes) total += instances.size() * count(mesh);
    return total;
  };
  // The corners of instances are computed, and so are doubles.
  const Precision precision =
      loaded.meshes.size() == 1 ? loaded.meshes[0].mesh.precision : Precision::float64;

  Report report;
  report.title = path.string();
  report.warnings = loaded.warnings;
  report.add("bytes", "bytes", std::uint64_t{loaded.bytes});
  report.add("triangles", "triangles", summary.statistics.triangles);
  report.add_if_any("lines", "lines", count_drawn(count_lines));
  report.add_if_any("points", "points", count_drawn(count_points));
  report.add("vertices", "vertices",
             count_drawn([](const Mesh& mesh) { return mesh.positions.size(); }));
  report.add_if_any("unused_vertices", "unused vertices", summary.unused_vertices);
  report.add("min", "least corner", coordinates(summary.min, precision));
  report.add("max", "greatest corner", coordinates(summary.max, precision));
  report.add(
      "precision", "precision",
      std::string(loaded.meshes[0].mesh.precision == Precision::float32 ? "float" : "double"));
  add_contents(loaded.meshes, report);
  add_defects(summary.defects, report);
  add_cache_figures(summary.statistics, report);
  report.add("overdraw", "overdraw", Figure{summary.overdraw});
  report.add("overfetch", "overfetch", Figure{summary.overfetch});
  return report;
}

/// For a world that is too large to unpack just to describe it.
Report summarize_lace(const std::filesystem::path& path, const LaceContents& contents,
                      Files& files) {
  Report report;
  report.title = path.string();
  report.add("bytes", "bytes", std::uint64_t{files.status(path).size});
  report.add("triangles", "triangles", contents.triangles);
  report.add("min", "least corner", coordinates(contents.bounds.min, Precision::float64));
  report.add("max", "greatest corner", coordinates(contents.bounds.max, Precision::float64));
  report.add("materials", "materials", names_of(contents.materials));
  return report;
}

Result<Report> describe_ps1_model(const std::filesystem::path& path,
                                  const OpenEnvironment& environment) {
  TRILACE_TRY(Report report, describe_mesh(path, environment));
  TRILACE_TRY(const LoadedPs1Model loaded, read_ps1_model(path, environment.reading()));
  const ps1::Model& model = loaded.model;
  // These tell of the model, and not just of the triangles that its rest pose comes to.
  report.warnings = loaded.warnings;
  std::ranges::find(report.facts, "strips", &Report::Fact::key)->value =
      std::uint64_t{model.strips};
  report.add("nodes", "nodes", std::uint64_t{model.nodes.size()});
  report.add_if_any("sprites", "sprites", model.sprites.size());
  report.add_if_any("images", "images", model.images.size());
  const auto add_names = [&](const char* key, const char* label, std::vector<std::string> names) {
    const bool is_shown = !names.empty();
    report.add(key, is_shown ? label : "", std::move(names));
  };
  add_names("clips", "clips", names_of(model.clips));
  add_names("morphs", "morphs", names_of(model.morphs));
  report.add_if_any("hidden_triangles", "triangles that the pose hides", loaded.hidden_triangles);
  add_names("textures", "textures from", image_names(loaded.images_used, false));
  add_names("guessed_textures", "guessed among those", image_names(loaded.images_used, true));
  add_names("missing_textures", "missing textures", loaded.missing_textures);
  return report;
}

/// The figures are those of the file's first image.
Result<Report> describe_tim(const std::filesystem::path& path, Files& files) {
  TRILACE_TRY(const std::vector<ps1::Tim> images, read_ps1_images(path, files));
  const ps1::Tim& tim = images[0];
  Report report;
  report.title = path.string();
  const auto add = [&](const char* key, const char* label, std::uint64_t count) {
    report.add(key, label, count);
  };
  add("bytes", "bytes", files.status(path).size);
  add("images", "images", images.size());
  add("bits", "bits a pixel", tim.bits);
  add("width", "width", 16U * tim.pixels.width / tim.bits);
  add("height", "height", tim.pixels.height);
  if (tim.name_hash) {
    std::vector<std::string> hashes(images.size());
    std::ranges::transform(images, hashes.begin(), [](const ps1::Tim& image) {
      return fmt::format("{:08x}", image.name_hash.value_or(0));
    });
    report.add("name_hashes", "hashes of their names", hashes);
    return report;
  }
  add("x", "x in video memory", tim.pixels.x);
  add("y", "y in video memory", tim.pixels.y);
  if (!tim.cluts) return report;
  add("palettes", "palettes", ps1::count_palettes(tim));
  add("palette_x", "x of the palettes", tim.cluts->x);
  add("palette_y", "y of the palettes", tim.cluts->y);
  return report;
}

Result<Report> describe_tod(const std::filesystem::path& path, Files& files) {
  TRILACE_TRY(const Ps1MotionSummary motion, summarize_ps1_motion(path, files));
  Report report;
  report.title = path.string();
  report.add("bytes", "bytes", std::uint64_t{files.status(path).size});
  report.add("frames", "frames", std::uint64_t{motion.frames});
  report.add("seconds", "seconds", Figure{motion.seconds});
  report.add("objects", "objects", std::uint64_t{motion.objects});
  report.add("models", "models shown", std::uint64_t{motion.models});
  return report;
}

std::vector<Option> info_options(Path& file) {
  return {file_operand("file", "FILE", "Mesh, TIM, SPT or TOD to read", file)};
}

}  // namespace

Result<Report> info(const Path& file, const Environment& given) {
  TRILACE_TRY(const OpenEnvironment environment, open_environment(given));
  constexpr std::uint64_t most_unpacked_triangles = 5'000'000;
  if (io::is_ps1_image(file)) return describe_tim(file, environment.files);
  if (io::has_extension(file, ".tod")) return describe_tod(file, environment.files);
  TRILACE_TRY(const FileFormat format, format_of(file, environment.files));
  if (format.is_ps1) return describe_ps1_model(file, environment);
  if (!format.is_packed) return describe_mesh(file, environment);
  TRILACE_TRY(const Lace lace, open_lace(file, {}, environment.files));
  TRILACE_TRY(const LaceContents contents, lace.contents());
  TRILACE_TRY(Report report, contents.stored_triangles > most_unpacked_triangles
                                 ? summarize_lace(file, contents, environment.files)
                                 : describe_mesh(file, environment));
  report.add("version", "format version", std::uint64_t{contents.version});
  add_lace_facts(contents, report);
  return report;
}

Call info_call() { return make_call(info_options, info); }

}  // namespace trilace::pipeline
