// What a command needs of its process. A library leaves all of this to the program that it is in.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trilace::io {

inline constexpr std::string_view stop_notice =
    "\ntrilace: stopped; unfinished files were removed\n";

/// Call it first in `main`. From then on, a request to stop, such as Ctrl-C, removes the unfinished
/// files, and the standard streams pass bytes as they are.
///
/// Returns the arguments after the program's name, as a POSIX shell gives them: in UTF-8, and with
/// their wildcards expanded.
std::vector<std::string> start_command(int argc, const char* const* argv);

bool is_standard_error_a_terminal();

}  // namespace trilace::io
