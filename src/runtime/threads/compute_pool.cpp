#include "runtime/threads/compute_pool.hpp"

#include "support/fork.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"
#include "support/scope_exit.hpp"
#include "support/spin.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <exception>
#include <future>
#include <system_error>
#include <utility>

namespace shoal::runtime {
namespace {

constexpr int max_threads = 4096;
constexpr std::chrono::microseconds help_delay{100};

struct ThreadState {
  int slot = 0;  // the one it holds, or held last
  bool holds_slot = false;
  bool in_task = false;
  const void* owner = nullptr;  // of the runnable that it runs
};
constinit thread_local ThreadState self;

struct Settings {
  int cpus = platform::usable_cpus();
  std::atomic<int> threads = cpus;
  bool fixed = false;

  Settings() {
    if (const auto text = environment("SHOAL_NUM_THREADS")) {
      const auto number = parse_integer(*text);
      if (!number || *number < 1 || *number > max_threads) {
        throw InvalidArgument(
            formatted("SHOAL_NUM_THREADS is \"{}\", but must be a whole number from 1 to {}", *text,
                      max_threads));
      }
      threads = static_cast<int>(*number);
      fixed = true;
    }
  }
};

class PoolWorkers final : public backend::Workers {
 public:
  [[nodiscard]] int threads() const noexcept override {
    return threads_.load(std::memory_order_relaxed);
  }
  void parallel(Index count, backend::Duration duration, detail::FunctionRef<Index> task) override {
    ComputePool::instance().parallel(count, duration, task);
  }

 private:
  const std::atomic<int>& threads_ = immortal<Settings>().threads;
};

}  // namespace

ComputePool& ComputePool::instance() {
  static constinit std::atomic<ComputePool*> current{nullptr};
  const auto usable = [](const ComputePool* pool) {
    return pool != nullptr && pool->generation_ == process_generation();
  };
  ComputePool* pool = current.load(std::memory_order_acquire);
  if (!usable(pool)) [[unlikely]] {
    const SetupLock lock;
    pool = current.load(std::memory_order_relaxed);
    if (!usable(pool)) {
      const Settings& settings = immortal<Settings>();
      pool = new ComputePool(settings.threads, settings.cpus);
      abandon(pool);
      current.store(pool, std::memory_order_release);
    }
  }
  return *pool;
}

backend::Workers& ComputePool::workers() { return immortal<PoolWorkers>(); }

// Threads that hold a slot past the new size keep it until their piece of work ends.
int ComputePool::limit_threads(int threads) {
  auto& settings = immortal<Settings>();
  if (settings.fixed || threads >= settings.threads) {
    return settings.threads;
  }
  ComputePool& pool = instance();
  const Lock lock(pool.mutex_);
  pool.threads_ = settings.threads = threads;
  pool.spin_limit_ = std::min(pool.spin_limit_, threads);  // the other CPUs are other ranks'
  return threads;
}

// With a single compute thread, its worker may still spin beside the thread that submits.
ComputePool::ComputePool(int threads, int cpus)
    : generation_(process_generation()),
      threads_(threads),
      spin_limit_(std::min(cpus, std::max(threads, 2))),
      slot_taken_(threads),
      loops_(threads) {
  jobs_.reserve(threads);  // a loop that is open must not meet an exception
}

void ComputePool::post(Runnable& runnable) noexcept {
  Lock lock = lock_briefly(mutex_);
  runnable.next_ready_ = nullptr;
  *std::exchange(ready_end_, &runnable.next_ready_) = &runnable;
  ++ready_count_;
  backlog_.store(true, std::memory_order_relaxed);
  recruit();
  serve_if_threadless(lock);
  announce(lock);
}

// If the system grants no thread at all, callers have to do the work.
void ComputePool::serve_if_threadless(Lock& lock) {
  while (started_ == 0 && !self.holds_slot && serve(lock, nullptr)) {
  }
}

// An owner looks only at the front of the list: the workers reach the rest in due course.
Runnable* ComputePool::take_ready(const void* owner) noexcept {
  Runnable** link = &ready_;
  for (int looked = 0; *link != nullptr && looked < 64; ++looked, link = &(*link)->next_ready_) {
    if (Runnable* found = *link; owner == nullptr || found->owner() == owner) {
      *link = found->next_ready_;
      ready_end_ = *link == nullptr ? link : ready_end_;
      backlog_.store(--ready_count_ > 0, std::memory_order_relaxed);
      return found;
    }
  }
  return nullptr;
}

// Spinners hear of it only once the mutex is free, or they would all queue for it.
void ComputePool::announce(Lock& lock) {
  const bool heard = spinning_ > 0;
  lock.unlock();
  if (heard) {
    news_.fetch_add(1, std::memory_order_relaxed);
  }
}

// Wakes or starts workers until every piece of work that has a free slot also has a thread.
void ComputePool::recruit() {
  int demand = static_cast<int>(std::min<Index>(ready_count_, max_threads));
  bool all_brief = ready_ == nullptr;
  for (const Job* job : jobs_) {
    demand += job->seats;
    all_brief = all_brief && job->brief;
  }
  const auto leaves_last_slot = [&] {
    return all_brief && active_ + spinning_ + wakeups_ == threads() - 1 &&
           std::chrono::steady_clock::now() - help_expected_since_.load(std::memory_order_relaxed) <
               help_delay;
  };
  while (spinning_ + wakeups_ < std::min(demand, threads() - active_) && !leaves_last_slot()) {
    if (sleeping_ > 0) {
      --sleeping_;
      ++tickets_;
      wake_.notify_one();
    } else if (started_ < threads()) {
      try {
        platform::start_thread("shoal-compute", [this] { work(); }).detach();
      } catch (const std::exception&) {
        return;
      }
      ++started_;
    } else {
      return;
    }
    ++wakeups_;
  }
}

// Takes a slot and does one piece of work, of any owner if `owner` is null.
bool ComputePool::serve(Lock& lock, const void* owner) {
  if (active_ >= threads()) {
    return false;
  }
  Runnable* const runnable = take_ready(owner);
  const auto job = std::ranges::find_if(jobs_, [&](const Job* next) {
    return next->seats > 0 && (owner == nullptr || next->owner == owner);
  });
  if (runnable == nullptr && job == jobs_.end()) {
    return false;
  }

  take_slot();
  if (runnable != nullptr) {
    recruit();
    lock.unlock();
    self.owner = runnable->owner();
    runnable->run();
    relock(lock);
  } else {
    ParallelLoop& loop = (*job)->loop;
    --(*job)->seats;
    ParallelLoop::Ticket ticket = loop.join();
    recruit();
    lock.unlock();
    do {
      take_part(loop);
      loop.leave();
    } while (loop.enter_next(ticket, backlog_));
    relock(lock);
  }
  leave_slot();
  return true;
}

void ComputePool::take_slot() {
  self.slot %= threads();
  while (slot_taken_[self.slot]) {
    self.slot = (self.slot + 1) % threads();
  }
  slot_taken_[self.slot] = true;
  self.holds_slot = true;
  ++active_;
}

void ComputePool::take_part(ParallelLoop& loop,
                            std::chrono::steady_clock::time_point reserved_until) noexcept {
  self.in_task = true;
  loop.take_part(self.slot, reserved_until);
  self.in_task = false;
}

void ComputePool::leave_slot() {
  if (const auto& loop = loops_[self.slot]) {
    loop->dismiss();
  }
  slot_taken_[self.slot] = false;
  self.holds_slot = false;
  --active_;
}

// Others' work may have been counting on this thread's spin, or waiting for its slot.
void ComputePool::hand_over(Lock& lock) {
  recruit();
  serve_if_threadless(lock);
  if (ready_ != nullptr || !jobs_.empty()) {
    announce(lock);
  }
}

// Returns false if nothing happened for the length of a spin.
template <class Done>
bool ComputePool::spin_for_work(Lock& lock, const Done& done) {
  const std::uint64_t seen = news_.load(std::memory_order_relaxed);
  ++spinning_;
  lock.unlock();
  const bool stirred =
      spin_until([&] { return news_.load(std::memory_order_relaxed) != seen || done(); });
  relock(lock);
  --spinning_;
  return stirred;
}

void ComputePool::work() {
  Lock lock(mutex_);
  --wakeups_;
  for (bool may_spin = true;;) {
    if (serve(lock, nullptr)) {
      may_spin = true;
    } else if (may_spin && spinning_ + std::max(active_, helping_ > 0 ? 0 : 1) < spin_limit_) {
      // While nothing computes, one CPU is left to the thread that submits, which may be spinning.
      may_spin = spin_for_work(lock, [] { return false; });
    } else {
      ++sleeping_;
      // Sleepers are interchangeable: whichever wakes first takes the ticket.
      wake_.wait(lock, [&] { return tickets_ > 0; });
      --tickets_;
      --wakeups_;
      may_spin = true;
    }
  }
}

void ComputePool::help(const void* owner, const std::function<bool()>& done) {
  if (self.holds_slot) {
    return;
  }
  Lock lock = lock_briefly(mutex_);
  for (bool may_spin = true; !done();) {
    if (serve(lock, owner)) {
      may_spin = true;
      continue;
    }
    recruit();  // for others' work that was counting on this thread's spin, or its slot
    if (!may_spin || active_ >= spin_limit_) {
      break;
    }
    ++helping_;
    may_spin = spin_for_work(lock, done);
    --helping_;
  }
  hand_over(lock);
}

void ComputePool::run_loop(Index count, backend::Duration duration,
                           detail::FunctionRef<Index> task) {
  std::unique_ptr<ParallelLoop>& loop = loops_[self.slot];
  if (!loop) {
    loop = std::make_unique<ParallelLoop>();
  }
  const int members = loop->open(count, task, threads(), duration);
  Job job{*loop, self.owner, static_cast<int>(std::min<Index>(count, threads())) - 1 - members,
          duration == backend::Duration::brief};
  if (job.seats > 0) {
    Lock lock = lock_briefly(mutex_);
    jobs_.push_back(&job);
    recruit();
    announce(lock);
    // The caller's share is still in the caller's cache.
    take_part(*loop, job.brief
                         ? help_expected_since_.load(std::memory_order_relaxed) + help_delay / 3
                         : std::chrono::steady_clock::time_point{});
    relock(lock);
    std::erase(jobs_, &job);
  } else {
    take_part(*loop);
  }
  loop->close();
}

void ComputePool::run_in_slot(Lock& lock, const void* owner, detail::FunctionRef<> work) {
  take_slot();
  self.owner = owner;
  lock.unlock();
  const ScopeExit leave([&] {
    relock(lock);
    leave_slot();
    hand_over(lock);
  });
  work();
}

bool ComputePool::try_run(const void* owner, detail::FunctionRef<> work) {
  Lock lock = lock_briefly(mutex_);
  if (self.holds_slot || active_ >= threads() || ready_ != nullptr) {
    return false;
  }
  run_in_slot(lock, owner, work);
  return true;
}

void ComputePool::parallel(Index count, backend::Duration duration,
                           detail::FunctionRef<Index> task) {
  const auto host_job = [&] {
    if (count <= 1 || threads() == 1 || self.in_task) {
      backend::Serial().parallel(count, duration, task);
    } else {
      run_loop(count, duration, task);
    }
  };
  if (self.holds_slot || count == 0) {
    host_job();
    return;
  }
  if (Lock lock = lock_briefly(mutex_); active_ < threads()) {
    run_in_slot(lock, nullptr, host_job);  // no queue's sync() is to help with this
    return;
  }

  // With all slots taken, the loop has to queue for one like any other work.
  struct Visit final : Runnable {
    explicit Visit(std::packaged_task<void()> what) : Runnable(this), body(std::move(what)) {}
    void run() noexcept override { std::packaged_task<void()>(std::move(body))(); }
    std::packaged_task<void()> body;
  } visit{std::packaged_task<void()>(host_job)};
  std::future<void> result = visit.body.get_future();
  post(visit);
  help(&visit,
       [&] { return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
  result.get();
}

}  // namespace shoal::runtime
