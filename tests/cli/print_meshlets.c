/* Prints each meshlet of the header that HEADER names: its batch, sphere and cone, then the corners
 * of its triangles. */

#include <stdio.h>

#include HEADER

int main(void) {
  unsigned int batch, i, k;
  for (batch = 0; batch < MODEL_BATCH_COUNT; ++batch) {
    for (i = 0; i < model_batch_meshlets[batch][1]; ++i) {
      const model_meshlet* m = &model_meshlets[model_batch_meshlets[batch][0] + i];
      const model_meshlet_bound* b = &model_meshlet_bounds[model_batch_meshlets[batch][0] + i];
      printf("%u %u %.17g %.17g %.17g %.17g %.17g %.17g", batch, m->vertex_count, b->center[0],
             b->center[1], b->center[2], b->radius, b->cone_axis[2], b->cone_cutoff);
      for (k = 0; k < 3 * m->triangle_count; ++k) {
        const unsigned int id =
            model_meshlet_vertices[m->vertex_offset +
                                   model_meshlet_triangles[m->triangle_offset + k]];
        printf(" %.17g %.17g %.17g", (double)model_positions[id][0], (double)model_positions[id][1],
               (double)model_positions[id][2]);
      }
      printf("\n");
    }
  }
  return 0;
}
