// The table of verbs and their options, from which the command, Python and JavaScript are made.
//
//     const std::vector<pipeline::Argument> arguments{
//         {"input", "ship.obj"}, {"output", "ship.h"}, {"target", "psp"}};
//     auto report = pipeline::run("strip", arguments);

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trilace/pipeline.h"

namespace trilace::pipeline {

/// An option or an operand, bound to the value that it sets.
struct Option {
  enum class Type : std::uint8_t {
    flag,     ///< "yes" or "no"; on a command line, its name alone is "yes".
    boolean,  ///< "yes" or "no".
    choice,   ///< Only one of `choices`.
    integer,
    number,
    size,  ///< Bytes, such as "65536" or "256M".
    text,
    path,
    numbers,  ///< With commas between them.
    id,       ///< A name, or a number in a list.
  };

  struct Range {
    double least = 0;
    double most = 0;
  };

  /// In snake case.
  std::string name;
  Type type = Type::text;
  /// What the help calls the value. A flag has none.
  std::string value_name = {};
  std::string help = {};
  /// False if the text is not such a value.
  std::function<bool(std::string_view)> set = {};
  /// Words that it takes, besides values of its type.
  std::vector<std::string> choices = {};
  std::optional<Range> range = {};
  /// Empty if leaving the option out is not the same as any one value.
  std::string default_value = {};
  /// What the help calls an operand, such as "IN". Options have no label.
  std::string label = {};
  /// Each value adds to the others.
  bool repeats = false;
  /// For a list of paths: the extension of its files, such as ".tim".
  std::string listed_extension = {};
  /// For an operand: the verb itself says when it is needed.
  bool is_optional = false;

  bool is_operand() const { return !label.empty(); }
  bool is_required() const { return is_operand() && !is_optional; }
};

/// One use of a verb. Set its options, in their order, and then run it. `run` owns their values.
struct Call {
  std::vector<Option> options;
  std::function<Result<Report>(const Environment&)> run;
};

struct Verb {
  std::string_view name;
  std::string_view help;
  Call (*make_call)();
};

std::span<const Verb> verbs();

/// The options that every verb takes.
std::vector<Option> options_of(Environment& target);
/// Those that the verbs share with jobs on meshes in memory.
std::vector<Option> options_of(OptimizeOptions& target);
std::vector<Option> options_of(SimplifyOptions& target);
std::vector<Option> options_of(StripOptions& target);
std::vector<Option> options_of(PackOptions& target);

/// `{"verbs": [{"name", "help", "options"}], "common_options"}`. An option has `name`, `type`,
/// `value_name`, `help`, `choices`, `operand` and `repeats`, and may have `range` and `default`.
std::string verbs_as_json();

/// The type of any verb's option, for spelling a mention of it. Nothing if there is none.
std::optional<Option::Type> type_of_option(std::string_view name);

struct Argument {
  std::string name;
  std::string value;
};

/// Sets options in their own order, so that a preset comes before what overrides it. Fails on an
/// unknown name, a bad value or a missing operand.
Result<void> set_options(std::span<const Option> options, std::span<const Argument> arguments);

/// Runs a verb. The arguments may also set the options of the environment.
Result<Report> run(std::string_view verb, std::span<const Argument> arguments,
                   Environment environment = {});

}  // namespace trilace::pipeline
