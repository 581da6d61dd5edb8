// Scenes with their normals, UVs and textures, simplified and then drawn. The peer runs as its
// manual advises for such meshes: `simplifyWithAttributes` on normals, permissive but for UV seams,
// and pruning. It gets the whole scene in one call, so that it too can share out the triangles.
//
// With PICTURES set to a folder, each view is saved there: the given scene, the peer's, then ours.

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <fstream>

#include "core/bounds.h"
#include "core/vertices.h"
#include "formats/image/png.h"
#include "suite.h"
#include "surface_distance.h"
#include "trilace/mesh_file.h"
#include "trilace/render.h"
#include "trilace/simplify_scene.h"

namespace trilace::bench {
namespace {

constexpr std::array<std::string_view, 3> picture_headings{"pixels", "RMS", "time"};

/// One part for each material, with vertices of its own.
Mesh load_scene(const std::filesystem::path& path) {
  Mesh mesh = must(read_mesh(path)).mesh;
  mesh.custom_attributes.clear();
  mesh.point_line_parts.clear();
  weld_vertices(mesh, {});
  std::map<std::uint32_t, std::vector<std::uint32_t>> lists;
  for (const Part& part : mesh.parts) {
    for_each_triangle(part,
                      [&](auto... corners) { (lists[part.material].push_back(corners), ...); });
  }
  mesh.parts.clear();
  std::vector<std::uint32_t> ids;
  std::vector<std::uint32_t> scratch;
  for (auto& [material, list] : lists) {
    const std::vector<std::uint32_t> used =
        compact_vertices({list}, mesh.positions.size(), scratch);
    for (std::uint32_t& index : list) index += static_cast<std::uint32_t>(ids.size());
    ids.insert(ids.end(), used.begin(), used.end());
    mesh.parts.push_back({.material = material, .list = std::move(list)});
  }
  gather_vertices(mesh, ids, mesh);
  return mesh;
}

Sample sample_of(const Mesh& mesh) {
  Sample sample;
  for (const auto& [x, y, z] : mesh.positions)
    sample.positions.push_back(
        {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
  for (const Part& part : mesh.parts)
    sample.indices.insert(sample.indices.end(), part.list.begin(), part.list.end());
  return sample;
}

Mesh simplified_by_peer(const Mesh& given, double ratio, double& seconds) {
  Mesh mesh = given;
  const Sample sample = sample_of(mesh);
  std::vector<std::size_t> parts(mesh.positions.size());
  for (std::size_t part = 0; part < mesh.parts.size(); ++part) {
    for (const std::uint32_t vertex : std::exchange(mesh.parts[part].list, {}))
      parts[vertex] = part;
  }
  const Scratch<std::uint32_t> firsts = find_equal_positions(mesh.positions, {});
  std::vector<unsigned char> locks(firsts.size());
  for (std::size_t vertex = 0; vertex < firsts.size(); ++vertex) {
    if (parts[vertex] != parts[firsts[vertex]] ||
        (!mesh.uvs.empty() && mesh.uvs[vertex] != mesh.uvs[firsts[vertex]])) {
      locks[vertex] = meshopt_SimplifyVertex_Protect;
    }
  }
  constexpr std::array weights{0.5F, 0.5F, 0.5F};
  Indices indices(sample.indices.size());
  std::size_t left = 0;
  seconds = best_seconds([&] {
    left = meshopt_simplifyWithAttributes(
        indices.data(), sample.indices.data(), indices.size(), sample.positions[0].data(),
        sample.positions.size(), sizeof(sample.positions[0]),
        mesh.normals.empty() ? nullptr : mesh.normals[0].data(), sizeof(Normal), weights.data(),
        mesh.normals.empty() ? 0 : 3, locks.data(),
        3 * static_cast<std::size_t>(ratio * sample.triangles()), 0.1F,
        meshopt_SimplifyPermissive | meshopt_SimplifyPrune);
  });
  for (std::size_t i = 0; i < left; ++i)
    mesh.parts[parts[indices[i - (i % 3)]]].list.push_back(indices[i]);
  return mesh;
}

/// Specks at the corners of `frame` keep the camera the same for every form of a scene.
Picture draw(Mesh mesh, const Bounds& frame, int quarter_turns) {
  Mesh specks;
  for (std::size_t i = 0; i < 8; ++i) {
    const auto side = [&](std::size_t axis) {
      return ((i >> axis) % 2 == 0 ? frame.min : frame.max)[axis];
    };
    specks.positions.push_back({side(0), side(1), side(2)});
  }
  const std::uint32_t first = must(append_vertices(mesh, specks));
  std::vector<std::uint32_t>& list = mesh.parts.emplace_back().list;
  for (std::uint32_t i = 0; i < 8; ++i) list.insert(list.end(), 3, first + i);
  for (int turn = 0; turn < quarter_turns; ++turn) {
    for (Position& p : mesh.positions) p = {p[2], p[1], -p[0]};
    for (Normal& n : mesh.normals) n = {n[2], n[1], -n[0]};
  }
  return must(render_mesh(mesh, {.width = 800,
                                 .height = 600,
                                 .show = Showing::textured,
                                 .z_up = false,
                                 .is_draft = true}))
      .picture;
}

double squared_difference(const Picture& a, const Picture& b) {
  double sum = 1;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k)
      sum += (a.pixels[i][k] - b.pixels[i][k]) * (a.pixels[i][k] - b.pixels[i][k]);
  }
  return sum;
}

void save_side_by_side(std::span<const Picture> pictures, const std::string& name) {
  const char* const folder = std::getenv("PICTURES");
  if (folder == nullptr) return;
  const std::uint32_t width = pictures[0].width;
  Picture sheet{width * static_cast<std::uint32_t>(pictures.size()), pictures[0].height};
  for (std::size_t row = 0; row < sheet.height; ++row) {
    for (const Picture& picture : pictures) {
      const auto pixels = std::span(picture.pixels).subspan(row * width, width);
      sheet.pixels.insert(sheet.pixels.end(), pixels.begin(), pixels.end());
    }
  }
  std::ofstream(std::filesystem::path(folder) / (name + ".png"), std::ios::binary)
      << must(io::encode_png(sheet));
}

}  // namespace

void compare_simplified_pictures(Benchmark& benchmark,
                                 std::span<const std::filesystem::path> scenes) {
  if (scenes.empty()) return;
  Table table(benchmark, "scenes with attributes, over simplifyWithAttributes", picture_headings);
  for (const std::filesystem::path& path : scenes) {
    const Mesh given = load_scene(path);
    const SampledSurface surface(sample_of(given));
    Bounds frame = bounds_in_use(given);
    const double margin = frame.diagonal() / 50;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      frame.min[axis] -= margin;
      frame.max[axis] += margin;
    }
    for (const double ratio : {0.5, 0.1, 0.02}) {
      const std::string name = fmt::format("{} {}", path.stem().string(), ratio);
      double peer_seconds = 0;
      const Mesh peer = simplified_by_peer(given, ratio, peer_seconds);
      Scene ours{{given}};
      const double seconds = best_seconds(
          [&] { must(simplify_scene(ours, {.goal = {count_triangles(peer)}})); }, 1e-9);
      std::array<double, 2> differences{};
      for (const int turns : {0, 2}) {
        const std::array pictures{draw(given, frame, turns), draw(peer, frame, turns),
                                  draw(ours.meshes[0], frame, turns)};
        for (std::size_t i = 0; i < 2; ++i)
          differences[i] += squared_difference(pictures[0], pictures[i + 1]);
        save_side_by_side(pictures, fmt::format("{} {}", name, turns));
      }
      const auto distance_to = [&](const Mesh& mesh) {
        return surface.distance_to(SampledSurface(sample_of(mesh))).rms;
      };
      table.add(name, std::array{std::sqrt(differences[1] / differences[0]),
                                 distance_to(ours.meshes[0]) / distance_to(peer),
                                 seconds / peer_seconds});
    }
  }
  const std::vector<double> means = table.finish();
  benchmark.rows.push_back(
      {"scenes with attributes: difference in pictures", means[0], 1, 0.7, true});
  benchmark.rows.push_back({"scenes with attributes: error", means[1], 0.5, 0.35, true});
}

}  // namespace trilace::bench
