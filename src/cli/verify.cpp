#include <fmt/core.h>

#include <memory>

#include "cli/verb.h"
#include "core/try.h"
#include "trilace/compare_meshes.h"
#include "trilace/lace_file.h"

namespace trilace::cli {
namespace {

struct VerifyArguments {
  std::array<std::filesystem::path, 2> paths;
  double tolerance = 0;
  bool positions_only = false;
};

/// Leaves out what `format` has no say in, and names it.
void excuse(const FileFormat& format, const Mesh& other, ComparedAttributes& compared,
            std::vector<std::string>& not_compared) {
  if (format.computes_normals && other.normals.empty() && std::exchange(compared.normals, false)) {
    not_compared.push_back(fmt::format("normals, which {} computes", format.extension));
  }
  if (!format.materials && !other.materials.empty() && std::exchange(compared.materials, false)) {
    not_compared.push_back(fmt::format("materials, which {} cannot hold", format.extension));
  }
}

/// Rounds both meshes' attributes as a .lace file has, and leaves out what it cannot match.
Result<void> allow_for_packing(const std::filesystem::path& path, Mesh& own, Mesh& other,
                               ComparedAttributes& compared,
                               std::vector<std::string>& not_compared) {
  TRILACE_TRY(const Lace lace, open_lace(path));
  TRILACE_TRY(const LaceContents contents, lace.contents());
  for (Mesh* const mesh : {&own, &other})
    round_as_packed(*mesh, contents.normal_bits, contents.uv_bits);
  if (!other.custom_attributes.empty() && std::exchange(compared.custom_attributes, false)) {
    not_compared.emplace_back("custom attributes, which .lace cannot hold");
  }
  if (contents.stored_triangles < contents.triangles && !own.normals.empty() &&
      std::exchange(compared.normals, false)) {
    not_compared.emplace_back("normals, which instances turn after they are rounded");
  }
  return {};
}

Result<Report> run_verify(const VerifyArguments& arguments, const Environment& environment) {
  const auto& paths = arguments.paths;
  TRILACE_TRY(const FileFormat format_a, format_of(paths[0]));
  TRILACE_TRY(const FileFormat format_b, format_of(paths[1]));
  TRILACE_TRY(LoadedMesh a, read_mesh(paths[0], environment.reading()));
  TRILACE_TRY(LoadedMesh b, read_mesh(paths[1], environment.reading()));

  CompareOptions options{.tolerance = arguments.tolerance,
                         .names = {paths[0].string(), paths[1].string()}};
  if (arguments.positions_only) options.attributes = {false, false, false, false, false};
  if (format_a.is_gltf != format_b.is_gltf) {
    const FileFormat& gltf = format_a.is_gltf ? format_a : format_b;
    // glTF's own mesh changes only in the names of its custom attributes.
    round_as_stored((format_a.is_gltf ? a : b).mesh, gltf);
    options.tolerance += round_as_stored((format_a.is_gltf ? b : a).mesh, gltf);
  }
  std::vector<std::string> not_compared;
  excuse(format_a, b.mesh, options.attributes, not_compared);
  excuse(format_b, a.mesh, options.attributes, not_compared);
  if (format_a.is_packed)
    TRILACE_CHECK(allow_for_packing(paths[0], a.mesh, b.mesh, options.attributes, not_compared));
  if (format_b.is_packed)
    TRILACE_CHECK(allow_for_packing(paths[1], b.mesh, a.mesh, options.attributes, not_compared));
  TRILACE_TRY(const Comparison comparison,
              compare_meshes(a.mesh, b.mesh, options, environment.context));

  const bool is_same = comparison.differences.empty();
  Report report;
  report.title = fmt::format("{} and {} {}", options.names[0], options.names[1],
                             is_same ? "draw the same triangles" : "differ");
  report.warnings = a.warnings;
  report.warnings.insert(report.warnings.end(), b.warnings.begin(), b.warnings.end());
  report.errors = comparison.differences;
  report.add("same", "", is_same);
  report.add("triangles_a", "distinct triangles in A", comparison.distinct_triangles[0]);
  report.add("triangles_b", "distinct triangles in B", comparison.distinct_triangles[1]);
  report.add_if_any("redundant_a", "copies and degenerates in A",
                    comparison.redundant_triangles[0]);
  report.add_if_any("redundant_b", "copies and degenerates in B",
                    comparison.redundant_triangles[1]);
  report.add("not_compared", not_compared.empty() ? "" : "not compared", not_compared);
  return report;
}

}  // namespace

Verb verify_verb() {
  const auto arguments = std::make_shared<VerifyArguments>();
  return {
      "verify",
      "Check that two meshes draw the same triangles",
      {file_operand("A", "One mesh", arguments->paths[0]),
       file_operand("B", "The other", arguments->paths[1]),
       number_option("--tolerance", "DISTANCE",
                     "How far a vertex may have moved, in the mesh's units (default 0)",
                     arguments->tolerance, Sign::not_negative),
       flag("--positions-only", "Compare no attributes or materials", arguments->positions_only)},
      [arguments](const Environment& environment) { return run_verify(*arguments, environment); }};
}

}  // namespace trilace::cli
