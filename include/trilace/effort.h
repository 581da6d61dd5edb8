#pragma once

#include <cstdint>

namespace trilace {

/// Trades time for quality. docs/benchmarks.md has the figures.
enum class Effort : std::uint8_t { fast, normal, best };

}  // namespace trilace
