/* The C interface to packing and queries. It is C89. trilace/lace.h and trilace/pack.h say what
 * each function does and each option means.
 *
 * Any number of threads may query one open file, each with a context of its own or with none.
 * trilace/dynamic_world_c.h has the same queries on files that move. */

#ifndef TRILACE_LACE_C_H
#define TRILACE_LACE_C_H

#include "trilace/trilace.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): C has its own ways. */

/* As a mesh it means that nothing was found, and as a material that the triangle has none. */
#define TRILACE_NONE 0xFFFFFFFFU

typedef struct trilace_lace trilace_lace;

/* All zeros are the defaults. */
typedef struct trilace_pack_options {
  double max_error;
  double grid_step;
  double cell_size;
  uint32_t bits;
  int32_t source_ids;
  uint32_t normal_bits TRILACE_OPTIONAL;
  uint32_t uv_bits TRILACE_OPTIONAL;
} trilace_pack_options;

/* One attribute of each vertex. The next is `stride` bytes on, and 0 means tightly packed. */
typedef struct trilace_attribute {
  const void* data;
  size_t stride;
} trilace_attribute;

/* A triangle list. Attributes that it lacks are null. */
typedef struct trilace_mesh {
  const uint32_t* indices;
  size_t index_count;
  size_t vertex_count;
  /* Three floats, or with `has_doubles` three doubles. */
  trilace_attribute positions;
  int32_t has_doubles;
  /* Three floats, two floats, and RGBA as four floats from 0 to 1. */
  trilace_attribute normals;
  trilace_attribute uvs;
  trilace_attribute colors;
  /* Its name in the file, or null. */
  const char* name;
} trilace_mesh;

typedef struct trilace_packed {
  /* A whole .lace file. Release it with trilace_free. */
  void* bytes;
  size_t size;
  uint64_t triangles;
  uint64_t collapsed;
  uint64_t dropped;
  double max_error;
} trilace_packed;

/* The triangles of one material, as a range of indices. */
typedef struct trilace_draw {
  uint32_t first_index;
  uint32_t index_count;
  /* TRILACE_NONE if they have none. */
  uint32_t material;
} trilace_draw;

/* Every mesh of a file in its place, ready to draw. The arrays are one block: release `block` with
 * trilace_free. Attributes that the file lacks are null. */
typedef struct trilace_unpacked {
  /* Positions are relative to it. It is zero unless floats would be too coarse without it. */
  double origin[3];
  const uint32_t* indices;
  size_t index_count;
  size_t vertex_count;
  /* Three, three, two and four floats a vertex. UVs start at an image's lower left, and colours are
   * linear RGBA. */
  const float* positions;
  const float* normals;
  const float* uvs;
  const float* colors;
  const trilace_draw* draws;
  size_t draw_count;
  void* block;
} trilace_unpacked;

/* All zeros are the defaults. */
typedef struct trilace_open_options {
  size_t memory_budget;
  /* Only trilace_preload then builds the fast tier. */
  int32_t never_adapts;
} trilace_open_options;

/* By number. The lists and their texts are one block: release `block` with trilace_free. */
typedef struct trilace_names {
  const char* const* meshes;
  size_t mesh_count;
  const char* const* materials;
  size_t material_count;
  void* block;
} trilace_names;

typedef struct trilace_cache_use {
  uint64_t bytes;
  uint64_t cells;
  uint64_t cells_decoded;
  uint64_t fast_tier_bytes;
} trilace_cache_use;

/* For no limit, `t_max` is HUGE_VAL. */
typedef struct trilace_ray {
  double origin[3];
  double direction[3];
  double t_min;
  double t_max;
} trilace_ray;

typedef struct trilace_float_ray {
  float origin[3];
  float direction[3];
  float t_min;
  float t_max;
} trilace_float_ray;

/* A miss has TRILACE_NONE as its mesh, and an infinite distance. */
typedef struct trilace_hit {
  /* Along a ray, in lengths of its direction. From a point, in the mesh's units. */
  double distance;
  double point[3];
  double normal[3];
  double barycentrics[3];
  uint32_t mesh;
  uint32_t triangle;
  uint32_t material;
  /* TRILACE_NONE unless a dynamic world was asked, as in the answers below. */
  uint32_t instance TRILACE_OPTIONAL;
} trilace_hit;

typedef struct trilace_small_hit {
  uint32_t mesh;
  uint32_t triangle;
  uint32_t material;
  float distance;
} trilace_small_hit;

typedef struct trilace_box {
  double min[3];
  double max[3];
} trilace_box;

typedef struct trilace_sphere {
  double center[3];
  double radius;
} trilace_sphere;

typedef struct trilace_overlap {
  double corners[3][3];
  uint32_t mesh;
  uint32_t triangle;
  uint32_t material;
  uint32_t instance TRILACE_OPTIONAL;
} trilace_overlap;

/* A sphere has `a` equal to `b`. */
typedef struct trilace_capsule {
  double a[3];
  double b[3];
  double radius;
} trilace_capsule;

typedef struct trilace_sweep {
  trilace_capsule capsule;
  double motion[3];
} trilace_sweep;

/* `t` is from 0 to 1, or infinite if the capsule meets nothing. */
typedef struct trilace_sweep_hit {
  double t;
  double point[3];
  double normal[3];
  uint32_t mesh;
  uint32_t triangle;
  uint32_t material;
  uint32_t instance;
  int32_t starts_in_contact;
} trilace_sweep_hit;

/* A capsule that is free has TRILACE_NONE as its mesh, and a depth of 0. */
typedef struct trilace_penetration {
  double depth;
  double point[3];
  double direction[3];
  uint32_t mesh;
  uint32_t triangle;
  uint32_t material;
  uint32_t instance;
} trilace_penetration;

enum { TRILACE_CULL_NONE = 0, TRILACE_CULL_BACK = 1 };

/* All zeros skip nothing. The functions may be null, and return 0 to skip. They run on the query's
 * threads, in no fixed order, and perhaps twice for one triangle. */
typedef struct trilace_filter {
  const uint32_t* skip_materials;
  size_t skip_material_count;
  const uint32_t* skip_meshes;
  size_t skip_mesh_count;
  int32_t cull;
  int (*accepts_triangle)(void* user, uint32_t mesh, uint32_t triangle, uint32_t material);
  int (*accepts_hit)(void* user, const trilace_hit* hit);
  void* user;
} trilace_filter;

/* They return 0 to stop. */
typedef int (*trilace_hit_visitor)(void* user, const trilace_hit* hit);
typedef int (*trilace_overlap_visitor)(void* user, const trilace_overlap* overlap);

/* NOLINTEND(readability-identifier-naming) */

/* Packs a triangle list. A vertex starts with three numbers, and the next is `stride` bytes on. */
trilace_status trilace_pack_floats(trilace_packed* packed, const uint32_t* indices,
                                   size_t index_count, const float* positions, size_t vertex_count,
                                   size_t stride, const trilace_pack_options* options,
                                   trilace_context* context);
trilace_status trilace_pack_doubles(trilace_packed* packed, const uint32_t* indices,
                                    size_t index_count, const double* positions,
                                    size_t vertex_count, size_t stride,
                                    const trilace_pack_options* options, trilace_context* context);
/* The same with attributes. */
trilace_status trilace_pack_mesh(trilace_packed* packed, const trilace_mesh* mesh,
                                 const trilace_pack_options* options, trilace_context* context);

/* The bytes and the context's allocator are borrowed until the file and its filtered copies are
 * closed, and no world has an instance of them. A budget of 0 is no limit. */
trilace_status trilace_open_memory(trilace_lace** lace, const void* bytes, size_t size,
                                   size_t memory_budget, trilace_context* context);
/* Maps the file. It fails in a build without TRILACE_FILES. */
trilace_status trilace_open_file(trilace_lace** lace, const char* path, size_t memory_budget,
                                 trilace_context* context);
/* The same with options, which may be null. */
trilace_status trilace_open_memory_with(trilace_lace** lace, const void* bytes, size_t size,
                                        const trilace_open_options* options,
                                        trilace_context* context);
trilace_status trilace_open_file_with(trilace_lace** lace, const char* path,
                                      const trilace_open_options* options,
                                      trilace_context* context);
/* Copies meshes that are not packed. Hits name a triangle by its number in its mesh. */
trilace_status trilace_open_meshes(trilace_lace** lace, const trilace_mesh* meshes, size_t count,
                                   const trilace_open_options* options, trilace_context* context);
/* A copy that shares the file, and whose queries all obey the filter. Close it too, in any order.
 * The filter is copied with its lists. */
trilace_status trilace_filtered(trilace_lace** copy, const trilace_lace* lace,
                                const trilace_filter* filter, trilace_context* context);
void trilace_close(trilace_lace* lace);

/* Builds the fast tier for a region, or with null for the whole file, on the context's threads.
 * `is_complete`, which may be null, gets 0 if the memory budget had no room for it. */
trilace_status trilace_preload(const trilace_lace* lace, const trilace_box* region,
                               uint8_t* is_complete, trilace_context* context);

trilace_status trilace_get_bounds(const trilace_lace* lace, trilace_box* bounds,
                                  trilace_context* context);
trilace_status trilace_get_cache_use(const trilace_lace* lace, trilace_cache_use* use,
                                     trilace_context* context);
trilace_status trilace_get_names(const trilace_lace* lace, trilace_names* names,
                                 trilace_context* context);

/* Decodes the whole file, and orders its triangles and vertices for drawing, so they do not have
 * the numbers that hits give. Blended triangles keep their order. `options` may be null. Ordering
 * takes most of the time, unless they ask for TRILACE_EFFORT_FAST. */
trilace_status trilace_unpack(const trilace_lace* lace, trilace_unpacked* unpacked,
                              const trilace_order_options* options, trilace_context* context);

/* One query. */
trilace_status trilace_first_hit(const trilace_lace* lace, const trilace_ray* ray, trilace_hit* hit,
                                 trilace_context* context);
trilace_status trilace_any_hit(const trilace_lace* lace, const trilace_ray* ray, uint8_t* is_hit,
                               trilace_context* context);
trilace_status trilace_nearest(const trilace_lace* lace, const double point[3], double max_distance,
                               trilace_hit* nearest, trilace_context* context);
trilace_status trilace_first_small_hit(const trilace_lace* lace, const trilace_ray* ray,
                                       trilace_small_hit* hit, trilace_context* context);
/* What trilace_first_hit would have given, for a miss too. */
trilace_status trilace_hit_details(const trilace_lace* lace, const trilace_ray* ray,
                                   const trilace_small_hit* small_hit, trilace_hit* hit,
                                   trilace_context* context);

/* One query whose answers go to a function, in order. These allocate nothing for up to 64 answers,
 * and for more only from the context's allocator. */
trilace_status trilace_for_each_hit(const trilace_lace* lace, const trilace_ray* ray,
                                    trilace_hit_visitor visit, void* user,
                                    trilace_context* context);
trilace_status trilace_for_each_in_box(const trilace_lace* lace, const trilace_box* box,
                                       trilace_overlap_visitor visit, void* user,
                                       trilace_context* context);
trilace_status trilace_for_each_in_sphere(const trilace_lace* lace, const trilace_sphere* sphere,
                                          trilace_overlap_visitor visit, void* user,
                                          trilace_context* context);

/* `count` queries, on the context's threads. Points are three numbers each. A count of 1 starts no
 * thread, and is as quick as the calls above, unless the context has `progress`. */
trilace_status trilace_first_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                  trilace_hit* hits, trilace_context* context);
trilace_status trilace_any_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                uint8_t* are_hit, trilace_context* context);
trilace_status trilace_nearest_points(const trilace_lace* lace, const double* points, size_t count,
                                      double max_distance, trilace_hit* nearest,
                                      trilace_context* context);
trilace_status trilace_first_small_hits(const trilace_lace* lace, const trilace_ray* rays,
                                        size_t count, trilace_small_hit* hits,
                                        trilace_context* context);
trilace_status trilace_first_float_hits(const trilace_lace* lace, const trilace_float_ray* rays,
                                        size_t count, trilace_small_hit* hits,
                                        trilace_context* context);
trilace_status trilace_any_float_hits(const trilace_lace* lace, const trilace_float_ray* rays,
                                      size_t count, uint8_t* are_hit, trilace_context* context);
trilace_status trilace_sweeps(const trilace_lace* lace, const trilace_sweep* sweeps, size_t count,
                              trilace_sweep_hit* hits, trilace_context* context);
trilace_status trilace_penetrations(const trilace_lace* lace, const trilace_capsule* capsules,
                                    size_t count, trilace_penetration* found,
                                    trilace_context* context);
trilace_status trilace_winding_numbers(const trilace_lace* lace, const double* points, size_t count,
                                       double* numbers, trilace_context* context);
trilace_status trilace_contains(const trilace_lace* lace, const double* points, size_t count,
                                uint8_t* are_inside, trilace_context* context);
trilace_status trilace_signed_nearest_points(const trilace_lace* lace, const double* points,
                                             size_t count, double max_distance,
                                             trilace_hit* nearest, trilace_context* context);

/* One query or many, each with any number of answers. `ends` gets, for each query, how many answers
 * there are up to and with its own. If the last is over `capacity`, the status is
 * TRILACE_TOO_LARGE, and only `ends` is set. */
trilace_status trilace_all_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                size_t* ends, trilace_hit* hits, size_t capacity,
                                trilace_context* context);
trilace_status trilace_overlap_boxes(const trilace_lace* lace, const trilace_box* boxes,
                                     size_t count, size_t* ends, trilace_overlap* overlaps,
                                     size_t capacity, trilace_context* context);
trilace_status trilace_overlap_spheres(const trilace_lace* lace, const trilace_sphere* spheres,
                                       size_t count, size_t* ends, trilace_overlap* overlaps,
                                       size_t capacity, trilace_context* context);
trilace_status trilace_contacts(const trilace_lace* lace, const trilace_capsule* capsules,
                                size_t count, size_t* ends, trilace_penetration* contacts,
                                size_t capacity, trilace_context* context);

#ifdef __cplusplus
}
#endif

#endif
