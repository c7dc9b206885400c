#pragma once

#include "runtime/queue/lane.hpp"

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace shoal::runtime {

class ForkLog;

/// The work that was on a queue at some moment. Making one queues nothing, and cannot fail.
struct Fence {
  struct Point {
    std::shared_ptr<Lane> lane;
    std::uint64_t position = 0;
    /// On an exposed lane, whose positions do not count what the user put on its stream.
    std::shared_ptr<backend::Marker> marker = nullptr;
    /// Stands in for a marker that could not be made: the lane's `syncs()` must reach it.
    std::uint64_t syncs = 0;

    /// Returns false if the lane is exposed and could not be marked.
    [[nodiscard]] bool move_to_end_of(const std::shared_ptr<Lane>& given) noexcept {
      lane = given;  // free if it is the same again
      position = given->position();
      syncs = 0;
      const bool exposed = given->exposed();
      marker = exposed ? given->mark() : nullptr;
      return !exposed || marker;
    }

    [[nodiscard]] bool passed() const noexcept {
      return !lane || lane->orphaned() ||
             (marker ? lane->has_issued(position) && marker->time()
                     : lane->complete(position) && (syncs == 0 || lane->syncs() >= syncs));
    }

    /// Blocks until it has passed. Returns false if it gave up, or if the caller is in its way.
    [[nodiscard]] bool wait(Patience patience) const;
  };

  Point point;  ///< On the lane that was current.
  /// In a fork, the work on the other lanes is the first `entries` of this.
  std::shared_ptr<ForkLog> log;
  std::uint64_t entries = 0;
  std::uint64_t fork = 0;  ///< Which of the queue's forks was open; 0 if none was.

  /// A point that has to pass before the fence does, unless all have. The caller holds a
  /// `ForkSafeMutex`, so that no child of `fork()` finds the log half changed.
  [[nodiscard]] std::optional<Point> obstacle() const noexcept;
  [[nodiscard]] bool passed() const noexcept;
};

/// Where a forked queue stood on each lane as it turned to the next. All fences of one fork share
/// it, so a fence has the same size and cost however many lanes there are.
class ForkLog {
 public:
  explicit ForkLog(std::shared_ptr<Lane> main_lane) : current_(std::move(main_lane)) {}

  /// Called by the thread that uses the queue, as it leaves lane number `from`.
  void turn(Index from, const std::shared_ptr<Lane>& to);

  /// Once its fork is joined, makes it ready for the next. Returns false if a fence relies on it.
  [[nodiscard]] bool restart(const std::shared_ptr<Lane>& main_lane) noexcept;

  /// Sets the fence's point and entries. Returns false if one of `exposed` could not be marked.
  [[nodiscard]] bool place(Fence& fence, std::span<const std::shared_ptr<Lane>> exposed) noexcept;
  /// The oldest of the first `entries` that has not passed.
  [[nodiscard]] std::optional<Fence::Point> obstacle(std::uint64_t entries) noexcept;

 private:
  struct Latest {
    std::shared_ptr<Lane> lane;  // so that no lane is destroyed under a pool's lock
    Fence::Point* entry = nullptr;
    std::uint64_t number = 0;  // counted from 1
  };

  const unsigned generation_ = process_generation();
  std::vector<Latest> latest_;  // by lane, for `turn` alone

  // Nothing is allocated under it, since an allocation that fails asks the pools' fences.
  std::mutex mutex_;
  std::shared_ptr<Lane> current_;
  std::list<Fence::Point> open_;
  std::uint64_t passed_ = 0;  // entries that have left `open_`
  std::uint64_t sealed_ = 0;  // entries that a fence relies on, and that stay as they are
};

inline bool Fence::passed() const noexcept {
  return point.passed() && (!log || !log->obstacle(entries));
}

}  // namespace shoal::runtime
