#include "pipeline/folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/output/output_plan.h"
#include "formats/ps1/companions.h"
#include "formats/ps1/rsd.h"
#include "os/paths.h"
#include "os/text.h"
#include "trilace/mesh_file.h"

namespace trilace::pipeline {
namespace {

namespace fs = std::filesystem;

using Item = OutputPlan::Job;

std::string failure(const fs::path& path, const std::error_code& error) {
  return fmt::format("{}: {}", path.string(), error.message());
}

/// Links to folders are not followed, and hidden files, such as macOS's `._` ones, are left out.
void find_files(Files& files, const fs::path& folder, const fs::path& skipped,
                std::vector<fs::path>& found, std::vector<std::string>& errors) {
  std::error_code error;
  for (const auto& [path, kind] : files.list(folder, error)) {
    if (path.filename().string().starts_with('.')) continue;
    if (kind == FileKind::folder) {
      if (!files.is_same_file(path, skipped)) find_files(files, path, skipped, found, errors);
    } else if (kind != FileKind::link || !io::is_folder(files, path)) {
      found.push_back(path);
    }
  }
  if (error) errors.push_back(failure(folder, error));
}

Result<Report> rewrite_item(const Item& item, const RewriteFile& rewrite_file, OutputPlan& plan,
                            Files& files) {
  const std::error_code error = io::make_folders(files, item.output.parent_path());
  if (error) return Error{ErrorKind::file_system, failure(item.output.parent_path(), error)};
  try {
    return rewrite_file(item.input, item.output, plan);
  } catch (const std::bad_alloc&) {
    return Error{ErrorKind::too_large, item.input.string() + ": out of memory"};
  }
}

}  // namespace

FolderSelection select_inputs(std::span<const Path> files, std::string_view extension,
                              bool ignores_case) {
  const auto stem_of = [&](Path path) {
    path.replace_extension();
    return ignores_case ? io::lower_case(path.string()) : path.string();
  };
  const bool takes_images = extension == png_extension;
  FolderSelection selection;
  std::vector<std::size_t> only_read;
  std::set<std::string> stems;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (takes_images) {
      if (io::is_ps1_image(files[i])) selection.chosen.push_back(i);
      continue;
    }
    const Result<FileFormat> format = format_of(files[i]);
    if (!format || !format->is_readable) continue;
    (format->is_writable ? selection.chosen : only_read).push_back(i);
    if (format->is_writable) stems.insert(stem_of(files[i]));
  }
  if (extension.empty() && !only_read.empty()) {
    selection.warning =
        fmt::format("passed over {} in formats that are only read; {} converts them",
                    only_read.size(), mention_option("to"));
    return selection;
  }
  for (const std::size_t i : only_read) {
    if (!stems.contains(stem_of(files[i]))) selection.chosen.push_back(i);
  }
  std::ranges::sort(selection.chosen);
  return selection;
}

Result<Report> rewrite_folder(const fs::path& input, const fs::path& output,
                              const std::string& extension, const RewriteFile& rewrite_file,
                              const OpenEnvironment& environment) {
  if (!io::is_folder(environment.files, output) &&
      (environment.exists(output) || format_of(output, environment.files))) {
    return Error{ErrorKind::invalid_argument,
                 fmt::format("{} is a folder, so {} must be one; {} sets the format",
                             input.string(), output.string(), mention_option("to"))};
  }
  environment.companions->links->add_root(input);
  Report report;
  report.title = fmt::format("{} -> {}", input.string(), output.string());
  std::vector<fs::path> inputs;
  find_files(environment.files, input, output, inputs, report.errors);
  std::erase_if(inputs, [&](const Path& path) { return io::is_rsd_ply(environment.files, path); });
  std::ranges::sort(inputs);
  const FolderSelection selection =
      select_inputs(inputs, extension, environment.files.get().ignores_case(input));
  std::vector<Item> items;
  for (const std::size_t i : selection.chosen) {
    items.push_back({inputs[i], output / inputs[i].lexically_relative(input)});
    if (!extension.empty()) items.back().output.replace_extension(extension);
  }
  if (items.empty()) {
    report.warnings.push_back(fmt::format("{}: there are no {}", input.string(),
                                          extension == png_extension ? "TIM files" : "meshes"));
  }
  if (selection.warning) report.warnings.push_back(input.string() + ": " + *selection.warning);
  environment.start_stage("files", items.size());
  OutputPlan plan(items, environment.files, environment.companions.get());
  std::vector<Report> reports(items.size());
  const Error cancelled{ErrorKind::cancelled, input.string() + ": the run was cancelled"};
  const auto rewrite = [&](std::size_t i) -> Result<void> {
    if (!environment.context.advance(0)) return cancelled;
    Result<Report> result = rewrite_item(items[i], rewrite_file, plan, environment.files);
    environment.context.advance(1);
    TRILACE_TRY(reports[i], std::move(result));
    return {};
  };
  const std::vector<Result<void>> results = plan.run(rewrite, environment.context);
  if (!environment.context.advance(0)) return cancelled;

  for (std::size_t i = 0; i < items.size(); ++i) {
    if (results[i]) {
      std::ranges::copy(reports[i].warnings, std::back_inserter(report.warnings));
      std::ranges::copy(reports[i].advice, std::back_inserter(report.advice));
      report.items.push_back(std::move(reports[i]));
    } else {
      report.errors.push_back(results[i].error().message);
    }
  }
  report.add("done", "done", std::uint64_t{report.items.size()});
  report.add("failed", "failed", std::uint64_t{items.size() - report.items.size()});
  return report;
}

}  // namespace trilace::pipeline
