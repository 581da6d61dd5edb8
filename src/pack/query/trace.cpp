// The ray kernels. Each stretch of a ray goes to the fast tier if a region covers it, and otherwise
// to the compact one.

#include "core/compiler.h"
#include "core/cpu/dispatch.h"
#include "pack/boxes.h"
#include "pack/query/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pack/query/trace.cpp"
#include <hwy/foreach_target.h>

#include "pack/fast/ray_packet-inl.h"
#include "pack/fast/ray_stream-inl.h"
#include "pack/query/cell_probe-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilace::lace::HWY_NAMESPACE {
namespace {

struct Interval {
  double start;
  double end;
};

/// The part of `within` for which the ray is in the box. It ends before it starts if there is none.
Interval clip(const Ray& ray, const Box& box, Interval within) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double below = box.min[axis] - ray.origin[axis];
    const double above = box.max[axis] - ray.origin[axis];
    if (ray.direction[axis] == 0) {
      if (below > 0 || above < 0) return {Ray().t_max, -Ray().t_max};
      continue;
    }
    const std::array ends{below / ray.direction[axis], above / ray.direction[axis]};
    within = {std::max(within.start, std::min(ends[0], ends[1])),
              std::min(within.end, std::max(ends[0], ends[1]))};
  }
  return within;
}

bool trace_region(RayHits& hits, const FastRegion& region, const Interval& part) {
  const KeyMapping mapping{&region.frame, part.start, part.end};
  return trace_quads(hits, region.flat, nullptr, mapping) &&
         (region.instances.empty() || trace_instances(hits, region, mapping));
}

/// Front to back, through regions that may overlap and the gaps between them. Returns the first
/// gap.
Interval trace_by_parts(RaySearch& search, const FastRegion* regions) {
  RayHits& hits = search.hits;
  const World& world = search.world;
  // A region holds the triangles within 2^-40 of this of its box. Nothing lies past the world's
  // bounds, so a region that reaches those reaches past them.
  const double margin = world.ray_magnitude * 0x1p-44;
  Interval rest = clip(*hits.ray, grown(world.bounds, margin), {hits.ray->t_min, hits.t_max});
  std::optional<Interval> first_gap;
  for (bool goes_on = true; goes_on && rest.start <= std::min(rest.end, hits.t_max);) {
    const FastRegion* best = nullptr;
    Interval covered{rest.start, rest.start};
    Interval gap = rest;
    for (const FastRegion* region = regions; region != nullptr; region = region->next) {
      const Interval own = clip(*hits.ray, grown(region->covered, 2 * margin), rest);
      if (own.start > own.end) continue;
      if (own.start > rest.start) {
        gap.end = std::min(gap.end, own.start);
      } else if (own.end > covered.end || own.end == rest.end) {
        best = region;
        covered = own;
      }
    }
    if (best == nullptr && !first_gap) first_gap = gap;
    goes_on = best != nullptr ? trace_region(hits, *best, covered)
                              : trace_cells(search, gap.start, gap.end);
    rest.start = best != nullptr ? covered.end : gap.end;
    goes_on &= rest.start < rest.end;
  }
  return first_gap.value_or(rest);
}

/// For any ray and any world.
HWY_NOINLINE Result<void> trace(World& world, RayHits& hits, const Ray& given) {
  if (RayProbe().aim(given, world.frame) && given.t_min <= given.t_max) [[likely]] {
    hits.start(given);
  } else {
    const Result<bool> is_near = hits.start_rescaled(given, world.frame);
    if (!is_near) return is_near.error();
    if (!*is_near) return {};
  }
  const Ray& ray = *hits.ray;
  Interval part{ray.t_min, Ray().t_max};
  if (const FastRegion* const whole = world.fast.whole()) {
    trace_region(hits, *whole, part);
    return {};
  }
  std::uint64_t work = 0;
  {
    RaySearch search(world, hits);
    if (const FastRegion* const regions = world.fast.latest()) {
      part = trace_by_parts(search, regions);
    } else {
      trace_cells(search, part.start, part.end);
    }
    if (search.error) return std::move(*search.error);
    work = search.work;
  }
  if (work > 0 && world.adaptation.is_on()) {
    part = clip(ray, world.bounds, {part.start, std::min(part.end, hits.t_max)});
    world.adaptation.charge(sum(ray.origin, scaled(ray.direction, (part.start + part.end) / 2)),
                            work);
  }
  return {};
}

/// The usual case, inlined. False, with nothing done, for any other.
template <RayMode mode>
HWY_INLINE bool trace_ordinary(const FastRegion* region, RayHits& hits, const Ray& ray) {
  if (region == nullptr) return false;
  QuadProbe probe(hits, region->flat);
  if (!probe.aim(ray, region->frame) || !(ray.t_min <= ray.t_max)) [[unlikely]]
    return false;
  hits.start(ray);
  if (probe.trace<mode>({&region->frame, ray.t_min}) && !region->instances.empty()) [[unlikely]]
    trace_instances(hits, *region, {&region->frame, ray.t_min});
  return true;
}

template <class Answer>
HWY_NOINLINE void trace_unusual(World& world, RayHits& hits, const Ray& ray,
                                Result<Answer>& result) {
  if (const Result<void> traced = trace(world, hits, ray); !traced) result = traced.error();
}

template <class Answer>
TRILACE_FLATTEN_IN_RELEASE Result<Answer> first_hit(World& world, const TriangleFilter* filter,
                                                    const Ray& ray) {
  RayHits hits(RayMode::first, filter);
  Result<Answer> result = Answer();
  if (!trace_ordinary<RayMode::first>(world.fast.whole(), hits, ray))
    trace_unusual(world, hits, ray, result);
  if (result) hits.write_answer(*result);
  return result;
}

TRILACE_FLATTEN_IN_RELEASE Result<bool> any_hit(World& world, const TriangleFilter* filter,
                                                const Ray& ray) {
  RayHits hits(RayMode::any, filter);
  Result<bool> result = false;
  if (!trace_ordinary<RayMode::any>(world.fast.whole(), hits, ray))
    trace_unusual(world, hits, ray, result);
  if (result) *result = hits.has_hit;
  return result;
}

Scratch<std::uint32_t> trace_many(const FastRegion& region, std::span<const Ray> rays,
                                  const RayAnswers& answers, const Context& context) {
  answers.set_to_misses(rays.size());
  ScratchObject<BatchAnswers> batch(context, region.flat, rays, answers, context);
  const Scratch<std::uint32_t> rest = trace_packets(region, rays, answers, *batch, context);
  if (rest.size() < 16) {
    for (const std::uint32_t ray : rest) batch->give_up(ray);
  } else if (answers.are_hit != nullptr) {
    ScratchObject<RayStream<RayMode::any>>(context, region, rays, rest, answers, *batch)->run();
  } else {
    ScratchObject<RayStream<RayMode::first>>(context, region, rays, rest, answers, *batch)->run();
  }
  batch->flush();
  return std::move(batch->given_up);
}

bool trace_mesh_by_mesh(World& world, const TriangleFilter* filter, std::span<const Ray> rays,
                        const RayAnswers& answers, const Context& context) {
  Scratch<RayHits> hits(context);
  hits.reserve(rays.size());
  Scratch<RayProbe> probes(rays.size(), context);
  for (std::size_t i = 0; i < rays.size(); ++i) {
    if (!probes[i].aim(rays[i], world.frame) || !(rays[i].t_min <= rays[i].t_max)) return false;
    hits.emplace_back(answers.mode(), filter).start(rays[i]);
    probes[i].limit = KeyMapping{&world.frame, rays[i].t_min}.limit_for(hits[i]);
  }
  Search loader(world, filter);
  MeshByMeshProbe probe(loader, hits, probes);
  if (!traverse(&world.root, probe)) return false;
  for (std::size_t i = 0; i < rays.size(); ++i) answers.write(i, hits[i]);
  return true;
}

}  // namespace

const RayKernels& ray_kernels() {
  // A small build asks each ray singly, and a pointer here would keep a kernel's code.
  static constexpr RayKernels kernels{first_hit<std::optional<Hit>>,
                                      first_hit<SmallHit>,
                                      any_hit,
                                      trace,
                                      is_small_build ? nullptr : trace_many,
                                      is_small_build ? nullptr : trace_mesh_by_mesh};
  return kernels;
}

}  // namespace trilace::lace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilace::lace {

const RayKernels& choose_ray_kernels() { return TRILACE_DISPATCH(ray_kernels)(); }

}  // namespace trilace::lace
#endif
