// With addresses sorted, nearness falls monotonically in both directions from any one. So merging
// the two directions gives the nearest first, with no sort for each model.

#include "scan/extraction/neighbors.h"

#include <fmt/core.h>

namespace trilace::scan {
namespace {

/// Greater is nearer.
struct Nearness {
  bool is_same_folder = false;
  bool is_same_file = false;
  /// Folders in common or, within one, letters of the name: SHIP.TIM goes with SHIP.TMD.
  std::ptrdiff_t shared = 0;
  std::int64_t less_distance = 0;

  auto operator<=>(const Nearness&) const = default;
};

/// `steps` is how many others lie between them.
Nearness nearness_of(const Address& a, const Address& b, std::ptrdiff_t steps) {
  if (a.folder != b.folder) {
    const auto parting = std::ranges::mismatch(a.folder, b.folder).in1;
    return {false, false, std::count(a.folder.begin(), parting, '/'), -steps};
  }
  if (a.name != b.name) {
    return {true, false, std::ranges::mismatch(a.name, b.name).in1 - a.name.begin(), -steps};
  }
  const auto [earlier, later] = std::minmax(a.range, b.range);
  return {true, true, 0, static_cast<std::int64_t>(earlier.end() - later.start)};
}

}  // namespace

Address address_of(const PlacedFinds& placed, const Find& find) {
  const std::optional<Embedding>& stream = placed.embedding;
  const std::filesystem::path file = stream ? stream->host : placed.place.stored_path();
  const std::string path = fmt::format("/{}{}", file.lexically_normal().generic_string(),
                                       placed.is_between_files ? "/" : "");
  const std::size_t name_at = path.rfind('/') + 1;
  Range range = find.range;
  if (stream) {
    // As far into the packed bytes as it is into the unpacked ones, which keeps the order.
    const auto shrunk = [&](std::uint64_t bytes) {
      return bytes * stream->packed.size / stream->size;
    };
    range = {stream->packed.start + shrunk(range.start), shrunk(range.size)};
  }
  return {path.substr(0, name_at), path.substr(name_at), range};
}

Neighbors::Neighbors(std::span<const Address> addresses, std::vector<std::size_t> chosen)
    : addresses_(addresses), sorted_(std::move(chosen)) {
  std::ranges::sort(sorted_, {}, [&](std::size_t i) { return std::pair(addresses[i].order(), i); });
}

void Neighbors::visit(const Address& from, const std::function<bool(std::size_t)>& take) const {
  const auto middle = std::ranges::partition_point(
      sorted_, [&](std::size_t i) { return addresses_[i].order() < from.order(); });
  auto before = middle;
  auto after = middle;
  while (before != sorted_.begin() || after != sorted_.end()) {
    const bool goes_back =
        after == sorted_.end() ||
        (before != sorted_.begin() && nearness_of(from, addresses_[before[-1]], middle - before) >=
                                          nearness_of(from, addresses_[*after], after - middle));
    if (!take(goes_back ? *--before : *after++)) return;
  }
}

}  // namespace trilace::scan
