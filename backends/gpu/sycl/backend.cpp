// Finds the SYCL devices.

#include "device/plugin.hpp"
#include "gpu/sycl/usm_device.hpp"

#include <algorithm>
#include <map>

namespace shoal::sycl_backend {
namespace {

bool can_serve(const sycl::device& device) {
  return (device.is_gpu() || device.is_cpu()) && device.has(sycl::aspect::usm_device_allocations) &&
         device.has(sycl::aspect::usm_host_allocations) &&
         device.get_info<sycl::info::device::max_work_group_size>() >= 256;
}

// Level Zero and OpenCL each list an Intel GPU. Two cards of one model share a name too, so the
// UUID decides where there is one.
bool is_listed_again(const sycl::device& first, const sycl::device& second) {
  using Uuid = sycl::ext::intel::info::device::uuid;
  using Name = sycl::info::device::name;
  constexpr auto has_uuid = sycl::aspect::ext_intel_device_info_uuid;
  return first.get_platform() != second.get_platform() &&
         (first.has(has_uuid) && second.has(has_uuid)
              ? first.get_info<Uuid>() == second.get_info<Uuid>()
              : first.get_info<Name>() == second.get_info<Name>());
}

class Backend final : public backend::Backend {
 public:
  Backend() {
    std::multimap<std::pair<bool, bool>, sycl::device> by_preference;
    for (const sycl::device& device : sycl::device::get_devices()) {
      by_preference.emplace(
          std::pair{!device.is_gpu(), device.get_backend() == sycl::backend::opencl}, device);
    }
    for (const auto& entry : by_preference) {
      const sycl::device& device = entry.second;
      if (can_serve(device) && std::ranges::none_of(devices_, [&](const sycl::device& kept) {
            return is_listed_again(kept, device);
          })) {
        devices_.push_back(device);
      }
    }
    if (devices_.empty()) {
      throw Unavailable(
          "SYCL finds no device with unified shared memory; install a Level Zero or OpenCL driver, "
          "and see that ONEAPI_DEVICE_SELECTOR does not hide it");
    }
  }

  [[nodiscard]] int count() const override { return static_cast<int>(devices_.size()); }

  [[nodiscard]] double strength(int index) const override {
    const sycl::device& device = devices_.at(index);
    return !device.is_gpu() ? 0
                            : (1.0 + device.get_info<sycl::info::device::max_clock_frequency>()) *
                                  device.get_info<sycl::info::device::max_compute_units>();
  }

  std::unique_ptr<backend::Device> open(int index) override {
    try {
      auto device = std::make_unique<Device>(index, devices_.at(index));
      get_ahead_at_exit();
      return device;
    } catch (const sycl::exception& error) {
      throw Unavailable(error.what());
    }
  }

 private:
  std::vector<sycl::device> devices_;
};

std::unique_ptr<backend::Backend> make_backend() { return std::make_unique<Backend>(); }

}  // namespace
}  // namespace shoal::sycl_backend

SHOAL_PLUGIN(shoal::sycl_backend::make_backend);
