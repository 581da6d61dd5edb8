#include "io/ps1/companions.h"

#include <algorithm>

#include "core/try.h"
#include "io/linked_files.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_reading.h"

namespace trilace {
namespace companions {
namespace {

namespace fs = std::filesystem;
using Given = ps1::look::Candidate::Given;

/// Sorted, and without hidden ones such as macOS's `._` files.
template <class Iterator>
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (Iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored) && !entry->path().filename().string().starts_with('.')) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

Result<std::vector<ps1::Tim>> images_in(const fs::path& path) {
  TRILACE_TRY(const io::FileContents file, io::load_file(path));
  return ps1::read_tims(std::as_bytes(std::span(file.bytes)), path.string());
}

/// A damaged one is passed over, since it may have nothing to do with any model.
void add_sound_images(std::span<const fs::path> files, Given given, std::size_t rank,
                      std::vector<Ps1Companions::ImageFile>& list) {
  for (const fs::path& path : files) {
    if (!io::has_extension(path, ".tim")) continue;
    if (auto images = images_in(path)) list.push_back({path, *std::move(images), given, rank});
  }
}

/// 0 unless the stems start alike. A longer common start counts most, then that a word ends there,
/// then that little follows: for `ship`, `ship` beats `ship_0`, `ship_big_0` and `ship2`.
std::size_t likeness_of(const fs::path& model, const fs::path& companion) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; };
  const std::string own = model.stem().string();
  const std::string other = companion.stem().string();
  const auto [own_rest, rest] = std::ranges::mismatch(own, other, {}, lower, lower);
  const auto common = static_cast<std::size_t>(rest - other.begin());
  const bool ends_word = rest == other.end() || std::string_view("_-. ").find(*rest) != own.npos;
  if (common < 3 && !(ends_word && own_rest == own.end())) return 0;
  const std::size_t others = std::min<std::size_t>(own.size() + other.size() - (2 * common), 255);
  return (((2 * common) + (ends_word ? 1 : 0)) * 256) + 255 - others;
}

bool leads_outside(const fs::path& file) {
  std::error_code ignored;
  return fs::is_symlink(file, ignored) && !io::is_inside(file, file.parent_path());
}

Result<void> add_clip(ps1::Model& model, const fs::path& path) {
  TRILACE_TRY(const io::FileContents file, io::load_file(path));
  return ps1::add_motion(model, std::as_bytes(std::span(file.bytes)), path.string(),
                         path.stem().string());
}

/// A TOD beside some models, and what tells whose it is.
struct LooseMotion {
  fs::path path;
  /// The names of the only model, or else of those whose name is most like its own.
  std::vector<fs::path> owners = {};
  /// Where there are no such: how many objects it shows.
  std::size_t objects = 0;

  bool is_for(const fs::path& model, std::size_t model_objects) const {
    // Any model has one object, so that is no evidence.
    return (objects > 1 && objects == model_objects) ||
           std::ranges::count(owners, model.filename()) != 0;
  }
};

std::vector<LooseMotion> motions_among(std::span<const fs::path> files) {
  std::vector<fs::path> models;
  std::vector<LooseMotion> motions;
  for (const fs::path& file : files) {
    if (io::has_extension(file, ".tmd") || io::has_extension(file, ".pmd")) models.push_back(file);
    if (io::has_extension(file, ".tod")) motions.push_back({file});
  }
  for (LooseMotion& motion : motions) {
    std::size_t best = models.size() == 1 ? 0 : 1;
    for (const fs::path& model : models) {
      const std::size_t likeness = likeness_of(model, motion.path);
      if (likeness > best) motion.owners.clear();
      if (likeness >= best) motion.owners.push_back(model.filename());
      best = std::max(best, likeness);
    }
    if (!motion.owners.empty()) continue;
    if (const auto summary = summarise_ps1_motion(motion.path)) motion.objects = summary->models;
  }
  return motions;
}

}  // namespace
}  // namespace companions

struct Ps1Companions::Folder {
  /// Its path, and whether links may lead out of it.
  std::pair<std::filesystem::path, bool> key;
  std::once_flag listed;
  std::vector<std::filesystem::path> files;
  std::vector<companions::LooseMotion> motions;
  std::once_flag decoded;
  std::vector<ImageFile> textures;
};

Result<void> Ps1Companions::add_textures(const std::filesystem::path& path) {
  using companions::Given;
  const std::size_t rank = texture_paths_++;
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    companions::add_sound_images(
        companions::files_in<std::filesystem::recursive_directory_iterator>(path),
        Given::in_folder, rank, textures_);
    return {};
  }
  TRILACE_TRY(std::vector<ps1::Tim> images, companions::images_in(path));
  textures_.push_back({path, std::move(images), Given::by_name, rank});
  return {};
}

Result<void> Ps1Companions::add_motions(const std::filesystem::path& path) {
  are_motions_given_ = true;
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    for (auto& file : companions::files_in<std::filesystem::recursive_directory_iterator>(path)) {
      if (io::has_extension(file, ".tod")) motions_.push_back({std::move(file)});
    }
    return {};
  }
  TRILACE_CHECK(io::load_file(path));
  motions_.push_back({path, true});
  return {};
}

std::shared_ptr<Ps1Companions::Folder> Ps1Companions::folder_of(const io::Source& model) {
  // A run over a tree comes to the folders in order, and need not hold every image in it.
  constexpr std::size_t most_kept = 32;
  const std::pair key(model.folder(), model.options().outside_files);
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
    folder->files = companions::files_in<std::filesystem::directory_iterator>(key.first);
    if (!key.second) std::erase_if(folder->files, companions::leads_outside);
    folder->motions = companions::motions_among(folder->files);
  });
  return folder;
}

Ps1Companions::Candidates Ps1Companions::candidates_for(const io::Source& model) {
  const std::shared_ptr<Folder> folder = folder_of(model);
  std::call_once(folder->decoded, [&] {
    companions::add_sound_images(folder->files, companions::Given::no, texture_paths_,
                                 folder->textures);
  });
  Candidates candidates{{}, folder};
  const auto offer = [&](const ImageFile& file) {
    const std::size_t likeness = companions::likeness_of(model.path(), file.path);
    for (const ps1::Tim& tim : file.images) {
      candidates.list.push_back({&tim, file.given, likeness, file.rank});
    }
  };
  std::ranges::for_each(textures_, offer);
  std::ranges::for_each(folder->textures, offer);
  return candidates;
}

Result<void> Ps1Companions::animate(ps1::Model& model, io::Source& source) {
  if (io::has_extension(source.path(), ".hmd")) {
    source.pass_over("TOD files, which are not for an HMD", motions_.size());
    return {};
  }
  std::vector<MotionFile> files = motions_;
  if (!are_motions_given_) {
    const std::shared_ptr<Folder> folder = folder_of(source);
    for (const companions::LooseMotion& motion : folder->motions) {
      if (motion.is_for(source.path(), model.nodes.size())) {
        files.push_back({motion.path});
      }
    }
  }
  for (const MotionFile& file : files) {
    const Result<void> added = companions::add_clip(model, file.path);
    if (!added && file.is_named) return added.error();
    if (!added) source.pass_over("TOD files that are damaged or do not fit");
  }
  return {};
}

Result<std::shared_ptr<Ps1Companions>> open_ps1_companions(
    std::span<const std::filesystem::path> textures,
    std::span<const std::filesystem::path> motions) {
  auto opened = std::make_shared<Ps1Companions>();
  for (const auto& path : textures) TRILACE_CHECK(opened->add_textures(path));
  for (const auto& path : motions) TRILACE_CHECK(opened->add_motions(path));
  return opened;
}

}  // namespace trilace
