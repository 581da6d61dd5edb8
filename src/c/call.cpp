#include "c/call.h"

#include <cstdio>
#include <exception>
#include <mutex>
#include <optional>

#include "trilace/thread_pool.h"

namespace trilace::c {
namespace {

class CallerProgress final : public Progress {
 public:
  explicit CallerProgress(const trilace_context& context) : context_(context) {}

  bool advance(std::size_t triangles) override {
    if (context_.progress == nullptr) return true;
    const std::scoped_lock lock(mutex_);
    if (goes_on_ && triangles > 0) goes_on_ = context_.progress(context_.user, triangles) != 0;
    return goes_on_;
  }

 private:
  const trilace_context& context_;
  std::mutex mutex_;
  bool goes_on_ = true;
};

trilace_status status_of(ErrorKind kind) {
  if (kind == ErrorKind::cancelled) return TRILACE_CANCELLED;
  return kind == ErrorKind::too_large ? TRILACE_TOO_LARGE : TRILACE_INVALID_ARGUMENT;
}

}  // namespace

trilace_status call(trilace_context* context,
                    const std::function<Result<void>(const Context&)>& body) noexcept {
  trilace_context defaults = {};
  trilace_context& caller = context != nullptr ? *context : defaults;
  const auto finish = [&](trilace_status status, const char* message) {
    std::snprintf(caller.message, sizeof(caller.message), "%s", message);
    return status;
  };
  try {
    CallerProgress progress(caller);
    std::optional<ThreadPool> pool;
    if (caller.threads > 1) pool.emplace(caller.threads);
    const Result<void> result = body({.executor = pool ? &*pool : nullptr, .progress = &progress});
    if (result) return finish(TRILACE_OK, "");
    return finish(status_of(result.error().kind), result.error().message.c_str());
  } catch (const std::exception& error) {
    // Only memory and threads can run out.
    return finish(TRILACE_OUT_OF_MEMORY, error.what());
  }
}

}  // namespace trilace::c
