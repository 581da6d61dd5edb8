#include "formats/ps1/companions.h"

#include <algorithm>
#include <tuple>

#include "core/byte_reader.h"
#include "core/try.h"
#include "formats/formats.h"
#include "formats/ps1/name_matching.h"
#include "os/paths.h"
#include "ps1/display/vram.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_reading.h"

namespace trilace {
namespace companions {
namespace {

namespace fs = std::filesystem;
using Given = ps1::display::Candidate::Given;

/// Sorted, and without hidden ones such as macOS's `._` files.
std::vector<fs::path> files_in(Files& files, const fs::path& folder, bool is_recursive) {
  std::vector<fs::path> paths;
  std::error_code ignored;
  for (const auto& [path, kind] : files.list(folder, ignored)) {
    if (kind == FileKind::folder && is_recursive) {
      std::ranges::move(files_in(files, path, true), std::back_inserter(paths));
    } else if (!path.filename().string().starts_with('.') &&
               (kind == FileKind::regular || io::is_file(files, path))) {
      paths.push_back(path);
    }
  }
  std::ranges::sort(paths);
  return paths;
}

Result<std::vector<ps1::Tim>> images_in(Files& files, const fs::path& path) {
  TRILACE_TRY(const FileContents file, files.load(path));
  return ps1::read_tims(std::as_bytes(std::span(file.bytes)), path.string());
}

/// The TIMs at any offset, as in a game's own archive.
std::vector<ps1::Tim> embedded_images(std::span<const std::byte> bytes) {
  std::vector<ps1::Tim> images;
  while (!bytes.empty()) {
    std::uint64_t effort = UINT64_MAX;
    const auto extent =
        bytes[0] == std::byte{0x10} ? ps1::probe(bytes, ps1::Format::tim, effort) : std::nullopt;
    if (extent) {
      if (auto tims = ps1::read_tims(bytes.first(extent->length), ""))
        images.push_back(std::move(tims->front()));
    }
    bytes = bytes.subspan(extent ? extent->length : 1);
  }
  return images;
}

/// A file that the user names: TIMs, other data with TIMs inside, or a dump of VRAM.
Result<Ps1Companions::ImageFile> named_images(Files& files, const fs::path& path,
                                              std::size_t rank) {
  using ps1::display::vram_height, ps1::display::vram_width;
  TRILACE_TRY(const FileContents file, files.load(path));
  const auto bytes = std::as_bytes(std::span(file.bytes));
  Result<std::vector<ps1::Tim>> images = ps1::read_tims(bytes, path.string());
  if (!images && io::has_extension(path, ".tim")) return images.error();
  // An archive holds unrelated images, as a folder does. It may well start with one of them.
  Ps1Companions::ImageFile found{path, embedded_images(bytes), Given::in_folder, rank};
  if (found.images.size() > (images ? images->size() : 0)) return found;
  if (images) return Ps1Companions::ImageFile{path, *std::move(images), Given::by_name, rank};
  if (bytes.size() != std::size_t{2} * vram_width * vram_height) return images.error();
  ps1::Block vram{0, 0, vram_width, vram_height, std::vector<std::uint16_t>(bytes.size() / 2)};
  for (std::size_t i = 0; i < vram.halfwords.size(); ++i)
    vram.halfwords[i] = load<std::uint16_t>(&bytes[2 * i]);
  return Ps1Companions::ImageFile{path, {{.pixels = std::move(vram)}}, Given::by_name, rank};
}

/// A damaged one is passed over, since it may have nothing to do with any model.
void add_sound_images(Files& files, std::span<const fs::path> paths, Given given, std::size_t rank,
                      std::vector<Ps1Companions::ImageFile>& list) {
  for (const fs::path& path : paths) {
    if (!io::has_extension(path, ".tim")) continue;
    if (auto images = images_in(files, path))
      list.push_back({path, *std::move(images), given, rank});
  }
}

bool leads_outside(Files& files, const fs::path& file) {
  return files.link_status(file).kind == FileKind::link &&
         !io::is_inside(files, file, file.parent_path());
}

Result<void> add_clip(Files& files, ps1::Model& model, const fs::path& path, ps1::Copies copies) {
  TRILACE_TRY(const FileContents file, files.load(path));
  return ps1::add_motion(model, std::as_bytes(std::span(file.bytes)), path.string(),
                         path.stem().string(), copies);
}

bool takes_tods(const fs::path& file) {
  const ps1::FormatInfo* const info = io::find_ps1_format(file);
  return info != nullptr && info->takes_tods;
}

struct LooseMotion {
  fs::path path;
  io::MotionOwner owner;
};

std::vector<LooseMotion> motions_among(Files& files, std::span<const fs::path> paths) {
  std::vector<fs::path> models;
  for (const fs::path& file : paths) {
    if (takes_tods(file)) models.push_back(file);
  }
  std::vector<LooseMotion> motions;
  for (const fs::path& file : paths) {
    if (!io::has_extension(file, ".tod")) continue;
    const auto summary = summarize_ps1_motion(file, files);
    motions.push_back({file, {file, summary ? summary->models : 0, models}});
  }
  return motions;
}

void offer(std::span<const Ps1Companions::ImageFile> files, const fs::path& model,
           std::vector<ps1::display::Candidate>& candidates) {
  for (const Ps1Companions::ImageFile& file : files) {
    const std::size_t name_score = io::name_match_score(model, file.path);
    for (const ps1::Tim& tim : file.images) {
      candidates.push_back({&tim, file.given, name_score, file.rank});
    }
  }
}

}  // namespace
}  // namespace companions

struct Ps1Companions::Folder {
  /// Where it is, its path, and whether links may lead out of it.
  std::tuple<Files*, std::filesystem::path, bool> key;
  std::once_flag listed;
  std::vector<std::filesystem::path> files;
  std::vector<companions::LooseMotion> motions;
  std::once_flag decoded;
  std::vector<ImageFile> textures;
};

Result<void> Ps1Companions::add_textures(const std::filesystem::path& path) {
  using companions::Given;
  const std::size_t rank = texture_paths_++;
  if (io::is_folder(files_, path)) {
    companions::add_sound_images(files_, companions::files_in(files_, path, true), Given::in_folder,
                                 rank, textures_);
    return {};
  }
  TRILACE_TRY(ImageFile file, companions::named_images(files_, path, rank));
  textures_.push_back(std::move(file));
  return {};
}

Result<void> Ps1Companions::add_motions(const std::filesystem::path& path) {
  are_motions_given_ = true;
  if (io::is_folder(files_, path)) {
    for (auto& file : companions::files_in(files_, path, true)) {
      if (io::has_extension(file, ".tod")) motions_.push_back({std::move(file)});
    }
    return {};
  }
  TRILACE_CHECK(summarize_ps1_motion(path, files_));
  motions_.push_back({path, true});
  return {};
}

std::shared_ptr<Ps1Companions::Folder> Ps1Companions::folder_of(const io::Source& model) {
  // A run over a tree comes to the folders in order, and need not hold every image in it.
  constexpr std::size_t most_kept = 32;
  Files& files = model.files();
  const std::tuple key(&files, model.folder(), model.options().outside_files);
  std::shared_ptr<Folder> folder;
  {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(recent_, key, &Folder::key);
    if (known != recent_.end()) {
      std::rotate(recent_.begin(), known, known + 1);
    } else {
      recent_.emplace_front(std::make_shared<Folder>())->key = key;
      if (recent_.size() > most_kept) recent_.pop_back();
    }
    folder = recent_.front();
  }
  std::call_once(folder->listed, [&] {
    folder->files = companions::files_in(files, model.folder(), false);
    if (!model.options().outside_files) {
      std::erase_if(folder->files, [&](const auto& file) {
        return companions::leads_outside(files, file) && !model.may_bring_in(file);
      });
    }
    folder->motions = companions::motions_among(files, folder->files);
  });
  return folder;
}

Ps1Companions::Candidates Ps1Companions::candidates_for(const io::Source& model) {
  const std::shared_ptr<Folder> folder = folder_of(model);
  std::call_once(folder->decoded, [&] {
    companions::add_sound_images(model.files(), folder->files, companions::Given::no,
                                 texture_paths_, folder->textures);
  });
  Candidates candidates{given_textures(model.path()), folder, {textures_, folder->textures}};
  companions::offer(folder->textures, model.path(), candidates.list);
  return candidates;
}

std::vector<ps1::display::Candidate> Ps1Companions::given_textures(
    const std::filesystem::path& model) const {
  std::vector<ps1::display::Candidate> candidates;
  companions::offer(textures_, model, candidates);
  return candidates;
}

void Ps1Companions::add_given_motions_that_fit(ps1::Model& model) const {
  for (const MotionFile& file : motions_) {
    static_cast<void>(companions::add_clip(files_, model, file.path, ps1::Copies::allowed));
  }
}

Result<void> Ps1Companions::animate(ps1::Model& model, io::Source& source) {
  if (!companions::takes_tods(source.path())) {
    source.pass_over_harmlessly("TOD files, which are not for an HMD", motions_.size());
    return {};
  }
  std::vector<MotionFile> files = motions_;
  if (!are_motions_given_) {
    const std::shared_ptr<Folder> folder = folder_of(source);
    for (const companions::LooseMotion& motion : folder->motions) {
      if (motion.owner.is(source.path(), model.nodes.size())) {
        files.push_back({motion.path});
      }
    }
  }
  Files& home = are_motions_given_ ? files_ : source.files();
  const auto copies = are_motions_given_ ? ps1::Copies::allowed : ps1::Copies::refused;
  for (const MotionFile& file : files) {
    const Result<void> added = companions::add_clip(home, model, file.path, copies);
    if (!added && file.is_named) return added.error();
    if (added) continue;
    ps1::Model trial = model;
    source.pass_over_harmlessly(companions::add_clip(home, trial, file.path, ps1::Copies::allowed)
                                    ? "TOD files that show an object in several places, which " +
                                          mention_option("motion") + " allows"
                                    : "TOD files that are damaged or do not fit");
  }
  return {};
}

Result<std::shared_ptr<Ps1Companions>> open_ps1_companions(
    std::span<const std::filesystem::path> textures, std::span<const std::filesystem::path> motions,
    Files& files) {
  auto opened = std::make_shared<Ps1Companions>(files);
  for (const auto& path : textures) TRILACE_CHECK(opened->add_textures(path));
  for (const auto& path : motions) TRILACE_CHECK(opened->add_motions(path));
  return opened;
}

}  // namespace trilace
