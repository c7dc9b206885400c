#pragma once

#include "device/interface.hpp"
#include "device/monitor.hpp"
#include "device/workers.hpp"
#include "ops/operation.hpp"

#include <shoal/device_id.hpp>
#include <shoal/device_info.hpp>
#include <shoal/error.hpp>
#include <shoal/memory_kind.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

// What a backend implements. Lanes, events, host functions, plans, pools and the rules about
// failures are the runtime's, and no backend repeats them. Any thread may call any of this.
namespace shoal::backend {

/// An operation that is ready to run any number of times.
struct Work {
  Work() {}  // NOLINT(*-use-equals-default): make_shared would clear all of it first
  explicit Work(ops::Operation&& lowered) : operation(std::move(lowered)) {}

  ops::Operation operation;
  std::unique_ptr<Interface> prepared;  ///< The backend's, such as uploaded descriptors.
  bool repeats = false;                 ///< Whether it is a plan's.
  /// A discrete device whose memory the host can touch may set it in `prepare`. The runtime then
  /// waits for the stream, and has the CPU prepare and run the operation.
  bool on_host = false;
  /// If not empty it stands for all these, in order, and has no operation of its own.
  std::vector<std::shared_ptr<const Work>> parts;
};

/// The failure of work that was pending when the process forked, as the child sees it.
inline constexpr const char* lost_in_fork =
    "work that was pending when the process forked does not run in the child; call sync() before "
    "fork()";

using Clock = std::chrono::steady_clock;

/// A point in a stream.
class Marker : public Interface {
 public:
  /// A poll by the user, which sim takes as a reason to make progress.
  [[nodiscard]] virtual bool ready() noexcept = 0;
  /// Blocks until it is reached; throws if the work before it failed.
  virtual void sync() = 0;
  /// When a timed marker was reached, if it has been.
  [[nodiscard]] virtual std::optional<Clock::time_point> time() noexcept = 0;
};

enum class Timing : std::uint8_t { off, on };

/// An in-order stream of a discrete device.
class Stream : public Interface {
 public:
  /// Does not wait for the work, unless too much is pending. Only sim has a use for the permit.
  virtual void launch(std::shared_ptr<const Work> work, std::shared_ptr<Permit> permit) = 0;
  [[nodiscard]] virtual std::shared_ptr<Marker> mark(Timing timing) = 0;
  /// Orders later work after the marker. Returns false for one of another backend, which the
  /// runtime then waits for on a helper thread.
  [[nodiscard]] virtual bool wait(const std::shared_ptr<Marker>& marker) = 0;
  /// Blocks until the stream is empty; throws its failure, once.
  virtual void sync() = 0;
  /// The vendor's object, made on first use; throws `Unavailable` if its library is missing.
  [[nodiscard]] virtual void* native(detail::Handle /*which*/) { return nullptr; }
  /// Calls a custom operation's body, which puts work of its own on the stream.
  virtual void run_body(detail::FunctionRef<> body) { body(); }
  /// From now on the user may put work on the stream at any time.
  virtual void expose() {}
  /// Throws if the user has put an exposed stream into a state in which it takes no call.
  virtual void admit(const char* /*call*/) {}
  /// Moves managed memory to the device or to the host, if that is a thing that it can do.
  virtual void prefetch(const void* /*memory*/, Index /*bytes*/, bool /*to_host*/) {}
  /// Its queue is gone, and it is empty. It may be kept long after, but only to be marked.
  virtual void close() noexcept {}
};

class HostDevice;

/// Every device is a `HostDevice` or a `DiscreteDevice`.
class Device : public Interface {
 public:
  // On macOS a dynamic_cast cannot tell this of a plugin's object.
  [[nodiscard]] virtual HostDevice* as_host() noexcept { return nullptr; }
  [[nodiscard]] virtual DiscreteDevice* as_discrete() noexcept { return nullptr; }

  [[nodiscard]] virtual DeviceInfo info() const = 0;
  [[nodiscard]] virtual Support support(Precision precision) const = 0;
  [[nodiscard]] virtual MemoryInfo memory() const = 0;

  /// Aligned to 256 bytes; null if there is not enough.
  [[nodiscard]] virtual void* allocate(Index bytes, MemoryKind kind) = 0;
  /// The same for the backend's own needs, to which the pools' caches give way. The caller holds
  /// no lock.
  [[nodiscard]] void* allocate_own(Index bytes, MemoryKind kind) {
    void* memory = allocate(bytes, kind);
    if (memory == nullptr && trim_pools) {
      trim_pools();
      memory = allocate(bytes, kind);
    }
    return memory;
  }
  /// No queued work uses the memory any more.
  virtual void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept = 0;
  /// The address under which a pool hands out cached memory again. Work that is already queued
  /// keeps the old one.
  [[nodiscard]] virtual void* renew(void* memory) noexcept { return memory; }

  /// How much of its memory an operation needs, if the device keeps intermediates there. The
  /// runtime takes that from the queue's pool, before `prepare`.
  [[nodiscard]] virtual Index workspace_for(const ops::Fused& /*op*/) const { return 0; }
  [[nodiscard]] virtual Index workspace_for(const ops::Decomposition& /*op*/) const { return 0; }
  /// Called on the user's thread, once per call or plan; may throw `Unsupported`.
  virtual void prepare(Work& /*work*/) {}
  /// Whether it gains by running this work of a plan as one with its neighbours.
  [[nodiscard]] virtual bool chains(const Work& /*work*/) const { return false; }
  /// The kernel or library that runs a BLAS call, a copy or a fill, for people to read.
  [[nodiscard]] virtual std::string kernel_name(const Work& work) const = 0;

  /// Makes it the calling thread's current device, and returns what `restore` needs.
  [[nodiscard]] virtual std::intptr_t make_current() { return 0; }
  virtual void restore(std::intptr_t /*previous*/) noexcept {}
  [[nodiscard]] virtual bool is_current() const { return true; }

  /// Whether the vendor's runtime has ended, as it does at exit, and has taken its memory along.
  [[nodiscard]] virtual bool has_shut_down() const noexcept { return false; }

  /// Makes every later call on the device throw `DeviceError`. The first reason stands.
  void lose(std::string reason) {
    auto kept = std::make_unique<const std::string>(std::move(reason));
    if (const std::string* none = nullptr; fault_.compare_exchange_strong(none, kept.get())) {
      std::ignore = kept.release();  // a device is never destroyed
    }
  }
  /// Null unless it is lost.
  [[nodiscard]] const std::string* fault() const noexcept {
    return fault_.load(std::memory_order_acquire);
  }

  // These two are the runtime's to set.
  std::function<void()> trim_pools;
  std::atomic<bool> loss_seen{false};  ///< Whether the user has been told that it is lost.

 private:
  std::atomic<const std::string*> fault_{nullptr};
};

/// Keeps a device current on this thread.
class Current {
 public:
  explicit Current(Device& device) : device_(device), previous_(device.make_current()) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() { device_.restore(previous_); }

 private:
  Device& device_;
  std::intptr_t previous_;
};

/// A device that is the host itself. The runtime's threads make it asynchronous.
class HostDevice : public Device {
 public:
  HostDevice* as_host() noexcept final { return this; }

  /// What the processor says; a backend adds its kernels and threads.
  [[nodiscard]] DeviceInfo info() const override;
  [[nodiscard]] MemoryInfo memory() const override;
  void* allocate(Index bytes, MemoryKind kind) override;
  void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept override;

  /// The threads that it computes on, out of those on offer.
  [[nodiscard]] virtual Workers& workers(Workers& offered) const { return offered; }
  /// Does the work before it returns. It has not been through `prepare` unless it was queued.
  virtual void compute(const Work& work, Workers& workers) const = 0;
  /// Whether it wants a list of mixed sizes as an `ops::Level3List`, where there is that choice.
  [[nodiscard]] virtual bool takes_in_order(const ops::CompactStyle& /*style*/,
                                            bool /*planned*/) const {
    return false;
  }
  /// Does a product that `ops::is_plain` on this thread, or returns false to get it through
  /// `compute`.
  [[nodiscard]] virtual bool multiply_at_once(const detail::LoneProduct& /*product*/) const {
    return false;
  }
};

/// A device with memory and streams of its own.
class DiscreteDevice : public Device {
 public:
  DiscreteDevice* as_discrete() noexcept final { return this; }

  [[nodiscard]] virtual std::unique_ptr<Stream> make_stream() = 0;
  /// A stream that borrows the user's; null if the backend has no native streams.
  [[nodiscard]] virtual std::unique_ptr<Stream> adopt_stream(void* /*native*/) { return nullptr; }

  /// Whether the address is in this device's own memory, which the host cannot touch.
  [[nodiscard]] virtual bool owns(const void* address) const noexcept = 0;
  /// The kind of memory of this device that was allocated behind the pools' back, if it is such.
  [[nodiscard]] virtual std::optional<MemoryKind> foreign_kind(const void* address) const = 0;
  /// Whether its streams can do such a copy, without blocking, to and from another device's own
  /// memory, or pageable memory if `peer` is null.
  [[nodiscard]] virtual bool reaches(const DiscreteDevice* peer, ops::Copying copying) const = 0;
  /// Whether it needs `ops::Copy::whole`, which costs a search.
  [[nodiscard]] virtual bool minds_partial_copies() const noexcept { return false; }
  /// The vendor's buffer that holds an address, and the offset in it, if it has such buffers.
  [[nodiscard]] virtual detail::Place place_of(const void* /*address*/) const { return {}; }

  /// Copies between memory that it `owns` and the host at once, outside any stream.
  virtual void transfer(const ops::Copy& /*copy*/) { throw Unsupported(no_own_memory); }
  /// The same for views. The end that is on the host is packed, item after item, in `staging`.
  virtual void transfer(const ops::Level1& /*copy*/, std::span<std::byte> /*staging*/) {
    throw Unsupported(no_own_memory);
  }

 private:
  static constexpr const char* no_own_memory = "copy: the device has no memory of its own";
};

/// The devices of one type. Making one throws `Unavailable`, with the reason, if it cannot work.
class Backend : public Interface {
 public:
  [[nodiscard]] virtual int count() const = 0;
  /// How `Device::best()` ranks a GPU among its backend's, without opening it; 0 for what is no
  /// GPU.
  [[nodiscard]] virtual double strength(int /*index*/) const { return 0; }
  /// Called once for each index.
  [[nodiscard]] virtual std::unique_ptr<Device> open(int index) = 0;
};

/// The backends that are built into the library. `workers` is the process's compute pool.
std::unique_ptr<Backend> make_cpu_backend(Workers& workers);
std::unique_ptr<Backend> make_reference_backend(Workers& workers);
std::unique_ptr<Backend> make_sim_backend(Workers& workers);
/// Any other backend.
std::unique_ptr<Backend> load_plugin(DeviceType type);

}  // namespace shoal::backend
