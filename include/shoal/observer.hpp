#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/device_id.hpp>
#include <shoal/index.hpp>
#include <shoal/memory_kind.hpp>
#include <shoal/source_location.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace shoal {

/// Memory that a queue has handed out: a buffer, a workspace or raw memory.
struct AllocationRecord {
  DeviceId device;                       ///< Whose pool it came from.
  MemoryKind kind = MemoryKind::device;  ///< Its kind.
  const void* data = nullptr;            ///< Its address.
  Index bytes = 0;                       ///< As asked for.
  std::uint64_t queue = 0;               ///< The `Queue::id()` that allocated it.
  SourceLocation where;                  ///< The call that did.
};

/// The sorts of queued work.
enum class OperationKind {
  blas,           ///< A BLAS routine or a factorisation.
  copy,           ///< `Queue::copy`.
  fill,           ///< `Queue::fill`.
  host_function,  ///< `Queue::call`.
  custom,         ///< An `Operation`.
};

/// One piece of queued work. A plan gives one for each of its calls, at each run.
struct OperationRecord {
  std::uint64_t id = 0;                      ///< Unique in the process.
  OperationKind kind = OperationKind::blas;  ///< Its sort.
  std::string name;                          ///< Such as "gemm", "copy", or the user's own.
  SourceLocation where;                      ///< The call.
  DeviceId device;                           ///< The queue's device.
  std::uint64_t queue = 0;                   ///< The `Queue::id()`.
  std::string queue_name;                    ///< The `Queue::name()`.
  Index lane = 0;                            ///< 0 outside a fork.
  std::string kernel;                        ///< What runs it, for people to read.

  std::string shapes;  ///< BLAS: the type and the sizes, such as "double m=8 n=8 k=8".
  Index items = 0;     ///< BLAS: the outputs that are not empty.
  double flops = 0;    ///< BLAS: two for a real multiply-add, eight for a complex one.

  Index bytes = 0;               ///< A copy or a fill: how many it writes.
  std::optional<DeviceId> from;  ///< A copy: who owns the source, unless it is pageable.
  std::optional<DeviceId> to;    ///< A copy or a fill: the same for the destination.
};

/// How a piece of work ended.
struct Completion {
  std::chrono::steady_clock::time_point start;  ///< When the device began it.
  std::chrono::steady_clock::time_point end;    ///< When it was over.
  bool failed = false;                          ///< Or was skipped behind a failure.
};

/// Hears what all queues do. Its functions are called from any thread, several at once, and must
/// not use Shoal's queues or memory. What they throw is logged and dropped.
class SHOAL_API Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer();

  /// Memory was handed out.
  virtual void allocated(const AllocationRecord& /*allocation*/) {}
  /// Its owner has let go of it. Work that is already queued may still use it.
  virtual void released(const AllocationRecord& /*allocation*/) {}
  /// Work was queued. It is called on the thread that queued it.
  virtual void submitted(const OperationRecord& /*operation*/) {}
  /// The work is over. It is called at the latest by its queue's next `sync()`.
  virtual void completed(const OperationRecord& /*operation*/, const Completion& /*completion*/) {}
};

/// Keeps an observer attached while it lives. The observer is told of the end of all that it saw
/// begin, later too, and of nothing else; Shoal shares its ownership until then.
class SHOAL_API Observation {
 public:
  /// Attaches nothing.
  Observation() noexcept = default;
  /// Attaches `observer`; throws `InvalidArgument` if it is null.
  explicit Observation(std::shared_ptr<Observer> observer);
  /// Takes over the other's observer.
  Observation(Observation&& other) noexcept = default;
  /// Detaches its own observer, and takes over the other's.
  Observation& operator=(Observation&& other) noexcept;
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;
  /// Detaches the observer.
  ~Observation();

 private:
  std::shared_ptr<Observer> observer_;
};

}  // namespace shoal
