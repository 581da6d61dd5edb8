// level_queries LEVEL.lace X1 Z1 X2 Z2: stands two players on the ground of a level whose y is up,
// and says whether they see each other.

#include <trilace/lace_file.h>

#include <cstdio>
#include <cstdlib>

namespace {

using trilace::Position;

/// A query fails only on a damaged file, or on numbers that are not finite.
template <class T>
T or_exit(trilace::Result<T> result) {
  if (result) return *std::move(result);
  std::fprintf(stderr, "%s\n", result.error().message.c_str());
  std::exit(1);
}

/// Ground height: the first hit of a ray from the sky. However high it starts, the point is exact.
std::optional<Position> ground_at(const trilace::Lace& level, double x, double z) {
  const auto hit = or_exit(level.first_hit({.origin = {x, 1e9, z}, .direction = {0, -1, 0}}));
  return hit ? std::optional(hit->point) : std::nullopt;
}

/// Line of sight: t is in lengths of the direction, so the other end is at 1.
bool sees(const trilace::Lace& level, const Position& from, const Position& to) {
  const trilace::Vector way{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  return !or_exit(level.any_hit({.origin = from, .direction = way, .t_max = 1}));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6) return std::fputs("usage: level_queries LEVEL.lace X1 Z1 X2 Z2\n", stderr), 2;
  // Any number of threads may share it.
  const trilace::Lace level = or_exit(trilace::open_lace(argv[1], {.memory_budget = 256 << 20}));

  auto a = ground_at(level, std::atof(argv[2]), std::atof(argv[3]));
  auto b = ground_at(level, std::atof(argv[4]), std::atof(argv[5]));
  if (!a || !b) return std::puts("there is no ground there"), 1;
  std::printf("ground: %g and %g\n", (*a)[1], (*b)[1]);

  constexpr double eye_height = 1.7;
  (*a)[1] += eye_height;
  (*b)[1] += eye_height;
  std::puts(sees(level, *a, *b) ? "in sight" : "hidden");
}
