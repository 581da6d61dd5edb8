#include "trilace/lace.h"

#include "core/checks.h"
#include "core/try.h"
#include "pack/fast/adaptation.h"
#include "pack/fast/region_builder.h"
#include "pack/format/outline.h"
#include "pack/query/kernels.h"
#include "pack/query/query_runner.h"
#include "pack/query/ray_batch.h"
#include "pack/query/unpacked_meshes.h"
#include "pack/unpack.h"
#include "pack/write/packer.h"

namespace trilace {
namespace {

using lace::QueryRunner;
using lace::World;

template <class Item>
Result<std::vector<Item>> as_vector(const Result<Scratch<Item>>& items) {
  if (!items) return items.error();
  return std::vector<Item>(items->begin(), items->end());
}

/// Scratch memory that starts on the stack, with room for the usual list of these.
template <class Item>
class StackScratch {
 public:
  explicit StackScratch(const Context& outer)
      : memory_(bytes_.data(), bytes_.size(), outer.memory) {}

  Context context() { return {.memory = &memory_}; }

 private:
  alignas(Item) std::array<std::byte, lace::usual_answers * sizeof(Item)> bytes_;
  std::pmr::monotonic_buffer_resource memory_;
};

template <class Region>
Result<void> visit_overlaps(const Lace& lace, const Region& region,
                            const std::function<bool(const Overlap&)>& visit,
                            const Context& context) {
  StackScratch<Overlap> stack(context);
  TRILACE_TRY(const Scratch<Overlap> found, lace::find_overlaps(lace, region, stack.context()));
  for (const Overlap& overlap : found) {
    if (!visit(overlap)) break;
  }
  return {};
}

Result<std::vector<Hit>> list_hits(const Lace& lace, const Ray& ray, const Context& context) {
  std::vector<Hit> hits;
  const auto add = [&](const Hit& hit) {
    hits.push_back(hit);
    return true;
  };
  TRILACE_CHECK(lace.for_each_hit(ray, add, context));
  return hits;
}

/// Calls `unpack` with the world's file. Meshes that are not packed are packed for that.
template <class Unpacked>
Result<Unpacked> unpack_world(const World& world, const Context& context,
                              Result<Unpacked> (*unpack)(const lace::LaceBytes&, const Context&)) {
  if (!world.assembly) return unpack(world.file, context);
  TRILACE_TRY(const Packed packed,
              pack(*world.assembly, {.source_ids = true}, {context.executor, context.memory}));
  TRILACE_TRY(const lace::LaceBytes file, lace::LaceBytes::open(packed.bytes, "meshes", {}));
  return unpack(file, context);
}

}  // namespace

Lace::Lace(std::shared_ptr<World> world)
    : world_(std::move(world)), rays_(&lace::choose_ray_kernels()) {}

Result<Lace> Lace::open(std::span<const std::byte> bytes, OpenOptions options) {
  TRILACE_TRY(lace::LaceBytes file,
              lace::LaceBytes::open(bytes, std::move(options.name), std::move(options.owner),
                                    std::move(options.check_bytes)));
  return Lace(std::make_shared<World>(std::move(file), options));
}

Result<Lace> Lace::of_meshes(Assembly assembly, OpenOptions options, const Context& context) {
  TRILACE_TRY(lace::CheckedMeshes meshes, lace::check_meshes(std::move(assembly)));
  TRILACE_TRY(Packed nothing, pack(Assembly{}));
  const auto bytes = std::make_shared<const std::vector<std::byte>>(std::move(nothing.bytes));
  TRILACE_TRY(lace::LaceBytes file, lace::LaceBytes::open(*bytes, std::move(options.name), bytes));
  Lace lace(std::make_shared<World>(std::move(file), options, std::move(meshes)));
  TRILACE_TRY(const Preloaded preloaded, lace.preload(context));
  if (preloaded.is_complete) return lace;
  return Error{ErrorKind::too_large, std::string("meshes of over ")
                                         .append(std::to_string(lace::most_region_triangles))
                                         .append(" triangles must be packed to be queried")};
}

Result<Preloaded> Lace::preload(const Context& context) const {
  return preload(lace::everywhere, context);
}

Result<Preloaded> Lace::preload(const Box& region, const Context& context) const {
  return lace::preload(*this, region, context);
}

Result<std::optional<Hit>> Lace::first_hit(const Ray& ray) const {
  return rays_->first_hit(*world_, filter_.get(), ray);
}

Result<SmallHit> Lace::first_small_hit(const Ray& ray) const {
  return rays_->first_small_hit(*world_, filter_.get(), ray);
}

Result<Hit> Lace::details(const Ray& ray, const SmallHit& hit) const {
  // Only the stretch of the ray that rounds to this t is searched again.
  const float endless = std::numeric_limits<float>::infinity();
  TRILACE_TRY(const std::optional<Hit> found,
              first_hit({ray.origin, ray.direction,
                         std::max(ray.t_min, double{std::nextafter(hit.t, -endless)}),
                         std::min(ray.t_max, double{std::nextafter(hit.t, endless)})}));
  if (found && TriangleId(*found) == TriangleId(hit)) return *found;
  return invalid_argument("the ray does not hit this triangle there");
}

Result<bool> Lace::any_hit(const Ray& ray) const {
  return rays_->any_hit(*world_, filter_.get(), ray);
}

Result<std::vector<Hit>> Lace::all_hits(const Ray& ray) const { return list_hits(*this, ray, {}); }

Result<void> Lace::for_each_hit(const Ray& ray, const std::function<bool(const Hit&)>& visit,
                                const Context& context) const {
  StackScratch<lace::RayHits::Candidate> stack(context);
  Scratch<lace::RayHits::Candidate> candidates(stack.context());
  lace::RayHits hits(lace::RayMode::all, filter_.get());
  hits.all_candidates = &candidates;
  TRILACE_CHECK(rays_->trace(*world_, hits, ray));
  hits.visit_all(visit);
  return {};
}

Result<void> Lace::for_each_overlap(const Box& box,
                                    const std::function<bool(const Overlap&)>& visit,
                                    const Context& context) const {
  return visit_overlaps(*this, box, visit, context);
}

Result<void> Lace::for_each_overlap(const Sphere& sphere,
                                    const std::function<bool(const Overlap&)>& visit,
                                    const Context& context) const {
  return visit_overlaps(*this, sphere, visit, context);
}

Result<std::optional<NearestPoint>> Lace::nearest(const Position& point,
                                                  double max_distance) const {
  return lace::find_nearest(*this, point, max_distance);
}

Result<std::vector<Overlap>> Lace::overlapping(const Box& box) const {
  return as_vector(lace::find_overlaps(*this, box, {}));
}

Result<std::vector<Overlap>> Lace::overlapping(const Sphere& sphere) const {
  return as_vector(lace::find_overlaps(*this, sphere, {}));
}

Lace Lace::filtered(QueryFilter filter) const {
  Lace copy = *this;
  copy.filter_ = std::make_shared<const lace::TriangleFilter>(std::move(filter));
  if (copy.filter_->is_empty()) copy.filter_.reset();
  return copy;
}

Box Lace::bounds() const { return world_->bounds; }

Result<void> Lace::first_hit(std::span<const Ray> rays, std::span<std::optional<Hit>> hits,
                             const Context& context) const {
  return lace::trace_batch(*this, rays, hits, context);
}

Result<void> Lace::first_hit(std::span<const Ray> rays, std::span<SmallHit> hits,
                             const Context& context) const {
  return lace::trace_batch(*this, rays, hits, context);
}

Result<void> Lace::first_hit(std::span<const FloatRay> rays, std::span<SmallHit> hits,
                             const Context& context) const {
  return lace::trace_batch(*this, rays, hits, context);
}

Result<void> Lace::any_hit(std::span<const Ray> rays, std::span<std::uint8_t> hits,
                           const Context& context) const {
  return lace::trace_batch(*this, rays, hits, context);
}

Result<void> Lace::any_hit(std::span<const FloatRay> rays, std::span<std::uint8_t> hits,
                           const Context& context) const {
  return lace::trace_batch(*this, rays, hits, context);
}

Result<void> Lace::all_hits(std::span<const Ray> rays, std::span<std::vector<Hit>> hits,
                            const Context& context, std::size_t most_found) const {
  return QueryRunner<Ray, std::vector<Hit>>{*world_, rays, hits}.run_lists(
      context, most_found, [&](const Ray& ray) { return list_hits(*this, ray, context); });
}

Result<void> Lace::nearest(std::span<const Position> points,
                           std::span<std::optional<NearestPoint>> found, double max_distance,
                           const Context& context) const {
  return QueryRunner<Position, std::optional<NearestPoint>>{*world_, points, found}.run(
      context, [&](const Position& point) { return nearest(point, max_distance); });
}

Result<void> Lace::overlapping(std::span<const Box> boxes, std::span<std::vector<Overlap>> found,
                               const Context& context, std::size_t most_found) const {
  return QueryRunner<Box, std::vector<Overlap>>{*world_, boxes, found}.run_lists(
      context, most_found,
      [&](const Box& box) { return as_vector(lace::find_overlaps(*this, box, context)); });
}

Result<void> Lace::overlapping(std::span<const Sphere> spheres,
                               std::span<std::vector<Overlap>> found, const Context& context,
                               std::size_t most_found) const {
  return QueryRunner<Sphere, std::vector<Overlap>>{*world_, spheres, found}.run_lists(
      context, most_found,
      [&](const Sphere& sphere) { return as_vector(lace::find_overlaps(*this, sphere, context)); });
}

Result<LaceNames> Lace::names() const {
  const auto names_in = [](const auto& entries) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const auto& entry : entries) names.push_back(entry.name);
    return names;
  };
  if (const auto& assembly = world_->assembly; world_->has_unpacked_meshes())
    return LaceNames{names_in(assembly->instances), names_in(assembly->geometry.materials)};
  return world_->file.names();
}

Result<LaceContents> Lace::contents() const {
  if (world_->assembly) return lace::contents_of(*world_->assembly, world_->bounds);
  return lace::contents_of(world_->file);
}

Result<Mesh> Lace::unpack(const Context& context) const {
  return unpack_world(*world_, context, lace::unpack);
}

Result<Assembly> Lace::unpack_instances(const Context& context) const {
  return unpack_world(*world_, context, lace::unpack_instances);
}

CacheUse Lace::cache_use() const {
  CacheUse use = world_->cache.use();
  use.fast_tier_bytes = world_->fast.bytes();
  return use;
}

World& lace::world_of(const Lace& lace) { return *lace.world_; }

const lace::TriangleFilter* lace::filter_of(const Lace& lace) { return lace.filter_.get(); }

}  // namespace trilace
