#pragma once

#include <shoal/detail/access.hpp>
#include <shoal/detail/convert.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/detail/function.hpp>
#include <shoal/device.hpp>
#include <shoal/event.hpp>
#include <shoal/index.hpp>
#include <shoal/operation.hpp>
#include <shoal/plan.hpp>
#include <shoal/pool.hpp>
#include <shoal/source_location.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace shoal {

namespace runtime {
class QueueState;
}

namespace detail {

/// Every allocation starts on a multiple of this.
inline constexpr std::size_t allocation_alignment = 256;

/// What device memory can hold: it is copied as bytes, and never constructed or destroyed.
template <class T>
concept Storable = std::is_trivially_copyable_v<T> && alignof(T) <= allocation_alignment;

}  // namespace detail

/// When a queue's calls run.
enum class Mode {
  asynchronous,  ///< Later, in order; the call returns first.
  immediate,     ///< On the calling thread, before the call returns; it also throws their failures.
};

/// An ordered stream of work on one device. One thread at a time uses a queue.
///
/// A call does not wait for its work while fewer than 256 calls are pending. Its arguments are
/// checked and copied before it returns: only the memory that the work touches must stay alive.
class SHOAL_API Queue {
 public:
  /// A queue on `Device::best()`.
  Queue();
  /// A queue on `device`.
  explicit Queue(Device device, Mode mode = Mode::asynchronous);
  /// A queue with pools of its own, which take their memory from `allocator`. They give back what
  /// they have cached when the queue is destroyed.
  Queue(Device device, const std::shared_ptr<Allocator>& allocator, Mode mode = Mode::asynchronous);
  /// A queue over a stream that the caller owns and that outlives it. Throws `Unsupported` on a
  /// device without native streams.
  static Queue adopt(Device device, void* native_stream,
                     const std::shared_ptr<Allocator>& allocator = nullptr);

  /// Takes over the other's work. Using the other afterwards throws `InvalidArgument`.
  Queue(Queue&& other) noexcept;
  /// Waits for this queue's work, then takes over the other's.
  Queue& operator=(Queue&& other) noexcept;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  /// Waits for all work, and logs a failure that nobody saw.
  ~Queue();

  /// The device that it runs on.
  [[nodiscard]] Device device() const;
  /// Its number in traces and reports: from 1, and unique in the process.
  [[nodiscard]] std::uint64_t id() const;
  /// What traces and reports call it: "queue 3", unless it was given a name.
  [[nodiscard]] std::string name() const;
  /// Gives it a name.
  void set_name(std::string name);
  /// The pool behind its allocations of one kind: the device's, unless it has an allocator.
  [[nodiscard]] Pool pool(MemoryKind kind = MemoryKind::device) const;

  /// Blocks until all work on all lanes has run. Throws the first failure since the last sync,
  /// after which the queue works again.
  void sync();

  /// Copies `count` elements in any direction, between any two devices. They must not overlap.
  template <detail::Storable T>
  void copy(const T* from, T* to, AnyIndex count,
            SourceLocation where = SourceLocation::current()) {
    copy_elements(from, to, count, sizeof(T), where);
  }

  /// Copies untyped memory, such as `allocate` gives. Both pointers are `void*`.
  template <class From, std::same_as<void> To>
    requires std::is_void_v<From>
  void copy(From* from, To* to, AnyIndex bytes, SourceLocation where = SourceLocation::current()) {
    copy_elements(from, to, bytes, 1, where);
  }

  /// Sets `count` elements to `value`.
  template <detail::Storable T, class Value = T>
  void fill(T* to, AnyIndex count, const Value& value,
            SourceLocation where = SourceLocation::current()) {
    const T element = detail::Convert<T>::from(value);
    fill_elements(to, count, std::addressof(element), sizeof(T), where);
  }

  /// Moves `unified` memory to `destination`, the queue's device or the host, ahead of its use. It
  /// is a hint: other memory, and a device that does not migrate pages, are left alone.
  template <detail::Storable T>
  void prefetch(const T* memory, AnyIndex count, Device destination,
                SourceLocation where = SourceLocation::current()) {
    prefetch_elements(memory, count, sizeof(T), destination, where);
  }

  /// Runs a host function in queue order, on a helper thread of this queue. It must not use or
  /// wait for this queue. What it throws is the queue's failure.
  template <class F>
    requires std::invocable<std::decay_t<F>&>
  void call(F&& function, SourceLocation where = SourceLocation::current()) {
    call_closure(detail::make_closure<>(std::forward<F>(function)), where);
  }

  /// Queues a custom operation. Throws `Unsupported` if it has no body for this device. A body
  /// must not use or wait for this queue; what it throws is the queue's failure.
  void run(const Operation& operation, SourceLocation where = SourceLocation::current());

  /// Makes an `Operation` of a name and of parts in any order, and queues it.
  template <std::same_as<OperationPart>... Parts>
  void run(detail::NameAt name, const Parts&... parts) {
    run(Operation{name.text, parts...}, name.where);
  }

  /// The same, with the name "operation".
  template <std::same_as<OperationPart>... Parts>
  void run(const OperationPart& first, const Parts&... others) {
    SourceLocation where;
    for (const OperationPart* part : {&others..., &first}) {
      where = detail::Access::state(*part).body ? detail::Access::state(*part).where : where;
    }
    run(Operation{"operation", first, others...}, where);
  }

  /// The current lane's handles, outside an operation. Work put on its stream comes after the calls
  /// so far; from now on a host function blocks the caller. Throws `Unsupported` on another
  /// backend.
  template <std::derived_from<detail::Context> Context>
  [[nodiscard]] Context native() {
    return Context{native_site(Context::target)};
  }

  /// An event that completes after the work submitted so far to the current lane.
  [[nodiscard]] Event record(SourceLocation where = SourceLocation::current());
  /// Orders the current lane's later work after `event`, from any device, and takes on its
  /// failure. Does not block.
  void wait(const Event& event, SourceLocation where = SourceLocation::current());

  /// Splits the queue into `lanes` lanes that run side by side, each after the work so far. Calls
  /// go to the first. Throws `InvalidArgument` if the queue is forked already.
  void fork(AnyIndex lanes, SourceLocation where = SourceLocation::current());
  /// Sends later calls to the next lane, round robin. Does nothing unless forked.
  void revolve();
  /// Orders later work after all lanes, without blocking. Does nothing unless forked.
  void join(SourceLocation where = SourceLocation::current());

  /// Raw memory, not zeroed; null for 0 bytes. It is aligned to 256 bytes, or as an allocator of
  /// the user's aligns it. Throws `OutOfMemory`.
  [[nodiscard]] void* allocate(AnyIndex bytes, MemoryKind kind = MemoryKind::device,
                               SourceLocation where = SourceLocation::current());
  /// Releases memory from `allocate` after the work already on this queue; null is fine. Does not
  /// block. Throws `InvalidArgument` for a pointer that this device has not handed out.
  void deallocate(void* pointer, SourceLocation where = SourceLocation::current());

  /// The current lane's scratch memory on the device, which Shoal itself never uses. Growing it
  /// gives new memory, and spares the work already queued on the old.
  template <detail::Storable T>
  [[nodiscard]] std::span<T> workspace(AnyIndex count,
                                       SourceLocation where = SourceLocation::current()) {
    return {static_cast<T*>(workspace_elements(count, sizeof(T), where)),
            static_cast<std::size_t>(Index{count})};
  }

  /// Checks and prepares the calls that `calls` makes on this queue, and runs none of them.
  /// `sync`, `record` and `wait` throw inside it, and its forks must be joined.
  template <std::invocable F>
  [[nodiscard]] Plan plan(F&& calls) {
    return make_plan([&calls] { static_cast<void>(std::forward<F>(calls)()); });
  }

  /// Replays a plan that this queue made. It counts as one call.
  void run(const Plan& plan, SourceLocation where = SourceLocation::current());

 private:
  friend detail::Access;
  explicit Queue(std::shared_ptr<runtime::QueueState> state) noexcept;

  void copy_elements(const void* from, void* to, Index count, std::size_t size,
                     SourceLocation where);
  void fill_elements(void* to, Index count, const void* value, std::size_t size,
                     SourceLocation where);
  void prefetch_elements(const void* memory, Index count, std::size_t size, Device destination,
                         SourceLocation where);
  void call_closure(std::shared_ptr<detail::Closure<>> closure, SourceLocation where);
  void* workspace_elements(Index count, std::size_t size, SourceLocation where);
  detail::Site native_site(detail::Target target);
  Plan make_plan(detail::FunctionRef<> calls);

  std::shared_ptr<runtime::QueueState> state_;
};

}  // namespace shoal
