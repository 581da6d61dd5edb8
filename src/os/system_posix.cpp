#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef __APPLE__
#include <crt_externs.h>
#include <xlocale.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "os/system.h"

namespace trilace::io {
namespace {

#ifdef __APPLE__
constexpr bool is_macos = true;
/// A shared library cannot link to `environ` there.
char** own_environment() { return *_NSGetEnviron(); }
#else
constexpr bool is_macos = false;
char** own_environment() { return environ; }
#endif

/// Starts a program without our streams, so that it holds no pipe open. Its errors go to `errors`.
/// If that is -1, it gets a session of its own and can outlive us. Returns 0 or an error number.
int spawn(std::span<const std::string> words, int errors, pid_t& child) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (errors < 0) {
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  } else {
    posix_spawn_file_actions_adddup2(&streams, errors, STDERR_FILENO);
  }
  const int error = posix_spawnp(&child, arguments[0], &streams, &attributes, arguments.data(),
                                 own_environment());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  return error;
}

/// The end of what the child writes there.
std::string read_until_closed(int from, pid_t child, const std::function<bool()>& goes_on) {
  constexpr int patience_milliseconds = 100;
  std::string text;
  std::array<char, 1024> block;
  for (pollfd waiting{from, POLLIN, 0};;) {
    if (!goes_on()) kill(child, SIGKILL);
    if (poll(&waiting, 1, patience_milliseconds) <= 0) continue;
    const ssize_t count = read(from, block.data(), block.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return text;
    text.erase(0, text.size() - std::min(text.size(), block.size()));
    if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
  }
}

/// Some openers stay for as long as the browser does, so this waits for only half a second.
bool fails_soon(pid_t child) {
  for (int tries = 0; tries < 50; ++tries) {
    int status = 0;
    if (waitpid(child, &status, WNOHANG) != 0) return status != 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace

void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

std::optional<std::int64_t> standard_output_size() {
  struct stat status = {};
  if (fstat(STDOUT_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

bool truncate_standard_output(std::int64_t size) {
  return ftruncate(STDOUT_FILENO, size) == 0 && std::fseek(stdout, 0, SEEK_END) == 0;
}

SignalsHeld::SignalsHeld() {
  sigset_t all;
  sigfillset(&all);
  // A fault while its signal is blocked would end the process.
  sigdelset(&all, SIGBUS);
  static_assert(sizeof(before_) >= sizeof(sigset_t));
  pthread_sigmask(SIG_BLOCK, &all, reinterpret_cast<sigset_t*>(before_.data()));
}

SignalsHeld::~SignalsHeld() {
  pthread_sigmask(SIG_SETMASK, reinterpret_cast<sigset_t*>(before_.data()), nullptr);
}

Utf8Locale::Utf8Locale() {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, is_macos ? "UTF-8" : "C.UTF-8", nullptr);
  before_ = uselocale(utf8);
}

Utf8Locale::~Utf8Locale() { uselocale(static_cast<locale_t>(before_)); }

void remove_file_in_handler(const char* path) noexcept { unlink(path); }

Result<std::filesystem::path> make_private_folder() {
  const std::filesystem::path parent = system_files().temporary_folder();
  std::string name = std::filesystem::absolute(parent / "trilace-XXXXXX").string();
  if (mkdtemp(name.data()) != nullptr) return std::filesystem::path(name);
  return Error{ErrorKind::file_system, fmt::format("{}: cannot make a folder: {}", parent.string(),
                                                   std::generic_category().message(errno))};
}

Result<void> open_on_desktop(const std::filesystem::path& path) {
  const std::string opener = is_macos ? "open" : "xdg-open";
  const std::string file = std::filesystem::absolute(path).string();
  pid_t child = 0;
  const int error = spawn(std::array{opener, file}, -1, child);
  if (error == 0 && !fails_soon(child)) return {};
  return Error{ErrorKind::file_system,
               fmt::format("{}: cannot open it with {}: {}", file, opener,
                           error == 0 ? "it failed" : std::generic_category().message(error))};
}

ProgramOutcome run_program(std::span<const std::string> words,
                           const std::function<bool()>& goes_on) {
  // macOS has no pipe2, and no other child may start before the ends are marked.
  static std::mutex starting;
  std::unique_lock lock(starting);
  std::array<int, 2> ends = {};
  if (pipe(ends.data()) != 0) return {true, false, std::generic_category().message(errno)};
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  pid_t child = 0;
  const int error = spawn(words, ends[1], child);
  close(ends[1]);
  lock.unlock();
  ProgramOutcome outcome{.is_installed = error != ENOENT};
  if (error == 0) {
    outcome.complaint = read_until_closed(ends[0], child, goes_on);
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    outcome.has_succeeded = status == 0;
  } else {
    outcome.complaint = std::generic_category().message(error);
  }
  close(ends[0]);
  return outcome;
}

void prefault([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t size) {
#ifdef MADV_POPULATE_WRITE
  const std::size_t page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (size < 16 * page || std::align(page, page, memory, size) == nullptr) return;
  size -= size % page;
  // Memory that the allocator has handed out before is there already.
  unsigned char resident = 0;
  mincore(static_cast<char*>(memory) + size - page, page, &resident);
  if ((resident & 1) != 0) return;
  madvise(memory, size, MADV_HUGEPAGE);
  madvise(memory, size, MADV_POPULATE_WRITE);
#endif
}

}  // namespace trilace::io
