/* Weaves a cube's 16-bit indices into one stitched strip. */

#include <stdio.h>
#include <stdlib.h>
#include <trilace/trilace.h>

int main(void) {
  static const uint16_t cube[36] = {0, 1, 5, 0, 5, 4, 1, 2, 6, 1, 6, 5, 2, 3, 7, 2, 7, 6,
                                    3, 0, 4, 3, 4, 7, 0, 3, 2, 0, 2, 1, 4, 5, 6, 4, 6, 7};
  const size_t capacity = trilace_strip_bound(36);
  uint16_t* strip = malloc(capacity * sizeof(uint16_t));
  trilace_strip_options options = {0};
  trilace_context context = {0};
  trilace_strip_counts counts;
  trilace_status status;

  options.cache = TRILACE_CACHE_NONE;
  options.join = TRILACE_JOIN_DEGENERATE;
  status = trilace_make_strips16(strip, capacity, &counts, cube, 36, 8, &options, &context);
  if (status == TRILACE_OK) {
    printf("a strip of %u indices\n", (unsigned)counts.strip_indices);
  } else {
    fprintf(stderr, "%s\n", context.message);
  }
  free(strip);
  return status == TRILACE_OK ? 0 : 1;
}
