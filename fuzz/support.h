#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

#include "trilace/mesh_file.h"

namespace trilace::fuzz {

/// Aborts, which the fuzzer reports as a find.
void require(bool holds, std::string_view promise);

/// For a call that may fail, if it says why.
template <class T>
bool succeeded(const Result<T>& result) {
  require(result || !result.error().message.empty(), "an error has a message");
  return result.has_value();
}

/// For a call that must not fail.
template <class T>
void require(const Result<T>& result) {
  if (!result) require(false, result.error().message);
}

/// A file and its companion, such as an OBJ and its MTL, which `seeds.py` joins with a mark.
std::array<std::string_view, 2> split_files(std::string_view input);

/// A copy with no slack after it, so that ASan sees a read past its end.
std::vector<std::byte> exact_copy(std::string_view bytes);

/// Writes a file in the working folder, and returns its path.
std::filesystem::path put(const char* name, std::string_view bytes);

/// Writes the scene, and if its format can hold it, reads it back. Returns the triangles read.
std::optional<std::size_t> write_and_read(const Scene& scene, std::string_view extension,
                                          const GltfOptions& gltf = {});

/// Reads a mesh. An error must name the file, and a mesh must pass `check_mesh`.
std::optional<Mesh> checked_mesh(const std::filesystem::path& path);

}  // namespace trilace::fuzz
