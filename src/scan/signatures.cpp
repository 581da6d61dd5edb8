// One pass for all five formats. Each opens with one of four bytes and then 0 or 1, and its second
// word is under 2^24: it holds flags, or an offset or a count that the largest find bounds. Vector
// lanes test those three bytes at 16 offsets at once, and plain code sorts out the few that pass.

#include "scan/signatures.h"

#include <bit>

#include "core/byte_reader.h"
#include "trilace/scan.h"

namespace trilace::scan {
namespace {

constexpr std::size_t signature_size = 8;
static_assert(largest_find <= std::size_t{1} << 24);

using Lanes [[gnu::vector_size(16)]] = std::uint8_t;

Lanes lanes_at(const std::byte* bytes) {
  Lanes lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

/// A byte of ones for each of 16 offsets that passes.
std::array<std::uint64_t, 2> sift(const std::byte* bytes) {
  const Lanes first = lanes_at(bytes);
  const auto passes = ((first == 0x10) | (first == 0x41) | (first == 0x42) | (first == 0x50)) &
                      (((lanes_at(bytes + 1) & 0xFE) | lanes_at(bytes + 7)) == 0);
  const auto* const halves = reinterpret_cast<const std::byte*>(&passes);
  return {load<std::uint64_t>(halves), load<std::uint64_t>(halves + 8)};
}

std::optional<ps1::Format> format_opened_by(const std::byte* bytes) {
  const auto id = load<std::uint32_t>(bytes);
  const auto next = load<std::uint32_t>(bytes + 4);
  if (next >= largest_find) return std::nullopt;
  if (id == 0x10 && (next / 2 == 1 || next / 2 == 4)) return ps1::Format::tim;
  if (id == 0x41 && next <= 1) return ps1::Format::tmd;
  if (id == 0x42 && next != 0) return ps1::Format::pmd;
  if (id == 0x50 && next == 0) return ps1::Format::hmd;
  if ((id & 0xFEFF) == 0x50 && next != 0) return ps1::Format::tod;
  return std::nullopt;
}

}  // namespace

std::vector<Signature> find_signatures(std::span<const std::byte> bytes, std::size_t first,
                                       std::size_t last) {
  std::vector<Signature> signatures;
  if (bytes.size() < signature_size) return signatures;
  last = std::min(last, bytes.size() - signature_size + 1);
  const std::byte* const start = bytes.data();
  const auto look_at = [&](std::size_t offset) {
    if (const auto format = format_opened_by(start + offset)) {
      signatures.push_back({offset, *format});
    }
  };
  const auto look_at_passes = [&](std::size_t offset, std::uint64_t passes) {
    for (passes &= 0x0101010101010101; passes != 0; passes &= passes - 1) {
      look_at(offset + static_cast<std::size_t>(std::countr_zero(passes) / 8));
    }
  };
  std::size_t offset = first;
  for (; offset + sizeof(Lanes) <= last; offset += sizeof(Lanes)) {
    const auto [low, high] = sift(start + offset);
    if ((low | high) == 0) [[likely]]
      continue;
    look_at_passes(offset, low);
    look_at_passes(offset + 8, high);
  }
  for (; offset < last; ++offset) look_at(offset);
  return signatures;
}

}  // namespace trilace::scan
