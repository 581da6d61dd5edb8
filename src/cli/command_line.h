#pragma once

#include <span>
#include <variant>

#include "cli/syntax.h"

namespace trilace::cli {

inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;

/// Hands each argument its value. Returns the verb to run, or an exit code once it has printed the
/// help, the version, a generated file or a usage error.
std::variant<const Verb*, int> parse_command_line(std::vector<std::string> words,
                                                  std::span<const Verb> verbs,
                                                  std::span<const Option> common);

}  // namespace trilace::cli
