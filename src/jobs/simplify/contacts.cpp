// Two instances meet where their open edges have a vertex at one place. Their transforms round
// differently, so places are compared within a few steps of `float`, by a sweep along one
// direction.

#include <numeric>

#include "core/first_seen.h"
#include "core/scalars.h"
#include "core/union_find.h"
#include "jobs/simplify/scene_surface.h"

namespace trilace::simplifier {
namespace {

/// Past this many copies of border vertices, those of instances are all locked.
constexpr std::uint64_t most_border_copies = 8'000'000;

struct BorderVertex {
  /// Along the sweep.
  double depth;
  std::uint32_t vertex;
  std::uint32_t instance;
};

class ContactSearch {
 public:
  ContactSearch(SceneSurface& scene, const Context& context)
      : scene_(scene),
        surface_(scene.surface),
        context_(context),
        firsts_(surface_.positions.size(), context),
        borders_(context) {}

  void run() {
    find_points();
    find_borders();
    std::ranges::sort(borders_, {}, [](const BorderVertex& b) {
      return std::tuple(b.depth, b.vertex, b.instance);
    });
    // A bound keeps a heap of instances at one place from taking quadratic time.
    constexpr std::size_t most_neighbors = 48;
    for (std::size_t i = 0; i < borders_.size(); ++i) {
      const Spot own = spot_of(borders_[i]);
      for (std::size_t k = i + 1; k < std::min(borders_.size(), i + most_neighbors); ++k) {
        if (borders_[k].depth - borders_[i].depth > 2 * (own.tolerance + widest_tolerance_)) break;
        const Spot other = spot_of(borders_[k]);
        const Vector gap = difference(own.position, other.position);
        if (std::sqrt(dot(gap, gap)) <= own.tolerance + other.tolerance)
          meet(borders_[i], borders_[k]);
      }
    }
    for (std::uint32_t vertex = 0; vertex < firsts_.size(); ++vertex) {
      surface_.positions[vertex] = surface_.positions[find_root(firsts_, vertex)];
    }
  }

 private:
  struct Spot {
    Position position;
    double tolerance;
  };

  const InstanceList& instances_of(std::uint32_t vertex) const {
    return scene_.layout.instances_of(scene_.layout.pieces[surface_.meshes[vertex]]);
  }

  Spot spot_of(const BorderVertex& border) const {
    const Transform& transform = instances_of(border.vertex).instances[border.instance].transform;
    const Position& own = scene_.mesh_of(surface_.meshes[border.vertex])
                              .positions[scene_.mesh_vertices[border.vertex]];
    const Vector turned = transform.direction(own);
    return {transform.point(own), 3e-7 * (std::sqrt(dot(turned, turned)) +
                                          std::sqrt(dot(transform.origin, transform.origin)))};
  }

  /// Within each piece.
  void find_points() {
    FirstSeen seen(firsts_.size(), context_);
    for (std::uint32_t vertex = 0; vertex < firsts_.size(); ++vertex) {
      const Float4 position = surface_.positions[vertex];
      firsts_[vertex] = seen.find_or_add(
          hash_of(position, surface_.meshes[vertex]), vertex, [&](std::uint32_t other) {
            return surface_.meshes[other] == surface_.meshes[vertex] &&
                   is_same_point(surface_.positions[other], position);
          });
    }
  }

  void find_borders() {
    // At a vertex inside a surface, each neighbor follows it in one triangle and precedes it in
    // another.
    Scratch<std::uint64_t> balances(firsts_.size(), 0, context_);
    for (std::uint32_t t = 0; t < surface_.list.size(); ++t) {
      const auto point = [&](std::uint32_t side) { return firsts_[surface_.list[t][side]]; };
      for (std::uint32_t side = 0; side < 3; ++side) {
        balances[point(side)] +=
            mix_hash(1, point(next_side(side))) - mix_hash(1, point(previous_side(side)));
      }
    }
    std::uint64_t copies = 0;
    for (std::uint32_t vertex = 0; vertex < firsts_.size(); ++vertex) {
      if (balances[vertex] != 0) copies += instances_of(vertex).instances.size() - 1;
    }
    for (std::uint32_t vertex = 0; vertex < firsts_.size(); ++vertex) {
      const InstanceList& list = instances_of(vertex);
      if (balances[vertex] == 0 || !list.is_drawn) continue;
      const bool is_too_many = copies > most_border_copies && list.instances.size() > 1;
      if (is_too_many) surface_.freedoms[vertex] = Freedom::locked;
      for (std::uint32_t instance = 0; instance < (is_too_many ? 1 : list.instances.size());
           ++instance) {
        const Spot spot = spot_of({0, vertex, instance});
        const double depth = dot(spot.position, {0.5257, 0.3183, 0.7889});
        widest_tolerance_ = std::max(widest_tolerance_, spot.tolerance);
        if (std::isfinite(depth)) borders_.push_back({depth, vertex, instance});
      }
    }
  }

  void meet(const BorderVertex& a, const BorderVertex& b) {
    const bool is_in_one_space =
        surface_.space_of(a.vertex) == surface_.space_of(b.vertex) && a.instance == b.instance;
    const bool is_placed_alike = instances_of(a.vertex).instances[a.instance].transform ==
                                 instances_of(b.vertex).instances[b.instance].transform;
    const Piece& piece_a = scene_.layout.pieces[surface_.meshes[a.vertex]];
    const Piece& piece_b = scene_.layout.pieces[surface_.meshes[b.vertex]];
    // Two grids of integers would round a moved vertex apart.
    const bool rounds_alike =
        (!is_integer(piece_a.position_type) && !is_integer(piece_b.position_type)) ||
        (is_placed_alike && piece_a.position_type == piece_b.position_type &&
         piece_a.is_normalized == piece_b.is_normalized);
    if (is_in_one_space && rounds_alike) {
      if (!is_placed_alike) unite(firsts_, a.vertex, b.vertex);
    } else if (!is_placed_alike || &piece_a != &piece_b) {
      surface_.freedoms[a.vertex] = surface_.freedoms[b.vertex] = Freedom::locked;
    }
  }

  SceneSurface& scene_;
  Surface& surface_;
  const Context& context_;
  /// A forest of the vertices that are to be at one place.
  Scratch<std::uint32_t> firsts_;
  Scratch<BorderVertex> borders_;
  double widest_tolerance_ = 0;
};

}  // namespace

void keep_contacts(SceneSurface& scene, const Context& context) {
  const Layout& layout = scene.layout;
  if (layout.pieces.size() > 1 ||
      (!layout.pieces.empty() && layout.copies_of(layout.pieces[0]) > 1)) {
    ContactSearch(scene, context).run();
  }
}

}  // namespace trilace::simplifier
