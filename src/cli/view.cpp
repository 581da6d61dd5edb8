#include "trilace/view.h"

#include <fmt/core.h>

#include <memory>

#include "cli/verb.h"
#include "core/try.h"
#include "io/linked_files.h"
#include "io/output_set.h"

namespace trilace::cli {
namespace {

using ViewFiles = std::vector<std::filesystem::path>;

Result<void> check_page_output(const std::filesystem::path& path, bool overwrite) {
  if (!io::has_extension(path, ".html") && !io::has_extension(path, ".htm")) {
    return Error{ErrorKind::invalid_argument, path.string() + ": the name must end in .html"};
  }
  return io::check_destination(path, overwrite);
}

Result<std::filesystem::path> private_page_path() {
  TRILACE_TRY(const std::filesystem::path folder, io::make_private_folder());
  return folder / "view.html";
}

Result<WrittenFiles> write_page(std::string_view page, const std::filesystem::path& path,
                                bool overwrite) {
  io::OutputSet output({.overwrite = overwrite});
  TRILACE_TRY(io::Sink* const sink, output.add(path));
  sink->print(page);
  return output.commit();
}

Result<Report> run_view(const ViewFiles& files, const Environment& environment) {
  const bool opens = files.size() == 1;
  if (!opens) TRILACE_CHECK(check_page_output(files[1], environment.overwrite));
  TRILACE_CHECK(check_view_page());
  std::vector<std::string> reading_arguments;
  if (environment.outside_files) reading_arguments.emplace_back("--outside-files");
  TRILACE_TRY(ViewPayload payload,
              read_view_payload(files[0], environment.reading(), reading_arguments));
  TRILACE_TRY(const std::string page, view_page(payload));
  TRILACE_TRY(const std::filesystem::path path, opens ? private_page_path() : files[1]);
  TRILACE_TRY(const WrittenFiles written, write_page(page, path, environment.overwrite));

  Report report;
  report.title = fmt::format("{} -> {}", files[0].string(), path.string());
  report.warnings = std::move(payload.warnings);
  report.add("input", "", files[0].string());
  report.add("files", "", std::vector{path.string()});
  report.add("triangles", "triangles", payload.triangles);
  report.add("bytes", "bytes", std::uint64_t{written.bytes});
  if (opens) {
    const Result<void> opened = io::open_on_desktop(path);
    if (!opened) report.warnings.push_back(opened.error().message);
  }
  return report;
}

}  // namespace

Verb view_verb() {
  const auto files = std::make_shared<ViewFiles>();
  const auto take = [files](std::string_view text) {
    files->emplace_back(text);
    return !text.empty() && files->size() <= 2;
  };
  return {
      "view",
      "Show a mesh's cache misses, strips, cells and textures in a web page",
      {{"FILES", "IN [OUT.html]",
        "Mesh to show, and the page to write; without OUT, a temporary one is opened", take, true}},
      [files](const Environment& environment) { return run_view(*files, environment); }};
}

}  // namespace trilace::cli
