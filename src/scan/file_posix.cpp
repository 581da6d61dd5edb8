#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "scan/file.h"

namespace trilace::scan {
namespace {

constexpr std::string_view spool_trouble = "cannot write a temporary file, in TMPDIR or /tmp";

Error system_failure(std::string_view what) {
  return {ErrorKind::file_system,
          std::string(what) + ": " + std::generic_category().message(errno)};
}

// Not mapped, since a failing drive or a file that shrinks would then end the process.
Result<void> read_exactly(int descriptor, std::uint64_t offset, std::span<std::byte> to) {
  while (!to.empty()) {
    const ssize_t count = pread(descriptor, to.data(), to.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_failure("cannot read");
    if (count == 0) return Error{ErrorKind::file_system, "cannot read: the file has shrunk"};
    to = to.subspan(static_cast<std::size_t>(count));
    offset += static_cast<std::size_t>(count);
  }
  return {};
}

class OpenFile final : public Data {
 public:
  OpenFile(int descriptor, const Context& context)
      : descriptor_(descriptor),
        size_(static_cast<std::uint64_t>(std::max<off_t>(0, lseek(descriptor, 0, SEEK_END)))),
        context_(context) {}
  ~OpenFile() override {
    close(descriptor_);
    count_progress(size_);
  }

  std::uint64_t size() const override { return size_; }
  Result<void> read(std::uint64_t offset, std::span<std::byte> to) const override {
    if (!count_progress(to.size())) return Error{ErrorKind::cancelled, "cancelled"};
    return read_exactly(descriptor_, offset, to);
  }

 private:
  /// Some bytes are read twice, but the sum stops at the size.
  bool count_progress(std::uint64_t count) const {
    const std::uint64_t before = counted_.fetch_add(count);
    return context_.advance(std::min(size_, before + count) - std::min(size_, before));
  }

  int descriptor_;
  std::uint64_t size_;
  Context context_;
  mutable std::atomic<std::uint64_t> counted_ = 0;
};

}  // namespace

Result<SharedData> open_file(const std::filesystem::path& path, const Context& context) {
  // Looked at first, since opening a pipe waits for its writer.
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return system_failure("cannot read");
  if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode)) {
    return Error{ErrorKind::file_system, "cannot read: it is not a regular file"};
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return system_failure("cannot read");
  return SharedData(std::make_shared<OpenFile>(descriptor, context));
}

Result<std::shared_ptr<Spool>> Spool::create() {
  const char* const folder = std::getenv("TMPDIR");
  std::string name = folder != nullptr && *folder != '\0' ? folder : "/tmp";
  name += "/trilace-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return system_failure(spool_trouble);
  unlink(name.c_str());
  return std::make_shared<Spool>(descriptor);
}

Spool::~Spool() { close(descriptor_); }

Result<std::uint64_t> Spool::append(std::span<const std::byte> bytes) {
  const std::uint64_t start = size_.fetch_add(bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                                 static_cast<off_t>(start + done));
    if (count < 0 && errno != EINTR) return system_failure(spool_trouble);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return start;
}

Result<void> Spool::read(std::uint64_t offset, std::span<std::byte> to) const {
  return read_exactly(descriptor_, offset, to);
}

}  // namespace trilace::scan
