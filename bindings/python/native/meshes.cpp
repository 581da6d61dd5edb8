// Python never changes a `Mesh`, so its arrays can be lent, and jobs can read it without the GIL.

#include <algorithm>
#include <numeric>

#include "binding.h"
#include "core/points_and_lines.h"
#include "trilace/color.h"
#include "trilace/inspect_mesh.h"
#include "trilace/view.h"

namespace trilace::python {
namespace {

template <class Row, class Scalar>
void copy_rows(const Input<Scalar>& array, std::vector<Row>& target) {
  const std::span rows = rows_of<Row>(array);
  target.assign(rows.begin(), rows.end());
}

Mesh make_mesh(const Input<double>& positions, bool is_float, const Input<std::uint32_t>& indices,
               const Input<float>& normals, const Input<float>& uvs, const Input<float>& colors,
               const Input<std::uint32_t>& lines, const Input<std::uint32_t>& points) {
  return run(1, [&](const Context&) -> Result<Mesh> {
    Mesh mesh;
    mesh.precision = is_float ? Precision::float32 : Precision::float64;
    copy_rows(positions, mesh.positions);
    copy_rows(normals, mesh.normals);
    copy_rows(uvs, mesh.uvs);
    copy_rows(colors, mesh.colors);
    if (indices.size() > 0) copy_rows(indices, mesh.parts.emplace_back().list);
    if (lines.size() + points.size() > 0) {
      PointLinePart& part = mesh.point_line_parts.emplace_back();
      copy_rows(points, part.points);
      for (const auto& ends : rows_of<std::array<std::uint32_t, 2>>(lines))
        append_polyline(part, ends);
    }
    if (const Result<void> checked = check_mesh(mesh); !checked) return checked.error();
    return mesh;
  });
}

template <class Scalar, class Row>
nb::object lend(nb::handle owner, const std::vector<Row>& rows) {
  constexpr std::size_t row_bytes = sizeof(Row);
  return Rows{owner, rows.size(), row_bytes}.view(
      reinterpret_cast<const Scalar*>(rows.data()),
      row_bytes == sizeof(Scalar) ? 0 : row_bytes / sizeof(Scalar));
}

/// Python's colours are always sRGB, so that they can go from any mesh into a new one.
nb::object srgb_colors(nb::handle owner, const Mesh& mesh) {
  if (mesh.color_space == ColorSpace::srgb) return lend<float>(owner, mesh.colors);
  std::vector<float> channels;
  channels.reserve(4 * mesh.colors.size());
  for (const Color& color : mesh.colors) {
    const Color converted = convert_color(color, mesh.color_space, ColorSpace::srgb);
    channels.insert(channels.end(), converted.begin(), converted.end());
  }
  return array_of<const float>(std::move(channels)).attr("reshape")(-1, 4);
}

nb::dict mesh_contents(const Mesh& mesh) {
  const nb::object owner = nb::find(mesh);
  nb::list custom;
  for (const CustomAttribute& attribute : mesh.custom_attributes) {
    custom.append(nb::make_tuple(text_of(attribute.name), static_cast<int>(attribute.type),
                                 attribute.components, lend<std::uint8_t>(owner, attribute.bytes)));
  }
  nb::list parts;
  for (const Part& part : mesh.parts) {
    parts.append(nb::make_tuple(static_cast<std::int32_t>(part.material), count_triangles(part),
                                lend<std::uint32_t>(owner, part.strips),
                                lend<std::uint32_t>(owner, part.list)));
  }
  nb::list materials;
  for (const Material& material : mesh.materials) materials.append(text_of(material.name));
  nb::dict contents;
  contents["positions"] = lend<double>(owner, mesh.positions);
  contents["normals"] = lend<float>(owner, mesh.normals);
  contents["uvs"] = lend<float>(owner, mesh.uvs);
  contents["colors"] = srgb_colors(owner, mesh);
  contents["custom"] = custom;
  contents["parts"] = parts;
  contents["materials"] = materials;
  return contents;
}

nb::object drawn_indices(const Mesh& mesh) {
  std::vector<std::uint32_t> indices;
  run_interruptibly(1, [&](const Context&) {
    indices.reserve(3 * count_triangles(mesh));
    for (const Part& part : mesh.parts)
      for_each_triangle(part, [&](auto... corners) { (indices.push_back(corners), ...); });
  });
  return array_of<const std::uint32_t>(std::move(indices));
}

nb::object line_indices(const Mesh& mesh) {
  std::vector<std::uint32_t> indices;
  for (const PointLinePart& part : mesh.point_line_parts)
    for_each_line(part, [&](auto... ends) { (indices.push_back(ends), ...); });
  return array_of<const std::uint32_t>(std::move(indices));
}

nb::object point_indices(const Mesh& mesh) {
  std::vector<std::uint32_t> indices(is_point_cloud(mesh) ? mesh.positions.size() : 0);
  std::iota(indices.begin(), indices.end(), 0);
  for (const PointLinePart& part : mesh.point_line_parts)
    indices.insert(indices.end(), part.points.begin(), part.points.end());
  return array_of<const std::uint32_t>(std::move(indices));
}

nb::dict analyze(const Mesh& mesh, unsigned threads) {
  const MeshSummary summary =
      run(threads, [&](const Context& context) { return inspect_mesh(mesh, context); });
  const DrawStatistics& figures = summary.statistics;
  nb::dict facts;
  facts["triangles"] = figures.triangles;
  facts["lines"] = count_lines(mesh);
  facts["points"] = count_points(mesh);
  facts["vertices"] = mesh.positions.size();
  facts["unused_vertices"] = summary.unused_vertices;
  facts["min"] = nb::tuple(nb::cast(summary.min));
  facts["max"] = nb::tuple(nb::cast(summary.max));
  facts["degenerate_triangles"] = summary.defects.degenerate_triangles;
  facts["duplicate_triangles"] = summary.defects.duplicate_triangles;
  facts["non_manifold_edges"] = summary.defects.non_manifold_edges;
  facts["flipped_edges"] = summary.defects.flipped_edges;
  facts["border_edges"] = summary.defects.border_edges;
  facts["strips"] = figures.strips;
  facts["indices_per_triangle"] = figures.indices_per_triangle();
  facts["acmr"] = figures.acmr(0);
  facts["acmr_nvidia"] = figures.acmr(1);
  facts["acmr_amd"] = figures.acmr(2);
  facts["acmr_nvidia_measured"] = figures.acmr(3);
  facts["acmr_amd_measured"] = figures.acmr(4);
  facts["misses_per_vertex"] = figures.misses_per_vertex(0);
  facts["overdraw"] = summary.overdraw;
  facts["overfetch"] = summary.overfetch;
  return facts;
}

std::string page_of(const Mesh& mesh, const nb::bytes& title) {
  const ViewOptions options{.title = std::string(title.c_str(), title.size())};
  return run(1, [&](const Context&) -> Result<std::string> {
    const Result<ViewPayload> payload = view_payload(mesh, options);
    if (!payload) return payload.error();
    return view_page(*payload);
  });
}

}  // namespace

void bind_meshes(nb::module_& module) {
  nb::class_<Mesh>(module, "Mesh")
      .def("contents", mesh_contents)
      .def("drawn_indices", drawn_indices)
      .def("line_indices", line_indices)
      .def("point_indices", point_indices)
      .def("analyze", analyze)
      .def("page", page_of);
  module.def("make_mesh", make_mesh);
}

}  // namespace trilace::python
