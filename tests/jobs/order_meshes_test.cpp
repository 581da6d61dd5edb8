#include "trilace/order_meshes.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "support/meshes.h"

namespace trilace::test {
namespace {

MeshLimits any_limits() { return {any_between(0, 1) == 0 ? max_vertices : any_between(3, 60)}; }

void check_vertices(const Mesh& mesh, const MeshLimits& limits, bool was_cloud) {
  RC_ASSERT(mesh.positions.size() <= limits.vertices);
  if (was_cloud) {
    RC_ASSERT(mesh.parts.empty());
    return;
  }
  std::uint32_t next = 0;
  std::set<std::vector<double>> distinct;
  for (const Part& part : mesh.parts) {
    for (const Indices& draw : {part.strips, part.list}) {
      for (const std::uint32_t index : draw) {
        if (index == next) distinct.insert(values_of(mesh, next++));
        RC_ASSERT(index < next || index == marker);
      }
    }
  }
  RC_ASSERT(next == mesh.positions.size());
  RC_ASSERT(distinct.size() == mesh.positions.size());
}

RC_GTEST_PROP(OptimizeMeshes, KeepsAllThatIsDrawnAndJoinsAndNumbersVertices, ()) {
  std::vector meshes{any_attributed_mesh()};
  const std::vector<Drawn> given = drawn_by(meshes);
  const MeshLimits limits = any_limits();
  const OrderReport report = *optimize_meshes(meshes, {}, limits);

  RC_ASSERT(drawn_by(meshes) == given);
  RC_ASSERT(report.after.triangles == given.size());
  std::uint64_t amd_misses = 0;
  for (const Mesh& mesh : meshes) {
    check_vertices(mesh, limits, given.empty());
    std::set<std::pair<std::uint32_t, std::uint32_t>> draws;
    for (const Part& part : mesh.parts) {
      RC_ASSERT(draws.emplace(part.material, part.group).second);
      amd_misses += misses_of(triangles_of(part.list), 14, 64, 128);
    }
  }
  RC_ASSERT(report.after.misses[2] == amd_misses);
}

// Vertex shader invocations that an H100 reported. Degenerate triangles fill its batches too.
TEST(MeasureDraws, CountsStripsAsAnNvidiaGpuDid) {
  const auto loads = [](std::uint32_t size, std::uint32_t period) {
    Mesh mesh;
    mesh.positions.resize(period);
    Part& part = mesh.parts.emplace_back();
    for (std::uint32_t i = 0; i < size; ++i) part.strips.push_back(i % period);
    return measure_draws({&mesh, 1}, std::array{nvidia_measured_model})->misses[0];
  };
  EXPECT_EQ(loads(900, 1), 29);
  EXPECT_EQ(loads(900, 900), 958);
  EXPECT_EQ(loads(600, 8), 152);
  EXPECT_EQ(loads(600, 16), 638);
}

RC_GTEST_PROP(OptimizeMeshes, KeepsPointsAndLinesInOrderThroughCutsAndBatches, ()) {
  std::vector meshes{any_attributed_mesh()};
  const auto vertex_count = static_cast<std::uint32_t>(meshes[0].positions.size());
  RC_PRE(vertex_count != 0);
  const auto any_vertex = [&] { return any_between(0, vertex_count - 1); };
  meshes[0].point_line_parts = {{0,
                                 1,
                                 {},
                                 {any_vertex(), any_vertex(), any_vertex(), any_vertex(), marker,
                                  any_vertex(), any_vertex()}},
                                {1, no_id, {any_vertex(), any_vertex()}}};
  const auto drawing = [&] {
    std::vector<std::tuple<std::uint32_t, std::uint32_t, std::vector<double>>> ends;
    for (const Mesh& mesh : meshes) {
      for (const PointLinePart& part : mesh.point_line_parts) {
        const auto add = [&](auto... vertices) {
          (ends.emplace_back(part.material, part.group, values_of(mesh, vertices)), ...);
        };
        std::ranges::for_each(part.points, add);
        for_each_line(part, add);
      }
    }
    return ends;
  };
  const auto given = drawing();
  MeshLimits limits = any_limits();
  limits.batch = {any_between(0, 1) * 8, any_between(0, 1) == 1};
  RC_ASSERT(optimize_meshes(meshes, {}, limits).has_value());
  RC_ASSERT(drawing() == given);
}

RC_GTEST_PROP(StripMeshes, KeepsEachTriangleInItsMaterialAndGroup, ()) {
  std::vector meshes{any_attributed_mesh()};
  std::vector<Drawn> expected = drawn_by(meshes);
  const StripOptions options{.min_strip = any_between(0, 5),
                             .join = static_cast<StripJoin>(any_between(0, 2))};
  const OrderReport report = *strip_meshes(meshes, options);

  RC_ASSERT(report.degenerates_removed == std::erase_if(expected, [](const Drawn& drawn) {
              const auto& [a, b, c] = std::get<Corners>(drawn);
              return a == b || b == c || a == c;
            }));
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  RC_ASSERT(drawn_by(meshes) == expected);
  RC_ASSERT(report.after.triangles + report.degenerates_removed + report.duplicates_removed ==
            report.before.triangles);
  check_vertices(meshes[0], {}, report.before.triangles == 0);
}

RC_GTEST_PROP(StripMeshes, KeepsEachBatchWithinItsLimits, ()) {
  std::vector meshes{any_attributed_mesh()};
  const StripOptions options{.min_strip = any_between(0, 3),
                             .join = static_cast<StripJoin>(any_between(1, 2))};
  const BatchLimits limits{any_between(3, 40), any_between(0, 1) == 1, any_between(0, 4)};
  std::vector unbatched = meshes;
  RC_ASSERT(strip_meshes(unbatched, options).has_value());
  RC_ASSERT(strip_meshes(meshes, options, {.batch = limits}).has_value());
  RC_ASSERT(drawn_by(meshes) == drawn_by(unbatched));

  std::uint32_t next = 0;
  for (const Part& part : meshes[0].parts) {
    Indices sent = part.strips;
    const std::size_t markers = std::erase(sent, marker);
    sent.insert(sent.end(), part.list.begin(), part.list.end());
    const std::set loaded(sent.begin(), sent.end());
    RC_ASSERT((limits.counts_repeats ? sent.size() : loaded.size()) <= limits.vertices);
    RC_ASSERT(!limits.counts_repeats || limits.strips == 0U || markers < limits.strips);
    RC_ASSERT(limits.counts_repeats || *loaded.begin() == next);
    next = *loaded.rbegin() + 1;
  }
}

TEST(OrderMeshes, LeaveAloneWhatMustKeepItsOrder) {
  Mesh mesh = grid_mesh(20, 20);
  mesh.parts.push_back({.list = mesh.parts[0].list, .keeps_order = true});
  mesh.positions.push_back(mesh.positions[0]);
  mesh.keeps_vertices = true;
  std::vector meshes{mesh};
  ASSERT_TRUE(strip_meshes(meshes));
  EXPECT_EQ(meshes[0].positions, mesh.positions);
  EXPECT_TRUE(meshes[0].parts.at(0).list.empty());
  EXPECT_EQ(meshes[0].parts.at(1).list, mesh.parts[1].list);
}

TEST(MeasureDraws, CountsStripsHoweverTheyAreJoined) {
  Mesh mesh = grid_mesh(9, 1);
  const auto measure = [&](StripJoin join, Indices strips) {
    mesh.join = join;
    mesh.parts = {{.strips = std::move(strips)}};
    const DrawStatistics figures = *measure_draws({&mesh, 1}, {});
    return std::array{figures.triangles, figures.strips, figures.indices};
  };
  using Counts = std::array<std::uint64_t, 3>;
  // The first strip has a swap.
  EXPECT_EQ(measure(StripJoin::restart, {0, 1, 2, 1, 3, 4, marker, 5, 6, 7}), (Counts{4, 2, 10}));
  EXPECT_EQ(measure(StripJoin::none, {0, 1, 2, 1, 3, 4, marker, 5, 6, 7}), (Counts{4, 2, 9}));
  EXPECT_EQ(measure(StripJoin::degenerate, {0, 1, 2, 1, 3, 4, 4, 5, 5, 6, 7}), (Counts{4, 2, 11}));
}

TEST(SplitMeshes, RepeatsFewVerticesAndLeavesNoCrease) {
  std::vector meshes{grid_mesh(199, 199)};
  for (Position& p : meshes[0].positions) p[2] = p[0] * p[1] / 100;
  ASSERT_TRUE(split_meshes(meshes, {.vertices = 5000, .completes_normals = true}));

  std::map<Position, Normal> normals;
  std::size_t vertices = 0;
  for (const Mesh& mesh : meshes) {
    vertices += mesh.positions.size();
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
      ASSERT_EQ(normals.emplace(mesh.positions[i], mesh.normals.at(i)).first->second,
                mesh.normals[i]);
    }
  }
  EXPECT_EQ(meshes.size(), 9);
  EXPECT_LT(vertices, 1.05 * 40000);
}

TEST(OptimizeMeshes, RefusesABrokenMesh) {
  std::vector meshes{grid_mesh(2, 2)};
  meshes[0].parts[0].list[4] = 9;
  EXPECT_FALSE(optimize_meshes(meshes));
  meshes = {grid_mesh(2, 2)};
  meshes[0].uvs.resize(2);
  EXPECT_FALSE(strip_meshes(meshes));
}

}  // namespace
}  // namespace trilace::test
