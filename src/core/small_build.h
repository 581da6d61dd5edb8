// The one switch for a build that gives up speed for size: the npm package's query.wasm. It
// changes no answer. Every file of a program must be compiled with the same setting.

#pragma once

namespace trilace {

#ifdef TRILACE_SMALL
inline constexpr bool is_small_build = true;
#else
inline constexpr bool is_small_build = false;
#endif

}  // namespace trilace
