#include <cmath>

#include "formats/out_of_core/budget.h"
#include "formats/out_of_core/large_pack.h"
#include "render/page/cut_paths.h"
#include "support.h"
#include "targets.h"
#include "trilace/number_rows.h"
#include "trilace/order_meshes.h"

namespace trilace::fuzz {
namespace {

/// A page holds a copy of the file with its paths cut.
void check_copy_for_page(const std::filesystem::path& path, std::string_view bytes,
                         std::size_t triangles) {
  const auto cut = render::cut_paths_in_file(padded_contents(bytes), path);
  if (!succeeded(cut) || !*cut) return;
  const std::optional<Mesh> copy =
      checked_mesh(put(("c" + path.extension().string()).c_str(), **cut));
  require(!copy || count_triangles(*copy) == triangles, "cutting paths keeps every triangle");
}

/// Each input tries one writer, since all of them would leave the readers little of the time.
void read_and_convert(const char* name, std::string_view bytes) {
  constexpr std::array<std::string_view, 7> outputs{".glb", ".m",   ".obj",  ".off",
                                                    ".ply", ".stl", ".strip"};
  std::optional<Mesh> mesh = checked_mesh(put(name, bytes));
  if (!mesh) return;
  const std::size_t triangles = count_triangles(*mesh);
  check_copy_for_page(name, bytes, triangles);
  const auto converted =
      write_and_read({{*std::move(mesh)}}, outputs[bytes.size() % outputs.size()]);
  require(converted.value_or(triangles) == triangles, "converting keeps every triangle");
}

}  // namespace

void fuzz_m(std::string_view input) { read_and_convert("a.m", input); }
void fuzz_off(std::string_view input) { read_and_convert("a.off", input); }
void fuzz_ply(std::string_view input) { read_and_convert("a.ply", input); }
void fuzz_stl(std::string_view input) { read_and_convert("a.stl", input); }
void fuzz_strip(std::string_view input) { read_and_convert("a.strip", input); }

void fuzz_obj(std::string_view input) {
  const auto [obj, mtl] = split_files(input);
  put("a.mtl", mtl);
  read_and_convert("a.obj", obj);
}

// The readers that stream a PLY or STL, which must agree with those that load it.
void fuzz_buckets(std::string_view input) {
  const std::array path{put(input.starts_with("ply") ? "a.ply" : "a.stl", input)};
  // Only a file that can be streamed is told how much memory that takes.
  const Result<bool> sized = io::out_of_core::needs_buckets(path, {.memory = 1});
  if (sized || sized.error().message.find("must be at least") == std::string::npos) return;
  const auto packed = io::out_of_core::pack_in_buckets(
      path[0], "b.lace", {.overwrite = true, .memory = io::out_of_core::program_bytes + (1 << 20)},
      {});
  if (!succeeded(packed)) return;
  const std::optional<Mesh> mesh = checked_mesh(path[0]);
  require(mesh && count_triangles(*mesh) == packed->contents.triangles + packed->dropped,
          "streaming finds the triangles that loading does");
}

// GLB too, which the reader tells by its content.
void fuzz_gltf(std::string_view input) {
  const auto [json, buffer] = split_files(input);
  put("a.bin", buffer);
  const std::filesystem::path path = put("a.gltf", json);
  const std::optional<Mesh> mesh = checked_mesh(path);
  if (mesh) check_copy_for_page(path, json, count_triangles(*mesh));
  if (const auto loaded = read_assembly(path); succeeded(loaded)) {
    require(check_mesh(loaded->assembly.geometry));
  }
  Result<Scene> scene = read_scene(path, *format_of(path));
  if (!succeeded(scene)) return;
  require(optimize_meshes(scene->meshes, {.order = {.effort = Effort::fast}}));
  const auto optimized = write_and_read(*scene, input.size() % 2 == 0 ? ".glb" : ".gltf");
  // A primitive may not be empty, so a strip that draws nothing becomes a degenerate triangle.
  require(!mesh || !optimized || optimized >= count_triangles(*mesh),
          "optimizing keeps every triangle");
  const auto order = [](std::vector<Mesh>& meshes) -> Result<void> {
    require(optimize_meshes(meshes, {.goal = OrderGoal::bytes}));
    return {};
  };
  const QuantizeOptions precision{.position_bits = input.size() % 2 == 0 ? 0U : 12U};
  write_and_read(*scene, ".glb", {static_cast<Compression>(input.size() % 3), precision, order});
}

void fuzz_rays(std::string_view input) {
  const RowShape shape{6, {INFINITY}, {"ox", "oy", "oz", "dx", "dy", "dz", "t_max"}};
  succeeded(parse_number_row(input, shape));
  const Result<NumberRows> rows = read_number_rows(put("a.csv", input), shape);
  if (!succeeded(rows)) return;
  require(rows->values.size() == rows->width * rows->lines.size(), "every row is whole");
  for (std::size_t i = 0; i < rows->values.size(); ++i) {
    const double value = rows->values[i];
    require(i % rows->width < shape.required ? std::isfinite(value) : !std::isnan(value),
            "only optional numbers are infinite, and none is NaN");
  }
}

}  // namespace trilace::fuzz
