#pragma once

#include "backend/workers.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

namespace shoal::runtime {

/// Something that needs one compute thread for a while.
class Runnable {
 public:
  /// `owner` tells a waiting thread which work is its own to help with.
  explicit Runnable(const void* owner) noexcept : owner_(owner) {}
  [[nodiscard]] const void* owner() const noexcept { return owner_; }
  virtual ~Runnable() = default;
  virtual void run() noexcept = 0;

 private:
  const void* owner_;
};

/// The process's compute threads. A thread computes only while it holds one of `threads()` slots,
/// so a caller that helps takes a worker's place. Workers start when they are first needed.
class ComputePool {
 public:
  /// The pool of this process; a forked child gets a new one.
  static ComputePool& instance();
  /// The same, for a backend to keep: it goes on working in a forked child.
  static backend::Workers& workers();

  ComputePool(int threads, int cpus);

  [[nodiscard]] int threads() const noexcept { return static_cast<int>(slot_taken_.size()); }

  /// Runs it once, soon.
  void post(Runnable& runnable);

  /// Whether something posted waits for a thread. A long runnable should then post itself anew.
  [[nodiscard]] bool has_backlog() const noexcept {
    return backlog_.load(std::memory_order_relaxed);
  }

  /// Does `owner`'s work on the calling thread until `done()`, or until it has found none for a
  /// short spin. The workers do whatever is left.
  void help(const void* owner, const std::function<bool()>& done);

  /// As `backend::Workers::parallel`, from any thread.
  void parallel(Index count, detail::FunctionRef<Index> task);

 private:
  class Job;
  using Lock = std::unique_lock<std::mutex>;

  void work();
  bool serve(Lock& lock, const void* owner);
  void take_slot();
  void leave_slot();
  void hand_over(Lock& lock);
  void run_job(Job& job);
  void announce(Lock& lock);
  void recruit();
  template <class Done>
  bool spin_for_work(Lock& lock, const Done& done);

  const unsigned generation_;
  const int spin_limit_;

  std::mutex mutex_;
  std::deque<Runnable*> ready_;
  std::vector<Job*> jobs_;
  std::vector<bool> slot_taken_;
  int active_ = 0;    // slots taken
  int started_ = 0;   // workers
  int spinning_ = 0;  // threads that will see `news_` change
  int helping_ = 0;   // those of them that are callers
  int sleeping_ = 0;  // workers that nobody has woken yet
  int tickets_ = 0;   // how many sleepers may get up
  int wakeups_ = 0;   // workers that were woken or started, and have not yet looked for work
  std::condition_variable wake_;
  std::condition_variable job_left_;

  alignas(64) std::atomic<std::uint64_t> news_{0};
  std::atomic<bool> backlog_{false};
};

}  // namespace shoal::runtime
