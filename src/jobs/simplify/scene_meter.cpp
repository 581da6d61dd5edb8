#include "jobs/simplify/scene_meter.h"

#include <numeric>

#include "core/vertices.h"
#include "jobs/simplify/new_vertices.h"

namespace trilace::simplifier {

SceneMeter::SceneMeter(const SceneSurface& scene, const Context& context)
    : scene_(scene), context_(context) {
  std::vector<Group*> by_space(scene.surface.spaces.size());
  for (std::uint32_t piece = 0; piece < scene.runs.size(); ++piece) {
    Group*& group = by_space[scene.runs[piece].is_alone ? scene.surface.mesh_spaces[piece] : 0];
    if (group == nullptr) group = &groups_.emplace_back(context);
    group->pieces.push_back(piece);
  }
  context.for_each(groups_.size(), [&](std::size_t i) { prepare(groups_[i]); });
}

void SceneMeter::prepare(Group& group) const {
  for (const std::uint32_t piece : group.pieces) {
    const SceneSurface::Run& run = scene_.runs[piece];
    std::vector<std::uint32_t> vertices(run.end_vertex - run.first_vertex);
    std::iota(vertices.begin(), vertices.end(), run.first_vertex);
    const auto ids = std::span(scene_.mesh_vertices).subspan(run.first_vertex, vertices.size());
    Mesh mesh;
    if (deforms(scene_.mesh_of(piece))) {
      gather_vertices(scene_.mesh_of(piece), ids, mesh);
    } else {
      mesh.positions = gather(scene_.mesh_of(piece).positions, ids);
    }
    draw(piece, mesh, scene_.indices_of(run), run.first_vertex, vertices, group.given);
  }
  group.meter.emplace(group.given.shape, context_);
  const SceneSurface::Run& run = scene_.runs[group.pieces[0]];
  if (!run.is_alone) return;
  const Piece& piece = scene_.layout.pieces[group.pieces[0]];
  group.copies = static_cast<double>(scene_.layout.copies_of(piece));
  const Transform to_mesh = run.transform.inverse();
  for (const Instance& instance : scene_.layout.instances_of(piece).instances) {
    group.stretch = std::max(group.stretch, instance.transform.after(to_mesh).stretch());
  }
}

void SceneMeter::draw(std::uint32_t piece, const Mesh& mesh, std::span<const std::uint32_t> indices,
                      std::uint32_t first_vertex, std::span<const std::uint32_t> vertices,
                      Drawing& drawing) const {
  const SceneSurface::Run& run = scene_.runs[piece];
  std::span<const Instance> instances =
      scene_.layout.instances_of(scene_.layout.pieces[piece]).instances;
  const Instance alone{run.transform, instances[0].node};
  if (run.is_alone) instances = {&alone, 1};
  for (const Instance& instance : instances) {
    const std::vector<Position> positions = posed_positions(mesh, instance, scene_.layout);
    const auto first = static_cast<std::uint32_t>(drawing.vertices.size());
    drawing.shape.positions.insert(drawing.shape.positions.end(), positions.begin(),
                                   positions.end());
    drawing.vertices.insert(drawing.vertices.end(), vertices.begin(), vertices.end());
    drawing.shape.add_triangles(indices, first - first_vertex);
  }
}

MeasuredError SceneMeter::operator()(const Reduced& reduced, double limit) const {
  const std::vector<ReducedRun> runs = runs_in(scene_, reduced);
  std::vector<MeasuredError> errors(groups_.size());
  context_.for_each(groups_.size(), [&](std::size_t i) {
    const Group& group = groups_[i];
    Drawing drawing(context_);
    for (const std::uint32_t piece : group.pieces) {
      const ReducedRun& run = runs[piece];
      const auto own =
          std::span(reduced.vertices).subspan(run.first_vertex, run.end_vertex - run.first_vertex);
      NewVertices vertices;
      vertices.add(scene_, piece, own);
      std::vector<std::uint32_t> given(own.size());
      std::ranges::transform(own, given.begin(), &Reduced::Vertex::given);
      Mesh mesh;
      if (deforms(scene_.mesh_of(piece))) mesh = vertices.blended(scene_.mesh_of(piece));
      mesh.positions = std::move(vertices.positions);
      draw(piece, mesh,
           std::span(reduced.indices)
               .subspan(3 * std::size_t{run.first_triangle},
                        3 * std::size_t{run.end_triangle - run.first_triangle}),
           run.first_vertex, given, drawing);
    }
    const Measurement measured = group.meter->measure(drawing.shape, limit / group.stretch);
    errors[i].error = {std::min(measured.error.max * group.stretch, limit), measured.error.rms};
    for (const std::uint32_t vertex : measured.far_vertices[0])
      errors[i].far_vertices.push_back(group.given.vertices[vertex]);
    for (const std::uint32_t vertex : measured.far_vertices[1])
      errors[i].far_vertices.push_back(drawing.vertices[vertex]);
  });

  MeasuredError whole;
  double area = 0;
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    const auto& [error, far_vertices] = errors[i];
    const double own_area = groups_[i].meter->area() * groups_[i].copies;
    whole.error = {std::max(whole.error.max, error.max),
                   whole.error.rms + (own_area * error.rms * error.rms)};
    area += own_area;
    whole.far_vertices.insert(whole.far_vertices.end(), far_vertices.begin(), far_vertices.end());
  }
  whole.error.rms = area > 0 ? std::sqrt(whole.error.rms / area) : 0;
  if (groups_.size() == 1) whole.error.rms = errors[0].error.rms;
  return whole;
}

}  // namespace trilace::simplifier
