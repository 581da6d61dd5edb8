#pragma once

#include <atomic>
#include <limits>

#include "trilace/context.h"

namespace trilace::test {

class BackwardsExecutor final : public Executor {
 public:
  void run(std::size_t count, const std::function<void(std::size_t)>& task) override {
    while (count > 0) task(--count);
  }
};

/// Cancels once `limit` triangles are done.
class CountingProgress final : public Progress {
 public:
  explicit CountingProgress(std::size_t limit = std::numeric_limits<std::size_t>::max())
      : limit_(limit) {}

  bool advance(std::size_t triangles) override { return (done_ += triangles) < limit_; }
  std::size_t done() const { return done_; }

 private:
  std::size_t limit_;
  std::atomic<std::size_t> done_ = 0;
};

}  // namespace trilace::test
