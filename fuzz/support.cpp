#include "support.h"

#include <cstdio>
#include <cstdlib>

namespace trilace::fuzz {

void require(bool holds, std::string_view promise) {
  if (holds) return;
  std::fprintf(stderr, "BROKEN: %.*s\n", static_cast<int>(promise.size()), promise.data());
  std::abort();
}

std::array<std::string_view, 2> split_files(std::string_view input) {
  constexpr std::string_view mark = "\n#NEXT\n";
  const std::size_t at = input.find(mark);
  if (at == std::string_view::npos) return {input, ""};
  return {input.substr(0, at), input.substr(at + mark.size())};
}

std::vector<std::byte> exact_copy(std::string_view bytes) {
  const auto view = std::as_bytes(std::span(bytes));
  return {view.begin(), view.end()};
}

std::filesystem::path put(const char* name, std::string_view bytes) {
  std::FILE* const file = std::fopen(name, "wb");
  require(file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
              std::fclose(file) == 0,
          "the working folder can be written");
  return name;
}

std::optional<std::size_t> write_and_read(const Scene& scene, std::string_view extension,
                                          const GltfOptions& gltf) {
  // Apart from the inputs, or a texture that is written would become a later input's.
  std::filesystem::create_directory("out");
  const std::filesystem::path path = std::string("out/b").append(extension);
  const Result<WrittenFiles> written = write_scene(scene, path, {.gltf = gltf});
  if (!succeeded(written)) return std::nullopt;
  const Result<LoadedMesh> loaded = read_mesh(path);
  for (const std::filesystem::path& file : written->paths) std::filesystem::remove(file);
  // A document is kept as it is, with any fault that only flattening it would meet.
  if (!loaded && !scene.is_flat()) return std::nullopt;
  require(loaded);
  return count_triangles(loaded->mesh);
}

std::optional<Mesh> checked_mesh(const std::filesystem::path& path) {
  Result<LoadedMesh> loaded = read_mesh(path);
  if (!loaded) {
    require(loaded.error().message.find(path.stem().string() + '.') != std::string::npos,
            "no file is named in: " + loaded.error().message);
    return std::nullopt;
  }
  require(check_mesh(loaded->mesh));
  return std::move(loaded->mesh);
}

}  // namespace trilace::fuzz
