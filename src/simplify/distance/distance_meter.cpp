// A true bound on the Hausdorff distance, by branch and bound, after Tang, Lee and Kim,
// "Interactive Hausdorff Distance Computation for General Polygonal Models", SIGGRAPH 2009.
//
// The distance to one triangle is convex, so over a convex piece of the other surface it is largest
// at a corner. A piece is done when that bound, for the triangle nearest to its center, is within
// a few percent of the largest distance seen. Otherwise it is cut in two.
//
// Unlike the paper, we cut along the edges of that triangle where we can. Two surfaces that
// coincide then take as many pieces as their overlay has, however small the error. Floats only
// choose the triangle; the bound is computed in doubles.

#include "simplify/distance/distance_meter.h"

#include "core/vector_math.h"
#include "simplify/sampling.h"

namespace trilace::simplifier {
namespace {

using Target = DistanceMeter::Target;
using Corners = std::array<Position, 3>;

/// The work that tightening the bound may take.
constexpr std::size_t leaves_per_triangle = 64;
constexpr std::size_t most_runs = 64;
constexpr std::size_t least_run_size = 256;

Corners corners_of(const Shape& shape, std::uint32_t triangle, const Frame& frame) {
  const auto corner = [&](std::size_t k) {
    return frame.to_exact_frame(shape.positions[shape.list()[triangle][k]]);
  };
  return {corner(0), corner(1), corner(2)};
}

/// The same whatever the order of the corners.
Corners sorted_corners_of(const Shape& shape, std::uint32_t triangle) {
  const std::uint32_t* const own = shape.list()[triangle];
  Corners corners{shape.positions[own[0]], shape.positions[own[1]], shape.positions[own[2]]};
  std::ranges::sort(corners);
  return corners;
}

std::uint64_t hash_of_corners(const Corners& corners) {
  std::uint64_t hash = 0;
  for (const auto& [x, y, z] : corners)
    hash =
        mix_hash(hash, std::rotr(std::bit_cast<std::uint64_t>(x + (1.618 * y) + (2.718 * z)), 29));
  return hash;
}

double area_of(const Corners& corners) {
  const Vector normal = area_normal(corners[0], corners[1], corners[2]);
  return std::sqrt(dot(normal, normal)) / 2;
}

double area_of(const Shape& shape, const Frame& frame) {
  double area = 0;
  for (std::uint32_t t = 0; t < shape.list().size(); ++t)
    area += area_of(corners_of(shape, t, frame));
  return area;
}

Bounds bounds_of(const Shape& shape) {
  if (shape.indices.empty()) return {};
  Bounds bounds{shape.positions[shape.indices[0]], shape.positions[shape.indices[0]]};
  for (const std::uint32_t index : shape.indices)
    bounds = including(bounds, shape.positions[index]);
  return bounds;
}

Scratch<Float4> in_frame(std::span<const Position> positions, const Frame& frame,
                         const Context& context) {
  Scratch<Float4> converted(positions.size(), context);
  std::ranges::transform(positions, converted.begin(),
                         [&](const Position& p) { return frame.to_frame(p); });
  return converted;
}

/// A convex polygon in the frame.
struct Polygon {
  static constexpr std::size_t most_corners = 8;

  std::array<Position, most_corners + 1> corners;
  std::size_t size = 0;
  /// The triangle that its parent was measured to.
  std::uint32_t hint = no_id;

  void add(const Position& corner) { corners[size++] = corner; }
  std::span<const Position> all() const { return {corners.data(), size}; }
};

/// Distances from one surface to another, for a run of its triangles. All lengths are in the frame.
class OneWay {
 public:
  OneWay(const Shape& from, const Target& to, const Frame& frame, const Context& context)
      : from_(from), to_(to), frame_(frame), pieces_(context) {}

  /// Sums the squared distances of samples that are `spacing` apart in area.
  void sample(std::uint32_t triangle, double spacing, bool is_shared) {
    const Corners corners = corners_of(from_, triangle, frame_);
    const Vector ab = difference(corners[1], corners[0]);
    const Vector ac = difference(corners[2], corners[0]);
    owed_ += area_of(corners) / spacing;
    for (std::uint32_t i = 0; owed_ >= 1; ++i) {
      const auto [u, v] = sample_weights(triangle, i);
      const double distance =
          is_shared ? 0 : distance_of(sum(corners[0], sum(scaled(ab, u), scaled(ac, v))), 0);
      sum_of_squares += distance * distance;
      ++samples;
      owed_ -= 1;
    }
  }

  /// Raises `bound` to one for this triangle. False if it may pass the limit.
  bool bound_triangle(std::uint32_t triangle) {
    Polygon& whole = pieces_.emplace_back();
    for (const Position& corner : corners_of(from_, triangle, frame_)) whole.add(corner);
    whole.hint = last_;
    while (!pieces_.empty()) {
      const Polygon piece = pieces_.back();
      pieces_.pop_back();
      if (!visit(piece)) {
        pieces_.clear();
        return false;
      }
    }
    return true;
  }

  double limit = std::numeric_limits<double>::infinity();
  /// Bounds below this are not refined.
  double floor = 0;
  /// The leaves that may be visited before a looser bound is accepted.
  std::size_t budget = 0;

  /// The largest distance of a point, and the largest bound of a piece.
  double seen = 0;
  double bound = 0;
  double sum_of_squares = 0;
  std::size_t samples = 0;

 private:
  static Vec3<Double2> pair_of(const Position& a, const Position& b) {
    return {Double2{a[0], b[0]}, Double2{a[1], b[1]}, Double2{a[2], b[2]}};
  }

  void set_near_triangle(std::uint32_t triangle) {
    if (triangle == last_) return;
    last_ = triangle;
    near_corners_ = corners_of(to_.shape, triangle, frame_);
    const auto& [a, b, c] = near_corners_;
    near_ = {pair_of(a, a), pair_of(b, b), pair_of(c, c)};
  }

  /// The distance to the target, or one within `enough`. The triangle that has it becomes the near
  /// one.
  double distance_of(const Position& point, double enough) {
    TriangleBvh::Hit known;
    if (last_ != no_id) {
      const double distance2 = near_.nearest(pair_of(point, point)).distance2[0];
      if (distance2 <= enough * enough) return std::sqrt(distance2);
      known = {last_, static_cast<float>(distance2)};
    }
    const auto [x, y, z] = to_floats(point);
    const std::uint32_t found =
        to_.bvh.nearest(Float4{x, y, z, 0}, known, static_cast<float>(enough * enough), work_)
            .triangle;
    set_near_triangle(found == no_id ? 0 : found);
    const double distance = std::sqrt(near_.nearest(pair_of(point, point)).distance2[0]);
    if (distance <= limit) seen = std::max(seen, distance);
    return distance;
  }

  /// The corner furthest from the near triangle, and its distance.
  std::pair<std::size_t, double> furthest_corner(const Polygon& piece) const {
    std::pair<std::size_t, double> furthest{0, 0};
    for (std::size_t i = 0; i < piece.size; i += 2) {
      const std::size_t k = std::min(i + 1, piece.size - 1);
      const Double2 distances =
          near_.nearest(pair_of(piece.corners[i], piece.corners[k])).distance2;
      if (distances[0] > furthest.second) furthest = {i, distances[0]};
      if (distances[1] > furthest.second) furthest = {k, distances[1]};
    }
    return {furthest.first, std::sqrt(furthest.second)};
  }

  double tolerance() const { return std::min(std::max(seen, floor) * slack_, limit); }

  bool accept(double own) {
    if (own > tolerance()) return false;
    bound = std::max(bound, own);
    return true;
  }

  bool visit(const Polygon& piece) {
    if (piece.hint != no_id && piece.hint == last_ && accept(furthest_corner(piece).second))
      return true;
    Position center{};
    for (const Position& corner : piece.all())
      center = sum(center, scaled(corner, 1 / static_cast<double>(piece.size)));
    // A triangle that is well within the tolerance will do, and is found sooner.
    if (distance_of(center, std::min(seen, limit) * 0.3) > limit) return false;
    const auto [corner, own] = furthest_corner(piece);
    if (accept(own)) return true;
    if (++work_ > budget) {
      // Any bound is true, so where tightening it takes too long, a looser one is taken.
      work_ = budget - (budget / 16);
      slack_ *= 1.5;
      if (tolerance() >= limit) return false;
    }
    if (cut_along_edge(piece, piece.corners[corner])) return true;
    if (distance_of(piece.corners[corner], seen) > limit) return false;
    return accept(own) || halve(piece);
  }

  /// Cuts off the part beyond the edge of the near triangle that `far` lies furthest outside of.
  bool cut_along_edge(const Polygon& piece, const Position& far) {
    const Vector normal = area_normal(near_corners_[0], near_corners_[1], near_corners_[2]);
    const double least_depth = tolerance() * 0.2;
    double furthest = least_depth;
    Vector best{};
    std::size_t best_side = 3;
    for (std::size_t side = 0; side < 3; ++side) {
      const Position& start = near_corners_[side];
      const Vector outward =
          normalized(cross(difference(near_corners_[(side + 1) % 3], start), normal));
      const auto depth = [&](const Position& p) { return dot(outward, difference(p, start)); };
      if (depth(far) <= furthest || std::ranges::none_of(piece.all(), [&](const Position& p) {
            return depth(p) < -least_depth;
          })) {
        continue;
      }
      std::tie(furthest, best, best_side) = std::tuple(depth(far), outward, side);
    }
    if (best_side != 3) cut(piece, near_corners_[best_side], best);
    return best_side != 3;
  }

  /// False if the piece is too small to tell it from the limit.
  bool halve(const Polygon& piece) {
    const auto furthest_from = [&](const Position& from) {
      return *std::ranges::max_element(piece.all(), {}, [&](const Position& p) {
        return dot(difference(p, from), difference(p, from));
      });
    };
    const Position a = furthest_from(piece.corners[0]);
    const Vector across = difference(furthest_from(a), a);
    const double least = tolerance() / 128;
    if (dot(across, across) < least * least) {
      const double own = furthest_corner(piece).second;
      bound = std::max(bound, own);
      return own <= limit;
    }
    cut(piece, sum(a, scaled(across, 0.5)), across);
    return true;
  }

  /// The part behind the plane is visited first.
  void cut(const Polygon& piece, const Position& origin, const Vector& normal) {
    std::array<Polygon, 2> parts;
    for (std::size_t i = 0; i < piece.size; ++i) {
      const Position& from = piece.corners[i];
      const Position& to = piece.corners[i + 1 == piece.size ? 0 : i + 1];
      const double from_depth = dot(normal, difference(from, origin));
      const double to_depth = dot(normal, difference(to, origin));
      add_corner(parts[from_depth > 0 ? 0 : 1], from);
      if ((from_depth > 0) == (to_depth > 0)) continue;
      const Position crossing =
          sum(from, scaled(difference(to, from), from_depth / (from_depth - to_depth)));
      for (Polygon& part : parts) add_corner(part, crossing);
    }
    parts[1].hint = last_;
    for (const Polygon& part : parts) {
      if (part.size != 0) pieces_.push_back(part);
    }
  }

  /// A piece that is full is set aside, and a new one shares its last diagonal.
  void add_corner(Polygon& piece, const Position& corner) {
    if (piece.size == Polygon::most_corners) {
      pieces_.push_back(piece);
      piece.corners[1] = piece.corners[piece.size - 1];
      piece.size = 2;
    }
    piece.add(corner);
  }

  const Shape& from_;
  const Target& to_;
  const Frame& frame_;
  Scratch<Polygon> pieces_;
  std::uint32_t last_ = no_id;
  Corners near_corners_ = {};
  TriangleLanes<Double2> near_ = {};
  double owed_ = 0.5;
  double slack_ = 1.04;
  std::size_t work_ = 0;
};

struct Batch {
  std::size_t side;
  std::uint32_t first;
  std::uint32_t end;
  OneWay distances;
  std::vector<std::uint32_t> far_vertices = {};
};

}  // namespace

void Shape::add_triangles(std::span<const std::uint32_t> list, std::uint32_t offset) {
  for (std::size_t i = 0; i < list.size(); i += 3) {
    const auto [a, b, c] = std::array{list[i] + offset, list[i + 1] + offset, list[i + 2] + offset};
    if (positions[a] == positions[b] || positions[b] == positions[c] ||
        positions[c] == positions[a])
      continue;
    // A pose can overflow.
    if (!is_finite(positions[a]) || !is_finite(positions[b]) || !is_finite(positions[c])) continue;
    indices.insert(indices.end(), {a, b, c});
  }
}

DistanceMeter::Target::Target(const Shape& own, const Frame& frame, const Context& context)
    : shape(own),
      positions(in_frame(own.positions, frame, context)),
      bvh(own.list(), positions, context) {}

DistanceMeter::DistanceMeter(const Shape& given, const Context& context)
    : context_(context),
      bounds_(bounds_of(given)),
      frame_(bounds_),
      given_(given, frame_, context),
      triangles_(given.list().size(), context),
      firsts_(given.list().size(), context) {
  for (std::uint32_t t = 0; t < firsts_.size(); ++t) {
    const Corners corners = sorted_corners_of(given, t);
    firsts_[t] = triangles_.find_or_add(hash_of_corners(corners), t, [&](std::uint32_t other) {
      return sorted_corners_of(given, other) == corners;
    });
  }
}

std::array<Scratch<std::uint8_t>, 2> DistanceMeter::find_shared_triangles(
    const Shape& simplified) const {
  std::array shared{Scratch<std::uint8_t>(firsts_.size(), 0, context_),
                    Scratch<std::uint8_t>(simplified.list().size(), 0, context_)};
  for (std::uint32_t t = 0; t < simplified.list().size(); ++t) {
    const Corners corners = sorted_corners_of(simplified, t);
    const auto first = triangles_.find(hash_of_corners(corners), [&](std::uint32_t other) {
      return sorted_corners_of(given_.shape, other) == corners;
    });
    if (first) shared[0][*first] = shared[1][t] = 1;
  }
  for (std::size_t t = 0; t < firsts_.size(); ++t) shared[0][t] = shared[0][firsts_[t]];
  return shared;
}

double DistanceMeter::area() const {
  return area_of(given_.shape, frame_) / frame_.scale() / frame_.scale();
}

Measurement DistanceMeter::measure(const Shape& simplified, double limit) const {
  if (given_.shape.indices.empty()) return {};
  if (simplified.indices.empty()) {
    return {{}, {std::vector(given_.shape.indices.begin(), given_.shape.indices.end()), {}}};
  }
  const Target other(simplified, frame_, context_);
  const std::array sides{&given_, &other};
  const auto shared = find_shared_triangles(simplified);
  const std::size_t triangles = std::size_t{given_.shape.list().size()} + simplified.list().size();
  const auto samples = static_cast<double>(
      std::min<std::size_t>(std::clamp<std::size_t>(triangles / 4, 2048, 32768), 16 * triangles));
  const std::array spacings{(area_of(given_.shape, frame_) / samples) + 1e-12,
                            (area_of(simplified, frame_) / samples) + 1e-12};
  // What rounding in doubles may hide.
  const double margin = 1e-12 * bounds_.diagonal();

  Scratch<Batch> runs(context_);
  for (std::size_t side = 0; side < 2; ++side) {
    const std::size_t count = sides[side]->shape.list().size();
    const std::size_t size = std::max(least_run_size, (count / most_runs) + 1);
    for (std::size_t first = 0; first < count; first += size) {
      runs.push_back({side, static_cast<std::uint32_t>(first),
                      static_cast<std::uint32_t>(std::min(count, first + size)),
                      OneWay(sides[side]->shape, *sides[1 - side], frame_, context_)});
      OneWay& distances = runs.back().distances;
      distances.limit = (limit - margin) * frame_.scale();
      distances.floor = 4e-7 * bounds_.diagonal() * frame_.scale();
      distances.budget = 20000 + (triangles * leaves_per_triangle / ((count + size - 1) / size));
    }
  }
  const auto for_each_triangle = [&](const auto& visit) {
    context_.for_each(runs.size(), [&](std::size_t i) {
      for (std::uint32_t t = runs[i].first; t < runs[i].end && (t % 64 != 0 || context_.advance(0));
           ++t)
        visit(runs[i], sides[runs[i].side]->bvh.order()[t]);
    });
  };
  // A first guess at the largest distance spares most pieces from being cut.
  for_each_triangle([&](Batch& run, std::uint32_t t) {
    run.distances.sample(t, spacings[run.side], shared[run.side][t] != 0);
  });
  double seen = 0;
  for (const Batch& run : runs) seen = std::max(seen, run.distances.seen);
  for (Batch& run : runs) run.distances.seen = seen;
  for_each_triangle([&](Batch& run, std::uint32_t t) {
    if (shared[run.side][t] != 0 || run.distances.bound_triangle(t)) return;
    const std::uint32_t* const corners = sides[run.side]->shape.list()[t];
    run.far_vertices.insert(run.far_vertices.end(), corners, corners + 3);
  });

  Measurement result;
  std::size_t sample_count = 0;
  for (const Batch& run : runs) {
    result.error.max = std::max(result.error.max, run.distances.bound);
    result.error.rms += run.distances.sum_of_squares;
    sample_count += run.distances.samples;
    auto& far = result.far_vertices[run.side];
    far.insert(far.end(), run.far_vertices.begin(), run.far_vertices.end());
  }
  result.error.max = std::min((result.error.max / frame_.scale()) + margin, limit);
  result.error.rms = std::min(
      result.error.max,
      std::sqrt(result.error.rms / static_cast<double>(std::max<std::size_t>(sample_count, 1))) /
          frame_.scale());
  return result;
}

}  // namespace trilace::simplifier
