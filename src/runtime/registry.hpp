#pragma once

#include "backend/backend.hpp"
#include "runtime/device_state.hpp"

#include <shoal/device_id.hpp>

#include <array>
#include <atomic>
#include <map>
#include <memory>

namespace shoal::runtime {

inline constexpr std::array device_types{DeviceType::cpu,  DeviceType::reference, DeviceType::sim,
                                         DeviceType::cuda, DeviceType::hip,       DeviceType::sycl,
                                         DeviceType::metal};

/// Makes each backend and each device once, on first use, from any thread.
class Registry {
 public:
  static Registry& instance();

  /// Throws `Unavailable`, with the reason alone, if the backend cannot be used.
  backend::Backend& backend(DeviceType type);
  DeviceState& open(DeviceId id);

  /// The discrete device in whose own memory the address lies, if any. It takes no lock.
  [[nodiscard]] DeviceState* discrete_owner(const void* address) const noexcept;

 private:
  struct Discrete {
    DeviceState* device;
    const Discrete* next;
  };

  // Guarded by the SetupLock.
  std::map<DeviceType, std::unique_ptr<backend::Backend>> backends_;
  std::map<DeviceId, std::unique_ptr<DeviceState>> devices_;
  std::atomic<const Discrete*> discrete_{nullptr};
};

}  // namespace shoal::runtime
