#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <memory>

#include "NvTriStrip.h"
#include "support/triangles.h"

namespace trilace::test {
namespace {

/// Owns a result as callers do: one delete[] of the array frees it all.
struct Groups {
  std::unique_ptr<PrimitiveGroup[]> array;
  unsigned short count = 0;
  bool is_valid = false;

  Indices indices(std::size_t i) const {
    return {array[i].indices, array[i].indices + array[i].numIndices};
  }

  std::string types() const {
    std::string letters;
    for (std::size_t i = 0; i < count; ++i) letters += array[i].type == PT_STRIP ? 'S' : 'L';
    return letters;
  }

  std::vector<Triangle> drawn(std::uint32_t restart = marker) const {
    std::vector<Triangle> triangles;
    for (std::size_t i = 0; i < count; ++i) {
      Indices own = indices(i);
      if (array[i].type == PT_STRIP) std::ranges::replace(own, restart, marker);
      for (const Triangle& t : array[i].type == PT_STRIP ? decode_strips(own) : triangles_of(own)) {
        triangles.push_back(t);
      }
    }
    return triangles;
  }
};

Groups generate(const Indices& indices) {
  const std::vector<unsigned short> input(indices.begin(), indices.end());
  Groups groups;
  PrimitiveGroup* array = nullptr;
  groups.is_valid = GenerateStrips(input.data(), static_cast<unsigned>(input.size()), &array,
                                   &groups.count, true);
  groups.array.reset(array);
  return groups;
}

Groups remap(const Groups& groups) {
  PrimitiveGroup* array = nullptr;
  RemapIndices(groups.array.get(), groups.count, 65535, &array);
  return {std::unique_ptr<PrimitiveGroup[]>(array), groups.count, true};
}

/// Each test starts from the settings that the last one left, and the first from the library's own.
class NvTriStrip : public ::testing::Test {
 public:
  ~NvTriStrip() override {
    SetCacheSize(CACHESIZE_GEFORCE1_2);
    SetStitchStrips(true);
    SetMinStripSize(0);
    SetListsOnly(false);
    DisableRestart();
  }

  /// A ribbon of 40 triangles, and a lone one.
  static Indices two_parts() {
    Indices indices = grid(20, 1).indices;
    indices.insert(indices.end(), {100, 101, 102});
    return indices;
  }
};

RC_GTEST_FIXTURE_PROP(NvTriStrip, DrawsTheInputAtEverySettingAndRemapsInPlace, ()) {
  const IndexedMesh mesh = any_mesh();
  const bool lists_only = any_between(0, 3) == 0;
  const std::uint32_t restart = any_between(0, 1) == 0 ? 0xFFFF : marker;
  SetCacheSize(std::array{0U, 16U, 24U, 4096U, ~0U}[any_between(0, 4)]);
  SetStitchStrips(any_between(0, 1) == 1);
  SetMinStripSize(any_between(0, 5));
  SetListsOnly(lists_only);
  if (restart != marker) EnableRestart(0xFFFFFFFF);

  const Groups groups = generate(mesh.indices);
  std::vector<Triangle> expected = canonical(triangles_of(mesh.indices));
  std::erase_if(expected, is_degenerate);
  if (!lists_only) expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  RC_ASSERT(groups.is_valid);
  RC_ASSERT(canonical(groups.drawn(restart)) == expected);

  const Groups remapped = remap(groups);
  RC_ASSERT(remapped.types() == groups.types());
  Indices old_ids;
  for (std::size_t g = 0; g < groups.count; ++g) {
    Indices restored = remapped.indices(g);
    for (std::size_t i = 0; i < restored.size(); ++i) {
      if (restored[i] == old_ids.size()) old_ids.push_back(groups.indices(g).at(i));
      if (restored[i] != restart) restored[i] = old_ids.at(restored[i]);
    }
    RC_ASSERT(restored == groups.indices(g));
  }
}

TEST_F(NvTriStrip, EachSettingGivesItsGroups) {
  EXPECT_EQ(generate(two_parts()).types(), "S");
  SetMinStripSize(2);
  EXPECT_EQ(generate(two_parts()).types(), "SL");
  SetMinStripSize(100);
  EXPECT_EQ(generate(two_parts()).types(), "L");
  SetMinStripSize(0);
  SetStitchStrips(false);
  EXPECT_EQ(generate({0, 1, 2, 3, 4, 5}).types(), "SS");
  EnableRestart(0x10009);
  EXPECT_EQ(generate({0, 1, 2, 3, 4, 5}).types(), "S");
  EXPECT_EQ(generate({0, 1, 2}).indices(0), (Indices{0, 1, 2, 9}));
  SetListsOnly(true);
  EXPECT_EQ(generate(two_parts()).types(), "L");
}

TEST_F(NvTriStrip, TheCacheSizeIsPlannedFor) {
  const Indices indices = grid(40, 40).indices;
  const Groups for_16 = generate(indices);
  SetCacheSize(32);
  const Groups for_32 = generate(indices);
  SetCacheSize(4096);
  EXPECT_LT(misses_of(for_16.drawn(), 16), misses_of(for_32.drawn(), 16));
  EXPECT_LT(misses_of(for_32.drawn(), 32), misses_of(for_16.drawn(), 32));
  EXPECT_LT(generate(indices).indices(0).size(), for_16.indices(0).size());
}

TEST_F(NvTriStrip, TakesNothingLeftoversAndTheHighestIndex) {
  EXPECT_EQ(generate({}).indices(0), Indices{});
  EXPECT_EQ(generate({4, 4, 5}).types(), "S");
  EXPECT_EQ(generate({0, 1, 65535, 7, 8}).indices(0), (Indices{0, 1, 65535}));
  SetStitchStrips(false);
  EXPECT_EQ(generate({}).count, 0);
}

TEST_F(NvTriStrip, ARestartValueIsNeverAVertex) {
  EnableRestart(1);
  EXPECT_FALSE(generate({0, 1, 2}).is_valid);
  EXPECT_EQ(remap(generate({5, 6, 7})).indices(0), (Indices{0, 2, 3, 1}));
}

TEST_F(NvTriStrip, MoreStripsThanTheCountHoldsAreAllDrawn) {
  Indices indices;
  for (std::uint32_t i = 0; i < 66000; ++i) {
    indices.insert(indices.end(), {i % 20000, 20000 + (i / 3), 45000 + (i % 19997)});
  }
  SetStitchStrips(false);
  const Groups groups = generate(indices);
  EXPECT_EQ(groups.count, 65534);
  EXPECT_TRUE(canonical(groups.drawn()) == canonical(triangles_of(indices)));
}

}  // namespace
}  // namespace trilace::test
