#include "pack/fast/adaptation.h"

#include "core/try.h"
#include "core/vector_math.h"
#include "pack/boxes.h"
#include "pack/fast/region_builder.h"

namespace trilace::lace {
namespace {

/// Freeing the scratch memory of more would stall a query.
constexpr std::uint64_t most_zone_triangles = 2'000'000;
constexpr unsigned most_zone_depth = 24;
/// The cells that queries are in need the rest.
constexpr RegionBuilder::Limits unasked{.budget_share = 0.9, .counts_scratch = true};

/// With the builder's scratch memory, where most triangles pair into quads.
constexpr std::uint64_t least_bytes_a_triangle = 192;

thread_local std::uint64_t thread_work = 0;

/// Many instances of little geometry are not flattened, and cost little.
std::uint64_t estimate_triangles(const World& world) {
  return std::min<std::uint64_t>(world.root.link.triangles, (2 * world.file.size()) + 1'000'000);
}

std::uint64_t price_of(std::uint64_t triangles) {
  return (triangles * Work::building_a_triangle) + (4 * Work::building_a_step);
}

/// Tells a job whether to stop, but counts nothing.
class Cancellation final : public Progress {
 public:
  explicit Cancellation(const Context& context) : context_(context) {}
  bool advance(std::size_t /*count*/) override { return context_.advance(0); }

 private:
  const Context& context_;
};

}  // namespace

class Adaptation::TryLock {
 public:
  explicit TryLock(Adaptation& adaptation)
      : is_held(!adaptation.is_taken_.exchange(true, std::memory_order_acquire)), of_(adaptation) {}
  TryLock(const TryLock&) = delete;
  TryLock& operator=(const TryLock&) = delete;
  ~TryLock() {
    if (!is_held) return;
    if (!of_.is_on()) of_.builder_.reset();
    of_.is_taken_.store(false, std::memory_order_release);
  }

  const bool is_held;

 private:
  Adaptation& of_;
};

Adaptation::Adaptation(World& world, bool is_on)
    : world_(world), root_(world.bounds, estimate_triangles(world), 0) {
  // A region is never dropped, so under a budget a part would take the room of the rest for good.
  const bool may_fit =
      !world.cache.has_budget() || root_.triangles < world.cache.budget() / least_bytes_a_triangle;
  is_on_ = is_on && may_fit && root_.triangles > 0;
}

Adaptation::~Adaptation() = default;

void Adaptation::make_way_for(const std::function<void()>& build) {
  {
    const TryLock lock(*this);
    if (lock.is_held) builder_.reset();
    build();
  }
  if (world_.fast.whole() != nullptr) is_on_ = false;
  // Frees a builder that another thread has started meanwhile.
  const TryLock lock(*this);
}

std::uint64_t Adaptation::work_of_this_thread() { return thread_work; }

void Adaptation::charge(const Position& where, std::uint64_t work) {
  thread_work += work;
  Zone* zone = &root_;
  while (zone->is_done.load(std::memory_order_acquire)) {
    if (zone->halves[0] == nullptr) return;
    const Position& high = zone->halves[0]->box.max;
    const bool is_first = where[0] <= high[0] && where[1] <= high[1] && where[2] <= high[2];
    zone = zone->halves[is_first ? 0 : 1];
  }
  const std::uint64_t before = zone->work.fetch_add(work, std::memory_order_relaxed);
  const std::uint64_t price = price_of(zone->triangles > most_zone_triangles ? 0 : zone->triangles);
  if (before + work >= price &&
      (before + work) / Work::building_a_step != before / Work::building_a_step)
    take_step(*zone);
}

void Adaptation::take_step(Zone& zone) {
  const TryLock lock(*this);
  if (!lock.is_held || !is_on() || zone.is_done) return;
  if (zone.triangles > most_zone_triangles) return finish(zone, zone.triangles);
  if (builder_ == nullptr) {
    RegionBuilder::Limits limits = unasked;
    limits.triangles = 2 * most_zone_triangles;
    growing_ = &zone;
    builder_ = std::make_shared<RegionBuilder>(world_, zone.box, limits,
                                               Pace{{.memory = world_.memory()}, true});
  }
  // If the step throws, the builder goes.
  std::shared_ptr<RegionBuilder> builder = std::move(builder_);
  if (builder->take_step()) {
    builder_ = std::move(builder);
    return;
  }
  // After damage too: the queries that meet it say so.
  finish(*growing_,
         builder->outcome == RegionBuilder::Outcome::too_many_triangles ? builder->triangles : 0);
}

void Adaptation::finish(Zone& zone, std::uint64_t triangles_to_split) {
  if (triangles_to_split > 0 && zone.depth < most_zone_depth) {
    const Vector sides = difference(zone.box.max, zone.box.min);
    const auto axis = static_cast<std::size_t>(std::ranges::max_element(sides) - sides.begin());
    std::array boxes{zone.box, zone.box};
    boxes[0].max[axis] = boxes[1].min[axis] = zone.box.min[axis] + (sides[axis] / 2);
    for (std::size_t i = 0; i < 2; ++i)
      zone.halves[i] = &zones_.emplace_back(boxes[i], triangles_to_split / 2, zone.depth + 1);
  } else if (&zone == &root_) {
    is_on_ = false;
  }
  zone.is_done.store(true, std::memory_order_release);
}

void Adaptation::anticipate(double work, const Context& context) {
  if (work < static_cast<double>(price_of(root_.triangles))) return;
  const TryLock lock(*this);
  if (!lock.is_held || !is_on() || root_.triangles > most_region_triangles) return;
  builder_.reset();
  Cancellation cancellation(context);
  RegionBuilder builder(world_, world_.bounds, unasked,
                        {{context.executor, context.memory, &cancellation}});
  while (builder.take_step()) continue;
  if (context.advance(0)) is_on_ = false;
}

Result<Preloaded> preload(const Lace& lace, const Box& box, const Context& context) {
  World& world = world_of(lace);
  TRILACE_CHECK(check_corners(box, "a box"));
  const bool is_whole = common_part(box, world.bounds) == world.bounds;
  if (is_whole ? world.fast.whole() != nullptr : world.fast.covers(box, world.fast.latest()))
    return Preloaded{};
  // Meshes that are not packed have no other tier.
  RegionBuilder builder(world, box, {.budget_share = world.assembly ? 0.0 : 1.0}, {context});
  world.adaptation.make_way_for([&builder] {
    while (builder.take_step()) continue;
  });
  if (builder.outcome == RegionBuilder::Outcome::failed) return builder.error;
  return Preloaded{builder.outcome == RegionBuilder::Outcome::built};
}

}  // namespace trilace::lace
