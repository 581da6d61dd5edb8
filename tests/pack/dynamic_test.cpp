#include <cmath>
#include <map>
#include <thread>

#include "pack/collision/plain_capsules.h"
#include "pack/dynamic/aabb_tree.h"
#include "pack/scenes.h"
#include "support/contexts.h"
#include "trilace/dynamic_world.h"
#include "trilace/thread_pool.h"

namespace trilace::test {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

Transform shift(const Vector& by) { return {Transform::unit_axes, by}; }

Transform any_placement(Dice& dice) {
  if (dice.below(8) == 0) return shift(dice.vector(3));
  const auto [x, y, z] = dice.vector(1);
  const double scale = dice.between(0.3, 2);
  return Transform::of_parts(dice.vector(3), {x, y, z, dice.between(-1, 1)}, {scale, scale, scale});
}

/// A world that changes at random, beside a plain list of what it should hold.
class ChangingWorld {
 public:
  struct Entry {
    std::size_t shape;
    Transform transform;
    InstanceOptions options;
  };

  explicit ChangingWorld(unsigned seed) : dice(seed) {
    for (const Lace& shape : shapes) triangles_.push_back(unpacked_triangles(shape));
    for (int i = 0; i < 8; ++i) add();
  }

  void add() {
    const Entry entry{dice.below(shapes.size()), any_placement(dice), {1 + dice.below(3), true}};
    entries[value_of(world.add(shapes[entry.shape], entry.transform, entry.options))] = entry;
  }

  void change() {
    auto& [id, entry] = *std::next(entries.begin(), dice.below(entries.size()));
    const std::uint32_t kind = dice.below(5);
    if (kind == 0) {
      value_of(world.remove(id));
      entries.erase(InstanceId{id});
      add();
    } else if (kind == 1) {
      value_of(world.set_enabled(id, entry.options.is_enabled = dice.below(3) != 0));
    } else if (kind == 2) {
      value_of(world.set_layers(id, entry.options.layers = 1 + dice.below(3)));
    } else {
      value_of(world.move(id, entry.transform = any_placement(dice)));
    }
    filter = {1 + dice.below(3), std::next(entries.begin(), dice.below(entries.size()))->first};
  }

  bool sees(InstanceId id) const {
    const InstanceOptions& options = entries.at(id).options;
    return options.is_enabled && (options.layers & filter.layers) != 0 && id != filter.ignore;
  }

  /// Those that the filter sees, in the world, each with its instance as its mesh.
  std::vector<PlacedTriangle> triangles() const {
    std::vector<PlacedTriangle> all;
    for (const auto& [id, entry] : entries) {
      if (!sees(id)) continue;
      for (PlacedTriangle triangle : triangles_[entry.shape]) {
        triangle.id.mesh = id;
        for (Position& corner : triangle.corners) corner = entry.transform.point(corner);
        all.push_back(triangle);
      }
    }
    return all;
  }

  Dice dice;
  const std::array<Lace, 2> shapes{opened(pack(lumpy_ball(3))), opened(pack(lumpy_ball(4, {1})))};
  DynamicWorld world;
  std::map<InstanceId, Entry> entries;
  InstanceFilter filter;

 private:
  std::vector<std::vector<PlacedTriangle>> triangles_;
};

template <class Found>
TriangleId placed_id(const InWorld<Found>& found) {
  return {found.instance, found.triangle, found.material};
}

template <class Found>
std::vector<TriangleId> placed_ids(const std::vector<InWorld<Found>>& list) {
  std::vector<TriangleId> ids;
  std::ranges::transform(list, std::back_inserter(ids), placed_id<Found>);
  return ids;
}

double gap_to(std::span<const PlacedTriangle> triangles, const Position& point) {
  long double least = endless;
  for (const PlacedTriangle& each : triangles) least = std::min(least, plain_distance(each, point));
  return static_cast<double>(least);
}

TEST(DynamicWorld, CastsRaysAsBruteForceDoes) {
  ChangingWorld scene(1);
  std::size_t found = 0;
  for (int step = 0; step < 150 && !HasFailure(); ++step) {
    scene.change();
    Ray ray{scene.dice.vector(4), scene.dice.vector(1), -scene.dice.between(0, 9)};
    if (step % 3 == 0) ray.direction[scene.dice.below(3)] = 0;
    if (step % 4 == 0) ray.t_max = scene.dice.between(0, 3);
    std::vector<PlainHit> plain = plain_hits(scene.triangles(), ray);
    std::erase_if(plain, [&](const PlainHit& hit) {
      return hit.margin < 0 || hit.t < ray.t_min || hit.t > ray.t_max;
    });
    const auto hits = value_of(scene.world.all_hits(ray, scene.filter));
    ASSERT_EQ(hits.size(), plain.size());
    for (std::size_t i = 0; i < hits.size(); ++i) {
      EXPECT_EQ(placed_id(hits[i]), plain[i].id);
      const Position point = along(ray.origin, ray.direction, static_cast<double>(plain[i].t));
      for (std::size_t k = 0; k < 3; ++k) EXPECT_NEAR(hits[i].point[k], point[k], 1e-9);
    }
    EXPECT_EQ(value_of(scene.world.first_hit(ray, scene.filter)),
              hits.empty() ? std::nullopt : std::optional(hits[0]));
    EXPECT_EQ(value_of(scene.world.any_hit(ray, scene.filter)), !hits.empty());
    found += hits.size();
  }
  EXPECT_GT(found, 50);
}

TEST(DynamicWorld, FindsWhatIsNearAsBruteForceDoes) {
  ChangingWorld scene(2);
  std::size_t found = 0;
  for (int step = 0; step < 60 && !HasFailure(); ++step) {
    scene.change();
    const std::vector<PlacedTriangle> triangles = scene.triangles();
    const Sphere sphere{scene.dice.vector(3), scene.dice.between(0.5, 2)};
    Box box{sphere.center, along(sphere.center, {1, 2, 1}, sphere.radius)};
    if (step % 5 == 0) box.min[1] = -endless;
    std::vector<TriangleId> in_sphere;
    std::vector<TriangleId> in_box;
    for (const PlacedTriangle& triangle : triangles) {
      if (plain_distance(triangle, sphere.center) <= sphere.radius)
        in_sphere.push_back(triangle.id);
      if (plain_overlap(triangle, box)) in_box.push_back(triangle.id);
    }
    EXPECT_EQ(placed_ids(value_of(scene.world.overlapping(sphere, scene.filter))), in_sphere);
    EXPECT_EQ(placed_ids(value_of(scene.world.overlapping(box, scene.filter))), in_box);
    const Capsule ball{sphere.center, sphere.center, sphere.radius};
    EXPECT_EQ(placed_ids(value_of(scene.world.contacts(ball, scene.filter))), in_sphere);

    const auto nearest = value_of(scene.world.nearest(sphere.center, sphere.radius, scene.filter));
    ASSERT_EQ(nearest.has_value(), !in_sphere.empty());
    if (!nearest) continue;
    EXPECT_NEAR(nearest->distance, gap_to(triangles, sphere.center), 1e-9);
    const auto own = std::ranges::find(triangles, placed_id(*nearest), &PlacedTriangle::id);
    EXPECT_LT(plain_distance(*own, nearest->point), 1e-9);
    found += std::min(in_sphere.size(), in_box.size());
  }
  EXPECT_GT(found, 50);
}

TEST(DynamicWorld, SweepsAsSmallStepsDo) {
  ChangingWorld scene(3);
  std::size_t hits = 0;
  for (int step = 0; step < 20 && !HasFailure(); ++step) {
    scene.change();
    const std::vector<PlacedTriangle> triangles = scene.triangles();
    for (int i = 0; i < 6; ++i) {
      const Position from = scene.dice.vector(4);
      const Sweep sweep{{from, from, scene.dice.between(0.1, 0.6)},
                        along(scene.dice.vector(2), from, -1)};
      const auto hit = value_of(scene.world.sweep(sweep, scene.filter));
      const auto gap_at = [&](double t) {
        return gap_to(triangles, along(from, sweep.motion, t)) - sweep.capsule.radius;
      };
      if (gap_at(0) <= 0) continue;
      // Conservative advancement: no step is longer than the gap.
      const double speed = std::hypot(sweep.motion[0], sweep.motion[1], sweep.motion[2]);
      double t = 0;
      for (double gap = gap_at(0); t <= 1 && gap > 1e-3; gap = gap_at(t)) t += gap / speed;
      if (!hit) {
        for (; t <= 1; t += 0.02) EXPECT_GT(gap_at(t), 0);
        continue;
      }
      ++hits;
      EXPECT_LE(t, hit->t + 1e-6);
      EXPECT_FALSE(hit->starts_in_contact);
      EXPECT_NEAR(gap_at(hit->t), 0, 1e-6);
      for (; t < hit->t; t += 0.02) EXPECT_GT(gap_at(t), -1e-6);
      const Position center = along(hit->point, hit->normal, sweep.capsule.radius);
      for (std::size_t k = 0; k < 3; ++k)
        EXPECT_NEAR(center[k], along(from, sweep.motion, hit->t)[k], 1e-6);
    }
  }
  EXPECT_GT(hits, 15);
}

TEST(DynamicWorld, KnowsWhatIsInsideAsCrossingsDo) {
  ChangingWorld scene(4);
  std::size_t inside = 0;
  for (int step = 0; step < 100 && !HasFailure(); ++step) {
    scene.change();
    const Transform& near = std::next(scene.entries.begin(), step % 8)->second.transform;
    const Position point = near.point(scene.dice.vector(1));
    std::map<InstanceId, int> crossings;
    for (const PlainHit& hit : plain_hits(scene.triangles(), {point, {0.3, 0.5, 0.7}}))
      crossings[hit.id.mesh] += hit.t > 0 && hit.margin > 0 ? 1 : 0;
    std::erase_if(crossings, [](const auto& entry) { return entry.second % 2 == 0; });
    EXPECT_NEAR(std::abs(value_of(scene.world.winding_number(point, scene.filter))),
                static_cast<double>(crossings.size()), 0.1);
    EXPECT_EQ(value_of(scene.world.containing(point, scene.filter)),
              crossings.empty() ? std::nullopt : std::optional(crossings.begin()->first));
    if (const auto nearest = value_of(scene.world.signed_nearest(point, endless, scene.filter))) {
      EXPECT_EQ(nearest->distance < 0, !crossings.empty());
    }
    inside += crossings.size();
  }
  EXPECT_GT(inside, 10);
}

Lace unit_square() {
  const std::array<std::uint32_t, 6> indices{0, 1, 2, 0, 2, 3};
  const std::vector<Position> corners{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
  return opened(pack(indices, corners));
}

TEST(DynamicWorld, FreesACapsuleFromACornerOfTwoInstances) {
  DynamicWorld world;
  value_of(world.add(unit_square()));
  const InstanceId wall = value_of(world.add(unit_square(), {{{{0, 2, 0}, {0, 0, 2}, {2, 0, 0}}}}));
  const auto move = value_of(world.penetration({{0.1, 0.4, 0.15}, {0.1, 0.6, 0.15}, 0.25}));
  ASSERT_TRUE(move);
  EXPECT_EQ(move->instance, wall);
  const Vector by = along({}, move->direction, move->depth);
  EXPECT_NEAR(by[0], 0.15, 1e-6);
  EXPECT_NEAR(by[2], 0.1, 1e-6);
  EXPECT_FALSE(value_of(world.penetration(
      {along({0.1, 0.4, 0.15}, by, 1.001), along({0.1, 0.6, 0.15}, by, 1.001), 0.25})));
}

TEST(DynamicWorld, CatchesOnNoSeamOfAFloorOfTiles) {
  DynamicWorld world;
  const Lace tile = unit_square();
  for (int i = 0; i < 16; ++i) {
    const Vector corner{std::floor(i / 4.0), static_cast<double>(i % 4), 0};
    const Transform turned{{{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}}, along(corner, {1, 0, 0}, 1)};
    value_of(world.add(tile, i % 3 == 0 ? turned : shift(corner)));
  }
  Dice dice(5);
  for (int i = 0; i < 100; ++i) {
    const Position from{dice.between(1, 2), dice.between(1, 2), 1};
    const auto lands = value_of(world.sweep({{from, from, 0.3}, {1, dice.between(0, 1), -1}}));
    ASSERT_TRUE(lands);
    EXPECT_NEAR(lands->normal[2], 1, 1e-12);
    const Position over{from[0], from[1], 0.3 + 1e-6};
    EXPECT_FALSE(value_of(world.sweep({{over, over, 0.3}, {1.5, dice.between(0, 1), 0}})));
    const Position sunk{from[0], from[1], 0.25};
    EXPECT_FALSE(value_of(world.sweep({{sunk, sunk, 0.3}, {1.5, dice.between(0, 1), 0}})));
    const auto move = value_of(world.penetration({sunk, sunk, 0.3}));
    ASSERT_TRUE(move);
    EXPECT_NEAR(move->direction[2], 1, 1e-6);
  }
}

TEST(DynamicWorld, GivesTiesToTheLowestInstanceAndKeepsTheIdentityExact) {
  const Lace ball = opened(pack(lumpy_ball(4)));
  DynamicWorld world;
  for (int i = 0; i < 9; ++i) value_of(world.add(ball));
  Dice dice(6);
  for (InstanceId lowest = 0; lowest < 9; ++lowest) {
    value_of(world.move(lowest, {}));
    const Position from = along({3, 0, 0}, dice.vector(0.3), 1);
    const Ray ray{from, {-3, 0, 0}};
    const Sweep sweep{{from, along(from, {0, 1, 0}, 0.2), 0.1}, ray.direction};
    EXPECT_EQ(value_of(world.first_hit(ray)),
              (InWorld<Hit>{value_of(ball.first_hit(ray)).value(), lowest}));
    EXPECT_EQ(value_of(world.nearest(from)),
              (InWorld<NearestPoint>{value_of(ball.nearest(from)).value(), lowest}));
    EXPECT_EQ(value_of(world.sweep(sweep)),
              (InWorld<SweepHit>{value_of(ball.sweep(sweep)).value(), lowest}));
    value_of(world.remove(lowest));
  }
  EXPECT_EQ(world.size(), 0);
  EXPECT_FALSE(value_of(world.nearest({})));
}

TEST(DynamicWorld, SaysWhatIsWrongAndChangesNothing) {
  DynamicWorld world;
  const Transform far = shift({5e6, 0, 0});
  const InstanceId id = value_of(world.add(unit_square(), far));
  const auto message_of = [](const auto& result) { return result ? "" : result.error().message; };
  for (const auto& [scale, cause] : std::vector<std::pair<Vector, std::string>>{
           {{1, 2, 1}, "alike"}, {{-1, 1, 1}, "mirror"}, {{}, "1e-30"}, {{NAN, 1, 1}, "finite"}}) {
    const Transform wrong = Transform::of_parts({}, {0, 0, 0, 1}, scale);
    EXPECT_NE(message_of(world.move(id, wrong)).find(cause), std::string::npos);
    EXPECT_FALSE(world.add(unit_square(), wrong));
  }
  EXPECT_EQ(value_of(world.transform(id)), far);
  EXPECT_EQ(message_of(world.remove(7)), "the world has no instance 7");
  EXPECT_EQ(world.size(), 1);

  // None of these comes near the instance.
  EXPECT_FALSE(world.nearest({}, -1));
  EXPECT_EQ(message_of(world.nearest({NAN, 0, 0})), "the point must be finite");
  EXPECT_FALSE(world.overlapping(Box{{1, 1, 1}, {}}));
  EXPECT_FALSE(world.sweep({{{}, {}, -1}, {}}));
  EXPECT_FALSE(world.contacts({{NAN, 0, 0}, {}, 1}));
  EXPECT_FALSE(world.contains({NAN, 0, 0}));
  std::vector<Ray> rays(3, {{5e6 + 0.5, 0.25, 0}, {}});
  std::vector<std::uint8_t> are_hit(3, 1);
  value_of(world.any_hit(rays, are_hit));
  EXPECT_EQ(are_hit, std::vector<std::uint8_t>(3, 0));
  rays[1].t_max = NAN;
  EXPECT_EQ(message_of(world.any_hit(rays, are_hit)), "ray 1: a limit of the ray is not a number");
}

TEST(DynamicAabbTree, StaysShallowInAnyOrderOfInsertion) {
  constexpr std::uint32_t count = 2000;
  const std::array<Box (*)(double), 4> orders{
      [](double i) { return Box{{i, 0, 0}, {i + 1, 1, 1}}; },
      [](double i) { return Box{{}, along({}, {1, 1, 1}, std::pow(1.1, i))}; },
      [](double i) { return Box{{}, along({}, {1, 1, 1}, count - i)}; },
      [](double /*i*/) { return Box{{}, {1, 1, 1}}; }};
  for (const auto box_of : orders) {
    lace::AabbTree tree;
    std::vector<std::uint32_t> leaves(count);
    for (std::uint32_t i = 0; i < count; ++i) leaves[i] = tree.insert(box_of(i), 1, i);
    EXPECT_LT(tree.height(), 45);
    for (std::uint32_t i = 0; i < count; ++i) {
      if (i % 50 != 0) tree.remove(leaves[i]);
    }
    EXPECT_LT(tree.height(), 20);
  }
}

TEST(ThreadsOfAWorld, QueryASnapshotWhileTheOriginalChanges) {
  ChangingWorld scene(7);
  // Its own files stay cold.
  const ChangingWorld twin(7);
  std::vector<Ray> rays(200);
  std::vector<std::optional<InWorld<Hit>>> expected;
  for (Ray& ray : rays) {
    ray = {scene.dice.vector(3), scene.dice.vector(1)};
    expected.push_back(value_of(twin.world.first_hit(ray)));
  }
  const DynamicWorld snapshot = scene.world;
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t i = 0; i < rays.size(); ++i)
        EXPECT_EQ(value_of(snapshot.first_hit(rays[i])), expected[i]);
    });
  }
  for (const Ray& ray : rays) {
    scene.change();
    value_of(scene.world.nearest(ray.origin));
  }
  ThreadPool pool(3);
  CountingProgress progress;
  std::vector<std::optional<InWorld<Hit>>> hits(rays.size());
  value_of(snapshot.first_hit(rays, hits, {}, {.executor = &pool, .progress = &progress}));
  EXPECT_EQ(hits, expected);
  EXPECT_EQ(progress.done(), rays.size());
}

}  // namespace
}  // namespace trilace::test
