#include "jobs/motion_nearness.h"

#include <algorithm>

#include "core/scene/keyframes.h"
#include "core/vector_math.h"

namespace trilace {

std::optional<Transform> find_skin_offset(const Skin& a, const Skin& b) {
  if (!std::ranges::equal(a.joints, b.joints, {}, &Skin::Joint::node, &Skin::Joint::node))
    return std::nullopt;
  if (std::ranges::equal(a.joints, b.joints, {}, &Skin::Joint::inverse_bind,
                         &Skin::Joint::inverse_bind)) {
    return Transform{};
  }
  const Transform offset = a.joints[0].inverse_bind.inverse().after(b.joints[0].inverse_bind);
  double reach = 0;
  for (const Skin::Joint& joint : a.joints) {
    reach = std::max(reach, std::sqrt(dot(joint.inverse_bind.origin, joint.inverse_bind.origin)));
  }
  // Both sets of matrices have been rounded to floats.
  const auto is_close = [](const Vector& x, const Vector& y, double size) {
    const Vector gap = difference(x, y);
    return std::sqrt(dot(gap, gap)) <= 1e-5 * size;
  };
  for (std::size_t i = 0; i < a.joints.size(); ++i) {
    const Transform expected = a.joints[i].inverse_bind.after(offset);
    const Transform& found = b.joints[i].inverse_bind;
    const auto has_close_axis = [&](std::size_t k) {
      return is_close(expected.axes[k], found.axes[k], found.stretch());
    };
    if (!has_close_axis(0) || !has_close_axis(1) || !has_close_axis(2) ||
        !is_close(expected.origin, found.origin,
                  reach + std::sqrt(dot(found.origin, found.origin)))) {
      return std::nullopt;
    }
  }
  return offset;
}

bool are_near(const Clip::Track& a, const Clip::Track& b, const QuantizationError& error) {
  const std::optional<Keyframes> x = keyframes_of(a);
  const std::optional<Keyframes> y = keyframes_of(b);
  return x && y && x->width() == y->width() && x->times.front() == y->times.front() &&
         x->times.back() == y->times.back() &&
         largest_difference(*x, *y) <= error.*error_of(x->kind);
}

}  // namespace trilace
