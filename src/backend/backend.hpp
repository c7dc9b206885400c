#pragma once

#include "backend/operation.hpp"
#include "backend/workers.hpp"

#include <shoal/device_id.hpp>
#include <shoal/device_info.hpp>
#include <shoal/error.hpp>
#include <shoal/memory.hpp>

#include <memory>
#include <utility>

// What a backend implements. Lanes, events, host functions, plans, pools and the rules about
// failures are the runtime's, and no backend repeats them. Any thread may call any of this.
namespace shoal::backend {

class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

/// An operation that is ready to run any number of times. A backend derives from it to keep what
/// it has prepared, such as uploaded descriptors.
struct Work : Interface {
  explicit Work(Operation&& lowered) : operation(std::move(lowered)) {}
  Operation operation;
};

/// A point in a stream.
class Marker : public Interface {
 public:
  [[nodiscard]] virtual bool ready() noexcept = 0;
  /// Blocks until it is reached; throws if the work before it failed.
  virtual void sync() = 0;
};

/// An in-order stream of a discrete device.
class Stream : public Interface {
 public:
  /// Does not wait for the work, unless too much is pending.
  virtual void launch(std::shared_ptr<const Work> work) = 0;
  [[nodiscard]] virtual std::shared_ptr<Marker> mark() = 0;
  /// Orders later work after the marker. Returns false for one of another backend, which the
  /// runtime then waits for on a helper thread.
  [[nodiscard]] virtual bool wait(const std::shared_ptr<Marker>& marker) = 0;
  /// Blocks until the stream is empty; throws its failure, once.
  virtual void sync() = 0;
};

/// Every device is a `HostDevice` or a `DiscreteDevice`.
class Device : public Interface {
 public:
  [[nodiscard]] virtual DeviceInfo info() const = 0;

  /// Aligned to 256 bytes; null if there is not enough.
  [[nodiscard]] virtual void* allocate(Index bytes, MemoryKind kind) = 0;
  /// No queued work uses the memory any more.
  virtual void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept = 0;

  /// Called on the user's thread, once per call or plan; may throw `Unsupported`.
  [[nodiscard]] virtual std::shared_ptr<const Work> prepare(Operation&& operation) {
    return std::make_shared<Work>(std::move(operation));
  }
};

/// A device that is the host itself. The runtime's threads make it asynchronous.
class HostDevice : public Device {
 public:
  void* allocate(Index bytes, MemoryKind kind) override;
  void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept override;

  /// Does the work before it returns.
  virtual void compute(const Operation& operation, Workers& workers) const = 0;
};

/// A device with memory and streams of its own.
class DiscreteDevice : public Device {
 public:
  [[nodiscard]] virtual std::unique_ptr<Stream> make_stream() = 0;
  /// A stream that borrows the user's; null if the backend has no native streams.
  [[nodiscard]] virtual std::unique_ptr<Stream> adopt_stream(void* /*native*/) { return nullptr; }

  /// Whether the address is in this device's own memory, which the host cannot touch.
  [[nodiscard]] virtual bool owns(const void* address) const noexcept = 0;
  /// Copies between this device and the host at once, outside any stream.
  virtual void transfer(const Copy& copy) = 0;
};

/// The devices of one type. Making one throws `Unavailable`, with the reason, if it cannot work.
class Backend : public Interface {
 public:
  [[nodiscard]] virtual int count() const = 0;
  /// Called once for each index.
  [[nodiscard]] virtual std::unique_ptr<Device> open(int index) = 0;
};

/// The backends that are built into the library. `workers` is the process's compute pool.
std::unique_ptr<Backend> make_cpu_backend(Workers& workers);
std::unique_ptr<Backend> make_reference_backend(Workers& workers);
std::unique_ptr<Backend> make_sim_backend(Workers& workers);

}  // namespace shoal::backend
