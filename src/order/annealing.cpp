// Strips with the fewest indices, by simulated annealing.
//
// Each triangle has one variable: the side that its strip does not cross. Two triangles are linked
// if neither shuts their common edge, so any assignment covers the mesh with paths and loops, and
// its cost in indices is a sum over edges. Across its side k a triangle shows (shut - k) mod 3:
// 0 and 0 is no link; equal values are a link; 1 and 2 are a link with a swap; 0 against 1 or 2
// ends a strip.
//
// A visit redraws the variable by the rule of Suwa and Todo ("Markov Chain Monte Carlo Method
// without Detailed Balance", Physical Review Letters 105, 2010), which stays put as seldom as the
// odds allow. All arithmetic is in integers, so that every platform agrees.

#include "order/annealing.h"

#include <algorithm>
#include <array>

#include "core/first_seen.h"

namespace trilace {
namespace {

using Faces = std::array<std::uint8_t, 4>;

/// What a triangle shows across each side, by its shut side.
constexpr std::array<Faces, 3> faces_by_shut{{{0, 2, 1, 0}, {1, 0, 2, 0}, {2, 1, 0, 0}}};

/// A 16-bit random number at or over one threshold shuts side 1; over both, side 2.
using Thresholds = std::array<std::uint32_t, 2>;
/// By what the three neighbours show and the present shut side, as digits in base 3.
using MoveTable = std::array<Thresholds, 81>;

std::uint32_t edge_energy(const AnnealingPlan& plan, std::uint32_t a, std::uint32_t b) {
  const std::array<std::uint32_t, 4> by_sum{0, plan.bad_end, plan.good_end, plan.swap};
  return a == b ? 0 : by_sum[a + b];
}

/// Lays the three weights round a circle, and turns it by the largest.
Thresholds turn_thresholds(const std::array<std::uint64_t, 3>& weights, std::size_t from) {
  const std::array<std::uint64_t, 4> starts{0, weights[0], weights[0] + weights[1],
                                            weights[0] + weights[1] + weights[2]};
  const std::uint64_t begin = starts[from] + std::ranges::max(weights);
  const std::uint64_t end = begin + weights[from];
  Thresholds thresholds = {};
  for (std::size_t to = 0; to < 2; ++to) {
    std::uint64_t overlap = 0;
    for (const std::uint64_t lap : {std::uint64_t{0}, starts[3]}) {
      overlap += std::clamp(lap + starts[to + 1], begin, end) - std::clamp(lap, begin, end);
    }
    thresholds[to] = static_cast<std::uint32_t>((overlap << 16) / weights[from]);
  }
  return thresholds;
}

MoveTable tabulate_moves(const AnnealingPlan& plan, std::uint32_t odds) {
  MoveTable table;
  for (std::uint32_t shown = 0; shown < 27; ++shown) {
    std::array<std::uint32_t, 3> energies;
    for (std::size_t shut = 0; shut < 3; ++shut) {
      const Faces& faces = faces_by_shut[shut];
      energies[shut] = edge_energy(plan, faces[0], shown % 3) +
                       edge_energy(plan, faces[1], shown / 3 % 3) +
                       edge_energy(plan, faces[2], shown / 9);
    }
    std::array<std::uint64_t, 3> weights;
    for (std::size_t shut = 0; shut < 3; ++shut) {
      weights[shut] = 1ULL << 40;
      for (std::uint32_t e = std::ranges::min(energies); e < energies[shut]; ++e) {
        weights[shut] = std::max<std::uint64_t>(1, weights[shut] * odds / 1024);
      }
    }
    for (std::size_t from = 0; from < 3; ++from) {
      table[(std::size_t{3} * shown) + from] = turn_thresholds(weights, from);
    }
  }
  return table;
}

class Annealer {
 public:
  Annealer(const TriangleList& piece, const Context& context)
      : count_(piece.size()),
        triangles_(count_, context),
        twins_(4 * std::size_t{count_}, context),
        faces_(count_ + 1, faces_by_shut[0], context),
        is_taken_(count_, 0, context),
        path_(context) {
    // Visiting in strides keeps neighbours apart, so that one visit need not wait for the last.
    constexpr std::uint32_t stride = 16;
    Scratch<std::uint32_t> places(count_, context);
    std::uint32_t place = 0;
    for (std::uint32_t start = 0; start < stride; ++start) {
      for (std::uint32_t triangle = start; triangle < count_; triangle += stride) {
        triangles_[places[triangle] = place++] = triangle;
      }
    }
    const Scratch<Corner> twins = find_twins(piece, CornerLists(piece, context), context);
    for (Corner corner = 0; corner < twins.size(); ++corner) {
      const Corner twin = twins[corner];
      twins_[corner_of(places[triangle_of(corner)], side_of(corner))] =
          twin == no_corner ? border() : corner_of(places[triangle_of(twin)], side_of(twin));
    }
  }

  void sweep(const MoveTable& table) {
    const Corner* twins = twins_.data();
    Faces* const faces = faces_.data();
    const auto shown = [faces](Corner corner) -> std::size_t {
      return reinterpret_cast<const std::uint8_t*>(faces)[corner];
    };
    std::uint64_t random = random_;
    for (Faces* at = faces; at != faces + count_; ++at, twins += 4) {
      const std::size_t around = shown(twins[0]) + (3 * shown(twins[1])) + (9 * shown(twins[2]));
      const Thresholds& thresholds = table[(3 * around) + (*at)[0]];
      random = (random * 6364136223846793005) + 1442695040888963407;
      const auto draw = static_cast<std::uint32_t>(random >> 48);
      *at = faces_by_shut[(draw >= thresholds[0] ? 1U : 0U) + (draw >= thresholds[1] ? 1U : 0U)];
    }
    random_ = random;
  }

  void write_paths(const TriangleList& piece, std::uint32_t* out) {
    const auto write_path = [&] {
      for (const Corner entry : path_) {
        out = std::copy_n(piece[triangles_[triangle_of(entry)]], 3, out);
      }
    };
    for (Corner corner = 0; corner < border(); ++corner) {
      if (side_of(corner) == 3 || is_taken_[triangle_of(corner)] != 0) continue;
      if (face(corner) == 0 || is_linked(corner)) continue;
      take_path(corner);
      orient_path();
      write_path();
    }
    for (std::uint32_t place = 0; place < count_; ++place) {
      if (is_taken_[place] != 0) continue;
      take_path(corner_of(place, next_side(faces_[place][0])));
      cut_loop();
      orient_path();
      write_path();
    }
  }

 private:
  Corner border() const { return corner_of(count_, 0); }
  std::uint32_t face(Corner corner) const { return faces_[triangle_of(corner)][side_of(corner)]; }
  bool is_linked(Corner corner) const { return face(corner) != 0 && face(twins_[corner]) != 0; }

  /// Fills `path_` with the side by which each triangle is entered.
  void take_path(Corner entry) {
    path_.clear();
    while (is_taken_[triangle_of(entry)] == 0) {
      is_taken_[triangle_of(entry)] = 1;
      path_.push_back(entry);
      const Corner exit = face(entry) == 1 ? previous_corner(entry) : next_corner(entry);
      if (!is_linked(exit)) break;
      entry = twins_[exit];
    }
  }

  /// A cut saves the swaps on that link and on the two beside it.
  void cut_loop() {
    const std::size_t size = path_.size();
    const auto swaps_at = [&](std::size_t link) {
      const Corner entry = path_[link % size];
      return face(entry) != face(twins_[entry]) ? 1 : 0;
    };
    std::size_t best_link = 0;
    int most_saved = -1;
    for (std::size_t link = 0; link < size; ++link) {
      const int saved = swaps_at(link + size - 1) + swaps_at(link) + swaps_at(link + 1);
      if (saved <= most_saved) continue;
      most_saved = saved;
      best_link = link;
    }
    std::ranges::rotate(path_, path_.begin() + static_cast<std::ptrdiff_t>(best_link));
  }

  /// A strip's second triangle leaves by its previous side for free. If this path's does not, the
  /// other end can be no worse.
  void orient_path() {
    if (path_.size() > 2 && face(path_[1]) != 1) std::ranges::reverse(path_);
  }

  const std::uint32_t count_;
  /// The piece's triangle at each place in the visiting order, which the other arrays follow.
  Scratch<std::uint32_t> triangles_;
  Scratch<Corner> twins_;
  /// One more stands beyond the border, and shows 0.
  Scratch<Faces> faces_;
  Scratch<std::uint8_t> is_taken_;
  Scratch<Corner> path_;
  std::uint64_t random_ = 1;
};

}  // namespace

void anneal_strips(const TriangleList& piece, const AnnealingPlan& plan,
                   std::span<std::uint32_t> ordered, const Context& context) {
  constexpr std::uint32_t stages = 16;
  constexpr std::uint32_t freezing_sweeps = 4;
  Annealer annealer(piece, context);
  const std::uint64_t count = piece.size();
  for (std::uint32_t stage = 0; stage < stages; ++stage) {
    const MoveTable table = tabulate_moves(
        plan, plan.first_odds - ((plan.first_odds - plan.last_odds) * stage / (stages - 1)));
    for (std::uint32_t sweep = 0; sweep < plan.sweeps / stages; ++sweep) annealer.sweep(table);
    const std::uint64_t share = (count * (stage + 1) / stages) - (count * stage / stages);
    if (!context.advance(static_cast<std::size_t>(share))) return;
  }
  const MoveTable frozen = tabulate_moves(plan, 1);
  for (std::uint32_t sweep = 0; sweep < freezing_sweeps; ++sweep) annealer.sweep(frozen);
  annealer.write_paths(piece, ordered.data());
}

}  // namespace trilace
