// Surfaces to simplify, and brute-force checks of them that share no code with src/.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <numbers>
#include <vector>

namespace trilace::test {

using Point3 = std::array<double, 3>;

inline Point3 minus(const Point3& a, const Point3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline double inner(const Point3& a, const Point3& b) {
  return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
}
inline Point3 outer(const Point3& a, const Point3& b) {
  return {(a[1] * b[2]) - (a[2] * b[1]), (a[2] * b[0]) - (a[0] * b[2]),
          (a[0] * b[1]) - (a[1] * b[0])};
}

struct PlainSurface {
  std::vector<std::array<float, 3>> positions;
  std::vector<std::uint32_t> indices;

  std::size_t size() const { return indices.size() / 3; }
  Point3 corner(std::size_t triangle, std::size_t k) const {
    const auto [x, y, z] = positions[indices[(3 * triangle) + (k % 3)]];
    return {x, y, z};
  }
  Point3 normal(std::size_t t) const {
    return outer(minus(corner(t, 1), corner(t, 0)), minus(corner(t, 2), corner(t, 0)));
  }
  bool is_drawn(std::size_t t) const {
    return corner(t, 0) != corner(t, 1) && corner(t, 1) != corner(t, 2) &&
           corner(t, 2) != corner(t, 0);
  }

  /// Adds a grid of quads over `point_at(u, v)`, for both from 0 to 1.
  template <class PointAt>
  void add_sheet(std::uint32_t columns, std::uint32_t rows, const PointAt& point_at) {
    const auto first = static_cast<std::uint32_t>(positions.size());
    for (std::uint32_t y = 0; y <= rows; ++y) {
      for (std::uint32_t x = 0; x <= columns; ++x) {
        const Point3 p = point_at(static_cast<double>(x) / columns, static_cast<double>(y) / rows);
        positions.push_back(
            {static_cast<float>(p[0]), static_cast<float>(p[1]), static_cast<float>(p[2])});
        const std::uint32_t a = first + (y * (columns + 1)) + x;
        if (x < columns && y < rows)
          indices.insert(indices.end(),
                         {a, a + 1, a + columns + 2, a, a + columns + 2, a + columns + 1});
      }
    }
  }

  /// Adds the six faces of the cube from -1 to 1, mapped by `place`. They face outward.
  template <class Place>
  void add_cube(std::uint32_t side, const Place& place) {
    for (std::size_t face = 0; face < 6; ++face) {
      add_sheet(side, side, [&](double u, double v) {
        Point3 p{};
        p[face % 3] = face < 3 ? 1 : -1;
        p[(face + 1) % 3] = (2 * (face < 3 ? u : v)) - 1;
        p[(face + 2) % 3] = (2 * (face < 3 ? v : u)) - 1;
        return place(p);
      });
    }
  }
};

inline PlainSurface plain_sphere(std::uint32_t side) {
  PlainSurface surface;
  surface.add_cube(side, [](const Point3& p) {
    const double length = std::sqrt(inner(p, p));
    return Point3{p[0] / length, p[1] / length, p[2] / length};
  });
  return surface;
}

inline PlainSurface plain_torus(std::uint32_t columns, std::uint32_t rows) {
  PlainSurface surface;
  surface.add_sheet(columns, rows, [](double u, double v) {
    const double around = 2 * std::numbers::pi * std::fmod(u, 1);
    const double across = 2 * std::numbers::pi * std::fmod(v, 1);
    const double radius = 1 + (0.3 * std::cos(across));
    return Point3{radius * std::cos(around), radius * std::sin(around), 0.3 * std::sin(across)};
  });
  return surface;
}

inline PlainSurface plain_hills(std::uint32_t side) {
  PlainSurface surface;
  surface.add_sheet(side, side, [](double u, double v) {
    return Point3{u, v, 0.08 * std::sin(9 * u) * std::cos(7 * v * v)};
  });
  return surface;
}

inline double distance_to_triangle(const Point3& p, const PlainSurface& surface, std::size_t t) {
  const Point3 normal = surface.normal(t);
  bool is_over = inner(normal, normal) > 0;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < 3; ++k) {
    const Point3 edge = minus(surface.corner(t, k + 1), surface.corner(t, k));
    const Point3 offset = minus(p, surface.corner(t, k));
    is_over = is_over && inner(outer(edge, offset), normal) >= 0;
    const double share = std::clamp(inner(offset, edge) / inner(edge, edge), 0.0, 1.0);
    const Point3 gap = minus(offset, {share * edge[0], share * edge[1], share * edge[2]});
    least = std::min(least, std::sqrt(inner(gap, gap)));
  }
  return is_over ? std::abs(inner(minus(p, surface.corner(t, 0)), normal)) /
                       std::sqrt(inner(normal, normal))
                 : least;
}

/// The largest distance to `to` of a lattice of points on each triangle of `from`.
inline double one_way_distance(const PlainSurface& from, const PlainSurface& to, int steps) {
  double largest = 0;
  std::size_t last = 0;
  const auto visit = [&](const Point3& p) {
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < to.size() && least > largest; ++i) {
      const std::size_t t = (last + i) % to.size();
      if (to.is_drawn(t)) least = std::min(least, distance_to_triangle(p, to, t));
      if (least <= largest) last = t;
    }
    largest = std::max(largest, least);
  };
  for (std::size_t t = 0; t < from.size(); ++t) {
    for (int i = 0; i <= steps && from.is_drawn(t); ++i) {
      for (int j = 0; i + j <= steps; ++j) {
        Point3 p{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
          p[axis] = ((i * from.corner(t, 0)[axis]) + (j * from.corner(t, 1)[axis]) +
                     ((steps - i - j) * from.corner(t, 2)[axis])) /
                    steps;
        }
        visit(p);
      }
    }
  }
  return largest;
}

inline double sampled_distance(const PlainSurface& a, const PlainSurface& b, int steps = 3) {
  return std::max(one_way_distance(a, b, steps), one_way_distance(b, a, 2 * steps));
}

/// How many triangles run along each edge, by the positions of its ends.
inline std::map<std::pair<Point3, Point3>, int> edge_uses(const PlainSurface& surface) {
  std::map<std::pair<Point3, Point3>, int> uses;
  for (std::size_t t = 0; t < surface.size(); ++t) {
    for (std::size_t k = 0; k < 3; ++k) ++uses[{surface.corner(t, k), surface.corner(t, k + 1)}];
  }
  return uses;
}

inline std::vector<std::pair<Point3, Point3>> open_edges(const PlainSurface& surface) {
  const auto uses = edge_uses(surface);
  std::vector<std::pair<Point3, Point3>> open;
  for (const auto& [edge, count] : uses) {
    const auto back = uses.find({edge.second, edge.first});
    if (back == uses.end() || back->second != count) open.push_back(edge);
  }
  return open;
}

inline bool is_closed_manifold(const PlainSurface& surface) {
  return open_edges(surface).empty() && edge_uses(surface).size() == surface.indices.size();
}

}  // namespace trilace::test
