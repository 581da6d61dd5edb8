#include "trilace/thread_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <vector>

namespace trilace {
namespace {

TEST(ThreadPool, RunsEachNestedTaskOnce) {
  for (const unsigned threads : {1U, 2U, 7U}) {
    ThreadPool pool(threads);
    std::vector<std::atomic<int>> runs(std::size_t{20} * 30);
    pool.run(20, [&](std::size_t outer) {
      pool.run(30, [&](std::size_t inner) { ++runs[(30 * outer) + inner]; });
    });
    for (const auto& count : runs) ASSERT_EQ(count, 1);
  }
}

TEST(ThreadPool, RunsTasksAtTheSameTime) {
  ThreadPool pool(3);
  std::latch all_running(3);
  std::atomic<int> finished = 0;
  pool.run(3, [&](std::size_t) {
    all_running.arrive_and_wait();
    ++finished;
  });
  EXPECT_EQ(finished, 3);
}

TEST(ThreadPool, PassesAnExceptionToTheCallerAndStaysUsable) {
  ThreadPool pool(4);
  const auto fail_once = [](std::size_t i) {
    if (i == 13) throw std::bad_alloc();
  };
  EXPECT_THROW(pool.run(4, [&](std::size_t) { pool.run(50, fail_once); }), std::bad_alloc);
  std::atomic<int> runs = 0;
  pool.run(9, [&](std::size_t) { ++runs; });
  EXPECT_EQ(runs, 9);
}

}  // namespace
}  // namespace trilace
