#include "io/output_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>
#include <random>
#include <thread>

#include "core/try.h"
#include "io/system.h"

namespace trilace {
namespace {

namespace fs = std::filesystem;

// The names of all temporary files, in a list that a signal handler can walk. Slots are reused and
// never freed; whoever takes a name out of its slot owns it.
struct PendingSlot {
  std::atomic<const std::string*> name;
  PendingSlot* next;
  /// A handler cannot free what it took.
  std::atomic<const std::string*> discarded = nullptr;
};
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

/// Keeps a commit and a signal handler apart, so that no process ends amid a set's renames.
class RenamingTurn {
 public:
  RenamingTurn() {
    // The wait ends, since a commit may need a lock that the interrupted thread holds.
    for (int waited = 0; is_taken.test_and_set() && waited < 5000; ++waited)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  RenamingTurn(const RenamingTurn&) = delete;
  RenamingTurn& operator=(const RenamingTurn&) = delete;
  ~RenamingTurn() { is_taken.clear(); }

 private:
  static inline std::atomic_flag is_taken;
  io::SignalsHeld signals_;
};

Error cannot_write(const fs::path& path, std::string_view cause) {
  return {ErrorKind::file_system, fmt::format("{}: cannot write: {}", path.string(), cause)};
}

Error cannot_write(const fs::path& path, int error_number) {
  return cannot_write(path, std::generic_category().message(error_number));
}

// Not made from the file's own name, which may be as long as a name can be.
fs::path temporary_name_beside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".trilace-{:08x}{:08x}.tmp", random(), random());
}

/// Held while a set looks for a shared file, makes or removes folders, or commits.
std::mutex shared_files_mutex;

bool holds(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  if (fs::file_size(path, error) != bytes.size()) return false;
  const Result<io::FileContents> contents = io::load_file(path);
  return contents && contents->bytes == bytes;
}

// Renames that are undone, last first, unless they are kept.
class Renames {
 public:
  Renames() = default;
  Renames(const Renames&) = delete;
  Renames& operator=(const Renames&) = delete;
  ~Renames() {
    std::error_code ignored;
    for (; !done_.empty(); done_.pop_back()) {
      fs::rename(done_.back().second, done_.back().first, ignored);
    }
  }

  std::error_code rename(const fs::path& from, const fs::path& to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (!error) done_.emplace_back(from, to);
    return error;
  }
  void keep() { done_.clear(); }

 private:
  std::vector<std::pair<fs::path, fs::path>> done_;
};

}  // namespace

void discard_pending_files() noexcept {
  const RenamingTurn turn;
  for (PendingSlot* slot = pending_slots; slot != nullptr; slot = slot->next) {
    if (const std::string* name = slot->name.exchange(nullptr)) {
      io::remove_file_in_handler(name->c_str());
      slot->discarded = name;
    }
  }
}

namespace io {

/// A name that is free again, whatever was put there, when this goes.
class TemporaryFile {
 public:
  explicit TemporaryFile(const fs::path& beside)
      : path_(temporary_name_beside(beside)),
        name_(new std::string(path_.string())),
        slot_(add_pending(name_)) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    fs::remove(path_, ignored);
    // If a handler took the name, it may still be reading it.
    const std::string* ours = name_;
    if (slot_->name.compare_exchange_strong(ours, nullptr)) delete name_;
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  const std::string* name_;
  PendingSlot* slot_;
};

Result<void> check_destination(const fs::path& path, bool overwrite) {
  std::error_code error;
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (!fs::is_directory(folder, error)) {
    return cannot_write(path, fmt::format("there is no folder {}", folder.string()));
  }
  const fs::file_status target = fs::status(path, error);
  if (!fs::status_known(target)) return cannot_write(path, error.message());
  if (fs::is_directory(target)) return cannot_write(path, "it is a folder");
  if (fs::is_other(target)) return cannot_write(path, "it is not a regular file");
  if (!overwrite && fs::exists(fs::symlink_status(path, error))) {
    return cannot_write(path, "it already exists; use -f to overwrite it");
  }
  if (!can_create_files_in(folder)) return cannot_write(path, errno);
  return {};
}

OutputSet::OutputSet(const WriteOptions& options) : options_(options) {}

OutputSet::~OutputSet() {
  if (made_folders_.empty()) return;
  const std::scoped_lock lock(shared_files_mutex);
  staged_.clear();
  // Only empty folders go, so none that this set or another has filled.
  std::error_code ignored;
  for (; !made_folders_.empty(); made_folders_.pop_back()) {
    fs::remove(made_folders_.back(), ignored);
  }
}

Result<void> OutputSet::close_last() {
  if (!sink_) return {};
  sink_->flush();
  const int naming = unnamed_ == nullptr ? 0 : name_file(unnamed_, staged_.back().file->path());
  const int error = sink_->close();
  written_.bytes += sink_->size();
  sink_.reset();
  if (error != 0 || naming != 0)
    return cannot_write(staged_.back().path, error != 0 ? error : naming);
  return {};
}

Result<Sink*> OutputSet::add(const fs::path& path) { return start(path, false); }
Result<Sink*> OutputSet::add_unnamed(const fs::path& path) { return start(path, true); }

Result<Sink*> OutputSet::start(const fs::path& path, bool is_unnamed) {
  TRILACE_CHECK(close_last());
  TRILACE_CHECK(check_destination(path, options_.overwrite));
  staged_.push_back({path, std::make_unique<TemporaryFile>(path)});
  unnamed_ = is_unnamed ? open_unnamed_file(path.parent_path() / ".") : nullptr;
  std::FILE* file = unnamed_;
  if (file == nullptr) file = std::fopen(staged_.back().file->path().string().c_str(), "wbx");
  if (file == nullptr) return cannot_write(path, errno);
  sink_ = std::make_unique<Sink>(file);
  return sink_.get();
}

Result<void> OutputSet::make_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.has_relative_path() || fs::is_directory(folder, error)) return {};
  TRILACE_CHECK(make_folder(folder.parent_path()));
  if (fs::create_directory(folder, error)) made_folders_.push_back(folder);
  if (error) return cannot_write(folder, error.message());
  return {};
}

Result<void> OutputSet::add_shared(const fs::path& path, const FileContents& contents) {
  const auto twin = std::ranges::find(staged_, path, &Staged::path);
  if (twin != staged_.end()) {
    if (twin->shared.bytes == contents.bytes) return {};
    return cannot_write(path, "two different files have this name");
  }
  std::unique_lock lock(shared_files_mutex);
  if (holds(path, contents.bytes)) return {};
  TRILACE_CHECK(make_folder(path.parent_path()));
  TRILACE_TRY(Sink* const out, add(path));
  lock.unlock();
  out->print(contents.bytes);
  staged_.back().shared = contents;
  return {};
}

void OutputSet::lose(std::string_view what) {
  if (std::ranges::find(written_.not_kept, what) == written_.not_kept.end()) {
    written_.not_kept.emplace_back(what);
  }
}

Result<WrittenFiles> OutputSet::commit() {
  TRILACE_CHECK(close_last());
  const std::scoped_lock lock(shared_files_mutex);
  std::erase_if(staged_, [&](const Staged& staged) {
    const bool has_come = staged.shared.owner && holds(staged.path, staged.shared.bytes);
    if (has_come) written_.bytes -= staged.shared.bytes.size();
    return has_come;
  });
  const RenamingTurn turn;
  std::error_code ignored;
  // Again, since writing may have taken long.
  for (const Staged& staged : staged_) {
    TRILACE_CHECK(check_destination(staged.path, options_.overwrite));
    if (!fs::exists(staged.file->path(), ignored)) return cannot_write(staged.path, ECANCELED);
  }
  std::vector<fs::path> set_aside;
  Renames renames;
  for (const Staged& staged : staged_) {
    if (const fs::file_status old = fs::status(staged.path, ignored); fs::exists(old)) {
      fs::permissions(staged.file->path(), old.permissions() & fs::perms::all, ignored);
      // An old companion is kept until the main file is in place, which takes one step.
      if (&staged != &staged_.back()) {
        set_aside.push_back(temporary_name_beside(staged.path));
        const std::error_code error = renames.rename(staged.path, set_aside.back());
        if (error) return cannot_write(staged.path, error.message());
      }
    }
    const std::error_code error = renames.rename(staged.file->path(), staged.path);
    if (error) return cannot_write(staged.path, error.message());
    written_.paths.push_back(staged.path);
  }
  renames.keep();
  for (const fs::path& old : set_aside) fs::remove(old, ignored);
  return std::move(written_);
}

}  // namespace io
}  // namespace trilace
