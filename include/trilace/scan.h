// Finds PlayStation 1 models, images and motions inside other data.

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trilace/context.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_reading.h"
#include "trilace/result.h"

namespace trilace {

/// Nothing longer than this is found.
inline constexpr std::size_t largest_find = std::size_t{16} << 20;

struct ScanHit {
  /// A file, by way of the path that was given. For a disc that has a cue sheet, the sheet.
  std::filesystem::path source;
  /// The path inside a disc or archive, in whatever encoding it is stored. Nested ones are joined
  /// by `/`, as in `game.cue/DATA/PACK.BIN`. A compressed stream at byte 16 is named as `zlib@16`.
  std::optional<std::string> member = {};
  /// From the start of the member, or else of the source. Outside a disc's files, it counts 2048
  /// for each sector.
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  ps1::Format format = ps1::Format::tmd;
  std::uint64_t triangles = 0;

  /// What was extracted: first the find as it is stored, then its `.glb` or its `.png` files.
  std::vector<std::filesystem::path> files = {};
  std::vector<std::string> missing_textures = {};
  /// The source, from the last part of the path that was given. It tells nothing of the folders
  /// above, so it suits what is shared.
  std::filesystem::path short_source = {};
  /// The first hit with the same bytes, if this is not it.
  std::optional<std::size_t> duplicate_of = {};
  /// What is wrong with it, if only a lenient scan finds it.
  std::optional<std::string> flaw = {};
  /// The images that its `.glb` took textures from. Those of the scan are named as `short_source`.
  std::vector<ps1::ImageUse> images_used = {};
  /// The hits that its `.glb` took textures and motions from.
  std::vector<std::size_t> companions = {};
  /// Its `.glb` has clips or morph targets.
  bool moves = false;
};

enum class ScanStage : std::uint8_t { scanning, extracting };

struct ScanOptions {
  /// Where to write each find. It is made if need be, and left out of the folders that are scanned.
  std::optional<std::filesystem::path> extract_to = {};
  bool overwrite = false;
  /// Lets a cue sheet name files outside its own folder.
  bool outside_files = false;
  /// From `open_ps1_companions`, for extracted models. Its textures are preferred to those that are
  /// found. Its motions replace those, and go to every model that they fit.
  const Ps1Companions* companions = nullptr;
  /// Hears what the context's progress will add up to: bytes while scanning, and then finds.
  std::function<void(ScanStage, std::uint64_t total)> on_stage = {};
  /// Hears of each hit once its files are in place, with its index in the result. It is called in
  /// any order, from several threads at once.
  std::function<void(std::size_t, const ScanHit&)> on_extracted = {};
  std::reference_wrapper<Files> files = system_files();
  /// The formats to list and extract; with none, all. The others still give textures and clips.
  std::vector<ps1::Format> formats = {};
  /// Also finds files with one kind of flaw, and so some other data too. Lists the near misses.
  bool is_lenient = false;
  /// For extracted models. One that lacks the clip or the frame gets the usual pose.
  Ps1Pose pose = {};
};

struct ScanResult {
  /// In the order of the paths given; by name in a folder, by place on a disc, and then by offset.
  std::vector<ScanHit> hits;
  std::uint64_t files = 0;
  /// As searched: unpacked, and without the framing of sectors.
  std::uint64_t bytes = 0;
  std::vector<std::string> warnings;
  /// What could not be read or written. All the rest was. A member or a compressed stream that
  /// fails its check, or is cut short, gives no hits.
  std::vector<std::string> errors;
  /// Of a lenient scan: where a real file seems to start, and why it cannot be read.
  std::vector<std::string> near_misses = {};
};

/// Searches files, folders, archives, disc images and save states for TMD, HMD, PMD, TIM, TOD, BFF,
/// PSI and SPT data, at any byte offset. The result is the same on any number of threads.
///
/// Time is linear in the bytes searched. Memory grows with the number of files and hits, but not
/// with their size. Discs from archives, and finds that await extraction, go in temporary files.
///
/// Fails only if it is cancelled, or cannot make `extract_to` or a temporary file for it.
///
///     auto found = scan_files(paths, {.extract_to = "out"}, {.executor = &pool});
Result<ScanResult> scan_files(std::span<const std::filesystem::path> paths,
                              const ScanOptions& options = {}, const Context& context = {});

}  // namespace trilace
