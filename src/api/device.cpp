#include <shoal/device.hpp>

#include "api/self_test.hpp"
#include "runtime/devices/registry.hpp"
#include "support/format.hpp"
#include "support/host/topology.hpp"
#include "support/log.hpp"

#include <shoal/device_guard.hpp>
#include <shoal/error.hpp>

#include <map>
#include <optional>

namespace shoal {
namespace {

using runtime::Registry;

std::optional<Device> strongest_gpu() {
  for (const DeviceType type : runtime::gpu_types) {
    std::multimap<double, int, std::greater<>> ranked;
    for (int index = 0, count = Device::count(type); index < count; ++index) {
      if (const double strength = Registry::instance().backend(type).strength(index);
          strength > 0) {
        ranked.emplace(strength, index);
      }
    }
    for (const auto& [strength, index] : ranked) {
      try {
        if (const Device device = Device::open({type, index});
            !runtime::is_untested_on_hardware(type) || runtime::passes_self_test(device)) {
          return device;
        }
      } catch (const Unavailable& error) {
        logging::write(logging::Level::info, error.what());
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Device Device::open(DeviceId id) { return Device(&Registry::instance().open(id)); }
Device Device::open(std::string_view name) { return open(DeviceId::parse(name)); }
Device Device::host() { return open(DeviceId::cpu()); }

Device Device::best() {
  const auto requested = runtime::requested_device();
  if (!requested) {
    return strongest_gpu().value_or(host());
  }
  try {
    return open(*requested);
  } catch (const Unavailable& error) {
    throw Unavailable(formatted("SHOAL_DEVICE: {}", error.what()));
  }
}

std::vector<Device> Device::all() {
  const auto requested = runtime::requested_device();
  std::vector<Device> devices{host()};
  for (const DeviceType type : runtime::device_types) {
    if (type == DeviceType::cpu ||
        (type == DeviceType::sim && (!requested || requested->type != type))) {
      continue;
    }
    for (int index = 0, end = count(type); index < end; ++index) {
      try {
        devices.push_back(open({type, index}));
      } catch (const Unavailable& error) {  // such as a card that is too old
        logging::write(logging::Level::info, error.what());
      }
    }
  }
  return devices;
}

int Device::count(DeviceType type) {
  try {
    return Registry::instance().backend(type).count();
  } catch (const Unavailable&) {
    return 0;
  }
}

DeviceId Device::id() const noexcept { return state_->id(); }
const DeviceInfo& Device::info() const { return state_->info(); }
bool Device::is_current() const { return state_->backend().is_current(); }
const Locality& Device::locality() const { return state_->locality(); }
bool Device::bind_thread() const { return topology::bind_thread(locality().cpus); }
void Device::sync() const { state_->sync(); }

Support Device::support(Precision precision) const {
  if (precision < Precision::fp64 || precision > Precision::int8) {
    throw InvalidArgument(
        formatted("support: the precision is {}, not fp64, fp32, fp16, bf16, fp8 or int8",
                  static_cast<int>(precision)));
  }
  return state_->backend().support(precision);
}

DeviceGuard::DeviceGuard(Device device)
    : device_(device), previous_(detail::Access::state(device)->backend().make_current()) {}

DeviceGuard::~DeviceGuard() { detail::Access::state(device_)->backend().restore(previous_); }

std::string Device::description() const {
  std::string text = formatted("{}: {}, {} kernels", to_string(id()), info().name, info().kernels);
  if (const auto threads = info().threads) {
    text += formatted(", {} thread{}", *threads, *threads == 1 ? "" : "s");
  }
  return text;
}

std::vector<BackendStatus> backends() {
  std::vector<BackendStatus> statuses;
  for (const DeviceType type : runtime::device_types) {
    try {
      statuses.push_back({type, true, Registry::instance().backend(type).count(), {}});
    } catch (const Error& error) {
      statuses.push_back({type, false, 0, error.what()});
    }
    statuses.back().untested_on_hardware = runtime::is_untested_on_hardware(type);
  }
  return statuses;
}

}  // namespace shoal
