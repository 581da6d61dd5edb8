#include "render/rasterizer.h"

#include <cmath>

namespace trilace::render {
namespace {

/// For a positive divisor.
std::int64_t divide_down(std::int64_t value, std::int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

}  // namespace

std::int64_t Face::twice_area() const {
  const auto [a, b, c] = corners;
  return (std::int64_t{c->x - a->x} * (b->y - a->y)) - (std::int64_t{b->x - a->x} * (c->y - a->y));
}

std::array<std::int64_t, 2> Face::rows() const {
  const auto [top, bottom] = std::minmax({corners[0]->y, corners[1]->y, corners[2]->y});
  return {-divide_down(-top, subpixel_steps), divide_down(bottom, subpixel_steps) + 1};
}

bool Face::may_cover_samples() const {
  const auto [left, right] = std::minmax({corners[0]->x, corners[1]->x, corners[2]->x});
  const auto [top, bottom] = rows();
  return top < bottom && divide_down(right, subpixel_steps) * subpixel_steps >= left &&
         twice_area() != 0 &&
         std::ranges::none_of(corners, [](const ScreenVertex* each) { return each->seen[2] == 0; });
}

Band::Band(std::uint32_t width, std::uint32_t first_row, std::uint32_t rows, std::uint32_t scale)
    : scale_(scale),
      width_(width * scale_),
      top_(first_row * scale_),
      bottom_(top_ + (rows * scale_)),
      samples_(static_cast<std::size_t>(width_ * (bottom_ - top_))) {}

void Band::copy_to(Picture& picture) const {
  const auto scale = static_cast<std::size_t>(scale_);
  const auto width = static_cast<std::size_t>(width_);
  const float to_level = 255 / static_cast<float>(scale * scale);
  auto pixel = picture.pixels.begin() + (top_ / scale_ * picture.width);
  for (std::size_t row = 0; row < samples_.size(); row += scale * width) {
    for (std::size_t first = row; first < row + width; first += scale) {
      std::array<float, 3> total = {};
      for (std::size_t y = 0; y < scale; ++y) {
        for (std::size_t x = 0; x < scale; ++x) {
          const Sample& sample = samples_[first + (y * width) + x];
          for (std::size_t i = 0; i < 3; ++i) total[i] += sample.color[i];
        }
      }
      const auto level = [&](std::size_t i) {
        return static_cast<std::uint8_t>(std::lrint(total[i] * to_level));
      };
      *pixel++ = {level(0), level(1), level(2), 255};
    }
  }
}

Band::Edges::Edges(const Face& face) {
  const std::int64_t area = face.twice_area();
  const std::int64_t sign = area > 0 ? 1 : -1;
  depth_bias = area > 0 ? 1 + 2e-6 : 1 - 2e-6;
  for (std::size_t i = 0; i < 3; ++i) {
    const ScreenVertex& from = *face.corners[(i + 1) % 3];
    const ScreenVertex& to = *face.corners[(i + 2) % 3];
    const std::int64_t per_x_step = sign * (to.y - from.y);
    const std::int64_t per_y_step = sign * (from.x - to.x);
    per_x[i] = per_x_step * subpixel_steps;
    per_y[i] = per_y_step * subpixel_steps;
    at_origin[i] = -(per_x_step * from.x) - (per_y_step * from.y);
    to_nearness[i] = 1 / (static_cast<double>(sign * area) * -face.corners[i]->seen[2]);
    slopes[i] = static_cast<double>(per_x[i]) * to_nearness[i];
    total_slope += slopes[i];
  }
}

std::array<std::int64_t, 2> Band::Edges::span(std::int64_t y, std::int64_t width) const {
  std::int64_t left = 0;
  std::int64_t right = width;
  for (std::size_t i = 0; i < 3; ++i) {
    // A face owns the samples on its left and upper edges.
    const std::int64_t start = at_origin[i] + (per_y[i] * y);
    if (per_x[i] > 0) {
      left = std::max(left, -divide_down(start, per_x[i]));
    } else if (per_x[i] < 0) {
      right = std::min(right, divide_down(start - 1, -per_x[i]) + 1);
    } else if (start < (per_y[i] > 0 ? 0 : 1)) {
      right = 0;
    }
  }
  return {left, right};
}

Vector Band::Edges::inverse_depth_at_start(std::int64_t y) const {
  const auto part = [&](std::size_t i) {
    return static_cast<double>(at_origin[i] + (per_y[i] * y)) * to_nearness[i];
  };
  return {part(0), part(1), part(2)};
}

}  // namespace trilace::render
