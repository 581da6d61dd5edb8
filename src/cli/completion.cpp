#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/syntax.h"

namespace trilace::cli {
namespace {

namespace shell {

using Words = std::vector<std::string>;

Words split(std::string_view text, char separator) {
  Words words(1);
  for (const char c : text) {
    if (c == separator) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::vector<Option> without_operands(std::span<const Option> arguments) {
  std::vector<Option> options(arguments.begin(), arguments.end());
  std::erase_if(options, [](const Option& option) { return option.is_operand(); });
  return options;
}

/// With a backslash before each of the special characters.
std::string escape(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// Lines that add to `options`, and that answer for the value of `option`.
std::string bash_lines(std::span<const Option> arguments) {
  std::string names;
  std::string cases;
  for (const Option& option : without_operands(arguments)) {
    names += fmt::format(" {}", fmt::join(flags_of(option.name), " "));
    if (option.value_name.empty()) continue;
    cases += fmt::format("      {}) {}; return ;;\n", fmt::join(flags_of(option.name), "|"),
                         option.type == Option::Type::path
                             ? "compopt -o default"
                             : fmt::format("_trilace_offer '{}'", fmt::join(option.choices, " ")));
  }
  return fmt::format("    options+='{}'\n    case $option in\n{}    esac\n", names, cases);
}

std::string zsh_quote(std::string_view text) {
  return fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

std::string zsh_specs(std::span<const Option> arguments) {
  std::string specs;
  for (const Option& option : without_operands(arguments)) {
    std::string rest = fmt::format("[{}]", escape(option.help, "\\[]:"));
    const bool takes_value = !option.value_name.empty();
    if (takes_value) rest += fmt::format(":{}:", escape(option.value_name, "\\:"));
    if (option.type == Option::Type::path) rest += "_files";
    if (!option.choices.empty()) rest += fmt::format("({})", fmt::join(option.choices, " "));
    for (const std::string& name : flags_of(option.name)) {
      const char* const joint = !takes_value ? "" : name.starts_with("--") ? "=" : "+";
      specs += fmt::format("\n    {}", zsh_quote(fmt::format("*{}{}{}", name, joint, rest)));
    }
  }
  return specs;
}

std::string fish_lines(const std::string& condition, std::span<const Option> arguments) {
  std::string lines;
  for (const Option& option : without_operands(arguments)) {
    lines += "complete -c trilace" + condition;
    for (const std::string& name : flags_of(option.name)) {
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (!option.value_name.empty()) lines += option.type == Option::Type::path ? " -r -F" : " -x";
    if (!option.choices.empty()) lines += fmt::format(" -a '{}'", fmt::join(option.choices, " "));
    lines += fmt::format(" -d '{}'\n", escape(option.help, "\\'"));
  }
  return lines;
}

Words verb_names(const Syntax& syntax) {
  Words names;
  for (const Verb& verb : syntax.verbs) names.push_back(verb.name);
  return names;
}

}  // namespace shell

}  // namespace

std::string bash_completion(const Syntax& syntax) {
  std::string cases = "  '')\n" + shell::bash_lines(syntax.alone) + "    ;;\n";
  for (const Verb& verb : syntax.verbs) {
    cases += fmt::format("  {})\n{}    ;;\n", verb.name, shell::bash_lines(verb.call.options));
  }
  return fmt::format(R"sh(# Made by `trilace --generate bash`.
_trilace_offer() {{
  local choice
  for choice in $1; do
    [[ $choice == "$current"* ]] && COMPREPLY+=("$choice")
  done
}}

_trilace() {{
  local IFS=$' \t\n' current=$2 option=$3 verbs='{verbs}' verb='' options='' word
  COMPREPLY=()
  # Bash makes three words of --option=value.
  [[ $option == = ]] && option=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $current == = ]] && current=''
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ -z $verb && " $verbs " == *" $word "* ]] && verb=$word
  done
  case $verb in
{cases}  esac
{common}  if [[ $current == -* ]]; then
    _trilace_offer "$options"
  elif [[ -z $verb ]]; then
    _trilace_offer "$verbs"
  else
    compopt -o default
  fi
}}

complete -F _trilace trilace
)sh",
                     fmt::arg("verbs", fmt::to_string(fmt::join(shell::verb_names(syntax), " "))),
                     fmt::arg("cases", cases),
                     fmt::arg("common", shell::bash_lines(syntax.common)));
}

std::string zsh_completion(const Syntax& syntax) {
  std::string verbs;
  std::string cases;
  for (const Verb& verb : syntax.verbs) {
    verbs += fmt::format("\n    {}", shell::zsh_quote(fmt::format("{}:{}", verb.name, verb.help)));
    cases += fmt::format("  {}) own=({}) ;;\n", verb.name, shell::zsh_specs(verb.call.options));
  }
  return fmt::format(R"sh(#compdef trilace
# Made by `trilace --generate zsh`.
local curcontext=$curcontext state state_descr line
local -A opt_args
local -a own verbs=({})
local -a common=({})
local -a alone=({})

_arguments -C $common $alone '(-): :->verb' '(-)*:: :->rest' && return
if [[ $state == verb ]]; then
  _describe verb verbs
  return
fi
[[ $state == rest ]] || return
case $words[1] in
{}esac
_arguments -S $common $own '*:file:_files'
)sh",
                     verbs, shell::zsh_specs(syntax.common), shell::zsh_specs(syntax.alone), cases);
}

std::string fish_completion(const Syntax& syntax) {
  const std::string no_verb = fmt::format(" -n 'not __fish_seen_subcommand_from {}'",
                                          fmt::join(shell::verb_names(syntax), " "));
  std::string script = "# Made by `trilace --generate fish`.\n";
  script += shell::fish_lines("", syntax.common) + shell::fish_lines(no_verb, syntax.alone);
  for (const Verb& verb : syntax.verbs) {
    script += fmt::format("complete -c trilace{} -f -a {} -d '{}'\n", no_verb, verb.name,
                          shell::escape(verb.help, "\\'"));
    script += shell::fish_lines(fmt::format(" -n '__fish_seen_subcommand_from {}'", verb.name),
                                verb.call.options);
  }
  return script;
}

}  // namespace trilace::cli
