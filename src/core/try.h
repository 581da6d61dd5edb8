#pragma once

#include <utility>

#include "trilace/result.h"

// A declaration cannot be put in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TRILACE_PASTE_EXPANDED(a, b) a##b
#define TRILACE_PASTE(a, b) TRILACE_PASTE_EXPANDED(a, b)
#define TRILACE_TRY_NAMED(result, target, ...) \
  auto result = (__VA_ARGS__);                 \
  if (!result) return result.error();          \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

/// Returns the call's error, or assigns its value to `target`, which may be a declaration.
#define TRILACE_TRY(target, ...) \
  TRILACE_TRY_NAMED(TRILACE_PASTE(tried_, __LINE__), target, __VA_ARGS__)

/// Returns the call's error, if it has one.
#define TRILACE_CHECK(...)                                                    \
  do {                                                                        \
    if (const auto checked = (__VA_ARGS__); !checked) return checked.error(); \
  } while (false)
