/* The C interface to triangle order and strips. It is C89, and keeps no global state.
 *
 * Each function comes for 16-bit and for 32-bit indices. Options of all zeros, or a null pointer to
 * them, are the defaults, and the context may be null. A function that fails changes no array. */

#ifndef TRILACE_TRILACE_H
#define TRILACE_TRILACE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lets C++ leave a member out of an initializer without a warning. */
#if defined(__cplusplus) && __cplusplus >= 201402L
#define TRILACE_OPTIONAL = {}
#else
#define TRILACE_OPTIONAL
#endif

/* NOLINTBEGIN(readability-identifier-naming): C has its own ways. */

typedef enum trilace_status {
  TRILACE_OK = 0,
  TRILACE_INVALID_ARGUMENT = 1,
  TRILACE_TOO_LARGE = 2,
  TRILACE_OUT_OF_MEMORY = 3,
  TRILACE_CANCELLED = 4,
  TRILACE_BAD_INPUT = 5,
  TRILACE_FILE_ERROR = 6,
  /* A verb ran to its end, and its report has errors. */
  TRILACE_REPORTED_ERRORS = 7
} trilace_status;

enum { TRILACE_EFFORT_NORMAL = 0, TRILACE_EFFORT_FAST = 1, TRILACE_EFFORT_BEST = 2 };

/* A cache is one of these, or the size of a FIFO, from 3 to 65536. */
enum {
  /* For lists, good on all three models. For strips and for counting, a FIFO of 16. */
  TRILACE_CACHE_DEFAULT = 0,
  /* As these GPUs were measured. */
  TRILACE_CACHE_NVIDIA = -1,
  TRILACE_CACHE_AMD = -2,
  /* Only for strips: asks for the fewest indices. */
  TRILACE_CACHE_NONE = -3,
  /* For strips, good on all the models. Otherwise the same as the default. */
  TRILACE_CACHE_GPU = -4
};

/* A restart marker is the index with all bits set. */
enum { TRILACE_JOIN_RESTART = 0, TRILACE_JOIN_DEGENERATE = 1, TRILACE_JOIN_NONE = 2 };

/* Your own job system. `run` calls `task(job, i)` once for each i below `count`, on any threads,
 * and returns when all have finished. A task may call `run` again. */
typedef struct trilace_executor {
  void (*run)(void* user, size_t count, void (*task)(void* job, size_t index), void* job);
  void* user;
} trilace_executor;

/* Serves scratch memory and an open file's decoded cells, to several threads at once. Set both
 * functions or neither. `allocate` returns null if there is no memory. */
typedef struct trilace_allocator {
  void* (*allocate)(void* user, size_t size, size_t alignment);
  void (*deallocate)(void* user, void* bytes, size_t size, size_t alignment);
  void* user;
} trilace_allocator;

/* Start from all zeros or from trilace_create_context, and use it for any number of calls, one at a
 * time. None of it changes a result. */
typedef struct trilace_context {
  /* With no executor, so many threads are started for each call. 0 and 1 start none. */
  uint32_t threads;
  /* Hears that so many more triangles are done, from any thread but one call at a time. Returns 0
   * to cancel. */
  int (*progress)(void* user, size_t triangles);
  void* user;
  /* Set by each call: what went wrong, or empty. */
  char message[256];
  trilace_executor executor TRILACE_OPTIONAL;
  trilace_allocator allocator TRILACE_OPTIONAL;
} trilace_context;

typedef struct trilace_order_options {
  int32_t cache;
  int32_t effort;
} trilace_order_options;

typedef struct trilace_strip_options {
  int32_t cache;
  int32_t effort;
  /* With TRILACE_JOIN_NONE, markers only separate strips that are drawn one by one. */
  int32_t join;
  /* Strips of fewer triangles go to the list. */
  uint32_t min_strip;
  /* The most indices in a strip, stitched or not; 0 is no limit. Markers separate the pieces. */
  uint32_t max_strip;
  int32_t keep_duplicates;
  /* No triangle within a strip repeats an index. */
  int32_t forbid_swaps;
} trilace_strip_options;

typedef struct trilace_strip_counts {
  /* The output holds the strips, and right after them the list. */
  size_t strip_indices;
  size_t list_indices;
  size_t degenerates_removed;
  size_t duplicates_removed;
} trilace_strip_counts;

/* NOLINTEND(readability-identifier-naming) */

const char* trilace_version(void);

/* Releases bytes that a function has handed over. It takes null too. */
void trilace_free(void* bytes);

/* A context whose executor is a pool that lasts until it is destroyed. `threads` counts the
 * caller's, and 0 is one for each core. Copies of the struct share the pool, so give one to each
 * thread that calls. Returns null if there is no memory. */
trilace_context* trilace_create_context(uint32_t threads);
/* Takes what trilace_create_context returned, or null. */
void trilace_destroy_context(trilace_context* context);

/* Reorders a triangle list in place for the vertex cache. It never comes out worse. */
trilace_status trilace_order_triangles16(uint16_t* indices, size_t index_count, size_t vertex_count,
                                         const trilace_order_options* options,
                                         trilace_context* context);
trilace_status trilace_order_triangles32(uint32_t* indices, size_t index_count, size_t vertex_count,
                                         const trilace_order_options* options,
                                         trilace_context* context);

/* Reorders a list that was ordered for `cache`, to cut overdraw for at most `miss_factor` times the
 * misses. A vertex starts with three floats, and the next is `stride` bytes on. */
trilace_status trilace_order_for_overdraw16(uint16_t* indices, size_t index_count,
                                            const float* positions, size_t vertex_count,
                                            size_t stride, int32_t cache, double miss_factor,
                                            trilace_context* context);
trilace_status trilace_order_for_overdraw32(uint32_t* indices, size_t index_count,
                                            const float* positions, size_t vertex_count,
                                            size_t stride, int32_t cache, double miss_factor,
                                            trilace_context* context);

/* A capacity that holds the strips of any list of this size. */
size_t trilace_strip_bound(size_t index_count);

/* Makes strips of a triangle list. If `capacity` is too small, the status is TRILACE_TOO_LARGE
 * and `counts` says what is needed. It is that too if a vertex would look like a marker. */
trilace_status trilace_make_strips16(uint16_t* output, size_t capacity,
                                     trilace_strip_counts* counts, const uint16_t* indices,
                                     size_t index_count, size_t vertex_count,
                                     const trilace_strip_options* options,
                                     trilace_context* context);
trilace_status trilace_make_strips32(uint32_t* output, size_t capacity,
                                     trilace_strip_counts* counts, const uint32_t* indices,
                                     size_t index_count, size_t vertex_count,
                                     const trilace_strip_options* options,
                                     trilace_context* context);

/* Renumbers a list or strips in place by first use. `old_ids`, which has room for `vertex_count`,
 * gets the old number of each of the `*used_count` new vertices. Markers stay, except that among
 * 65536 vertices the 16-bit one is a vertex. */
trilace_status trilace_order_vertices16(uint16_t* indices, size_t index_count, size_t vertex_count,
                                        uint32_t* old_ids, size_t* used_count,
                                        trilace_context* context);
trilace_status trilace_order_vertices32(uint32_t* indices, size_t index_count, size_t vertex_count,
                                        uint32_t* old_ids, size_t* used_count,
                                        trilace_context* context);

/* The vertices that a triangle list loads, from an empty cache. */
trilace_status trilace_count_cache_misses16(const uint16_t* indices, size_t index_count,
                                            size_t vertex_count, int32_t cache, uint64_t* misses,
                                            trilace_context* context);
trilace_status trilace_count_cache_misses32(const uint32_t* indices, size_t index_count,
                                            size_t vertex_count, int32_t cache, uint64_t* misses,
                                            trilace_context* context);

#ifdef __cplusplus
}
#endif

#endif
