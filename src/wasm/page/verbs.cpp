// The command's verbs, with progress.

#include <algorithm>

#include "core/try.h"
#include "formats/formats.h"
#include "formats/ps1/rsd.h"
#include "os/text.h"
#include "wasm/page/calls.h"
#include "wasm/page/host.h"

namespace trilace::wasm {
namespace {

/// "preview" names a GLB to write too, for an output that cannot be read back.
Result<void> show_scene(const Scene& scene) {
  const auto has_meshlets = [](const Mesh& mesh) {
    return std::ranges::any_of(mesh.parts,
                               [](const Part& part) { return !part.meshlet_sizes.empty(); });
  };
  if (std::ranges::any_of(scene.meshes, has_meshlets)) {
    begin_item("meshlets");
    Result<void> given = give_meshlets(scene);
    end_item();
    if (!given) return given;
  }
  if (const std::string preview = take_text("preview"); !preview.empty())
    TRILACE_CHECK(write_preview(scene, preview, true));
  return {};
}

Result<void> give_report() {
  HostProgress progress;
  pipeline::Environment environment{.context = {.progress = &progress}, .on_scene = show_scene};
  environment.on_stage = [](std::string_view stage, std::uint64_t total) {
    report_stage(std::string(stage).c_str(), static_cast<double>(total));
  };
  TRILACE_TRY(const pipeline::Report report,
              pipeline::run(take_text("verb"), take_arguments(), environment));
  std::string json;
  write_json(report, [&](std::string_view more) { return !json.append(more).empty(); });
  give("json", "text", json);
  if (!report.listing) give("text", "text", io::to_utf8(to_text(report)));
  for (const pipeline::LinkedFile& linked : pipeline::linked_files(take_text("output"))) {
    begin_item("links");
    give("path", "path", linked.paths.at(0).lexically_normal().string());
    end_item();
  }
  return {};
}

/// Gives a letter for each of the "paths", which a null character follows: "m" for a mesh, "p" for
/// a PlayStation model, "c" for what such a model takes textures or motion from, and "-" for
/// others.
void give_kinds() {
  const std::string paths = take_text("paths");
  std::string kinds;
  for (std::size_t start = 0; start < paths.size(); start = paths.find('\0', start) + 1) {
    const pipeline::Path path = &paths[start];
    const FileFormat* const format = io::find_format(path);
    if (format != nullptr && format->is_readable && !io::is_rsd_ply(system_files(), path)) {
      kinds += format->is_ps1 ? 'p' : 'm';
    } else {
      kinds += io::find_ps1_format(path) != nullptr ? 'c' : '-';
    }
  }
  give("kinds", "text", kinds);
}

}  // namespace

std::vector<pipeline::Argument> take_arguments() {
  const std::string text = take_text("arguments");
  std::vector<pipeline::Argument> arguments;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t value = text.find('\0', start) + 1;
    arguments.push_back({&text[start], &text[value]});
    start = text.find('\0', value) + 1;
  }
  return arguments;
}

Result<pipeline::OpenEnvironment> take_environment() {
  pipeline::Environment environment;
  TRILACE_CHECK(set_options(options_of(environment), take_arguments()));
  return open_environment(environment);
}

void TRILACE_EXPORT(list_verbs)() { give("json", "text", pipeline::verbs_as_json()); }

void TRILACE_EXPORT(file_kinds)() { give_kinds(); }

void TRILACE_EXPORT(run_verb)() { finish(give_report()); }

}  // namespace trilace::wasm
