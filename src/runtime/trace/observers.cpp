#include "runtime/trace/observers.hpp"

#include "support/fork.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <utility>

namespace shoal {
namespace runtime {

using Clock = std::chrono::steady_clock;

// Observers are called without the lock, from a copy of the list. The copy is made when it is first
// needed, so that detaching needs no memory.
struct Audience::Roll {
  ForkSafeMutex mutex;
  List observers;
  std::shared_ptr<const List> copy;

  void change(detail::FunctionRef<List&> edit) {
    std::shared_ptr<const List> old;  // may hold the last reference to a user's object
    const std::lock_guard lock(mutex);
    edit(observers);
    attached.store(!observers.empty());
    old = std::move(copy);
  }
};

void Audience::attach(std::shared_ptr<Observer> observer) {
  immortal<Roll>().change([&](List& list) { list.push_back(std::move(observer)); });
}

void Audience::detach(const Observer* observer) noexcept {
  std::shared_ptr<Observer> last;  // outlives the lock
  immortal<Roll>().change([&](List& list) {
    const auto found = std::ranges::find(list, observer, &std::shared_ptr<Observer>::get);
    last = std::move(*found);
    list.erase(found);
  });
}

Audience::Audience() {
  auto& roll = immortal<Roll>();
  const std::lock_guard lock(roll.mutex);
  if (!roll.copy) {
    roll.copy = std::make_shared<List>(roll.observers);
  }
  observers_ = roll.copy;
}

void Audience::each(detail::FunctionRef<Observer&> tell) const noexcept {
  for (const auto& observer : *observers_) {
    try {
      tell(*observer);
    } catch (...) {
      warn("an observer threw", std::current_exception());
    }
  }
}

ObservedAllocation::ObservedAllocation(const AllocationRecord& record) : record_(record) {
  audience_.each([&](Observer& observer) { observer.allocated(record_); });
}

ObservedAllocation::~ObservedAllocation() {
  audience_.each([&](Observer& observer) { observer.released(record_); });
}

ObservedOperation::ObservedOperation(OperationRecord record) : record_(std::move(record)) {
  static constinit std::atomic<std::uint64_t> count{0};
  record_.id = ++count;
  audience_.each([&](Observer& observer) { observer.submitted(record_); });
}

ObservedOperation::~ObservedOperation() {
  const auto now = Clock::now();
  const Completion completion = completion_.value_or(Completion{now, now, true});
  audience_.each([&](Observer& observer) { observer.completed(record_, completion); });
}

void ObservedOperation::time(detail::FunctionRef<> run) {
  const auto start = Clock::now();
  try {
    run();
  } catch (...) {
    completion_ = {start, Clock::now(), true};
    throw;
  }
  completion_ = {start, Clock::now(), false};
}

}  // namespace runtime

Observer::~Observer() = default;

Observation::Observation(std::shared_ptr<Observer> observer) : observer_(std::move(observer)) {
  if (!observer_) {
    throw InvalidArgument("Observation: the observer is null");
  }
  runtime::Audience::attach(observer_);
}

Observation& Observation::operator=(Observation&& other) noexcept {
  Observation taken(std::move(other));
  observer_.swap(taken.observer_);
  return *this;
}

Observation::~Observation() {
  if (observer_) {
    runtime::Audience::detach(observer_.get());
  }
}

}  // namespace shoal
