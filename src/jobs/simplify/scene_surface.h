#pragma once

#include "jobs/simplify/layout.h"
#include "simplify/surface.h"

namespace trilace::simplifier {

/// All pieces as one surface. Those that are drawn once share the world's space, where the
/// simplifier joins them. Each set of instances has a space of its own.
struct SceneSurface {
  /// Triangles of one piece that are alike in material and shading, with vertices of their own.
  struct Patch {
    std::uint32_t piece;
    std::uint32_t first_triangle;
    std::uint32_t end_triangle;
    std::uint32_t first_vertex;
    std::uint32_t end_vertex;
    /// Each triangle has its face's normal. Those are left out, and made anew at the end.
    bool is_flat;
  };

  /// A piece's share of the surface.
  struct Run {
    std::uint32_t first_triangle = 0;
    std::uint32_t end_triangle = 0;
    std::uint32_t first_vertex = 0;
    std::uint32_t end_vertex = 0;
    /// From the mesh's own space to the one that it is simplified in, which can be undone.
    Transform transform = {};
    /// Its error is measured apart from the rest of the scene, at one instance.
    bool is_alone = false;
  };

  /// It refers to its own members.
  SceneSurface(std::span<const Mesh> given_meshes, const Layout& given_layout, bool keeps_vertices,
               const Context& context);
  SceneSurface(const SceneSurface&) = delete;
  SceneSurface& operator=(const SceneSurface&) = delete;
  ~SceneSurface() = default;

  const Mesh& mesh_of(std::size_t piece) const { return meshes[layout.pieces[piece].mesh]; }
  std::span<const std::uint32_t> indices_of(const Run& run) const {
    return std::span(indices).subspan(3 * std::size_t{run.first_triangle},
                                      3 * std::size_t{run.end_triangle - run.first_triangle});
  }

  std::span<const Mesh> meshes;
  const Layout& layout;
  /// Its meshes are the pieces.
  Surface surface;
  Frame frame{Bounds{}};
  /// If false, the surface is of no use.
  bool is_finite = true;
  std::vector<Run> runs;
  std::vector<Patch> patches;
  /// By vertex: its number in its mesh.
  Scratch<std::uint32_t> mesh_vertices;
  Scratch<std::uint32_t> indices;
  /// By triangle.
  Scratch<std::uint32_t> materials;
  Scratch<std::uint32_t> parts;
  /// For one that is flat shaded, a vertex of its mesh that has its normal. Otherwise `no_id`.
  Scratch<std::uint32_t> flat_normals;
};

/// Fills the surface's channels with UVs, joint weights, morph targets, normals and colors.
void add_channels(SceneSurface& scene);

/// Locks the triangles that a morph target opens or grows from almost nothing.
void keep_growing_triangles(SceneSurface& scene, const Context& context);

/// Where the open edges of two instances meet, joins their vertices, or else locks them.
void keep_contacts(SceneSurface& scene, const Context& context);

}  // namespace trilace::simplifier
