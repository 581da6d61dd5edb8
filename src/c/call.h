#pragma once

#include <functional>

#include "trilace/context.h"
#include "trilace/result.h"
#include "trilace/trilace.h"

namespace trilace::c {

/// Runs `body` with the caller's threads and progress, and lets no exception out.
trilace_status call(trilace_context* context,
                    const std::function<Result<void>(const Context&)>& body) noexcept;

}  // namespace trilace::c
