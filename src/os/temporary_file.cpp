#include "os/temporary_file.h"

#include <fmt/core.h>

#include <atomic>
#include <random>
#include <thread>

#include "os/paths.h"

namespace trilace {
namespace io {

// The names of all temporary files, in a list that a signal handler can walk. Slots are reused and
// never freed; whoever takes a name out of its slot owns it.
struct PendingSlot {
  std::atomic<const std::string*> name;
  PendingSlot* next;
  /// A handler cannot free what it took.
  std::atomic<const std::string*> discarded = nullptr;
};

namespace {

namespace fs = std::filesystem;

std::atomic_flag is_turn_taken;
std::atomic<PendingSlot*> pending_slots = nullptr;

PendingSlot* add_pending(const std::string* name) {
  for (PendingSlot* slot = pending_slots; slot != nullptr; slot = slot->next) {
    const std::string* vacant = nullptr;
    if (slot->name == nullptr && slot->name.compare_exchange_strong(vacant, name)) return slot;
  }
  auto* slot = new PendingSlot{name, pending_slots};
  while (!pending_slots.compare_exchange_weak(slot->next, slot)) {
  }
  return slot;
}

}  // namespace

// Not made from the file's own name, which may be as long as a name can be.
fs::path temporary_name_beside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".trilace-{:08x}{:08x}.tmp", random(), random());
}

TemporaryFile::TemporaryFile(Files& files, const fs::path& beside)
    : files_(files),
      path_(temporary_name_beside(beside)),
      name_(new std::string(path_.string())),
      slot_(add_pending(name_)) {}

TemporaryFile::~TemporaryFile() {
  files_.remove(path_);
  // If a handler took the name, it may still be reading it.
  const std::string* ours = name_;
  if (slot_->name.compare_exchange_strong(ours, nullptr)) delete name_;
}

RenamingTurn::RenamingTurn() {
  // The wait ends, since a commit may need a lock that the interrupted thread holds.
  for (int waited = 0; is_turn_taken.test_and_set() && waited < 5000; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

RenamingTurn::~RenamingTurn() { is_turn_taken.clear(); }

Renames::~Renames() {
  std::error_code error;
  // After a step that cannot be undone, the earlier ones are still needed.
  for (; !done_.empty() && !error; done_.pop_back()) {
    const Step& step = done_.back();
    error = step.backup.empty() ? files_.remove(step.path) : files_.rename(step.backup, step.path);
  }
}

std::error_code Renames::rename(const fs::path& from, const fs::path& to) {
  Step step{to};
  if (is_taken(files_, to)) {
    step.backup = temporary_name_beside(to);
    if (const std::error_code error = files_.duplicate(to, step.backup)) return error;
  }
  const std::error_code error = files_.rename(from, to);
  if (!error) {
    done_.push_back(std::move(step));
  } else if (!step.backup.empty()) {
    files_.remove(step.backup);
  }
  return error;
}

std::error_code Renames::finish(const fs::path& from, const fs::path& to) {
  const std::error_code error = files_.rename(from, to);
  for (; !done_.empty() && !error; done_.pop_back()) {
    if (!done_.back().backup.empty()) files_.remove(done_.back().backup);
  }
  return error;
}

void discard_pending_files(const RenamingTurn& /*turn*/) noexcept {
  for (PendingSlot* slot = pending_slots; slot != nullptr; slot = slot->next) {
    if (const std::string* name = slot->name.exchange(nullptr)) {
      remove_file_in_handler(name->c_str());
      slot->discarded = name;
    }
  }
}

}  // namespace io

void discard_pending_files() noexcept { io::discard_pending_files(io::RenamingTurn()); }

}  // namespace trilace
