#include "scan/extraction/extract.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "core/try.h"
#include "formats/image/png.h"
#include "formats/ps1/gltf_export.h"
#include "os/file_keys.h"
#include "os/paths.h"
#include "scan/extraction/image_matching.h"
#include "scan/extraction/motion_matching.h"
#include "trilace/ps1_looks.h"

namespace trilace::scan {
namespace {

namespace fs = std::filesystem;

/// A link that is there already could lead anywhere, so none is followed.
Result<void> make_folders_within(Files& files, fs::path folder, const fs::path& relative) {
  for (const fs::path& part : relative) {
    folder /= part;
    const std::error_code error = files.make_folder(folder);
    const FileKind kind = files.link_status(folder).kind;
    if (kind == FileKind::link)
      return io::cannot_write(folder, "it is a link, which is not followed");
    if (kind != FileKind::folder) return io::cannot_write(folder, error.message());
  }
  return {};
}

class Extractor {
 public:
  Extractor(const Catalog& catalog, const ScanOptions& options, const Context& context)
      : catalog_(catalog),
        options_(options),
        keys_(options.files),
        images_(catalog, context),
        motions_(catalog, context) {
    for (const fs::path& input : catalog.inputs) {
      for (io::FileKey& key : keys_.chain_of(input)) inputs_.insert(std::move(key));
    }
  }

  Result<void> extract(std::size_t index, ScanHit& hit) const {
    TRILACE_CHECK(make_folders_within(options_.files, *options_.extract_to,
                                      catalog_.entries[index].stem.parent_path()));
    TRILACE_TRY(const std::string bytes, catalog_.load(index));
    io::OutputSet output({.overwrite = options_.overwrite, .files = options_.files});
    TRILACE_CHECK(output.add_bytes(name_of(index), bytes));
    Sources sources;
    if (catalog_.content_of(index) == ps1::Content::image) {
      TRILACE_TRY(const auto images, ps1::read_images(bytes_of(bytes), hit.format, name_of(index)));
      TRILACE_CHECK(add_pictures(output, index, images, images.size() > 1));
    } else if (catalog_.content_of(index) == ps1::Content::model) {
      TRILACE_TRY(sources, add_model(output, index, bytes));
    }
    protect_others(index, output);
    TRILACE_TRY(WrittenFiles written, output.commit());
    hit.files = std::move(written.paths);
    hit.missing_textures = std::move(sources.missing);
    hit.images_used = std::move(sources.used);
    hit.companions = std::move(sources.entries);
    hit.moves = sources.moves;
    return {};
  }

  bool is_pose_in_no_model() const { return some_lack_pose_ && !some_have_pose_; }

 private:
  /// What a model was made from.
  struct Sources {
    std::vector<std::string> missing = {};
    std::vector<ps1::ImageUse> used = {};
    std::vector<std::size_t> entries = {};
    bool moves = false;
  };

  fs::path path_of(std::size_t index, std::string_view extension) const {
    return (*options_.extract_to / catalog_.entries[index].stem) += fmt::format(".{}", extension);
  }
  std::string name_of(std::size_t index) const {
    return path_of(index, ps1::name_of(catalog_.entries[index].hit.format)).string();
  }

  /// Only an earlier extraction may be overwritten. It is recognized by the raw find that it left.
  void protect_others(std::size_t index, io::OutputSet& output) const {
    if (!options_.overwrite) return;
    const bool was_extracted = io::is_taken(options_.files, name_of(index));
    for (const fs::path& path : output.paths()) {
      if (!io::is_taken(options_.files, path)) continue;
      if (inputs_.contains(keys_.of(path))) output.protect(path, "it is an input");
      if (!was_extracted) {
        output.protect(path,
                       "it already exists, and no earlier extraction lies beside it; move it");
      }
    }
  }

  Result<void> add_pictures(io::OutputSet& output, std::size_t index,
                            std::span<const ps1::Tim> images, bool are_numbered) const {
    for (std::size_t i = 0; i < images.size(); ++i) {
      TRILACE_TRY(const std::string png, io::encode_png(ps1::picture_of(images[i])));
      TRILACE_CHECK(
          output.add_bytes(path_of(index, are_numbered ? fmt::format("{}.png", i) : "png"), png));
    }
    return {};
  }

  Result<Sources> add_model(io::OutputSet& output, std::size_t index,
                            std::string_view bytes) const {
    const ps1::Format format = catalog_.entries[index].hit.format;
    TRILACE_TRY(ps1::Model model, ps1::read_model(bytes_of(bytes), format, name_of(index)));
    if (model.triangles.empty() && model.lines.empty() && model.sprites.empty()) {
      TRILACE_CHECK(add_pictures(output, index, model.images, true));
      return Sources{};
    }
    TRILACE_TRY(std::vector<std::size_t> entries, add_motions(model, index));
    const bool has_pose = ps1::set_rest_pose(model, options_.pose, "").has_value();
    (has_pose ? some_have_pose_ : some_lack_pose_) = true;
    if (!has_pose) {
      TRILACE_CHECK(ps1::set_rest_pose(model, {}, name_of(index)));
    }
    const std::vector<std::size_t> chosen = images_.choose(model, index);
    TRILACE_TRY(const auto found, images_.images_for(chosen, index));
    const fs::path path = path_of(index, "glb");
    TRILACE_TRY(const auto textures,
                ps1::display::Textures::find(model, candidates_among(found, index), path.string()));
    TRILACE_CHECK(io::write_ps1_glb(model, textures, path, output));
    const auto is_used = [&](const ps1::Tim& image) { return textures.uses(image); };
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (std::ranges::any_of(found[i].images, is_used)) entries.push_back(chosen[i]);
    }
    return Sources{textures.missing(), textures.images_used(), std::move(entries),
                   !model.clips.empty() || !model.morphs.empty()};
  }

  /// The user's come first. Nearness has ranked the others, by their names too.
  std::vector<ps1::display::Candidate> candidates_among(
      std::span<const Ps1Companions::ImageFile> found, std::size_t index) const {
    const std::string& name = catalog_.addresses[index].name;
    std::vector<ps1::display::Candidate> candidates;
    if (options_.companions != nullptr) candidates = options_.companions->given_textures(name);
    std::size_t rank = candidates.empty() ? 0 : candidates.back().rank;
    for (const Ps1Companions::ImageFile& file : found) {
      ++rank;
      for (const ps1::Tim& image : file.images) {
        candidates.push_back({&image, file.given, 0, rank, file.place, file.is_guess_for(name)});
      }
    }
    return candidates;
  }

  /// Returns the entries that it took.
  Result<std::vector<std::size_t>> add_motions(ps1::Model& model, std::size_t index) const {
    const std::vector<std::size_t> none;
    if (!ps1::info_of(catalog_.entries[index].hit.format).takes_tods) return none;
    if (options_.companions == nullptr || !options_.companions->are_motions_given()) {
      return motions_.animate(model, index);
    }
    options_.companions->add_given_motions_that_fit(model);
    return none;
  }

  const Catalog& catalog_;
  const ScanOptions& options_;
  mutable io::FileKeys keys_;
  std::set<io::FileKey> inputs_;
  ImageMatcher images_;
  MotionMatcher motions_;
  mutable std::atomic<bool> some_have_pose_ = false;
  mutable std::atomic<bool> some_lack_pose_ = false;
};

/// Where some entries stand in the rising list of those that are reported, if they do.
std::vector<std::size_t> places_in(std::span<const std::size_t> listed,
                                   std::span<const std::size_t> entries) {
  std::vector<std::size_t> places;
  for (const std::size_t entry : entries) {
    const auto found = std::ranges::lower_bound(listed, entry);
    if (found != listed.end() && *found == entry)
      places.push_back(static_cast<std::size_t>(found - listed.begin()));
  }
  return places;
}

}  // namespace

void extract_hits(Catalog& catalog, std::span<const std::size_t> listed, const ScanOptions& options,
                  const Context& context, ScanResult& result) {
  const Extractor extractor(catalog, options, context);
  std::vector<Result<void>> outcomes(listed.size());
  context.for_each(outcomes.size(), [&](std::size_t i) {
    if (!context.advance(0)) return;
    ScanHit& hit = catalog.entries[listed[i]].hit;
    outcomes[i] = extractor.extract(listed[i], hit);
    hit.companions = places_in(listed, hit.companions);
    if (outcomes[i] && options.on_extracted) options.on_extracted(i, hit);
    context.advance(1);
  });
  for (const Result<void>& outcome : outcomes) {
    if (!outcome) result.errors.push_back(outcome.error().message);
  }
  if (extractor.is_pose_in_no_model()) {
    result.warnings.emplace_back("no model has that clip and frame, so each has its default pose");
  }
}

}  // namespace trilace::scan
