#include "trilace/strips.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "order/strip_cutting.h"
#include "order/strip_writer.h"
#include "support/contexts.h"
#include "support/triangles.h"
#include "trilace/thread_pool.h"

namespace trilace::test {
namespace {

StripOptions any_strip_options() {
  const std::array sizes{no_cache, 16U, any_between(3, 100)};
  return {.cache_size = sizes[any_between(0, 2)],
          .effort = static_cast<Effort>(any_between(0, 2)),
          .min_strip = any_between(0, 1) * any_between(0, 12),
          .join = static_cast<StripJoin>(any_between(0, 2)),
          .keep_duplicates = any_between(0, 1) == 1,
          .max_strip = any_between(0, 1) * any_between(3, 20),
          .allows_swaps = any_between(0, 3) != 0,
          .cache_kind = static_cast<CacheTarget::Kind>(std::min(any_between(0, 7), 3U))};
}

Strips strips_of(const IndexedMesh& mesh, const StripOptions& options,
                 const Context& context = {}) {
  return *make_strips(mesh.indices, mesh.vertex_count, options, context);
}

std::vector<Indices> separate(const Indices& strips) {
  std::vector<Indices> runs(strips.empty() ? 0 : 1);
  for (const std::uint32_t index : strips) {
    if (index == marker) {
      runs.emplace_back();
    } else {
      runs.back().push_back(index);
    }
  }
  return runs;
}

RC_GTEST_PROP(MakeStrips, DrawsTheSameOrientedTrianglesLessThoseCounted, ()) {
  const IndexedMesh mesh = any_mesh();
  const StripOptions options = any_strip_options();
  CountingProgress progress;
  const Strips strips = strips_of(mesh, options, {.progress = &progress});

  std::vector<Triangle> expected = canonical(triangles_of(mesh.indices));
  RC_ASSERT(progress.done() == expected.size());
  RC_ASSERT(strips.degenerates_removed == std::erase_if(expected, is_degenerate));
  const std::size_t proper = expected.size();
  if (!options.keep_duplicates) {
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  }
  RC_ASSERT(strips.duplicates_removed == proper - expected.size());

  std::vector<Triangle> drawn = decode_strips(strips.indices);
  for (const Triangle& triangle : triangles_of(strips.list)) drawn.push_back(triangle);
  RC_ASSERT(canonical(drawn) == expected);
}

RC_GTEST_PROP(MakeStrips, ObeysTheJoinAndTheLimits, ()) {
  const StripOptions options = any_strip_options();
  const Strips strips = strips_of(any_mesh(), options);
  const std::vector<Indices> runs = separate(strips.indices);
  RC_ASSERT(options.join != StripJoin::degenerate || options.max_strip != 0U || runs.size() <= 1U);
  RC_ASSERT(options.min_strip > 1U || strips.list.empty());
  for (const Indices& run : runs) {
    RC_ASSERT(decode_strips(run).size() >= std::max(1U, options.min_strip));
    RC_ASSERT(options.max_strip == 0U || run.size() <= options.max_strip);
    RC_ASSERT(options.allows_swaps || options.join == StripJoin::degenerate ||
              decode_strips(run).size() + 2 == run.size());
  }
}

/// Tries every start for every piece, and has the plain writer measure each.
std::size_t fewest_indices(const Indices& list, const StripOptions& options) {
  std::vector<std::size_t> best{0};
  for (std::size_t end = 3; end <= list.size(); end += 3) {
    std::size_t least = list.size();
    for (std::size_t start = 0; start < end; start += 3) {
      const std::size_t size = write_strips(std::span(list).subspan(start, end - start)).size();
      if (size > options.max_strip || (!options.allows_swaps && size != ((end - start) / 3) + 2)) {
        continue;
      }
      least = std::min(least, best[start / 3] + size);
    }
    best.push_back(least);
  }
  return best.back();
}

RC_GTEST_PROP(CutStrips, RepeatsTheFewestVerticesThatAnyCutsCan, ()) {
  Indices list{0, 1, 2};
  for (std::uint32_t tip = 3, count = any_between(3, 40); tip < count; ++tip) {
    const Triangle last = triangles_of(list).back();
    const bool turns_right = any_between(0, 1) == 1;
    list.insert(list.end(),
                {turns_right ? last[2] : last[0], turns_right ? last[1] : last[2], tip});
  }
  const StripOptions options{.join = StripJoin::none,
                             .max_strip = any_between(3, 16),
                             .allows_swaps = any_between(0, 1) == 1};
  Indices cut = cut_strips(write_strips(list), options, {});
  RC_ASSERT(canonical(decode_strips(cut)) == canonical(triangles_of(list)));
  std::erase(cut, marker);
  RC_ASSERT(cut.size() == fewest_indices(list, options));
}

TEST(MakeStrips, WastesAtMostOneRestartOnARibbon) {
  const IndexedMesh ribbon = grid(300, 1);
  for (const Effort effort : {Effort::fast, Effort::normal, Effort::best}) {
    for (const std::uint32_t cache_size : {16U, no_cache}) {
      EXPECT_LE(strips_of(ribbon, {cache_size, effort}).indices.size(), 605);
    }
  }
}

TEST(MakeStrips, TradesMissesForIndicesOnAGrid) {
  const IndexedMesh mesh = grid(100, 100);
  const Indices cached = strips_of(mesh, {}).indices;
  EXPECT_LT(cached.size(), 1.25 * 20000);
  EXPECT_LT(misses_of(decode_strips(cached), 16), 0.58 * 20000);
  EXPECT_LT(strips_of(mesh, {.cache_size = no_cache}).indices.size(), 1.03 * 20000);
}

TEST(MakeStrips, SuitsBothVendorsIfPlannedForGpus) {
  const IndexedMesh mesh = grid(100, 100);
  const Indices strips = strips_of(mesh, {.cache_kind = CacheTarget::Kind::gpu}).indices;
  EXPECT_LT(strips.size(), 1.5 * 20000);
  EXPECT_LT(misses_of(decode_strips(strips), nvidia_measured_model), 0.81 * 20000);
  EXPECT_LT(misses_of(decode_strips(strips), amd_measured_model), 0.68 * 20000);
}

TEST(MakeStrips, OrdersTheListForTheCache) {
  const Strips strips = strips_of(grid(60, 60), {.min_strip = 1'000'000});
  EXPECT_TRUE(strips.indices.empty());
  EXPECT_LT(misses_of(triangles_of(strips.list), 16), 0.58 * 7200);
}

TEST(MakeStrips, GivesALargeMeshTheSameStripsOnThreads) {
  const IndexedMesh mesh = grid(190, 190);
  ThreadPool pool(3);
  for (const StripOptions options : {StripOptions{}, StripOptions{no_cache, Effort::fast}}) {
    const Indices serial = strips_of(mesh, options).indices;
    EXPECT_TRUE(serial == strips_of(mesh, options, {.executor = &pool}).indices);
    EXPECT_TRUE(canonical(decode_strips(serial)) == canonical(triangles_of(mesh.indices)));
  }
}

TEST(MakeStrips, StopsWhenCancelled) {
  const IndexedMesh mesh = grid(60, 60);
  for (const std::uint32_t cache_size : {16U, no_cache}) {
    CountingProgress progress(1);
    const auto result =
        make_strips(mesh.indices, mesh.vertex_count, {cache_size}, {.progress = &progress});
    ASSERT_FALSE(result);
    EXPECT_EQ(result.error().kind, ErrorKind::cancelled);
  }
}

TEST(MakeStrips, RefusesBadArguments) {
  EXPECT_FALSE(make_strips(Indices{0, 1, 2, 3}, 4));
  EXPECT_FALSE(make_strips(Indices{0, 1, 4}, 4));
  EXPECT_FALSE(make_strips(Indices{0, 1, 2}, 4, {.cache_size = 2}));
}

}  // namespace
}  // namespace trilace::test
