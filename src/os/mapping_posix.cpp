// Touching a mapped page that its file no longer has raises SIGBUS. The handler here puts zero
// pages in its place and marks the mapping, so the reader runs on and its result is then refused.
//
// The page in which the file now ends raises nothing: its tail just reads as zeros. So the last
// bytes that were not zero are remembered too. Any cut that changes what is read changes those.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>

#include "os/mapping.h"

namespace trilace::io {
namespace {

/// Set before the first mapping, since a handler may not call `sysconf`.
std::atomic<std::size_t> mapping_page_size = 0;

/// A mapping's addresses, in a list that the handler can walk. Entries are reused and never freed.
struct GuardedRange {
  /// Null while the entry is vacant.
  std::atomic<char*> start = nullptr;
  std::atomic<char*> end = nullptr;
  std::atomic<bool> has_faulted = false;
  GuardedRange* next = nullptr;
};
std::atomic<GuardedRange*> guarded_ranges = nullptr;
struct sigaction earlier_bus_action;

bool replace_lost_pages(const void* address) {
  for (GuardedRange* range = guarded_ranges; range != nullptr; range = range->next) {
    char* const start = range->start;
    char* const end = range->end;
    // Reading `start` again shows that the two are of one mapping.
    if (start == nullptr || address < start || address >= end || range->start != start) continue;
    const auto offset = static_cast<std::size_t>(static_cast<const char*>(address) - start);
    char* const page = start + (offset - (offset % mapping_page_size));
    range->has_faulted = true;
    return mmap(page, static_cast<std::size_t>(end - page), PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
  }
  return false;
}

bool is_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

void on_bus_error(int number, siginfo_t* info, void* context) {
  const bool is_fault =
      info->si_code == BUS_ADRERR || info->si_code == BUS_OBJERR || info->si_code == BUS_ADRALN;
  const int saved_errno = errno;
  const bool is_ours = is_fault && replace_lost_pages(info->si_addr);
  errno = saved_errno;
  if (is_ours) return;

  const struct sigaction& earlier = earlier_bus_action;
  if (!is_handler(earlier)) {
    if (earlier.sa_handler == SIG_IGN && !is_fault) return;
    std::signal(number, SIG_DFL);
    std::raise(number);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, info, context);
  } else {
    earlier.sa_handler(number);
  }
}

/// A handler that came after ours stays in front: it may pass signals on to ours, and passing them
/// back would never end. But ours returns if the program has since restored the default.
void install_bus_handler(bool is_first_time) {
  struct sigaction present = {};
  sigaction(SIGBUS, nullptr, &present);
  if (!is_first_time && is_handler(present)) return;
  earlier_bus_action = present;
  struct sigaction ours = {};
  ours.sa_sigaction = on_bus_error;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigemptyset(&ours.sa_mask);
  sigaction(SIGBUS, &ours, nullptr);
}

GuardedRange* guard_range(char* start, std::size_t size) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  install_bus_handler(guarded_ranges == nullptr);
  GuardedRange* range = guarded_ranges;
  while (range != nullptr && range->start != nullptr) range = range->next;
  if (range == nullptr) guarded_ranges = range = new GuardedRange{.next = guarded_ranges};
  range->has_faulted = false;
  range->end = start + size;
  range->start = start;
  return range;
}

/// The deleter of a mapping's owner, through which any run of its bytes leads here.
struct Mapping {
  std::size_t length = 0;
  std::string name;
  GuardedRange* range = nullptr;
  /// The last bytes up to the final one that was not zero, and where they are mapped.
  std::string tail = {};
  const char* tail_place = nullptr;

  void operator()(void* memory) const {
    if (range != nullptr) range->start = nullptr;
    munmap(memory, length);
  }

  /// Only the last page matters, since a cut before it makes it fault. It is read and not touched,
  /// which is quicker.
  bool remember_tail(int file, const char* contents, std::size_t size) {
    constexpr std::size_t most_kept = 64;
    const std::size_t start = size - std::min<std::size_t>(size, mapping_page_size);
    std::string last(size - start, '\0');
    if (pread(file, last.data(), last.size(), static_cast<off_t>(start)) != std::ssize(last)) {
      return false;
    }
    const std::size_t last_page = (size - 1) - ((size - 1) % mapping_page_size) - start;
    const std::size_t end = std::max(last.find_last_not_of('\0') + 1, last_page + 1);
    const std::size_t first = end - std::min(end, most_kept);
    tail = last.substr(first, end - first);
    tail_place = contents + start + first;
    return true;
  }
};

}  // namespace

// The file is laid over a longer run of zero pages, which supplies the padding.
std::optional<FileContents> map_descriptor(int file, std::size_t size, std::string name) {
  mapping_page_size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t length = mapping_page_size + size + file_padding;
  void* const start = mmap(nullptr, length, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return std::nullopt;
  std::shared_ptr<void> owner(start, Mapping{length, std::move(name)});
  Mapping& mapping = *std::get_deleter<Mapping>(owner);
  char* const contents = static_cast<char*>(start) + mapping_page_size;
  if (mmap(contents, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0) == MAP_FAILED ||
      !mapping.remember_tail(file, contents, size)) {
    return std::nullopt;
  }
  // The padding may lie in the file's last page.
  mapping.range = guard_range(contents, size + file_padding);
  return FileContents{{contents, size}, std::move(owner)};
}

bool is_mapped(const FileContents& part) {
  return std::get_deleter<Mapping>(part.owner) != nullptr;
}

Result<void> check_intact(const FileContents& part) {
  const Mapping* const mapping = std::get_deleter<Mapping>(part.owner);
  if (mapping == nullptr) return {};
  // The compiler must not move the caller's reads past this check.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (mapping->tail == std::string_view(mapping->tail_place, mapping->tail.size()) &&
      !mapping->range->has_faulted) {
    return {};
  }
  return shrank_while_read(mapping->name);
}

void drop_pages(const FileContents& part) {
  if (!is_mapped(part)) return;
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(part.bytes.data()) % mapping_page_size;
  madvise(const_cast<char*>(part.bytes.data()) - lead, lead + part.bytes.size(), MADV_DONTNEED);
}

}  // namespace trilace::io
