#include "binding.h"
#include "trilace/order_meshes.h"
#include "trilace/vertex_order.h"

namespace trilace::python {
namespace {

/// Runs a job that changes meshes on a copy of one.
template <class Job>
Mesh reordered(const Mesh& mesh, unsigned threads, const Job& job) {
  return run(threads, [&](const Context& context) -> Result<Mesh> {
    std::vector<Mesh> meshes(1, mesh);
    if (const auto report = job(meshes, context); !report) return report.error();
    return std::move(meshes.at(0));
  });
}

Mesh optimize(const Mesh& mesh, const OptimizeOptions& options, unsigned threads) {
  return reordered(mesh, threads, [&](std::vector<Mesh>& meshes, const Context& context) {
    return optimize_meshes(meshes, options, {}, context);
  });
}

Mesh strip(const Mesh& mesh, const StripOptions& options, unsigned threads) {
  return reordered(mesh, threads, [&](std::vector<Mesh>& meshes, const Context& context) {
    return strip_meshes(meshes, options, {}, context);
  });
}

std::vector<std::uint32_t> copy_of(const Input<std::uint32_t>& indices) {
  return {indices.data(), indices.data() + indices.size()};
}

nb::object ordered_list(const Input<std::uint32_t>& indices, std::size_t vertex_count,
                        const OptimizeOptions& options, unsigned threads) {
  if (options.goal != OrderGoal::misses) {
    raise_error({ErrorKind::invalid_argument, "cache='none' needs the vertices: call optimize"});
  }
  std::vector<std::uint32_t> list = copy_of(indices);
  run(threads, [&](const Context& context) {
    return order_triangles(list, vertex_count, options.order, context);
  });
  return array_of<std::uint32_t>(std::move(list));
}

nb::tuple strips_of(const Input<std::uint32_t>& indices, std::size_t vertex_count,
                    const StripOptions& options, unsigned threads) {
  Strips strips = run(threads, [&](const Context& context) {
    return make_strips(rows_of<std::uint32_t>(indices), vertex_count, options, context);
  });
  return nb::make_tuple(array_of<std::uint32_t>(std::move(strips.indices)),
                        array_of<std::uint32_t>(std::move(strips.list)));
}

nb::tuple renumbered(const Input<std::uint32_t>& indices, std::size_t vertex_count) {
  std::vector<std::uint32_t> list = copy_of(indices);
  std::vector<std::uint32_t> sources = run(1, [&](const Context& context) {
    return order_vertices(std::array{std::span(list)}, vertex_count, context);
  });
  return nb::make_tuple(array_of<std::uint32_t>(std::move(list)),
                        array_of<std::uint32_t>(std::move(sources)));
}

}  // namespace

void bind_ordering(nb::module_& module) {
  module.def("optimize", optimize);
  module.def("strip", strip);
  module.def("order_triangles", ordered_list);
  module.def("make_strips", strips_of);
  module.def("order_vertices", renumbered);
}

}  // namespace trilace::python
