#include "trilace/scan.h"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "core/try.h"
#include "formats/formats.h"
#include "os/paths.h"
#include "scan/extraction/extract.h"
#include "scan/extraction/image_matching.h"
#include "scan/extraction/names.h"
#include "scan/image_search.h"
#include "scan/sources.h"
#include "scan/walker.h"

namespace trilace {
namespace scan {
namespace {

/// For a file whose extension promises a find.
void explain_lack_of_finds(const SourceFile& source, Findings& findings) {
  const Location place{&source.path};
  if (const std::optional<std::string_view> refusal = io::pxl_or_clt_refusal(source.path)) {
    // In a folder it stops nothing.
    source.short_path.has_parent_path() ? findings.warn(place, *refusal)
                                        : findings.fail(place, *refusal);
  } else if (const ps1::FormatInfo* const info = io::find_ps1_format(source.path)) {
    if (info->format == ps1::Format::rsd) {
      findings.warn(place, "an RSD is text that names other files; convert reads it");
    } else if (info->format == ps1::Format::spt) {
      findings.warn(place, "no SPT was found in it; convert reads it, or gives the cause");
    }
  }
}

Findings search_source(const SourceFile& source, Files& files, const SearchSettings& settings) {
  Walker walker(source.size, files, settings);
  const auto open = [&](const std::filesystem::path& path) -> SharedData {
    Result<SharedData> file = open_file(files, path, settings.context);
    if (!file) walker.findings().fail({&path}, file.error().message);
    return file ? *std::move(file) : nullptr;
  };
  const Location place{&source.path};
  if (source.sheet) {
    const auto open_named = [&](std::size_t i) {
      return source.sheet_paths[i].empty() ? nullptr : open(source.sheet_paths[i]);
    };
    walker.visit_disc(place,
                      std::make_shared<Disc>(*source.sheet, open_named, place, walker.findings()));
  } else if (const Member file{place, open(source.path)}; file.data) {
    walker.visit({&file, 1});
  }
  Findings& findings = walker.findings();
  if (findings.places.empty()) explain_lack_of_finds(source, findings);
  return std::move(findings);
}

void add_entries(const SourceFile& source, const PlacedFinds& placed, OutputNames& names,
                 Catalog& catalog) {
  const Location& place = placed.place;
  const bool is_unlisted = placed.is_between_files && !placed.embedding;
  const std::string origin = fmt::format("{}/{}/{}", source.short_path.string(),
                                         place.member.value_or(""), is_unlisted ? "unlisted" : "");
  const std::string scope = catalog.store ? place.scope() : "";
  for (const Find& find : placed.finds) {
    Catalog::Entry entry{{*place.source, place.member, find.range.start, find.range.size,
                          find.format, find.triangles},
                         find.stored_at,
                         find.digest,
                         scope};
    entry.hit.short_source = source.short_path;
    if (find.flaw) entry.hit.flaw = find.flaw->cause;
    if (catalog.store) {
      entry.stem = names.stem_for(origin, find.range.start);
      catalog.addresses.push_back(address_of(placed, find));
    }
    catalog.entries.push_back(std::move(entry));
  }
}

void add_messages(Findings findings, ScanResult& result) {
  result.bytes += findings.bytes;
  std::ranges::move(findings.warnings, std::back_inserter(result.warnings));
  std::ranges::move(findings.errors, std::back_inserter(result.errors));
  std::ranges::move(findings.near_misses, std::back_inserter(result.near_misses));
}

/// Fills the catalog, and gives a result that has all but the hits.
ScanResult search_paths(std::span<const std::filesystem::path> paths, const ScanOptions& options,
                        const Context& context, Catalog& catalog) {
  Findings listing;
  const std::vector<SourceFile> sources = list_sources(paths, options, listing);
  std::uint64_t size = 0;
  for (const SourceFile& source : sources) size += source.size;
  if (options.on_stage) options.on_stage(ScanStage::scanning, size);
  const SearchSettings settings{catalog.store.get(), options.is_lenient, context};
  std::vector<Findings> findings(sources.size());
  context.for_each(sources.size(), [&](std::size_t i) {
    if (context.advance(0)) findings[i] = search_source(sources[i], options.files, settings);
  });

  ScanResult result;
  result.files = sources.size();
  add_messages(std::move(listing), result);
  OutputNames names;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    catalog.inputs.push_back(sources[i].path);
    std::ranges::copy(sources[i].sheet_paths, std::back_inserter(catalog.inputs));
    for (const PlacedFinds& placed : findings[i].places)
      add_entries(sources[i], placed, names, catalog);
    add_messages(std::move(findings[i]), result);
  }
  return result;
}

/// The entries that become hits. Marks those that repeat an earlier one.
std::vector<std::size_t> list_entries(Catalog& catalog, std::span<const ps1::Format> formats) {
  std::vector<std::size_t> listed;
  std::map<std::tuple<std::uint64_t, std::uint64_t, ps1::Format>, std::size_t> firsts;
  for (std::size_t i = 0; i < catalog.entries.size(); ++i) {
    ScanHit& hit = catalog.entries[i].hit;
    if (!ps1::info_of(hit.format).is_searched ||
        (!formats.empty() && std::ranges::count(formats, hit.format) == 0)) {
      continue;
    }
    const auto [first, is_new] =
        firsts.try_emplace({catalog.entries[i].digest, hit.length, hit.format}, listed.size());
    if (!is_new) hit.duplicate_of = first->second;
    listed.push_back(i);
  }
  return listed;
}

Error scan_cancelled() { return {ErrorKind::cancelled, "the scan was cancelled"}; }

/// Returns the store for the finds' bytes.
Result<std::shared_ptr<Spool>> prepare_extraction(Files& files,
                                                  const std::filesystem::path& folder) {
  const std::error_code error = folder.empty() ? make_error_code(std::errc::invalid_argument)
                                               : io::make_folders(files, folder);
  if (!error) return Spool::create(files);
  return Error{ErrorKind::file_system,
               fmt::format("{}: cannot make the folder: {}", folder.string(), error.message())};
}

}  // namespace

Result<std::vector<Ps1Companions::ImageFile>> find_images(const std::filesystem::path& path,
                                                          const ScanOptions& options,
                                                          const Context& context) {
  Catalog catalog;
  TRILACE_TRY(catalog.store, Spool::create(options.files));
  const ScanResult result = search_paths({&path, 1}, options, context, catalog);
  if (!context.advance(0)) return scan_cancelled();
  TRILACE_TRY(auto images, ImageMatcher(catalog, context).all_images());
  if (images.empty() && !result.errors.empty() && !io::is_folder(options.files, path)) {
    return Error{ErrorKind::bad_input, result.errors.front()};
  }
  return images;
}

}  // namespace scan

Result<ScanResult> scan_files(std::span<const std::filesystem::path> paths,
                              const ScanOptions& options, const Context& context) {
  scan::Catalog catalog;
  if (options.extract_to) {
    TRILACE_TRY(catalog.store, scan::prepare_extraction(options.files, *options.extract_to));
  }
  ScanResult result = scan::search_paths(paths, options, context, catalog);
  const std::vector<std::size_t> listed = scan::list_entries(catalog, options.formats);
  if (catalog.store && context.advance(0)) {
    if (options.on_stage) options.on_stage(ScanStage::extracting, listed.size());
    scan::extract_hits(catalog, listed, options, context, result);
  }
  if (!context.advance(0)) return scan::scan_cancelled();
  result.hits.reserve(listed.size());
  for (const std::size_t i : listed) result.hits.push_back(std::move(catalog.entries[i].hit));
  return result;
}

}  // namespace trilace
