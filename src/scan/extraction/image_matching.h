// Decides which of a scan's images a model may take its textures from. Unrelated images use the
// same VRAM, so only those of its own folder or disc count.

#pragma once

#include <map>
#include <set>

#include "formats/ps1/companions.h"
#include "scan/extraction/catalog.h"
#include "scan/extraction/texture_needs.h"

namespace trilace::scan {

class ImageMatcher {
 public:
  /// It borrows the catalog.
  ImageMatcher(const Catalog& catalog, const Context& context);

  /// The entries of the images that are of use to the model that an entry holds, nearest first.
  std::vector<std::size_t> choose(const ps1::Model& model, std::size_t entry) const;
  /// Loads those.
  Result<std::vector<Ps1Companions::ImageFile>> images_for(std::span<const std::size_t> chosen,
                                                           std::size_t entry) const;

  /// Each distinct image of the catalog.
  Result<std::vector<Ps1Companions::ImageFile>> all_images() const;

 private:
  struct Summary {
    /// Blank unless it is a TIM.
    Footprint footprint = {};
    /// The name hash and the digest of each of an SPT's images.
    std::vector<std::pair<std::uint32_t, std::uint64_t>> named = {};
    /// Its file has another image, for the same place in VRAM.
    bool has_rival_in_file = false;
  };

  Result<Ps1Companions::ImageFile> load(std::size_t entry) const;

  const Catalog& catalog_;
  /// By entry.
  std::map<std::size_t, Summary> summaries_;
  /// The TIMs and SPTs of each folder or disc.
  std::map<std::string_view, Neighbors> by_scope_;
  /// In each folder or disc, the digests of the images that have each name hash.
  std::map<std::pair<std::string_view, std::uint32_t>, std::set<std::uint64_t>> images_by_name_;
  /// Each save state's VRAM, by the folder and name of its address.
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> vram_by_file_;
};

}  // namespace trilace::scan
