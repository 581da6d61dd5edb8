#pragma once

#include <cstddef>
#include <functional>

namespace trilace::bench {

/// The most bytes that `work`, on this thread, holds from `operator new` at one time.
std::size_t peak_heap_bytes(const std::function<void()>& work);

}  // namespace trilace::bench
