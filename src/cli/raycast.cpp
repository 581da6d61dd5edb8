#include <memory>

#include "cli/querying.h"
#include "core/try.h"

namespace trilace::cli {
namespace {

const char* fault_of_ray(std::span<const double> row) {
  return row[3] == 0 && row[4] == 0 && row[5] == 0 ? "the direction is zero" : nullptr;
}

struct RaycastArguments {
  QueryTarget target;
  QueryList rays{"ray",
                 "rays",
                 {6, {Ray().t_max}, {"ox", "oy", "oz", "dx", "dy", "dz", "t_max"}},
                 fault_of_ray};
  bool wants_all = false;
  double t_min = 0;
  bool wants_barycentrics = false;
};

Result<std::vector<Ray>> read_rays(const RaycastArguments& arguments) {
  TRILACE_TRY(const NumberRows rows, arguments.rays.read());
  std::vector<Ray> rays(rows.values.size() / rows.width);
  for (std::size_t i = 0; i < rays.size(); ++i) {
    const double* const row = &rows.values[i * rows.width];
    rays[i] = {{row[0], row[1], row[2]}, {row[3], row[4], row[5]}, arguments.t_min, row[6]};
  }
  return rays;
}

void write_hits(std::size_t ray, std::span<const Hit> hits, bool wants_barycentrics,
                RowWriter& row) {
  if (hits.empty()) {
    row.count(ray);
    row.count(0);
    row.end_row();
  }
  for (const Hit& hit : hits) {
    row.count(ray);
    row.count(1);
    row.number(hit.t);
    row.numbers(hit.point);
    row.numbers(hit.normal);
    write_id(hit, row);
    if (wants_barycentrics) row.numbers(hit.barycentrics);
    row.end_row();
  }
}

Result<Report> run_raycast(const RaycastArguments& arguments, const Environment& environment) {
  TRILACE_TRY(const std::vector<Ray> rays, read_rays(arguments));
  Report report;
  TRILACE_TRY(const Lace lace, arguments.target.open(rays.size(), environment, report));
  Table& table = report.table.emplace(
      Table{{"ray", "hit", "t", "x", "y", "z", "nx", "ny", "nz", "mesh", "triangle", "material"},
            rays.size(),
            {}});
  const bool wants_barycentrics = arguments.wants_barycentrics;
  if (wants_barycentrics) table.columns.insert(table.columns.end(), {"b0", "b1", "b2"});
  if (arguments.wants_all) {
    const auto hits = std::make_shared<std::vector<std::vector<Hit>>>(rays.size());
    TRILACE_CHECK(lace.all_hits(rays, *hits, environment.context));
    table.write_rows = [=](std::size_t ray, RowWriter& row) {
      write_hits(ray, (*hits)[ray], wants_barycentrics, row);
    };
    return report;
  }
  const auto hits = std::make_shared<std::vector<std::optional<Hit>>>(rays.size());
  TRILACE_CHECK(lace.first_hit(rays, *hits, environment.context));
  table.write_rows = [=](std::size_t ray, RowWriter& row) {
    const std::optional<Hit>& hit = (*hits)[ray];
    write_hits(ray, hit ? std::span(&*hit, 1) : std::span<const Hit>(), wants_barycentrics, row);
  };
  return report;
}

}  // namespace

Verb raycast_verb() {
  const auto arguments = std::make_shared<RaycastArguments>();
  std::vector<Argument> own =
      arguments->rays.arguments("OX,OY,OZ,DX,DY,DZ[,T_MAX]", "An origin and a direction");
  // Printing a row takes longer than finding the first hit, so `any` gets that one.
  own.push_back(choice_option<bool>("--mode", "Which hits to print (default first)",
                                    arguments->wants_all,
                                    {{"first", false}, {"any", false}, {"all", true}}));
  own.push_back(
      number_option("--t-min", "T", "Skip nearer hits (default 0)", arguments->t_min, Sign::any));
  own.push_back(flag("--barycentrics", "Add the weights of the triangle's corners",
                     arguments->wants_barycentrics));
  return {"raycast", "Cast rays, and print the hits as CSV",
          arguments->target.arguments(std::move(own)), [arguments](const Environment& environment) {
            return run_raycast(*arguments, environment);
          }};
}

}  // namespace trilace::cli
