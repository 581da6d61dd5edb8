// The only file that includes CLI11, which is slow to compile.

#include "cli/command_line.h"

#include <CLI/CLI.hpp>

namespace trilace::cli {
namespace {

void add_argument(CLI::App& app, const Argument& argument) {
  if (argument.value_name.empty()) {
    app.add_flag_callback(argument.name, [&] { argument.take(""); }, argument.help);
    return;
  }
  const auto take = [&](const std::string& text) {
    if (argument.take(text)) return;
    throw CLI::ValidationError(argument.name,
                               "takes " + argument.value_name + ", not '" + text + "'");
  };
  const bool is_operand = !argument.name.starts_with('-');
  if (argument.repeats) {
    const auto take_all = [take](const std::vector<std::string>& texts) {
      std::ranges::for_each(texts, take);
    };
    app.add_option_function<std::vector<std::string>>(argument.name, take_all, argument.help)
        ->type_name(argument.value_name)
        ->allow_extra_args(is_operand)
        ->required(is_operand);
    return;
  }
  app.add_option_function<std::string>(argument.name, take, argument.help)
      ->type_name(argument.value_name)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->required(is_operand);
}

}  // namespace

std::variant<const Verb*, int> parse_command_line(int argc, const char* const* argv,
                                                  std::span<const Verb> verbs,
                                                  std::span<const Argument> common) {
  CLI::App app("Makes triangle meshes cheap to draw, store and query.", "trilace");
  app.set_version_flag("--version", "trilace " TRILACE_VERSION);
  app.require_subcommand(0, 1);
  for (const Argument& argument : common) add_argument(app, argument);
  const Verb* chosen = nullptr;
  for (const Verb& verb : verbs) {
    CLI::App* const command = app.add_subcommand(verb.name, verb.help);
    command->callback([&] { chosen = &verb; });
    for (const Argument& argument : verb.arguments) add_argument(*command, argument);
    for (const Argument& argument : common) add_argument(*command, argument);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  }
  if (chosen != nullptr) return chosen;
  std::cerr << app.help();
  return exit_usage;
}

}  // namespace trilace::cli
