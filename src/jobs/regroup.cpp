// Moves triangles between parts and meshes.

#include <algorithm>
#include <map>
#include <utility>

#include "core/local_list.h"
#include "core/vertices.h"
#include "jobs/trusted.h"
#include "order/patches.h"

namespace trilace {
namespace {

/// Fills one mesh after another with triangles of a larger one.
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
    make_room(static_cast<std::size_t>(
        std::ranges::count(corners, no_id, [&](std::uint32_t id) { return new_ids_[id]; })));
    if (std::exchange(last_part_, &part) != &part) parts_.push_back(empty_like(part));
    for (const std::uint32_t id : corners) {
      if (new_ids_[id] == no_id) {
        new_ids_[id] = static_cast<std::uint32_t>(old_ids_.size());
        old_ids_.push_back(id);
      }
      parts_.back().list.push_back(new_ids_[id]);
    }
  }

  std::vector<Mesh> finish() {
    close_mesh();
    return std::move(meshes_);
  }

 private:
  void close_mesh() {
    Mesh& mesh = meshes_.emplace_back();
    gather_vertices(source_, old_ids_, mesh);
    mesh.parts = std::exchange(parts_, {});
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
  const Part* last_part_ = nullptr;
  std::vector<Mesh> meshes_;
};

}  // namespace

void merge_like_parts(Mesh& mesh) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> places;
  std::vector<Part> merged;
  for (Part& part : mesh.parts) {
    if (part.keeps_order) {
      merged.push_back(std::move(part));
      continue;
    }
    unroll_strips(part);
    const auto [place, is_new] = places.try_emplace({part.material, part.group}, merged.size());
    if (is_new) {
      merged.push_back(std::move(part));
    } else {
      std::vector<std::uint32_t>& list = merged[place->second].list;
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
  return filler.finish();
}

}  // namespace trilace
