#include "trilace/lace.h"

#include <atomic>

#include "core/checks.h"
#include "core/try.h"
#include "pack/format/outline.h"
#include "pack/query/kernels.h"
#include "pack/unpack.h"
#include "trilace/pack.h"

namespace trilace {
namespace {

using lace::RayMode;
using lace::RaySearch;
using lace::RegionSearch;
using lace::World;

bool has_triangles(const World& world) { return world.root.link.triangles > 0; }

[[gnu::always_inline]] inline void run(RaySearch& search, const Ray& ray) {
  if (search.start(ray) && has_triangles(search.world)) lace::trace(search);
}

Result<void> run(RegionSearch& search) {
  const auto& [low, high] = search.box;
  if (!(search.radius >= 0))
    return invalid_argument("a distance must be a number, and not negative");
  if (!(low[0] <= high[0] && low[1] <= high[1] && low[2] <= high[2])) {
    return invalid_argument("a box's corners must be numbers, the least first");
  }
  if (has_triangles(search.world)) lace::sweep(search);
  if (search.error) return *search.error;
  return {};
}

Result<std::vector<Overlap>> find_overlaps(RegionSearch&& search) {
  TRILACE_CHECK(run(search));
  std::ranges::sort(search.overlaps, lace::comes_before);
  return std::move(search.overlaps);
}

/// `answer` takes one query and gives a `Result`.
template <class Query, class Answer, class Ask>
Result<void> answer_all(std::span<const Query> queries, std::span<Answer> answers, const char* noun,
                        const Context& context, const Ask& ask) {
  if (queries.size() != answers.size())
    return invalid_argument("there must be as many results as queries");
  constexpr std::size_t chunk = 1024;
  std::vector<std::optional<Error>> errors((queries.size() + chunk - 1) / chunk);
  // Chunks after one that has failed are skipped, and those before it never are.
  std::atomic<std::size_t> failed_chunk = errors.size();
  context.for_each(errors.size(), [&](std::size_t number) {
    if (number > failed_chunk.load(std::memory_order_relaxed) || !context.advance(0)) return;
    const std::size_t end = std::min(queries.size(), (number + 1) * chunk);
    for (std::size_t i = number * chunk; i < end; ++i) {
      auto answer = ask(queries[i]);
      if (answer) {
        answers[i] = *std::move(answer);
        continue;
      }
      Error& error = errors[number].emplace(answer.error());
      if (error.kind == ErrorKind::invalid_argument)
        error.message.insert(0, std::string(noun) + " " + std::to_string(i) + ": ");
      failed_chunk.store(number, std::memory_order_relaxed);
      return;
    }
    context.advance(end - (number * chunk));
  });
  for (const std::optional<Error>& error : errors) {
    if (error) return *error;
  }
  return check_not_cancelled(context);
}

lace::ExactMeshes exact_meshes_of(Assembly& assembly) {
  lace::ExactMeshes exact{std::move(assembly.stock.positions), {}, {}};
  std::vector<std::size_t> starts{0};
  for (Part& part : assembly.stock.parts) {
    unroll_strips(part);
    exact.indices.insert(exact.indices.end(), part.list.begin(), part.list.end());
    starts.push_back(exact.indices.size());
    part = {};
  }
  for (const Assembly::Member& member : assembly.members) {
    exact.runs.push_back(std::span(exact.indices)
                             .first(starts[member.first_part + member.part_count])
                             .subspan(starts[member.first_part]));
  }
  return exact;
}

}  // namespace

Result<Lace> Lace::open(std::span<const std::byte> bytes, OpenOptions options) {
  TRILACE_TRY(lace::LaceBytes file,
              lace::LaceBytes::open(bytes, std::move(options.name), std::move(options.owner)));
  return Lace(std::make_shared<World>(std::move(file), options));
}

Result<Lace> Lace::of_meshes(Assembly assembly, OpenOptions options, const Context& context) {
  assembly.stock.normals = {};
  assembly.stock.uvs = {};
  assembly.stock.colors = {};
  // The packed copy only sifts, and the triangles that pass are read from the meshes themselves.
  assembly.stock.precision = Precision::float64;
  TRILACE_TRY(Packed packed, pack(assembly, {.source_ids = true}, context));
  const auto bytes = std::make_shared<const std::vector<std::byte>>(std::move(packed.bytes));
  TRILACE_TRY(lace::LaceBytes file, lace::LaceBytes::open(*bytes, std::move(options.name), bytes));
  return Lace(std::make_shared<World>(std::move(file), options, exact_meshes_of(assembly)));
}

Result<std::optional<Hit>> Lace::first_hit(const Ray& ray) const {
  RaySearch search(*world_, RayMode::first);
  run(search, ray);
  if (search.error) return *search.error;
  return search.has_hit ? std::optional(search.first_hit()) : std::nullopt;
}

Result<bool> Lace::any_hit(const Ray& ray) const {
  RaySearch search(*world_, RayMode::any);
  run(search, ray);
  if (search.error) return *search.error;
  return search.has_hit;
}

Result<std::vector<Hit>> Lace::all_hits(const Ray& ray) const {
  RaySearch search(*world_, RayMode::all);
  run(search, ray);
  if (search.error) return *search.error;
  return search.all_hits();
}

Result<std::optional<NearestPoint>> Lace::nearest(const Position& point,
                                                  double max_distance) const {
  if (!is_finite(point)) return invalid_argument("the point must be finite");
  RegionSearch search(*world_, RegionSearch::Goal::nearest, {point, point}, max_distance);
  TRILACE_CHECK(run(search));
  return search.nearest;
}

Result<std::vector<Overlap>> Lace::overlapping(const Box& box) const {
  return find_overlaps({*world_, RegionSearch::Goal::box, box, 0});
}

Result<std::vector<Overlap>> Lace::overlapping(const Sphere& sphere) const {
  if (!is_finite(sphere.center)) return invalid_argument("the sphere's centre must be finite");
  return find_overlaps(
      {*world_, RegionSearch::Goal::sphere, {sphere.center, sphere.center}, sphere.radius});
}

Result<void> Lace::first_hit(std::span<const Ray> rays, std::span<std::optional<Hit>> hits,
                             const Context& context) const {
  return answer_all(rays, hits, "ray", context, [this](const Ray& ray) { return first_hit(ray); });
}

Result<void> Lace::any_hit(std::span<const Ray> rays, std::span<std::uint8_t> hits,
                           const Context& context) const {
  return answer_all(rays, hits, "ray", context, [this](const Ray& ray) { return any_hit(ray); });
}

Result<void> Lace::all_hits(std::span<const Ray> rays, std::span<std::vector<Hit>> hits,
                            const Context& context) const {
  return answer_all(rays, hits, "ray", context, [this](const Ray& ray) { return all_hits(ray); });
}

Result<void> Lace::nearest(std::span<const Position> points,
                           std::span<std::optional<NearestPoint>> found, double max_distance,
                           const Context& context) const {
  return answer_all(points, found, "point", context,
                    [&](const Position& point) { return nearest(point, max_distance); });
}

Result<void> Lace::overlapping(std::span<const Box> boxes, std::span<std::vector<Overlap>> found,
                               const Context& context) const {
  return answer_all(boxes, found, "box", context,
                    [this](const Box& box) { return overlapping(box); });
}

Result<void> Lace::overlapping(std::span<const Sphere> spheres,
                               std::span<std::vector<Overlap>> found,
                               const Context& context) const {
  return answer_all(spheres, found, "sphere", context,
                    [this](const Sphere& sphere) { return overlapping(sphere); });
}

Result<LaceContents> Lace::contents() const { return lace::contents_of(world_->file); }

Result<Mesh> Lace::unpack(const Context& context) const {
  return lace::unpack(world_->file, context);
}

CacheUse Lace::cache_use() const { return world_->cache.use(); }

}  // namespace trilace
