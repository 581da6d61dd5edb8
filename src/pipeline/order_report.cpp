#include "pipeline/order_report.h"

#include <fmt/core.h>

#include <functional>

namespace trilace::pipeline {

std::string model_name(const CacheModel& model) {
  if (model == nvidia_model) return "NVIDIA-like";
  if (model == amd_model) return "AMD-like";
  if (model == nvidia_measured_model) return "NVIDIA";
  if (model == amd_measured_model) return "AMD GCN";
  return fmt::format("FIFO {}", model.size);
}

std::string model_key(const CacheModel& model) {
  if (model == nvidia_model) return "nvidia";
  if (model == nvidia_measured_model) return "nvidia_measured";
  if (model == amd_measured_model) return "amd_measured";
  return model == amd_model ? "amd" : "fifo";
}

void add_order_report(const OrderReport& order, const MeshLimits& limits, Report& report) {
  const auto add_change = [&](std::string key, std::string label, auto figure_of) {
    report.changes.push_back({std::move(key), std::move(label),
                              std::invoke(figure_of, order.before),
                              std::invoke(figure_of, order.after)});
  };
  const auto mean_of = [&](double (DrawStatistics::*by_model)(std::size_t) const) {
    return [by_model](const DrawStatistics& figures) {
      double sum = 0;
      for (std::size_t i = 0; i < figures.misses.size(); ++i) sum += (figures.*by_model)(i);
      return Figure{sum / static_cast<double>(figures.misses.size())};
    };
  };
  const bool is_mean = order.models.size() > 1;
  add_change("acmr", "ACMR, " + (is_mean ? "mean" : model_name(order.models[0])),
             mean_of(&DrawStatistics::acmr));
  for (std::size_t i = 0; i < order.models.size() && is_mean; ++i) {
    add_change("acmr_" + model_key(order.models[i]), "  " + model_name(order.models[i]),
               [i](const DrawStatistics& figures) { return Figure{figures.acmr(i)}; });
  }
  add_change("misses_per_vertex", "misses per vertex", mean_of(&DrawStatistics::misses_per_vertex));
  add_change("indices_per_triangle", "indices per triangle",
             [](const DrawStatistics& figures) { return Figure{figures.indices_per_triangle()}; });
  add_change("indices", "indices", &DrawStatistics::indices);
  add_change("strips", "strips", &DrawStatistics::strips);
  add_change("triangles", "triangles", &DrawStatistics::triangles);
  add_change("vertices", "vertices in use", &DrawStatistics::vertices);
  if (order.overdraw_before.pixels_covered > 0) {
    report.changes.push_back({"overdraw", "overdraw", Figure{order.overdraw_before.ratio()},
                              Figure{order.overdraw_after.ratio()}});
  }
  if (limits.batch.vertices != 0) report.add("batches", "batches", order.after.parts);
  report.add_if_any("meshlets", "meshlets", order.meshlets);
  report.add_if_any("vertices_joined", "vertices joined", order.vertices_joined);
  report.add_if_any("vertices_dropped", "unused vertices dropped", order.vertices_dropped);
}

}  // namespace trilace::pipeline
