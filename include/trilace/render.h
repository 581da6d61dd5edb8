// What the viewer's page shows of a mesh, drawn with no browser and no GPU.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trilace/context.h"
#include "trilace/files.h"
#include "trilace/flatten.h"
#include "trilace/mesh.h"
#include "trilace/picture.h"
#include "trilace/vertex_cache.h"

namespace trilace {

inline constexpr std::uint32_t max_render_side = 8192;

enum class Showing : std::uint8_t {
  misses,    ///< Each face in the colour of its cache misses.
  textured,  ///< Materials, PNG and JPEG textures, and vertex colours.
};

struct RenderOptions {
  /// From 1 to `max_render_side`.
  std::uint32_t width = 1200;
  std::uint32_t height = 900;
  Showing show = Showing::misses;
  CacheModel cache = {};
  /// Colours the misses from blue to orange.
  bool color_blind = false;
  /// If empty, z is up in what looks like terrain at map coordinates, and y in all else.
  std::optional<bool> z_up = {};
  /// Lets a texture come from outside its asset's folder.
  bool outside_files = false;
  /// What warnings and errors call the mesh.
  std::string name = "the mesh";
  /// Where linked textures are looked for.
  std::reference_wrapper<Files> files = system_files();
  /// Takes 4 samples a pixel and not 9, in under half the time.
  bool is_draft = false;
};

struct Rendering {
  /// It is opaque.
  Picture picture;
  /// The triangles with 0 to 3 cache misses, hidden ones too, whichever picture is shown.
  std::array<std::uint64_t, 4> triangles_by_misses = {};
  /// Those outside the strips of a mesh that has any. Their misses are drawn transparent.
  std::uint64_t left_in_list = 0;
  /// Of the textures and parts that are left out.
  std::vector<std::string> warnings = {};
};

/// Draws the whole mesh in perspective, from where the page first looks at it.
///
/// Time is linear in the triangles and the pixels that each covers. The picture is the same on any
/// number of threads.
///
/// Fails if the mesh fails `check_mesh`, an option is out of range, or a texture that is to be
/// shown lies outside its asset's folder.
///
///     auto drawn = render_mesh(mesh, {.width = 640, .height = 480, .show = Showing::textured});
Result<Rendering> render_mesh(const Mesh& mesh, const RenderOptions& options = {},
                              const Context& context = {});

/// The same for what `flatten_small_parts` gives. Each instance is drawn and counted, and none is
/// copied.
///
/// It also fails unless there is a mesh, all have the same materials, and their instances are
/// finite and come to at most `max_triangles`.
Result<Rendering> render_meshes(std::span<const InstancedMesh> meshes,
                                const RenderOptions& options = {}, const Context& context = {});

}  // namespace trilace
