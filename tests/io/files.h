#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "trilace/mesh_file.h"

namespace trilace {

/// A temporary folder that goes with the test.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  std::filesystem::path put(std::string_view name, std::string_view contents) const;
  /// Sorted, hidden ones too.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

std::string contents_of(const std::filesystem::path& path);

/// These throw the error's message, which fails the test.
LoadedMesh must_read(const std::filesystem::path& path);
LoadedMesh must_parse(std::string_view name, std::string_view contents);
WrittenFiles must_write(const Mesh& mesh, const std::filesystem::path& path,
                        const WriteOptions& options = {});

/// The error from reading these contents, from the file's name on; empty if there is none.
std::string refusal_of(std::string_view name, std::string_view contents);

/// The vertices of all triangles, in drawing order.
std::vector<std::uint32_t> corners_of(const Mesh& mesh);
std::vector<Position> corner_positions(const Mesh& mesh);

struct Measures {
  double area = 0;
  double volume = 0;
};
Measures measure(const Mesh& mesh);

}  // namespace trilace
