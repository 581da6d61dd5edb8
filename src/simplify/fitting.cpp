// Fits a coarse mesh to samples of the given surface, after Hoppe and others, "Mesh Optimization",
// SIGGRAPH 1993. Each round projects the samples, flips the edges that gain by it, and moves each
// point to the least-squares place for its samples.
//
// A sample is projected only on the triangles near the point that absorbed it. That needs no BVH,
// and never draws one part of a scene toward another that happens to be close.

#include "simplify/fitting.h"

#include <limits>
#include <numeric>

#include "simplify/sampling.h"

namespace trilace::simplifier {
namespace {

constexpr int sweeps_per_round = 3;
constexpr float fit_damping = 0.003F;
/// The weight of a point's quadric beside its samples.
constexpr float quadric_share = 0.08F;
constexpr float most_quadric_growth = 2.5F;
/// A sample whose squared distance is this many times its quadric's mean is ignored.
constexpr float outlier_factor = 30;
/// Between a flipped triangle and the mean normal of its quad.
constexpr float least_flip_cosine = 0.5F;
/// Between a triangle and what it was before the fit.
constexpr float least_drift_cosine = 0.87F;

struct Sample {
  /// Then the area that it stands for.
  Float4 position;
  /// Of the given surface.
  Float4 normal;
  /// Along which its distance is taken. Then its weight in the fit.
  Float4 direction;
  /// Of the corners of its triangle. Then its squared distance.
  Float4 weights;
  /// The point among whose triangles it is looked for, and the triangle found or `no_id`.
  std::uint32_t home;
  std::uint32_t triangle;
};

/// The numbers of samples, grouped by one of their members.
class SampleGroups {
 public:
  explicit SampleGroups(const Context& context) : starts_(context), numbers_(context) {}

  /// Those with a key of `no_id` are left out.
  void regroup(std::span<const Sample> samples, std::uint32_t Sample::* key, std::size_t keys) {
    starts_.assign(keys + 2, 0);
    for (const Sample& sample : samples) {
      if (sample.*key != no_id) ++starts_[std::size_t{sample.*key} + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    numbers_.resize(starts_.back());
    for (std::uint32_t i = 0; i < samples.size(); ++i) {
      if (samples[i].*key != no_id) numbers_[starts_[std::size_t{samples[i].*key} + 1]++] = i;
    }
  }

  std::span<const std::uint32_t> operator[](std::size_t key) const {
    return {numbers_.data() + starts_[key], numbers_.data() + starts_[key + 1]};
  }

 private:
  Scratch<std::uint32_t> starts_;
  Scratch<std::uint32_t> numbers_;
};

class Fitter {
 public:
  Fitter(const Surface& surface, const Wedges& wedges, CoarseMesh& mesh, const Context& context)
      : surface_(surface),
        wedges_(wedges),
        mesh_(mesh),
        context_(context),
        corners_(mesh.list(), context),
        samples_(context),
        groups_(context),
        allowed_(context),
        first_normals_(mesh.triangles.size(), context) {
    for (std::uint32_t t = 0; t < first_normals_.size(); ++t) first_normals_[t] = unit_normal_of(t);
    allowed_.reserve(mesh.points.size());
    for (const CoarseMesh::Point& point : mesh.points)
      allowed_.push_back(most_quadric_growth * point.quadric.linear[3]);
  }

  void run(Effort effort) {
    const auto [samples, rounds] =
        effort == Effort::best ? std::pair(24.0F, 12) : std::pair(8.0F, 3);
    take_samples(samples);
    sort_samples();
    project();
    const bool may_move = std::ranges::any_of(mesh_.points, &CoarseMesh::Point::may_move);
    for (int round = 0; round < rounds && context_.advance(0); ++round) {
      project();
      if ((round + 1 < rounds || !may_move) && flip_edges()) project();
      for (int sweep = 0; sweep < sweeps_per_round && may_move; ++sweep) move_points();
    }
  }

 private:
  std::uint32_t point_at(Corner corner) const {
    return mesh_.list()[triangle_of(corner)][side_of(corner)];
  }
  static std::size_t index_of(Corner corner) {
    return (3 * std::size_t{triangle_of(corner)}) + side_of(corner);
  }
  Float4 position_at(Corner corner) const { return mesh_.points[point_at(corner)].position; }
  bool is_hub(std::uint32_t point) const { return corners_[point].size() > most_fan_triangles; }

  /// About `per_triangle` for each coarse triangle, whatever its size.
  void take_samples(float per_triangle) {
    Scratch<float> owed(mesh_.points.size(), 0.5F, context_);
    samples_.reserve(
        static_cast<std::size_t>(1.2F * per_triangle * static_cast<float>(mesh_.triangles.size())));
    for (std::uint32_t t = 0; t < surface_.list.size(); ++t) {
      if (mesh_.is_represented[t] == 0) continue;
      const std::uint32_t* const vertices = surface_.list[t];
      std::array<std::uint32_t, 3> homes{};
      float density = 0;
      for (std::size_t k = 0; k < 3; ++k) {
        homes[k] = mesh_.point_of_vertex[vertices[k]];
        // A point has two triangles' worth of area, and its quadric counts that three times.
        if (homes[k] != no_id)
          density += 2 * per_triangle / (mesh_.points[homes[k]].quadric.area() + 1e-20F);
      }
      // Where the collapses made no error, there is nothing to fit.
      if (std::ranges::count(homes, no_id) != 0 ||
          std::ranges::none_of(homes, [&](std::uint32_t home) { return allowed_[home] > 0; }))
        continue;
      const Float4 a = surface_.positions[vertices[0]];
      const Float4 ab = surface_.positions[vertices[1]] - a;
      const Float4 ac = surface_.positions[vertices[2]] - a;
      const Float4 normal = cross3(ab, ac);
      const float importance = surface_.spaces[surface_.space_of(vertices[0])].importance;
      float& due = owed[homes[0]] += std::sqrt(length2(normal)) / 2 * importance * density;
      for (std::uint32_t i = 0; due >= 1; ++i) {
        const auto [u, v] = sample_weights(t, i);
        const std::uint32_t home = homes[heaviest(Float4{1 - u - v, u, v, 0})];
        samples_.push_back({with_last(a + (ab * u) + (ac * v), 1 / density), normal, Float4{},
                            Float4{}, home, no_id});
        due -= 1;
      }
    }
  }

  /// Those of a point are then together in memory, however the given triangles were shuffled.
  void sort_samples() {
    groups_.regroup(samples_, &Sample::home, mesh_.points.size());
    Scratch<Sample> sorted(context_);
    sorted.reserve(samples_.size());
    for (std::size_t point = 0; point < mesh_.points.size(); ++point) {
      for (const std::uint32_t number : groups_[point]) sorted.push_back(samples_[number]);
    }
    samples_ = std::move(sorted);
  }

  static std::uint32_t heaviest(Float4 weights) { return least_lane(-with_last(weights, -1)); }

  void project() {
    groups_.regroup(samples_, &Sample::home, mesh_.points.size());
    for_each_run(mesh_.points.size(), 512, context_, [&](std::size_t first, std::size_t end) {
      for (std::size_t point = first; point < end; ++point)
        project_at(static_cast<std::uint32_t>(point));
    });
    for (Sample& sample : samples_) {
      sample.direction[3] = sample.position[3];
      // Such a sample has not found its triangle yet.
      const Quadric& home = mesh_.points[sample.home].quadric;
      if (sample.weights[3] * home.area() > outlier_factor * home.linear[3])
        sample.direction[3] = 0;
    }
    groups_.regroup(samples_, &Sample::triangle, mesh_.triangles.size());
  }

  void project_at(std::uint32_t point) {
    const std::span<const Corner> corners = corners_[point];
    if (is_hub(point) || corners.empty()) {
      for (const std::uint32_t number : groups_[point]) samples_[number].triangle = no_id;
      return;
    }
    std::array<TriangleLanes<Float4>, most_fan_triangles / 4> fours;
    const std::size_t count = (corners.size() + 3) / 4;
    const auto triangle_in = [&](std::size_t four, std::uint32_t lane) {
      return triangle_of(corners[std::min((4 * four) + lane, corners.size() - 1)]);
    };
    for (std::size_t four = 0; four < count; ++four) {
      const auto side = [&](std::uint32_t k) {
        return gather_points(
            [&](auto i) { return position_at(corner_of(triangle_in(four, i), k)); });
      };
      fours[four] = {side(0), side(1), side(2)};
    }
    for (const std::uint32_t number : groups_[point]) {
      Sample& sample = samples_[number];
      float least = std::numeric_limits<float>::infinity();
      for (std::size_t four = 0; four < count; ++four) {
        const auto nearest = fours[four].nearest(broadcast(sample.position));
        // The far side of a thin wall is no match.
        const Float4 ranks = select(dot(fours[four].normal(), broadcast(sample.normal)) < 0,
                                    nearest.distance2 * 4, nearest.distance2);
        const std::uint32_t lane = least_lane(ranks);
        if (ranks[lane] >= least) continue;
        least = ranks[lane];
        sample.triangle = triangle_in(four, lane);
        sample.weights = Float4{1 - nearest.u[lane] - nearest.v[lane], nearest.u[lane],
                                nearest.v[lane], nearest.distance2[lane]};
      }
      if (std::isfinite(least)) settle(sample);
    }
  }

  Float4 gap_of(const Sample& sample, const std::array<Float4, 3>& corners) const {
    return (corners[0] - sample.position) + ((corners[1] - corners[0]) * sample.weights[1]) +
           ((corners[2] - corners[0]) * sample.weights[2]);
  }
  std::array<Float4, 3> corners_of(std::uint32_t triangle) const {
    const Corner first = corner_of(triangle, 0);
    return {position_at(first), position_at(first + 1), position_at(first + 2)};
  }

  Float4 unit_normal_of(std::uint32_t triangle) const {
    const auto [a, b, c] = corners_of(triangle);
    const Float4 normal = cross3(b - a, c - a);
    return normal * (1 / std::sqrt(length2(normal) + 1e-30F));
  }

  void settle(Sample& sample) const {
    const std::uint32_t home = point_at(corner_of(sample.triangle, heaviest(sample.weights)));
    if (!is_hub(home)) sample.home = home;
    const std::array<Float4, 3> corners = corners_of(sample.triangle);
    const bool is_inside =
        std::min({sample.weights[0], sample.weights[1], sample.weights[2]}) > 1e-6F;
    const Float4 direction = is_inside ? cross3(corners[1] - corners[0], corners[2] - corners[0])
                                       : gap_of(sample, corners);
    sample.direction = direction * (1 / std::sqrt(length2(direction) + 1e-30F));
  }

  void move_points() {
    for (std::uint32_t number = 0; number < mesh_.points.size(); ++number) {
      CoarseMesh::Point& point = mesh_.points[number];
      if (!point.may_move || point.is_frozen || allowed_[number] <= 0 || is_hub(number)) continue;
      const Quadric errors = errors_about(number);
      const Float4 step =
          -lane_of(QuadricLanes::of(errors).solve(broadcast(errors.linear), fit_damping), 0);
      // A smaller step is rounding, and would only spoil a surface that is exact.
      const float least2 = (1e-8F * point.quadric.area()) + (1e-13F * length2(point.position));
      for (const float share : {1.0F, 0.4F}) {
        if (!(length2(step) > least2) || point.quadric.at(step * share) > allowed_[number] ||
            turns_triangles_over(number, step * share))
          continue;
        point.position += step * share;
        point.quadric = point.quadric.moved(step * share);
        break;
      }
    }
  }

  /// The point's own quadric counts a little, since it alone knows of borders, seams and
  /// attributes.
  Quadric errors_about(std::uint32_t point) const {
    const Quadric& own = mesh_.points[point].quadric;
    Quadric errors{
        own.diagonal * quadric_share, own.mixed * quadric_share, own.linear * quadric_share, {}};
    for (const Corner corner : corners_[point]) {
      const std::array<Float4, 3> corners = corners_of(triangle_of(corner));
      for (const std::uint32_t number : groups_[triangle_of(corner)]) {
        const Sample& sample = samples_[number];
        errors.add_square(with_last(sample.direction * sample.weights[side_of(corner)],
                                    dot3(sample.direction, gap_of(sample, corners))),
                          sample.direction[3]);
      }
    }
    return errors;
  }

  bool turns_triangles_over(std::uint32_t number, Float4 step) const {
    const CoarseMesh::Point& point = mesh_.points[number];
    const auto corners = corners_[number];
    const Facing facing{point.quadric.facing(), point.up};
    for (std::size_t first = 0; first < corners.size(); first += 4) {
      const auto corner = [&](std::uint32_t i) {
        return corners[std::min(first + i, corners.size() - 1)];
      };
      const Points4 next = gather_points(
          [&](auto i) { return position_at(next_corner(corner(i))) - point.position; });
      const Points4 previous = gather_points(
          [&](auto i) { return position_at(previous_corner(corner(i))) - point.position; });
      const Points4 normal = cross(next - broadcast(step), previous - next);
      const Points4 first_normal =
          gather_points([&](auto i) { return first_normals_[triangle_of(corner(i))]; });
      const Int4 has_drifted =
          dot(normal, first_normal) <
          lane_sqrt(dot(normal, normal) * dot(first_normal, first_normal)) * least_drift_cosine;
      if (any_lane(has_drifted | move_turns_over(next, previous, Points4{}, step, facing)))
        return true;
    }
    return false;
  }

  /// The corners of the quad round an edge from a to b: its own triangle is a, b, c, and its twin's
  /// is b, a, d.
  struct Quad {
    Corner a, b, c, d, twin;
  };

  Quad quad_of(Corner edge, Corner twin) const {
    return {edge, next_corner(edge), previous_corner(edge), previous_corner(twin), twin};
  }

  /// The triangles that have both points. `found` gets one where `to` follows `from`.
  std::uint32_t count_on_edge(std::uint32_t from, std::uint32_t to, Corner& found) const {
    std::uint32_t count = 0;
    for (const Corner corner : corners_[from]) {
      const bool follows = point_at(next_corner(corner)) == to;
      if (follows) found = corner;
      count += follows || point_at(previous_corner(corner)) == to ? 1U : 0U;
    }
    return count;
  }

  /// The twin of an edge that is manifold, on no seam, and whose other diagonal is no edge yet.
  Corner twin_to_flip(Corner edge) const {
    const std::uint32_t a = point_at(edge);
    const std::uint32_t b = point_at(next_corner(edge));
    const std::uint32_t c = point_at(previous_corner(edge));
    Corner twin = no_corner;
    if (a > b || is_hub(b) || is_hub(c) || count_on_edge(b, a, twin) != 2 || twin == no_corner)
      return no_corner;
    const std::uint32_t d = point_at(previous_corner(twin));
    const auto wedge = [&](Corner corner) { return mesh_.wedges[index_of(corner)]; };
    const auto material = [&](Corner corner) {
      return surface_.material_of(mesh_.triangles[triangle_of(corner)]);
    };
    const auto is_frozen = [&](std::uint32_t point) { return mesh_.points[point].is_frozen; };
    Corner unused = no_corner;
    const bool may_flip =
        c != d && wedge(edge) == wedge(next_corner(twin)) &&
        wedge(next_corner(edge)) == wedge(twin) && material(edge) == material(twin) &&
        std::ranges::none_of(std::array{a, b, c, d}, is_frozen) && count_on_edge(c, d, unused) == 0;
    return may_flip ? twin : no_corner;
  }

  float gain_of_flip(const Quad& quad) const {
    const Float4 a = position_at(quad.a);
    const Float4 b = position_at(quad.b);
    const Float4 c = position_at(quad.c);
    const Float4 d = position_at(quad.d);
    // The triangles as they are, then as they would be.
    const TriangleLanes<Float4> triangles(transpose(a, b, a, b), transpose(b, a, d, c),
                                          transpose(c, d, c, d));
    const Points4& normals = triangles.normal();
    const Float4 both = lane_of(normals, 0) + lane_of(normals, 1);
    const Float4 sizes = lane_sqrt(dot(normals, normals));
    const Float4 cosines = dot(normals, broadcast(both));
    const float least_size = 1e-3F * std::max(length2(b - a), length2(d - c));
    const Float4 up = mesh_.points[point_at(quad.a)].up;
    const Int4 is_bad = (dot(normals, broadcast(up)) < sizes * least_up_cosine * length2(up)) |
                        (cosines <= sizes * std::sqrt(length2(both)) * least_flip_cosine) |
                        (sizes < least_size) |
                        (lane_max(dot(normals, broadcast(first_normals_[triangle_of(quad.a)])),
                                  dot(normals, broadcast(first_normals_[triangle_of(quad.twin)]))) <
                         sizes * least_drift_cosine);
    if (is_bad[2] != 0 || is_bad[3] != 0) return 0;

    // A sliver may have no samples, so the gain must be in proportion to the change.
    const float area = (sizes[0] + sizes[1]) / 2;
    const float volume = dot3(lane_of(normals, 0), d - a);
    const float height = volume / std::sqrt(length2(both));
    const auto wedge = [&](Corner corner) { return mesh_.wedges[index_of(corner)]; };
    const float importance = surface_.spaces[surface_.space_of(wedge(quad.a))].importance;
    float gain = -area * importance *
                 ((0.01F * height * height) + (1e-9F * area) +
                  wedges_.flip_cost({wedge(quad.a), wedge(quad.b), wedge(quad.c), wedge(quad.d)},
                                    {a, b, c, d}));
    for (const Corner corner : {quad.a, quad.twin}) {
      for (const std::uint32_t number : groups_[triangle_of(corner)]) {
        const Sample& sample = samples_[number];
        const Float4 distances = triangles.nearest(broadcast(sample.position)).distance2;
        gain += sample.direction[3] *
                (std::min(distances[0], distances[1]) - std::min(distances[2], distances[3]));
      }
    }
    return gain;
  }

  struct Flip {
    float gain = 0;
    Corner edge = no_corner;
    Corner twin = no_corner;
  };

  Flip best_flip_of(std::uint32_t triangle) const {
    Flip best;
    for (Corner edge = corner_of(triangle, 0); edge < corner_of(triangle, 3); ++edge) {
      const Corner twin = twin_to_flip(edge);
      const float gain = twin == no_corner ? 0 : gain_of_flip(quad_of(edge, twin));
      if (gain > best.gain) best = {gain, edge, twin};
    }
    return best;
  }

  bool flip_edges() {
    Scratch<Flip> flips(mesh_.triangles.size(), Flip{}, context_);
    for_each_run(flips.size(), 1024, context_, [&](std::size_t first, std::size_t end) {
      for (std::size_t t = first; t < end; ++t)
        flips[t] = best_flip_of(static_cast<std::uint32_t>(t));
    });
    std::erase_if(flips, [](const Flip& flip) { return flip.edge == no_corner; });
    std::ranges::sort(flips, {}, [](const Flip& flip) { return std::pair(-flip.gain, flip.edge); });
    Scratch<std::uint8_t> is_changed(mesh_.triangles.size(), 0, context_);
    Scratch<std::uint8_t> has_new_edge(mesh_.points.size(), 0, context_);
    for (const Flip& flip : flips) {
      if (is_changed[triangle_of(flip.edge)] != 0 || is_changed[triangle_of(flip.twin)] != 0)
        continue;
      const Quad quad = quad_of(flip.edge, flip.twin);
      // Two flips must not make the same edge.
      if (has_new_edge[point_at(quad.c)] != 0 && has_new_edge[point_at(quad.d)] != 0) continue;
      has_new_edge[point_at(quad.c)] = has_new_edge[point_at(quad.d)] = 1;
      is_changed[triangle_of(flip.edge)] = is_changed[triangle_of(flip.twin)] = 1;
      for (Scratch<std::uint32_t>* const values : {&mesh_.indices, &mesh_.wedges}) {
        (*values)[index_of(quad.b)] = (*values)[index_of(quad.d)];
        (*values)[index_of(next_corner(quad.twin))] = (*values)[index_of(quad.c)];
      }
      const std::array old{first_normals_[triangle_of(flip.edge)],
                           first_normals_[triangle_of(flip.twin)]};
      for (const std::uint32_t t : {triangle_of(flip.edge), triangle_of(flip.twin)}) {
        first_normals_[t] = old[dot3(unit_normal_of(t), old[1] - old[0]) > 0 ? 1 : 0];
      }
    }
    if (!flips.empty()) corners_ = CornerLists(mesh_.list(), context_);
    return !flips.empty();
  }

  const Surface& surface_;
  const Wedges& wedges_;
  CoarseMesh& mesh_;
  const Context& context_;
  CornerLists corners_;
  Scratch<Sample> samples_;
  /// By triangle, except within `project`.
  SampleGroups groups_;
  /// By point: how far its quadric may rise. Samples miss slivers, and the quadric does not.
  Scratch<float> allowed_;
  /// By triangle, before any move. Small turns must not add up to a flip.
  Scratch<Float4> first_normals_;
};

}  // namespace

void fit_to_surface(const Surface& surface, const Wedges& wedges, Effort effort, CoarseMesh& mesh,
                    const Context& context) {
  Fitter(surface, wedges, mesh, context).run(effort);
}

}  // namespace trilace::simplifier
