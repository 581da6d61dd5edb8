#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <memory_resource>
#include <numeric>
#include <random>
#include <set>

#include "order/order_cost.h"
#include "support/contexts.h"
#include "support/triangles.h"
#include "trilace/batches.h"
#include "trilace/thread_pool.h"
#include "trilace/triangle_order.h"
#include "trilace/vertex_cache.h"
#include "trilace/vertex_order.h"

namespace trilace::test {
namespace {

using ::testing::HasSubstr;

OrderOptions any_options() {
  const std::array targets{CacheTarget::gpu(), CacheTarget::nvidia(), CacheTarget::amd(),
                           CacheTarget::fifo(any_between(3, 20)),
                           CacheTarget::fifo(any_between(3, 100))};
  return {targets[any_between(0, 4)], static_cast<Effort>(any_between(0, 2))};
}

std::uint64_t cost_of(const Indices& indices, const CacheTarget& target) {
  const auto triangles = triangles_of(indices);
  const std::uint64_t fifo = misses_of(triangles, target.fifo_size);
  if (target.kind == CacheTarget::Kind::fifo) return fifo;
  if (target.kind == CacheTarget::Kind::gpu) {
    return fifo + misses_of(triangles, 32, 32, 32) + misses_of(triangles, 14, 64, 128);
  }
  if (target.kind == CacheTarget::Kind::amd)
    return misses_of(triangles, {15, 0, 128, Replacement::lru});
  return misses_of(triangles, {42, 32, 32, Replacement::window});
}

Indices ordered(IndexedMesh mesh, const OrderOptions& options, const Context& context = {}) {
  EXPECT_TRUE(order_triangles(mesh.indices, mesh.vertex_count, options, context));
  return mesh.indices;
}

double acmr_of(const Indices& indices, const CacheTarget& target) {
  return 3 * static_cast<double>(cost_of(indices, target)) / static_cast<double>(indices.size());
}

RC_GTEST_PROP(CacheMisses, EqualThoseOfARealQueue, ()) {
  const IndexedMesh mesh = any_mesh();
  const CacheModel model{any_between(3, 40), any_between(0, 1) * any_between(3, 70),
                         any_between(0, 1) * any_between(1, 50)};
  RC_ASSERT(*count_cache_misses(mesh.indices, mesh.vertex_count, model) ==
            misses_of(triangles_of(mesh.indices), model.size, model.batch_vertices,
                      model.batch_triangles));
}

RC_GTEST_PROP(CacheMisses, EqualThoseOfAListOfRecentIndices, ()) {
  IndexedMesh mesh = any_mesh();
  CacheModel model{any_between(3, 50), 0, any_between(0, 1) * any_between(1, 50), Replacement::lru};
  if (any_between(0, 1) == 1) {
    model = {model.size, any_between(0, 1) * any_between(3, 40), model.batch_triangles,
             Replacement::window, any_between(0, 1) == 1};
  }
  const std::uint32_t first = any_between(0, 1) * any_between(65500, 65536);
  for (std::uint32_t& index : mesh.indices) index += first;
  RC_ASSERT(*count_cache_misses(mesh.indices, first + mesh.vertex_count, model) ==
            misses_of(triangles_of(mesh.indices), model));
}

// Vertex shader invocations that an H100 reported.
TEST(CacheMisses, AreThoseThatAnNvidiaGpuCounted) {
  const auto repeated = [](const Indices& pattern, std::size_t size) {
    Indices indices;
    for (std::size_t i = 0; i < size; ++i) indices.push_back(pattern[i % pattern.size()]);
    return *count_cache_misses(indices, 70000, nvidia_measured_model);
  };
  const auto cycle = [&](std::uint32_t length) {
    Indices pattern(length);
    std::iota(pattern.begin(), pattern.end(), 0U);
    return repeated(pattern, 600);
  };
  EXPECT_EQ(repeated({0}, 900), 10);
  EXPECT_EQ(cycle(8), 56);
  EXPECT_EQ(cycle(32), 216);
  EXPECT_EQ(cycle(33), 600);
  EXPECT_EQ(repeated({1, 2, 3, 1, 2, 3 + 32768}, 240), 12);
  EXPECT_EQ(repeated({1, 2, 3, 1, 2, 3 + 65536}, 240), 160);
}

TEST(OrderTriangles, DoesBetterForEachVendorThanForAnyGpu) {
  // Diagonals at random give the mixed valences of a real mesh.
  IndexedMesh mesh = grid(70, 70);
  std::mt19937 random(1);
  for (std::size_t quad = 0; quad < mesh.indices.size(); quad += 6) {
    if (random() % 2 == 0) continue;
    mesh.indices[quad + 2] = mesh.indices[quad + 5];
    mesh.indices[quad + 3] = mesh.indices[quad + 1];
  }
  const Indices usual = ordered(mesh, {});
  for (const CacheTarget target : {CacheTarget::nvidia(), CacheTarget::amd()}) {
    EXPECT_LT(cost_of(ordered(mesh, {target}), target), cost_of(usual, target));
  }
}

RC_GTEST_PROP(CacheMisses, OfATargetAreThoseOfItsModels, ()) {
  const IndexedMesh mesh = any_mesh();
  const CacheTarget target = any_options().cache;
  RC_ASSERT(order_cost({mesh.indices, mesh.vertex_count}, target, {}) ==
            cost_of(mesh.indices, target));
}

RC_GTEST_PROP(OrderTriangles, KeepsEveryTriangleWithItsCornersInOrder, ()) {
  const IndexedMesh mesh = any_mesh();
  RC_ASSERT(sorted(triangles_of(ordered(mesh, any_options()))) ==
            sorted(triangles_of(mesh.indices)));
}

RC_GTEST_PROP(OrderTriangles, IsNeverWorseThanTheGivenOrderOrThanFast, ()) {
  IndexedMesh mesh = any_mesh();
  const OrderOptions options = any_options();
  // Half of the time, the given order is one that is hard to beat.
  if (any_between(0, 1) == 1) mesh.indices = ordered(mesh, {options.cache, Effort::best});
  const std::uint64_t cost = cost_of(ordered(mesh, options), options.cache);
  RC_ASSERT(cost <= cost_of(mesh.indices, options.cache));
  RC_ASSERT(cost <= cost_of(ordered(mesh, {options.cache, Effort::fast}), options.cache));
}

RC_GTEST_PROP(OrderTriangles, ReportsEachTriangleOnce, ()) {
  const IndexedMesh mesh = any_mesh();
  CountingProgress progress;
  ordered(mesh, any_options(), {.progress = &progress});
  RC_ASSERT(progress.done() == mesh.indices.size() / 3);
}

// meshoptimizer reaches 0.627 on this grid, and no order can go below 0.533.
TEST(OrderTriangles, ComesNearTheBoundOnAGridForEachCacheSize) {
  const IndexedMesh mesh = grid(150, 150);
  for (const auto& [size, limit] : {std::pair{8U, 0.72}, {16U, 0.57}, {32U, 0.55}}) {
    const CacheTarget target = CacheTarget::fifo(size);
    EXPECT_LT(acmr_of(ordered(mesh, {target, Effort::fast}), target), limit) << size;
  }
}

TEST(OrderTriangles, GivesALargeMeshOneOrderOnAnyExecutor) {
  const IndexedMesh mesh = grid(260, 260);
  const Indices serial = ordered(mesh, {});
  BackwardsExecutor backwards;
  ThreadPool pool(3);
  EXPECT_TRUE(serial == ordered(mesh, {}, {.executor = &backwards}));
  EXPECT_TRUE(serial == ordered(mesh, {}, {.executor = &pool}));
  EXPECT_TRUE(sorted(triangles_of(serial)) == sorted(triangles_of(mesh.indices)));
  // Pieces that began in the middle of a batch would take this past 0.81.
  EXPECT_LT(acmr_of(serial, CacheTarget::nvidia()), 0.8);
}

// Beam states copy from each other through a log of their last few thousand loads, and two of
// their clocks have 16 bits.
TEST(OrderTriangles, KeepsEveryTriangleOfATangleThatLoadsAllTheTime) {
  std::mt19937 random(1);
  IndexedMesh mesh{Indices(3 * std::size_t{30'000}), 3000};
  for (std::uint32_t& index : mesh.indices) index = static_cast<std::uint32_t>(random() % 3000);
  for (const CacheTarget& target : {CacheTarget::gpu(), CacheTarget::fifo(3)}) {
    EXPECT_TRUE(sorted(triangles_of(ordered(mesh, {target}))) ==
                sorted(triangles_of(mesh.indices)));
  }
}

TEST(OrderTriangles, NeedsNoMemoryForUnusedVertices) {
  IndexedMesh mesh = grid(4, 4);
  for (std::uint32_t& index : mesh.indices) index *= 70'000'000;
  std::vector<std::byte> buffer(100'000);
  std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size(),
                                             std::pmr::null_memory_resource());
  EXPECT_TRUE(order_triangles(mesh.indices, 2'000'000'000, {}, {.memory = &memory}));
}

TEST(OrderTriangles, LeavesTheListAloneWhenCancelled) {
  const IndexedMesh mesh = grid(200, 200);
  Indices indices = mesh.indices;
  CountingProgress progress(2000);
  const auto result = order_triangles(indices, mesh.vertex_count, {}, {.progress = &progress});
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().kind, ErrorKind::cancelled);
  EXPECT_LT(progress.done(), 5000);
  EXPECT_TRUE(indices == mesh.indices);
}

TEST(OrderTriangles, RefusesBadArguments) {
  const auto refusal = [](Indices indices, std::size_t vertex_count, OrderOptions options = {}) {
    const auto result = order_triangles(indices, vertex_count, options);
    return result ? "accepted" : result.error().message;
  };
  EXPECT_THAT(refusal({0, 1}, 3), HasSubstr("multiple of 3"));
  EXPECT_THAT(refusal({0, 1, 3}, 3), HasSubstr("index 3 at position 2"));
  EXPECT_THAT(refusal({0, 1, marker}, 3), HasSubstr("out of range"));
  EXPECT_THAT(refusal({0, 1, 2}, 0), HasSubstr("out of range"));
  EXPECT_THAT(refusal({0, 1, 2}, 3'000'000'000), HasSubstr("more than"));
  EXPECT_THAT(refusal({0, 1, 2}, 3, {CacheTarget::fifo(2)}), HasSubstr("cache size of 2"));
  EXPECT_EQ(refusal({}, 0), "accepted");
}

RC_GTEST_PROP(OrderIntoBatches, KeepsEveryTriangleWithinTheLimit, ()) {
  const IndexedMesh mesh = any_between(0, 3) == 0 ? grid(30, 20) : any_mesh();
  const BatchOptions options{any_between(0, 3) == 0 ? any_between(3, 300) : any_between(3, 40),
                             any_options().effort, any_between(0, 4) == 0};
  Indices indices = mesh.indices;
  const auto sizes = *order_into_batches(indices, mesh.vertex_count, options);
  RC_ASSERT(sorted(triangles_of(indices)) == sorted(triangles_of(mesh.indices)));
  RC_ASSERT(!options.keeps_order || indices == mesh.indices);
  std::span<const std::uint32_t> rest = indices;
  for (const std::size_t size : sizes) {
    RC_ASSERT(size > 0U && 3 * size <= rest.size());
    const auto batch = rest.first(3 * size);
    RC_ASSERT(std::set(batch.begin(), batch.end()).size() <= options.vertices);
    rest = rest.subspan(batch.size());
  }
  RC_ASSERT(rest.empty());
}

TEST(CountFetchedBytes, CountsEachLineOnceUntilAnotherTakesItsPlace) {
  EXPECT_EQ(*count_fetched_bytes(Indices{0, 1, marker, 0, 1}, 2, 32), 64);
  EXPECT_EQ(*count_fetched_bytes(Indices{1}, 2, 40), 128);
  EXPECT_EQ(*count_fetched_bytes(Indices{0, 2047, 0}, 2049, 64), 128);
  EXPECT_EQ(*count_fetched_bytes(Indices{0, 2048, 0}, 2049, 64), 192);
}

RC_GTEST_PROP(OrderVertices, NumbersByFirstUseAcrossDraws, ()) {
  const IndexedMesh mesh = any_mesh();
  Indices given = mesh.indices;
  given.insert(given.begin() + any_between(0, static_cast<std::uint32_t>(given.size())), marker);
  Indices indices = given;
  const std::size_t cut = indices.size() / 2;
  const std::array draws{std::span(indices).first(cut), std::span(indices).subspan(cut)};
  const Indices old_ids = *order_vertices(draws, mesh.vertex_count);

  std::uint32_t next = 0;
  for (std::size_t i = 0; i < given.size(); ++i) {
    RC_ASSERT(given[i] == (indices[i] == marker ? marker : old_ids.at(indices[i])));
    if (indices[i] == next) ++next;
    RC_ASSERT(indices[i] < next || indices[i] == marker);
  }
  RC_ASSERT(old_ids.size() == next);
  RC_ASSERT(std::set(old_ids.begin(), old_ids.end()).size() == next);
}

}  // namespace
}  // namespace trilace::test
