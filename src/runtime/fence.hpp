#pragma once

#include "runtime/lane.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace shoal::runtime {

/// Where a queue stands, as far as the reuse of memory goes.
struct QueuePlace {
  const Lane* main_lane = nullptr;
  std::uint64_t fork = 0;  ///< Which of the queue's forks is open; 0 if none is.
};

/// The work that was on a queue at some moment. Making one queues nothing.
struct Fence {
  struct Point {
    std::shared_ptr<Lane> lane;
    std::uint64_t position = 0;
    /// On an exposed lane, whose positions do not count what the user put on its stream.
    std::shared_ptr<backend::Marker> marker = nullptr;

    void move_to_end_of(const std::shared_ptr<Lane>& given) noexcept {
      lane = given;  // free if it is the same again
      position = given->position();
      marker = given->exposed() ? given->mark() : nullptr;
    }

    [[nodiscard]] bool passed() const noexcept {
      return !lane || (lane->complete(position) && !marker) ||
             (marker && (lane->orphaned() || (lane->has_issued(position) && marker->time())));
    }
  };

  Point main;
  std::vector<Point> others;
  std::uint64_t fork = 0;
  bool spans_queues = false;

  [[nodiscard]] bool passed() const noexcept {
    return main.passed() && std::ranges::all_of(others, &Point::passed);
  }

  /// Whether all that is submitted at `place` from now on runs after it, on whichever lane.
  [[nodiscard]] bool precedes(QueuePlace place) const noexcept {
    return main.lane.get() == place.main_lane && !spans_queues && (fork == 0 || fork != place.fork);
  }

  /// Adds the work of another queue.
  void include(const Fence& other) {
    others.push_back(other.main);
    others.insert(others.end(), other.others.begin(), other.others.end());
    spans_queues = true;
  }
};

}  // namespace shoal::runtime
