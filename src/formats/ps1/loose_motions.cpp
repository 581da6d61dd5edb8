#include "formats/ps1/loose_motions.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "formats/formats.h"
#include "formats/ps1/motion_order.h"
#include "os/paths.h"

namespace trilace::io {
namespace {

namespace fs = std::filesystem;

struct ExtractedName {
  std::string source;
  std::uint64_t offset = 0;
};

/// `scan` names a find after its file and its offset, as in `M000.LBD_00004880.tmd`.
std::optional<ExtractedName> extracted_name(const fs::path& path) {
  constexpr std::size_t fewest_digits = 8;
  const std::string stem = path.stem().string();
  const std::size_t digits = stem.rfind('_') + 1;
  if (digits == 0 || stem.size() - digits < fewest_digits) return std::nullopt;
  ExtractedName name{stem.substr(0, digits)};
  const char* const end = stem.data() + stem.size();
  if (std::from_chars(stem.data() + digits, end, name.offset).ptr != end) return std::nullopt;
  return name;
}

std::size_t objects_in(Files& files, const fs::path& path) {
  const Result<FileContents> file = files.load(path);
  if (!file) return 0;
  return count_objects(std::as_bytes(std::span(file->bytes)), find_ps1_format(path)->format);
}

/// For the models and TODs that came out of one file, in their order. False if it had only one
/// kind.
bool add_stored_together(Files& files, const std::string& source, std::span<const fs::path> paths,
                         std::vector<LooseMotion>& motions) {
  std::vector<fs::path> models;
  std::ranges::copy_if(paths, std::back_inserter(models), takes_tods);
  if (models.empty() || models.size() == paths.size()) return false;
  std::vector<ModelOrMotion> items;
  for (const fs::path& path : paths) {
    const std::uint64_t start = extracted_name(path)->offset;
    items.push_back(
        {start, start + files.status(path).size, !takes_tods(path), objects_in(files, path)});
  }
  const std::vector<std::optional<std::size_t>> adjacent = adjacent_models(items);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!items[i].is_motion) continue;
    motions.push_back({paths[i], {"", items[i].objects, models}, source});
    if (const std::optional<std::size_t> model = adjacent[i])
      motions.back().adjacent_model = paths[*model].filename();
  }
  return true;
}

}  // namespace

bool LooseMotion::is_for(const fs::path& model, std::size_t objects) const {
  if (adjacent_model) return model.filename() == *adjacent_model;
  if (source && extracted_name(model).value_or(ExtractedName{}).source != *source) return false;
  return owner.is(model, objects);
}

bool takes_tods(const fs::path& file) {
  const ps1::FormatInfo* const info = find_ps1_format(file);
  return info != nullptr && info->takes_tods;
}

bool is_motion_file(const fs::path& file) {
  const ps1::FormatInfo* const info = find_ps1_format(file);
  return info != nullptr && info->moves_models();
}

std::vector<LooseMotion> loose_motions(Files& files, std::span<const fs::path> paths) {
  std::vector<fs::path> models;
  std::vector<fs::path> others;
  std::map<std::string, std::vector<fs::path>> by_source;
  for (const fs::path& path : paths) {
    if (takes_tods(path)) models.push_back(path);
    const bool has_place = takes_tods(path) || has_extension(path, ".tod");
    if (const auto name = has_place ? extracted_name(path) : std::nullopt) {
      by_source[name->source].push_back(path);
    } else if (is_motion_file(path)) {
      others.push_back(path);
    }
  }
  std::vector<LooseMotion> motions;
  for (const auto& [source, extracted] : by_source) {
    if (!add_stored_together(files, source, extracted, motions))
      std::ranges::copy_if(extracted, std::back_inserter(others), is_motion_file);
  }
  for (const fs::path& path : others) {
    const std::size_t objects = has_extension(path, ".tod") ? objects_in(files, path) : 0;
    motions.push_back({path, {path, objects, models}});
  }
  std::ranges::sort(motions, {}, &LooseMotion::path);
  return motions;
}

}  // namespace trilace::io
