#include "cli/progress_bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace trilace::cli {

using namespace std::chrono_literals;

void ProgressBar::start(std::string label, std::uint64_t total) {
  const std::scoped_lock lock(mutex_);
  label_ = std::move(label);
  total_ = total;
  done_ = 0;
  next_draw_ = Clock::now() + 300ms;
}

bool ProgressBar::advance(std::size_t triangles) {
  if (!is_shown_) return true;
  const std::scoped_lock lock(mutex_);
  done_ = std::min(total_, done_ + triangles);
  if (total_ == 0 || Clock::now() < next_draw_) return true;
  next_draw_ = Clock::now() + 100ms;

  constexpr std::uint64_t bar_width = 30;
  const std::string line =
      fmt::format("\r{} [{:{}}] {:3}%", label_, std::string(bar_width * done_ / total_, '#'),
                  bar_width, 100 * done_ / total_);
  std::fputs(line.c_str(), stderr);
  drawn_width_ = line.size();
  return true;
}

void ProgressBar::clear() {
  const std::scoped_lock lock(mutex_);
  if (drawn_width_ > 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(drawn_width_), "");
  drawn_width_ = 0;
}

}  // namespace trilace::cli
