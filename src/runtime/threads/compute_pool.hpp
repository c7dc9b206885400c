#pragma once

#include "device/workers.hpp"
#include "runtime/threads/parallel_loop.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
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
  friend class ComputePool;
  const void* owner_;
  Runnable* next_ready_ = nullptr;
};

/// The process's compute threads. A thread computes only while it holds one of `threads()` slots,
/// so a caller that helps takes a worker's place. Workers start when they are first needed.
class ComputePool {
 public:
  /// The pool of this process; a forked child gets a new one.
  static ComputePool& instance();
  /// The same, for a backend to keep: it goes on working in a forked child.
  static backend::Workers& workers();

  /// Makes it use no more than `threads` from now on, unless `SHOAL_NUM_THREADS` is set. Returns
  /// its size.
  static int limit_threads(int threads);

  ComputePool(int threads, int cpus);

  [[nodiscard]] int threads() const noexcept { return threads_.load(std::memory_order_relaxed); }

  /// Runs it once, soon.
  void post(Runnable& runnable) noexcept;

  /// Whether something posted waits for a thread. A long runnable should then post itself anew.
  [[nodiscard]] bool has_backlog() const noexcept {
    return backlog_.load(std::memory_order_relaxed);
  }

  /// Does `owner`'s work on the calling thread until `done()`, or until it has found none for a
  /// short spin. The workers do whatever is left.
  void help(const void* owner, const std::function<bool()>& done);

  /// Says that a caller has come back from waiting for its work. It will probably submit more and
  /// help with that, so for a moment brief loops wake no worker to take its place.
  void expect_help() noexcept {
    help_expected_since_.store(std::chrono::steady_clock::now(), std::memory_order_relaxed);
  }

  /// Runs `owner`'s work on the calling thread, in a slot. It returns false instead if no slot is
  /// free, if other work waits for one, or if the thread has one already.
  bool try_run(const void* owner, detail::FunctionRef<> work);

  /// As `backend::Workers::parallel`, from any thread.
  void parallel(Index count, backend::Duration duration, detail::FunctionRef<Index> task);

 private:
  // A loop that wants more threads than it has members.
  struct Job {
    ParallelLoop& loop;
    const void* owner;
    int seats;
    bool brief;
  };
  using Lock = std::unique_lock<std::mutex>;

  void work();
  bool serve(Lock& lock, const void* owner);
  Runnable* take_ready(const void* owner) noexcept;
  void serve_if_threadless(Lock& lock);
  void take_slot();
  void leave_slot();
  void run_in_slot(Lock& lock, const void* owner, detail::FunctionRef<> work);
  void hand_over(Lock& lock);
  void run_loop(Index count, backend::Duration duration, detail::FunctionRef<Index> task);
  static void take_part(ParallelLoop& loop,
                        std::chrono::steady_clock::time_point reserved_until = {}) noexcept;
  void announce(Lock& lock);
  void recruit();
  template <class Done>
  bool spin_for_work(Lock& lock, const Done& done);

  const unsigned generation_;
  std::atomic<int> threads_;  // at most as many as there are slots

  std::mutex mutex_;
  int spin_limit_;
  // What is posted is linked through itself, so that posting needs no memory.
  Runnable* ready_ = nullptr;
  Runnable** ready_end_ = &ready_;
  Index ready_count_ = 0;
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
  std::vector<std::unique_ptr<ParallelLoop>> loops_;  // by slot, made by its holder

  alignas(64) std::atomic<std::uint64_t> news_{0};
  std::atomic<bool> backlog_{false};
  alignas(64) std::atomic<std::chrono::steady_clock::time_point> help_expected_since_{};
};

}  // namespace shoal::runtime
