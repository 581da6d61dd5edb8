// A scanline rasterizer with a depth buffer, by the edge functions of Pineda, "A Parallel Algorithm
// for Polygon Rasterization", SIGGRAPH 1988. Vertices snap to a fixed-point subpixel grid. With the
// top-left rule, a sample on a shared edge belongs to exactly one face, so blended faces show no
// seams.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "trilace/mesh.h"
#include "trilace/picture.h"
#include "trilace/transform.h"

namespace trilace::render {

/// Subpixel precision: grid steps for each sample.
inline constexpr std::int64_t subpixel_steps = 256;

/// A vertex in the picture.
struct ScreenVertex {
  /// Zero for one that is left out.
  Vector seen = {};
  /// In steps, from the first sample.
  std::int32_t x = 0;
  std::int32_t y = 0;
};

/// Barycentric coordinates.
using Barycentrics = std::array<float, 3>;

struct Face {
  std::array<const ScreenVertex*, 3> corners;
  /// Theirs in the mesh.
  std::array<std::uint32_t, 3> vertices;

  /// In subpixel units. Negative for a back face.
  std::int64_t twice_area() const;
  /// The first row of samples that it may cover, and the one after the last.
  std::array<std::int64_t, 2> rows() const;
  /// False if it has no area, a vertex is left out, or its box lies between the samples.
  bool may_cover_samples() const;
};

/// A horizontal band of the frame buffer, supersampled by `scale` in each direction.
class Band {
 public:
  Band(std::uint32_t width, std::uint32_t first_row, std::uint32_t rows, std::uint32_t scale);

  double steps_per_pixel() const { return static_cast<double>(scale_ * subpixel_steps); }

  /// Draws a face that has an area. `shade(weights)` gives a colour, or nothing for a hole. A face
  /// that blends hides no later one.
  template <class Shade>
  void fill(const Face& face, bool blends, const Shade& shade) {
    const Edges edges(face);
    const auto [top, bottom] = face.rows();
    for (std::int64_t y = std::max(top, top_); y < std::min(bottom, bottom_); ++y) {
      const auto [left, right] = edges.span(y, width_);
      const Vector start = edges.inverse_depth_at_start(y);
      const double total_start = start[0] + start[1] + start[2];
      for (std::int64_t x = left; x < right; ++x) {
        Sample& sample = samples_[static_cast<std::size_t>(((y - top_) * width_) + x)];
        const auto along = static_cast<double>(x);
        const double inverse_depth = total_start + (edges.total_slope * along);
        if (inverse_depth * edges.depth_bias < sample.inverse_depth) continue;
        const auto weight = [&](std::size_t i) {
          return static_cast<float>((start[i] + (edges.slopes[i] * along)) / inverse_depth);
        };
        const std::optional<Color> color = shade(Barycentrics{weight(0), weight(1), weight(2)});
        if (!color) continue;
        sample.cover(*color, blends ? (*color)[3] : 1);
        if (!blends) sample.inverse_depth = static_cast<float>(inverse_depth);
      }
    }
  }

  /// Averages the samples into the picture's pixels.
  void copy_to(Picture& picture) const;

 private:
  /// From 0 to 1, whatever a file has made of it.
  static float clamped(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }

  struct Sample {
    /// It starts as the page's backdrop.
    std::array<float, 3> color{18 / 255.0F, 21 / 255.0F, 27 / 255.0F};
    /// 1 / depth.
    float inverse_depth = 0;

    void cover(const Color& paint, float opacity) {
      const float share = clamped(opacity);
      for (std::size_t i = 0; i < 3; ++i) {
        color[i] = (clamped(paint[i]) * share) + (color[i] * (1 - share));
      }
    }
  };

  /// For the edge opposite each corner, a linear function of the sample that is positive inside.
  struct Edges {
    explicit Edges(const Face& face);

    /// The first sample of the row that is inside, and the one after the last.
    std::array<std::int64_t, 2> span(std::int64_t y, std::int64_t width) const;
    /// Each vertex's term of 1 / depth at the row's first sample, for perspective-correct
    /// interpolation.
    Vector inverse_depth_at_start(std::int64_t y) const;

    std::array<std::int64_t, 3> per_x = {};
    std::array<std::int64_t, 3> per_y = {};
    std::array<std::int64_t, 3> at_origin = {};
    Vector to_nearness = {};
    /// The change of those terms from one sample to the next.
    Vector slopes = {};
    double total_slope = 0;
    /// Breaks depth ties: of two coplanar faces the later wins, but a back face never wins over a
    /// front face.
    double depth_bias = 1;
  };

  std::int64_t scale_;
  /// These three count samples.
  std::int64_t width_;
  std::int64_t top_;
  std::int64_t bottom_;
  std::vector<Sample> samples_;
};

}  // namespace trilace::render
