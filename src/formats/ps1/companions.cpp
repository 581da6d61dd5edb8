#include "formats/ps1/companions.h"

#include <algorithm>
#include <tuple>

#include "core/try.h"
#include "formats/formats.h"
#include "formats/ps1/loose_motions.h"
#include "formats/ps1/name_matching.h"
#include "os/paths.h"
#include "os/text.h"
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

using ImageFile = Ps1Companions::ImageFile;

Result<ImageFile> images_in(Files& files, const fs::path& path, ps1::Format format) {
  TRILACE_TRY(const FileContents file, files.load(path));
  TRILACE_TRY(auto images,
              ps1::read_images(std::as_bytes(std::span(file.bytes)), format, path.string()));
  return ImageFile{path, path.filename(), path.filename().string(), std::move(images)};
}

/// Those that are sound. A damaged one may have nothing to do with any model.
std::vector<ImageFile> sound_images(Files& files, std::span<const fs::path> paths) {
  std::vector<ImageFile> list;
  for (const fs::path& path : paths) {
    if (!io::is_ps1_image(path)) continue;
    if (auto file = images_in(files, path, io::find_ps1_format(path)->format))
      list.push_back(*std::move(file));
  }
  return list;
}

Result<std::vector<ImageFile>> images_in_folder(Files& files, const fs::path& folder,
                                                const Ps1Companions::ImageSearch& search) {
  std::vector<ImageFile> list = sound_images(files, files_in(files, folder, true));
  if (search) {
    TRILACE_TRY(std::vector<ImageFile> found, search(folder));
    std::erase_if(found, [](const ImageFile& file) { return io::is_ps1_image(file.path); });
    std::ranges::move(found, std::back_inserter(list));
  }
  return list;
}

/// A file that the user names: images, a dump of VRAM, or other data with those inside.
Result<std::vector<ImageFile>> named_images(Files& files, const fs::path& path,
                                            const Ps1Companions::ImageSearch& search) {
  const bool is_image = io::is_ps1_image(path);
  std::vector<ImageFile> found;
  if (search && !is_image) {
    TRILACE_TRY(found, search(path));
  }
  const std::uint64_t size = files.status(path).size;
  const ps1::Format guess = size == ps1::display::vram_bytes ? ps1::Format::vram : ps1::Format::tim;
  const Error none{ErrorKind::bad_input,
                   path.string() + ": not a TIM, an SPT or a dump of VRAM, and it holds none"};
  // A larger one is an archive, which may well start with a TIM.
  Result<ImageFile> file =
      is_image || size <= 2 * ps1::display::vram_bytes
          ? images_in(files, path, is_image ? io::find_ps1_format(path)->format : guess)
          : none;
  const bool is_dump = file && !is_image && guess == ps1::Format::vram;
  if (!is_dump && found.size() > (file ? file->images.size() : 0)) return found;
  if (!file) return is_image || file.error().kind != ErrorKind::bad_input ? file.error() : none;
  if (!is_dump) found.clear();
  // With TIMs inside, it may be a game's archive that only has the size of VRAM.
  file->has_rival = !found.empty();
  file->given = Given::by_name;
  found.push_back(*std::move(file));
  return found;
}

bool leads_outside(Files& files, const fs::path& file) {
  return files.link_status(file).kind == FileKind::link &&
         !io::is_inside(files, file, file.parent_path());
}

Result<void> add_motion_file(Files& files, ps1::Model& model, const fs::path& path,
                             ps1::Copies copies) {
  TRILACE_TRY(const FileContents file, files.load(path));
  const auto bytes = std::as_bytes(std::span(file.bytes));
  const ps1::FormatInfo* const info = io::find_ps1_format(path);
  if (info != nullptr && info->content == ps1::Content::morphs) {
    return ps1::add_morphs(model, bytes, info->format, path.string(), path.stem().string());
  }
  return ps1::add_motion(model, bytes, path.string(), path.stem().string(), copies);
}

void offer(std::span<const Ps1Companions::ImageFile> files, const fs::path& model,
           std::vector<ps1::display::Candidate>& candidates) {
  for (const Ps1Companions::ImageFile& file : files) {
    const std::size_t name_score = io::name_match_score(model, file.name);
    const bool is_guess = file.is_guess_for(model);
    for (const ps1::Tim& tim : file.images) {
      candidates.push_back({&tim, file.given, name_score, file.rank, file.place, is_guess});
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
  std::vector<io::LooseMotion> motions;
  std::once_flag decoded;
  std::vector<ImageFile> textures;
};

Result<void> Ps1Companions::add_textures(const std::filesystem::path& path,
                                         const ImageSearch& search) {
  using companions::Given;
  const bool is_folder = io::is_folder(files_, path);
  TRILACE_TRY(std::vector<ImageFile> found, is_folder
                                                ? companions::images_in_folder(files_, path, search)
                                                : companions::named_images(files_, path, search));
  for (ImageFile& file : found) {
    // An archive holds unrelated images, as a folder does.
    if (file.given == Given::no) file.given = Given::in_folder;
    file.rank = texture_paths_;
    file.is_named = !is_folder;
    textures_.push_back(std::move(file));
  }
  ++texture_paths_;
  return {};
}

Result<void> Ps1Companions::add_motions(const std::filesystem::path& path) {
  are_motions_given_ = true;
  if (io::is_folder(files_, path)) {
    for (auto& file : companions::files_in(files_, path, true)) {
      if (io::is_motion_file(file)) motions_.push_back({std::move(file)});
    }
    return {};
  }
  // Morphs can be checked only against a model.
  if (io::is_motion_file(path) && !io::has_extension(path, ".tod")) {
    TRILACE_CHECK(files_.load(path));
  } else {
    TRILACE_CHECK(summarize_ps1_motion(path, files_));
  }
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
    folder->motions = io::loose_motions(files, folder->files);
  });
  return folder;
}

Ps1Companions::Candidates Ps1Companions::candidates_for(const io::Source& model) {
  const std::shared_ptr<Folder> folder = folder_of(model);
  std::call_once(folder->decoded, [&] {
    folder->textures = companions::sound_images(model.files(), folder->files);
    for (ImageFile& file : folder->textures) file.rank = texture_paths_;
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

const ps1::Tim* Ps1Companions::given_image_named(const std::filesystem::path& name) const {
  const auto folded = [](const std::filesystem::path& path) {
    return io::lower_case(path.filename().string());
  };
  const auto found = std::ranges::find(textures_, folded(name),
                                       [&](const ImageFile& file) { return folded(file.name); });
  return found == textures_.end() || found->images.empty() ? nullptr : found->images.data();
}

void Ps1Companions::add_given_motions_that_fit(ps1::Model& model) const {
  for (const MotionFile& file : motions_) {
    static_cast<void>(companions::add_motion_file(files_, model, file.path, ps1::Copies::allowed));
  }
}

Result<std::vector<std::filesystem::path>> Ps1Companions::animate(ps1::Model& model,
                                                                  io::Source& source) {
  std::vector<std::filesystem::path> used;
  if (!io::takes_tods(source.path())) {
    source.pass_over_harmlessly("files of motions, which only a TMD or PMD takes", motions_.size());
    return used;
  }
  std::vector<MotionFile> files = motions_;
  if (!are_motions_given_) {
    const std::shared_ptr<Folder> folder = folder_of(source);
    for (const io::LooseMotion& motion : folder->motions) {
      if (motion.is_for(source.path(), model.nodes.size())) {
        files.push_back({motion.path});
      }
    }
  }
  Files& home = are_motions_given_ ? files_ : source.files();
  const auto copies = are_motions_given_ ? ps1::Copies::allowed : ps1::Copies::refused;
  for (const MotionFile& file : files) {
    const Result<void> added = companions::add_motion_file(home, model, file.path, copies);
    if (!added && file.is_named) return added.error();
    if (added) {
      used.push_back(file.path);
      continue;
    }
    if (!io::has_extension(file.path, ".tod")) {
      source.pass_over_harmlessly("VDF and NDF files that are damaged or do not fit");
      continue;
    }
    ps1::Model trial = model;
    source.pass_over_harmlessly(
        companions::add_motion_file(home, trial, file.path, ps1::Copies::allowed)
            ? "TOD files that show an object in several places, which " + mention_option("motion") +
                  " allows"
            : "TOD files that are damaged or do not fit");
  }
  return used;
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
