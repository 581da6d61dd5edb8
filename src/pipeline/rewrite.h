#pragma once

// What the verbs that read one mesh file and write another have in common.

#include "pipeline/environment.h"
#include "trilace/mesh_file.h"
#include "trilace/order_meshes.h"
#include "trilace/verbs.h"

namespace trilace::pipeline {

/// The operands, then `own`, then the options about the output. That is the order in which they
/// take their values, so the later ones override a console's preset.
std::vector<Option> rewrite_options(RewriteRequest& target, std::vector<Option> own);
Option effort_option(Effort& target);
Option batch_option(RewriteRequest& target);
/// Takes a factor, or `fit` as `fitted_scale`.
Option scale_option(std::string help, std::optional<double>& target);
/// `lit` and `single_sided`, for `.tmd` and `.hmd`.
std::vector<Option> surface_options(Ps1Options& target);

/// What meshes are about to be written as.
struct Destination {
  FileFormat format;
  MeshLimits limits;
  /// As glTF with meshopt compression.
  bool is_compressed = false;
};

/// What a verb does between reading and writing.
struct Rewrite {
  /// The name of its stage.
  std::string activity;
  std::function<Result<void>(std::vector<Mesh>&, const Destination&, const Context&, Report&)>
      change;
  /// An `.hmd` file's strips cross seams, which a mesh's cannot, so they are made as it is written.
  std::optional<StripOptions> hmd_strips = {};
  /// Nothing that was asked for is lost if the meshes stay as they were read.
  bool may_keep_source = false;
};

/// Rewrites a file, or each mesh in a folder.
Result<Report> run_rewrite(const RewriteRequest& request, const Rewrite& rewrite,
                           const OpenEnvironment& environment);

/// Their paths, what they do not hold, and the stale files beside them.
void add_written_files(const WrittenFiles& written, Report& report);

/// Clears the parts' groups, and if asked their materials, where the format cannot hold them, so
/// that a job merges those parts into one draw.
void merge_unsupported_parts(std::vector<Mesh>& meshes, const FileFormat& format,
                             bool materials_too);

}  // namespace trilace::pipeline
