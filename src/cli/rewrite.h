#pragma once

// What the verbs that read one mesh file and write another have in common.

#include "cli/verb.h"
#include "trilace/mesh_file.h"
#include "trilace/order_meshes.h"

namespace trilace::cli {

struct RewriteArguments {
  std::filesystem::path input;
  std::filesystem::path output;
  Encoding encoding = Encoding::usual;
  bool split = false;
};

/// The operands, then `own`, then the options about the output.
std::vector<Argument> rewrite_arguments(RewriteArguments& target, std::vector<Argument> own);
Argument effort_option(Effort& target);

/// What a verb does between reading and writing.
struct Rewrite {
  /// For the progress bar.
  std::string activity;
  std::function<Result<void>(std::vector<Mesh>&, const FileFormat&, const MeshLimits&, Report&)>
      change;
};

Result<Report> run_rewrite(const RewriteArguments& arguments, const Rewrite& rewrite,
                           const Environment& environment);

void add_order_report(const OrderReport& order, Report& report);

/// What reports call a model, and the end of its JSON keys.
std::string model_name(const CacheModel& model);
std::string model_key(const CacheModel& model);

}  // namespace trilace::cli
