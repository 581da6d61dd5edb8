#include "scan/extract.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/try.h"
#include "formats/image/png.h"
#include "formats/ps1/companions.h"
#include "formats/ps1/gltf_export.h"
#include "formats/ps1/name_matching.h"
#include "os/file_keys.h"
#include "os/paths.h"
#include "ps1/format_table.h"
#include "scan/motion_order.h"
#include "scan/texture_needs.h"
#include "trilace/ps1_looks.h"

namespace trilace::scan {
namespace {

namespace fs = std::filesystem;

// What one model may draw on, which keeps the whole linear and each thread's memory bounded.
constexpr std::size_t most_images_considered = 16384;
constexpr std::size_t most_motions_considered = 64;
constexpr std::size_t most_motions_taken = 256;
constexpr std::size_t most_owners_considered = 256;
constexpr std::uint64_t most_bytes_loaded = largest_find;

bool is_image(const ScanHit& hit) {
  return ps1::info_of(hit.format).content == ps1::Content::image;
}
bool is_motion(const ScanHit& hit) {
  return ps1::info_of(hit.format).content == ps1::Content::motion;
}
bool takes_tods(const ScanHit& hit) { return ps1::info_of(hit.format).takes_tods; }

std::vector<std::size_t> hits_where(std::span<const ScanHit> hits,
                                    bool (*is_wanted)(const ScanHit&)) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    if (is_wanted(hits[i])) indices.push_back(i);
  }
  return indices;
}

Result<void> add_picture(io::OutputSet& output, const fs::path& path, const ps1::Tim& tim) {
  TRILACE_TRY(const std::string png, io::encode_png(ps1::picture_of(tim)));
  return output.add_bytes(path, png);
}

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
  Extractor(std::span<ScanHit> hits, const ExtractionPlan& plan, const Spool& store,
            const ScanOptions& options, const Context& context)
      : hits_(hits),
        plan_(plan),
        store_(store),
        options_(options),
        keys_(options.files),
        images_(plan.addresses, hits_where(hits, is_image)),
        motions_(plan.addresses, hits_where(hits, is_motion)),
        models_(plan.addresses, hits_where(hits, takes_tods)),
        footprints_(hits.size()) {
    for (const fs::path& input : plan.inputs) {
      for (io::FileKey& key : keys_.chain_of(input)) inputs_.insert(std::move(key));
    }
    for (const std::size_t i : hits_where(hits, is_motion)) owners_[i] = {};
    context.for_each(hits.size(), [&](std::size_t i) {
      if (is_motion(hits[i])) owners_.at(i) = owner_of(i);
      if (!is_image(hits[i])) return;
      if (const Result<ps1::Tim> tim = load_tim(i)) footprints_[i] = footprint_of(*tim);
    });
    const std::vector<std::vector<std::size_t>> files = files_of_actors();
    context.for_each(files.size(), [&](std::size_t i) { place_motions(files[i]); });
    for (const auto& [motion, owner] : owners_) {
      if (owner.model) placed_motions_[*owner.model].push_back(motion);
    }
  }

  Result<void> extract(std::size_t index) const {
    ScanHit& hit = hits_[index];
    TRILACE_CHECK(make_folders_within(options_.files, *options_.extract_to,
                                      plan_.stems[index].parent_path()));
    TRILACE_TRY(const std::string bytes, load_bytes(index));
    io::OutputSet output({.overwrite = options_.overwrite, .files = options_.files});
    TRILACE_CHECK(output.add_bytes(path_of(index, ps1::name_of(hit.format)), bytes));
    std::vector<std::string> missing;
    if (is_image(hit)) {
      TRILACE_TRY(const ps1::Tim tim, load_tim(index));
      TRILACE_CHECK(add_picture(output, path_of(index, "png"), tim));
    } else if (!is_motion(hit)) {
      TRILACE_TRY(missing, add_model(output, index, bytes));
    }
    protect_others(index, output);
    TRILACE_TRY(WrittenFiles written, output.commit());
    hit.files = std::move(written.paths);
    hit.missing_textures = std::move(missing);
    return {};
  }

 private:
  struct Owner {
    io::MotionOwner rule;
    /// Whether the models are in the TOD's own file, and not just in its folder.
    bool is_in_its_file = false;
    std::size_t objects = 0;
    /// Set where the TOD's place in its file decides, and the rule does not count.
    std::optional<std::size_t> model = {};
  };

  fs::path path_of(std::size_t index, std::string_view extension) const {
    return ((*options_.extract_to / plan_.stems[index]) += ".") += extension;
  }
  std::string name_of(std::size_t index) const {
    return path_of(index, ps1::name_of(hits_[index].format)).string();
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

  Result<std::string> load_bytes(std::size_t index) const {
    return store_.bytes_at(plan_.stored_at[index], hits_[index].length);
  }
  Result<ps1::Tim> load_tim(std::size_t index) const {
    TRILACE_TRY(const std::string bytes, load_bytes(index));
    TRILACE_TRY(std::vector<ps1::Tim> tims, ps1::read_tims(bytes_of(bytes), name_of(index)));
    return std::move(tims[0]);
  }

  /// Returns the textures that are missing.
  Result<std::vector<std::string>> add_model(io::OutputSet& output, std::size_t index,
                                             std::string_view bytes) const {
    const ps1::Format format = hits_[index].format;
    TRILACE_TRY(ps1::Model model, ps1::read_model(bytes_of(bytes), format, name_of(index)));
    if (model.triangles.empty() && model.lines.empty() && model.sprites.empty()) {
      for (std::size_t i = 0; i < model.images.size(); ++i) {
        TRILACE_CHECK(
            add_picture(output, path_of(index, fmt::format("{}.png", i)), model.images[i]));
      }
      return std::vector<std::string>();
    }
    if (takes_tods(hits_[index])) TRILACE_CHECK(add_motions(model, index));
    std::vector<ps1::Tim> tims;
    for (const std::size_t image : images_for(model, index)) {
      TRILACE_TRY(tims.emplace_back(), load_tim(image));
    }
    std::vector<ps1::display::Candidate> candidates;
    if (options_.companions != nullptr) {
      candidates = options_.companions->given_textures(plan_.addresses[index].name);
    }
    std::size_t rank = candidates.empty() ? 0 : candidates.back().rank;
    for (const ps1::Tim& tim : tims) candidates.push_back({.tim = &tim, .rank = ++rank});
    return io::write_ps1_glb(model, candidates, path_of(index, "glb"), output);
  }

  /// Nearest first. Of those with the same rectangles only the nearest could be used.
  std::vector<std::size_t> images_for(const ps1::Model& model, std::size_t index) const {
    std::vector<std::size_t> images;
    TextureNeeds needs(model);
    std::set<Footprint> taken;
    std::size_t considered = 0;
    std::uint64_t bytes = 0;
    images_.visit(plan_.addresses[index], [&](std::size_t image) {
      if (needs.offer(footprints_[image]) && taken.insert(footprints_[image]).second) {
        images.push_back(image);
        bytes += hits_[image].length;
      }
      return !needs.are_met() && ++considered < most_images_considered && bytes < most_bytes_loaded;
    });
    return images;
  }

  /// Decides which model a TOD animates, among those in its file or, if there are none, its folder.
  Owner owner_of(std::size_t motion) const {
    const Address& address = plan_.addresses[motion];
    std::vector<fs::path> models;
    bool is_in_its_file = false;
    models_.visit(address, [&](std::size_t model) {
      const Address& other = plan_.addresses[model];
      if (other.folder != address.folder || (is_in_its_file && other.name != address.name))
        return false;
      is_in_its_file = other.name == address.name;
      models.emplace_back(other.name);
      return models.size() < most_owners_considered;
    });
    const Result<std::string> tod = load_bytes(motion);
    const auto summary = tod ? summarize_ps1_motion(bytes_of(*tod), "") : tod.error();
    const std::size_t objects = summary ? summary->models : 0;
    return {{is_in_its_file ? "" : address.name, objects, models}, is_in_its_file, objects};
  }

  /// For each file that has both, its TODs and the models that take them, in stored order.
  std::vector<std::vector<std::size_t>> files_of_actors() const {
    std::map<std::pair<std::string_view, std::string_view>, std::vector<std::size_t>> by_file;
    for (std::size_t i = 0; i < hits_.size(); ++i) {
      if (is_motion(hits_[i]) || takes_tods(hits_[i]))
        by_file[{plan_.addresses[i].folder, plan_.addresses[i].name}].push_back(i);
    }
    std::vector<std::vector<std::size_t>> files;
    for (auto& [address, hits] : by_file) {
      const auto is_with_models = [&](std::size_t i) {
        return is_motion(hits_[i]) && owners_.at(i).is_in_its_file;
      };
      if (std::ranges::any_of(hits, is_with_models)) files.push_back(std::move(hits));
    }
    return files;
  }

  std::size_t count_objects(std::size_t index) const {
    if (is_motion(hits_[index])) return owners_.at(index).objects;
    const Result<std::string> bytes = load_bytes(index);
    const auto model =
        bytes ? ps1::read_model(bytes_of(*bytes), hits_[index].format, "") : bytes.error();
    return model ? model->nodes.size() : 0;
  }

  void place_motions(std::span<const std::size_t> file) {
    std::vector<ModelOrMotion> items(file.size());
    std::set<std::size_t> model_sizes;
    for (std::size_t i = 0; i < file.size(); ++i) {
      items[i] = {plan_.addresses[file[i]].range, is_motion(hits_[file[i]]),
                  count_objects(file[i])};
      if (!items[i].is_motion) model_sizes.insert(items[i].objects);
    }
    const std::vector<std::optional<AdjacentModel>> models = adjacent_models(items);
    for (std::size_t i = 0; i < file.size(); ++i) {
      const std::optional<AdjacentModel>& model = models[i];
      // Models that are stored together may share their clips, which their objects then tell.
      const bool has_equal = items[i].objects > 1 && model_sizes.contains(items[i].objects);
      if (model && (model->is_alone || !has_equal)) owners_.at(file[i]).model = file[model->index];
    }
  }

  /// In stored order.
  std::vector<std::size_t> motions_for(std::size_t index, std::size_t objects) const {
    std::vector<std::size_t> motions;
    std::uint64_t bytes = 0;
    const auto take = [&](std::size_t motion) {
      if (motions.size() == most_motions_taken || bytes >= most_bytes_loaded) return;
      motions.push_back(motion);
      bytes += hits_[motion].length;
    };
    if (const auto placed = placed_motions_.find(index); placed != placed_motions_.end()) {
      std::ranges::for_each(placed->second, take);
    }
    const Address& address = plan_.addresses[index];
    std::size_t considered = 0;
    motions_.visit(address, [&](std::size_t motion) {
      if (plan_.addresses[motion].folder != address.folder) return false;
      const Owner& owner = owners_.at(motion);
      const bool is_near = !owner.is_in_its_file || plan_.addresses[motion].name == address.name;
      if (!owner.model && is_near && owner.rule.is(address.name, objects)) take(motion);
      return ++considered < most_motions_considered;
    });
    std::ranges::sort(motions);
    return motions;
  }

  Result<void> add_motions(ps1::Model& model, std::size_t index) const {
    if (options_.companions != nullptr && options_.companions->are_motions_given()) {
      options_.companions->add_given_motions_that_fit(model);
      return {};
    }
    for (const std::size_t motion : motions_for(index, model.nodes.size())) {
      TRILACE_TRY(const std::string tod, load_bytes(motion));
      const std::string clip = plan_.stems[motion].filename().string();
      // One that does not fit changes nothing.
      static_cast<void>(ps1::add_motion(model, bytes_of(tod), clip, clip, ps1::Copies::refused));
    }
    return {};
  }

  std::span<ScanHit> hits_;
  const ExtractionPlan& plan_;
  const Spool& store_;
  const ScanOptions& options_;
  mutable io::FileKeys keys_;
  std::set<io::FileKey> inputs_;
  Neighbors images_;
  Neighbors motions_;
  Neighbors models_;
  /// For each TOD.
  std::map<std::size_t, Owner> owners_;
  /// For each model, the TODs that are its own by their place in its file.
  std::map<std::size_t, std::vector<std::size_t>> placed_motions_;
  /// For each hit; blank unless it is a TIM.
  std::vector<Footprint> footprints_;
};

}  // namespace

void extract_hits(ScanResult& result, const ExtractionPlan& plan, const Spool& store,
                  const ScanOptions& options, const Context& context) {
  const Extractor extractor(result.hits, plan, store, options, context);
  std::vector<Result<void>> outcomes(result.hits.size());
  context.for_each(outcomes.size(), [&](std::size_t i) {
    if (!context.advance(0)) return;
    outcomes[i] = extractor.extract(i);
    if (outcomes[i] && options.on_extracted) options.on_extracted(i, result.hits[i]);
    context.advance(1);
  });
  for (const Result<void>& outcome : outcomes) {
    if (!outcome) result.errors.push_back(outcome.error().message);
  }
}

}  // namespace trilace::scan
