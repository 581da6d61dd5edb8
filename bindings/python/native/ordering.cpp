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

nb::tuple meshlets_of(const Input<std::uint32_t>& indices, const Input<float>& positions,
                      std::uint32_t vertices, std::uint32_t triangles,
                      const OptimizeOptions& options, unsigned threads) {
  const PositionSpan points = rows_of<std::array<float, 3>>(positions);
  Meshlets made = run(threads, [&](const Context& context) {
    return build_meshlets(rows_of<std::uint32_t>(indices), points,
                          {vertices, triangles, options.order.effort}, context);
  });
  std::vector<MeshletBounds> bounds =
      run(threads, [&](const Context& context) { return bound_meshlets(made, points, context); });
  const auto bytes_of = [](const auto& values) {
    return nb::bytes(values.data(), values.size() * sizeof(values[0]));
  };
  return nb::make_tuple(bytes_of(made.meshlets), array_of<std::uint32_t>(std::move(made.vertices)),
                        array_of<std::uint8_t>(std::move(made.triangles)), bytes_of(bounds));
}

}  // namespace

void bind_ordering(nb::module_& module) {
  module.def("optimize", optimize);
  module.def("strip", strip);
  module.def("order_triangles", ordered_list);
  module.def("make_strips", strips_of);
  module.def("order_vertices", renumbered);
  module.def("build_meshlets", meshlets_of);
}

}  // namespace trilace::python
