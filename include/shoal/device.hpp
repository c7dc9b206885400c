#pragma once

#include <shoal/detail/access.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/device_id.hpp>
#include <shoal/device_info.hpp>
#include <shoal/pool.hpp>

#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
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
  /// The device that `SHOAL_DEVICE` names; without it the strongest usable GPU, else the CPU. A GPU
  /// whose backend is untested on hardware must first pass a short self-test.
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
  [[nodiscard]] const DeviceInfo& info() const;
  /// How well its hardware computes in a format.
  [[nodiscard]] Support support(Precision precision) const;
  /// Whether it is the calling thread's current device; true on a backend that has no such thing.
  [[nodiscard]] bool is_current() const;

  /// The NUMA node and the CPUs that are closest to it.
  [[nodiscard]] const Locality& locality() const;
  /// Confines the calling thread to `locality().cpus`. Returns false, and leaves the thread as it
  /// was, if they are unknown or the system refuses.
  bool bind_thread() const;  // NOLINT(*-use-nodiscard)

  /// Its free and total memory.
  [[nodiscard]] MemoryInfo memory() const;
  /// Whether buffers of `device` memory with these sizes in bytes would fit together now.
  template <std::ranges::input_range Sizes>
  [[nodiscard]] FitEstimate estimate_fit(const Sizes& sizes) const {
    std::vector<Index> bytes;
    for (const auto& size : sizes) {
      bytes.push_back(AnyIndex{size});  // NOLINT(*-inefficient-vector-operation)
    }
    return estimate_fit_of(bytes);
  }
  /// The same, with the sizes in braces.
  [[nodiscard]] FitEstimate estimate_fit(std::initializer_list<AnyIndex> sizes) const {
    return estimate_fit<std::initializer_list<AnyIndex>>(sizes);
  }

  /// Whether its kernels may read and write the memory at an address.
  [[nodiscard]] bool can_access(const void* address) const;
  /// Whether its kernels may read and write a kind of another device's memory.
  [[nodiscard]] bool can_access(Device owner, MemoryKind kind = MemoryKind::device) const;

  /// The pool behind its allocations of one kind.
  [[nodiscard]] Pool pool(MemoryKind kind = MemoryKind::device) const;
  /// The backend's own allocator, with no cache, for an `Allocator` of yours to wrap.
  [[nodiscard]] std::shared_ptr<Allocator> allocator() const;

  /// Blocks until the work submitted so far to all its queues has run. A queue's failure stays
  /// with that queue, for its own `sync()` to throw.
  void sync() const;

  /// Whether both are handles to one device.
  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend detail::Access;
  explicit Device(runtime::DeviceState* state) noexcept : state_(state) {}
  [[nodiscard]] FitEstimate estimate_fit_of(std::span<const Index> sizes) const;

  runtime::DeviceState* state_;
};

/// Whose memory an address is in.
struct MemoryOwner {
  Device device;    ///< The device that it was allocated on.
  MemoryKind kind;  ///< Its kind.
};

/// The owner of the live allocation that holds `address`. Nothing for pageable host memory.
SHOAL_API std::optional<MemoryOwner> owner_of(const void* address);

/// Whether a backend can be used on this machine.
struct BackendStatus {
  DeviceType type = DeviceType::cpu;  ///< The backend.
  bool usable = false;                ///< Whether it has a device that opens.
  int devices = 0;                    ///< How many it has.
  std::string reason;                 ///< If it is not usable: why, and what to do about it.
  /// Whether this version has never run on the hardware that the backend is for.
  bool untested_on_hardware = false;
};

/// The status of every backend, in the order of `DeviceType`.
SHOAL_API std::vector<BackendStatus> backends();

}  // namespace shoal
