// Whole files. Their offsets are right up to `largest_file` bytes.

#pragma once

#include "ps1/write/objects.h"

namespace trilace::ps1::writing {

inline constexpr std::size_t largest_file = 0x7FFFFFFF;

/// The runs are plain triangles.
std::string tmd_file(std::span<const Object> objects);

/// A block for each object, all moved by whole numbers on the mesh's axes.
std::string hmd_file(std::span<const Object> objects, const Position& translation);

std::string tim_file(const Tim& tim);

}  // namespace trilace::ps1::writing
