#pragma once

#include <shoal/device_id.hpp>
#include <shoal/index.hpp>
#include <shoal/source_location.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Happens-before, by vector clocks. All of it is guarded by the ledger's lock.
namespace shoal::sim {

/// The operations of a lane are numbered from 1.
using Tick = std::uint64_t;

struct Finding;

struct QueueRecord {
  DeviceId device;
  bool immediate = false;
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
  /// The user's code is queued behind this work. It may free pageable memory, or start threads.
  Tick handed_over = 0;

  Span functions;  ///< Host code that may wait for other queues.
  Span opaque;     ///< Anything that may write pageable memory unseen.

  void note(Span Track::* sort, Tick tick) {
    Span& span = this->*sort;
    span = {span.last > synced ? span.first : tick, tick};
  }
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

  struct Entry {
    std::shared_ptr<Track> track;
    Tick tick;
  };
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;  // by the track's address
};

/// One operation.
struct Call {
  std::string name;
  SourceLocation where;
  std::shared_ptr<Track> track;
  Tick tick = 0;
  /// It and what comes before it; kept only for the user's code, and behind a host function.
  std::optional<Clock> clock;
};

/// Marks the calling thread as running the user's code for a call, or destroying it.
class InsideCall {
 public:
  explicit InsideCall(const Call& call) noexcept : outer_(std::exchange(innermost, &call)) {}
  InsideCall(const InsideCall&) = delete;
  InsideCall& operator=(const InsideCall&) = delete;
  ~InsideCall() { innermost = outer_; }

  static const Call* current() noexcept { return innermost; }

 private:
  static inline constinit thread_local const Call* innermost = nullptr;
  const Call* outer_;
};

/// The host has waited for all that comes before the clock.
void note_awaited(const Clock& clock);

}  // namespace shoal::sim
