#include "capi/call.h"

#include <new>
#include <string_view>

namespace trilace::c {
namespace {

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

trilace_status fail(trilace_context* context, trilace_status status, std::string_view message) {
  if (context != nullptr)
    context->message[message.copy(context->message, sizeof(context->message) - 1)] = '\0';
  return status;
}

}  // namespace

trilace_status finish(trilace_context* context, const Result<void>& result) noexcept {
  if (!result) return fail(context, status_of(result.error().kind), result.error().message);
  if (context != nullptr) context->message[0] = '\0';
  return TRILACE_OK;
}

trilace_status finish(trilace_context* context, const std::exception& error) noexcept {
  // Only memory and threads can run out.
  return fail(context, TRILACE_OUT_OF_MEMORY, error.what());
}

}  // namespace trilace::c

void trilace_free(void* bytes) { ::operator delete(bytes); }
