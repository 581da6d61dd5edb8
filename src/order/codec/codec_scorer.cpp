#include "order/codec/codec_scorer.h"

#include <limits>

namespace trilace {
namespace {

constexpr int follower_bits = 13;

std::array<std::size_t, 2> follower_places(std::uint64_t codes) {
  const auto place = [](std::uint64_t context) {
    return static_cast<std::size_t>((context * 0x9E3779B97F4A7C15) >> (64 - follower_bits));
  };
  return {place(codes % (1 << 24)), place(~codes)};
}

}  // namespace

CodecScorer::CodecScorer(const TriangleList& list, const VertexValues& values,
                         const CornerLists& corners, const CodecPlan& plan, const Context& context)
    : list_(list),
      values_(values),
      weights_(plan.weights),
      stride_(plan.width),
      follows_batches_(plan.follows_batches),
      twins_(find_twins(list, corners, context)),
      credits_(list.vertex_count, context),
      followers_(1 << follower_bits, 0xFF, context) {
  Scratch<int> edge_bits(4 * std::size_t{list.size()}, context);
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    for (std::uint32_t k = 0; k < 3; ++k) {
      edge_bits[corner_of(t, k)] = values.delta_bits(list[t][k], list[t][next_side(k)]);
    }
  }
  for (std::uint32_t id = 0; id < list.vertex_count; ++id) {
    int least = std::numeric_limits<int>::max();
    std::int64_t total = 0;
    for (const Corner corner : corners[id]) {
      least = std::min({least, edge_bits[corner], edge_bits[previous_corner(corner)]});
      total += edge_bits[corner] + edge_bits[previous_corner(corner)];
    }
    const auto mean = static_cast<int>(total / (2 * std::ssize(corners[id])));
    credits_[id] =
        weights_.new_vertex - (((weights_.least_edge * least) + (weights_.mean_edge * mean)) >> 6);
  }
  for (std::uint32_t age = 0; age < open_costs_.size(); ++age) {
    const auto row = std::ranges::upper_bound(age_steps, age) - age_steps.begin();
    for (std::size_t live = 0; live <= live_classes; ++live) {
      open_costs_[age][live] = by_live(weights_.open[static_cast<std::size_t>(row)], live);
    }
  }
  for (std::size_t fill = 0; fill <= batch_size; ++fill) {
    batch_costs_[fill] = {interpolate(weights_.batch_open, fill, batch_size),
                          interpolate(weights_.batch_fill, fill, batch_size)};
  }
}

void CodecScorer::take(CodecState& state, CodecStep step, bool is_best) {
  constexpr std::uint32_t fifo_size = CodecState::fifo_size;
  CodecState::Cursor& cursor = state.cursor;
  const std::array<std::uint32_t, 3> ids = vertices_from(step.corner);
  const bool is_apart = step.edge_age == CodecStep::no_edge;
  if (follows_batches_) {
    const Batch batch = batch_with(state, ids);
    cursor.batch += batch.is_fresh ? 1 : 0;
    cursor.batch_loads = batch.loads;
    cursor.batch_triangles = batch.triangles;
    cursor.batch_open = batch.open;
  }

  // The codec looks all three up before it loads any.
  std::array<std::uint32_t, 3> codes = {};
  for (std::size_t k = 0; k < 3; ++k) {
    CodecVertex& own = vertex(state, ids[k]);
    codes[k] = code_of(cursor, own, is_apart, k);
    own.batch = cursor.batch;
    --own.live;
  }
  for (std::size_t k = is_apart ? 0 : 2; k < 3; ++k) {
    if (is_recent(codes[k])) continue;
    CodecVertex& own = vertex(state, ids[k]);
    if (codes[k] == new_code) {
      own.number = cursor.next++;
      cursor.previous = {ids[k], cursor.previous[0], cursor.previous[1]};
    } else {
      cursor.last = own.number;
    }
    cursor.loaded[cursor.clock % fifo_size] = ids[k];
    own.loaded_at = ++cursor.clock;
  }
  const auto code = static_cast<std::uint8_t>((16 * step.edge_age) | codes[2]);
  for (const std::size_t place : follower_places(cursor.codes)) {
    if (is_best) followers_[place] = code;
  }
  cursor.codes = (cursor.codes << 8) | code;
  const auto [short_place, long_place] = follower_places(cursor.codes);
  cursor.predictions = {followers_[short_place], followers_[long_place]};
  is_done(state, triangle_of(step.corner)) = 1;

  if (is_apart) cursor.edges[cursor.edge_clock++ % fifo_size] = twins_[step.corner];
  cursor.edges[cursor.edge_clock++ % fifo_size] = twins_[next_corner(step.corner)];
  cursor.edges[cursor.edge_clock++ % fifo_size] = twins_[previous_corner(step.corner)];

  cursor.aging = 0;
  for (const std::uint32_t age : age_steps) {
    const CodecVertex& own = vertex(state, state.loaded(age - 1));
    // A vertex that was loaded again counts only at its later place.
    const std::uint32_t live = own.loaded_at == cursor.clock - age + 1 ? own.live : 0;
    cursor.aging += open_cost(age, live) - open_cost(age - 1, live);
  }
}

}  // namespace trilace
