// Builds the fast tier where queries have come to pay for it, by the ski-rental rule: once they
// have lost as much time without it as building it takes. From then on they spend about as long on
// short steps of building as on searching.

#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>

#include "trilace/lace.h"

namespace trilace::lace {

class RegionBuilder;

/// Rough nanoseconds: what a query would save in the fast tier, and what that tier costs.
struct Work {
  static constexpr std::uint64_t mesh = 60;
  static constexpr std::uint64_t cell = 60;
  static constexpr std::uint64_t leaf = 25;
  static constexpr std::uint64_t nearest_on_triangle = 40;
  static constexpr std::uint64_t building_a_triangle = 600;
  static constexpr std::uint64_t building_a_step = 300'000;
};

class Adaptation {
 public:
  Adaptation(World& world, bool is_on);
  ~Adaptation();

  bool is_on() const { return is_on_.load(std::memory_order_relaxed); }
  /// Drops what the steps have built so far, which frees its share of the budget, and takes none
  /// while `build` runs.
  void make_way_for(const std::function<void()>& build);

  /// After a query of the compact tier. It may take a step.
  void charge(const Position& where, std::uint64_t work);
  /// All that this thread has charged to any file, modulo 2^64.
  static std::uint64_t work_of_this_thread();
  /// Before a batch that is expected to do this work. It builds the whole tier if that pays.
  void anticipate(double work, const Context& context);

 private:
  /// A node of a k-d tree. Only a world that is too large to build at once has more than one.
  struct Zone {
    Zone(const Box& own, std::uint64_t estimate, unsigned own_depth)
        : box(own), triangles(estimate), depth(own_depth) {}

    const Box box;
    /// An estimate.
    const std::uint64_t triangles;
    const unsigned depth;
    std::atomic<std::uint64_t> work = 0;
    std::atomic<bool> is_done = false;
    /// They are set before `is_done` is.
    std::array<Zone*, 2> halves = {};
  };

  class TryLock;

  void take_step(Zone& zone);
  void finish(Zone& zone, std::uint64_t triangles_to_split);

  World& world_;
  std::atomic<bool> is_on_;
  Zone root_;
  /// Guards what follows. No query waits for it.
  std::atomic<bool> is_taken_ = false;
  std::deque<Zone> zones_;
  Zone* growing_ = nullptr;
  /// Shared, so that only what makes one needs its destructor.
  std::shared_ptr<RegionBuilder> builder_;
};

Result<Preloaded> preload(const Lace& lace, const Box& box, const Context& context);

}  // namespace trilace::lace
