#include "trilace/overdraw.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "support/triangles.h"

namespace trilace::test {
namespace {

struct Shape {
  Indices indices;
  std::vector<FloatPosition> positions;

  /// A unit square of many triangles that faces +z.
  void add_sheet(std::uint32_t side, float x, float z) {
    for (const std::uint32_t index : grid(side, side).indices) {
      indices.push_back(static_cast<std::uint32_t>(positions.size()) + index);
    }
    const auto along = [&](std::uint32_t i) {
      return static_cast<float>(i) / static_cast<float>(side);
    };
    for (std::uint32_t i = 0; i < (side + 1) * (side + 1); ++i) {
      positions.push_back({x + along(i % (side + 1)), along(i / (side + 1)), z});
    }
  }

  Overdraw overdraw() const { return *measure_overdraw(indices, positions); }
};

TEST(MeasureOverdraw, ShadesEachPixelOfASheetOnce) {
  for (const std::uint32_t side : {1U, 7U, 300U}) {
    Shape shape;
    shape.add_sheet(side, 0, 0);
    EXPECT_EQ(shape.overdraw().pixels_covered, 256 * 256);
    EXPECT_EQ(shape.overdraw().pixels_shaded, 256 * 256);
  }
}

TEST(MeasureOverdraw, CountsOnlyWhatIsDrawnOverAFartherFrontFace) {
  Shape shape;
  shape.add_sheet(3, 0, 0);
  shape.add_sheet(5, 1, 0);
  shape.add_sheet(4, 0.5, 1);
  EXPECT_DOUBLE_EQ(shape.overdraw().ratio(), 1.5);
  // That turns every triangle to face -z, from where the last is now the farther.
  for (std::size_t i = 0; i < shape.indices.size(); i += 3) {
    std::swap(shape.indices[i], shape.indices[i + 1]);
  }
  EXPECT_DOUBLE_EQ(shape.overdraw().ratio(), 1);
}

TEST(OrderForOverdraw, DrawsTheNearerOfParallelSheetsFirst) {
  Shape shape;
  for (const float z : {0.0F, 0.1F, 0.2F}) shape.add_sheet(20, 0, z);
  ASSERT_DOUBLE_EQ(shape.overdraw().ratio(), 3);
  ASSERT_TRUE(order_for_overdraw(shape.indices, shape.positions, {CacheTarget::fifo(16), 1.05}));
  EXPECT_LT(shape.overdraw().ratio(), 1.1);
}

TEST(OrderForOverdraw, LeavesAloneAListThatHidesNothing) {
  Shape shape;
  shape.add_sheet(20, 0, 0);
  const Indices given = shape.indices;
  ASSERT_TRUE(order_for_overdraw(shape.indices, shape.positions, {.miss_factor = 3}));
  EXPECT_EQ(shape.indices, given);
}

RC_GTEST_PROP(OrderForOverdraw, KeepsEveryTriangleWithinTheBudget, ()) {
  IndexedMesh mesh = any_mesh();
  std::mt19937 random(any_between(0, 1000));
  const std::array scales{0.0F, 1e-42F, 1.0F, 1.0F, 1.0F, 3e37F};
  const float scale = scales[any_between(0, 5)];
  std::vector<FloatPosition> positions(mesh.vertex_count);
  for (FloatPosition& position : positions) {
    for (float& x : position) x = (static_cast<float>(random() % 21) - 10) * scale;
  }
  const OverdrawOptions options{
      any_between(0, 1) == 0 ? CacheTarget::fifo(16) : CacheTarget::nvidia(),
      1 + (any_between(0, 30) / 100.0)};
  // The budget is for vertices that will be numbered by first use.
  CacheModel nvidia = nvidia_measured_model;
  nvidia.compares_16_bits = false;
  const auto misses = [&](const Indices& indices) {
    const bool is_fifo = options.cache.kind == CacheTarget::Kind::fifo;
    const std::vector<Triangle> triangles = triangles_of(indices);
    return static_cast<double>(is_fifo ? misses_of(triangles, 16) : misses_of(triangles, nvidia));
  };
  RC_ASSERT(
      order_triangles(mesh.indices, mesh.vertex_count, {options.cache, Effort::fast}).has_value());
  Indices indices = mesh.indices;
  RC_ASSERT(order_for_overdraw(indices, positions, options).has_value());
  RC_ASSERT(sorted(triangles_of(indices)) == sorted(triangles_of(mesh.indices)));
  RC_ASSERT(misses(indices) <= options.miss_factor * misses(mesh.indices));
}

TEST(OrderForOverdraw, PaysNoHeedToVerticesThatAreNotInUse) {
  Shape shape;
  for (const float z : {0.0F, 0.1F, 0.2F}) shape.add_sheet(20, 0, z);
  Shape padded = shape;
  padded.positions.push_back({NAN, 1e30F, 0});
  for (Shape* const each : {&shape, &padded}) {
    ASSERT_TRUE(order_for_overdraw(each->indices, each->positions, {.miss_factor = 1.5}));
  }
  EXPECT_EQ(padded.indices, shape.indices);
  EXPECT_LT(padded.overdraw().ratio(), 1.2);
}

TEST(OrderForOverdraw, RefusesBadArguments) {
  Shape shape;
  shape.add_sheet(1, 0, 0);
  EXPECT_FALSE(order_for_overdraw(shape.indices, shape.positions, {.miss_factor = 0.9}));
  EXPECT_FALSE(order_for_overdraw(shape.indices, std::span(shape.positions).first(3)));
  shape.positions[2][1] = NAN;
  EXPECT_FALSE(order_for_overdraw(shape.indices, shape.positions));
  EXPECT_FALSE(measure_overdraw(shape.indices, shape.positions));
}

}  // namespace
}  // namespace trilace::test
