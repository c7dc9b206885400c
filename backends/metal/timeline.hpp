#pragma once

#include "device/backend.hpp"

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

namespace shoal::metal {

/// Counts a lane's command buffers. They are numbered from 1, and may report their ends in any
/// order.
class Timeline {
 public:
  /// The end of a command buffer, and of all before it.
  struct Point {
    std::optional<backend::Clock::time_point> reached;
  };

  /// The ticket of a new command buffer, which must `end` sooner or later.
  std::uint64_t start();
  void end(std::uint64_t ticket);

  /// The point behind all that has started.
  [[nodiscard]] std::shared_ptr<const Point> latest();
  [[nodiscard]] std::optional<backend::Clock::time_point> time_of(const Point& point) const;
  void wait_for(const Point& point);

 private:
  struct Pending {
    bool ended = false;
    std::shared_ptr<Point> point = std::make_shared<Point>();
  };

  mutable std::mutex mutex_;
  std::condition_variable progress_;
  std::uint64_t reached_ = 0;
  std::deque<Pending> pending_;  // from ticket `reached_ + 1` on
};

}  // namespace shoal::metal
