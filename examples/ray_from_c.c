/* Packs a square in memory, and casts a ray at it. */

#include <math.h>
#include <stdio.h>
#include <trilace/lace_c.h>

int main(void) {
  static const float positions[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
  static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
  trilace_context context = {0};
  trilace_pack_options options = {0};
  trilace_packed packed = {0};
  trilace_lace* lace = NULL;
  trilace_ray ray = {{0.25, 0.75, 5}, {0, 0, -2}, 0, 0};
  trilace_hit hit;
  trilace_status status;

  options.source_ids = 1;
  ray.t_max = HUGE_VAL;
  status =
      trilace_pack_floats(&packed, indices, 6, positions, 4, 3 * sizeof(float), &options, &context);
  if (status == TRILACE_OK)
    status = trilace_open_memory(&lace, packed.bytes, packed.size, 0, &context);
  if (status == TRILACE_OK) status = trilace_first_hit(lace, &ray, &hit, &context);

  if (status != TRILACE_OK) {
    puts(context.message);
  } else if (hit.mesh != TRILACE_NONE) {
    printf("triangle %u at %g\n", (unsigned)hit.triangle, hit.distance);
  }
  trilace_close(lace);
  trilace_free(packed.bytes);
  return status == TRILACE_OK ? 0 : 1;
}
