// trilace_tune TABLE SECONDS MESH...
//
// Improves one table of src/order/tuned_weights.h, and prints it. The method is an evolution
// strategy (Salimans and others, "Evolution Strategies as a Scalable Alternative to Reinforcement
// Learning", 2017): order one piece of one mesh with a random change and with its opposite, and
// step toward the better. Each mesh gets equal time.

#include <fmt/format.h>

#include <cmath>
#include <ctime>
#include <map>
#include <random>

#include "core/local_list.h"
#include "order/pieces.h"
#include "order/plans.h"
#include "order/redundant_triangles.h"
#include "order/strip_writer.h"
#include "samples.h"
#include "suite.h"

namespace trilace::bench {
namespace {

/// What an order costs: powers of its ACMR on three models, or for strips, its ACMR plus a share
/// of its indices per triangle.
struct Objective {
  double fifo = 0;
  double nvidia = 0;
  double amd = 0;
  double index_share = 0;
  /// Else the vertices that batches of this size load.
  std::uint32_t batch_vertices = 0;

  double log_cost(const std::vector<std::uint32_t>& ordered, std::size_t vertex_count) const {
    if (index_share > 0) {
      const std::vector<std::uint32_t> strips = write_strips(ordered);
      const double indices =
          3 * static_cast<double>(strips.size()) / static_cast<double>(ordered.size());
      return std::log(acmr(unstrip(strips), vertex_count, fifo16_model) + (index_share * indices));
    }
    if (batch_vertices > 0) {
      return std::log(acmr(ordered, vertex_count, {batch_vertices, batch_vertices, 0}));
    }
    const auto term = [&](double power, const CacheModel& model) {
      return power == 0 ? 0 : power * std::log(acmr(ordered, vertex_count, model));
    };
    return term(fifo, fifo16_model) + term(nvidia, nvidia_model) + term(amd, amd_model);
  }
};

/// Weights that change together, and by how much.
struct Direction {
  std::vector<int*> weights;
  double spread;
};

using Directions = std::vector<Direction>;

void add_each(Directions& directions, std::span<int> weights, double spread) {
  for (int& weight : weights) directions.push_back({{&weight}, spread});
}

/// Each cell, the old end of the table down to each row, and its columns from each one on.
void add_table(Directions& directions, std::span<ByLive* const> rows, double spread) {
  const auto add_block = [&](std::size_t row_count, std::size_t first_column) {
    Direction& block = directions.emplace_back(Direction{{}, spread});
    for (ByLive* const row : rows.first(row_count)) {
      for (int& weight : std::span(*row).subspan(first_column)) block.weights.push_back(&weight);
    }
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    add_each(directions, *rows[row], spread);
    add_block(row + 1, 0);
  }
  for (std::size_t column = 1; column < live_classes; ++column) {
    for (const std::size_t row_count : {std::size_t{3}, rows.size()}) add_block(row_count, column);
  }
}

Directions directions_of(FanPlan& plan) {
  FanWeights& weights = plan.weights;
  Directions directions{{{&weights.in_last_triangle}, 13}, {{&weights.most_live_to_go_on}, 0.4}};
  std::vector<ByLive*> rows;
  for (ByLive& row : weights.cached) rows.push_back(&row);
  add_table(directions, rows, 8);
  add_each(directions, weights.earlier_row, 13);
  add_each(directions, std::span(weights.row_loads).first(plan.follows_batches ? 4 : 1), 0.4);
  if (plan.follows_batches) {
    directions.insert(directions.end(),
                      {{{&weights.straddles_batch}, 13}, {{&weights.outside_batch}, 13}});
  }
  return directions;
}

Directions directions_of(BeamPlan& plan) {
  BeamWeights& weights = plan.weights;
  const bool makes_strips = plan.goal == BeamGoal::fifo_strips;
  Directions directions{
      {{&weights.miss}, 7}, {{&weights.reload}, 7}, {{&weights.jump}, makes_strips ? 18.0 : 7.0}};
  std::vector rows{&weights.evicted};
  for (ByLive& row : weights.cached) rows.push_back(&row);
  add_table(directions, rows, 4);
  add_each(directions, weights.open_sides, 7);
  if (makes_strips) directions.push_back({{&weights.swap}, 7});
  if (plan.goal == BeamGoal::batched_list) {
    directions.push_back({{&weights.batch_miss}, 7});
    add_each(directions, weights.batch_open, 4);
  }
  if (plan.goal == BeamGoal::batched_list && plan.batch == nvidia_model) {
    directions.push_back({{&weights.amd_miss}, 7});
    add_each(directions, weights.amd_fill, 4);
  }
  return directions;
}

std::string braces(std::span<const int> values) {
  return fmt::format("{{{}}}", fmt::join(values, ", "));
}

std::string braces(const BySlack& table) {
  std::vector<std::string> rows;
  for (const ByLive& row : table) rows.push_back(braces(row));
  return fmt::format("{{{{{}}}}}", fmt::join(rows, ", "));
}

void print(std::string_view name, const FanWeights& w) {
  fmt::print(
      "inline constexpr FanWeights {}{{.cached = {}, .earlier_row = {}, .in_last_triangle = {}, "
      ".straddles_batch = {}, .outside_batch = {}, .most_live_to_go_on = {}, .row_loads = {},}};\n",
      name, braces(w.cached), braces(w.earlier_row), w.in_last_triangle, w.straddles_batch,
      w.outside_batch, w.most_live_to_go_on, braces(w.row_loads));
}

void print(std::string_view name, const BeamWeights& w) {
  fmt::print(
      "inline constexpr BeamWeights {}{{.evicted = {}, .cached = {}, .miss = {}, .reload = {}, "
      ".open_sides = {}, .jump = {}, .swap = {}, .batch_miss = {}, .amd_miss = {}, "
      ".batch_open = {}, .amd_fill = {},}};\n",
      name, braces(w.evicted), braces(w.cached), w.miss, w.reload, braces(w.open_sides), w.jump,
      w.swap, w.batch_miss, w.amd_miss, braces(w.batch_open), braces(w.amd_fill));
}

void search(const TriangleList& list, const FanPlan& plan, std::span<std::uint32_t> ordered) {
  walk_fans(list, plan, ordered, {});
}

void search(const TriangleList& list, BeamPlan plan, std::span<std::uint32_t> ordered) {
  // A wide beam wants the same weights as one that is quick enough to tune.
  plan.width = std::min(plan.width, 24U);
  search_beam(list, plan, ordered, {});
}

struct Run {
  std::string table;
  double seconds;
  /// By mesh.
  std::vector<std::vector<LocalList>> pieces;
};

struct Unknown {
  double value = 0;
  double change = 0;
  double late_sum = 0;
};

template <class Plan>
void tune(Plan plan, const Objective& objective, const Run& run) {
  const Directions directions = directions_of(plan);
  std::map<int*, Unknown> unknowns;
  for (const Direction& direction : directions) {
    for (int* const weight : direction.weights) unknowns[weight].value = *weight;
  }
  const auto log_cost = [&](const TriangleList& list, double sign) {
    for (const auto& [weight, unknown] : unknowns) {
      *weight = static_cast<int>(std::lround(unknown.value + (sign * unknown.change)));
    }
    std::vector<std::uint32_t> ordered(list.indices.size());
    search(list, plan, ordered);
    return objective.log_cost(ordered, list.vertex_count);
  };

  std::mt19937 random(std::random_device{}());
  std::normal_distribution<double> normal;
  double mean_square_gap = 1e-4;
  double late_steps = 0;
  const auto elapsed = [&, start = std::clock()] {
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / run.seconds;
  };
  for (std::size_t step = 0; elapsed() < 1 || late_steps == 0; ++step) {
    const double done = std::min(elapsed(), 1.0);
    for (const Direction& direction : directions) {
      const double change = normal(random) * direction.spread * (1 - (done / 2));
      for (int* const weight : direction.weights) unknowns[weight].change += change;
    }
    const auto& pieces = run.pieces[step % run.pieces.size()];
    const TriangleList list = pieces[random() % pieces.size()].list();
    const double gap = log_cost(list, 1) - log_cost(list, -1);
    mean_square_gap += ((gap * gap) - mean_square_gap) / 100;
    const double pull = std::clamp(gap / std::sqrt(mean_square_gap), -2.0, 2.0);
    const double is_late = done > 0.8 ? 1 : 0;
    late_steps += is_late;
    for (auto& [weight, unknown] : unknowns) {
      unknown.value -= 0.07 * (1 - (0.8 * done)) * pull * std::exchange(unknown.change, 0);
      unknown.late_sum += is_late * unknown.value;
    }
  }
  for (const auto& [weight, unknown] : unknowns) {
    *weight = static_cast<int>(std::lround(unknown.late_sum / late_steps));
  }
  print(run.table, plan.weights);
}

void tune_table(const Run& run) {
  constexpr CacheTarget fifo = CacheTarget::fifo(16);
  // The NVIDIA-like model is where gains come hardest.
  constexpr Objective on_all{.fifo = 0.15, .nvidia = 0.7, .amd = 0.15};
  const std::map<std::string, std::pair<FanPlan, Objective>> fans{
      {"fan_fifo", {list_fan_plan(fifo), {.fifo = 1}}},
      {"fan_gpu", {list_fan_plan(CacheTarget::gpu()), on_all}},
      {"fan_nvidia", {list_fan_plan(CacheTarget::nvidia()), {.nvidia = 1}}},
      {"fan_amd", {list_fan_plan(CacheTarget::amd()), {.amd = 1}}},
      {"fan_strips", {strip_fan_plan({}), {.index_share = 0.25}}}};
  const std::map<std::string, std::pair<BeamPlan, Objective>> beams{
      {"beam_fifo", {list_beam_plan({fifo}), {.fifo = 1}}},
      {"beam_fifo_best", {list_beam_plan({fifo, Effort::best}), {.fifo = 1}}},
      {"beam_gpu", {list_beam_plan({CacheTarget::gpu()}), on_all}},
      {"beam_gpu_best", {list_beam_plan({CacheTarget::gpu(), Effort::best}), on_all}},
      {"beam_nvidia", {list_beam_plan({CacheTarget::nvidia()}), {.nvidia = 1}}},
      {"beam_amd", {list_beam_plan({CacheTarget::amd()}), {.amd = 1}}},
      {"beam_batches", {batch_beam_plan({.vertices = 48}), {.batch_vertices = 48}}},
      {"beam_strips", {strip_beam_plan({}), {.index_share = 0.4}}},
      {"beam_strips_best", {strip_beam_plan({.effort = Effort::best}), {.index_share = 0.6}}}};
  if (const auto fan = fans.find(run.table); fan != fans.end()) {
    return tune(fan->second.first, fan->second.second, run);
  }
  if (const auto beam = beams.find(run.table); beam != beams.end()) {
    return tune(beam->second.first, beam->second.second, run);
  }
  throw std::runtime_error("no table is named " + run.table);
}

std::vector<LocalList> pieces_of(const Sample& sample) {
  constexpr std::size_t piece_triangles = 16000;
  const TriangleList given{sample.indices, sample.positions.size()};
  Scratch<std::uint32_t> storage(Context{});
  const TriangleList list = without(given, find_degenerates(given, {}), storage);
  std::vector<std::uint32_t> ordered(list.indices.size());
  std::vector<LocalList> pieces;
  for (const Piece piece : cut_into_pieces(list, ordered, {}, piece_triangles)) {
    pieces.emplace_back(TriangleList{piece, sample.positions.size()}, Context{});
  }
  return pieces;
}

}  // namespace
}  // namespace trilace::bench

int main(int argc, char** argv) {
  using namespace trilace::bench;
  try {
    if (argc < 4) throw std::runtime_error("usage: trilace_tune TABLE SECONDS MESH...");
    Run run{argv[1], std::stod(argv[2]), {}};
    const std::vector<std::filesystem::path> paths(argv + 3, argv + argc);
    for (const Sample& sample : load_samples(paths)) run.pieces.push_back(pieces_of(sample));
    tune_table(run);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tune: %s\n", error.what());
    return 1;
  }
}
