#include "trilace/view.h"

#include <fmt/core.h>

#include <numeric>

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/image/png.h"
#include "formats/output/output_set.h"
#include "os/paths.h"
#include "os/system.h"
#include "pipeline/calls.h"
#include "pipeline/environment.h"
#include "pipeline/options.h"
#include "trilace/render.h"

namespace trilace::pipeline {
namespace {

struct ViewArguments {
  std::vector<Path> files;
  RenderOptions picture;
  /// One that was given, of the options that only a picture takes.
  std::string picture_option;
  bool is_app = false;
};

Result<void> check_page_output(const std::filesystem::path& path, const Environment& environment) {
  if (!io::has_extension(path, ".html") && !io::has_extension(path, ".htm")) {
    return Error{ErrorKind::invalid_argument,
                 path.string() + ": the name must end in .html or .png"};
  }
  return io::check_destination(environment.files, path, environment.overwrite);
}

Result<std::filesystem::path> private_page_path() {
  TRILACE_TRY(const std::filesystem::path folder, io::make_private_folder());
  return folder / "view.html";
}

Result<WrittenFiles> write_view(std::string_view bytes, const std::filesystem::path& path,
                                const Environment& environment) {
  io::OutputSet output({.overwrite = environment.overwrite, .files = environment.files});
  TRILACE_CHECK(output.add_bytes(path, bytes));
  return output.commit();
}

Report report_of_view(const std::filesystem::path& input, const WrittenFiles& written,
                      std::uint64_t triangles, std::vector<std::string> warnings) {
  Report report;
  report.title = input.empty() ? written.paths[0].string()
                               : fmt::format("{} -> {}", input.string(), written.paths[0].string());
  report.warnings = std::move(warnings);
  report.add("input", "", input.string());
  report.add("files", "", std::vector{written.paths[0].string()});
  report.add("triangles", input.empty() ? "" : "triangles", triangles);
  report.add("bytes", "bytes", std::uint64_t{written.bytes});
  return report;
}

void add_misses(Report& report, const Rendering& rendering, std::uint64_t triangles) {
  const auto& counts = rendering.triangles_by_misses;
  std::uint64_t misses = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    report.add("", fmt::format("with {} cache miss{}", i, i == 1 ? "" : "es"), counts[i]);
    misses += i * counts[i];
  }
  report.add("triangles_by_misses", "", std::vector(counts.begin(), counts.end()));
  report.add_if_any("left_in_list", "left in the list", rendering.left_in_list);
  report.add(
      "acmr", "ACMR",
      Figure{triangles > 0 ? static_cast<double>(misses) / static_cast<double>(triangles) : 0});
}

Result<Report> run_picture(const ViewRequest& request, const OpenEnvironment& environment) {
  TRILACE_CHECK(io::check_destination(environment.files, request.output, environment.overwrite));
  TRILACE_TRY(io::LoadedInstances loaded, io::read_instances(request.input, environment.reading()));
  RenderOptions options = request.picture;
  options.files = environment.files;
  options.outside_files = environment.outside_files;
  options.name = request.input.string();
  TRILACE_TRY(const Rendering rendering,
              render_meshes(loaded.meshes, options, environment.context));
  TRILACE_TRY(const std::string png, io::encode_png(rendering.picture));
  TRILACE_TRY(const WrittenFiles written, write_view(png, request.output, environment));

  const auto& counts = rendering.triangles_by_misses;
  const std::uint64_t triangles = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  Report report = report_of_view(request.input, written, triangles, std::move(loaded.warnings));
  report.warnings.insert(report.warnings.end(), rendering.warnings.begin(),
                         rendering.warnings.end());
  report.add("width", "", std::uint64_t{options.width});
  report.add("height", "", std::uint64_t{options.height});
  add_misses(report, rendering, triangles);
  return report;
}

Result<Report> run_page(const ViewRequest& request, const OpenEnvironment& environment) {
  const bool opens = request.output.empty();
  if (opens && &environment.files.get() != &system_files())
    return Error{ErrorKind::invalid_argument,
                 "only the system's files open on the desktop; name an output"};
  if (!opens) TRILACE_CHECK(check_page_output(request.output, environment));
  TRILACE_CHECK(check_view_page());
  const bool is_app = request.input.empty();
  TRILACE_TRY(ViewPayload payload,
              is_app ? ViewPayload{}
                     : read_view_payload(request.input, environment.reading(),
                                         {environment.textures, environment.motions}));
  TRILACE_TRY(const std::string page, is_app ? app_page() : view_page(payload));
  TRILACE_TRY(const std::filesystem::path path, opens ? private_page_path() : request.output);
  TRILACE_TRY(const WrittenFiles written, write_view(page, path, environment));

  Report report =
      report_of_view(request.input, written, payload.triangles, std::move(payload.warnings));
  if (opens) {
    const Result<void> opened = io::open_on_desktop(path);
    if (!opened) report.warnings.push_back(opened.error().message);
  }
  return report;
}

Result<Report> run_view(const ViewArguments& arguments, const Environment& environment) {
  std::vector<Path> files = arguments.files;
  if (arguments.is_app) files.emplace(files.begin());
  if (files.empty() || files.size() > 2 ||
      (arguments.is_app && io::has_extension(files.back(), ".png"))) {
    return Error{ErrorKind::invalid_argument,
                 "give a mesh to show, or " + mention_option("app") + " and at most OUT.html"};
  }
  const ViewRequest request{files.at(0), files.size() > 1 ? files[1] : Path(), arguments.picture};
  if (arguments.picture_option.empty() || io::has_extension(request.output, ".png"))
    return view(request, environment);
  return Error{ErrorKind::invalid_argument, mention_option(arguments.picture_option) +
                                                " is for OUT.png; a page has its own controls"};
}

Option model_option(CacheModel& target) {
  Option option =
      choice_option<CacheModel>("cache", "The cache whose misses are shown (default {})", target,
                                {{"nvidia", nvidia_model}, {"amd", amd_model}});
  return with_default(or_count(std::move(option), min_cache_size, max_cache_size,
                               [&target](std::uint32_t size) { target = {size}; }),
                      std::to_string(target.size));
}

Option size_option(RenderOptions& target) {
  const auto set = [&target](std::string_view text) {
    const std::size_t by = text.find_first_of("xX");
    if (by == std::string_view::npos) return false;
    target.width = parse_count(text.substr(0, by), 1, max_render_side).value_or(0);
    target.height = parse_count(text.substr(by + 1), 1, max_render_side).value_or(0);
    return target.width > 0 && target.height > 0;
  };
  return with_default({"size", Option::Type::text, fmt::format("WxH<={0}x{0}", max_render_side),
                       "Pixels across and down (default {})", set},
                      fmt::format("{}x{}", target.width, target.height));
}

std::vector<Option> view_options(ViewArguments& arguments) {
  RenderOptions& picture = arguments.picture;
  const auto up = [&picture](bool is_z) {
    return [&picture, is_z](std::string_view text) {
      if (text == "yes") picture.z_up = is_z;
      return text == "yes" || text == "no";
    };
  };
  std::vector<Option> options{
      choice_option<Showing>("show", "What to draw (default {})", picture.show,
                             {{"misses", Showing::misses}, {"textured", Showing::textured}}),
      model_option(picture.cache),
      size_option(picture),
      flag("color_blind", "Colour the misses from blue to orange", picture.color_blind),
      {"z_up", Option::Type::flag, "", "Z is up (the default for terrain at map coordinates)",
       up(true)},
      {"y_up", Option::Type::flag, "", "Y is up (the default for all else)", up(false)}};
  for (Option& option : options) {
    option.help = "PNG: " + option.help;
    option =
        when_set(option, [&arguments, name = option.name] { arguments.picture_option = name; });
  }
  Option files = paths_option(
      "files", "IN [OUT.html|OUT.png]",
      "Mesh to show, and the page or picture to write; without OUT, a temporary page is opened",
      arguments.files);
  files.set = [&arguments, add = files.set](std::string_view text) {
    return add(text) && arguments.files.size() <= 2;
  };
  files.is_optional = true;
  options.insert(
      options.begin(),
      flag("app", "Take no IN, and write the page with no mesh in it, which opens any file",
           arguments.is_app));
  options.push_back(as_operand("FILES", std::move(files)));
  return options;
}

}  // namespace

Result<Report> view(const ViewRequest& request, const Environment& given) {
  TRILACE_TRY(const OpenEnvironment environment, open_environment(given));
  return io::has_extension(request.output, ".png") ? run_picture(request, environment)
                                                   : run_page(request, environment);
}

Call view_call() { return make_call(view_options, run_view); }

}  // namespace trilace::pipeline
