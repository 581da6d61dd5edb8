#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/syntax.h"

namespace trilace::cli {
namespace {

constexpr std::string_view man_ending = R"(.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
Bad input or a failed check. No output of that input is left.
.TP
.B 2
Bad usage.
.SH EXAMPLES
.nf
trilace optimize level.glb fast.glb
trilace strip ship.obj ship.strip \-\-effort best
trilace pack level.glb level.lace
trilace raycast level.lace \-\-ray 0,100,0,0,\-1,0
.fi
.SH SEE ALSO
The full manual is in
.IR share/doc/trilace ,
under the prefix where trilace is installed.
)";

/// Text that roff prints as it is, even at the start of a line.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '-':
        escaped += "\\-";
        break;
      case '\\':
        escaped += "\\e";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '|':
        escaped += "|\\:";  // A long list of choices may break here.
        break;
      case '^':
        escaped += "\\(ha";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string man_entries(std::span<const Option> arguments) {
  std::string text;
  for (const Option& argument : arguments) {
    text += ".TP\n";
    if (argument.is_operand()) {
      text += fmt::format("\\fI{}\\fR", roff(operand_label(argument)));
    } else {
      std::vector<std::string> flags = flags_of(argument.name);
      for (std::string& flag : flags) flag = roff(flag);
      text += fmt::format("\\fB{}\\fR", fmt::join(flags, "\\fR, \\fB"));
      if (!argument.value_name.empty())
        text += fmt::format(" \\fI{}\\fR", roff(argument.value_name));
    }
    text += fmt::format("\n{}.\n", roff(argument.help));
  }
  return text;
}

}  // namespace

std::string man_page(const Syntax& syntax) {
  std::string page = fmt::format(
      ".TH TRILACE 1 \"\" \"trilace {}\" \"User Commands\"\n.nh\n.ad l\n"
      ".SH NAME\ntrilace \\- {}\n.SH SYNOPSIS\n.nf\n",
      TRILACE_VERSION, roff(syntax.summary));
  for (const Verb& verb : syntax.verbs) {
    page += fmt::format("\\fBtrilace {}\\fR [\\fIOPTION\\fR...]", roff(verb.name));
    for (const Option& argument : verb.call.options) {
      if (argument.is_operand()) page += fmt::format(" \\fI{}\\fR", roff(operand_label(argument)));
    }
    page += '\n';
  }
  page +=
      ".fi\n.SH DESCRIPTION\n"
      "A file's format comes from its extension. No file is overwritten without \\fB\\-f\\fR.\n"
      "The report goes to standard output; progress, warnings and errors go to standard error.\n"
      ".SH OPTIONS\nEvery verb takes these:\n";
  page += man_entries(syntax.common);
  page += ".PP\nThese stand in place of a verb:\n" + man_entries(syntax.alone) + ".SH VERBS\n";
  for (const Verb& verb : syntax.verbs) {
    page += fmt::format(".SS {}\n{}.\n{}", roff(verb.name), roff(verb.help),
                        man_entries(verb.call.options));
  }
  return page.append(man_ending);
}

}  // namespace trilace::cli
