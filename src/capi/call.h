#pragma once

#include <exception>
#include <functional>
#include <memory_resource>
#include <type_traits>

#include "core/checks.h"
#include "core/try.h"
#include "trilace/context.h"
#include "trilace/result.h"
#include "trilace/trilace.h"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define TRILACE_EXCEPTIONS 1
#else
#define TRILACE_EXCEPTIONS 0
#endif

namespace trilace::c {

template <class... Pointers>
Result<void> check_given(const Pointers*... pointers) {
  if (!(pointers && ...)) return invalid_argument("an argument is null");
  return {};
}

/// The allocator of a context, which may be null, or else the default memory resource.
class CallerMemory final : public std::pmr::memory_resource {
 public:
  explicit CallerMemory(const trilace_context* context);

  /// Fails if the allocator has only one of its functions.
  Result<std::pmr::memory_resource*> resource();

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* bytes, std::size_t size, std::size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  trilace_allocator allocator_;
};

/// Sets the caller's message, if there is a context.
trilace_status finish(trilace_context* context, const Result<void>& result) noexcept;
trilace_status finish(trilace_context* context, const std::exception& error) noexcept;

/// Runs `body`, which gives a `Result<void>`, and lets no exception out.
template <class Body>
trilace_status guard(trilace_context* context, const Body& body) noexcept {
#if TRILACE_EXCEPTIONS
  try {
    return finish(context, body());
  } catch (const std::exception& error) {
    return finish(context, error);
  }
#else
  return finish(context, body());
#endif
}

/// The same, once no pointer is found to be null. `body` may also give nothing.
template <class Body, class... Pointers>
trilace_status guard_given(trilace_context* context, const Body& body,
                           const Pointers*... pointers) noexcept {
  return guard(context, [&]() -> Result<void> {
    TRILACE_CHECK(check_given(pointers...));
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return {};
    } else {
      return body();
    }
  });
}

/// As `guard`, with the caller's threads, allocator and progress. A small build takes only the
/// allocator.
trilace_status call(trilace_context* context,
                    const std::function<Result<void>(const Context&)>& body) noexcept;

}  // namespace trilace::c
