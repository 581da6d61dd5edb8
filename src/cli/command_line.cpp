// The only file that includes CLI11, which is slow to compile.

#include "cli/command_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "formats/common/linked_files.h"
#include "pipeline/options.h"

namespace trilace::cli {
namespace {

void add_argument(CLI::App& app, const Option& argument) {
  const std::string name = argument.is_operand()
                               ? argument.label
                               : fmt::to_string(fmt::join(flags_of(argument.name), ","));
  if (argument.type == Option::Type::flag) {
    app.add_flag_callback(name, [&] { argument.set("yes"); }, argument.help);
    return;
  }
  const auto take = [&argument, name](const std::string& text) {
    if (argument.set(text)) return;
    throw CLI::ValidationError(name, "takes " + argument.value_name + ", not '" + text + "'");
  };
  if (argument.repeats) {
    const auto take_all = [take](const std::vector<std::string>& texts) {
      std::ranges::for_each(texts, take);
    };
    app.add_option_function<std::vector<std::string>>(name, take_all, argument.help)
        ->type_name(argument.value_name)
        ->allow_extra_args(argument.is_operand())
        ->required(argument.is_required());
    return;
  }
  app.add_option_function<std::string>(name, take, argument.help)
      ->type_name(argument.value_name)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->required(argument.is_required());
}

bool is_called(const Option& argument, const std::string& word) {
  return !argument.is_operand() && std::ranges::count(flags_of(argument.name), word) != 0;
}

/// A word that is neither an option nor an option's value.
struct LooseWord {
  std::size_t place = 0;
  /// The option of several paths that it follows, with only other loose words between.
  const Option* list = nullptr;
};

std::vector<LooseWord> loose_words(std::span<const std::string> words,
                                   std::span<const Option> arguments) {
  std::vector<LooseWord> loose;
  const Option* list = nullptr;
  bool are_options_over = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (are_options_over || words[i].size() < 2 || !words[i].starts_with('-')) {
      loose.push_back({i, list});
      continue;
    }
    are_options_over = words[i] == "--";
    const std::string name = words[i].substr(0, words[i].find('='));
    const auto option =
        std::ranges::find_if(arguments, [&](const Option& a) { return is_called(a, name); });
    const bool takes_value = option != arguments.end() && !option->value_name.empty();
    list = takes_value && !option->listed_extension.empty() ? &*option : nullptr;
    if (takes_value && name == words[i]) ++i;
  }
  return loose;
}

/// Names an option of several paths again before each further path of its own. Those are the words
/// that the verb can spare, or, if it takes any number, those with the option's extension.
void spell_out_lists(std::vector<std::string>& words, const Verb& verb,
                     std::span<const Option> common) {
  std::vector<Option> arguments = verb.call.options;
  arguments.insert(arguments.end(), common.begin(), common.end());
  const std::vector<LooseWord> loose = loose_words(words, arguments);
  // The verb's own name is one.
  std::size_t needed = 1;
  bool takes_any_number = false;
  for (const Option& argument : verb.call.options) {
    if (!argument.is_operand()) continue;
    ++needed;
    takes_any_number = takes_any_number || argument.repeats;
  }
  std::size_t left = loose.size();
  // An operand ends a list, as does the verb.
  std::size_t after_operand = loose[0].place;
  for (const auto& [place, list] : loose) {
    std::string& word = words[place];
    const bool is_listed = list != nullptr && left > needed && place != after_operand &&
                           (!takes_any_number || io::has_extension(word, list->listed_extension));
    if (is_listed) {
      word.insert(0, flags_of(list->name).back() + "=");
      --left;
    } else {
      after_operand = place + 1;
    }
  }
}

int refuse_verb(const std::string& word, std::span<const Verb> verbs) {
  std::cerr << "trilace: '" << pipeline::printable(word) << "' is not one of the verbs:";
  for (const Verb& verb : verbs) std::cerr << ' ' << verb.name;
  std::cerr << '\n';
  return exit_usage;
}

}  // namespace

std::variant<const Verb*, int> parse_command_line(std::vector<std::string> words,
                                                  std::span<const Verb> verbs,
                                                  std::span<const Option> common) {
  CLI::App app("Makes triangle meshes cheap to draw, store and query.", "trilace");
  // Or on Windows, a path that starts with a slash would be an option.
  app.allow_windows_style_options(false);
  std::string (*generate)(const Syntax&) = nullptr;
  const Option generate_option = pipeline::choice_option<decltype(generate)>(
      "generate", "Print the man page, the same in Markdown, or a shell's completion script",
      generate,
      {{"man", man_page},
       {"markdown", markdown_reference},
       {"bash", bash_completion},
       {"zsh", zsh_completion},
       {"fish", fish_completion}});
  const Option version{"version", Option::Type::flag, "", "Print the version"};
  app.set_version_flag("--version", "trilace " TRILACE_VERSION, version.help);
  add_argument(app, generate_option);
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return "trilace: " + pipeline::printable(error.what()) + "; see --help\n";
  });
  for (const Option& argument : common) add_argument(app, argument);
  const Verb* chosen = nullptr;
  for (const Verb& verb : verbs) {
    CLI::App* const command = app.add_subcommand(verb.name, verb.help);
    command->callback([&] { chosen = &verb; });
    // CLI11 takes a millisecond to add the options of all verbs.
    if (std::ranges::count(words, verb.name) == 0) continue;
    for (const Option& argument : verb.call.options) add_argument(*command, argument);
    for (const Option& argument : common) add_argument(*command, argument);
  }
  if (const std::vector<LooseWord> loose = loose_words(words, common); !loose.empty()) {
    const auto verb = std::ranges::find(verbs, words[loose[0].place], &Verb::name);
    if (verb != verbs.end()) spell_out_lists(words, *verb, common);
    if (verb == verbs.end() && loose[0].place == 0) return refuse_verb(words[0], verbs);
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  }
  if (generate != nullptr) {
    std::vector with_help(common.begin(), common.end());
    with_help.push_back({"help", Option::Type::flag, "", "Print the help"});
    const std::array alone{version, generate_option};
    std::cout << generate({app.get_description(), verbs, with_help, alone}) << std::flush;
    if (std::cout) return 0;
    std::perror("trilace: standard output");
    return exit_failed;
  }
  if (chosen != nullptr) return chosen;
  std::cerr << app.help();
  return exit_usage;
}

}  // namespace trilace::cli
