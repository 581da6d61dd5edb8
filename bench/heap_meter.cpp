#include "heap_meter.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

thread_local bool is_metering = false;
thread_local std::ptrdiff_t held = 0;
thread_local std::ptrdiff_t peak = 0;

void* metered(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  if (is_metering) {
    peak = std::max(peak, held += static_cast<std::ptrdiff_t>(malloc_usable_size(block)));
  }
  return block;
}

void release(void* block) {
  if (is_metering) held -= static_cast<std::ptrdiff_t>(malloc_usable_size(block));
  std::free(block);
}

}  // namespace

void* operator new(std::size_t size) { return metered(std::malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return metered(memalign(static_cast<std::size_t>(alignment), size));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { release(block); }

std::size_t trilace::bench::peak_heap_bytes(const std::function<void()>& work) {
  held = peak = 0;
  is_metering = true;
  work();
  is_metering = false;
  return static_cast<std::size_t>(peak);
}
