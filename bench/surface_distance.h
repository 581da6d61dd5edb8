#pragma once

#include "samples.h"
#include "trilace/lace.h"

namespace trilace::bench {

/// Samples of a surface, and its nearest-point queries. These share no code with the simplifier.
class SampledSurface {
 public:
  explicit SampledSurface(const Sample& sample);

  struct Distance {
    double rms;
    double largest;
  };

  /// Over the samples of both. Less than a millionth of this one's diagonal is rounding, and counts
  /// as that much.
  Distance distance_to(const SampledSurface& other) const;

 private:
  Lace lace_;
  std::vector<Position> points_;
  double diagonal_;
};

}  // namespace trilace::bench
