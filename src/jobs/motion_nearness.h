// Compares skins and animation tracks with their quantized copies.

#pragma once

#include <optional>

#include "trilace/scene.h"

namespace trilace {

/// The transform that all of `b`'s inverse bind matrices start with, where `a`'s do not. None if
/// the skins differ in any other way.
std::optional<Transform> find_skin_offset(const Skin& a, const Skin& b);

/// Whether two tracks of one property differ by no more than `error` allows.
bool are_near(const Clip::Track& a, const Clip::Track& b, const QuantizationError& error);

}  // namespace trilace
