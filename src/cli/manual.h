// The man page and the shells' completion, made from the verbs' own arguments.

#pragma once

#include <span>
#include <string>

#include "cli/verb.h"

namespace trilace::cli {

struct Syntax {
  std::string summary;
  std::span<const Verb> verbs;
  /// The options that every verb takes.
  std::span<const Argument> common;
  /// Those that stand in place of a verb.
  std::span<const Argument> alone;
};

inline bool is_operand(const Argument& argument) { return !argument.name.starts_with('-'); }

std::string man_page(const Syntax& syntax);
std::string bash_completion(const Syntax& syntax);
std::string zsh_completion(const Syntax& syntax);
std::string fish_completion(const Syntax& syntax);

}  // namespace trilace::cli
