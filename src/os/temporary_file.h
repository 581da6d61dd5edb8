// Files that are written under a temporary name, and the renames that put them in place.

#pragma once

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "os/system.h"

namespace trilace::io {

struct PendingSlot;

std::filesystem::path temporary_name_beside(const std::filesystem::path& path);

/// A fresh name. Whatever is put there is removed by the destructor or `discard_pending_files`.
class TemporaryFile {
 public:
  TemporaryFile(Files& files, const std::filesystem::path& beside);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::filesystem::path& path() const { return path_; }

 private:
  Files& files_;
  std::filesystem::path path_;
  const std::string* name_;
  PendingSlot* slot_;
};

/// Keeps a commit and a signal handler apart, so that no process ends amid a set's renames.
class RenamingTurn {
 public:
  RenamingTurn();
  RenamingTurn(const RenamingTurn&) = delete;
  RenamingTurn& operator=(const RenamingTurn&) = delete;
  ~RenamingTurn();

 private:
  SignalsHeld signals_;
};

/// As the public one, for a handler that keeps the turn until the process ends.
void discard_pending_files(const RenamingTurn& turn) noexcept;

/// Renames that are undone, last first, unless they are finished. A name that is taken is never
/// empty on the way, in either direction.
class Renames {
 public:
  explicit Renames(Files& files) : files_(files) {}
  Renames(const Renames&) = delete;
  Renames& operator=(const Renames&) = delete;
  ~Renames();

  std::error_code rename(const std::filesystem::path& from, const std::filesystem::path& to);
  /// The last rename. If it succeeds, all are kept.
  std::error_code finish(const std::filesystem::path& from, const std::filesystem::path& to);

 private:
  struct Step {
    std::filesystem::path path;
    /// A second name of the file that was there, if any.
    std::filesystem::path backup = {};
  };

  Files& files_;
  std::vector<Step> done_;
};

}  // namespace trilace::io
