#include "c/call.h"

#include <cstdio>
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
  switch (kind) {
    case ErrorKind::bad_input:
      return TRILACE_BAD_INPUT;
    case ErrorKind::too_large:
      return TRILACE_TOO_LARGE;
    case ErrorKind::file_system:
      return TRILACE_FILE_ERROR;
    case ErrorKind::cancelled:
      return TRILACE_CANCELLED;
    default:
      return TRILACE_INVALID_ARGUMENT;
  }
}

trilace_status fail(trilace_context* context, trilace_status status, const char* message) {
  if (context != nullptr) std::snprintf(context->message, sizeof(context->message), "%s", message);
  return status;
}

}  // namespace

trilace_status finish(trilace_context* context, const Result<void>& result) noexcept {
  if (!result) return fail(context, status_of(result.error().kind), result.error().message.c_str());
  if (context != nullptr) context->message[0] = '\0';
  return TRILACE_OK;
}

trilace_status finish(trilace_context* context, const std::exception& error) noexcept {
  // Only memory and threads can run out.
  return fail(context, TRILACE_OUT_OF_MEMORY, error.what());
}

trilace_status call(trilace_context* context,
                    const std::function<Result<void>(const Context&)>& body) noexcept {
  const trilace_context defaults = {};
  const trilace_context& caller = context != nullptr ? *context : defaults;
  return guard(context, [&] {
    CallerProgress progress(caller);
    std::optional<ThreadPool> pool;
    if (caller.threads > 1) pool.emplace(caller.threads);
    return body({.executor = pool ? &*pool : nullptr, .progress = &progress});
  });
}

}  // namespace trilace::c
