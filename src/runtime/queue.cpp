// The queue's public face: each call checks its arguments here, and goes on to the QueueState.

#include <shoal/queue.hpp>

#include "runtime/queue_state.hpp"
#include "runtime/transfer.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"

#include <shoal/buffer.hpp>
#include <shoal/error.hpp>

namespace shoal {
namespace {

using detail::Access;
using runtime::QueueState;

Index checked_bytes(const char* call, Index count, std::size_t size) {
  if (count < 0) {
    throw InvalidArgument(formatted("{}: the count is negative, {}", call, count));
  }
  Index bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) {
    throw InvalidArgument(
        formatted("{}: the size of {} elements of {} bytes overflows", call, count, size));
  }
  return bytes;
}

void check_pointer(const char* call, const char* role, const void* pointer, Index count) {
  if (pointer == nullptr) {
    throw InvalidArgument(formatted("{}: the {} is null, but the count is {}", call, role, count));
  }
}

Mode checked_mode(Mode mode) {
  if (mode != Mode::asynchronous && mode != Mode::immediate) {
    throw InvalidArgument(
        formatted("Queue: the mode is {}, not Mode::asynchronous or Mode::immediate",
                  static_cast<int>(mode)));
  }
  return mode;
}

}  // namespace

Queue::Queue() : Queue(Device::best()) {}

Queue::Queue(Device device, Mode mode)
    : state_(std::make_shared<QueueState>(*Access::state(device), checked_mode(mode))) {}

Queue::Queue(std::shared_ptr<QueueState> state) noexcept : state_(std::move(state)) {}

Queue Queue::adopt(Device device, void* native_stream) {
  runtime::DeviceState& owner = *Access::state(device);
  auto stream =
      owner.discrete() != nullptr ? owner.discrete()->adopt_stream(native_stream) : nullptr;
  if (!stream) {
    throw Unsupported(formatted("adopt: {} has no native streams", to_string(device.id())));
  }
  return Queue(std::make_shared<QueueState>(owner, Mode::asynchronous, std::move(stream)));
}

Queue::Queue(Queue&& other) noexcept = default;

Queue& Queue::operator=(Queue&& other) noexcept {
  Queue taken(std::move(other));
  state_.swap(taken.state_);
  return *this;
}

Queue::~Queue() {
  if (state_) {
    state_->close();
  }
}

Device Queue::device() const {
  // Unlike other calls, this one is fine inside a host function.
  const QueueState& state = state_ ? *state_ : QueueState::enter(*this, "device");
  return Access::make<Device>(&state.device());
}

void Queue::sync() { QueueState::enter(*this, "sync").sync(); }

void Queue::copy_elements(const void* from, void* to, Index count, std::size_t size,
                          SourceLocation where) {
  QueueState& state = QueueState::enter(*this, "copy");
  const Index bytes = checked_bytes("copy", count, size);
  if (bytes == 0) {
    return;
  }
  check_pointer("copy", "source", from, count);
  check_pointer("copy", "destination", to, count);
  const auto distance = detail::magnitude(static_cast<Index>(address_of(to) - address_of(from)));
  if (distance < static_cast<std::uint64_t>(bytes)) {
    throw InvalidArgument(formatted(
        "copy: the source and the destination overlap: they are {} bytes long and {} bytes apart",
        bytes, distance));
  }
  runtime::submit_copy(state, {from, to, bytes}, where);
}

void Queue::fill_elements(void* to, Index count, const void* value, std::size_t size,
                          SourceLocation where) {
  QueueState& state = QueueState::enter(*this, "fill");
  if (checked_bytes("fill", count, size) == 0) {
    return;
  }
  check_pointer("fill", "destination", to, count);
  runtime::refuse_foreign(state.device(), "fill", to);
  state.submit({"fill", where, backend::Fill{to, count, {static_cast<const char*>(value), size}}});
}

void Queue::call_closure(std::shared_ptr<detail::Closure<>> closure, SourceLocation /*where*/) {
  QueueState::enter(*this, "call").submit(runtime::HostCall{std::move(closure)});
}

Event Queue::record(SourceLocation /*where*/) {
  return Access::make<Event>(QueueState::enter(*this, "record").record());
}

void Queue::wait(const Event& event, SourceLocation /*where*/) {
  QueueState::enter(*this, "wait").wait(Access::state(event));
}

void Queue::fork(AnyIndex lanes, SourceLocation /*where*/) {
  QueueState::enter(*this, "fork").fork(lanes);
}
void Queue::revolve() { QueueState::enter(*this, "revolve").revolve(); }
void Queue::join(SourceLocation /*where*/) { QueueState::enter(*this, "join").join(); }

Plan Queue::make_plan(detail::FunctionRef<> calls) {
  return Access::make<Plan>(QueueState::enter(*this, "plan").make_plan(calls));
}

void Queue::run(const Plan& plan, SourceLocation /*where*/) {
  QueueState& state = QueueState::enter(*this, "run");
  if (const auto& steps = Access::state(plan)) {
    state.run(steps);
  }
}

void* Queue::allocate(AnyIndex bytes, MemoryKind kind, SourceLocation /*where*/) {
  runtime::Block* block = QueueState::enter(*this, "allocate")
                              .allocate(checked_bytes("allocate", bytes, 1), kind)
                              .release();
  if (block == nullptr) {
    return nullptr;
  }
  block->raw.store(true, std::memory_order_release);
  return block->data;
}

void Queue::deallocate(void* pointer, SourceLocation /*where*/) {
  if (pointer == nullptr) {
    return;
  }
  QueueState& state = QueueState::enter(*this, "deallocate");
  for (const MemoryKind kind : runtime::memory_kinds) {
    if (runtime::Block* block = state.device().pool(kind).claim_raw(pointer)) {
      state.deallocate(runtime::BlockRef(block));
      return;
    }
  }
  throw InvalidArgument(
      formatted("deallocate: {} did not come from allocate() on {}, or was released already",
                pointer, to_string(state.device().id())));
}

void* Queue::workspace_elements(Index count, std::size_t size, SourceLocation /*where*/) {
  return QueueState::enter(*this, "workspace").workspace(checked_bytes("workspace", count, size));
}

detail::Allocation detail::allocate(Queue& queue, Index count, std::size_t size, MemoryKind kind,
                                    SourceLocation /*where*/) {
  runtime::Block* block = QueueState::enter(queue, "Buffer")
                              .allocate(checked_bytes("Buffer", count, size), kind)
                              .release();
  return {block != nullptr ? block->data : nullptr, count, block};
}

void detail::release(runtime::Block* block) noexcept {
  if (block == nullptr || block->references.fetch_sub(1, std::memory_order_acq_rel) > 1) {
    return;
  }
  runtime::Fence fence = std::exchange(block->queue, nullptr)->fence();
  if (const auto other = std::exchange(block->released_on, nullptr)) {
    fence.include(other->fence());
  }
  block->pool->release(block, std::move(fence));
}

}  // namespace shoal
