// Decides which of a scan's TODs, VDFs and NDFs are for which of its models.

#pragma once

#include <map>

#include "formats/ps1/name_matching.h"
#include "scan/extraction/catalog.h"

namespace trilace::scan {

class MotionMatcher {
 public:
  /// It borrows the catalog.
  MotionMatcher(const Catalog& catalog, const Context& context);

  /// Adds those that are its own and fit, in stored order, to the model that an entry holds.
  /// Returns their entries.
  Result<std::vector<std::size_t>> animate(ps1::Model& model, std::size_t entry) const;

 private:
  struct Owner {
    io::MotionOwner rule;
    /// Whether the models are in the TOD's own file, and not just in its folder.
    bool is_in_its_file = false;
    std::size_t objects = 0;
    /// Set where the TOD's place in its file decides, and the rule does not count.
    std::optional<std::size_t> model = {};
  };

  Owner owner_of(std::size_t motion) const;
  std::vector<std::vector<std::size_t>> files_with_models_and_tods() const;
  std::size_t count_objects(std::size_t entry) const;
  void place_motions(std::span<const std::size_t> file);
  std::vector<std::size_t> motions_for(std::size_t entry, std::size_t objects) const;
  void sort_by_address(std::vector<std::size_t>& entries) const;

  const Catalog& catalog_;
  Neighbors motions_;
  Neighbors models_;
  /// For each motion.
  std::map<std::size_t, Owner> owners_;
  /// For each model, the TODs that are its own by their place in its file.
  std::map<std::size_t, std::vector<std::size_t>> placed_motions_;
};

}  // namespace trilace::scan
