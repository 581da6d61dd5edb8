#include "scan/data.h"

#include <algorithm>

#include "core/try.h"
#include "os/system.h"
#include "os/text.h"

namespace trilace::scan {
namespace {

class MemoryData final : public Data {
 public:
  explicit MemoryData(std::string bytes) : bytes_(std::move(bytes)) {}

  std::uint64_t size() const override { return bytes_.size(); }
  Result<void> read(std::uint64_t offset, std::span<std::byte> to) const override {
    std::ranges::copy(bytes_of(bytes_).subspan(offset, to.size()), to.begin());
    return {};
  }

 private:
  std::string bytes_;
};

class JoinedRanges final : public Data {
 public:
  JoinedRanges(SharedData whole, std::vector<Range> ranges)
      : whole_(std::move(whole)), ranges_(std::move(ranges)) {
    for (const Range& range : ranges_) starts_.push_back(starts_.back() + range.size);
  }

  std::uint64_t size() const override { return starts_.back(); }
  Result<void> read(std::uint64_t offset, std::span<std::byte> to) const override {
    while (!to.empty()) {
      const auto start = std::ranges::upper_bound(starts_, offset) - 1;
      const Range& range = ranges_[static_cast<std::size_t>(start - starts_.begin())];
      const std::size_t count = std::min<std::uint64_t>(to.size(), start[1] - offset);
      TRILACE_CHECK(whole_->read(range.start + offset - *start, to.first(count)));
      offset += count;
      to = to.subspan(count);
    }
    return {};
  }

 private:
  SharedData whole_;
  std::vector<Range> ranges_;
  /// Of each range once they are joined, and last the end.
  std::vector<std::uint64_t> starts_ = {0};
};

Error read_failure(std::error_code error) {
  const bool has_shrunk = error == io::file_ends_too_soon();
  return {ErrorKind::file_system,
          "cannot read: " + (has_shrunk ? "the file has shrunk" : error.message())};
}

// Read and not mapped, so that a failing drive gives an error with its cause.
class FileData final : public Data {
 public:
  FileData(std::unique_ptr<OpenFile> file, const Context& context)
      : file_(std::move(file)), size_(file_->size()), context_(context) {}
  ~FileData() override { count_progress(size_); }

  std::uint64_t size() const override { return size_; }
  Result<void> read(std::uint64_t offset, std::span<std::byte> to) const override {
    if (!count_progress(to.size())) return Error{ErrorKind::cancelled, "cancelled"};
    if (const std::error_code error = file_->read_at(offset, to)) return read_failure(error);
    return {};
  }

 private:
  /// Some bytes are read twice, but the sum stops at the size.
  bool count_progress(std::uint64_t count) const {
    const std::uint64_t before = counted_.fetch_add(count);
    return context_.advance(std::min(size_, before + count) - std::min(size_, before));
  }

  std::unique_ptr<OpenFile> file_;
  std::uint64_t size_;
  Context context_;
  mutable std::atomic<std::uint64_t> counted_ = 0;
};

}  // namespace

Result<SharedData> open_file(Files& files, const std::filesystem::path& path,
                             const Context& context) {
  // Looked at first, since opening a pipe waits for its writer.
  const FileStatus status = files.status(path);
  if (status.error) return read_failure(status.error);
  if (status.kind != FileKind::regular && status.kind != FileKind::drive) {
    return Error{ErrorKind::file_system, "cannot read: it is not a regular file"};
  }
  std::error_code error;
  std::unique_ptr<OpenFile> file = files.open(path, OpenMode::read, error);
  if (!file) return read_failure(error);
  return SharedData(std::make_shared<FileData>(std::move(file), context));
}

Error spool_failure(std::error_code error) {
  return {ErrorKind::file_system, std::string("cannot write a temporary file, in ") +
                                      (io::is_windows ? "TMP: " : "TMPDIR or /tmp: ") +
                                      error.message()};
}

Result<std::shared_ptr<Spool>> Spool::create(Files& files) {
  std::error_code error;
  std::unique_ptr<OpenFile> file = files.open(files.temporary_folder(), OpenMode::scratch, error);
  if (!file) return spool_failure(error);
  return std::make_shared<Spool>(std::move(file));
}

Result<std::uint64_t> Spool::append(std::span<const std::byte> bytes) {
  const std::uint64_t start = size_.fetch_add(bytes.size());
  if (const std::error_code error = file_->write_at(start, bytes)) return spool_failure(error);
  return start;
}

Result<void> Spool::read(std::uint64_t offset, std::span<std::byte> to) const {
  if (const std::error_code error = file_->read_at(offset, to)) return read_failure(error);
  return {};
}

Result<std::string> Data::bytes_at(std::uint64_t offset, std::size_t count) const {
  if (offset >= size()) return std::string();
  std::string bytes(std::min<std::uint64_t>(count, size() - offset), '\0');
  TRILACE_CHECK(read(offset, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

SharedData data_in_memory(std::string bytes) {
  return std::make_shared<MemoryData>(std::move(bytes));
}

SharedData joined_ranges(SharedData whole, std::vector<Range> ranges) {
  return std::make_shared<JoinedRanges>(std::move(whole), std::move(ranges));
}

}  // namespace trilace::scan
