#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "support/contexts.h"
#include "support/triangles.h"
#include "trilace/compression_order.h"

namespace trilace::test {
namespace {

/// Of a grid that is `columns` wide, 8 steps apart.
std::vector<float> grid_values(std::size_t vertex_count, std::size_t columns) {
  std::vector<float> values;
  for (std::size_t i = 0; i < vertex_count; ++i) {
    const std::size_t row = i / (columns + 1);
    values.insert(values.end(), {8.0F * static_cast<float>(i % (columns + 1)),
                                 8.0F * static_cast<float>(row), 0});
  }
  return values;
}

RC_GTEST_PROP(CompressionOrder, KeepsEveryTriangleAndItsWinding, ()) {
  const IndexedMesh mesh = any_mesh();
  const std::size_t components = any_between(3, 16);
  std::vector<float> values(mesh.vertex_count * components);
  std::minstd_rand random(any_between(1, 1000));
  const std::uint32_t spread = any_between(1, 300);
  for (float& value : values) value = static_cast<float>(random() % spread);
  const CompressionOrderOptions options{any_between(0, 1) == 1,
                                        static_cast<Effort>(any_between(0, 2))};
  Indices indices = mesh.indices;
  CountingProgress progress;
  RC_ASSERT(order_for_compression(indices, values, components, options, {.progress = &progress})
                .has_value());
  RC_ASSERT(canonical(triangles_of(indices)) == canonical(triangles_of(mesh.indices)));
  RC_ASSERT(progress.done() == indices.size() / 3);
}

TEST(CompressionOrder, ChainsLooseTrianglesThroughSpace) {
  const IndexedMesh mesh = grid(20, 20);
  const std::vector<float> shared = grid_values(mesh.vertex_count, 20);
  std::vector<Triangle> triangles = triangles_of(mesh.indices);
  std::shuffle(triangles.begin(), triangles.end(), std::minstd_rand(1));
  std::vector<float> values;
  Indices indices;
  for (const Triangle& triangle : triangles) {
    for (const std::size_t vertex : triangle) {
      indices.push_back(static_cast<std::uint32_t>(indices.size()));
      values.insert(values.end(), &shared[3 * vertex], &shared[3 * vertex] + 3);
    }
  }
  ASSERT_TRUE(order_for_compression(indices, values, 3, {.weighs_misses = false}));
  double jumps = 0;
  for (std::size_t i = 3; i < indices.size(); i += 3) {
    const float* const from = &values[3 * std::size_t{indices[i - 1]}];
    const float* const to = &values[3 * std::size_t{indices[i]}];
    jumps += std::hypot(from[0] - to[0], from[1] - to[1]);
  }
  // In the given order, the mean is over 80.
  EXPECT_LT(jumps / static_cast<double>(triangles.size()), 24);
}

TEST(CompressionOrder, IsTheSameWithAnyExecutorOverManyPartitions) {
  IndexedMesh mesh = grid(260, 260);
  const std::vector<float> values = grid_values(mesh.vertex_count, 260);
  Indices other = mesh.indices;
  BackwardsExecutor executor;
  ASSERT_TRUE(order_for_compression(mesh.indices, values, 3, {.effort = Effort::fast}));
  ASSERT_TRUE(order_for_compression(other, values, 3, {.effort = Effort::fast}, {&executor}));
  EXPECT_TRUE(mesh.indices == other);
  EXPECT_LT(misses_of(triangles_of(other), 16), other.size() / 4);
}

TEST(CompressionOrder, LeavesTheIndicesAsTheyWereIfItFails) {
  const IndexedMesh mesh = grid(40, 40);
  std::vector<float> values = grid_values(mesh.vertex_count, 40);
  Indices indices = mesh.indices;
  CountingProgress cancels(1);
  EXPECT_FALSE(order_for_compression(indices, values, 3, {}, {.progress = &cancels}));
  EXPECT_FALSE(order_for_compression(indices, values, 2));
  EXPECT_FALSE(order_for_compression(indices, std::span(values).first(30), 3));
  values[7] = NAN;
  EXPECT_THAT(order_for_compression(indices, values, 3).error().message,
              ::testing::HasSubstr("vertex 2"));
  EXPECT_EQ(indices, mesh.indices);
}

}  // namespace
}  // namespace trilace::test
