#include "shared_queue.hpp"

#include "gil.hpp"

#include <map>

namespace shoal::python {

SharedQueue::SharedQueue(Queue queue, std::optional<std::uintptr_t> adopted)
    : queue_(std::move(queue)), device_(queue_.device()), stream_(adopted) {}

SharedQueue::~SharedQueue() {
  const Unlocked unlocked;
  const Queue waits = std::move(queue_);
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

std::unique_lock<std::recursive_mutex> SharedQueue::lock() {
  // In a forked child, the thread that held it is gone.
  if (const pid_t now = getpid(); std::exchange(process_, now) != now) {
    std::construct_at(&mutex_);
  }
  std::unique_lock held(mutex_, std::try_to_lock);
  if (!held) {
    const Unlocked unlocked;
    held.lock();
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
  log_->await_last();
  const auto held = lock();
  std::exception_ptr failure;
  try {
    const Unlocked unlocked;
    queue_.sync();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  log_->retire(log_->count());
  if (const std::exception_ptr finding = log_->clear_findings(); failure || finding) {
    std::rethrow_exception(failure ? failure : finding);
  }
}

std::shared_ptr<const Pending> SharedQueue::keep(Pending call) {
  call.queue = queue_.id();
  if (stream_) {
    call.stream = {device_.id(), *stream_};
  }
  return log_->keep(std::move(call));
}

}  // namespace shoal::python
