#include "city.h"

#include <cmath>
#include <numbers>
#include <random>

namespace trilace::bench {
namespace {

using Point = std::array<float, 3>;

constexpr float block_side = 40;
constexpr std::size_t triangles_a_block = 3000;

class CityBuilder {
 public:
  Sample build(std::size_t triangles) {
    const auto blocks = static_cast<std::uint32_t>(
        std::ceil(std::sqrt(static_cast<double>(triangles) / triangles_a_block)));
    const std::uint32_t cells = 16 * blocks;
    add_sheet(cells, cells, [&](float u, float v) {
      return on_ground(u * block_side * static_cast<float>(blocks),
                       v * block_side * static_cast<float>(blocks));
    });
    for (std::uint32_t i = 0;
         i < blocks * blocks || city_.triangles() < static_cast<double>(triangles); ++i) {
      const std::uint32_t row = i / blocks % blocks;
      const float x = (static_cast<float>(i % blocks) + 0.5F) * block_side;
      const float y = (static_cast<float>(row) + 0.5F) * block_side;
      if (i < blocks * blocks) add_house(on_ground(x, y));
      for (int tree = 0; tree < 4; ++tree)
        add_tree(on_ground(x + between(-19, 19), y + between(16, 19)));
    }
    return std::move(city_);
  }

 private:
  float between(float low, float high) {
    return low + ((high - low) * static_cast<float>(random_() >> 8) * 0x1p-24F);
  }

  static Point on_ground(float x, float y) {
    return {
        x, y,
        (12 * std::sin(x / 190) * std::cos(y / 240)) + (0.4F * std::sin(x / 7) * std::sin(y / 9))};
  }

  /// `place` takes two numbers from 0 to 1.
  template <class Place>
  void add_sheet(std::uint32_t columns, std::uint32_t rows, const Place& place) {
    const auto first = static_cast<std::uint32_t>(city_.positions.size());
    for (std::uint32_t row = 0; row <= rows; ++row) {
      for (std::uint32_t column = 0; column <= columns; ++column) {
        city_.positions.push_back(place(static_cast<float>(column) / static_cast<float>(columns),
                                        static_cast<float>(row) / static_cast<float>(rows)));
        if (row == rows || column == columns) continue;
        const std::uint32_t a = first + (row * (columns + 1)) + column;
        city_.indices.insert(city_.indices.end(),
                             {a, a + 1, a + columns + 2, a, a + columns + 2, a + columns + 1});
      }
    }
  }

  /// Four walls with sunken windows, and a roof. Each house is turned its own way.
  void add_house(const Point& foot) {
    const auto floors = static_cast<std::uint32_t>(between(2, 9));
    const auto bays = static_cast<std::uint32_t>(between(3, 8));
    const float half = between(7, 12);
    const float height = 3.2F * static_cast<float>(floors);
    const float turn = between(-0.4F, 0.4F);
    const auto place = [&](float angle, float along, float out, float up) {
      return Point{foot[0] + (along * std::cos(angle)) + (out * std::sin(angle)),
                   foot[1] + (along * std::sin(angle)) - (out * std::cos(angle)), foot[2] - 1 + up};
    };
    for (int wall = 0; wall < 4; ++wall) {
      add_sheet(3 * bays, 3 * floors, [&](float u, float v) {
        const bool is_window = std::lround(u * 3 * static_cast<float>(bays)) % 3 != 0 &&
                               std::lround(v * 3 * static_cast<float>(floors)) % 3 != 0;
        return place(turn + (static_cast<float>(wall) * std::numbers::pi_v<float> / 2),
                     half * (2 * u - 1), is_window ? half - 0.3F : half, v * height);
      });
    }
    add_sheet(2, 1, [&](float u, float v) {
      return place(turn, half * (2 * u - 1), half * (1 - 2 * v), height + (4 * u * (1 - u) * 3));
    });
  }

  void add_tree(const Point& foot) {
    const float height = between(4, 9);
    add_sheet(10, 8, [&](float u, float v) {
      const float angle = u * 2 * std::numbers::pi_v<float>;
      const float radius = v < 0.3F ? 0.2F
                                    : 6 * (v - 0.3F) * (1 - v) * height * 0.4F *
                                          (u == 0 || u == 1 ? 1 : between(0.8F, 1.2F));
      return Point{foot[0] + (radius * std::cos(angle)), foot[1] + (radius * std::sin(angle)),
                   foot[2] + (v * height)};
    });
  }

  Sample city_{"city", {}, {}};
  std::mt19937 random_{1};
};

}  // namespace

Sample make_city(std::size_t triangles) { return CityBuilder().build(triangles); }

}  // namespace trilace::bench
