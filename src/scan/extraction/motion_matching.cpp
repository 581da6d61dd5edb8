#include "scan/extraction/motion_matching.h"

#include <algorithm>

#include "core/try.h"
#include "formats/ps1/motion_order.h"

namespace trilace::scan {
namespace {

// What one model may draw on, which keeps the whole linear and each thread's memory bounded.
constexpr std::size_t most_motions_considered = 64;
constexpr std::size_t most_motions_taken = 256;
constexpr std::size_t most_owners_considered = 256;

bool is_motion(const ps1::FormatInfo& info) { return info.moves_models(); }
bool takes_motions(const ps1::FormatInfo& info) { return info.takes_tods; }

std::vector<std::size_t> entries_where(const Catalog& catalog,
                                       bool (*is_wanted)(const ps1::FormatInfo&)) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < catalog.entries.size(); ++i) {
    if (is_wanted(ps1::info_of(catalog.entries[i].hit.format))) indices.push_back(i);
  }
  return indices;
}

}  // namespace

MotionMatcher::MotionMatcher(const Catalog& catalog, const Context& context)
    : catalog_(catalog),
      motions_(catalog.addresses, entries_where(catalog, is_motion)),
      models_(catalog.addresses, entries_where(catalog, takes_motions)) {
  const std::vector<std::size_t> motions = entries_where(catalog, is_motion);
  for (const std::size_t motion : motions) owners_[motion] = {};
  context.for_each(motions.size(),
                   [&](std::size_t i) { owners_.at(motions[i]) = owner_of(motions[i]); });
  const std::vector<std::vector<std::size_t>> files = files_with_models_and_tods();
  context.for_each(files.size(), [&](std::size_t i) { place_motions(files[i]); });
  for (const auto& [motion, owner] : owners_) {
    if (owner.model) placed_motions_[*owner.model].push_back(motion);
  }
}

/// Among the models in its file or, if there are none, its folder.
MotionMatcher::Owner MotionMatcher::owner_of(std::size_t motion) const {
  const Address& address = catalog_.addresses[motion];
  std::vector<std::filesystem::path> models;
  bool is_in_its_file = false;
  models_.visit(address, [&](std::size_t model) {
    const Address& other = catalog_.addresses[model];
    if (other.folder != address.folder || (is_in_its_file && other.name != address.name))
      return false;
    is_in_its_file = other.name == address.name;
    models.emplace_back(other.name);
    return models.size() < most_owners_considered;
  });
  const std::size_t objects = count_objects(motion);
  return {{is_in_its_file ? "" : address.name, objects, models}, is_in_its_file, objects};
}

void MotionMatcher::sort_by_address(std::vector<std::size_t>& entries) const {
  std::ranges::sort(entries, {},
                    [&](std::size_t i) { return std::pair(catalog_.addresses[i].order(), i); });
}

/// For each file that has both, its TODs and the models that take them, in stored order.
std::vector<std::vector<std::size_t>> MotionMatcher::files_with_models_and_tods() const {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<std::size_t>> by_file;
  for (const std::size_t i : entries_where(catalog_, [](const ps1::FormatInfo& info) {
         return info.takes_tods || info.content == ps1::Content::motion;
       })) {
    by_file[{catalog_.addresses[i].folder, catalog_.addresses[i].name}].push_back(i);
  }
  std::vector<std::vector<std::size_t>> files;
  for (auto& [address, entries] : by_file) {
    const auto is_with_models = [&](std::size_t i) {
      return owners_.contains(i) && owners_.at(i).is_in_its_file;
    };
    if (std::ranges::none_of(entries, is_with_models)) continue;
    sort_by_address(entries);
    files.push_back(std::move(entries));
  }
  return files;
}

std::size_t MotionMatcher::count_objects(std::size_t entry) const {
  const Result<std::string> bytes = catalog_.load(entry);
  return bytes ? io::count_objects(bytes_of(*bytes), catalog_.entries[entry].hit.format) : 0;
}

void MotionMatcher::place_motions(std::span<const std::size_t> file) {
  std::vector<io::ModelOrMotion> items;
  for (const std::size_t entry : file) {
    const Range& range = catalog_.addresses[entry].range;
    const bool is_tod = owners_.contains(entry);
    items.push_back({range.start, range.end(), is_tod,
                     is_tod ? owners_.at(entry).objects : count_objects(entry)});
  }
  const std::vector<std::optional<std::size_t>> models = io::adjacent_models(items);
  for (std::size_t i = 0; i < file.size(); ++i) {
    if (const std::optional<std::size_t> model = models[i])
      owners_.at(file[i]).model = file[*model];
  }
}

std::vector<std::size_t> MotionMatcher::motions_for(std::size_t entry, std::size_t objects) const {
  std::vector<std::size_t> motions;
  std::uint64_t bytes = 0;
  const auto take = [&](std::size_t motion) {
    if (motions.size() == most_motions_taken || bytes >= largest_find) return;
    motions.push_back(motion);
    bytes += catalog_.entries[motion].hit.length;
  };
  if (const auto placed = placed_motions_.find(entry); placed != placed_motions_.end()) {
    std::ranges::for_each(placed->second, take);
  }
  const Address& address = catalog_.addresses[entry];
  std::size_t considered = 0;
  motions_.visit(address, [&](std::size_t motion) {
    if (catalog_.addresses[motion].folder != address.folder) return false;
    const Owner& owner = owners_.at(motion);
    const bool is_near = !owner.is_in_its_file || catalog_.addresses[motion].name == address.name;
    if (!owner.model && is_near && owner.rule.is(address.name, objects)) take(motion);
    return ++considered < most_motions_considered;
  });
  sort_by_address(motions);
  return motions;
}

Result<std::vector<std::size_t>> MotionMatcher::animate(ps1::Model& model,
                                                        std::size_t entry) const {
  std::vector<std::size_t> used;
  for (const std::size_t motion : motions_for(entry, model.nodes.size())) {
    TRILACE_TRY(const std::string bytes, catalog_.load(motion));
    const ps1::Format format = catalog_.entries[motion].hit.format;
    // One that does not fit changes nothing.
    if (format == ps1::Format::tod) {
      const std::string clip = catalog_.entries[motion].stem.filename().string();
      if (ps1::add_motion(model, bytes_of(bytes), clip, clip, ps1::Copies::refused))
        used.push_back(motion);
    } else {
      const std::string stem =
          std::filesystem::path(catalog_.addresses[motion].name).stem().string();
      if (ps1::add_morphs(model, bytes_of(bytes), format, stem, stem)) used.push_back(motion);
    }
  }
  return used;
}

}  // namespace trilace::scan
