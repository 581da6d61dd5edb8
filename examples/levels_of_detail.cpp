// Two levels of detail that share one vertex buffer.

#include <trilace/simplify.h>

#include <cstdio>
#include <vector>

int main() {
  const std::vector<std::array<float, 3>> positions{
      {0, 0, 0}, {4, 0, 0}, {4, 4, 0}, {0, 4, 0}, {2, 2, 0.1F}};
  const std::vector<std::uint32_t> indices{0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4};
  const std::vector<trilace::SimplifyGoal> goals{{.max_error = 0.01}, {.ratio = 0.5}};

  const auto levels = trilace::simplify_levels(indices, positions, goals, {.keep_vertices = true});
  if (!levels) return 1;
  for (const trilace::Simplified& level : *levels) {
    if (!level.error) return 1;
    std::printf("%zu triangles, within %.1f\n", level.indices.size() / 3, level.error->max);
  }
}
