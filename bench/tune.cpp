// trilace_tune TABLE SECONDS MESH...
//
// Improves one table of src/order/search/tuned_weights.h, and prints it. The method is an evolution
// strategy (Salimans and others, "Evolution Strategies as a Scalable Alternative to Reinforcement
// Learning", 2017): order one partition of one mesh with a random change and with its opposite, and
// step toward the better. Each mesh gets equal time.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <ctime>
#include <map>
#include <random>
#include <variant>

#include "coded_size.h"
#include "core/local_list.h"
#include "core/vertices.h"
#include "order/codec/codec_beam.h"
#include "order/codec/repeated_components.h"
#include "order/partitions.h"
#include "order/plans.h"
#include "order/redundant_triangles.h"
#include "order/strip_writer.h"
#include "samples.h"
#include "suite.h"
#include "trilace/mesh_file.h"

namespace trilace::bench {
namespace {

/// Some of a mesh's triangles, with vertices of their own.
struct Piece {
  std::vector<std::uint32_t> indices;
  CodedValues coded;

  TriangleList list() const { return {indices, coded.values.size() / coded.components}; }
};

/// What an order costs: powers of its ACMR on the models, and for strips, a share
/// of its indices per triangle.
struct Objective {
  double fifo = 0;
  double nvidia = 0;
  double amd = 0;
  double nvidia_measured = 0;
  double amd_measured = 0;
  double index_share = 0;
  /// Else the vertices that batches of this size load.
  std::uint32_t batch_vertices = 0;

  /// The power of its size in the meshopt codec, after gzip.
  double bytes = 0;

  double log_cost(const std::vector<std::uint32_t>& ordered, const Piece& piece) const {
    const std::size_t vertex_count = piece.list().vertex_count;
    if (index_share > 0) {
      const std::vector<std::uint32_t> strips = write_strips(ordered);
      const double indices =
          3 * static_cast<double>(strips.size()) / static_cast<double>(ordered.size());
      return std::log(std::exp(log_acmr(unstrip(strips), vertex_count)) + (index_share * indices));
    }
    if (batch_vertices > 0) {
      return std::log(acmr(ordered, vertex_count, {batch_vertices, batch_vertices, 0}));
    }
    return log_acmr(ordered, vertex_count) +
           (bytes == 0 ? 0 : bytes * std::log(gzipped_size(ordered, piece.coded)));
  }

  double log_acmr(const std::vector<std::uint32_t>& list, std::size_t vertex_count) const {
    const auto term = [&](double power, const CacheModel& model) {
      return power == 0 ? 0 : power * std::log(acmr(list, vertex_count, model));
    };
    return term(fifo, fifo16_model) + term(nvidia, nvidia_model) + term(amd, amd_model) +
           term(nvidia_measured, nvidia_measured_model) + term(amd_measured, amd_measured_model);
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
void add_table(Directions& directions, std::span<ByLive> table, double spread,
               ByLive* oldest = nullptr) {
  std::vector<ByLive*> rows;
  if (oldest != nullptr) rows.push_back(oldest);
  for (ByLive& row : table) rows.push_back(&row);
  const auto add_block = [&](std::size_t row_count, std::size_t first_column) {
    Direction& block = directions.emplace_back(Direction{{}, spread});
    for (ByLive* const row : std::span(rows).first(row_count)) {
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
  // The limits on going on stay as they are, since they buy time.
  Directions directions{{{&weights.start_goes_on}, 30}};
  add_table(directions, weights.cached, 12);
  for (ByLive* const row :
       {&weights.earlier_row, &weights.in_last_triangle, &weights.start, &weights.start_uncached}) {
    add_each(directions, *row, 22);
  }
  add_each(directions, std::span(weights.row_loads).first(plan.follows_batches ? 4 : 1), 0.4);
  if (plan.follows_batches) {
    add_each(directions, weights.end, 22);
    for (auto* const pair :
         {&weights.end_in_last_triangle, &weights.end_outside_batch, &weights.end_uncached}) {
      add_each(directions, *pair, 22);
    }
    for (ByLive& row : weights.by_batch_quarter) add_each(directions, row, 16);
    directions.insert(directions.end(), {{{&weights.straddles_batch}, 22},
                                         {{&weights.outside_batch}, 22},
                                         {{&weights.start_outside_batch}, 22}});
  }
  return directions;
}

Directions directions_of(BeamPlan& plan) {
  BeamWeights& weights = plan.weights;
  Directions directions{{{&weights.miss}, 7},
                        {{&weights.reload}, 7},
                        {{&weights.jump}, plan.makes_strips ? 18.0 : 7.0}};
  add_table(directions, weights.cached, 4, &weights.evicted);
  add_each(directions, weights.open_sides, 7);
  if (plan.makes_strips) directions.push_back({{&weights.swap}, 7});
  return directions;
}

Directions directions_of(FanBeamPlan& plan) {
  FanBeamWeights& w = plan.weights;
  Directions directions;
  for (int* const weight :
       {&w.first_load, &w.ahead, &w.waits, &w.center_in_last_triangle, &w.dead_end}) {
    directions.push_back({{weight}, 16});
  }
  directions.insert(directions.end(), {{{&w.triangle}, 8}, {{&w.miss}, 8}});
  add_table(directions, w.cached, 7);
  add_table(directions, w.center, 12);
  add_each(directions, w.open, 12);
  add_each(directions, w.reloaded, 10);
  add_each(directions, w.center_reloaded, 18);
  directions.insert(directions.end(),
                    {{{&w.batch_carry}, 6}, {{&w.center_straddles}, 30}, {{&w.center_fills}, 30}});
  add_each(directions, w.batch_open, 6);
  add_each(directions, w.batch_fill, 30);
  add_each(directions, w.center_outside, 35);
  if (plan.batch.replacement != Replacement::fifo) directions.push_back({{&w.reload}, 12});
  if (plan.batch.batch_triangles != 0) {
    directions.push_back({{&w.amd_miss}, 8});
    add_each(directions, w.amd_fill, 30);
    if (w.apart != 0) directions.push_back({{&w.apart}, 12});
  }
  return directions;
}

Directions directions_of(CodecPlan& plan) {
  CodecWeights& w = plan.weights;
  Directions directions{{{&w.delta}, 4},      {{&w.bend}, 3},      {{&w.second_bend}, 3},
                        {{&w.least_edge}, 3}, {{&w.mean_edge}, 3}, {{&w.delta, &w.mean_edge}, 3},
                        {{&w.new_vertex}, 12}};
  add_each(directions, w.edge, 7);
  for (auto* const pair : {&w.recent, &w.adjacent, &w.near, &w.far, &w.apart}) {
    add_each(directions, *pair, 16);
  }
  add_each(directions, w.repeat, 4);
  add_each(directions, w.predicted, 6);
  directions.push_back({{&w.in_turn}, 40});
  add_each(directions, w.open_sides, 8);
  add_table(directions, w.open, 4);
  if (plan.follows_batches) {
    directions.push_back({{&w.batch_carry}, 4});
    add_each(directions, w.batch_open, 3);
    add_each(directions, w.batch_fill, 20);
  }
  return directions;
}

std::string text_of(int value) { return std::to_string(value); }

std::string text_of(std::span<const int> values) {
  return fmt::format("{{{}}}", fmt::join(values, ", "));
}

std::string text_of(std::span<const ByLive> table) {
  std::vector<std::string> rows;
  for (const ByLive& row : table) rows.push_back(text_of(row));
  return fmt::format("{{{{{}}}}}", fmt::join(rows, ", "));
}

#define FIELD(name) fmt::format(".{} = {}, ", #name, text_of(w.name))

void print(std::string_view type, std::string_view name, const std::vector<std::string>& fields) {
  fmt::print("inline constexpr {} {}{{{}}};\n", type, name, fmt::join(fields, ""));
}

void print(std::string_view name, const FanWeights& w) {
  print("FanWeights", name,
        {FIELD(cached), FIELD(earlier_row), FIELD(in_last_triangle), FIELD(end),
         FIELD(end_in_last_triangle), FIELD(end_outside_batch), FIELD(end_uncached), FIELD(start),
         FIELD(start_outside_batch), FIELD(start_uncached), FIELD(start_goes_on),
         FIELD(by_batch_quarter), FIELD(straddles_batch), FIELD(outside_batch),
         FIELD(most_live_to_go_on), FIELD(ends_to_go_on), FIELD(row_loads)});
}

void print(std::string_view name, const BeamWeights& w) {
  print("BeamWeights", name,
        {FIELD(evicted), FIELD(cached), FIELD(miss), FIELD(reload), FIELD(open_sides), FIELD(jump),
         FIELD(swap)});
}

void print(std::string_view name, const FanBeamWeights& w) {
  print("FanBeamWeights", name,
        {FIELD(open),
         FIELD(cached),
         FIELD(reloaded),
         FIELD(first_load),
         FIELD(triangle),
         FIELD(ahead),
         FIELD(waits),
         FIELD(miss),
         FIELD(amd_miss),
         FIELD(batch_carry),
         FIELD(batch_open),
         FIELD(batch_fill),
         FIELD(amd_fill),
         FIELD(center),
         FIELD(center_reloaded),
         FIELD(center_in_last_triangle),
         FIELD(center_outside),
         FIELD(center_straddles),
         FIELD(center_fills),
         FIELD(dead_end),
         FIELD(apart),
         FIELD(reload)});
}

void print(std::string_view name, const CodecWeights& w) {
  print(
      "CodecWeights", name,
      {FIELD(delta),      FIELD(bend),  FIELD(second_bend), FIELD(least_edge), FIELD(mean_edge),
       FIELD(new_vertex), FIELD(edge),  FIELD(recent),      FIELD(adjacent),   FIELD(near),
       FIELD(far),        FIELD(apart), FIELD(repeat),      FIELD(predicted),  FIELD(in_turn),
       FIELD(open_sides), FIELD(open),  FIELD(batch_carry), FIELD(batch_open), FIELD(batch_fill)});
}

void search(const Piece& piece, const FanPlan& plan, std::span<std::uint32_t> ordered) {
  walk_fans(piece.list(), plan, ordered, {});
}

void search(const Piece& piece, const CodecPlan& plan, std::span<std::uint32_t> ordered) {
  const std::size_t components = piece.coded.components;
  const VertexValues values(piece.list().vertex_count, components, {},
                            [&](std::uint32_t id) { return &piece.coded.values[id * components]; });
  search_codec_beam(piece.list(), values, plan, ordered, {});
}

template <class Plan>
void search(const Piece& piece, Plan plan, std::span<std::uint32_t> ordered) {
  // A wide beam wants the same weights as one that is quick enough to tune.
  plan.width = std::min(plan.width, 16U);
  search_beam(piece.list(), plan, ordered, {});
}

struct Run {
  std::string table;
  double seconds;
  /// By mesh.
  std::vector<std::vector<Piece>> partitions;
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
  const auto log_cost = [&](const Piece& piece, double sign) {
    for (const auto& [weight, unknown] : unknowns) {
      *weight = static_cast<int>(std::lround(unknown.value + (sign * unknown.change)));
    }
    std::vector<std::uint32_t> ordered(piece.indices.size());
    search(piece, plan, ordered);
    return objective.log_cost(ordered, piece);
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
    const auto& partitions = run.partitions[step % run.partitions.size()];
    std::discrete_distribution<std::size_t> by_size(
        partitions.size(), 0, static_cast<double>(partitions.size()), [&](double place) {
          return static_cast<double>(partitions[static_cast<std::size_t>(place)].indices.size());
        });
    const Piece& piece = partitions[by_size(random)];
    const double gap = log_cost(piece, 1) - log_cost(piece, -1);
    mean_square_gap += ((gap * gap) - mean_square_gap) / 100;
    const double pull = std::clamp(gap / std::sqrt(mean_square_gap), -2.0, 2.0);
    const double is_late = done > 0.6 ? 1 : 0;
    late_steps += is_late;
    for (auto& [weight, unknown] : unknowns) {
      unknown.value -= 0.015 * (1 - (0.8 * done)) * pull * std::exchange(unknown.change, 0);
      unknown.late_sum += is_late * unknown.value;
    }
  }
  for (const auto& [weight, unknown] : unknowns) {
    *weight = static_cast<int>(std::lround(unknown.late_sum / late_steps));
  }
  print(run.table, plan.weights);
}

void tune_table(const Run& run) {
  using Plan = std::variant<FanPlan, BeamPlan, FanBeamPlan, CodecPlan>;
  const auto beam = [](CacheTarget target, Effort effort = Effort::normal) {
    return std::visit([](const auto& plan) { return Plan(plan); },
                      list_beam_plan({target, effort}));
  };
  constexpr CacheTarget fifo = CacheTarget::fifo(16);
  // The NVIDIA-like model is where gains come hardest.
  constexpr Objective on_all{.fifo = 0.12, .nvidia = 0.78, .amd = 0.1, .bytes = 0.04};
  constexpr StripOptions gpu_strips{.cache_kind = CacheTarget::Kind::gpu};
  constexpr Objective as_strips{.fifo = 0.05,
                                .nvidia = 0.4,
                                .amd = 0.05,
                                .nvidia_measured = 0.4,
                                .amd_measured = 0.1,
                                .index_share = 0.04};
  const std::map<std::string, std::pair<Plan, Objective>> tables{
      {"fan_fifo", {list_fan_plan(fifo), {.fifo = 1}}},
      {"fan_gpu", {list_fan_plan(CacheTarget::gpu()), {.fifo = 0.08, .nvidia = 0.56, .amd = 0.36}}},
      {"fan_nvidia",
       {list_fan_plan(CacheTarget::nvidia()), {.nvidia = 0.3, .nvidia_measured = 0.7}}},
      {"fan_amd", {list_fan_plan(CacheTarget::amd()), {.amd = 0.35, .amd_measured = 0.65}}},
      {"fan_strips", {strip_fan_plan({}), {.fifo = 1, .index_share = 0.25}}},
      {"fan_strips_gpu", {strip_fan_plan(gpu_strips), as_strips}},
      {"beam_strips_gpu", {strip_beam_plan(gpu_strips), as_strips}},
      {"fan_beam_gpu", {beam(CacheTarget::gpu()), on_all}},
      {"fan_beam_gpu_best",
       {beam(CacheTarget::gpu(), Effort::best), {.fifo = 0.1, .nvidia = 0.85, .amd = 0.05}}},
      {"fan_beam_nvidia",
       {beam(CacheTarget::nvidia(), Effort::best), {.nvidia = 0.3, .nvidia_measured = 0.7}}},
      {"fan_beam_amd",
       {beam(CacheTarget::amd(), Effort::best), {.amd = 0.35, .amd_measured = 0.65}}},
      {"fan_beam_batches", {batch_beam_plan({.vertices = 48}), {.batch_vertices = 48}}},
      {"codec_bytes", {codec_plan({.weighs_misses = false}, false), {.bytes = 1}}},
      {"codec_repeated_components", {codec_plan({.weighs_misses = false}, true), {.bytes = 1}}},
      {"codec_bytes_and_misses",
       {codec_plan({}, false), {.fifo = 0.4, .nvidia = 0.35, .amd = 0.17, .bytes = 0.08}}},
      {"beam_fifo", {beam(fifo), {.fifo = 1}}},
      {"beam_fifo_best", {beam(fifo, Effort::best), {.fifo = 1}}},
      {"beam_strips", {strip_beam_plan({}), {.fifo = 1, .index_share = 0.4}}},
      {"beam_strips_best",
       {strip_beam_plan({.effort = Effort::best}), {.fifo = 1, .index_share = 0.6}}}};
  const auto table = tables.find(run.table);
  if (table == tables.end()) throw std::runtime_error("no table is named " + run.table);
  std::visit([&](const auto& plan) { tune(plan, table->second.second, run); }, table->second.first);
}

void add_partitions(const Mesh& mesh, std::string_view table, std::vector<Piece>& pieces) {
  // Deflate gains from parts that repeat, which smaller partitions would keep apart.
  const std::size_t partition_triangles = table.starts_with("codec") ? 32000 : 8000;
  // Smaller draws hold few of a scene's bytes and misses.
  constexpr std::size_t least_triangles = 1000;
  const CodedValues coded = coded_values_of(mesh);
  for (const Part& part : mesh.parts) {
    const TriangleList given{part.list, mesh.positions.size()};
    Scratch<std::uint32_t> storage(Context{});
    const TriangleList list = without(given, find_degenerates(given, {}), storage);
    if (table ==
        (has_many_repeated_components(list, {}) ? "codec_bytes" : "codec_repeated_components"))
      continue;
    if (list.size() < least_triangles) continue;
    std::vector<std::uint32_t> ordered(list.indices.begin(), list.indices.end());
    Scratch<Partition> partitions(1, Partition(ordered), Context{});
    if (list.size() > partition_triangles)
      partitions = cut_into_partitions(list, ordered, {}, partition_triangles);
    for (const Partition partition : partitions) {
      const LocalList local({partition, mesh.positions.size()}, {});
      Piece& piece =
          pieces.emplace_back(Piece{{local.list().indices.begin(), local.list().indices.end()},
                                    {{}, coded.components, coded.attribute_sizes}});
      for (std::uint32_t id = 0; id < local.list().vertex_count; ++id) {
        std::copy_n(&coded.values[local.global_id(id) * coded.components], coded.components,
                    std::back_inserter(piece.coded.values));
      }
    }
  }
}

std::vector<Piece> partitions_of(const char* path, std::string_view table) {
  Result<Scene> scene = read_scene(path);
  if (!scene) throw std::runtime_error(scene.error().message);
  std::vector<Piece> pieces;
  for (Mesh& mesh : scene->meshes) {
    weld_vertices(mesh, {});
    add_partitions(mesh, table, pieces);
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
    for (const char* path : std::span(argv + 3, argv + argc))
      run.partitions.push_back(partitions_of(path, run.table));
    std::erase_if(run.partitions, [](const auto& pieces) { return pieces.empty(); });
    if (run.partitions.empty()) throw std::runtime_error("no mesh has a draw that suits the table");
    tune_table(run);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tune: %s\n", error.what());
    return 1;
  }
}
