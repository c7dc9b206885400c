#pragma once

#include "device/backend.hpp"
#include "runtime/devices/device_state.hpp"
#include "support/asan.hpp"
#include "support/host/host_cache.hpp"

#include <shoal/device_id.hpp>

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace shoal::runtime {

inline constexpr std::array device_types{DeviceType::cpu,  DeviceType::reference, DeviceType::sim,
                                         DeviceType::cuda, DeviceType::hip,       DeviceType::sycl,
                                         DeviceType::metal};

/// Those that are picked unasked, in order. A vendor's own backend comes before SYCL, which may
/// list the same card. Metal computes on the CPU, so it would only be slower.
inline constexpr std::array gpu_types{DeviceType::cuda, DeviceType::hip, DeviceType::sycl};

/// What `SHOAL_DEVICE` names.
std::optional<DeviceId> requested_device();

/// Makes each backend and each device once, on first use, from any thread.
class Registry {
 public:
  Registry();
  static Registry& instance();

  /// Throws `Unavailable`, with the reason alone, if the backend cannot be used.
  backend::Backend& backend(DeviceType type);
  DeviceState& open(DeviceId id);
  /// For work that another device leaves to it. Only the first call takes a lock.
  backend::HostDevice& cpu() {
    return *cpu_.get([&] { return open(DeviceId::cpu()).host(); });
  }

  /// Tells AddressSanitizer of all released memory whose work is over.
  void poison_released() const noexcept;

  // These two take no lock.
  [[nodiscard]] std::vector<DeviceState*> open_devices() const;
  /// The discrete device in whose own memory the address lies, if any.
  [[nodiscard]] DeviceState* discrete_owner(const void* address) const noexcept;

 private:
  struct Entry {
    std::unique_ptr<backend::Device> opened;
    std::unique_ptr<DeviceState> device;  // null until it could be made
    const Entry* next = nullptr;
  };

  [[nodiscard]] bool trim_host_caches(host_cache::Reach reach) const noexcept;

  // Guarded by the SetupLock.
  std::map<DeviceType, std::unique_ptr<backend::Backend>> backends_;
  std::map<DeviceType, unsigned> loaded_in_;  // which generation of the process
  std::set<DeviceType> reported_;             // as absent, in the log
  std::map<DeviceId, Entry> devices_;
  std::atomic<const Entry*> opened_{nullptr};
  Lazy<backend::HostDevice*> cpu_;
};

/// Called wherever code may run that comes after some work: before an operation, and after a wait.
inline void poison_released() noexcept {
  if (asan::active()) [[unlikely]] {
    Registry::instance().poison_released();
  }
}

}  // namespace shoal::runtime
