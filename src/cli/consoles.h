#pragma once

#include "cli/verb.h"
#include "trilace/header_options.h"
#include "trilace/order_meshes.h"

namespace trilace::cli {

/// What `--target` sets. docs/consoles.md gives the source of each limit.
struct Console {
  StripOptions strips = {.cache_size = no_cache, .join = StripJoin::none};
  /// Its `counts_repeats` follows from `header.indexed`.
  BatchLimits batch = {};
  HeaderOptions header = {};
  bool needs_16_bit_indices = false;
  /// What a whole frame can hold; 0 is no limit.
  std::uint32_t frame_triangles = 0;
  std::uint32_t frame_vertices = 0;
  const char* note = nullptr;
};

Choices<Console> consoles();

/// Where a `.tmd` or `.hmd` file has its positions and textures.
void add_placement_report(const Ps1Figures& figures, Report& report);

/// Compares an `.hmd` file's strips with plain triangles.
void add_strips_report(const Ps1Figures& figures, Report& report);

}  // namespace trilace::cli
