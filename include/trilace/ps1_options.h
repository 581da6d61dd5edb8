#pragma once

namespace trilace {

/// How a `.tmd` or `.hmd` file is written.
struct Ps1Options {};

/// What writing one came to.
struct Ps1Figures {};

}  // namespace trilace
