#include "trilace/scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "core/try.h"
#include "formats/common/text_cursor.h"
#include "formats/formats.h"
#include "os/paths.h"
#include "pipeline/calls.h"
#include "pipeline/environment.h"
#include "pipeline/options.h"
#include "pipeline/ps1_report.h"
#include "trilace/gallery.h"

namespace trilace::pipeline {
namespace {

std::vector<Report::Fact> facts_of_hit(const ScanHit& hit, bool is_extracted) {
  std::vector<Report::Fact> facts{
      {"source", "", hit.source.string()},
      {"member", "", hit.member ? Report::Value(*hit.member) : std::monostate{}},
      {"offset", "", hit.offset},
      {"length", "", hit.length},
      {"format", "", std::string(ps1::name_of(hit.format))},
      {"triangles", "", hit.triangles},
      {"duplicate_of", "",
       hit.duplicate_of ? Report::Value(std::uint64_t{*hit.duplicate_of}) : std::monostate{}}};
  if (hit.flaw) facts.push_back({"flaw", "", *hit.flaw});
  if (is_extracted) {
    facts.push_back({"files", "", io::texts_of(hit.files)});
    facts.push_back({"textures", "", image_names(hit.images_used, false)});
    facts.push_back({"guessed_textures", "", image_names(hit.images_used, true)});
    facts.push_back({"missing_textures", "", hit.missing_textures});
  }
  return facts;
}

std::string place_of(const ScanHit& hit) {
  return hit.source.string() + (hit.member ? ": " + *hit.member : "");
}

std::string text_of_hit(std::span<const ScanHit> hits, std::size_t index) {
  constexpr std::string_view row = "{:6} {:>10} {:>8} {:>9}  {}\n";
  const ScanHit& hit = hits[index];
  std::string text =
      index == 0 ? fmt::format(row, "format", "offset", "length", "triangles", "in") : "";
  std::string place = place_of(hit);
  if (!hit.files.empty()) place += " -> " + hit.files.back().string();
  text += fmt::format(row, ps1::name_of(hit.format), hit.offset, hit.length,
                      hit.triangles > 0 ? std::to_string(hit.triangles) : "", printable(place));
  const auto add_note = [&](std::string_view label, std::string_view note) {
    text += fmt::format(row, "", "", "", "", fmt::format("  {}: {}", label, printable(note)));
  };
  if (hit.duplicate_of) {
    const ScanHit& first = hits[*hit.duplicate_of];
    add_note("repeats", fmt::format("{} at {}", place_of(first), first.offset));
  }
  if (hit.flaw) add_note("flaw", *hit.flaw);
  for (const ps1::ImageUse& image : hit.images_used) {
    add_note(image.is_guess ? "texture, guessed" : "texture", image.name);
  }
  if (!hit.missing_textures.empty()) add_note("missing textures", to_text(hit.missing_textures));
  return text;
}

void add_scan_summary(Report& report, const ScanResult& result) {
  const std::vector<ScanHit>& hits = result.hits;
  report.title = fmt::format("Found {}", to_text(std::uint64_t{hits.size()}));
  if (hits.empty()) {
    report.title = result.errors.empty()
                       ? "No PlayStation 1 data was found"
                       : "Not everything could be searched; the rest gave no finds";
  }
  for (const ps1::FormatInfo& info : ps1::format_table) {
    constexpr std::array kinds{"models", "images", "motions", "morphs"};
    std::string name(ps1::name_of(info.format));
    std::ranges::transform(name, name.begin(),
                           [](char letter) { return static_cast<char>(letter - 'a' + 'A'); });
    const auto count = std::ranges::count(hits, info.format, &ScanHit::format);
    report.add_if_any("", name + " " + kinds[static_cast<std::size_t>(info.content)],
                      static_cast<std::uint64_t>(count));
  }
  const auto count_hits = [&](const auto& test) {
    return static_cast<std::uint64_t>(std::ranges::count_if(hits, test));
  };
  report.add_if_any("", "repeats among them",
                    count_hits([](const ScanHit& hit) { return hit.duplicate_of.has_value(); }));
  report.add("files_scanned", "files scanned", result.files);
  report.add("bytes_scanned", "bytes scanned", result.bytes);
  std::uint64_t written = 0;
  for (const ScanHit& hit : hits) written += hit.files.size();
  report.add_if_any("files_written", "files written", written);
  report.add_if_any("", "models that miss textures",
                    count_hits([](const ScanHit& hit) { return !hit.missing_textures.empty(); }));
  report.add_if_any("", "models with guessed textures", count_hits([](const ScanHit& hit) {
                      return std::ranges::any_of(hit.images_used, &ps1::ImageUse::is_guess);
                    }));
  report.add("near_misses", "", result.near_misses);
  for (const std::string& miss : result.near_misses) report.add("", "near miss", miss);
  report.add_if_any("", "errors", result.errors.size());
}

/// Returns the path of its index, and adds what went wrong to the result's errors.
std::optional<std::string> add_gallery(ScanResult& result, const std::filesystem::path& folder,
                                       const OpenEnvironment& environment) {
  std::vector<GalleryFind> finds;
  for (const ScanHit& hit : result.hits) {
    finds.push_back({std::string(ps1::name_of(hit.format)), hit.short_source.generic_string(),
                     hit.member, hit.offset, hit.length, hit.triangles, hit.missing_textures});
    finds.back().textures = image_names(hit.images_used, false);
    finds.back().guessed_textures = image_names(hit.images_used, true);
    finds.back().duplicate_of = hit.duplicate_of;
    finds.back().companions = hit.companions;
    finds.back().moves = hit.moves;
    finds.back().is_posed = !environment.motions.empty() || environment.pose != Ps1Pose{};
    for (const auto& file : hit.files)
      finds.back().files.push_back(file.lexically_relative(folder));
  }
  environment.start_stage("drawing", finds.size());
  const auto written =
      write_gallery(finds, folder, environment.overwrite, environment.context, environment.files);
  if (!written) {
    result.errors.push_back(written.error().message);
    return std::nullopt;
  }
  result.errors.insert(result.errors.end(), written->errors.begin(), written->errors.end());
  return written->index.string();
}

Option formats_option(std::vector<ps1::Format>& target) {
  const auto set = [&target](std::string_view list) {
    do {
      const std::string_view name = list.substr(0, list.find(','));
      list.remove_prefix(std::min(list.size(), name.size() + 1));
      const ps1::FormatInfo* const info =
          io::find_ps1_format(fmt::format("a.{}", io::trimmed(name)));
      if (info == nullptr || !info->is_searched) return false;
      target.push_back(info->format);
    } while (!list.empty());
    return true;
  };
  std::string names;
  for (const ps1::FormatInfo& info : ps1::format_table) {
    if (info.is_searched) names.append(names.empty() ? "" : ",").append(ps1::name_of(info.format));
  }
  return {"formats", Option::Type::text, names, "List and extract only these, parted by commas",
          set};
}

std::vector<Option> scan_options(ScanRequest& request) {
  return {as_operand("PATHS", paths_option("paths", "PATH",
                                           "Files, folders, archives, disc images and save states",
                                           request.paths)),
          path_option("extract", "DIR",
                      "Write each find as stored and as .glb or .png, and a gallery, index.html",
                      request.extract),
          formats_option(request.formats),
          flag("lenient", "Also find flawed files, and some other data too; list the near misses",
               request.is_lenient)};
}

}  // namespace

Result<Report> scan(const ScanRequest& request, const Environment& given) {
  TRILACE_TRY(const OpenEnvironment environment, open_environment(given));
  ScanOptions options{.extract_to = request.extract};
  options.files = environment.files;
  options.overwrite = environment.overwrite;
  options.outside_files = environment.outside_files;
  options.companions = environment.companions.get();
  options.formats = request.formats;
  options.is_lenient = request.is_lenient;
  options.pose = environment.pose;
  options.on_stage = [&](ScanStage stage, std::uint64_t total) {
    environment.start_stage(stage == ScanStage::scanning ? "scanning" : "extracting", total);
  };
  const std::optional<std::filesystem::path>& folder = options.extract_to;
  if (folder)
    TRILACE_CHECK(check_gallery_folder(*folder, environment.overwrite, environment.files));
  TRILACE_TRY(ScanResult result, scan_files(request.paths, options, environment.context));
  const auto gallery =
      folder && !result.hits.empty() ? add_gallery(result, *folder, environment) : std::nullopt;

  Report report;
  add_scan_summary(report, result);
  if (gallery) report.add("gallery", "gallery", *gallery);
  report.warnings = std::move(result.warnings);
  report.errors = std::move(result.errors);
  const auto hits = std::make_shared<const std::vector<ScanHit>>(std::move(result.hits));
  const bool is_extracted = folder.has_value();
  report.listing = {.key = "hits",
                    .size = hits->size(),
                    .facts = [hits, is_extracted](
                                 std::size_t i) { return facts_of_hit((*hits)[i], is_extracted); },
                    .text = [hits](std::size_t i) { return text_of_hit(*hits, i); }};
  return report;
}

Call scan_call() { return make_call(scan_options, scan); }

}  // namespace trilace::pipeline
