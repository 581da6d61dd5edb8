// Filling large arrays in one pass. Reading a binary mesh costs little else.

#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "core/compiler.h"
#include "os/system.h"

namespace trilace::io {

/// Reserves room for `count` values that will all be written.
template <class T>
void reserve_to_fill(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  prefault(values.data(), count * sizeof(T));
}

/// Asks for the input a page further on, where the processor's own prefetching stops. It cannot
/// fault, so the address need not be valid.
inline void prefetch_ahead(const char* input, std::size_t offset = 0) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(input) + offset + 4096;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the file.
  prefetch(reinterpret_cast<const void*>(address));
}

/// Just enough of an iterator for `vector::insert` to see the length of a range.
template <class T, class Compute>
struct ComputingIterator {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using pointer = const T*;
  using reference = T;

  const Compute* compute;
  difference_type index;

  T operator*() const { return (*compute)(static_cast<std::size_t>(index)); }
  ComputingIterator& operator+=(difference_type step) {
    index += step;
    return *this;
  }
  ComputingIterator& operator++() { return *this += 1; }
  ComputingIterator& operator--() { return *this += -1; }
  ComputingIterator operator+(difference_type step) const { return {compute, index + step}; }
  difference_type operator-(const ComputingIterator& other) const { return index - other.index; }
  bool operator==(const ComputingIterator& other) const { return index == other.index; }
};

/// Appends `compute(i)` for each i below `count`. `resize` would write every value twice, and
/// `push_back` check the capacity for each.
template <class T, class Compute>
TRILACE_FLATTEN void append_computed(std::vector<T>& values, std::size_t count,
                                     const Compute& compute) {
  using Iterator = ComputingIterator<T, Compute>;
  values.insert(values.end(), Iterator{&compute, 0},
                Iterator{&compute, static_cast<std::ptrdiff_t>(count)});
}

}  // namespace trilace::io
