#include "scan/data.h"

#include <algorithm>

#include "core/try.h"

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

}  // namespace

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
