#pragma once

#include <string>

#include "core/byte_reader.h"
#include "ps1/write/objects.h"

namespace trilace::ps1::writing {

/// Appends each number as a little-endian `T`.
template <class T, class... Numbers>
void put(std::string& out, Numbers... numbers) {
  for (const T value : {static_cast<T>(numbers)...}) {
    out.resize(out.size() + sizeof(T));
    store(&out[out.size() - sizeof(T)], value);
  }
}

/// A plain triangle, with its header.
void put_tmd_primitive(std::string& out, const Run& run, const Object& object);

void put_hmd_run(std::string& out, const Run& run, const Object& object);

/// The type of the section that holds the run.
std::uint32_t hmd_type_of(const Run& run);

}  // namespace trilace::ps1::writing
