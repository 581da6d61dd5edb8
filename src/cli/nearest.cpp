#include <memory>

#include "cli/querying.h"
#include "core/try.h"

namespace trilace::cli {
namespace {

struct NearestArguments {
  QueryTarget target;
  QueryList points{
      "point", "points", {3, {}, {"x", "y", "z"}}, [](auto /*row*/) { return nullptr; }};
  double max_distance = std::numeric_limits<double>::infinity();
};

Result<Report> run_nearest(const NearestArguments& arguments, const Environment& environment) {
  TRILACE_TRY(const NumberRows rows, arguments.points.read());
  std::vector<Position> points(rows.values.size() / 3);
  for (std::size_t i = 0; i < rows.values.size(); ++i) points[i / 3][i % 3] = rows.values[i];
  Report report;
  TRILACE_TRY(const Lace lace, arguments.target.open(points.size(), environment, report));
  const auto found = std::make_shared<std::vector<std::optional<NearestPoint>>>(points.size());
  TRILACE_CHECK(lace.nearest(points, *found, arguments.max_distance, environment.context));
  const auto write_row = [found](std::size_t point, RowWriter& row) {
    row.count(point);
    if (const std::optional<NearestPoint>& nearest = (*found)[point]) {
      row.number(nearest->distance);
      row.numbers(nearest->point);
      write_id(*nearest, row);
    }
    row.end_row();
  };
  report.table = {{"point", "distance", "x", "y", "z", "mesh", "triangle", "material"},
                  points.size(),
                  write_row};
  return report;
}

}  // namespace

Verb nearest_verb() {
  const auto arguments = std::make_shared<NearestArguments>();
  std::vector<Argument> own = arguments->points.arguments("X,Y,Z", "A point");
  own.push_back(number_option("--max-distance", "DISTANCE", "Look no further",
                              arguments->max_distance, Sign::not_negative));
  return {"nearest", "Find the nearest points on a mesh, and print them as CSV",
          arguments->target.arguments(std::move(own)), [arguments](const Environment& environment) {
            return run_nearest(*arguments, environment);
          }};
}

}  // namespace trilace::cli
