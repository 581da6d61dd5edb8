#include "scan/extraction/image_matching.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "core/try.h"
#include "formats/common/linked_files.h"

namespace trilace::scan {
namespace {

using ImageFile = Ps1Companions::ImageFile;

/// For one model, which keeps the whole linear.
constexpr std::size_t most_images_considered = 16384;
constexpr std::uint64_t most_bytes_of_all_images = std::uint64_t{1} << 30;

std::uint64_t digest_of(const ps1::Tim& image) {
  const auto of = [](const ps1::Block& block) {
    return io::digest_of(std::as_bytes(std::span(block.halfwords)));
  };
  return of(image.pixels) + (image.cluts ? 3 * of(*image.cluts) : 0);
}

}  // namespace

ImageMatcher::ImageMatcher(const Catalog& catalog, const Context& context) : catalog_(catalog) {
  std::vector<std::size_t> images;
  std::map<std::string_view, std::vector<std::size_t>> scopes;
  for (std::size_t i = 0; i < catalog.entries.size(); ++i) {
    if (catalog.content_of(i) != ps1::Content::image) continue;
    summaries_[i] = {};
    if (catalog.entries[i].hit.format == ps1::Format::vram) {
      vram_by_file_[{catalog.addresses[i].folder, catalog.addresses[i].name}] = i;
    } else {
      images.push_back(i);
      scopes[catalog.entries[i].scope].push_back(i);
    }
  }
  for (auto& [scope, entries] : scopes)
    by_scope_.try_emplace(scope, catalog.addresses, std::move(entries));
  context.for_each(images.size(), [&](std::size_t i) {
    const Result<ImageFile> file = load(images[i]);
    if (!file) return;
    Summary& summary = summaries_.at(images[i]);
    for (const ps1::Tim& image : file->images) {
      if (image.name_hash) summary.named.emplace_back(*image.name_hash, digest_of(image));
      if (!image.name_hash) summary.footprint = footprint_of(image);
    }
  });

  std::map<std::tuple<std::string_view, std::string_view, Footprint>, std::set<std::uint64_t>>
      digests;
  const auto alike = [&](std::size_t i) -> std::set<std::uint64_t>& {
    return digests[{catalog.addresses[i].folder, catalog.addresses[i].name,
                    summaries_[i].footprint}];
  };
  for (const std::size_t i : images) alike(i).insert(catalog.entries[i].digest);
  for (const std::size_t i : images) {
    summaries_[i].has_rival_in_file = alike(i).size() > 1;
    for (const auto& [hash, digest] : summaries_[i].named)
      images_by_name_[{catalog.entries[i].scope, hash}].insert(digest);
  }
}

Result<ImageFile> ImageMatcher::load(std::size_t entry) const {
  const ScanHit& hit = catalog_.entries[entry].hit;
  const bool is_vram = hit.format == ps1::Format::vram;
  ImageFile file{hit.source, catalog_.addresses[entry].name, hit.short_source.generic_string(), {}};
  if (hit.member) file.place += ": " + *hit.member;
  file.place += is_vram ? ": VRAM" : fmt::format(" at {}", hit.offset);
  if (is_vram) file.given = ps1::display::Candidate::Given::by_name;
  TRILACE_TRY(const std::string bytes, catalog_.load(entry));
  TRILACE_TRY(file.images, ps1::read_images(bytes_of(bytes), hit.format, file.place));
  return file;
}

/// Of TIMs with the same rectangles, only the nearest could be used. For a name that different
/// images have, it takes a second one too, which marks the first as a guess.
std::vector<std::size_t> ImageMatcher::choose(const ps1::Model& model, std::size_t entry) const {
  const Address& address = catalog_.addresses[entry];
  std::vector<std::size_t> chosen;
  TextureNeeds needs(model);
  const auto vram = vram_by_file_.find({address.folder, address.name});
  if (vram != vram_by_file_.end() && !needs.are_met()) chosen.push_back(vram->second);
  const auto scope = by_scope_.find(catalog_.entries[entry].scope);
  if (scope == by_scope_.end()) return chosen;

  // For each name that is still wanted, the digest of the image that was taken.
  std::map<std::uint32_t, std::optional<std::uint64_t>> names;
  for (const ps1::NamedTexture& texture : model.named_textures) {
    if (images_by_name_.contains({scope->first, texture.hash})) names[texture.hash] = {};
  }
  const auto take_named = [&](std::uint32_t hash, std::uint64_t digest) {
    const auto name = names.find(hash);
    if (name == names.end() || name->second == digest) return false;
    const bool is_second = std::exchange(name->second, digest).has_value();
    if (is_second || images_by_name_.at({scope->first, hash}).size() == 1) names.erase(name);
    return true;
  };
  std::set<Footprint> taken;
  std::size_t considered = 0;
  std::uint64_t bytes = 0;
  scope->second.visit(address, [&](std::size_t image) {
    const Summary& summary = summaries_.at(image);
    bool is_of_use = needs.offer(summary.footprint) && taken.insert(summary.footprint).second;
    for (const auto& [hash, digest] : summary.named) is_of_use |= take_named(hash, digest);
    if (is_of_use) {
      chosen.push_back(image);
      bytes += catalog_.entries[image].hit.length;
    }
    return !(needs.are_met() && names.empty()) && ++considered < most_images_considered &&
           bytes < largest_find;
  });
  return chosen;
}

Result<std::vector<ImageFile>> ImageMatcher::images_for(std::span<const std::size_t> chosen,
                                                        std::size_t entry) const {
  std::vector<ImageFile> files;
  for (const std::size_t image : chosen) {
    TRILACE_TRY(ImageFile file, load(image));
    file.has_rival = summaries_.at(image).has_rival_in_file;
    file.is_named = catalog_.addresses[image].is_in_file_of(catalog_.addresses[entry]);
    files.push_back(std::move(file));
  }
  return files;
}

Result<std::vector<ImageFile>> ImageMatcher::all_images() const {
  std::vector<std::size_t> distinct;
  std::map<Footprint, std::size_t> uses;
  std::set<std::uint64_t> digests;
  std::uint64_t bytes = 0;
  for (const auto& [entry, summary] : summaries_) {
    if (!digests.insert(catalog_.entries[entry].digest).second) continue;
    distinct.push_back(entry);
    ++uses[summary.footprint];
    bytes += catalog_.entries[entry].hit.length;
    if (bytes <= most_bytes_of_all_images) continue;
    return Error{ErrorKind::too_large, catalog_.entries[entry].hit.source.string() +
                                           ": the images come to over 1 GiB, the limit"};
  }
  std::vector<ImageFile> files;
  for (const std::size_t entry : distinct) {
    TRILACE_TRY(files.emplace_back(), load(entry));
    files.back().has_rival = uses[summaries_.at(entry).footprint] > 1;
  }
  return files;
}

}  // namespace trilace::scan
