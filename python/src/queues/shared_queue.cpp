#include "queues/shared_queue.hpp"

#include "gil.hpp"

#include <algorithm>
#include <chrono>
#include <list>
#include <map>

namespace shoal::python {
namespace {

struct Abandoned {
  std::shared_ptr<CallLog> log;
  Queue queue;
};

// It is never destroyed, so that the process can end while the work goes on.
std::list<Abandoned>& abandoned_queues() {
  static auto* const queues = new std::list<Abandoned>;
  return *queues;
}

void close_queue(Queue& queue, CallLog& log) {
  log.retire_finished();
  const bool failed = log.has_failure();
  const Unlocked unlocked;
  Queue waits = std::move(queue);
  try {
    if (failed) {
      waits.sync();
    }
  } catch (const std::exception&) {
    // The log prints it if need be, and now the library will not do so too.
  }
}

// A destructor cannot raise what a signal's handler has, so Python does at its next instruction.
void raise_later(const nb::python_error& error) {
  const auto raise = [](void* held) {
    const nb::object value = nb::steal(static_cast<PyObject*>(held));
    PyErr_SetObject(value.type().ptr(), value.ptr());
    return -1;
  };
  Py_AddPendingCall(raise, error.value().inc_ref().ptr());
}

}  // namespace

SharedQueue::SharedQueue(Queue queue, std::optional<std::uintptr_t> adopted)
    : queue_(std::move(queue)),
      device_(queue_.device()),
      stream_(adopted),
      adopted_(adopted.has_value()) {}

// An adopted stream may be destroyed as soon as its queue is, so such a queue always waits.
SharedQueue::~SharedQueue() {
  const nb::error_scope unwinding;
  try {
    if (!are_given_up(log_->latest())) {
      await(log_->latest());
    }
  } catch (const nb::python_error& error) {
    raise_later(error);
  }
  if (!adopted_ && are_given_up(log_->latest())) {
    abandoned_queues().push_back({std::move(log_), std::move(queue_)});
    close_abandoned();
  } else {
    close_queue(queue_, *log_);
  }
}

void SharedQueue::close_abandoned() {
  const auto is_over = [](const std::weak_ptr<const Pending>& each) {
    const auto call = each.lock();
    return !call || call->done.ready();
  };
  // They leave the list first, since closing one lets other threads run.
  std::list<Abandoned>& queues = abandoned_queues();
  std::list<Abandoned> over;
  for (auto next = queues.begin(); next != queues.end();) {
    if (const auto each = next++; std::ranges::all_of(each->log->latest(), is_over)) {
      over.splice(over.end(), queues, each);
    }
  }
  for (Abandoned& each : over) {
    close_queue(each.queue, *each.log);
  }
}

// The spare ones are idle, so they also work in a forked child.
std::shared_ptr<SharedQueue> SharedQueue::borrow(DeviceId device) {
  static auto* const all_spares = new std::map<DeviceId, std::vector<SharedQueue*>>;
  std::vector<SharedQueue*>& spares = (*all_spares)[device];
  if (spares.empty()) {
    spares.push_back(new SharedQueue(Queue{Device::open(device)}));
  }
  SharedQueue* const queue = spares.back();
  spares.pop_back();
  return {queue, [&spares](SharedQueue* idle) { spares.push_back(idle); }};
}

std::unique_lock<std::recursive_timed_mutex> SharedQueue::lock() {
  // In a forked child, the thread that held it is gone.
  if (const pid_t now = getpid(); std::exchange(process_, now) != now) {
    std::construct_at(&mutex_);
  }
  std::unique_lock held(mutex_, std::try_to_lock);
  while (!held) {
    check_signals();
    const Unlocked unlocked;
    static_cast<void>(held.try_lock_for(std::chrono::milliseconds{20}));
  }
  return held;
}

std::optional<std::uintptr_t> SharedQueue::stream() {
  const DeviceType type = device_.id().type;
  if (!stream_ && (type == DeviceType::cuda || type == DeviceType::hip)) {
    const auto held = lock();
    std::uintptr_t handle = 0;
    {
      const Unlocked unlocked;
      handle = type == DeviceType::cuda
                   ? reinterpret_cast<std::uintptr_t>(queue_.native<CudaContext>().stream())
                   : reinterpret_cast<std::uintptr_t>(queue_.native<HipContext>().stream());
    }
    stream_ = handle;
  }
  return stream_;
}

void SharedQueue::sync() {
  // The long wait is outside the lock, so that other threads can go on queueing.
  await(log_->latest());
  log_->retire_finished();
  const auto held = lock();
  await(log_->latest());
  std::exception_ptr failure;
  try {
    const Unlocked unlocked;
    queue_.sync();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  log_->retire(log_->count());
  log_->forget_failure();
  if (const std::exception_ptr finding = log_->findings().clear(); failure || finding) {
    std::rethrow_exception(failure ? failure : finding);
  }
}

std::shared_ptr<const Pending> SharedQueue::keep(Pending call, std::size_t commands) {
  call.queue = queue_.id();
  if (stream_) {
    call.stream = {device_.id(), *stream_};
  }
  return log_->keep(std::move(call), commands);
}

}  // namespace shoal::python
