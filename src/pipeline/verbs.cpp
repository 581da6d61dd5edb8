#include "trilace/verbs.h"

#include <fmt/core.h>

#include <array>

#include "core/checks.h"
#include "core/try.h"
#include "pipeline/calls.h"
#include "pipeline/options.h"

namespace trilace::pipeline {

std::span<const Verb> verbs() {
  static constexpr auto table = std::to_array<Verb>({
      {"info", "Describe a mesh: counts, bounds, defects and cache figures", info_call},
      {"convert", "Write a mesh in another format, or a TIM image as PNG", convert_call},
      {"optimize", "Order a mesh's triangles for the vertex cache", optimize_call},
      {"strip", "Convert a mesh to triangle strips", strip_call},
      {"simplify", "Leave fewer triangles, with a measured bound on the error", simplify_call},
      {"verify", "Check that two meshes draw the same triangles", verify_call},
      {"pack", "Compress meshes with their spatial index into one .lace file", pack_call},
      {"raycast", "Cast rays, and print the hits as CSV", raycast_call},
      {"nearest", "Find the nearest points on a mesh, and print them as CSV", nearest_call},
      {"overlap", "List the triangles in boxes, spheres or capsules, as CSV", overlap_call},
      {"sweep", "Move capsules or spheres, and print their first contacts as CSV", sweep_call},
      {"scan", "Find PlayStation 1 models, images and motions in any data", scan_call},
      {"view", "Show a mesh in a web page that runs the other verbs too, or in a PNG", view_call},
  });
  return table;
}

std::optional<Option::Type> type_of_option(std::string_view name) {
  static const auto types = [] {
    std::map<std::string, Option::Type, std::less<>> all;
    Environment environment;
    for (const Option& option : options_of(environment)) all.emplace(option.name, option.type);
    for (const Verb& verb : verbs()) {
      const Call call = verb.make_call();
      for (const Option& option : call.options) all.emplace(option.name, option.type);
    }
    return all;
  }();
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

Result<Report> run(std::string_view verb, std::span<const Argument> arguments,
                   Environment environment) {
  const auto row = std::ranges::find(verbs(), verb, &Verb::name);
  if (row == verbs().end()) return invalid_argument(fmt::format("there is no verb '{}'", verb));
  Call call = row->make_call();
  append(call.options, options_of(environment));
  TRILACE_CHECK(set_options(call.options, arguments));
  return call.run(environment);
}

}  // namespace trilace::pipeline
