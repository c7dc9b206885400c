#pragma once

#include "device/interface.hpp"
#include "ops/operation.hpp"

#include <shoal/device_id.hpp>
#include <shoal/observer.hpp>
#include <shoal/queue.hpp>

#include <atomic>
#include <memory>
#include <string>

// How sim follows a program. It hears of each call as the user makes it, so its verdicts do not
// depend on when the work runs. It hears of every device's queues, since order passes through them.
namespace shoal::backend {

struct Work;

/// Goes with an operation that the monitor has admitted, to whoever runs it.
class Permit : public Interface {
 public:
  /// All that came before it on the host is over, and it now waits in a stream.
  virtual void queued() = 0;
  /// Does the work through `run`. It may throw instead.
  virtual void perform(detail::FunctionRef<> run) = 0;
  /// Lets go of the work, which has run or been skipped. A closure's captures go in its place.
  virtual void dispose(std::shared_ptr<const Work> work) noexcept = 0;
};

inline void perform(Permit* permit, detail::FunctionRef<> run) {
  permit != nullptr ? permit->perform(run) : run();
}

/// The work that came before some point.
class Stamp : public Interface {
 public:
  /// The host has waited for it.
  virtual void awaited() const noexcept = 0;
};

/// The monitor's hold on one allocation. Destroying it is the release.
class Lease : public Interface {};

/// Follows one queue. Destroying it tells nothing: the queue is synced first.
class QueueMonitor : public Interface {
 public:
  virtual void rename(std::string name) = 0;

  /// Throws `Hazard`, in which case the operation counts as never made.
  [[nodiscard]] virtual std::shared_ptr<Permit> admit(Index lane,
                                                      const ops::Operation& operation) = 0;
  [[nodiscard]] virtual std::shared_ptr<const Stamp> record(Index lane) = 0;
  /// The stamp is null for an event from before the monitor.
  virtual void wait(Index lane, const Stamp* stamp) = 0;
  /// The host has waited for all lanes.
  virtual void synced() noexcept = 0;
  /// Throws a hazard that was found where none could be thrown, if there is one.
  virtual void raise_kept() = 0;

  /// Any thread may call it. `order` is the point from which `device` memory is valid, if that is
  /// not the first lane's end. May return null, or throw `OutOfMemory`.
  [[nodiscard]] virtual std::unique_ptr<Lease> allocated(const AllocationRecord& allocation,
                                                         const Stamp* order) = 0;
  /// The release is about to be asked for on this queue.
  virtual void deallocating(Lease& lease, SourceLocation where) = 0;
  /// `deallocate` was given a pointer that no pool knows; throws `Hazard` if it was known once.
  virtual void deallocating_unknown(const void* pointer, SourceLocation where) = 0;
};

class Monitor : public Interface {
 public:
  /// Null until a sim device is opened.
  static Monitor* installed() noexcept { return the_monitor.load(std::memory_order_acquire); }
  /// It must never be destroyed afterwards.
  void install() noexcept { the_monitor.store(this, std::memory_order_release); }

  [[nodiscard]] virtual std::unique_ptr<QueueMonitor> follow(DeviceId device, Mode mode,
                                                             std::string name) = 0;
  /// All that has been queued on a device so far.
  [[nodiscard]] virtual std::shared_ptr<const Stamp> record(DeviceId device) = 0;

  /// Memory that `Device::allocator()` gives to the user, and takes back.
  virtual void allocated_raw(const AllocationRecord& allocation) = 0;
  virtual void released_raw(const void* memory) noexcept = 0;
  /// A pool has returned memory to an allocator of the user's, who may use it again.
  virtual void returned(const void* memory) noexcept = 0;

 private:
  static inline constinit std::atomic<Monitor*> the_monitor{nullptr};
};

}  // namespace shoal::backend
