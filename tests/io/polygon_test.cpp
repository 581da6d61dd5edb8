#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "io/files.h"

namespace trilace {
namespace {

using Outline = std::vector<std::array<long, 2>>;

// As one OBJ face in the plane across `axis`.
LoadedMesh triangulate(const Outline& outline, std::size_t axis = 2) {
  std::string text;
  std::string face = "f";
  for (std::size_t i = 0; i < outline.size(); ++i) {
    std::array<long, 3> p{};
    p[(axis + 1) % 3] = outline[i][0];
    p[(axis + 2) % 3] = outline[i][1];
    text += "v " + std::to_string(p[0]) + ' ' + std::to_string(p[1]) + ' ' + std::to_string(p[2]) +
            '\n';
    face += ' ' + std::to_string(i + 1);
  }
  return must_parse("polygon.obj", text + face + '\n');
}

// Overlapping or flipped triangles would add up to more than the outline's area.
void expect_exact_cover(const Outline& outline, std::size_t axis = 2) {
  long twice_area = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const auto& next = outline[(i + 1) % outline.size()];
    twice_area += (outline[i][0] * next[1]) - (outline[i][1] * next[0]);
  }
  const double area = std::abs(static_cast<double>(twice_area)) / 2;
  const LoadedMesh loaded = triangulate(outline, axis);
  EXPECT_EQ(count_triangles(loaded.mesh), outline.size() - 2);
  EXPECT_NEAR(measure(loaded.mesh).area, area, area * 1e-11);
  EXPECT_THAT(loaded.warnings, testing::IsEmpty());
}

std::array<long, 2> polar(double radius, double turns) {
  const double angle = 2 * std::numbers::pi * turns;
  return {std::lround(radius * std::cos(angle)), std::lround(radius * std::sin(angle))};
}

TEST(Polygons, ConvexOnesAreFannedFromTheFirstCorner) {
  EXPECT_THAT(corners_of(triangulate({{0, 0}, {2, 0}, {3, 2}, {1, 3}, {-1, 2}}).mesh),
              testing::ElementsAre(0, 1, 2, 0, 2, 3, 0, 3, 4));
}

TEST(Polygons, RandomOnesWithCollinearAndRepeatedCornersAreCoveredExactly) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    // Two ragged edges on a small grid, one above the other.
    const long width = 2 + static_cast<long>(random() % 12);
    Outline outline;
    for (long x = 0; x < 2 * width; ++x) {
      const long height = 1 + static_cast<long>(random() % 4);
      outline.push_back({x < width ? x : (2 * width) - 1 - x, x < width ? -height : height});
      if (random() % 10 == 0) outline.push_back(outline.back());
    }
    std::ranges::rotate(outline, outline.begin() + static_cast<long>(random() % outline.size()));
    if (round % 2 == 0) std::ranges::reverse(outline);
    SCOPED_TRACE(testing::PrintToString(outline));
    expect_exact_cover(outline, random() % 3);
  }
}

TEST(Polygons, DartsAndBridgedHolesAreCoveredFromAnyFirstCorner) {
  for (Outline outline :
       {Outline{{0, 0}, {4, 2}, {0, 4}, {1, 2}},
        Outline{{0, 0}, {9, 0}, {9, 9}, {0, 9}, {0, 0}, {3, 3}, {3, 6}, {6, 6}, {6, 3}, {3, 3}}}) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      std::ranges::rotate(outline, outline.begin() + 1);
      expect_exact_cover(outline);
    }
  }
}

TEST(Polygons, HugeCombsStarsAndSpiralsAreCoveredExactly) {
  constexpr long count = 100'000;
  Outline comb{{count, -5}, {0, -5}};
  Outline star;
  Outline spiral(count);
  for (long i = 0; i < count; ++i) {
    const double share = static_cast<double>(i) / count;
    comb.push_back({i, i % 2 == 0 ? 0 : 1000});
    star.push_back(polar(i % 2 == 0 ? 1e7 : 5e6, share));
    const double turns = 40 * std::min(share, 1 - share);
    spiral[static_cast<std::size_t>(i)] = polar(1e6 * (turns + (i < count / 2 ? 1.5 : 1)), turns);
  }
  for (const Outline& outline : {comb, star, spiral}) expect_exact_cover(outline);
}

TEST(Polygons, ATangledOneKeepsItsBorderAndIsReported) {
  std::mt19937 random(1);
  Outline scribble(20'000);
  for (auto& point : scribble) {
    point = {static_cast<long>(random() % 100000), static_cast<long>(random() % 100000)};
  }
  const LoadedMesh loaded = triangulate(scribble);
  EXPECT_THAT(loaded.warnings, testing::ElementsAre(testing::HasSubstr("tangled")));

  const std::vector<std::uint32_t> corners = corners_of(loaded.mesh);
  ASSERT_EQ(corners.size(), 3 * (scribble.size() - 2));
  std::size_t border_edges = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const std::uint32_t next = corners[i % 3 == 2 ? i - 2 : i + 1];
    if (next == (corners[i] + 1) % scribble.size()) ++border_edges;
  }
  EXPECT_EQ(border_edges, scribble.size());
}

}  // namespace
}  // namespace trilace
