#include "trilace/simplify.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "support/contexts.h"
#include "support/surfaces.h"
#include "support/triangles.h"
#include "trilace/thread_pool.h"

namespace trilace::test {
namespace {

constexpr std::array efforts{Effort::fast, Effort::normal, Effort::best};

Simplified simplified(const PlainSurface& given, const SimplifyOptions& options,
                      const SimplifyHints& hints = {}, const Context& context = {}) {
  return *simplify(given.indices, given.positions, options, hints, context);
}

PlainSurface surface_of(const Simplified& result, const PlainSurface& given) {
  return {result.positions.empty() ? given.positions : result.positions, result.indices};
}

SurfaceError error_of(const Simplified& result) {
  return result.error.value_or(SurfaceError{-1, -1});
}

SimplifyOptions any_simplify_options() {
  return {.goal = {.triangles = any_between(1, 40)},
          .effort = efforts[any_between(0, 2)],
          .keep_vertices = any_between(0, 3) == 0,
          .lock_borders = any_between(0, 5) == 0};
}

/// A bumpy sheet, among triangles at random over its vertices and a few more.
PlainSurface any_surface() {
  PlainSurface surface;
  const double height = 0.02 * any_between(0, 10);
  surface.add_sheet(any_between(1, 5), any_between(1, 5),
                    [&](double u, double v) { return Point3{u, v, height * any_between(0, 3)}; });
  const auto any_coordinate = [] { return static_cast<float>(any_between(0, 4)) / 4; };
  for (std::uint32_t i = any_between(0, 6); i > 0; --i)
    surface.positions.push_back({any_coordinate(), any_coordinate(), any_coordinate()});
  for (std::uint32_t i = 3 * any_between(0, 12); i > 0; --i) {
    surface.indices.push_back(
        any_between(0, static_cast<std::uint32_t>(surface.positions.size()) - 1));
  }
  return surface;
}

RC_GTEST_PROP(Simplify, StatesATrueBoundAndKeepsALimit, ()) {
  const PlainSurface given = any_surface();
  SimplifyOptions options = any_simplify_options();
  if (any_between(0, 1) == 1) options.goal.max_error = 0.003 * any_between(1, 100);
  const Simplified result = simplified(given, options);
  const SurfaceError error = error_of(result);
  RC_ASSERT(sampled_distance(given, surface_of(result, given)) <= error.max + 1e-12);
  RC_ASSERT(error.max <= options.goal.max_error.value_or(10));

  RC_ASSERT(result.indices.size() == 3 * result.triangles.size());
  RC_ASSERT(std::ranges::adjacent_find(result.triangles, std::greater_equal{}) ==
            result.triangles.end());
}

RC_GTEST_PROP(Simplify, KeepsClosedPartsClosedWhereTheyTouch, ()) {
  PlainSurface given;
  for (std::uint32_t i = any_between(1, 4); i > 0; --i) {
    const Point3 at{2.0 * any_between(0, 1), 2.0 * any_between(0, 1), 2.0 * i};
    given.add_cube(any_between(1, 2), [&](const Point3& p) { return minus(p, at); });
  }
  RC_ASSERT(open_edges(surface_of(simplified(given, any_simplify_options()), given)).empty());
}

TEST(Simplify, KeepsASphereAClosedManifoldThatFacesOutward) {
  const PlainSurface given = plain_sphere(8);
  for (const Effort effort : efforts) {
    for (const std::uint64_t goal : {384U, 60U, 12U}) {
      const PlainSurface left = surface_of(simplified(given, {{goal}, effort}), given);
      EXPECT_EQ(left.size(), goal);
      EXPECT_TRUE(is_closed_manifold(left));
      for (std::size_t t = 0; t < left.size(); ++t)
        EXPECT_GT(inner(left.normal(t), left.corner(t, 0)), 0);
    }
  }
  EXPECT_EQ(simplified(given, {{1}}).triangles.size(), 4);
}

TEST(Simplify, KeepsATorusAManifoldAndStatesATightBound) {
  const PlainSurface given = plain_torus(24, 10);
  for (const bool keeps_vertices : {false, true}) {
    const Simplified result = simplified(given, {.goal = {48}, .keep_vertices = keeps_vertices});
    const PlainSurface left = surface_of(result, given);
    EXPECT_EQ(result.positions.empty(), keeps_vertices);
    EXPECT_TRUE(is_closed_manifold(left));
    const double distance = sampled_distance(given, left, 6);
    EXPECT_GE(error_of(result).max, distance);
    EXPECT_LT(error_of(result).max, 1.15 * distance);
  }
}

TEST(Simplify, FindsTheExactCubeInAFineOne) {
  PlainSurface given;
  given.add_cube(8, [](const Point3& p) { return p; });
  for (const Effort effort : efforts) {
    const Simplified result = simplified(given, {{.max_error = 1e-4}, effort});
    EXPECT_EQ(result.triangles.size(), 12);
    for (const auto& position : result.positions)
      EXPECT_THAT(position, testing::Each(testing::AnyOf(1, -1)));
  }
}

TEST(Simplify, StatesTheRmsOfAKnownGap) {
  // A pyramid of height 0.01 over a locked square: the height's mean square is a sixth of that's
  // square.
  const PlainSurface given{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0.5F, 0.5F, 0.01F}},
                           {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4}};
  const SurfaceError error = error_of(simplified(given, {.goal = {2}, .lock_borders = true}));
  EXPECT_NEAR(error.rms, 0.01 / std::sqrt(6), 3e-4);
  EXPECT_NEAR(error.max, 0.0102, 2.1e-4);
}

TEST(Simplify, FitsCloserWithMoreEffortAndTurnsNothingOver) {
  const PlainSurface given = plain_hills(40);
  double last = 1;
  for (const Effort effort : efforts) {
    const Simplified result = simplified(given, {{.ratio = 0.05}, effort});
    const PlainSurface left = surface_of(result, given);
    for (std::size_t t = 0; t < left.size(); ++t) EXPECT_GT(left.normal(t)[2], 0);
    EXPECT_LT(error_of(result).rms, std::exchange(last, error_of(result).rms));
  }
}

TEST(Simplify, MakesNoOverhangInRoughTerraces) {
  PlainSurface given;
  given.add_sheet(50, 50, [](double u, double v) {
    return Point3{u, v,
                  (std::floor(4 * std::sin(7 * u) * std::cos(5 * v)) / 16) +
                      (std::sin(4e4 * u * (v + 1)) / 100)};
  });
  for (const Effort effort : efforts) {
    const PlainSurface left = surface_of(simplified(given, {{.ratio = 0.06}, effort}), given);
    EXPECT_LE(left.size(), 300);
    for (std::size_t t = 0; t < left.size(); ++t) EXPECT_GT(left.normal(t)[2], 0);
  }
}

TEST(Simplify, KeepsALimitOnAFineCone) {
  constexpr std::uint32_t count = 4000;
  PlainSurface given{{{0, 0, 0.3F}}, {}};
  for (std::uint32_t i = 0; i < count; ++i) {
    const double angle = i * 2 * std::numbers::pi / count;
    given.positions.push_back(
        {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle)), 0});
    given.indices.insert(given.indices.end(), {0, 1 + i, 1 + ((i + 1) % count)});
  }
  EXPECT_LT(simplified(given, {{.max_error = 0.01}}).triangles.size(), 50);
}

TEST(Simplify, UsesMostOfALimitOnTheError) {
  const PlainSurface given = plain_hills(30);
  const Simplified by_count = simplified(given, {{200}});
  const Simplified by_error = simplified(given, {{.max_error = error_of(by_count).max}});
  EXPECT_LT(by_error.triangles.size(), 240);
  EXPECT_LE(sampled_distance(given, surface_of(by_error, given), 2), error_of(by_count).max);
}

TEST(Simplify, LeavesLockedBordersAndVertices) {
  const PlainSurface given = plain_hills(16);
  std::vector<std::uint8_t> locked(given.positions.size());
  locked[140] = 1;
  const Simplified result =
      simplified(given, {.goal = {80}, .lock_borders = true}, {.locked = locked});
  EXPECT_EQ(result.triangles.size(), 80);
  EXPECT_EQ(open_edges(surface_of(result, given)), open_edges(given));
  EXPECT_THAT(result.positions, testing::Contains(given.positions[140]));
}

TEST(Simplify, RemovesSpecksWholeBeforeItSpoilsTheRest) {
  PlainSurface given = plain_sphere(6);
  for (int i = 0; i < 60; ++i) {
    given.add_cube(1, [&](const Point3& p) {
      return Point3{1.01 + (p[0] / 2000), (i / 600.0) + (p[1] / 2000), p[2] / 2000};
    });
  }
  const Simplified result = simplified(given, {{432}});
  EXPECT_EQ(result.triangles.size(), 432);
  EXPECT_EQ(result.triangles.back(), 431);
}

// The UVs are bent, and jump by 10 at the middle, so a flat sheet needs triangles only for them.
TEST(Simplify, KeepsUvsAndTheirSeamsInPlace) {
  PlainSurface given;
  std::vector<std::array<float, 2>> uvs;
  for (const double half : {0, 1}) {
    given.add_sheet(10, 20, [&](double u, double v) {
      uvs.push_back({static_cast<float>((10 * half) + u), static_cast<float>(v * v)});
      return Point3{half + u, v, 0};
    });
  }
  const std::array attributes{VertexAttribute{VertexAttribute::Kind::uv, uvs[0].data()}};
  const Simplified result = simplified(given, {{60}}, {attributes});
  for (std::size_t t = 0; t < result.triangles.size(); ++t) {
    Point3 center{};
    std::array<double, 2> uv{};
    for (const std::uint32_t vertex : std::span(result.indices).subspan(3 * t, 3)) {
      const VertexSource& source = result.sources[vertex];
      for (std::size_t i = 0; i < 2; ++i) {
        center[i] += result.positions[vertex][i] / 3;
        for (std::size_t k = 0; k < 3; ++k)
          uv[i] += source.weights[k] * uvs[source.vertices[k]][i] / 3;
      }
    }
    EXPECT_NEAR(uv[0], center[0] < 1 ? center[0] : center[0] + 9, 0.01);
    EXPECT_NEAR(uv[1], center[1] * center[1], 0.02);
  }
}

TEST(Simplify, KeepsTheBorderBetweenMaterials) {
  PlainSurface given;
  given.add_sheet(16, 16, [](double u, double v) { return Point3{u, v, 0}; });
  std::vector<std::uint32_t> materials;
  materials.reserve(given.size());
  for (std::size_t t = 0; t < given.size(); ++t)
    materials.push_back(given.corner(t, 0)[0] < 0.25 && given.corner(t, 0)[1] < 0.5 ? 1 : 0);
  const Simplified result = simplified(given, {{16}}, {.materials = materials});
  double area = 0;
  for (std::size_t t = 0; t < result.triangles.size(); ++t)
    area += materials[result.triangles[t]] * surface_of(result, given).normal(t)[2] / 2;
  EXPECT_NEAR(area, 0.125, 1e-5);
}

TEST(Simplify, ReachesItsGoalOnAFanAndABook) {
  constexpr std::uint32_t count = 600;
  PlainSurface fan{{{0, 0, 0}, {0, 0, 1}}, {}};
  PlainSurface book = fan;
  for (std::uint32_t i = 0; i < count; ++i) {
    const float angle = static_cast<float>(i) * 2 * std::numbers::pi_v<float> / count;
    fan.positions.push_back({std::cos(angle), std::sin(angle), 0.5F});
    fan.indices.insert(fan.indices.end(), {0, 2 + i, 2 + ((i + 1) % count)});
    book.indices.insert(book.indices.end(), {i % 2, 1 - (i % 2), 2 + i});
  }
  book.positions = fan.positions;
  for (const PlainSurface& given : {fan, book})
    EXPECT_EQ(simplified(given, {{30}}).triangles.size(), 30);
}

TEST(Simplify, ReturnsAMeshThatMeetsTheGoalAsItIs) {
  const PlainSurface given = plain_hills(4);
  const Simplified result = simplified(given, {{.ratio = 1}});
  EXPECT_EQ(result.indices, given.indices);
  EXPECT_EQ(result.positions, given.positions);
  EXPECT_EQ(error_of(result).max, 0);
  EXPECT_TRUE(simplified({}, {{1}}).indices.empty());
  EXPECT_FALSE(simplified(given, {.goal = {8}, .measures_error = false}).error);
}

TEST(SimplifyLevels, AreEachWhatOneCallGivesOnAnyThreads) {
  const PlainSurface given = plain_torus(70, 30);
  const std::array<SimplifyGoal, 3> goals{{{.ratio = 0.5}, {300}, {.max_error = 0.05}}};
  ThreadPool pool(3);
  CountingProgress progress;
  MeteredMemory memory;
  const auto levels =
      simplify_levels(given.indices, given.positions, goals, {}, {}, {&pool, &memory, &progress});
  ASSERT_TRUE(levels);
  EXPECT_EQ(progress.done(), 3 * given.size());
  EXPECT_GT(memory.total, 100 * given.size());
  for (std::size_t i = 0; i < goals.size(); ++i) {
    const Simplified alone = simplified(given, {goals[i]});
    EXPECT_EQ((*levels)[i].indices, alone.indices);
    EXPECT_EQ((*levels)[i].positions, alone.positions);
    EXPECT_EQ(error_of((*levels)[i]).max, error_of(alone).max);
  }
}

TEST(Simplify, StopsWhenCancelled) {
  const PlainSurface given = plain_hills(80);
  CountingProgress progress(1);
  const auto result = simplify(given.indices, given.positions, {{10}}, {}, {.progress = &progress});
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().kind, ErrorKind::cancelled);
}

TEST(Simplify, RefusesBadArguments) {
  PlainSurface given = plain_hills(2);
  const auto is_refused = [&](const SimplifyOptions& options, const SimplifyHints& hints = {}) {
    return !simplify(given.indices, given.positions, options, hints);
  };
  EXPECT_FALSE(is_refused({{4}}));
  for (const SimplifyGoal goal :
       {SimplifyGoal{}, {0}, {.ratio = 0}, {.ratio = 1.5}, {.max_error = 0}, {.max_error = NAN}}) {
    EXPECT_TRUE(is_refused({goal}));
  }
  EXPECT_TRUE(is_refused({{4}}, {.attributes = std::array{VertexAttribute{}}}));
  EXPECT_TRUE(is_refused({{4}}, {.materials = std::array{1U}}));
  EXPECT_TRUE(is_refused({{4}}, {.locked = std::array<std::uint8_t, 1>{}}));
  given.positions[4][1] = NAN;
  EXPECT_TRUE(is_refused({{4}}));
  given.indices[0] = 9;
  EXPECT_TRUE(is_refused({{4}}));
}

}  // namespace
}  // namespace trilace::test
