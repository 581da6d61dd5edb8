#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <memory_resource>
#include <thread>

#include "c/counting_allocator.h"
#include "support/triangles.h"
#include "trilace/strips.h"
#include "trilace/trilace.h"

namespace trilace::test {
namespace {

using Shorts = std::vector<std::uint16_t>;

Shorts narrowed(const Indices& indices) { return {indices.begin(), indices.end()}; }

RC_GTEST_PROP(CInterface, OrdersAsTheLibraryDoesAtBothWidths, ()) {
  const IndexedMesh mesh = any_mesh();
  const std::array<std::pair<int, CacheTarget>, 4> caches{
      {{TRILACE_CACHE_DEFAULT, CacheTarget::gpu()},
       {TRILACE_CACHE_NVIDIA, CacheTarget::nvidia()},
       {TRILACE_CACHE_AMD, CacheTarget::amd()},
       {9, CacheTarget::fifo(9)}}};
  const std::array efforts{Effort::normal, Effort::fast, Effort::best};
  const auto [cache, target] = caches[any_between(0, 3)];
  const std::uint32_t effort = any_between(0, 2);
  const trilace_order_options options{cache, static_cast<int>(effort)};
  Indices expected = mesh.indices;
  RC_ASSERT(order_triangles(expected, mesh.vertex_count, {target, efforts[effort]}).has_value());

  Indices wide = mesh.indices;
  Shorts narrow = narrowed(wide);
  trilace_context context = {};
  context.threads = 2;
  RC_ASSERT(trilace_order_triangles32(wide.data(), wide.size(), mesh.vertex_count, &options,
                                      &context) == TRILACE_OK);
  RC_ASSERT(trilace_order_triangles16(narrow.data(), narrow.size(), mesh.vertex_count, &options,
                                      nullptr) == TRILACE_OK);
  RC_ASSERT(wide == expected);
  RC_ASSERT(narrow == narrowed(expected));

  std::uint64_t misses = 0;
  RC_ASSERT(trilace_count_cache_misses16(narrow.data(), narrow.size(), mesh.vertex_count,
                                         TRILACE_CACHE_AMD, &misses, nullptr) == TRILACE_OK);
  RC_ASSERT(misses == misses_of(triangles_of(expected), {15, 0, 128, Replacement::lru}));
}

RC_GTEST_PROP(CInterface, StripsFitTheBoundAndRenumber, ()) {
  const IndexedMesh mesh = any_mesh();
  const Shorts list = narrowed(mesh.indices);
  const trilace_strip_options options{TRILACE_CACHE_NONE,
                                      TRILACE_EFFORT_FAST,
                                      static_cast<int>(any_between(0, 2)),
                                      any_between(0, 4),
                                      any_between(0, 1) * 9,
                                      1,
                                      0};
  Shorts output(trilace_strip_bound(list.size()));
  trilace_strip_counts counts;
  RC_ASSERT(trilace_make_strips16(output.data(), output.size(), &counts, list.data(), list.size(),
                                  mesh.vertex_count, &options, nullptr) == TRILACE_OK);
  output.resize(counts.strip_indices + counts.list_indices);

  Indices old_ids(mesh.vertex_count);
  std::size_t used = 0;
  RC_ASSERT(trilace_order_vertices16(output.data(), output.size(), mesh.vertex_count,
                                     old_ids.data(), &used, nullptr) == TRILACE_OK);
  old_ids.resize(used);
  Indices restored;
  for (const std::uint16_t index : output) {
    restored.push_back(index == 0xFFFF ? marker : old_ids.at(index));
  }
  std::vector<Triangle> drawn = decode_strips(std::span(restored).first(counts.strip_indices));
  for (const Triangle& t : triangles_of(std::span(restored).last(counts.list_indices))) {
    drawn.push_back(t);
  }
  std::vector<Triangle> expected = canonical(triangles_of(mesh.indices));
  RC_ASSERT(counts.degenerates_removed == std::erase_if(expected, is_degenerate));
  RC_ASSERT(canonical(drawn) == expected);
}

TEST(CInterface, CutsOverdrawInAnInterleavedBuffer) {
  // Two triangles that face +z, the farther first, with a fourth float in each vertex.
  const std::array<float, 24> vertices{0, 0, 0, 7, 9, 0, 0, 7, 0, 9, 0, 7,
                                       0, 0, 1, 7, 9, 0, 1, 7, 0, 9, 1, 7};
  Indices indices{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 3, 4, 5};
  ASSERT_EQ(trilace_order_for_overdraw32(indices.data(), indices.size(), vertices.data(), 6, 16, 16,
                                         1, nullptr),
            TRILACE_OK);
  EXPECT_EQ(indices[0], 3);
}

TEST(CInterface, SaysWhatIsWrongAndChangesNothing) {
  Shorts list{0, 1, 65535};
  Shorts output{7, 7, 7};
  trilace_context context = {};
  trilace_strip_counts counts;
  EXPECT_EQ(trilace_order_triangles16(list.data(), 3, 3, nullptr, &context),
            TRILACE_INVALID_ARGUMENT);
  EXPECT_THAT(context.message, ::testing::HasSubstr("index 65535"));
  EXPECT_EQ(trilace_order_triangles16(nullptr, 3, 3, nullptr, nullptr), TRILACE_INVALID_ARGUMENT);
  EXPECT_EQ(trilace_order_triangles16(list.data(), ~std::size_t{0}, 3, nullptr, nullptr),
            TRILACE_TOO_LARGE);
  EXPECT_EQ(
      trilace_make_strips16(output.data(), 3, &counts, list.data(), 3, 65536, nullptr, &context),
      TRILACE_TOO_LARGE);
  EXPECT_THAT(context.message, ::testing::HasSubstr("restart marker"));

  trilace_strip_options stitched = {};
  stitched.join = TRILACE_JOIN_DEGENERATE;
  EXPECT_EQ(
      trilace_make_strips16(output.data(), 2, &counts, list.data(), 3, 65536, &stitched, &context),
      TRILACE_TOO_LARGE);
  EXPECT_EQ(counts.strip_indices, 3);
  EXPECT_EQ(output, (Shorts{7, 7, 7}));
  EXPECT_EQ(
      trilace_make_strips16(output.data(), 3, &counts, list.data(), 3, 65536, &stitched, &context),
      TRILACE_OK);
  EXPECT_STREQ(context.message, "");
}

TEST(CInterface, ReportsCancellingAndRunningOutOfMemory) {
  const IndexedMesh mesh = grid(50, 50);
  Indices indices = mesh.indices;
  trilace_context context = {};
  context.progress = [](void*, std::size_t) { return 0; };
  EXPECT_EQ(trilace_order_triangles32(indices.data(), indices.size(), mesh.vertex_count, nullptr,
                                      &context),
            TRILACE_CANCELLED);

  context = {};
  context.threads = 2;
  std::pmr::memory_resource* const usual =
      std::pmr::set_default_resource(std::pmr::null_memory_resource());
  const trilace_status status = trilace_order_triangles32(indices.data(), indices.size(),
                                                          mesh.vertex_count, nullptr, &context);
  std::pmr::set_default_resource(usual);
  EXPECT_EQ(status, TRILACE_OUT_OF_MEMORY);
  EXPECT_TRUE(indices == mesh.indices);
}

trilace_status order_in(trilace_context* context, Indices& indices) {
  return trilace_order_triangles32(indices.data(), indices.size(), std::size_t{51} * 51, nullptr,
                                   context);
}

TEST(CInterface, UsesTheCallersExecutorAndAllocator) {
  const Indices given = grid(50, 50).indices;
  Indices expected = given;
  ASSERT_EQ(order_in(nullptr, expected), TRILACE_OK);

  CountingAllocator memory;
  std::size_t tasks = 0;
  trilace_context context = {};
  context.allocator = memory.functions();
  context.executor = {[](void* user, size_t count, void (*task)(void*, size_t), void* job) {
                        *static_cast<std::size_t*>(user) += count;
                        while (count > 0) task(job, --count);
                      },
                      &tasks};
  Indices indices = given;
  ASSERT_EQ(order_in(&context, indices), TRILACE_OK);
  EXPECT_TRUE(indices == expected);
  EXPECT_GT(tasks, 0U);

  // Whichever allocation fails, inside a task or not, nothing is changed or leaked.
  const std::size_t needed = memory.calls;
  ASSERT_GT(needed, 0U);
  for (std::size_t allowed = 0; allowed < needed; allowed += 1 + (needed / 8)) {
    memory.calls = 0;
    memory.most_calls = allowed;
    indices = given;
    EXPECT_EQ(order_in(&context, indices), TRILACE_OUT_OF_MEMORY);
    EXPECT_TRUE(indices == given);
    EXPECT_EQ(memory.bytes, 0U);
  }
  context.allocator.deallocate = nullptr;
  EXPECT_EQ(order_in(&context, indices), TRILACE_INVALID_ARGUMENT);
}

TEST(CInterface, CopiesOfACreatedContextShareItsPool) {
  Indices expected = grid(50, 50).indices;
  std::array lists{expected, expected};
  ASSERT_EQ(order_in(nullptr, expected), TRILACE_OK);
  trilace_context* const context = trilace_create_context(2);
  ASSERT_NE(context->executor.run, nullptr);
  trilace_context copy = *context;
  std::thread other([&] { EXPECT_EQ(order_in(&copy, lists[0]), TRILACE_OK); });
  EXPECT_EQ(order_in(context, lists[1]), TRILACE_OK);
  other.join();
  trilace_destroy_context(context);
  EXPECT_TRUE(lists[0] == expected && lists[1] == expected);
}

}  // namespace
}  // namespace trilace::test
