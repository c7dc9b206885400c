#include "runtime/lane.hpp"

#include "runtime/own_queue.hpp"
#include "support/platform.hpp"
#include "support/spin.hpp"

#include <utility>

namespace shoal::runtime {
namespace {

// A producer that is held back waits for half of the backlog, so that it sleeps seldom.
constexpr std::uint64_t hold_at = 512;
constexpr std::uint64_t release_at = 255;

constexpr std::uint64_t never = UINT64_MAX;

}  // namespace

Lane::Lane(const void* queue, const backend::HostDevice& device)
    : Runnable(queue), host_(&device) {}

Lane::Lane(const void* queue, std::unique_ptr<backend::Stream> stream)
    : Runnable(queue), stream_(std::move(stream)) {}

void Lane::push(Command command, bool starts_call) {
  auto lock = lock_briefly(mutex_);
  incoming_.push_back({std::move(command), starts_call});
  pushed_.store(pushed_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  calls_pushed_ += starts_call ? 1 : 0;
  const bool was_idle = !busy_.load(std::memory_order_relaxed);
  if (was_idle) {
    busy_.store(true, std::memory_order_relaxed);
    current_.swap(incoming_);
  }
  lock.unlock();
  if (was_idle) {
    advance(Role::submitter);
  }
  if (exposed()) {
    wait_until_issued(position(), std::nullopt);
  }
}

backend::Stream* Lane::expose() {
  wait_until_issued(position(), std::nullopt);
  exposed_.store(true, std::memory_order_relaxed);
  return stream_.get();
}

std::shared_ptr<backend::Marker> Lane::mark() noexcept {
  try {
    return stream_->mark(backend::Timing::on);
  } catch (...) {
    return nullptr;
  }
}

void Lane::advance(Role role) noexcept {
  while (next_ < current_.size() || refill()) {
    Entry& entry = current_[next_];
    const bool computes = role == Role::pool && std::holds_alternative<Launch>(entry.command);
    try {
      if (!std::visit([&](auto& command) { return execute(command, role); }, entry.command)) {
        return;
      }
    } catch (...) {
      if (!failure_) {
        failure_ = Failure::current();
      }
    }
    finish(entry);
    if (computes && next_ < current_.size() && ComputePool::instance().has_backlog()) {
      ComputePool::instance().post(*this);
      return;
    }
  }
}

// Takes the commands that have come in, or else gives up the turn.
bool Lane::refill() {
  current_.clear();
  next_ = 0;
  const auto lock = lock_briefly(mutex_);
  current_.swap(incoming_);
  if (!current_.empty()) {
    return true;
  }
  busy_.store(false, std::memory_order_release);
  progress_.notify_all();
  return false;
}

void Lane::finish(Entry& entry) {
  entry.command = {};  // a closure's captures are gone by the time that its call counts as over
  ++next_;
  stalled_.store(false, std::memory_order_relaxed);
  if (entry.starts_call) {
    calls_done_.store(calls_done_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  if (++issued_ >= wake_at_.load()) {
    const std::lock_guard lock(mutex_);
    wake_at_.store(never);
    progress_.notify_all();
  }
}

bool Lane::execute(Launch& launch, Role role) {
  if (launch.is_host_work() || (!stream_ && launch.custom() != nullptr)) {
    return execute_on_helper(launch, role);
  }
  if (failure_) {
    return true;
  }
  if (stream_) {
    launch_in_stream(launch);
  } else if (role == Role::pool) {
    launch.run_here(host_, ComputePool::workers());
  } else {
    ComputePool::instance().post(*this);
    return false;
  }
  return true;
}

// A skipped function goes to the helper too: its captures' destructors are the user's code.
bool Lane::execute_on_helper(const Launch& launch, Role role) {
  stalled_.store(true, std::memory_order_relaxed);
  if (role != Role::helper) {
    pass_to_helper();
    return false;
  }
  if (stream_) {
    try {
      sync_stream();
    } catch (...) {
      failure_ = Failure::current();  // it came first: a failed lane launches nothing more
    }
    note_complete(issued_.load());
  }
  if (!failure_) {
    launch.run_here(host_, ComputePool::workers());
  }
  return true;
}

void Lane::launch_in_stream(Launch& launch) {
  const auto send = [&] {
    if (launch.permit) {
      launch.permit->queued();
    }
    const backend::Custom* custom = launch.custom();
    if (custom != nullptr && custom->kind == backend::Custom::Kind::native) {
      backend::perform(launch.permit.get(), [&] { custom->run(nullptr, stream_.get()); });
    } else {
      stream_->launch(std::move(launch.work), std::move(launch.permit));
    }
  };
  if (!launch.observed) {
    send();
    return;
  }
  if (!timer_) {
    timer_ = std::make_unique<StreamTimer>();
  }
  timer_->time(*stream_, std::move(launch.observed), send);
}

void Lane::sync_stream() {
  const auto report = [&] {
    if (timer_) {
      timer_->report_all();
    }
  };
  try {
    stream_->sync();
  } catch (...) {
    report();
    throw;
  }
  report();
}

bool Lane::execute(Signal& signal, Role /*role*/) {
  EventState::Outcome outcome;
  if (stream_) {
    try {
      outcome = {nullptr, stream_->mark(signal.event->timing()), weak_from_this(),
                 issued_.load() + 1};
    } catch (...) {  // the event must complete all the same
      failure_ = failure_ ? failure_ : Failure::current();
    }
  }
  outcome.failure = failure_;
  signal.event->issue(std::move(outcome));
  return true;
}

// A failed lane still waits: memory that is released behind the wait relies on the order.
bool Lane::execute(Wait& wait, Role role) {
  if (wait.event->orphaned()) {
    lost_in_fork()->raise();
  }
  stalled_.store(true, std::memory_order_relaxed);
  // Once the lane is parked, another thread may finish this command and drop its event.
  if (const auto event = wait.event; event->park(*this)) {
    return false;
  }
  const EventState::Outcome& outcome = wait.event->outcome();
  if (outcome.marker && !(stream_ && stream_->wait(outcome.marker))) {
    if (role != Role::helper) {
      pass_to_helper();
      return false;
    }
    outcome.marker->sync();
  }
  if (!failure_) {
    failure_ = outcome.failure;
  }
  return true;
}

// Calls into a discrete device's driver may block, so they stay out of the compute pool.
void Lane::resume() noexcept {
  if (!stream_) {
    ComputePool::instance().post(*this);
    return;
  }
  try {
    pass_to_helper();
  } catch (...) {
    advance(Role::submitter);
  }
}

void Lane::pass_to_helper() {
  const auto lock = lock_briefly(mutex_);
  if (!helper_.joinable()) {
    helper_ = platform::start_thread("shoal-helper", [this] { serve_as_helper(); });
  }
  helpers_turn_ = true;
  helper_wake_.notify_one();
}

void Lane::serve_as_helper() {
  const InsideQueue inside(owner());
  std::unique_lock lock(mutex_);
  for (;;) {
    helper_wake_.wait(lock, [&] { return helpers_turn_ || closing_; });
    if (!std::exchange(helpers_turn_, false)) {
      return;
    }
    lock.unlock();
    advance(Role::helper);
    lock.lock();
  }
}

void Lane::hold_back() {
  if (calls_pushed_ - calls_seen_done_ < hold_at) {
    return;
  }
  const auto pending = [&] { return calls_pushed_ - (calls_seen_done_ = calls_done_.load()); };
  if (pending() < hold_at) {
    return;
  }
  // Each call that has to end is at least one command.
  for (std::uint64_t issued = issued_.load(), calls = pending(); calls > release_at;
       issued = issued_.load(), calls = pending()) {
    wait_until_issued(issued + calls - release_at, std::nullopt);
  }
}

bool Lane::wait_until_issued(std::uint64_t position,
                             std::optional<std::chrono::milliseconds> patience) {
  if (spin_until([&] { return issued_.load() >= position; })) {
    return true;
  }
  std::unique_lock lock(mutex_);
  for (;;) {
    wake_at_.store(std::min(wake_at_.load(), position));
    const std::uint64_t before = issued_.load();
    if (before >= position) {
      return true;
    }
    if (!patience) {
      progress_.wait(lock);
    } else if (progress_.wait_for(lock, *patience) == std::cv_status::timeout &&
               stalled_.load(std::memory_order_relaxed) && issued_.load() == before) {
      return false;
    }
  }
}

bool Lane::wait_for(std::uint64_t position, std::optional<std::chrono::milliseconds> patience) {
  if (complete(position) && (!exposed() || orphaned())) {
    return true;
  }
  if (!wait_until_issued(position, patience)) {
    return false;
  }
  if (stream_) {
    const std::uint64_t marked = issued_.load();
    const auto marker = stream_->mark(backend::Timing::off);
    try {
      marker->sync();
    } catch (...) {  // it stays with the stream, for its own queue
    }
    note_complete(marked);
  }
  return true;
}

void Lane::note_complete(std::uint64_t position) noexcept {
  std::uint64_t known = completed_.load();
  while (known < position && !completed_.compare_exchange_weak(known, position)) {
  }
}

std::shared_ptr<Failure> Lane::drain() {
  const auto idle = [this] { return !busy_.load(std::memory_order_acquire); };
  if (!idle() && !stream_) {
    ComputePool::instance().help(owner(), idle);
  }
  {
    auto lock = lock_briefly(mutex_);
    progress_.wait(lock, idle);
  }
  std::shared_ptr<Failure> failure = std::move(failure_);
  if (stream_) {
    try {
      sync_stream();
    } catch (...) {
      failure = Failure::current();  // it came first: a failed lane launches nothing more
    }
    note_complete(position());
  }
  return failure;
}

bool Lane::forked_clean() const noexcept {
  return (stream_ ? completed_ : issued_).load() == position() && !failure_;
}

void Lane::close() noexcept {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    helper_wake_.notify_one();
  }
  if (helper_.joinable()) {
    helper_.join();
  }
  incoming_ = std::vector<Entry>();
  current_ = std::vector<Entry>();
}

}  // namespace shoal::runtime
