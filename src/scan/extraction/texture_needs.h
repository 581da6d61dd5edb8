// Which of a scan's many TIMs are worth loading for a model, told from their rectangles alone.

#pragma once

#include <vector>

#include "trilace/ps1_model.h"

namespace trilace::scan {

/// Halfwords of VRAM, without the right and bottom edges.
struct VramBox {
  unsigned left = 0;
  unsigned top = 0;
  unsigned right = 0;
  unsigned bottom = 0;

  auto operator<=>(const VramBox&) const = default;
};

/// The halfwords that an image fills, or that a surface samples.
struct Footprint {
  unsigned bits = 16;
  VramBox pixels;
  VramBox cluts;

  auto operator<=>(const Footprint&) const = default;
};

Footprint footprint_of(const ps1::Tim& tim);

class TextureNeeds {
 public:
  explicit TextureNeeds(const ps1::Model& model);

  bool are_met() const { return needs_.empty(); }

  /// Whether the image has halfwords that are still needed. A surface for which it has all, at the
  /// right depth, needs no more.
  bool offer(const Footprint& image);

 private:
  std::vector<Footprint> needs_;
};

}  // namespace trilace::scan
