#include "NvTriStrip.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "order/redundant_triangles.h"
#include "order/strip_joining.h"
#include "trilace/strips.h"
#include "trilace/vertex_cache.h"

namespace trilace {
namespace {

using Indices = std::vector<std::uint32_t>;

constexpr std::size_t vertex_limit = 65536;
constexpr std::size_t group_limit = 65535;
/// Callers ask for a huge cache to get the longest strips.
constexpr std::uint32_t largest_real_cache = 128;

struct Settings {
  std::uint32_t cache_size = CACHESIZE_GEFORCE1_2;
  bool stitches = true;
  std::uint32_t min_strip = 0;
  bool lists_only = false;
  std::optional<unsigned short> restart;
};

// The interface demands this one piece of global state.
Settings settings;

struct Group {
  PrimType type;
  Indices indices;
};

PrimitiveGroup* allocate(const std::vector<Group>& groups) {
  auto array = std::make_unique<PrimitiveGroup[]>(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const Indices& indices = groups[i].indices;
    array[i].type = groups[i].type;
    array[i].numIndices = static_cast<unsigned int>(indices.size());
    array[i].indices = new unsigned short[indices.size()];
    std::ranges::transform(indices, array[i].indices, [](std::uint32_t index) {
      return index == restart_index ? *settings.restart : static_cast<unsigned short>(index);
    });
  }
  return array.release();
}

/// A group each, as far as a 16-bit count goes. The strips past that share the last one.
std::vector<Group> separate(std::span<const std::uint32_t> strips) {
  std::vector<Group> groups;
  for_each_strip(strips, [&](std::span<const std::uint32_t> strip) {
    if (groups.size() + 2 < group_limit) {
      groups.push_back({PT_STRIP, {strip.begin(), strip.end()}});
    } else if (groups.size() + 2 == group_limit) {
      groups.push_back({PT_STRIP, stitch_strips({strip.begin(), strips.end()}, 0)});
    }
  });
  return groups;
}

Result<std::vector<Group>> make_list(const Indices& triangles, std::size_t vertex_count) {
  Scratch<std::uint32_t> storage(Context{});
  const auto kept = find_essential({triangles, vertex_count}, true, storage, {}).list.indices;
  Indices list(kept.begin(), kept.end());
  const auto ordered =
      order_triangles(list, vertex_count, {CacheTarget::fifo(settings.cache_size)});
  if (!ordered) return ordered.error();
  return std::vector{Group{PT_LIST, std::move(list)}};
}

Result<std::vector<Group>> make_groups(const Indices& triangles) {
  const std::size_t vertex_count = triangles.empty() ? 0 : std::ranges::max(triangles) + 1;
  if (settings.lists_only) return make_list(triangles, vertex_count);

  StripOptions options{
      .cache_size = settings.cache_size > largest_real_cache ? no_cache : settings.cache_size,
      .min_strip = settings.min_strip};
  if (!settings.restart) options.join = settings.stitches ? StripJoin::degenerate : StripJoin::none;
  Result<Strips> strips = make_strips(triangles, vertex_count, options);
  if (!strips) return strips.error();

  std::vector<Group> groups;
  if (settings.restart && !strips->indices.empty()) strips->indices.push_back(restart_index);
  if (options.join == StripJoin::none) {
    groups = separate(strips->indices);
  } else if (!strips->indices.empty() || strips->list.empty()) {
    // Callers read the first group unchecked, so even nothing is one strip.
    groups.push_back({PT_STRIP, std::move(strips->indices)});
  }
  if (!strips->list.empty()) groups.push_back({PT_LIST, std::move(strips->list)});
  return groups;
}

bool draws_only(const std::vector<Group>& groups, Indices triangles) {
  const std::size_t given = triangles.size() / 3;
  for (const Group& group : groups) {
    if (group.type == PT_LIST) {
      triangles.insert(triangles.end(), group.indices.begin(), group.indices.end());
    } else {
      for_each_strip_triangle(group.indices,
                              [&](auto... corners) { (triangles.push_back(corners), ...); });
    }
  }
  // Each drawn triangle must be a copy of one that was given.
  const Scratch<std::uint32_t> copies = find_duplicates({triangles, vertex_limit}, {});
  const auto drawn_copies = copies.end() - std::ranges::lower_bound(copies, given);
  return static_cast<std::size_t>(drawn_copies) == (triangles.size() / 3) - given;
}

bool generate(const Indices& triangles, PrimitiveGroup*& array, unsigned short& count,
              bool validates) {
  const Result<std::vector<Group>> made = make_groups(triangles);
  const std::vector<Group> none;
  const std::vector<Group>& groups = made ? *made : none;
  array = allocate(groups);
  count = static_cast<unsigned short>(groups.size());
  const auto holds_restart_value = [](const Group& group) {
    return group.type == PT_STRIP && settings.restart &&
           std::ranges::count(group.indices, *settings.restart) > 0;
  };
  return made && std::ranges::none_of(groups, holds_restart_value) &&
         (!validates || draws_only(groups, triangles));
}

PrimitiveGroup* remap(std::span<const PrimitiveGroup> given) {
  constexpr std::uint32_t unnumbered = restart_index;
  Indices new_ids(vertex_limit, unnumbered);
  std::uint32_t next_id = 0;
  const auto has_markers = [](const PrimitiveGroup& group) {
    return group.type == PT_STRIP && settings.restart;
  };
  const bool avoids_marker = std::ranges::any_of(given, has_markers);
  std::vector<Group> groups;
  for (const PrimitiveGroup& group : given) {
    groups.push_back({group.type, {group.indices, group.indices + group.numIndices}});
    for (std::uint32_t& index : groups.back().indices) {
      if (has_markers(group) && index == settings.restart) continue;
      if (avoids_marker && next_id == settings.restart) ++next_id;
      if (new_ids[index] == unnumbered) new_ids[index] = next_id++;
      index = new_ids[index];
    }
  }
  return allocate(groups);
}

}  // namespace
}  // namespace trilace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

void SetCacheSize(unsigned int cacheSize) {
  trilace::settings.cache_size =
      std::clamp(cacheSize, trilace::min_cache_size, trilace::max_cache_size);
}

void SetStitchStrips(bool stitchStrips) { trilace::settings.stitches = stitchStrips; }
void SetMinStripSize(unsigned int minSize) { trilace::settings.min_strip = minSize; }
void SetListsOnly(bool listsOnly) { trilace::settings.lists_only = listsOnly; }

void EnableRestart(unsigned int restartValue) {
  trilace::settings.restart = static_cast<unsigned short>(restartValue);
}

void DisableRestart() { trilace::settings.restart.reset(); }

bool GenerateStrips(const unsigned short* indices, unsigned int indexCount, PrimitiveGroup** groups,
                    unsigned short* groupCount, bool validateEnabled) {
  const unsigned int whole_count = indexCount - (indexCount % 3);
  return trilace::generate({indices, indices + whole_count}, *groups, *groupCount, validateEnabled);
}

// The vertex count wraps to 0 at 65,536, so it is not relied on.
void RemapIndices(const PrimitiveGroup* groups, unsigned short groupCount,
                  unsigned short /*vertexCount*/, PrimitiveGroup** remappedGroups) {
  *remappedGroups = trilace::remap({groups, groupCount});
}

// NOLINTEND(readability-identifier-naming)
