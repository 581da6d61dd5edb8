// A TMD names neither its images nor its motions. These are the files that may be them.

#pragma once

#include <array>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "formats/common/link_finder.h"
#include "formats/common/source.h"
#include "formats/ps1/name_matching.h"
#include "ps1/display/choice.h"

namespace trilace {

class Ps1Companions {
 public:
  struct ImageFile {
    std::filesystem::path path;
    /// Its name, or its path inside the file, and what a report calls it.
    std::filesystem::path name;
    std::string place;
    std::vector<ps1::Tim> images;
    /// Another image came with it, for the same place in VRAM.
    bool has_rival = false;
    ps1::display::Candidate::Given given = ps1::display::Candidate::Given::no;
    /// Which of the user's paths led to it.
    std::size_t rank = 0;
    /// The user named its file, or that is the model's own.
    bool is_named = false;

    /// Whether nothing but its place in VRAM would speak for it.
    bool is_guess_for(const std::filesystem::path& model) const {
      return has_rival || (!is_named && io::name_match_score(model, name) == 0);
    }
  };

  /// Gives the images at any depth in a file or a folder, as a scan finds them.
  using ImageSearch = std::function<Result<std::vector<ImageFile>>(const std::filesystem::path&)>;

  struct Candidates {
    std::vector<ps1::display::Candidate> list;
    /// Keeps those beside the model alive.
    std::shared_ptr<const void> owner;
    /// The given files, and those beside the model.
    std::array<std::span<const ImageFile>, 2> files;
  };

  /// The paths that are added lie in `files`.
  explicit Ps1Companions(Files& files) : files_(files) {}

  Result<void> add_textures(const std::filesystem::path& path, const ImageSearch& search = {});
  Result<void> add_motions(const std::filesystem::path& path);

  std::vector<ps1::display::Candidate> given_textures(const std::filesystem::path& model) const;

  /// From the first given file that has the name's last part, in any letter case. Null if none has.
  const ps1::Tim* given_image_named(const std::filesystem::path& name) const;

  bool are_motions_given() const { return are_motions_given_; }
  void add_given_motions_that_fit(ps1::Model& model) const;

  /// The given images, then those beside the model.
  Candidates candidates_for(const io::Source& model);

  /// Adds each TOD, VDF and NDF that was given, or else that lies beside the model and is its own.
  /// Returns those that fitted. Fails only for one that was given by name.
  Result<std::vector<std::filesystem::path>> animate(ps1::Model& model, io::Source& source);

  /// For the files that models of the other formats name.
  const std::shared_ptr<io::LinkFinder> links = std::make_shared<io::LinkFinder>();

 private:
  struct Folder;

  struct MotionFile {
    std::filesystem::path path;
    bool is_named = false;
  };

  std::shared_ptr<Folder> folder_of(const io::Source& model);

  Files& files_;
  std::vector<ImageFile> textures_;
  std::size_t texture_paths_ = 0;
  std::vector<MotionFile> motions_;
  bool are_motions_given_ = false;
  std::mutex mutex_;
  /// The last used is first.
  std::deque<std::shared_ptr<Folder>> recent_;
};

}  // namespace trilace
