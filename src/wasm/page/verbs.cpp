// The command's verbs, with progress.

#include <algorithm>

#include "core/try.h"
#include "formats/formats.h"
#include "os/paths.h"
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
    const Result<void> given = give_meshlets(scene);
    end_item();
    TRILACE_CHECK(given);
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

/// Of the files in "paths", which a null character follows, gives the places of the meshes.
void give_meshes() {
  const std::string text = take_text("paths");
  std::vector<pipeline::Path> paths;
  for (std::size_t start = 0; start < text.size(); start = text.find('\0', start) + 1)
    paths.emplace_back(&text[start]);
  std::vector<std::uint32_t> places;
  for (std::uint32_t i = 0; i < paths.size(); ++i) {
    const FileFormat* const format = io::find_format(paths[i]);
    if (format == nullptr || !format->is_readable) continue;
    // Such a PLY is not Stanford's.
    const auto has_sibling = [&](const char* extension) {
      return io::is_file(system_files(), pipeline::Path(paths[i]).replace_extension(extension));
    };
    if (format->extension != ".ply" || !(has_sibling(".rsd") || has_sibling(".RSD")))
      places.push_back(i);
  }
  give("meshes", "Uint32Array", places);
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

void TRILACE_EXPORT(find_meshes)() { give_meshes(); }

void TRILACE_EXPORT(run_verb)() { finish(give_report()); }

}  // namespace trilace::wasm
