// The queue's public face: each call checks its arguments here, and goes on to the QueueState.

#include <shoal/queue.hpp>

#include "runtime/queue/operation_state.hpp"
#include "runtime/queue/queue_state.hpp"
#include "runtime/queue/transfer.hpp"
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

runtime::DeviceState& live_state(Device device) {
  runtime::DeviceState& state = *Access::state(device);
  state.check_alive("Queue");
  return state;
}

}  // namespace

Queue::Queue() : Queue(Device::best()) {}

Queue::Queue(Device device, Mode mode)
    : state_(std::make_shared<QueueState>(live_state(device), checked_mode(mode))) {}

Queue::Queue(Device device, const std::shared_ptr<Allocator>& allocator, Mode mode)
    : state_(std::make_shared<QueueState>(live_state(device), checked_mode(mode), allocator)) {}

Queue::Queue(std::shared_ptr<QueueState> state) noexcept : state_(std::move(state)) {}

Queue Queue::adopt(Device device, void* native_stream,
                   const std::shared_ptr<Allocator>& allocator) {
  runtime::DeviceState& owner = live_state(device);
  auto stream =
      owner.discrete() != nullptr ? owner.discrete()->adopt_stream(native_stream) : nullptr;
  if (!stream) {
    throw Unsupported(formatted("adopt: {} has no native streams", to_string(device.id())));
  }
  return Queue(
      std::make_shared<QueueState>(owner, Mode::asynchronous, allocator, std::move(stream)));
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
  return Access::make<Device>(&QueueState::peek(*this, "device").device());
}
std::uint64_t Queue::id() const { return QueueState::peek(*this, "id").witness().id(); }
std::string Queue::name() const { return QueueState::peek(*this, "name").witness().name(); }

void Queue::set_name(std::string name) {
  QueueState::enter_even_if_lost(*this, "set_name").witness().set_name(std::move(name));
}

Pool Queue::pool(MemoryKind kind) const {
  return Access::make<Pool>(QueueState::peek(*this, "pool").pool(kind));
}

void Queue::sync() { QueueState::enter_even_if_lost(*this, "sync").sync(); }

void Queue::copy_elements(const void* from, void* to, Index count, std::size_t size,
                          SourceLocation where) {
  QueueState& state = QueueState::enter(*this, "copy");
  const Index bytes = checked_bytes("copy", count, size);
  if (bytes == 0) {
    return;
  }
  check_pointer("copy", "source", from, count);
  check_pointer("copy", "destination", to, count);
  state.submit({"copy", where, runtime::copy_between(state.device(), "copy", from, to, bytes)});
}

void Queue::fill_elements(void* to, Index count, const void* value, std::size_t size,
                          SourceLocation where) {
  QueueState& state = QueueState::enter(*this, "fill");
  if (checked_bytes("fill", count, size) == 0) {
    return;
  }
  check_pointer("fill", "destination", to, count);
  if (!state.serves_users_code()) {
    runtime::refuse_foreign(state.device(), "fill", to);
  }
  state.submit({"fill", where, ops::Fill{to, count, {static_cast<const char*>(value), size}}});
}

void Queue::prefetch_elements(const void* memory, Index count, std::size_t size, Device destination,
                              SourceLocation where) {
  QueueState& state = QueueState::enter(*this, "prefetch");
  const Index bytes = checked_bytes("prefetch", count, size);
  const bool to_host = Access::state(destination)->host() != nullptr;
  if (!to_host && destination != device()) {
    throw InvalidArgument(
        formatted("prefetch: the destination is {}, but must be the host or the queue's device, {}",
                  to_string(destination.id()), to_string(device().id())));
  }
  if (bytes == 0) {
    return;
  }
  check_pointer("prefetch", "memory", memory, count);
  if (runtime::target_of(device().id().type) != detail::Target::host) {
    const auto move = [=](backend::Workers*, backend::Stream* stream) {
      stream->prefetch(memory, bytes, to_host);
    };
    state.submit({"prefetch", where, ops::Custom{ops::Custom::Kind::native, move, true, {}}});
  }
}

void Queue::call_closure(std::shared_ptr<detail::Closure<>> closure, SourceLocation where) {
  ops::Custom call;
  call.run = [function = std::move(closure)](backend::Workers*, backend::Stream*) {
    (*function)();
  };
  QueueState::enter(*this, "call").submit({"call", where, std::move(call)});
}

void Queue::run(const Operation& operation, SourceLocation where) {
  QueueState& state = QueueState::enter(*this, "run");
  state.submit(runtime::bind(Access::state(operation), device(), state.forbidden_inside(), where));
}

detail::Site Queue::native_site(detail::Target target) {
  QueueState& state = QueueState::enter(*this, "native");
  const DeviceId id = state.device().id();
  if (id.type == DeviceType::sim) {
    throw Unsupported(formatted(
        "native: {} has no handles, and only the body of an operation may touch its memory",
        to_string(id)));
  }
  if (target != runtime::target_of(id.type)) {
    throw Unsupported(formatted("native: the context is another backend's, and the queue is on {}",
                                to_string(id)));
  }
  return state.native_site();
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
  if (const auto steps = Access::state(plan)) {  // a copy: a closure in it may destroy the plan
    state.run(steps);
  }
}

void* Queue::allocate(AnyIndex bytes, MemoryKind kind, SourceLocation where) {
  runtime::Block* block = QueueState::enter(*this, "allocate")
                              .allocate(checked_bytes("allocate", bytes, 1), kind, where)
                              .release();
  if (block == nullptr) {
    return nullptr;
  }
  block->raw.store(true, std::memory_order_release);
  return block->data;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes what the queue holds
void Queue::deallocate(void* pointer, SourceLocation where) {
  if (pointer != nullptr) {
    QueueState::peek(*this, "deallocate").deallocate(pointer, where);
  }
}

void* Queue::workspace_elements(Index count, std::size_t size, SourceLocation where) {
  return QueueState::enter(*this, "workspace")
      .workspace(checked_bytes("workspace", count, size), where);
}

detail::Allocation detail::allocate(Queue& queue, Index count, std::size_t size, MemoryKind kind,
                                    SourceLocation where) {
  runtime::Block* block = QueueState::enter(queue, "Buffer")
                              .allocate(checked_bytes("Buffer", count, size), kind, where)
                              .release();
  return {block != nullptr ? block->data : nullptr, count, block};
}

}  // namespace shoal
