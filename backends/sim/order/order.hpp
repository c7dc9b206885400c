#pragma once

#include <shoal/detail/function.hpp>
#include <shoal/device_id.hpp>
#include <shoal/index.hpp>
#include <shoal/source_location.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

// Happens-before, by vector clocks. All of it is guarded by the ledger's lock.
namespace shoal::sim {

/// The operations and the waits of a lane are numbered from 1.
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
  Track(std::shared_ptr<QueueRecord> owner, Index position);

  const std::shared_ptr<QueueRecord> queue;
  const Index lane;
  const std::uint64_t id;  ///< Unique in the process.

  /// The host has waited for the work up to here. Any thread's wait counts for all threads, since
  /// they may order themselves by means that sim cannot see.
  Tick synced = 0;
  /// The same, for waits that were made inside a host function.
  Tick synced_by_function = 0;
  /// The user's code is queued behind this work. It may free pageable memory, or start threads.
  Tick handed_over = 0;
  /// The last operation that has run, or never will. It alone needs no lock.
  std::atomic<Tick> ended = 0;
};

/// What a tick may stand for. One tick can be of several sorts.
enum class Sort : std::uint8_t {
  work,      ///< Any operation, as against a wait.
  function,  ///< Host code that may wait for other queues.
  on_host,   ///< What may touch the host's memory unseen, and runs outside sim's streams.
  kernel,    ///< The body of an operation on a simulated device.
};

struct Known;

/// A point on one lane, and for each other lane the last of its ticks that come before that point.
/// What the host has waited for comes before every later call, and may be left out.
///
/// Clocks share their entries, so a copy allocates nothing, and a merge costs time only for what
/// is news. A program with thousands of lanes or queues would otherwise take quadratic time.
class Clock {
 public:
  /// Nothing comes before it.
  Clock() = default;
  /// The start of a lane.
  explicit Clock(std::shared_ptr<Track> track) : own_{std::move(track)} {}

  [[nodiscard]] const std::shared_ptr<Track>& track() const { return own_.track; }
  [[nodiscard]] Tick tick() const { return own_.tick; }
  /// The last tick of the track that is known to come before.
  [[nodiscard]] Tick at(const Track& track) const noexcept;
  /// Whether a tick of that sort, which the host has not waited for, comes before.
  [[nodiscard]] bool follows(Sort sort) const noexcept;
  /// Whether all the operations that come before have ended, waited for or not.
  [[nodiscard]] bool has_ended() const noexcept;
  /// Visits the last operation of each lane that comes before, unless it is `known`.
  void for_each_operation_beyond(
      const Known& known, detail::FunctionRef<const std::shared_ptr<Track>&, Tick> visit) const;

  void advance() noexcept { ++own_.tick; }
  /// Says what the latest tick stands for.
  void note(Sort sort) noexcept { own_.last[static_cast<std::size_t>(sort)] = own_.tick; }
  /// Moves on to a point that comes after the other too. If it throws, nothing has changed.
  void merge(const Clock& other);

  /// The host has waited for all that comes before.
  void note_awaited() const noexcept;
  /// The user's code is queued behind all that comes before.
  void note_handed_over() const noexcept;
  /// Lets go of the other lanes' entries, which the host must have waited for.
  void forget_awaited() noexcept { others_ = nullptr; }

 private:
  struct Entry {
    std::shared_ptr<Track> track;
    Tick tick = 0;
    std::array<Tick, 4> last{};  // the latest tick of each sort
  };
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Merger;

  void publish(Tick Track::* field, unsigned mark) const noexcept;

  Entry own_;
  Tree others_;
};

/// The work that is ordered before something.
struct Known {
  std::span<const Clock> clocks;
  bool counts_handed_over = false;

  /// The last tick of the track that is part of it.
  [[nodiscard]] Tick at(const Track& track) const noexcept;
};

/// One operation.
struct Call {
  Call(std::string what, SourceLocation made_at, Clock point)
      : name(std::move(what)), where(made_at), clock(std::move(point)) {}

  [[nodiscard]] Track& track() const { return *clock.track(); }
  [[nodiscard]] Tick tick() const { return clock.tick(); }
  [[nodiscard]] QueueRecord& queue() const { return *track().queue; }
  [[nodiscard]] bool is_awaited() const { return tick() <= track().synced; }
  /// Whether it is the point of the other clock, or comes before that.
  [[nodiscard]] bool precedes(const Clock& other) const { return tick() <= other.at(track()); }

  /// It has run, or never will. If it was not `queued`, for lack of memory, it races with nothing.
  void end(bool queued) const noexcept;

  const std::string name;
  const SourceLocation where;
  const Clock clock;  ///< It and what comes before it.
  mutable std::atomic<bool> withdrawn = false;
};

/// Marks the calling thread as running the user's code for a call, or destroying it.
class InsideCall {
 public:
  InsideCall(const Call& running, const Clock& earlier) noexcept
      : call(running), before(earlier), outer_(std::exchange(innermost, this)) {}
  InsideCall(const InsideCall&) = delete;
  InsideCall& operator=(const InsideCall&) = delete;
  ~InsideCall() { innermost = outer_; }

  static const InsideCall* current() noexcept { return innermost; }

  const Call& call;
  const Clock& before;  ///< Without the call itself, which is not over.

 private:
  static inline constinit thread_local const InsideCall* innermost = nullptr;
  const InsideCall* outer_;
};

/// Whether the user's code is running on this thread, and comes before the clock.
bool is_after_running_code(const Clock& clock) noexcept;

}  // namespace shoal::sim
