#include <cerrno>
#include <cstdio>
#include <exception>
#include <system_error>

#include "cli/command_line.h"
#include "cli/progress_bar.h"
#include "cli/standard_output.h"
#include "os/process.h"
#include "pipeline/options.h"
#include "trilace/thread_pool.h"

namespace trilace::cli {
namespace {

using pipeline::Report;
using pipeline::TableWriter;

struct CommonFlags {
  pipeline::Environment environment;
  bool quiet = false;
  bool json = false;
  std::uint32_t threads = 0;
};

std::vector<Option> common_options(CommonFlags& flags) {
  std::vector<Option> options = pipeline::options_of(flags.environment);
  options.insert(
      pipeline::find_option(options, "outside_files"),
      {pipeline::flag("quiet", "Print only errors, and what is lost or left out", flags.quiet),
       pipeline::count_option("threads", "Threads to use (default {}: one a core)", flags.threads,
                              0, 1024),
       pipeline::flag("json", "Print the report as one JSON object", flags.json)});
  return options;
}

void print_problem(const char* prefix, const std::string& message) {
  // In one piece, since a Windows console decodes each write alone.
  std::fputs((std::string("trilace: ") + prefix + pipeline::printable(message) + '\n').c_str(),
             stderr);
}

Result<Report> run_verb(const Verb& verb, const CommonFlags& flags, ThreadPool& pool,
                        TableWriter& rows) {
  ProgressBar progress(!flags.quiet && io::is_standard_error_a_terminal());
  pipeline::Environment environment = flags.environment;
  environment.context = {.executor = &pool, .progress = &progress};
  environment.on_stage = [&progress](std::string_view stage, std::uint64_t total) {
    progress.clear();
    progress.start(std::string(stage), total);
  };
  environment.on_rows = [&](const pipeline::Table& table) -> Result<void> {
    progress.clear();
    if (rows.write(table)) return {};
    return Error{ErrorKind::file_system,
                 std::generic_category().message(errno).insert(0, "standard output: ")};
  };
  return verb.call.run(environment);
}

bool print_report(const Report& report, const CommonFlags& flags, const pipeline::TextSink& print,
                  TableWriter& rows) {
  if (report.table && !rows.write(*report.table)) return false;
  if (rows.has_started()) return rows.finish(report);
  return flags.json ? write_json(report, print) : flags.quiet || print(to_text(report));
}

int run_command(std::vector<std::string> words) {
  CommonFlags flags;
  const std::vector<Option> common = common_options(flags);
  std::vector<Verb> verbs;
  for (const auto& [name, help, make_call] : pipeline::verbs()) {
    verbs.push_back({std::string(name), std::string(help), make_call()});
  }
  const auto parsed = parse_command_line(std::move(words), verbs, common);
  if (const int* const exit_code = std::get_if<int>(&parsed)) return *exit_code;

  ThreadPool pool(TRILACE_HAS_THREADS ? flags.threads : 1);
  StandardOutput output;
  const auto print = [&output](std::string_view text) { return output.print(text); };
  TableWriter rows(flags.json, print, {&pool});
  Result<Report> result = run_verb(*std::get<const Verb*>(parsed), flags, pool, rows);
  const bool is_misuse = !result && result.error().kind == ErrorKind::invalid_argument;
  Report report;
  if (result) {
    report = *std::move(result);
  } else {
    if (output.take_back()) rows = TableWriter(flags.json, print);
    report.errors.push_back(result.error().message);
  }
  spell_messages(report, spell_as_flag);
  for (const std::string& warning : flags.quiet ? losses(report) : report.warnings) {
    print_problem("warning: ", warning);
  }
  for (const std::string& error : report.errors) print_problem("", error);
  if (is_misuse && !rows.has_started()) return exit_usage;

  if (!print_report(report, flags, print, rows) || std::fflush(stdout) == EOF) {
    std::perror("trilace: standard output");
    return exit_failed;
  }
  return report.errors.empty() ? 0 : exit_failed;
}

}  // namespace
}  // namespace trilace::cli

int main(int argc, char** argv) {
  try {
    return trilace::cli::run_command(trilace::io::start_command(argc, argv));
  } catch (const std::bad_alloc&) {
    std::fputs("trilace: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "trilace: %s\n", error.what());
  }
  return trilace::cli::exit_failed;
}
