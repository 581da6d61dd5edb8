// PlayStation 1 files, for what is more than a mesh. `read_mesh` and `read_scene` read the models.

#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trilace/mesh_file.h"
#include "trilace/ps1_model.h"

namespace trilace {

/// For `ReadOptions::companions`. A path of `textures` is a TIM or SPT file, or a dump of VRAM. One
/// of `motions` is a TOD, VDF or NDF file. Either may be a folder that is searched for such files.
/// The textures are preferred to those beside a model, and the motions replace those.
///
/// One object serves any number of threads, and decodes a folder's images once for all its models.
/// Fails if a path is not there, or names a damaged file.
Result<std::shared_ptr<Ps1Companions>> open_ps1_companions(
    std::span<const std::filesystem::path> textures, std::span<const std::filesystem::path> motions,
    Files& files = system_files());

struct LoadedPs1Model {
  /// With a clip for each of its TODs, and in the pose that was asked for.
  ps1::Model model;
  std::vector<std::string> missing_textures;
  std::vector<std::string> warnings;
  std::vector<ps1::ImageUse> images_used = {};
  /// Those that the pose does not show.
  std::size_t hidden_triangles = 0;
};

/// Reads a `.tmd`, `.hmd`, `.pmd`, `.rsd`, `.bff`, `.psi` or `.pil`.
Result<LoadedPs1Model> read_ps1_model(const std::filesystem::path& path,
                                      const ReadOptions& options = {});

/// Those of a `.tim`, `.spt` or `.vram`, or inside an `.hmd`. Fails if there are none.
Result<std::vector<ps1::Tim>> read_ps1_images(const std::filesystem::path& path,
                                              Files& files = system_files());

inline constexpr std::uint32_t every_palette = UINT32_MAX;

/// Several pictures become a set of numbered files: `out.png` gives `out_0.png` and so on.
/// `palette` counts from 0, or is `every_palette`. With none it is the first, and others are a
/// loss.
Result<WrittenFiles> write_ps1_images(std::span<const ps1::Tim> images,
                                      const std::filesystem::path& png,
                                      const WriteOptions& options = {},
                                      std::optional<std::uint32_t> palette = {});

struct Ps1MotionSummary {
  std::uint32_t frames = 0;
  double seconds = 0;
  /// How many objects it speaks of.
  std::uint32_t objects = 0;
  /// The highest model id that it shows, which is how many objects its TMD needs.
  std::uint32_t models = 0;
};

/// Reads a `.tod`.
Result<Ps1MotionSummary> summarize_ps1_motion(const std::filesystem::path& path,
                                              Files& files = system_files());
/// `name` is for errors.
Result<Ps1MotionSummary> summarize_ps1_motion(std::span<const std::byte> tod,
                                              std::string_view name);

}  // namespace trilace
