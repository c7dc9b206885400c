#include <shoal/blaspp/queue.hpp>

#include "api/layers.hpp"
#include "runtime/devices/device_state.hpp"
#include "support/thread_own.hpp"

#include <shoal/blaspp/memory.hpp>
#include <shoal/context.hpp>

#include <algorithm>
#include <utility>

namespace shoal::blaspp {
namespace {

Device numbered(int device) { return Device::open({Device::best().id().type, device}); }

// Null on a device without native streams.
std::optional<void*> native_stream(shoal::Queue& queue) {
  switch (queue.device().id().type) {
    case DeviceType::cuda: return queue.native<CudaContext>().stream();
    case DeviceType::hip: return queue.native<HipContext>().stream();
    case DeviceType::sycl: return &queue.native<SyclContext>().queue<char>();
    case DeviceType::metal: return queue.native<MetalContext>().command_queue();
    case DeviceType::cpu:
    case DeviceType::reference:
    case DeviceType::sim: break;
  }
  return std::nullopt;
}

}  // namespace

struct detail::HostQueue final : Queue {
  HostQueue() : Queue(std::make_shared<shoal::Queue>(shoal::detail::make_blocking_queue())) {}
};

Queue& detail::host_queue() { return thread_own<HostQueue>(); }

void internal_set_device(int device) {
  const Device opened = numbered(device);
  static_cast<void>(shoal::detail::Access::state(opened)->backend().make_current());
}

int get_device_count() { return Device::count(Device::best().id().type); }

Queue::Queue() : queue_(std::make_shared<shoal::Queue>()) {}
Queue::Queue(int device) : queue_(std::make_shared<shoal::Queue>(numbered(device))) {}
Queue::Queue(int device, const Stream& stream) : queue_(queue_over(numbered(device), stream)) {}

Queue::Queue(std::shared_ptr<shoal::Queue> host) noexcept : queue_(std::move(host)), host_(true) {}

Queue::~Queue() {
  try {
    queue_->deallocate(work_);
    if (queue_.use_count() > (stream_.queue_ ? 2 : 1)) {  // or its own destructor waits
      join();
      queue_->record().sync();
    }
  } catch (...) {
    // The failure stays with the queue, for its other users or its destructor to report.
  }
}

std::shared_ptr<shoal::Queue> Queue::queue_over(Device device, const Stream& stream) {
  if (stream.queue_ && stream.queue_->device() != device) {
    throw InvalidArgument("Queue: the stream is on " + to_string(stream.queue_->device().id()) +
                          ", but the device is " + to_string(device.id()));
  }
  if (stream.queue_) {
    return stream.queue_;
  }
  const DeviceType type = device.id().type;
  const bool adopts =
      stream.native_ != nullptr || type == DeviceType::cuda || type == DeviceType::hip;
  return std::make_shared<shoal::Queue>(adopts ? shoal::Queue::adopt(device, stream.native_)
                                               : shoal::Queue{device});
}

int Queue::device() const { return queue_->device().id().index; }

void Queue::sync() { queue_->sync(); }

Handle Queue::handle() const {
  const DeviceId id = queue_->device().id();
  Handle handle;
  if (id.type == DeviceType::cuda) {
    handle.native_ = queue_->native<CudaContext>().blas_handle();
  } else if (id.type == DeviceType::hip) {
    handle.native_ = queue_->native<HipContext>().blas_handle();
  } else {
    throw Unsupported("handle: " + to_string(id) + " has no handle of cuBLAS or rocBLAS");
  }
  return handle;
}

Stream& Queue::stream() {
  const auto native = native_stream(*queue_);
  stream_.native_ = native.value_or(nullptr);
  stream_.queue_ = native ? nullptr : queue_;
  return stream_;
}

void Queue::set_stream(const Stream& stream) {
  if (forked_) {
    throw InvalidArgument("set_stream: the queue is forked; join it first");
  }
  const bool its_own =
      retired_ && stream.native_ != nullptr && native_stream(*retired_) == stream.native_;
  auto next = its_own ? retired_ : queue_over(queue_->device(), stream);
  queue_->sync();
  // A stream of its own lives on, since the caller may hold it and come back to it.
  retired_ = retired_ ? retired_ : queue_;
  queue_ = std::move(next);
}

void Queue::fork(int lanes) {
  queue_->fork(std::clamp(lanes, 1, MaxForkSize));
  forked_ = true;
}

void Queue::revolve() { queue_->revolve(); }

void Queue::join() {
  if (forked_) {
    queue_->join();
    forked_ = false;
  }
}

void* Queue::allocate(std::int64_t count, std::size_t size, MemoryKind kind, SourceLocation where) {
  const Index bytes = detail::bytes_of(
      kind == MemoryKind::device ? "device_malloc" : "host_malloc_pinned", count, size);
  if (!idle_) {
    idle_ = std::make_unique<shoal::Queue>(queue_->device());
    idle_->set_name(queue_->name());
  }
  return idle_->allocate(bytes, kind, where);
}

void Queue::grow_work(std::size_t count, std::size_t size, SourceLocation where) {
  const auto bytes = static_cast<std::size_t>(
      detail::bytes_of("work_ensure_size", static_cast<std::int64_t>(count), size));
  if (bytes > work_bytes_) {
    const std::size_t grown = std::max(bytes, 3 * MaxBatchChunk * sizeof(void*));
    void* const memory = allocate(static_cast<std::int64_t>(grown), 1, MemoryKind::device, where);
    queue_->deallocate(std::exchange(work_, memory), where);
    work_bytes_ = grown;
  }
}

}  // namespace shoal::blaspp
