#pragma once

#include "simplify/coarse_mesh.h"
#include "simplify/collapse/link_check.h"
#include "simplify/collapse/mesh_analysis.h"
#include "simplify/collapse/wedges.h"

namespace trilace::simplifier {

/// One change to the mesh: `source` joins `target`, or if `target` is `no_id`, the component
/// `source` goes.
struct Step {
  std::uint32_t source;
  std::uint32_t target;
  std::array<float, 3> position;
  LinkChange link_change;
};

/// Checks, prices and makes collapses, in whatever order it is asked to. First `select` an edge.
class Collapser {
 public:
  /// Where the ends of the edge from a to b meet.
  struct Placement {
    /// From a.
    Float4 offset;
    /// Whether b survives, or else a.
    bool keeps_b;
  };

  Collapser(const Surface& surface, bool locks_borders, const Context& context);

  const PointMesh& mesh() const { return mesh_; }
  const MeshAnalysis& analysis() const { return analysis_; }
  const Wedges& wedges() const { return wedges_; }
  /// With their copies.
  std::uint64_t counted_triangles() const { return counted_; }
  /// The point that has absorbed this one.
  std::uint32_t root_of(std::uint32_t point) { return find_root(parents_, point); }

  bool has_channels() const { return surface_.channels.count != 0; }

  /// Neither point is a hub. False if there is no such edge any more.
  bool select(std::uint32_t a, std::uint32_t b);
  /// Both points are inside a manifold, which stays one.
  bool is_plain() const { return is_plain_; }
  LinkChange link_change() const { return link_change_; }
  /// Of the point that the collapse would leave.
  std::span<const std::uint32_t> neighbors() const { return links_.neighbors(); }
  /// With the cost of the wedges that merge.
  const Quadric& quadric() const { return quadric_; }
  const Component& component() const;
  std::uint32_t dying_triangles() const { return star_.edge_count; }

  bool turns_triangles_over(Float4 offset) const;
  /// The offset nearest to `offset` that keeps the volume, where the surface is closed.
  Float4 keeping_volume(Float4 offset) const;
  /// For a survivor that is pinned: what it costs that the other's wedges take its vertices.
  /// Infinite if it has none of some mesh.
  float match_wedges(bool keeps_b);
  /// `match_wedges` was the last call, if the survivor is pinned.
  Step collapse(const Placement& placement);

  void remove_component(std::uint32_t number);
  /// The last resort, for triangles that no collapse reaches.
  void drop_triangles_between_hubs(std::uint64_t goal);
  bool tidy_hubs() { return mesh_.tidy_hubs(); }
  /// Repeats a step of an earlier run. False if it cannot be made.
  bool repeat(const Step& step);

  CoarseMesh coarse_mesh();

 private:
  struct WedgePair {
    std::uint32_t source;
    std::uint32_t target;

    bool operator==(const WedgePair&) const = default;
  };

  bool has_wedges() const { return mesh_.has_seams() || has_channels(); }
  /// Calls `visit(next, previous, is_at_b, is_real)` for four survivors at a time, relative to a.
  template <class Visit>
  void for_each_four(const Visit& visit) const;

  bool may_fold() const;
  void join_wedges();
  /// Calls `visit(wedge)` for each triangle at a or at b.
  template <class Visit>
  void for_each_wedge(bool is_of_b, const Visit& visit);
  float match_wedge(std::uint32_t wedge, bool keeps_b);
  void kill(std::uint32_t triangle);
  void collapse_to(Float4 position, bool keeps_b);

  const Surface& surface_;
  const Context& context_;
  PointMesh mesh_;
  MeshAnalysis analysis_;
  Wedges wedges_;
  LinkCheck links_;
  Scratch<std::uint32_t> parents_;
  Scratch<std::uint8_t> is_represented_;
  std::uint64_t counted_ = 0;

  std::uint32_t a_ = 0;
  std::uint32_t b_ = 0;
  EdgeStar star_ = {};
  LinkChange link_change_ = LinkChange::none;
  bool is_plain_ = false;
  Quadric quadric_ = {};
  /// The wedges of a and b that the edge's triangles join.
  Scratch<WedgePair> joined_;
  /// Those of the point that goes, each with the pinned vertex that it takes.
  Scratch<WedgePair> matched_;
};

}  // namespace trilace::simplifier
