// Each figure is from the source of the SDK, in the file that its comment names.

#include "trilace/pipeline.h"

namespace trilace::pipeline {
namespace {

using PowersOfTwo = TextureLimits::PowersOfTwo;

constexpr StripOptions without_swaps{
    .cache_size = no_cache, .join = StripJoin::none, .allows_swaps = false};

/// tiny3d's t3d.h and t3dmath.h, and libdragon's rdpq_tex.c.
HeaderOptions n64_header(std::string culling) {
  return {.fixed = FixedPoint{16, 0},
          .scale = fitted_scale,
          .sdk = {.matrix_fraction_bits = 16,
                  .texels = FixedPoint{11, 5},
                  .culling = std::move(culling),
                  .textures = {.needs_powers_of_two = PowersOfTwo::to_repeat, .has_tmem = true}}};
}

/// t3d.h: a strip's indices go in the free slots of the 70, 18 to a slot.
Console tiny3d_preset() {
  Console console{
      .strips = without_swaps, .batch = {68}, .header = n64_header("T3D_FLAG_CULL_BACK")};
  console.strips.max_strip = 36;
  console.header.sdk.loads_vertex_pairs = true;
  return console;
}

/// gl_constants.h and primitive.c: each draw empties an LRU cache of 32, so strips are stitched.
/// An LRU keeps vertices that a FIFO of its size would drop, so the plan is for a smaller FIFO.
Console libdragon_preset() {
  Console console{.strips = {.cache_size = 16, .join = StripJoin::degenerate},
                  .header = n64_header("GL_BACK"),
                  .needs_16_bit_indices = true};
  console.header.sdk.float_positions = FixedPoint{11, 5};
  console.header.fixed.reset();
  return console;
}

/// ps2gl's linear_renderer.cpp and vu1_mem_linear.h: 231 quadwords, less 3 vertices. A vertex takes
/// 3, or 4 with a colour. Textures are as in ps2stuff's texture.cpp.
Console ps2_preset() {
  return {.batch = {.vertices = 74, .strips = 16},
          .header = {.indexed = false,
                     .sdk = {.culling = "GL_BACK", .textures = {8, 0, PowersOfTwo::always, false}}},
          .colored_batch_vertices = 54};
}

/// pspgu.h and sceGuTexImage.c.
Console psp_preset() {
  return {
      .strips = {.cache_size = no_cache, .join = StripJoin::degenerate, .max_strip = 65535},
      .header = {.indexed = false,
                 .sdk = {.culling = "GU_CCW", .textures = {1, 512, PowersOfTwo::always, false}}},
      .note =
          "front faces are counter-clockwise, and most PSP samples take clockwise ones as "
          "front: to cull, give sceGuFrontFace the header's CULLING constant"};
}

/// KallistiOS's pvr_prim.c.
Console dreamcast_preset() {
  return {
      .header = {.indexed = false,
                 .sdk = {.culling = "PVR_CULLING_CW", .textures = {8, 1024, PowersOfTwo::always}}},
      .note =
          "front faces are counter-clockwise, which KallistiOS culls by default: set "
          "gen.culling to the header's CULLING constant"};
}

/// libogc's gx.h and gx.c.
Console gx_preset() {
  return {.strips = {.cache_size = no_cache, .join = StripJoin::none, .max_strip = 65535},
          .header = {.sdk = {.culling = "GX_CULL_FRONT",
                             .textures = {1, 1024, PowersOfTwo::to_repeat}}},
          .needs_16_bit_indices = true,
          .note =
              "front faces are counter-clockwise, and GX takes clockwise ones as front: give "
              "GX_SetCullMode the header's CULLING constant"};
}

/// libnds's videoGL.h.
Console ds_preset() {
  return {.strips = without_swaps,
          .header = {.indexed = false,
                     .fixed = FixedPoint{4, 12},
                     .scale = fitted_scale,
                     .sdk = {.matrix_fraction_bits = 12,
                             .texels = FixedPoint{12, 4},
                             .culling = "POLY_CULL_BACK",
                             .textures = {8, 1024, PowersOfTwo::always}}},
          .frame_triangles = 2048,
          .frame_vertices = 6144};
}

}  // namespace

std::vector<std::pair<std::string_view, Console>> consoles() {
  const StripOptions list_only{
      .cache_size = no_cache, .min_strip = max_triangles, .join = StripJoin::none};
  return {
      {"n64", {.strips = list_only, .batch = {32}, .header = n64_header("G_CULL_BACK")}},
      {"n64-f3dex3", {.batch = {56}, .header = n64_header("G_CULL_BACK")}},
      {"n64-tiny3d", tiny3d_preset()},
      {"n64-libdragon", libdragon_preset()},
      {"ps2", ps2_preset()},
      {"psp", psp_preset()},
      {"dreamcast", dreamcast_preset()},
      {"gamecube", gx_preset()},
      {"wii", gx_preset()},
      {"ds", ds_preset()},
  };
}

void StripRequest::set_console(const Console& preset) {
  console = preset;
  strips = preset.strips;
  requires_cache = true;
  files.batch = preset.batch;
  files.header = preset.header;
  files.split = preset.needs_16_bit_indices;
}

}  // namespace trilace::pipeline
