#include "sim/stream.hpp"

#include "cpu/compute.hpp"
#include "sim/checks/kernel_check.hpp"
#include "support/scope_exit.hpp"

#include <shoal/error.hpp>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <new>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

namespace shoal::sim {
namespace {

// Past either limit, half of what is pending runs.
constexpr std::size_t most_launches = 512;
constexpr std::size_t most_steps = 4096;

// It is the lack of memory, if the message cannot be copied.
template <class E>
std::exception_ptr failure_of(const char* message) noexcept {
  try {
    throw E(message);
  } catch (...) {
    return std::current_exception();
  }
}

// The threads of a body's loops, marked as working for it.
class KernelWorkers final : public backend::Workers {
 public:
  explicit KernelWorkers(backend::Workers& pool) : pool_(pool) {}

  [[nodiscard]] int threads() const noexcept override { return pool_.threads(); }

  void parallel(Index count, backend::Duration duration, detail::FunctionRef<Index> task) override {
    pool_.parallel(count, duration, [&](Index i) {
      const InsideKernel inside(call_);
      task(i);
    });
  }

 private:
  backend::Workers& pool_;
  const Call* const call_ = InsideKernel::current();
};

struct Outcome {
  std::optional<backend::Clock::time_point> time;  // once it is reached
  std::exception_ptr failure;
};

// A stream's pending steps, which markers keep alive. All of it is guarded by the machine's lock
// for streams, which is let go of while a step runs.
class Backlog : public std::enable_shared_from_this<Backlog> {
 public:
  using Lock = std::unique_lock<ForkSafeMutex>;

  struct Launch {
    std::shared_ptr<const backend::Work> work;
    std::shared_ptr<backend::Permit> permit;
  };
  using Signal = std::shared_ptr<Outcome>;
  struct Point {
    std::shared_ptr<Backlog> backlog;
    std::shared_ptr<Outcome> outcome;
  };
  using Step = std::variant<Launch, Signal, Point>;

  explicit Backlog(Machine& machine) : machine_(machine) {}

  [[nodiscard]] Machine& machine() const { return machine_; }

  void push(Step step) {
    Lock lock(machine_.streams);
    steps_.push_back(std::move(step));
    launches_ += std::holds_alternative<Launch>(steps_.back()) ? 1 : 0;
    if (launches_ > most_launches || steps_.size() > most_steps) {
      static_cast<void>(run_until(
          lock, [&] { return launches_ <= most_launches / 2 && steps_.size() <= most_steps / 2; }));
    }
  }

  std::exception_ptr reach(const Outcome& outcome) {
    Lock lock(machine_.streams);
    const auto obstacle = run_until(lock, [&] { return outcome.time.has_value(); });
    return obstacle ? obstacle : outcome.failure;
  }

  // The answer is that of the moment of the poll, so pending work is never ready at the first.
  bool poll(const Outcome& outcome) {
    Lock lock(machine_.streams);
    if (outcome.time || orphaned()) {
      return true;
    }
    const std::size_t budget = 1 + machine_.random() % 4;
    std::size_t asked = 0;
    static_cast<void>(run_until(lock, [&] { return outcome.time || asked++ == budget; }, false));
    return false;
  }

  std::exception_ptr finish() {
    Lock lock(machine_.streams);
    const auto obstacle = run_until(lock, [&] { return steps_.empty() && !runner_; });
    return obstacle ? obstacle : std::exchange(failure_, nullptr);
  }

 private:
  [[nodiscard]] bool orphaned() const { return generation_ != process_generation(); }

  // The backlog whose oldest step has to run before this one's can. `path` keeps the waits that
  // lead there, so that a long chain of queues is not walked again for each step.
  Backlog& blocker(std::vector<Point>& path) noexcept {
    while (!path.empty() && path.back().outcome->time) {
      path.pop_back();
    }
    Backlog* backlog = path.empty() ? this : path.back().backlog.get();
    while (!backlog->runner_ && !backlog->orphaned()) {
      const auto* wait = std::get_if<Point>(&backlog->steps_.front());
      if (wait == nullptr || wait->outcome->time || wait->backlog->orphaned()) {
        break;
      }
      try {
        path.push_back(*wait);
      } catch (const std::bad_alloc&) {  // it only saves time
      }
      backlog = wait->backlog.get();
    }
    return *backlog;
  }

  // Returns why it could not get there, if it could not. The lock is held again at the end.
  template <class Done>
  std::exception_ptr run_until(Lock& lock, const Done& done, bool may_block = true) {
    bool ran = false;
    std::vector<Point> path;
    const ScopeExit close([&] {
      if (ran) {
        lock.unlock();
        machine_.close_done();
        lock.lock();
      }
    });
    while (!done()) {
      if (orphaned()) {
        return lost_in_fork();
      }
      const std::shared_ptr<Backlog> next = blocker(path).shared_from_this();
      if (!next->runner_) {
        ran |= next->run_oldest(lock);
      } else if (next->runner_ == std::this_thread::get_id()) {
        return failure_of<InvalidArgument>(
            "the body of an operation must not wait for work that is queued behind it");
      } else if (may_block) {
        next->step_over_.wait(lock);
      } else {
        break;
      }
    }
    return nullptr;
  }

  static std::exception_ptr lost_in_fork() noexcept {
    return failure_of<DeviceError>(backend::lost_in_fork);
  }

  void compute(const backend::Work& work) const {
    KernelWorkers marked(machine_.workers);
    const bool is_body = std::holds_alternative<ops::Custom>(work.operation.what);
    cpu::compute(work, machine_.isa, is_body ? marked : machine_.workers);
  }

  // Returns whether it was work.
  bool run_oldest(Lock& lock) {
    Step step = std::move(steps_.front());
    steps_.pop_front();
    if (const auto* signal = std::get_if<Signal>(&step)) {
      **signal = {backend::Clock::now(), failure_};
      return false;
    }
    if (const auto* wait = std::get_if<Point>(&step)) {
      failure_ = failure_              ? failure_
                 : wait->outcome->time ? wait->outcome->failure
                                       : lost_in_fork();
      return false;
    }

    --launches_;
    runner_ = std::this_thread::get_id();
    std::exception_ptr failure = failure_;
    lock.unlock();
    auto& [work, permit] = std::get<Launch>(step);
    try {
      if (const backend::Work& pending = *work; !failure) {
        permit->perform([&] { compute(pending); });
      }
    } catch (...) {
      failure = std::current_exception();
    }
    permit->dispose(std::move(work));
    permit.reset();
    lock.lock();
    failure_ = std::move(failure);
    runner_.reset();
    step_over_.notify_all();
    return true;
  }

  Machine& machine_;
  const unsigned generation_ = process_generation();
  std::deque<Step> steps_;
  std::size_t launches_ = 0;
  std::optional<std::thread::id> runner_;  // of a step that has left `steps_`
  std::condition_variable_any step_over_;
  std::exception_ptr failure_;
};

class Marker final : public backend::Marker {
 public:
  explicit Marker(Backlog::Point point) : point_(std::move(point)) {}

  [[nodiscard]] const Backlog::Point& point() const { return point_; }

  bool ready() noexcept override { return point_.backlog->poll(*point_.outcome); }

  void sync() override {
    if (const std::exception_ptr failure = point_.backlog->reach(*point_.outcome)) {
      std::rethrow_exception(failure);
    }
  }

  std::optional<backend::Clock::time_point> time() noexcept override {
    const std::lock_guard lock(point_.backlog->machine().streams);
    return point_.outcome->time;
  }

 private:
  Backlog::Point point_;
};

class Stream final : public backend::Stream {
 public:
  explicit Stream(Machine& machine) : backlog_(std::make_shared<Backlog>(machine)) {}

  void launch(std::shared_ptr<const backend::Work> work,
              std::shared_ptr<backend::Permit> permit) override {
    backlog_->push(Backlog::Launch{std::move(work), std::move(permit)});
  }

  std::shared_ptr<backend::Marker> mark(backend::Timing /*timing*/) override {
    auto outcome = std::make_shared<Outcome>();
    backlog_->push(outcome);
    return std::make_shared<Marker>(Backlog::Point{backlog_, std::move(outcome)});
  }

  bool wait(const std::shared_ptr<backend::Marker>& marker) override {
    const auto* own = dynamic_cast<const Marker*>(marker.get());
    if (own != nullptr) {
      backlog_->push(own->point());
    }
    return own != nullptr;
  }

  void sync() override {
    if (const std::exception_ptr failure = backlog_->finish()) {
      std::rethrow_exception(failure);
    }
  }

 private:
  std::shared_ptr<Backlog> backlog_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(Machine& machine) {
  return std::make_unique<Stream>(machine);
}

}  // namespace shoal::sim
