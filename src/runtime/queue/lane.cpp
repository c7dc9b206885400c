#include "runtime/queue/lane.hpp"

#include "runtime/queue/own_queue.hpp"
#include "support/host/platform.hpp"
#include "support/spin.hpp"

#include <utility>

namespace shoal::runtime {
namespace {

constexpr std::uint64_t never = UINT64_MAX;

}  // namespace

Lane::Lane(const void* queue, const backend::HostDevice& device) : Runnable(queue), host_(&device) {
  ComputePool::instance();  // it is made here, since `resume` could not report a failure
}

Lane::Lane(const void* queue, backend::DiscreteDevice& device,
           std::unique_ptr<backend::Stream> stream)
    : Runnable(queue), discrete_(&device), stream_(std::move(stream)) {}

void Lane::push(Command&& command, bool starts_call) {
  auto lock = lock_briefly(mutex_);
  if (incoming_.size == incoming_.entries.size()) {
    incoming_.entries.emplace_back();
  }
  if (!std::holds_alternative<Signal>(command)) {
    work_pushed_ = position() + 1;
  } else {
    signalled_.store(true, std::memory_order_relaxed);
  }
  if (const auto* replay = std::get_if<Replay>(&command); replay != nullptr && replay->done) {
    signalled_.store(true, std::memory_order_relaxed);
  }
  Entry& entry = incoming_.entries[incoming_.size++];
  entry.command = std::move(command);
  entry.starts_call = starts_call;
  prefetch_spent();
  pushed_.store(pushed_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  calls_pushed_ += starts_call ? 1 : 0;
  const bool was_idle = !busy_.load(std::memory_order_relaxed);
  if (was_idle) {
    busy_.store(true, std::memory_order_relaxed);
    std::swap(current_, incoming_);
  }
  lock.unlock();
  if (was_idle) {
    advance(Role::submitter);
  }
  if (exposed()) {
    wait_until_issued(position(), std::nullopt);
  }
}

// The coming entries and their spent work were last read by a pool thread. That work is freed when
// its entry is reused, and malloc then gives its memory to the next call.
void Lane::prefetch_spent() const {
  if (const std::size_t soon = incoming_.size + 1; soon + 2 < incoming_.entries.size()) {
    platform::prefetch_to_write(&incoming_.entries[soon + 2]);
    const auto* spent = std::get_if<Launch>(&incoming_.entries[soon].command);
    if (spent != nullptr && spent->work) {
      constexpr std::size_t counts = 16;  // make_shared keeps them just before the work
      platform::prefetch_to_write(spent->work.get(), counts);
    }
  }
}

backend::Stream* Lane::expose() {
  wait_until_issued(position(), std::nullopt);
  stream_->expose();
  exposed_.store(true, std::memory_order_relaxed);
  return stream_.get();
}

std::shared_ptr<backend::Marker> Lane::mark() noexcept {
  try {
    const std::lock_guard lock(mutex_);
    return exposed() ? stream_->mark(backend::Timing::on) : nullptr;
  } catch (...) {
    return nullptr;
  }
}

void Lane::advance(Role role) noexcept {
  while (next_ < current_.size || refill(role)) {
    Entry& entry = current_.entries[next_];
    const bool computes = role == Role::pool && (std::holds_alternative<Launch>(entry.command) ||
                                                 std::holds_alternative<Replay>(entry.command));
    try {
      if (!std::visit([&](auto& command) { return execute(command, role); }, entry.command)) {
        return;
      }
    } catch (...) {
      keep_failure();
    }
    finish(entry);
    if (computes && next_ < current_.size && ComputePool::instance().has_backlog()) {
      ComputePool::instance().post(*this);
      return;
    }
  }
}

// Keeps the exception that is being handled, unless an earlier one is kept.
void Lane::keep_failure() noexcept {
  if (!failure_) {
    failure_ = Failure::current(discrete_);
  }
}

// Each look at the lane, and each return to the pool, takes cache lines away from the submitter.
// So a pool thread that keeps up with tiny calls lets a few of them gather, unless somebody waits.
void Lane::linger() {
  const auto until = last_refill_ + std::chrono::microseconds(8);
  while ((last_refill_ = backend::Clock::now()) < until &&
         !draining_.load(std::memory_order_relaxed) &&
         !signalled_.load(std::memory_order_relaxed) && !ComputePool::instance().has_backlog()) {
    platform::pause();
  }
  if (signalled_.load(std::memory_order_relaxed)) {
    signalled_.store(false, std::memory_order_relaxed);
  }
}

// Takes the commands that have come in, or else gives up the turn.
bool Lane::refill(Role role) {
  current_.size = 0;
  next_ = 0;
  if (role == Role::pool) {
    linger();
  }
  const auto lock = lock_briefly(mutex_);
  std::swap(current_, incoming_);
  if (current_.size > 0) {
    return true;
  }
  busy_.store(false, std::memory_order_release);
  progress_.notify_all();
  return false;
}

void Lane::finish(Entry& entry) {
  // A closure's captures are gone by the time that its call counts as over. Light work is left for
  // the submitter to free: from another thread that would contend with its next malloc.
  if (auto* launch = std::get_if<Launch>(&entry.command);
      launch == nullptr || stream_ || !launch->is_light()) {
    if (launch != nullptr && launch->permit) {
      launch->permit->dispose(std::move(launch->work));
    }
    entry.command = {};
  }
  ++next_;
  stall_.store(Stall::none, std::memory_order_relaxed);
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
  if (!stream_ || launch.is_host_work()) {
    return execute_on_host(launch, role);
  }
  if (!failure_) {
    launch_in_stream(launch);
  }
  return true;
}

bool Lane::execute_on_host(const Launch& launch, Role role) {
  if (launch.is_host_work() || launch.custom() != nullptr) {
    return execute_on_helper(launch, role);
  }
  if (failure_) {
    return true;
  }
  // The helper stays, since more of the user's code may follow. It holds no slot while that runs.
  const auto compute = [&] { launch.run_here(host_, ComputePool::workers()); };
  if (role == Role::pool) {
    compute();
  } else if (role != Role::helper || !ComputePool::instance().try_run(owner(), compute)) {
    ComputePool::instance().post(*this);
    return false;
  }
  return true;
}

// A skipped function goes to the helper too: its captures' destructors are the user's code.
bool Lane::execute_on_helper(const Launch& launch, Role role) {
  if (role != Role::helper) {
    pass_to_helper();
    return false;
  }
  if (stream_) {
    sync_stream();
  }
  if (!failure_) {
    if (launch.custom() != nullptr) {
      stall_.store(launch.is_host_work() ? Stall::host_function : Stall::body,
                   std::memory_order_relaxed);
    }
    launch.run_here(host_, ComputePool::workers());
  }
  return true;
}

void Lane::launch_in_stream(Launch& launch) {
  const auto send = [&] {
    if (launch.permit) {
      launch.permit->queued();
    }
    const ops::Custom* custom = launch.custom();
    if (custom != nullptr && custom->kind == ops::Custom::Kind::native) {
      backend::perform(launch.permit.get(),
                       [&] { stream_->run_body([&] { custom->run(nullptr, stream_.get()); }); });
    } else {
      const platform::StandardFloatMode float_mode;  // a launch converts its scalars
      auto permit = launch.permit ? sharing_failures(launch.permit, *discrete_) : nullptr;
      launch.permit = nullptr;
      stream_->launch(std::move(launch.work), std::move(permit));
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

// Waits for the stream, and takes its failure.
void Lane::sync_stream() noexcept {
  try {
    stream_->sync();
  } catch (...) {
    failure_ = Failure::current(discrete_);  // it came first: a failed lane launches nothing more
  }
  if (timer_) {
    timer_->report_all();
  }
  stream_synced_at_.store(issued_.load());
  note_complete(issued_.load());
}

bool Lane::execute(Signal& signal, Role /*role*/) {
  EventState::Outcome outcome;
  if (stream_) {
    try {
      outcome = {nullptr, stream_->mark(signal.event->timing()), issued_.load() + 1, discrete_};
    } catch (...) {  // the event must complete all the same, and not before the work does
      sync_stream();
      keep_failure();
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
  if (!wait.event->issued()) {
    const auto lock = lock_briefly(mutex_);
    awaited_ = wait.event->lane();
    stall_.store(Stall::event, std::memory_order_relaxed);
  }
  // Once the lane is parked, another thread may finish this command and drop its event.
  if (const auto event = wait.event; event->park(*this)) {
    return false;
  }
  stall_.store(Stall::none, std::memory_order_relaxed);
  const EventState::Outcome& outcome = wait.event->outcome();
  if (outcome.marker && !wait_in_stream(outcome.marker)) {
    try {
      if (role != Role::helper) {
        pass_to_helper();
        return false;
      }
    } catch (const std::exception&) {  // without a helper, this thread has to do the waiting
    }
    try {
      outcome.marker->sync();
    } catch (...) {
      failure_ = failure_ ? failure_ : Failure::current(outcome.device);
    }
  }
  if (!failure_) {
    failure_ = outcome.failure;
  }
  return true;
}

// Returns false if the host has to wait for the marker instead.
bool Lane::wait_in_stream(const std::shared_ptr<backend::Marker>& marker) noexcept {
  try {
    return stream_ && stream_->wait(marker);
  } catch (...) {
    keep_failure();
    return false;
  }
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

void Lane::close() noexcept {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    exposed_.store(false);  // the user may now destroy an adopted stream
    syncs_.store(never);
    helper_wake_.notify_one();
  }
  if (helper_.joinable()) {
    helper_.join();
  }
  if (stream_) {
    stream_->close();
  }
  incoming_ = {};
  current_ = {};
}

}  // namespace shoal::runtime
