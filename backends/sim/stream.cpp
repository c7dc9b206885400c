#include "sim/stream.hpp"

#include "cpu/compute.hpp"

#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>
#include <variant>
#include <vector>

namespace shoal::sim {
namespace {

constexpr std::size_t max_pending = 512;

struct Outcome {
  bool reached = false;
  std::exception_ptr failure;
};

// A stream's pending steps, which markers keep alive. All of it is guarded by the machine's lock.
class Backlog {
 public:
  struct Point {
    std::shared_ptr<Backlog> backlog;
    std::shared_ptr<Outcome> outcome;
  };
  using Launch = std::shared_ptr<const backend::Work>;
  using Signal = std::shared_ptr<Outcome>;
  using Step = std::variant<Launch, Signal, Point>;

  explicit Backlog(Machine& machine) : machine_(machine) {}

  [[nodiscard]] Machine& machine() const { return machine_; }

  void push(Step step) {
    steps_.push_back(std::move(step));
    if (steps_.size() > max_pending) {
      run_one();
    }
  }

  void run_until(const Outcome& outcome) {
    while (!outcome.reached) {
      run_one();
    }
  }

  std::exception_ptr run_all() {
    while (!steps_.empty()) {
      run_one();
    }
    return std::exchange(failure_, nullptr);
  }

 private:
  // Does the oldest step, after those of other streams that it waits for.
  void run_one() {
    for (std::vector<Backlog*> waiting{this}; !waiting.empty();) {
      Backlog& backlog = *waiting.back();
      const auto* wait = std::get_if<Point>(&backlog.steps_.front());
      if (wait != nullptr && !wait->outcome->reached) {
        waiting.push_back(wait->backlog.get());
      } else {
        backlog.run_front();
        waiting.pop_back();
      }
    }
  }

  void run_front() {
    std::visit(backend::Overloaded{[&](const Launch& work) { compute(*work); },
                                   [&](const Signal& outcome) { *outcome = {true, failure_}; },
                                   [&](const Point& wait) {
                                     failure_ = failure_ ? failure_ : wait.outcome->failure;
                                   }},
               steps_.front());
    steps_.pop_front();
  }

  void compute(const backend::Work& work) {
    try {
      if (!failure_) {
        cpu::compute(work.operation, machine_.isa, machine_.workers);
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  Machine& machine_;
  std::deque<Step> steps_;
  std::exception_ptr failure_;
};

class Marker final : public backend::Marker {
 public:
  explicit Marker(Backlog::Point point) : point_(std::move(point)) {}

  [[nodiscard]] const Backlog::Point& point() const { return point_; }

  bool ready() noexcept override {
    reach();
    return true;
  }

  void sync() override {
    if (const std::exception_ptr failure = reach()) {
      std::rethrow_exception(failure);
    }
  }

 private:
  std::exception_ptr reach() {
    const std::lock_guard lock(point_.backlog->machine().mutex);
    point_.backlog->run_until(*point_.outcome);
    return point_.outcome->failure;
  }

  Backlog::Point point_;
};

class Stream final : public backend::Stream {
 public:
  explicit Stream(Machine& machine) : backlog_(std::make_shared<Backlog>(machine)) {}

  void launch(std::shared_ptr<const backend::Work> work) override { push(std::move(work)); }

  std::shared_ptr<backend::Marker> mark() override {
    auto outcome = std::make_shared<Outcome>();
    push(outcome);
    return std::make_shared<Marker>(Backlog::Point{backlog_, std::move(outcome)});
  }

  bool wait(const std::shared_ptr<backend::Marker>& marker) override {
    const auto* own = dynamic_cast<const Marker*>(marker.get());
    if (own != nullptr) {
      push(own->point());
    }
    return own != nullptr;
  }

  void sync() override {
    const std::lock_guard lock(backlog_->machine().mutex);
    if (const std::exception_ptr failure = backlog_->run_all()) {
      std::rethrow_exception(failure);
    }
  }

 private:
  void push(Backlog::Step step) {
    const std::lock_guard lock(backlog_->machine().mutex);
    backlog_->push(std::move(step));
  }

  std::shared_ptr<Backlog> backlog_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(Machine& machine) {
  return std::make_unique<Stream>(machine);
}

}  // namespace shoal::sim
