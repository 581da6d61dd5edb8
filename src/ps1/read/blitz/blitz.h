// What Blitz Games' formats share. Their polygons name a texture by a hash, and SPTs supply it.

#pragma once

#include <string>
#include <string_view>

#include "ps1/read/poses.h"
#include "ps1/read/walk.h"

namespace trilace::ps1::decoding {

/// CRC-32, highest bit first, from 0 and not inverted.
constexpr std::uint32_t blitz_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const char letter : name) {
    hash ^= std::uint32_t{static_cast<std::uint8_t>(letter)} << 24;
    for (int bit = 0; bit < 8; ++bit) hash = (hash << 1) ^ (hash >> 31 != 0 ? 0x04C11DB7 : 0);
  }
  return hash;
}

/// A stored name, with `_` for each byte that is not printable ASCII.
inline std::string printable_name(std::string_view stored) {
  std::string name(stored);
  std::ranges::replace_if(name, [](char letter) { return letter < ' ' || letter > '~'; }, '_');
  return name;
}

/// The actor at `start`. If it has a `name`, its nodes go under one of that name.
bool walk_psi(Walk& walk, Offset start, const std::string& name, SampleBudget& budget);

}  // namespace trilace::ps1::decoding
