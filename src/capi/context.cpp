// A `trilace_context` as a `Context`.

#include "trilace/context.h"

#include <atomic>
#include <memory>

#include "capi/call.h"
#include "core/compiler.h"
#include "core/try.h"
#if TRILACE_HAS_THREADS
#include <mutex>

#include "trilace/thread_pool.h"
#endif

namespace trilace::c {
namespace {

class CallerProgress final : public Progress {
 public:
  explicit CallerProgress(const trilace_context& context) : context_(context) {}

  bool advance(std::size_t triangles) override {
    if (context_.progress == nullptr) return true;
#if TRILACE_HAS_THREADS
    const std::scoped_lock lock(mutex_);
#endif
    if (goes_on_ && triangles > 0) goes_on_ = context_.progress(context_.user, triangles) != 0;
    return goes_on_;
  }

 private:
  const trilace_context& context_;
#if TRILACE_HAS_THREADS
  std::mutex mutex_;
#endif
  bool goes_on_ = true;
};

/// No exception may pass through the caller's C code, so a task's is thrown again afterwards.
class CallerExecutor final : public Executor {
 public:
  explicit CallerExecutor(const trilace_executor& executor) : executor_(executor) {}

  void run(std::size_t count, const std::function<void(std::size_t)>& task) override {
    Job job{task};
    executor_.run(executor_.user, count, run_task, &job);
#if TRILACE_EXCEPTIONS
    if (job.failure) std::rethrow_exception(job.failure);
#endif
  }

 private:
  struct Job {
    const std::function<void(std::size_t)>& task;
#if TRILACE_EXCEPTIONS
    std::atomic<bool> has_failed = false;
    std::exception_ptr failure = nullptr;
#endif
  };

  static void run_task(void* address, std::size_t index) noexcept {
    Job& job = *static_cast<Job*>(address);
#if TRILACE_EXCEPTIONS
    try {
      job.task(index);
    } catch (...) {
      if (!job.has_failed.exchange(true)) job.failure = std::current_exception();
    }
#else
    job.task(index);
#endif
  }

  trilace_executor executor_;
};

struct OwnedContext : trilace_context {
  std::unique_ptr<Executor> pool;
};

/// Null where there are no threads.
std::unique_ptr<Executor> make_pool([[maybe_unused]] std::uint32_t threads) {
#if TRILACE_HAS_THREADS
  return std::make_unique<ThreadPool>(threads);
#else
  return nullptr;
#endif
}

void run_on_pool(void* pool, std::size_t count, void (*task)(void*, std::size_t), void* job) {
  static_cast<Executor*>(pool)->run(count, [task, job](std::size_t index) { task(job, index); });
}

}  // namespace

CallerMemory::CallerMemory(const trilace_context* context)
    : allocator_(context != nullptr ? context->allocator : trilace_allocator{}) {}

Result<std::pmr::memory_resource*> CallerMemory::resource() {
  if ((allocator_.allocate == nullptr) != (allocator_.deallocate == nullptr))
    return invalid_argument("an allocator needs both of its functions");
  return allocator_.allocate != nullptr ? this : std::pmr::get_default_resource();
}

void* CallerMemory::do_allocate(std::size_t size, std::size_t alignment) {
  // malloc may answer a size of 0 with null.
  void* const bytes = allocator_.allocate(allocator_.user, size == 0 ? 1 : size, alignment);
  // The null resource fails in the way that this build can: by throwing, or by aborting.
  return bytes != nullptr ? bytes : std::pmr::null_memory_resource()->allocate(size, alignment);
}

void CallerMemory::do_deallocate(void* bytes, std::size_t size, std::size_t alignment) {
  allocator_.deallocate(allocator_.user, bytes, size == 0 ? 1 : size, alignment);
}

trilace_status call(trilace_context* context,
                    const std::function<Result<void>(const Context&)>& body) noexcept {
  const trilace_context defaults = {};
  const trilace_context& caller = context != nullptr ? *context : defaults;
  return guard(context, [&]() -> Result<void> {
    CallerMemory memory(context);
    TRILACE_TRY(std::pmr::memory_resource* const resource, memory.resource());
    if (is_small_build) return body({.memory = resource});
    CallerProgress progress(caller);
    CallerExecutor executor(caller.executor);
    if (caller.executor.run != nullptr) return body({&executor, resource, &progress});
    const std::unique_ptr<Executor> pool = caller.threads > 1 ? make_pool(caller.threads) : nullptr;
    return body({pool.get(), resource, &progress});
  });
}

}  // namespace trilace::c

trilace_context* trilace_create_context(uint32_t threads) {
  using namespace trilace::c;
  trilace_context* made = nullptr;
  guard(nullptr, [&]() -> trilace::Result<void> {
    auto context = std::make_unique<OwnedContext>();
    context->pool = make_pool(threads);
    if (context->pool) context->executor = {run_on_pool, context->pool.get()};
    made = context.release();
    return {};
  });
  return made;
}

void trilace_destroy_context(trilace_context* context) {
  delete static_cast<trilace::c::OwnedContext*>(context);
}
