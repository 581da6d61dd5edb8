#pragma once

#include <exception>
#include <functional>

#include "trilace/context.h"
#include "trilace/result.h"
#include "trilace/trilace.h"

namespace trilace::c {

/// Sets the caller's message, if there is a context.
trilace_status finish(trilace_context* context, const Result<void>& result) noexcept;
trilace_status finish(trilace_context* context, const std::exception& error) noexcept;

/// Runs `body`, which gives a `Result<void>`, and lets no exception out.
template <class Body>
trilace_status guard(trilace_context* context, const Body& body) noexcept {
  try {
    return finish(context, body());
  } catch (const std::exception& error) {
    return finish(context, error);
  }
}

/// The same, with the caller's threads and progress.
trilace_status call(trilace_context* context,
                    const std::function<Result<void>(const Context&)>& body) noexcept;

}  // namespace trilace::c
