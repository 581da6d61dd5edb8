// Tells which format or codec starts at each of the few offsets that pass the prefilter.

#include "scan/signatures.h"

#include <algorithm>

#include "core/byte_reader.h"
#include "core/compiler.h"
#include "ps1/format_table.h"
#include "scan/prefilter.h"
#include "trilace/scan.h"

namespace trilace::scan {
namespace {

static_assert(largest_find <= std::size_t{1} << 24, "the prefilter counts on it");

/// An SPT's first image starts with its number of texels.
bool opens_spt(std::span<const std::byte> bytes) {
  const auto pixels = load<std::uint32_t>(bytes.data());
  const auto texels =
      std::to_integer<std::uint32_t>(bytes[8]) * std::to_integer<std::uint32_t>(bytes[9]);
  return texels != 0 && pixels >= signature_size &&
         pixels < std::min(largest_find, bytes.size() - 4) &&
         load<std::uint16_t>(&bytes[14]) < 0x80 && load<std::uint32_t>(&bytes[pixels]) == texels;
}

std::optional<ps1::Format> format_opened_by(const std::byte* bytes) {
  const auto id = load<std::uint32_t>(bytes);
  const auto next = load<std::uint32_t>(bytes + 4);
  if (next >= largest_find) return std::nullopt;
  TRILACE_UNROLL(16)
  for (const ps1::FormatInfo& info : ps1::format_table) {
    if (info.allows_second_word != nullptr && (id & info.id_mask) == info.id &&
        info.allows_second_word(next)) {
      return info.format;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Signature> find_signatures(std::span<const std::byte> bytes, std::size_t first,
                                       std::size_t last) {
  std::vector<Signature> signatures;
  if (bytes.size() < signature_size) return signatures;
  last = std::min(last, bytes.size() - signature_size + 1);
  const std::byte* const start = bytes.data();
  for (const std::size_t offset : prefilter(start, first, last)) {
    if (const auto format = format_opened_by(start + offset)) {
      signatures.push_back({offset, *format});
    } else if (const auto codec = codec_opened_by(start + offset)) {
      signatures.push_back({.offset = offset, .codec = codec});
    }
    if (opens_spt(bytes.subspan(offset))) signatures.push_back({offset, ps1::Format::spt});
  }
  return signatures;
}

}  // namespace trilace::scan
