#include <fmt/core.h>

#include <memory>

#include "cli/lace_report.h"
#include "cli/order_report.h"
#include "cli/verb.h"
#include "core/float_rounding.h"
#include "core/try.h"
#include "trilace/inspect_mesh.h"
#include "trilace/lace_file.h"

namespace trilace::cli {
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

void add_materials(std::span<const Material> materials, Report& report) {
  std::vector<std::string> names;
  names.reserve(materials.size());
  for (const Material& material : materials) names.push_back(material.name);
  report.add("materials", "materials", names);
}

void add_contents(const Mesh& mesh, Report& report) {
  std::vector<std::string> attributes;
  if (!mesh.normals.empty()) attributes.emplace_back("normals");
  if (!mesh.uvs.empty()) attributes.emplace_back("uvs");
  if (!mesh.colors.empty()) attributes.emplace_back("colors");
  for (const CustomAttribute& attribute : mesh.custom_attributes) {
    attributes.push_back(attribute.name);
  }
  report.add("attributes", "attributes", attributes);

  add_materials(mesh.materials, report);

  std::vector<std::string> groups;
  for (const Group& group : mesh.groups) {
    const char* const slash = group.object.empty() || group.name.empty() ? "" : "/";
    const std::string name = group.object + slash + group.name;
    if (!name.empty() && (groups.empty() || groups.back() != name)) groups.push_back(name);
  }
  report.add("groups", "groups", groups);
}

void add_defects(const Defects& defects, Report& report) {
  report.add("degenerate_triangles", "degenerate triangles", defects.degenerate_triangles);
  report.add("duplicate_triangles", "duplicate triangles", defects.duplicate_triangles);
  report.add("non_manifold_edges", "non-manifold edges", defects.non_manifold_edges);
  report.add("flipped_edges", "flipped edges", defects.flipped_edges);
  report.add("border_edges", "border edges", defects.border_edges);
}

void add_cache_figures(const DrawFigures& figures, Report& report) {
  report.add("strips", "strips", figures.strips);
  report.add("indices_per_triangle", "indices per triangle",
             Figure{figures.indices_per_triangle()});
  for (std::size_t i = 0; i < inspected_models.size(); ++i) {
    report.add(i == 0 ? "acmr" : "acmr_" + model_key(inspected_models[i]),
               "ACMR, " + model_name(inspected_models[i]), Figure{figures.acmr(i)});
  }
  report.add("misses_per_vertex", "misses per vertex", Figure{figures.misses_per_vertex(0)});
}

Result<Report> describe_mesh(const std::filesystem::path& path, const Environment& environment) {
  TRILACE_TRY(const LoadedMesh loaded, read_mesh(path, environment.reading()));
  const Mesh& mesh = loaded.mesh;
  TRILACE_TRY(const MeshSummary summary, inspect_mesh(mesh, environment.context));

  Report report;
  report.title = path.string();
  report.warnings = loaded.warnings;
  report.add("bytes", "bytes", std::uint64_t{loaded.bytes});
  report.add("triangles", "triangles", summary.figures.triangles);
  report.add("vertices", "vertices", std::uint64_t{mesh.positions.size()});
  report.add_if_any("unused_vertices", "unused vertices",
                    mesh.positions.size() - summary.figures.vertices);
  report.add("min", "least corner", coordinates(summary.min, mesh.precision));
  report.add("max", "greatest corner", coordinates(summary.max, mesh.precision));
  report.add("precision", "precision",
             std::string(mesh.precision == Precision::float32 ? "float" : "double"));
  add_contents(mesh, report);
  add_defects(summary.defects, report);
  add_cache_figures(summary.figures, report);
  report.add("overdraw", "overdraw", Figure{summary.overdraw});
  report.add("overfetch", "overfetch", Figure{summary.overfetch});
  return report;
}

/// For a world that is too large to unpack just to describe it.
Report summarise(const std::filesystem::path& path, const LaceContents& contents) {
  Report report;
  report.title = path.string();
  report.add("bytes", "bytes", std::uint64_t{std::filesystem::file_size(path)});
  report.add("triangles", "triangles", contents.triangles);
  report.add("min", "least corner", coordinates(contents.bounds.min, Precision::float64));
  report.add("max", "greatest corner", coordinates(contents.bounds.max, Precision::float64));
  add_materials(contents.materials, report);
  return report;
}

Result<Report> run_info(const std::filesystem::path& path, const Environment& environment) {
  constexpr std::uint64_t most_unpacked_triangles = 5'000'000;
  TRILACE_TRY(const FileFormat format, format_of(path));
  if (!format.is_packed) return describe_mesh(path, environment);
  TRILACE_TRY(const Lace lace, open_lace(path));
  TRILACE_TRY(const LaceContents contents, lace.contents());
  TRILACE_TRY(Report report, contents.triangles > most_unpacked_triangles
                                 ? summarise(path, contents)
                                 : describe_mesh(path, environment));
  report.add("version", "format version", std::uint64_t{contents.version});
  add_lace_facts(contents, report);
  return report;
}

}  // namespace

Verb info_verb() {
  const auto path = std::make_shared<std::filesystem::path>();
  return {"info",
          "Describe a mesh: counts, bounds, defects and cache figures",
          {file_operand("FILE", "Mesh to read", *path)},
          [path](const Environment& environment) { return run_info(*path, environment); }};
}

}  // namespace trilace::cli
