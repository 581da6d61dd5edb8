#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "trilace/context.h"

namespace trilace::cli {

/// One line on stderr, for work that lasts long enough to need it.
class ProgressBar final : public Progress {
 public:
  explicit ProgressBar(bool is_shown) : is_shown_(is_shown) {}
  ~ProgressBar() override { clear(); }

  void start(std::string label, std::uint64_t total);
  bool advance(std::size_t triangles) override;
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  const bool is_shown_;
  std::mutex mutex_;
  std::string label_;
  std::uint64_t total_ = 0;
  std::uint64_t done_ = 0;
  Clock::time_point next_draw_;
  std::size_t drawn_width_ = 0;
};

}  // namespace trilace::cli
