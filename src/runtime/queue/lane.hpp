#pragma once

#include "device/backend.hpp"
#include "runtime/plans/program.hpp"
#include "runtime/queue/command.hpp"
#include "runtime/queue/failure.hpp"
#include "runtime/threads/compute_pool.hpp"
#include "runtime/trace/stream_timer.hpp"
#include "support/fork.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace shoal::runtime {

/// How long a wait lasts on a lane that stands still behind the user's code.
struct Patience {
  std::chrono::milliseconds span;
  /// Whether the body of an operation counts as such code, beside a host function.
  bool minds_bodies;
};

/// Runs commands in order, on every kind of device.
///
/// One thread at a time has the lane's *turn*, does the commands that its role allows, and passes
/// the turn on at the first that it may not do:
///
///     the submitter   what never blocks: launches into a stream, signals, waits that are met
///     a pool thread   also the computing of a host device
///     the helper      also the user's host code, staged copies, and waits for another backend;
///                     it computes only while the pool has a slot to spare
///
/// An event that is not yet issued keeps the turn, so waiting ties up no thread.
class Lane final : public Runnable, public std::enable_shared_from_this<Lane> {
 public:
  /// A lane of a host device.
  Lane(const void* queue, const backend::HostDevice& device);
  /// A lane of a discrete device.
  Lane(const void* queue, backend::DiscreteDevice& device, std::unique_ptr<backend::Stream> stream);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

  // These are for the thread that uses the queue.

  /// Blocks while too many calls are pending.
  void hold_back();
  /// Blocks while too many commands are pending, for a call that makes very many.
  void hold_back_commands();
  /// Throws if the user has put the stream into a state in which it takes no call.
  void admit(const char* call) {
    if (exposed()) [[unlikely]] {
      stream_->admit(call);
    }
  }
  /// `starts_call` is set for one command of each of the user's calls.
  void push(Command&& command, bool starts_call);
  /// Waits for all work, and takes the lane's failure from it.
  std::shared_ptr<Failure> drain();
  /// Whether nothing has been pushed since the last `drain`.
  [[nodiscard]] bool drained() const noexcept { return drained_at_ == position(); }
  /// All lanes of its queue have been drained.
  void note_sync() noexcept {
    syncs_.store(syncs_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
  /// Stops the helper thread of a drained lane.
  void close() noexcept;
  /// The user may put work on the stream from now on, so each command goes into it before `push`
  /// returns. Returns the stream, with all earlier commands in it.
  backend::Stream* expose();
  /// Fails an idle lane.
  void set_failure(std::shared_ptr<Failure> failure) { failure_ = std::move(failure); }

  // These are for any thread. A position is a number of commands.

  [[nodiscard]] std::uint64_t position() const noexcept {
    return pushed_.load(std::memory_order_acquire);
  }
  /// Whether the work before `position` is known to be over. It asks no device.
  [[nodiscard]] bool complete(std::uint64_t position) const noexcept {
    return (stream_ ? completed_ : issued_).load(std::memory_order_acquire) >= position ||
           orphaned();
  }
  [[nodiscard]] bool has_issued(std::uint64_t position) const noexcept {
    return issued_.load(std::memory_order_acquire) >= position;
  }
  /// How often `note_sync` was called; more than any number once the lane is closed.
  [[nodiscard]] std::uint64_t syncs() const noexcept {
    return syncs_.load(std::memory_order_acquire);
  }
  [[nodiscard]] bool exposed() const noexcept { return exposed_.load(std::memory_order_relaxed); }
  /// A timed marker at the end of the stream; null if the lane is closed or it cannot be made.
  [[nodiscard]] std::shared_ptr<backend::Marker> mark() noexcept;
  /// Whether the lane belongs to the process that this one was forked from.
  [[nodiscard]] bool orphaned() const noexcept { return generation_ != process_generation(); }
  /// Whether nothing was pending, or had failed, when that fork happened.
  [[nodiscard]] bool forked_clean() const noexcept;

  /// Blocks until `complete(position)`. With `patience`, it gives up and returns false once the
  /// lane has stood that long at one piece of the user's code, its own or another lane's.
  bool wait_for(std::uint64_t position, std::optional<Patience> patience = {});
  /// The stream has come that far. `failed` says that it had a failure by then, or was lost.
  void note_complete(std::uint64_t position, bool failed = false) noexcept;

  /// Called by the event that has the turn.
  void resume() noexcept;
  Lane* next_parked = nullptr;  ///< That event's to use.

 private:
  enum class Role : std::uint8_t { submitter, pool, helper };
  struct Entry {
    Command command;
    bool starts_call = false;
  };

  // Entries past `size` are spent, and may still hold their work.
  struct Batch {
    std::vector<Entry> entries;
    std::size_t size = 0;
  };
  static constexpr std::uint64_t usual_commands = 8192;
  enum class Stall : std::uint8_t { none, body, host_function, event };

  void run() noexcept override {
    last_refill_ = backend::Clock::now();
    advance(Role::pool);
  }
  void advance(Role role) noexcept;
  void prefetch_spent() const;
  void linger();
  bool refill(Role role);
  // Each returns false if it has passed the turn on instead.
  bool execute(Launch& launch, Role role);
  bool execute_on_host(const Launch& launch, Role role);
  bool execute_on_helper(const Launch& launch, Role role);
  bool execute(Signal& signal, Role role);
  bool execute(Wait& wait, Role role);
  bool execute(Replay& replay, Role role);
  bool execute_step(const Program::Step& step, const Replay& replay, Role role);
  bool join_branches(Role role);
  void start_branches(const Program::Fork& fork, const Replay& replay, Role role);
  void launch_in_stream(Launch& launch);
  bool wait_in_stream(const std::shared_ptr<backend::Marker>& marker) noexcept;
  void sync_stream() noexcept;
  void keep_failure() noexcept;
  void finish(Entry& entry);
  bool is_behind_users_code(bool bodies_too);
  void pass_to_helper();
  void serve_as_helper();
  bool wait_until_issued(std::uint64_t position, std::optional<Patience> patience);

  const unsigned generation_ = process_generation();
  const backend::HostDevice* const host_ = nullptr;
  backend::DiscreteDevice* const discrete_ = nullptr;
  const std::unique_ptr<backend::Stream> stream_;

  // Written by the submitter.
  alignas(64) std::atomic<std::uint64_t> pushed_{0};
  std::uint64_t work_pushed_ = 0;  // the position of the last command that is not a signal
  std::uint64_t calls_pushed_ = 0;
  std::uint64_t calls_seen_done_ = 0;
  std::uint64_t drained_at_ = 0;
  std::uint64_t most_commands_ = usual_commands;
  std::atomic<std::uint64_t> syncs_{0};
  std::atomic<bool> exposed_{false};

  alignas(64) std::mutex mutex_;
  Batch incoming_;
  std::atomic<bool> busy_{false};  // whether anybody has the turn
  bool helpers_turn_ = false;
  bool closing_ = false;
  std::weak_ptr<Lane> awaited_;  // the lane of the last event that it parked at
  std::thread helper_;
  std::condition_variable helper_wake_;
  std::condition_variable progress_;

  // Written by whoever has the turn.
  alignas(64) Batch current_;
  std::size_t next_ = 0;
  backend::Clock::time_point last_refill_;
  std::shared_ptr<Failure> failure_;
  std::unique_ptr<StreamTimer> timer_;
  std::atomic<std::uint64_t> issued_{0};
  std::atomic<std::uint64_t> calls_done_{0};
  std::atomic<Stall> stall_{Stall::none};
  std::atomic<std::uint64_t> steps_{0};  // done within runs of plans, which `issued_` does not show
  std::uint64_t replaying_ = 0;          // the position of the run that `walk_` is in
  std::vector<Wait> branches_;           // the ends of those of its open fork
  std::size_t joined_ = 0;
  ProgramWalk walk_;

  // Either means that somebody is waiting, or may soon be.
  alignas(64) std::atomic<bool> draining_{false};
  std::atomic<bool> signalled_{false};
  std::atomic<std::uint64_t> wake_at_{0};    // the first position that a sleeper cares about
  std::atomic<std::uint64_t> completed_{0};  // how far the stream is known to have come
  // The stream has a failure that `failure_` lacks if the first is past the second.
  std::atomic<std::uint64_t> stream_failed_at_{0};
  std::atomic<std::uint64_t> stream_synced_at_{0};
};

}  // namespace shoal::runtime
