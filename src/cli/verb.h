#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/progress_bar.h"
#include "cli/report.h"
#include "trilace/context.h"
#include "trilace/mesh_file.h"

namespace trilace::cli {

/// An operand such as "IN", a flag, or an option that takes a value.
struct Argument {
  std::string name;
  /// What the help calls the value. A flag has none.
  std::string value_name;
  std::string help;
  /// False if the text is not such a value.
  std::function<bool(std::string_view)> take;
  /// `take` gets every value that is given, and not only the last.
  bool repeats = false;
  /// For an option that several paths may follow: the extension of its files, such as ".tim".
  std::string listed_extension = {};
};

/// What every verb is given.
struct Environment {
  bool overwrite = false;
  bool outside_files = false;
  Context context;
  ProgressBar& progress;
  /// What `--textures` and `--motion` name.
  Ps1Companions* companions = nullptr;
  /// The flags that change how a mesh is read, as another command line would repeat them.
  std::vector<std::string> reading_arguments = {};

  ReadOptions reading() const { return {outside_files, context.executor, companions}; }
};

struct Verb {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  /// An error of kind `invalid_argument` is one of usage.
  std::function<Result<Report>(const Environment&)> run;
};

Verb info_verb();
Verb convert_verb();
Verb optimize_verb();
Verb strip_verb();
Verb verify_verb();
Verb pack_verb();
Verb raycast_verb();
Verb nearest_verb();
Verb overlap_verb();
Verb scan_verb();
Verb view_verb();

/// `Target` is a path, or an optional one.
template <class Target>
Argument file_operand(std::string name, std::string help, Target& target) {
  const auto take = [&target](std::string_view text) {
    target = text;
    return !text.empty();
  };
  return {std::move(name), "FILE", std::move(help), take};
}

Argument flag(std::string name, std::string help, bool& target);
Argument yes_or_no(std::string name, std::string help, bool& target);
Argument count_option(std::string name, std::string help, std::uint32_t& target,
                      std::uint32_t least, std::uint32_t most);

enum class Sign : std::uint8_t { any, not_negative, positive };

Argument number_option(std::string name, std::string value_name, std::string help, double& target,
                       Sign sign);

/// A decimal number within the range, or nothing.
std::optional<std::uint32_t> parse_count(std::string_view text, std::uint32_t least,
                                         std::uint32_t most);

/// A finite number, or nothing.
std::optional<double> parse_number(std::string_view text);

template <class T>
using Choices = std::vector<std::pair<std::string_view, T>>;

template <class T, class Target>
Argument choice_option(std::string name, std::string help, Target& target,
                       const Choices<T>& choices) {
  std::string words;
  for (const auto& choice : choices) words.append(words.empty() ? "" : "|").append(choice.first);
  const auto take = [&target, choices](std::string_view text) {
    for (const auto& [word, value] : choices) {
      if (word != text) continue;
      target = value;
      return true;
    }
    return false;
  };
  return {std::move(name), std::move(words), std::move(help), take};
}

}  // namespace trilace::cli
