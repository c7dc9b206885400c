#pragma once

#include <shoal/device_id.hpp>
#include <shoal/index.hpp>
#include <shoal/source_location.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// Happens-before, by vector clocks. All of it is guarded by the ledger's lock.
namespace shoal::sim {

/// The operations of a lane are numbered from 1.
using Tick = std::uint64_t;

struct Finding;

struct QueueRecord {
  DeviceId device;
  std::string name;
  /// What was found where nothing could be thrown, for the next sync.
  std::vector<std::shared_ptr<Finding>> kept;
};

/// One lane of one queue.
struct Track {
  /// The first and the last tick of some sort of operation, among those not waited for.
  struct Span {
    Tick first = 0;
    Tick last = 0;
  };

  std::shared_ptr<QueueRecord> queue;
  Index lane = 0;

  /// The host has waited for the work up to here. Any thread's wait counts for all threads, since
  /// they may order themselves by means that sim cannot see.
  Tick synced = 0;
  /// The same, for waits that were made inside a host function.
  Tick synced_by_function = 0;
  /// A host function behind this work has started, and may have freed pageable memory.
  Tick reached = 0;

  Span functions;  ///< Host code that may wait for other queues.
  Span opaque;     ///< Anything that may write pageable memory unseen.

  void note(Span Track::* sort, Tick tick) {
    Span& span = this->*sort;
    span = {span.last > synced ? span.first : tick, tick};
  }
};

/// One operation, as reports name it.
struct Call {
  std::string name;
  SourceLocation where;
  std::shared_ptr<Track> track;
  Tick tick = 0;
};

/// For each lane, the last of its operations that come before some point. What the host has waited
/// for comes before every later call, and is left out.
class Clock {
 public:
  /// The last operation of the track that is known to come before.
  [[nodiscard]] Tick at(const Track& track) const;

  void advance(const std::shared_ptr<Track>& track, Tick tick);
  void merge(const Clock& other);

  /// Raises a field of each track to this clock's tick.
  void publish(Tick Track::* field) const;
  /// Whether an operation of that sort, which the host has not waited for, may come before.
  [[nodiscard]] bool follows(Track::Span Track::* sort) const;

 private:
  struct Entry {
    std::shared_ptr<Track> track;
    Tick tick;
  };

  std::vector<Entry> entries_;  // by the track's address
};

/// What a thread knows to be over because it has run the user's code behind it.
struct ThreadOrder {
  Clock clock;
  const Call* function = nullptr;  ///< The one that it is running now.

  /// Null if the thread has run none, or is ending.
  static ThreadOrder* find() noexcept;
  static ThreadOrder* find_or_make();
};

/// The host has waited for all that comes before the clock.
void note_awaited(const Clock& clock);

}  // namespace shoal::sim
