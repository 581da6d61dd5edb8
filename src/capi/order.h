#pragma once

#include "trilace/triangle_order.h"
#include "trilace/trilace.h"

namespace trilace::c {

/// `given` may be null.
Result<OrderOptions> order_options_of(const trilace_order_options* given);

}  // namespace trilace::c
