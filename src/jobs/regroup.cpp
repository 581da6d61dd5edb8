// Moves triangles, lines and points between parts and meshes.

#include <algorithm>
#include <map>
#include <utility>

#include "core/local_list.h"
#include "core/points_and_lines.h"
#include "core/vertices.h"
#include "jobs/mesh_steps.h"
#include "order/patches.h"

namespace trilace {
namespace {

/// Fills one mesh after another with the contents of a larger one.
class MeshFiller {
 public:
  MeshFiller(const Mesh& source, std::size_t vertex_limit, const Context& context)
      : source_(source),
        vertex_limit_(vertex_limit),
        new_ids_(source.positions.size(), no_id, context) {}

  /// Starts a new mesh unless this one has room for so many more vertices.
  void make_room(std::size_t vertices) {
    if (!old_ids_.empty() && old_ids_.size() + vertices > vertex_limit_) close_mesh();
  }

  void add(const Part& part, const std::uint32_t* triangle) {
    const std::span corners(triangle, 3);
    make_room_for(corners);
    if (std::exchange(last_part_, &part) != &part) parts_.push_back(empty_like(part));
    for (const std::uint32_t id : corners) parts_.back().list.push_back(new_id(id));
  }

  void add(const PointLinePart& part) {
    for (const std::uint32_t& point : part.points) {
      make_room_for({&point, 1});
      copy_of(part).points.push_back(new_id(point));
    }
    for_each_strip(part.lines, [&](std::span<const std::uint32_t> polyline) {
      for (std::size_t i = 1; i < polyline.size(); ++i) {
        make_room_for(polyline.subspan(i - 1, 2));
        PointLinePart& copy = copy_of(part);
        if (i == 1 || copy.lines.empty())
          append_polyline(copy, std::array{new_id(polyline[i - 1])});
        copy.lines.push_back(new_id(polyline[i]));
      }
    });
  }

  void add_vertex(std::uint32_t id) {
    make_room_for({&id, 1});
    new_id(id);
  }

  std::vector<Mesh> finish() {
    close_mesh();
    return std::move(meshes_);
  }

 private:
  void make_room_for(std::span<const std::uint32_t> ids) {
    make_room(static_cast<std::size_t>(
        std::ranges::count(ids, no_id, [&](std::uint32_t id) { return new_ids_[id]; })));
  }

  std::uint32_t new_id(std::uint32_t id) {
    if (new_ids_[id] == no_id) {
      new_ids_[id] = static_cast<std::uint32_t>(old_ids_.size());
      old_ids_.push_back(id);
    }
    return new_ids_[id];
  }

  PointLinePart& copy_of(const PointLinePart& part) {
    if (std::exchange(last_part_, &part) != &part) {
      point_line_parts_.push_back(
          {.material = part.material, .group = part.group, .primitive = part.primitive});
    }
    return point_line_parts_.back();
  }

  void close_mesh() {
    Mesh& mesh = meshes_.emplace_back();
    gather_vertices(source_, old_ids_, mesh);
    mesh.parts = std::exchange(parts_, {});
    mesh.point_line_parts = std::exchange(point_line_parts_, {});
    mesh.join = source_.join;
    mesh.materials = source_.materials;
    mesh.groups = source_.groups;
    for (const std::uint32_t id : old_ids_) new_ids_[id] = no_id;
    old_ids_.clear();
    last_part_ = nullptr;
  }

  const Mesh& source_;
  const std::size_t vertex_limit_;
  Scratch<std::uint32_t> new_ids_;
  std::vector<std::uint32_t> old_ids_;
  std::vector<Part> parts_;
  std::vector<PointLinePart> point_line_parts_;
  /// The source's part, of either kind, that was added to last.
  const void* last_part_ = nullptr;
  std::vector<Mesh> meshes_;
};

}  // namespace

std::size_t keep_blended_in_order(Mesh& mesh) {
  std::size_t triangles = 0;
  for (Part& part : mesh.parts) {
    if (part.keeps_order || !is_blended(mesh, part)) continue;
    part.keeps_order = true;
    triangles += count_triangles(part);
  }
  return triangles;
}

void merge_like_parts(Mesh& mesh) {
  keep_blended_in_order(mesh);
  std::map<std::array<std::uint32_t, 3>, std::size_t> part_numbers;
  std::vector<Part> merged;
  for (Part& part : mesh.parts) {
    part.meshlet_sizes.clear();
    if (part.keeps_order) {
      merged.push_back(std::move(part));
      continue;
    }
    unroll_strips(part);
    const auto [found, is_new] =
        part_numbers.try_emplace({part.material, part.group, part.primitive}, merged.size());
    if (is_new) {
      merged.push_back(std::move(part));
    } else {
      std::vector<std::uint32_t>& list = merged[found->second].list;
      list.insert(list.end(), part.list.begin(), part.list.end());
    }
  }
  mesh.parts = std::move(merged);
}

std::vector<Mesh> split_checked_mesh(Mesh mesh, std::size_t vertex_limit, const Context& context) {
  MeshFiller filler(mesh, vertex_limit, context);
  for (Part& part : mesh.parts) {
    unroll_strips(part);
    const LocalList local({part.list, mesh.positions.size()}, context);
    const std::size_t vertices = local.list().vertex_count;
    if (vertices > vertex_limit && !part.keeps_order) {
      filler.make_room(vertex_limit);
      order_in_patches(local.list(), static_cast<std::uint32_t>(vertex_limit), part.list, context);
      local.to_global(part.list, part.list);
    } else {
      filler.make_room(vertices);
    }
    for (std::size_t i = 0; i < part.list.size(); i += 3) filler.add(part, &part.list[i]);
  }
  for (const PointLinePart& part : mesh.point_line_parts) filler.add(part);
  if (!has_triangle_indices(mesh)) {
    // Without triangles, even the unused vertices are kept.
    std::vector<bool> is_used(mesh.positions.size());
    for_each_mesh_index(mesh, [&](std::uint32_t id) { is_used[id] = true; });
    for (std::uint32_t id = 0; id < is_used.size(); ++id) {
      if (!is_used[id]) filler.add_vertex(id);
    }
  }
  return filler.finish();
}

}  // namespace trilace
