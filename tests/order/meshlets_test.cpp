#include "trilace/meshlets.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <set>

#include "core/vector_math.h"
#include "support/contexts.h"
#include "support/triangles.h"

namespace trilace::test {
namespace {

using FloatPoints = std::vector<std::array<float, 3>>;

std::vector<Triangle> triangles_in(const Meshlets& all, const Meshlet& meshlet) {
  std::vector<std::uint32_t> list;
  for (std::size_t i = 0; i < 3 * std::size_t{meshlet.triangle_count}; ++i) {
    const auto own = std::span(all.vertices).subspan(meshlet.vertex_offset, meshlet.vertex_count);
    const std::uint8_t id = all.triangles.at(meshlet.triangle_offset + i);
    list.push_back(id < own.size() ? own[id] : ~0U);
  }
  return triangles_of(list);
}

std::vector<Triangle> triangles_in(const Meshlets& all) {
  std::vector<Triangle> triangles;
  for (const Meshlet& meshlet : all.meshlets) {
    std::ranges::copy(triangles_in(all, meshlet), std::back_inserter(triangles));
  }
  return triangles;
}

/// For `grid`.
FloatPoints hilly_points(std::size_t count, std::size_t columns, double height, double offset = 0) {
  FloatPoints points;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = i / (columns + 1);
    const auto x = static_cast<double>(i % (columns + 1));
    const auto y = static_cast<double>(row);
    points.push_back(
        to_floats({x + offset, y - offset, height * std::sin(x / 3) * std::cos(y / 2)}));
  }
  return points;
}

Vector widened(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }

RC_GTEST_PROP(Meshlets, HoldEveryTriangleOnceWithinTheirLimits, ()) {
  const IndexedMesh mesh = any_mesh();
  std::minstd_rand random(any_between(1, 1000));
  const std::uint32_t spread = any_between(1, 50);
  const float unit = std::array{1e-40F, 1.0F, 6e36F}[any_between(0, 2)];
  FloatPoints points(mesh.vertex_count);
  for (auto& point : points) {
    for (float& x : point) x = (static_cast<float>(random() % spread) - 25) * 2 * unit;
  }
  const MeshletOptions options{any_between(0, 1) == 0 ? any_between(3, 12) : any_between(3, 256),
                               any_between(0, 1) == 0 ? any_between(1, 12) : any_between(1, 512),
                               static_cast<Effort>(any_between(0, 2))};
  CountingProgress progress;
  const Meshlets all = *build_meshlets(mesh.indices, points, options, {.progress = &progress});
  RC_ASSERT(sorted(triangles_in(all)) == sorted(triangles_of(mesh.indices)));
  RC_ASSERT(progress.done() == mesh.indices.size() / 3);
  for (const Meshlet& meshlet : all.meshlets) {
    std::set<std::uint32_t> used;
    for (const Triangle& t : triangles_in(all, meshlet)) used.insert(t.begin(), t.end());
    RC_ASSERT(used.size() == meshlet.vertex_count);
    RC_ASSERT(meshlet.vertex_count <= options.vertices);
    RC_ASSERT(meshlet.triangle_count - 1 < options.triangles);
    RC_ASSERT(meshlet.triangle_offset % 4 == 0U);
  }
  RC_ASSERT(bound_meshlets(all, points)->size() == all.meshlets.size());
}

/// By each of the tests that `MeshletBounds` gives for a camera at a point.
bool is_culled(const MeshletBounds& bounds, const Vector& camera) {
  const Vector to_center = difference(widened(bounds.center), camera);
  const auto by_sphere = [&](const Vector& axis, double cutoff) {
    return dot(to_center, axis) >= (cutoff * std::sqrt(dot(to_center, to_center))) + bounds.radius;
  };
  const auto [x, y, z] = bounds.cone_axis_s8;
  return dot(normalized(difference(widened(bounds.cone_apex), camera)),
             widened(bounds.cone_axis)) >= bounds.cone_cutoff ||
         by_sphere(widened(bounds.cone_axis), bounds.cone_cutoff) ||
         by_sphere({x / 127.0, y / 127.0, z / 127.0}, bounds.cone_cutoff_s8 / 127.0);
}

RC_GTEST_PROP(Meshlets, ConesCullNoTriangleThatFacesTheCamera, ()) {
  const IndexedMesh mesh = grid(12, 12);
  const FloatPoints points = hilly_points(mesh.vertex_count, 12, any_between(0, 40) / 10.0,
                                          std::array{0.0, 1e3, 1e6}[any_between(0, 2)]);
  const Meshlets all =
      *build_meshlets(mesh.indices, points, {any_between(3, 40), 126, Effort::fast});
  const std::vector<MeshletBounds> bounds = *bound_meshlets(all, points);
  std::minstd_rand random(any_between(1, 1000));
  const auto any_offset = [&] { return (static_cast<double>(random() % 2001) / 1000) - 1; };
  std::size_t culled = 0;
  for (std::size_t i = 0; i < 20 * bounds.size(); ++i) {
    const MeshletBounds& own = bounds[i / 20];
    const Vector camera = sum(
        widened(i % 2 == 0 ? own.center : own.cone_apex),
        scaled({any_offset(), any_offset(), any_offset()}, std::array{0.01, 1.0, 300.0}[i % 3]));
    culled += is_culled(own, camera) ? 1U : 0U;
    for (const Triangle& t : triangles_in(all, all.meshlets[i / 20])) {
      const Vector a = widened(points[t[0]]);
      const Vector normal = area_normal(a, widened(points[t[1]]), widened(points[t[2]]));
      RC_ASSERT(!is_culled(own, camera) || dot(normal, difference(camera, a)) <= 0);
      const Vector offset = difference(widened(points[t[i % 3]]), widened(own.center));
      RC_ASSERT(std::sqrt(dot(offset, offset)) <= own.radius);
    }
  }
  RC_ASSERT(culled > 0U);
}

TEST(Meshlets, ASquareHasItsOwnSphereAndNormal) {
  const FloatPoints points{{0, 0, 5}, {2, 0, 5}, {2, 2, 5}, {0, 2, 5}};
  const Meshlets front = *build_meshlets(Indices{0, 1, 2, 0, 2, 3}, points);
  const MeshletBounds bounds = bound_meshlets(front, points)->at(0);
  EXPECT_THAT(bounds.center, ::testing::ElementsAre(1, 1, 5));
  EXPECT_NEAR(bounds.radius, std::sqrt(2), 1e-6);
  EXPECT_THAT(bounds.cone_axis_s8, ::testing::ElementsAre(0, 0, 127));
  EXPECT_LT(bounds.cone_cutoff, 1e-3);

  const Meshlets both = *build_meshlets(Indices{0, 1, 2, 0, 2, 1}, points);
  EXPECT_FALSE(is_culled(bound_meshlets(both, points)->at(0), {1, 1, -50}));
}

TEST(Meshlets, AreFullAndTheSameWithAnyExecutorOverManyRegions) {
  const IndexedMesh mesh = grid(270, 270);
  const FloatPoints points = hilly_points(mesh.vertex_count, 270, 1);
  BackwardsExecutor executor;
  const Meshlets all = *build_meshlets(mesh.indices, points, {.effort = Effort::fast});
  EXPECT_TRUE(all == *build_meshlets(mesh.indices, points, {.effort = Effort::fast}, {&executor}));
  EXPECT_TRUE(sorted(triangles_in(all)) == sorted(triangles_of(mesh.indices)));
  // Squares of 8 by 8 vertices would load 0.653 for each triangle.
  EXPECT_LT(static_cast<double>(all.vertices.size()), 0.66 * 2 * 270 * 270);
}

TEST(Meshlets, BadArgumentsAreErrors) {
  const IndexedMesh mesh = grid(4, 4);
  FloatPoints points = hilly_points(mesh.vertex_count, 4, 1);
  for (const MeshletOptions options : {MeshletOptions{2}, {257}, {64, 0}, {64, 513}}) {
    EXPECT_FALSE(build_meshlets(mesh.indices, points, options));
  }
  CountingProgress cancels(1);
  EXPECT_FALSE(build_meshlets(mesh.indices, points, {}, {.progress = &cancels}));
  const Meshlets good = *build_meshlets(mesh.indices, points);
  std::array bad{good, good, good, good};
  bad[0].meshlets[0].vertex_offset = ~0U;
  bad[1].meshlets[0].triangle_count += 2;
  bad[2].triangles[0] = 200;
  bad[3].vertices[0] = 25;
  for (const Meshlets& each : bad) EXPECT_FALSE(bound_meshlets(each, points));
  points[7][1] = NAN;
  EXPECT_THAT(build_meshlets(mesh.indices, points).error().message,
              ::testing::HasSubstr("vertex 7"));
  EXPECT_FALSE(bound_meshlets(good, points));
}

}  // namespace
}  // namespace trilace::test
