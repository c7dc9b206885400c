#pragma once

#include "sim/order/order.hpp"

#include <deque>
#include <memory>
#include <vector>

namespace shoal::sim {

/// Where each lane of a queue stands. Leases keep it after the queue is gone. It is guarded by the
/// ledger's lock.
class Timeline {
 public:
  explicit Timeline(QueueRecord record);

  /// The clock of a lane, for a command that the queue's own thread gives now.
  Clock& enter(Index lane);
  /// That of the first lane, for any thread.
  const Clock& first_lane() { return reach(0).clock; }
  /// A point that comes after all lanes.
  const Clock& end();
  /// The host has waited for all lanes.
  void note_awaited() noexcept;

  /// sim hears of a command just before its lane gets it, so another thread that waits for the lane
  /// meanwhile is sure to have waited only for the `previous` point.
  struct Position {
    Clock latest;
    Clock previous;
  };
  void append_lanes_to(std::vector<Position>& positions) const;

  const std::shared_ptr<QueueRecord> queue;

 private:
  struct Lane {
    Clock clock;
    Clock previous = {};
    unsigned generation = 0;  // of the process that gave its latest command
    bool moved = false;
  };

  Lane& reach(Index lane);

  std::deque<Lane> lanes_;
  Clock end_;
  std::vector<Lane*> moved_;  // since `end_` last took them in
};

}  // namespace shoal::sim
