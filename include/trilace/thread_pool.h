#pragma once

#include <memory>

#include "trilace/context.h"

namespace trilace {

/// An executor on threads of its own. The thread that calls `run` works too, and an exception from
/// a task, such as `std::bad_alloc`, comes out of that call.
class ThreadPool final : public Executor {
 public:
  /// `threads` counts the caller's; 0 is one for each core. Threads start when there is work.
  explicit ThreadPool(unsigned threads = 0);
  ~ThreadPool() override;

  void run(std::size_t count, const std::function<void(std::size_t)>& task) override;

 private:
  class Workers;
  std::unique_ptr<Workers> workers_;
};

}  // namespace trilace
