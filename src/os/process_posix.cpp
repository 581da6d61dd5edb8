#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "os/process.h"
#include "trilace/files.h"

namespace trilace::io {
namespace {

void stop_on_signal(int signal_number) {
  trilace::discard_pending_files();
  // A closed pipe must not change the signal that ends the process.
  std::signal(SIGPIPE, SIG_IGN);
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, stop_notice.data(), stop_notice.size());
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

}  // namespace

std::vector<std::string> start_command(int argc, const char* const* argv) {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup and background jobs ignore some of these, and must keep doing so.
    if (std::signal(signal_number, stop_on_signal) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
  // A write past the file size limit then fails like any other, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  return {argv + std::min(argc, 1), argv + argc};
}

bool is_standard_error_a_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace trilace::io
