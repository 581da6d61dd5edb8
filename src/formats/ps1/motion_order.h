// A game that keeps several animated models in one file stores each one's clips next to it: all
// before it, or all after it. Nothing else in a TOD says which model it is for.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "trilace/ps1_reading.h"

namespace trilace::io {

struct ModelOrMotion {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  bool is_motion = false;
  /// How many objects a model has, or a motion needs.
  std::size_t objects = 0;
};

/// For `ModelOrMotion::objects`. 0 for morphs, and for a file that is not sound.
std::size_t count_objects(std::span<const std::byte> bytes, ps1::Format format);

/// `items` are those of one file, in their order. For each motion, gives the model next to its run
/// of motions, on the side that the file uses. It gives none if the motion does not fit that model,
/// or if models are stored together and its number of objects tells more.
std::vector<std::optional<std::size_t>> adjacent_models(std::span<const ModelOrMotion> items);

}  // namespace trilace::io
