#include "io/files.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>

namespace trilace {

namespace fs = std::filesystem;

Folder::Folder() {
  do {
    path_ = fs::temp_directory_path() / ("trilace_" + std::to_string(std::random_device()()));
  } while (!fs::create_directory(path_));
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Folder::put(std::string_view name, std::string_view contents) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path_)) {
    names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

std::string contents_of(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

LoadedMesh must_read(const fs::path& path) {
  Result<LoadedMesh> loaded = read_mesh(path);
  if (!loaded) throw std::runtime_error(loaded.error().message);
  if (const auto valid = check_mesh(loaded->mesh); !valid) {
    throw std::runtime_error(valid.error().message);
  }
  return *std::move(loaded);
}

LoadedMesh must_parse(std::string_view name, std::string_view contents) {
  return must_read(Folder().put(name, contents));
}

WrittenFiles must_write(const Mesh& mesh, const fs::path& path, const WriteOptions& options) {
  Result<WrittenFiles> written = write_mesh(mesh, path, options);
  if (!written) throw std::runtime_error(written.error().message);
  return *std::move(written);
}

std::string refusal_of(std::string_view name, std::string_view contents) {
  const Folder folder;
  const Result<LoadedMesh> loaded = read_mesh(folder.put(name, contents));
  return loaded ? "" : loaded.error().message.substr((folder / "").string().size());
}

std::vector<std::uint32_t> corners_of(const Mesh& mesh) {
  std::vector<std::uint32_t> corners;
  for (const Part& part : mesh.parts) {
    for_each_triangle(part,
                      [&](auto a, auto b, auto c) { corners.insert(corners.end(), {a, b, c}); });
  }
  return corners;
}

std::vector<Position> corner_positions(const Mesh& mesh) {
  std::vector<Position> positions;
  for (const std::uint32_t corner : corners_of(mesh)) positions.push_back(mesh.positions[corner]);
  return positions;
}

Measures measure(const Mesh& mesh) {
  const std::vector<Position> p = corner_positions(mesh);
  Measures measures;
  for (std::size_t i = 0; i < p.size(); i += 3) {
    Position normal{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t u = (axis + 1) % 3;
      const std::size_t v = (axis + 2) % 3;
      normal[axis] = ((p[i + 1][u] - p[i][u]) * (p[i + 2][v] - p[i][v])) -
                     ((p[i + 1][v] - p[i][v]) * (p[i + 2][u] - p[i][u]));
      measures.volume += normal[axis] * (p[i][axis] - p[0][axis]) / 6;
    }
    measures.area += std::hypot(normal[0], normal[1], normal[2]) / 2;
  }
  return measures;
}

}  // namespace trilace
