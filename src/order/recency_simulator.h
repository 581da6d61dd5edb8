#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "core/scratch.h"
#include "order/cache_simulator.h"
#include "trilace/vertex_cache.h"

namespace trilace {

/// As `CacheSimulator`, for the models in which a hit refreshes a vertex. The clock advances at
/// each index, and the cache holds the vertices that were named at `oldest_` or later.
class RecencySimulator {
 public:
  RecencySimulator(const CacheModel& model, std::size_t vertex_count, const Context& context)
      : model_(model), named_at_(vertex_count, 0, context), is_latest_(context) {}

  using Triangle = std::array<std::uint32_t, 3>;

  void draw(std::uint32_t a, std::uint32_t b, std::uint32_t c) { draw({a, b, c}, {a, b, c}); }

  /// For vertices that were renumbered: `indices` are what the GPU is sent.
  void draw(const Triangle& vertices, const Triangle& indices) {
    const bool has_no_room = model_.batch_triangles != 0 && batch_fill_ == model_.batch_triangles;
    if (has_no_room || overflows(vertices, indices)) start_batch();
    ++batch_fill_;
    for (std::size_t k = 0; k < 3; ++k) {
      if (empties_at(indices[k], std::exchange(last_index_, indices[k]))) oldest_ = clock_;
      use(vertices[k]);
    }
  }

  void start_batch() {
    oldest_ = batch_start_ = clock_;
    batch_fill_ = batch_loads_ = 0;
    is_latest_.clear();
  }

  std::uint64_t loads() const { return loads_; }
  std::uint32_t batch_fill() const { return batch_fill_; }

 private:
  bool misses(std::uint32_t vertex, std::uint64_t clock) const {
    return named_at_[vertex] < oldest_ ||
           (model_.replacement == Replacement::window && clock - named_at_[vertex] > model_.size);
  }

  bool empties_at(std::uint32_t index, std::uint32_t previous) const {
    return model_.compares_16_bits && (index ^ previous) >> 16 != 0;
  }

  bool overflows(const Triangle& vertices, const Triangle& indices) const {
    if (model_.batch_vertices == 0 || batch_loads_ + 3 <= model_.batch_vertices) return false;
    std::uint32_t loads = batch_loads_;
    bool is_emptied = false;
    const std::uint32_t* kept = vertices.data();
    for (std::size_t k = 0; k < 3; ++k) {
      const std::uint32_t* const vertex = &vertices[k];
      if (empties_at(indices[k], k == 0 ? last_index_ : indices[k - 1])) {
        is_emptied = true;
        kept = vertex;
      }
      const bool repeats = std::find(kept, vertex, *vertex) != vertex;
      loads += !repeats && (is_emptied || misses(*vertex, clock_ + k)) ? 1U : 0U;
    }
    return loads > model_.batch_vertices;
  }

  void use(std::uint32_t vertex) {
    const bool is_miss = misses(vertex, clock_);
    loads_ += is_miss ? 1 : 0;
    batch_loads_ += is_miss ? 1 : 0;
    if (model_.replacement == Replacement::lru) {
      is_latest_.push_back(1);
      if (!is_miss) latest(named_at_[vertex]) = 0;
      if (is_miss && batch_loads_ > model_.size) {
        while (latest(oldest_) == 0) ++oldest_;
        ++oldest_;
      }
    }
    named_at_[vertex] = clock_++;
  }

  std::uint8_t& latest(std::uint64_t time) {
    return is_latest_[static_cast<std::size_t>(time - batch_start_)];
  }

  CacheModel model_;
  Scratch<std::uint64_t> named_at_;
  /// For each index of the batch, whether no later one names its vertex.
  Scratch<std::uint8_t> is_latest_;
  std::uint64_t clock_ = 1;
  std::uint64_t oldest_ = 1;
  std::uint64_t batch_start_ = 1;
  std::uint64_t loads_ = 0;
  std::uint32_t last_index_ = 0;
  std::uint32_t batch_loads_ = 0;
  std::uint32_t batch_fill_ = 0;
};

/// Returns `use(simulator)`, with the simulator that the model needs.
template <class Use>
auto with_simulator(const CacheModel& model, std::size_t vertex_count, const Context& context,
                    const Use& use) {
  if (model.replacement == Replacement::fifo) {
    return use(CacheSimulator<true>(model, vertex_count, context));
  }
  return use(RecencySimulator(model, vertex_count, context));
}

}  // namespace trilace
