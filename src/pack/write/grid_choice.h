#pragma once

#include "pack/write/space.h"

namespace trilace::lace {

/// How a space stands in the world.
struct Surroundings {
  /// Of everything that is packed.
  Box whole;
  /// The most that any of its instances stretches it; none if it is not instanced.
  std::optional<double> stretch;
  Precision precision = Precision::float32;
};

/// Sets the space's unit and offset, and each part's exponent.
Result<void> choose_grid(Space& space, const Surroundings& surroundings, const PackOptions& options,
                         const Context& context);

/// Rounds the vertices of one shape.
class Quantizer {
 public:
  Quantizer(const Space& space, const Space::Range& range);

  const Grid& grid() const { return grid_; }
  /// False if the shape would need more than 30 bits.
  bool fits() const { return fits_; }

  std::uint8_t coarseness_of(std::uint32_t vertex) const {
    return static_cast<std::uint8_t>(space_.parts[space_.part_of[vertex]].exponent - finest_);
  }
  GridPoint point_of(std::uint32_t vertex) const;

 private:
  const Space& space_;
  Grid grid_;
  int finest_ = 0;
  bool fits_ = true;
};

}  // namespace trilace::lace
