#include "trilace/lace_c.h"

#include <cstring>

#include "c/call.h"
#include "core/checks.h"
#include "core/try.h"
#include "trilace/lace.h"
#include "trilace/pack.h"
#if TRILACE_FILES
#include "trilace/lace_file.h"
#endif

// NOLINTNEXTLINE(readability-identifier-naming): it is a C name.
struct trilace_lace {
  trilace::Lace lace;
};

namespace trilace::c {
namespace {

template <class... Pointers>
Result<void> check_given(const Pointers*... pointers) {
  if (!(pointers && ...)) return invalid_argument("an argument is null");
  return {};
}

/// The C types have the layout of the C++ ones.
template <class Query, class Given>
Result<std::vector<Query>> queries_of(const Given* given, std::size_t count) {
  if (count > 0) TRILACE_CHECK(check_given(given));
  std::vector<Query> queries(count);
  if (count > 0) std::memcpy(static_cast<void*>(queries.data()), given, count * sizeof(Query));
  return queries;
}
static_assert(sizeof(Ray) == sizeof(trilace_ray) && sizeof(Box) == sizeof(trilace_box) &&
              sizeof(Sphere) == sizeof(trilace_sphere));

trilace_hit in_c(const SurfacePoint& found, double distance) {
  trilace_hit hit{distance, {}, {}, {}, found.mesh, found.triangle, found.material};
  std::ranges::copy(found.point, hit.point);
  std::ranges::copy(found.normal, hit.normal);
  std::ranges::copy(found.barycentrics, hit.barycentrics);
  return hit;
}

trilace_hit in_c(const Hit& hit) { return in_c(hit, hit.t); }
trilace_hit in_c(const NearestPoint& nearest) { return in_c(nearest, nearest.distance); }
std::uint8_t in_c(std::uint8_t is_hit) { return is_hit; }

template <class Found>
trilace_hit in_c(const std::optional<Found>& found) {
  return found ? in_c(*found)
               : trilace_hit{Ray().t_max, {}, {}, {}, TRILACE_NONE, TRILACE_NONE, TRILACE_NONE};
}

trilace_overlap in_c(const Overlap& found) {
  trilace_overlap overlap{{}, found.mesh, found.triangle, found.material};
  std::memcpy(overlap.corners, found.corners.data(), sizeof(overlap.corners));
  return overlap;
}

template <class Query, class Given, class Out, class Ask>
trilace_status ask_one(const trilace_lace* lace, const Given* given, Out* out,
                       trilace_context* context, const Ask& ask) {
  return guard(context, [&]() -> Result<void> {
    TRILACE_CHECK(check_given(lace, given, out));
    Query query;
    std::memcpy(static_cast<void*>(&query), given, sizeof(query));
    TRILACE_TRY(const auto answer, ask(query));
    *out = in_c(answer);
    return {};
  });
}

template <class Query, class Answer, class Given, class Ask>
Result<std::vector<Answer>> answers_to(const trilace_lace* lace, const Given* given,
                                       std::size_t count, const void* out, const Context& context,
                                       const Ask& ask) {
  TRILACE_CHECK(count > 0 ? check_given(lace, out) : check_given(lace));
  TRILACE_TRY(const std::vector<Query> queries, queries_of<Query>(given, count));
  std::vector<Answer> answers(count);
  TRILACE_CHECK(ask(std::span(queries), std::span(answers), context));
  return answers;
}

template <class Query, class Answer, class Given, class Out, class Ask>
trilace_status ask_many(const trilace_lace* lace, const Given* given, std::size_t count, Out* out,
                        trilace_context* context, const Ask& ask) {
  return call(context, [&](const Context& running) -> Result<void> {
    TRILACE_TRY(const std::vector<Answer> answers,
                answers_to<Query, Answer>(lace, given, count, out, running, ask));
    for (std::size_t i = 0; i < count; ++i) out[i] = in_c(answers[i]);
    return {};
  });
}

template <class Query, class Item, class Given, class Out, class Ask>
trilace_status ask_for_lists(const trilace_lace* lace, const Given* given, std::size_t count,
                             std::size_t* ends, Out* out, std::size_t capacity,
                             trilace_context* context, const Ask& ask) {
  return call(context, [&](const Context& running) -> Result<void> {
    if (capacity > 0) TRILACE_CHECK(check_given(out));
    TRILACE_TRY(const auto lists,
                answers_to<Query, std::vector<Item>>(lace, given, count, ends, running, ask));
    std::size_t total = 0;
    for (std::size_t i = 0; i < count; ++i) ends[i] = total += lists[i].size();
    if (total > capacity)
      return Error{ErrorKind::too_large, "there are " + std::to_string(total) + " answers"};
    for (const std::vector<Item>& list : lists) {
      for (const Item& item : list) *out++ = in_c(item);
    }
    return {};
  });
}

template <class Number>
trilace_status pack_list(trilace_packed* out, std::span<const std::uint32_t> indices,
                         const Number* numbers, std::size_t vertex_count, std::size_t stride,
                         const trilace_pack_options* options, trilace_context* context) {
  return call(context, [&](const Context& running) -> Result<void> {
    TRILACE_CHECK(check_given(out));
    if (!indices.empty()) TRILACE_CHECK(check_given(indices.data()));
    if (vertex_count > 0) TRILACE_CHECK(check_given(numbers));
    if (stride < 3 * sizeof(Number))
      return invalid_argument("the stride is less than three numbers");
    TRILACE_CHECK(check_list(indices, vertex_count));
    std::vector<std::array<Number, 3>> positions(vertex_count);
    for (std::size_t i = 0; i < vertex_count; ++i) {
      std::memcpy(positions[i].data(), reinterpret_cast<const char*>(numbers) + (i * stride),
                  sizeof(positions[i]));
    }
    const trilace_pack_options given = options != nullptr ? *options : trilace_pack_options{};
    TRILACE_TRY(const Packed packed, pack(indices, positions,
                                          {given.max_error, given.grid_step, given.bits,
                                           given.cell_size, given.source_ids != 0},
                                          running));
    void* const bytes = ::operator new(packed.bytes.size());
    std::memcpy(bytes, packed.bytes.data(), packed.bytes.size());
    *out = {bytes,          packed.bytes.size(), packed.triangles, packed.collapsed,
            packed.dropped, packed.max_error};
    return {};
  });
}

template <class Open>
trilace_status open_into(trilace_lace** out, const void* source, trilace_context* context,
                         const Open& open) {
  return guard(context, [&]() -> Result<void> {
    TRILACE_CHECK(check_given(out, source));
    TRILACE_TRY(Lace lace, open());
    *out = new trilace_lace{std::move(lace)};
    return {};
  });
}

}  // namespace
}  // namespace trilace::c

using namespace trilace;
using namespace trilace::c;

trilace_status trilace_pack_floats(trilace_packed* packed, const uint32_t* indices,
                                   size_t index_count, const float* positions, size_t vertex_count,
                                   size_t stride, const trilace_pack_options* options,
                                   trilace_context* context) {
  return pack_list(packed, {indices, index_count}, positions, vertex_count, stride, options,
                   context);
}

trilace_status trilace_pack_doubles(trilace_packed* packed, const uint32_t* indices,
                                    size_t index_count, const double* positions,
                                    size_t vertex_count, size_t stride,
                                    const trilace_pack_options* options, trilace_context* context) {
  return pack_list(packed, {indices, index_count}, positions, vertex_count, stride, options,
                   context);
}

void trilace_free(void* bytes) { ::operator delete(bytes); }

trilace_status trilace_open_memory(trilace_lace** lace, const void* bytes, size_t size,
                                   size_t memory_budget, trilace_context* context) {
  return open_into(lace, bytes, context, [&] {
    return Lace::open({static_cast<const std::byte*>(bytes), size}, {memory_budget});
  });
}

trilace_status trilace_open_file(trilace_lace** lace, const char* path,
                                 [[maybe_unused]] size_t memory_budget, trilace_context* context) {
  return open_into(lace, path, context, [&]() -> Result<Lace> {
#if TRILACE_FILES
    return open_lace(path, {memory_budget});
#else
    return Error{ErrorKind::file_system, "this trilace was built without TRILACE_FILES"};
#endif
  });
}

void trilace_close(trilace_lace* lace) { delete lace; }

trilace_status trilace_first_hit(const trilace_lace* lace, const trilace_ray* ray, trilace_hit* hit,
                                 trilace_context* context) {
  return ask_one<Ray>(lace, ray, hit, context,
                      [&](const Ray& query) { return lace->lace.first_hit(query); });
}

trilace_status trilace_any_hit(const trilace_lace* lace, const trilace_ray* ray, uint8_t* is_hit,
                               trilace_context* context) {
  return ask_one<Ray>(lace, ray, is_hit, context,
                      [&](const Ray& query) { return lace->lace.any_hit(query); });
}

trilace_status trilace_nearest(const trilace_lace* lace, const double point[3], double max_distance,
                               trilace_hit* nearest, trilace_context* context) {
  return ask_one<Position>(lace, point, nearest, context, [&](const Position& query) {
    return lace->lace.nearest(query, max_distance);
  });
}

trilace_status trilace_first_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                  trilace_hit* hits, trilace_context* context) {
  return ask_many<Ray, std::optional<Hit>>(lace, rays, count, hits, context, [&](auto... batch) {
    return lace->lace.first_hit(batch...);
  });
}

trilace_status trilace_any_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                uint8_t* are_hit, trilace_context* context) {
  return ask_many<Ray, std::uint8_t>(lace, rays, count, are_hit, context,
                                     [&](auto... batch) { return lace->lace.any_hit(batch...); });
}

trilace_status trilace_nearest_points(const trilace_lace* lace, const double* points, size_t count,
                                      double max_distance, trilace_hit* nearest,
                                      trilace_context* context) {
  return ask_many<Position, std::optional<NearestPoint>>(
      lace, points, count, nearest, context,
      [&](auto queries, auto answers, const Context& running) {
        return lace->lace.nearest(queries, answers, max_distance, running);
      });
}

trilace_status trilace_all_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                size_t* ends, trilace_hit* hits, size_t capacity,
                                trilace_context* context) {
  return ask_for_lists<Ray, Hit>(lace, rays, count, ends, hits, capacity, context,
                                 [&](auto... batch) { return lace->lace.all_hits(batch...); });
}

trilace_status trilace_overlap_boxes(const trilace_lace* lace, const trilace_box* boxes,
                                     size_t count, size_t* ends, trilace_overlap* overlaps,
                                     size_t capacity, trilace_context* context) {
  return ask_for_lists<Box, Overlap>(
      lace, boxes, count, ends, overlaps, capacity, context,
      [&](auto... batch) { return lace->lace.overlapping(batch...); });
}

trilace_status trilace_overlap_spheres(const trilace_lace* lace, const trilace_sphere* spheres,
                                       size_t count, size_t* ends, trilace_overlap* overlaps,
                                       size_t capacity, trilace_context* context) {
  return ask_for_lists<Sphere, Overlap>(
      lace, spheres, count, ends, overlaps, capacity, context,
      [&](auto... batch) { return lace->lace.overlapping(batch...); });
}
