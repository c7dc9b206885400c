#include "runtime/devices/registry.hpp"

#include "runtime/memory/memory_pool.hpp"
#include "runtime/threads/compute_pool.hpp"
#include "runtime/trace/diagnostics.hpp"
#include "support/fork.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

#include <shoal/device.hpp>
#include <shoal/error.hpp>

namespace shoal::runtime {
namespace {

std::unique_ptr<backend::Backend> make_backend(DeviceType type) {
  switch (type) {
    case DeviceType::cpu: return backend::make_cpu_backend(ComputePool::workers());
    case DeviceType::reference: return backend::make_reference_backend(ComputePool::workers());
    case DeviceType::sim: return backend::make_sim_backend(ComputePool::workers());
    case DeviceType::cuda:
    case DeviceType::hip:
    case DeviceType::sycl:
    case DeviceType::metal: return backend::load_plugin(type);
  }
  throw InvalidArgument(formatted("{} is not a DeviceType", static_cast<int>(type)));
}

}  // namespace

std::optional<DeviceId> requested_device() {
  const auto name = environment("SHOAL_DEVICE");
  try {
    return name ? std::optional(DeviceId::parse(*name)) : std::nullopt;
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(formatted("SHOAL_DEVICE: {}", error.what()));
  }
}

Registry::Registry() {
  host_cache::set_trimmer(
      [](host_cache::Reach reach) noexcept { return instance().trim_host_caches(reach); });
}

Registry& Registry::instance() { return immortal<Registry>(); }

backend::Backend& Registry::backend(DeviceType type) {
  const SetupLock lock;
  start_diagnostics();
  std::unique_ptr<backend::Backend>& backend = backends_[type];
  if (!backend) {
    try {
      loaded_in_[type] = process_generation();
      backend = make_backend(type);
    } catch (const Unavailable& error) {
      if (reported_.insert(type).second) {
        logging::write(logging::Level::info,
                       formatted("{} is absent: {}", to_string(type), error.what()));
      }
      throw;
    }
    logging::write(logging::Level::info,
                   formatted("{} is loaded, with {} device{}", to_string(type), backend->count(),
                             backend->count() == 1 ? "" : "s"));
  }
  return *backend;
}

DeviceState& Registry::open(DeviceId id) {
  if (id.index < 0) {
    throw InvalidArgument(
        formatted("cannot open {}: a device's index is 0 or more", to_string(id)));
  }
  const SetupLock lock;
  if (const auto found = devices_.find(id); found != devices_.end() && found->second.device) {
    return *found->second.device;
  }
  Entry* entry = nullptr;
  try {
    backend::Backend& source = backend(id.type);
    if (const int count = source.count(); id.index >= count) {
      throw Unavailable(formatted("there {} {} {} device{}, numbered from 0",
                                  count == 1 ? "is" : "are", count, to_string(id.type),
                                  count == 1 ? "" : "s"));
    }
    if (id.type >= DeviceType::cuda && loaded_in_.at(id.type) != process_generation()) {
      throw Unavailable(
          "its driver was started before fork(), and does not work in the child; start a new "
          "program instead (in Python's multiprocessing, with the start method 'spawn')");
    }
    // A backend opens a device once, so that is kept even if the rest then runs out of memory.
    entry = &devices_[id];
    if (!entry->opened) {
      entry->opened = source.open(id.index);
    }
    entry->device = std::make_unique<DeviceState>(id, *entry->opened);
  } catch (const Unavailable& error) {
    throw Unavailable(formatted("cannot open {}: {}", to_string(id), error.what()));
  }
  DeviceState& opened = *entry->device;
  entry->next = opened_.load();
  opened_.store(entry);
  if (logging::level() != logging::Level::off) {
    logging::write(logging::Level::info,
                   "opened " + detail::Access::make<Device>(&opened).description());
  }
  return opened;
}

bool Registry::trim_host_caches(host_cache::Reach reach) const noexcept {
  bool any = false;
  for (const Entry* entry = opened_.load(); entry != nullptr; entry = entry->next) {
    DeviceState& device = *entry->device;
    if (reach == host_cache::Reach::all) {
      device.for_each_pool([&](MemoryPool& pool) {
        any |= (device.host() != nullptr || pool.kind() != MemoryKind::device) && pool.trim();
      });
    } else if (device.host() != nullptr) {
      for (const auto& pool : device.shared_pools()) {
        any |= pool->try_trim();
      }
    }
  }
  return any;
}

void Registry::poison_released() const noexcept {
  for (const Entry* entry = opened_.load(); entry != nullptr; entry = entry->next) {
    if (entry->device->host() != nullptr) {
      entry->device->for_each_pool([](MemoryPool& pool) { pool.poison_released(); });
    }
  }
}

std::vector<DeviceState*> Registry::open_devices() const {
  std::vector<DeviceState*> devices;
  for (const Entry* entry = opened_.load(); entry != nullptr; entry = entry->next) {
    devices.push_back(entry->device.get());
  }
  return devices;
}

DeviceState* Registry::discrete_owner(const void* address) const noexcept {
  for (const Entry* entry = opened_.load(); entry != nullptr; entry = entry->next) {
    if (entry->device->discrete() != nullptr && entry->device->discrete()->owns(address)) {
      return entry->device.get();
    }
  }
  return nullptr;
}

}  // namespace shoal::runtime
