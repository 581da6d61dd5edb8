// How the table of verbs is spelled on a command line, in the manual and in completion scripts.

#pragma once

#include <span>
#include <string>

#include "trilace/verbs.h"

namespace trilace::cli {

using pipeline::Option;

struct Verb {
  std::string name;
  std::string help;
  pipeline::Call call;
};

struct Syntax {
  std::string summary;
  std::span<const Verb> verbs;
  /// The options that every verb takes.
  std::span<const Option> common;
  /// Those that stand in place of a verb.
  std::span<const Option> alone;
};

/// An option's flags, the short one first, such as "-f" and "--force".
std::vector<std::string> flags_of(std::string_view option);

/// How an operand stands in a usage line, such as "IN" or "PATH...".
std::string operand_label(const Option& operand);

/// For `spell_options`.
std::string spell_as_flag(std::string_view option, std::string_view value);

std::string man_page(const Syntax& syntax);
std::string markdown_reference(const Syntax& syntax);
std::string bash_completion(const Syntax& syntax);
std::string zsh_completion(const Syntax& syntax);
std::string fish_completion(const Syntax& syntax);

}  // namespace trilace::cli
