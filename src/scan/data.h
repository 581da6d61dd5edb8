#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trilace/context.h"
#include "trilace/files.h"
#include "trilace/result.h"

namespace trilace::scan {

/// Bytes that several threads can read at any offset: a file, a member or a disc.
/// An error gives only the cause, since only the caller knows the name.
class Data {
 public:
  virtual ~Data() = default;

  virtual std::uint64_t size() const = 0;
  /// The range lies within the data.
  virtual Result<void> read(std::uint64_t offset, std::span<std::byte> to) const = 0;

  /// Fewer bytes where the data ends.
  Result<std::string> bytes_at(std::uint64_t offset, std::size_t count) const;
};

using SharedData = std::shared_ptr<const Data>;

struct Range {
  std::uint64_t start = 0;
  std::uint64_t size = 0;

  std::uint64_t end() const { return start + size; }
  auto operator<=>(const Range&) const = default;
};

/// A file or a drive. Progress hears of its bytes as they are read, and of the rest when it closes.
Result<SharedData> open_file(Files& files, const std::filesystem::path& path,
                             const Context& context);

Error spool_failure(std::error_code error);

/// A temporary file with no name, so that nothing is left however the process ends.
class Spool final : public Data {
 public:
  static Result<std::shared_ptr<Spool>> create(Files& files);

  explicit Spool(std::unique_ptr<OpenFile> file) : file_(std::move(file)) {}

  /// Returns where the bytes went. Several threads may call it at once.
  Result<std::uint64_t> append(std::span<const std::byte> bytes);

  std::uint64_t size() const override { return size_; }
  Result<void> read(std::uint64_t offset, std::span<std::byte> to) const override;

 private:
  std::unique_ptr<OpenFile> file_;
  std::atomic<std::uint64_t> size_ = 0;
};

SharedData data_in_memory(std::string bytes);

/// The ranges, one after another. They lie within `whole`.
SharedData joined_ranges(SharedData whole, std::vector<Range> ranges);

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

inline bool has_at(std::string_view bytes, std::size_t offset, std::string_view mark) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(mark);
}

}  // namespace trilace::scan
