// Takes a ray through the trees. Floats and fused multiply-adds are free to round as they will
// here, since each box is grown by more than they can be off.

#include "pack/query/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pack/query/trace.cpp"
#include <hwy/foreach_target.h>

#include "pack/query/ray_sieve-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilace::lace::HWY_NAMESPACE {
namespace {

/// The ray on one tree's grid. Its distances are in steps along its longest axis, from where it
/// comes level with the grid.
class RayProbe {
 public:
  HWY_INLINE RayProbe(RaySearch& searching, const Frame& frame) : search(searching) {
    const Vector origin = frame.point(search.ray.origin);
    const Vector direction = frame.direction(search.ray.direction);
    z_ = search.ray.z;
    if (frame.is_turned) {
      const Vector size{std::abs(direction[0]), std::abs(direction[1]), std::abs(direction[2])};
      z_ = static_cast<unsigned>(std::ranges::max_element(size) - size.begin());
    }
    speed_ = std::abs(direction[z_]);
    heading_ = scaled(direction, 1 / speed_);
    blur_ = std::min(frame.blur_from(search.reach), 1e15);
    margin_ = blur_ + (frame.extent * 0x1p-20);
    const double half = frame.extent / 2;
    skipped_ =
        std::max(search.t_min * speed_, ((half - origin[z_]) * heading_[z_]) - half - margin_);
    start_ = sum(origin, scaled(heading_, std::min(skipped_, 1e200)));

    // The limits keep every product below finite.
    const Float4 far = Float4{} + 1e16F;
    const Float4 steepest = Float4{} + 1e16F;
    const auto narrow = [](const Vector& v) {
      return Float4{static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]),
                    1};
    };
    const Float4 start = least(greatest(narrow(start_), -far), far);
    const Float4 slope = least(greatest(1.0F / narrow(heading_), -steepest), steepest);
    const Float4 grown = greatest(slope, -slope) * static_cast<float>(margin_);
    const Float4 near_offset = (start * slope) + grown;
    const Float4 far_offset = (start * slope) - grown;
    for (unsigned axis = 0; axis < 3; ++axis) {
      slopes_[axis] = hn::Set(floats, slope[axis]);
      near_offsets_[axis] = hn::Set(floats, near_offset[axis]);
      far_offsets_[axis] = hn::Set(floats, far_offset[axis]);
      near_sides_[axis] = (2 * axis) + (slope[axis] < 0 ? 1 : 0);
    }
    follow_limit();
  }

  HWY_INLINE void measure(const Node& node, std::size_t lane, Ints& near, Ints& far) const {
    const auto along = [&](std::size_t axis, std::size_t side, Floats offset) HWY_ATTR {
      return hn::BitCast(ints, hn::MulSub(hn::Load(floats, node.sides[side].data() + lane),
                                          slopes_[axis], offset));
    };
    const auto entry = [&](std::size_t axis)
                           HWY_ATTR { return along(axis, near_sides_[axis], near_offsets_[axis]); };
    const auto exit = [&](std::size_t axis) HWY_ATTR {
      return along(axis, near_sides_[axis] ^ 1, far_offsets_[axis]);
    };
    near = hn::Max(hn::Max(entry(0), entry(1)), hn::Max(entry(2), hn::Zero(ints)));
    far = hn::Min(hn::Min(exit(0), exit(1)), hn::Min(exit(2), hn::Set(ints, limit)));
  }

  RaySearch& search;
  std::int32_t limit;

 protected:
  HWY_INLINE void follow_limit() {
    limit = key_of((((search.t_max * speed_) - skipped_) * (1 + 0x1p-18)) + margin_);
  }

  unsigned z_;
  double speed_;
  double skipped_;
  double blur_;
  double margin_;
  Vector heading_;
  Vector start_;

 private:
  Floats slopes_[3];
  Floats near_offsets_[3];
  Floats far_offsets_[3];
  std::array<std::size_t, 3> near_sides_;
};

/// For the tree of the search's present mesh.
class CellProbe : public RayProbe {
 public:
  HWY_INLINE explicit CellProbe(RaySearch& searching)
      : RayProbe(searching, searching.mesh->frame) {}

  HWY_INLINE bool reach(Slot& slot, const Node*& next) {
    if (!search.enter_cell(slot)) return false;
    const DecodedCell& cell = *search.cell;
    const unsigned x = next_side(z_);
    const unsigned y = previous_side(z_);
    const double lean_x = -heading_[x] * heading_[z_];
    const double lean_y = -heading_[y] * heading_[z_];
    const double depth = cell.low[z_] - start_[z_];
    const auto scale = std::bit_cast<double>(std::uint64_t{1023 - cell.shift} << 52);
    // A wide cell's coordinates are each up to 1 too low.
    const double error =
        (cell.longest_side * 0x1p-19) + (4 * blur_ * scale) + (cell.shift != 0 ? 4 : 0x1p-12);
    sight_ = {x,
              y,
              z_,
              static_cast<float>(lean_x),
              static_cast<float>(lean_y),
              static_cast<float>((cell.low[x] - start_[x] + (lean_x * depth)) * scale),
              static_cast<float>((cell.low[y] - start_[y] + (lean_y * depth)) * scale),
              static_cast<float>(error)};
    next = cell.root();
    return true;
  }

  HWY_INLINE bool reach(std::uint32_t word) {
    const Leaf leaf(search.cell->leaves, word);
    for (unsigned passed = sift(leaf, sight_); passed != 0; passed &= passed - 1) {
      if (!search.offer(leaf, static_cast<std::size_t>(std::countr_zero(passed)))) return false;
      follow_limit();
    }
    return true;
  }

 private:
  Sight sight_ = {};
};

TRILACE_INLINE_ALL HWY_NOINLINE bool trace_mesh(RaySearch& search, Slot& slot) {
  if (!search.enter_mesh(slot)) return false;
  CellProbe probe(search);
  return walk(search.mesh->open.root, probe);
}

/// For the tree of the meshes, which has no leaves.
class MeshProbe : public RayProbe {
 public:
  HWY_INLINE explicit MeshProbe(RaySearch& searching) : RayProbe(searching, searching.world.frame) {}

  HWY_INLINE bool reach(Slot& slot, const Node*& /*next*/) {
    if (!trace_mesh(search, slot)) return false;
    follow_limit();
    return true;
  }
  static bool reach(std::uint32_t /*word*/) { return true; }
};

TRILACE_INLINE_ALL HWY_NOINLINE void trace_meshes(RaySearch& search) {
  MeshProbe probe(search);
  walk(search.world.root, probe);
}

}  // namespace

void trace_world(RaySearch& search) {
  if (search.world.root.level == 0) {
    trace_mesh(search, search.world.root);
  } else {
    trace_meshes(search);
  }
}

}  // namespace trilace::lace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilace::lace {

HWY_EXPORT(trace_world);

void trace(RaySearch& search) { HWY_DYNAMIC_DISPATCH(trace_world)(search); }

}  // namespace trilace::lace
#endif
