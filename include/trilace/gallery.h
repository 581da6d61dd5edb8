// A page of thumbnails for the models and images in a folder. It works from disk, and makes no
// request to any network.

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trilace/context.h"
#include "trilace/files.h"
#include "trilace/result.h"

namespace trilace {

struct GalleryFind {
  /// Such as "tmd".
  std::string format;
  /// Where it was found, as `ScanHit::short_source`: the page shows it to all who get it. Texts are
  /// UTF-8, or else Latin-1.
  std::string source;
  std::optional<std::string> member = {};
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t triangles = 0;
  std::vector<std::string> missing_textures = {};
  /// Relative to the gallery's folder. A `.glb` or `.png` among them is shown, and all are linked.
  std::vector<std::filesystem::path> files = {};
  /// The images that its textures came from, and those of them that are guesses.
  std::vector<std::string> textures = {};
  std::vector<std::string> guessed_textures = {};
  /// An earlier find with the same bytes.
  std::optional<std::size_t> duplicate_of = {};
  /// The finds that a model has its textures and motions from.
  std::vector<std::size_t> companions = {};
  /// It has clips or morphs.
  bool moves = false;
  /// Its `.glb` has a pose or motions that the user gave, and not those of its companions.
  bool is_posed = false;
};

struct WrittenGallery {
  std::filesystem::path index;
  /// The models that could not be shown. They are listed with no picture.
  std::vector<std::string> errors = {};
};

/// Fails if something in the folder is in a gallery's way. The folder need not exist.
Result<void> check_gallery_folder(const std::filesystem::path& folder, bool overwrite,
                                  Files& files = system_files());

/// Writes `index.html` in the folder, and what it needs in `index.files`. Progress counts finds.
///
/// Fails as `check_gallery_folder` does, if it is cancelled, or if the index cannot be written.
Result<WrittenGallery> write_gallery(std::span<const GalleryFind> finds,
                                     const std::filesystem::path& folder, bool overwrite,
                                     const Context& context = {}, Files& files = system_files());

}  // namespace trilace
