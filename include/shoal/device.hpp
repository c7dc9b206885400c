#pragma once

#include <shoal/detail/access.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/device_id.hpp>
#include <shoal/device_info.hpp>
#include <shoal/memory.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace shoal {

namespace runtime {
class DeviceState;
}

/// A cheap handle to a device, which lives as long as the process. Any thread may use it.
class SHOAL_API Device {
 public:
  /// Throws `InvalidArgument` for a negative index, and `Unavailable` for one past the last
  /// device or for an absent backend.
  static Device open(DeviceId id);
  /// Opens `DeviceId::parse(name)`.
  static Device open(std::string_view name);
  /// The CPU.
  static Device host();
  /// The device that `SHOAL_DEVICE` names; without it the strongest usable GPU, else the CPU.
  static Device best();
  /// Every usable device. `sim` devices are left out unless `SHOAL_DEVICE` names one.
  static std::vector<Device> all();
  /// How many devices a backend has; 0 if it is absent.
  static int count(DeviceType type);

  /// Its backend and index.
  [[nodiscard]] DeviceId id() const noexcept;
  /// One line for people: the id, the product and how it computes.
  [[nodiscard]] std::string description() const;
  /// Its properties, read once.
  [[nodiscard]] const DeviceInfo& info() const noexcept;
  /// The pool behind its allocations of one kind.
  [[nodiscard]] Pool pool(MemoryKind kind = MemoryKind::device) const;

  /// Blocks until the work submitted so far to all its queues has run. A queue's failure stays
  /// with that queue, for its own `sync()` to throw.
  void sync() const;

  /// Whether both are handles to one device.
  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend detail::Access;
  explicit Device(runtime::DeviceState* state) noexcept : state_(state) {}
  runtime::DeviceState* state_;
};

/// Whether a backend can be used on this machine.
struct BackendStatus {
  DeviceType type = DeviceType::cpu;  ///< The backend.
  bool usable = false;                ///< Whether it has a device that opens.
  int devices = 0;                    ///< How many it has.
  std::string reason;                 ///< If it is not usable: why, and what to do about it.
};

/// The status of every backend, in the order of `DeviceType`.
SHOAL_API std::vector<BackendStatus> backends();

}  // namespace shoal
