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

bool may_read(const fs::path& companion, const io::Source& model) {
  std::error_code ignored;
  return model.options().outside_files || !fs::is_symlink(companion, ignored) ||
         io::is_inside(companion, model.folder());
}

Result<void> add_clip(ps1::Model& model, const fs::path& path) {
  TRILACE_TRY(const io::FileContents file, io::load_file(path));
  return ps1::add_motion(model, std::as_bytes(std::span(file.bytes)), path.string(),
                         path.stem().string());
}

}  // namespace
}  // namespace companions

struct Ps1Companions::Folder {
  std::filesystem::path path;
  std::once_flag listed;
  std::vector<std::filesystem::path> files;
  /// For each TOD, the names of the models that it is evidently for.
  std::vector<std::pair<std::filesystem::path, std::vector<std::filesystem::path>>> motions;
  std::once_flag decoded;
  std::vector<ImageFile> textures;

  /// A TOD is for the only model, or else for those whose name is most like its own.
  void list() {
    files = companions::files_in<std::filesystem::directory_iterator>(path);
    std::vector<std::filesystem::path> models;
    for (const auto& file : files) {
      if (io::has_extension(file, ".tmd") || io::has_extension(file, ".pmd")) models.push_back(file);
    }
    for (const auto& file : files) {
      if (!io::has_extension(file, ".tod")) continue;
      auto& owners = motions.emplace_back(file, 0).second;
      std::size_t best = models.size() == 1 ? 0 : 1;
      for (const auto& model : models) {
        const std::size_t likeness = companions::likeness_of(model, file);
        if (likeness > best) owners.clear();
        if (likeness >= best) owners.push_back(model.filename());
        best = std::max(best, likeness);
      }
    }
  }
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
  const std::filesystem::path path = model.folder();
  std::shared_ptr<Folder> folder;
  {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(recent_, path, &Folder::path);
    if (known != recent_.end()) {
      std::rotate(recent_.begin(), known, known + 1);
    } else {
      recent_.emplace_front(std::make_shared<Folder>())->path = path;
      if (recent_.size() > most_kept) recent_.pop_back();
    }
    folder = recent_.front();
  }
  std::call_once(folder->listed, &Folder::list, *folder);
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
  for (const ImageFile& file : folder->textures) {
    if (companions::may_read(file.path, model)) offer(file);
  }
  return candidates;
}

Result<void> Ps1Companions::animate(ps1::Model& model, io::Source& source) {
  if (io::has_extension(source.path(), ".hmd")) {
    source.pass_over("TOD files, which are not for an HMD", motions_.size());
    return {};
  }
  for (const MotionFile& file : motions_) {
    const Result<void> added = companions::add_clip(model, file.path);
    if (!added && file.is_named) return added;
    if (!added) source.pass_over("TOD files that are damaged or do not fit");
  }
  if (are_motions_given_) return {};
  const std::shared_ptr<Folder> folder = folder_of(source);
  for (const auto& [path, owners] : folder->motions) {
    if (std::ranges::count(owners, source.path().filename()) == 0) continue;
    if (companions::may_read(path, source) && !companions::add_clip(model, path)) {
      source.pass_over("TOD files that are damaged or do not fit");
    }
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
