// Which device and how many threads a rank gets.

#include "api/mpi/agreement.hpp"
#include "api/mpi/sharing.hpp"
#include "api/self_test.hpp"
#include "runtime/devices/registry.hpp"
#include "runtime/threads/compute_pool.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <numeric>

namespace shoal::detail::mpi {
namespace {

/// Every rank's list. Their lengths go first.
template <class T>
std::vector<std::vector<T>> lists_of_all(const Transport& ranks, const std::vector<T>& own) {
  const auto gather_bytes = [&](const void* from, void* to, const std::vector<int>& sizes) {
    std::vector<int> offsets(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
    ranks.gather(from != nullptr ? from : &offsets, to, sizes.data(), offsets.data(), nobody);
  };
  const auto bytes = static_cast<int>(own.size() * sizeof(T));
  std::vector<int> sizes(ranks.size);
  gather_bytes(&bytes, sizes.data(), std::vector<int>(ranks.size, sizeof bytes));
  std::vector<T> all(std::accumulate(sizes.begin(), sizes.end(), 0) / sizeof(T) + 1);
  gather_bytes(own.data(), all.data(), sizes);

  std::vector<std::vector<T>> lists;
  lists.reserve(sizes.size());
  auto next = all.begin();
  for (const int size : sizes) {
    lists.emplace_back(next, next + size / static_cast<int>(sizeof(T)));
    next += std::ssize(lists.back());
  }
  return lists;
}

std::vector<int> own_cpus() {
  std::vector<int> cpus = platform::process_cpus();
  if (cpus.empty()) {
    cpus.resize(platform::usable_cpus());
    std::iota(cpus.begin(), cpus.end(), 0);
  }
  return cpus;
}

// Ranks in one cgroup share its quota, and that is far more common than a cgroup for each.
int threads_for(const Transport& node, const std::vector<int>& cpus) {
  const auto masks = lists_of_all(node, cpus);
  int quota = platform::cpu_quota().value_or(INT32_MAX);
  node.allreduce(nullptr, &quota, 1, Number::i32, Reduction::max);
  return share_cpus(masks, quota)[node.rank];
}

// A GPU with under a quarter of the best one's strength, such as one that is built in, would hold
// all ranks up. Opening one builds no context on it.
std::vector<Device> usable_of(DeviceType type, bool gpus_only) {
  backend::Backend& source = runtime::Registry::instance().backend(type);
  std::vector<std::pair<Device, double>> opened;
  double strongest = 0;
  for (int index = 0; index < source.count(); ++index) {
    try {
      if (const double strength = source.strength(index); strength > 0 || !gpus_only) {
        opened.emplace_back(Device::open({type, index}), strength);
        strongest = std::max(strongest, strength);
      }
    } catch (const Unavailable&) {
      if (!gpus_only && opened.empty() && index + 1 == source.count()) {
        throw;
      }
    }
  }
  std::vector<Device> devices;
  for (const auto& [device, strength] : opened) {
    if (strength >= strongest / 4) {
      devices.push_back(device);
    }
  }
  return devices;
}

struct Candidates {
  std::vector<Device> devices;
  bool named = true;
};

Candidates candidates(std::optional<DeviceType> type) {
  const auto name = environment("SHOAL_DEVICE");
  const auto named = runtime::requested_device();
  if (named && name->find(':') != std::string::npos && type.value_or(named->type) == named->type) {
    return {{Device::open(*named)}};
  }
  if (type || named) {
    try {
      return {usable_of(type ? *type : named->type, false)};
    } catch (const Unavailable& error) {
      throw Unavailable(formatted("there is no {} device: {}",
                                  to_string(type ? *type : named->type), error.what()));
    }
  }
  for (const DeviceType gpu : runtime::gpu_types) {
    if (auto devices = Device::count(gpu) > 0 ? usable_of(gpu, true) : std::vector<Device>{};
        !devices.empty()) {
      return {std::move(devices), false};
    }
  }
  return {{Device::host()}};
}

struct Sighting {
  std::array<char, 63> identity{};
  bool near = true;
};

// A launcher may have renumbered the cards, so they go by their place on the bus where that is
// known.
// The tiles of one card share that.
Sighting sight(const Device& device, const std::vector<Device>& all, const std::vector<int>& cpus) {
  Sighting sighting;
  const auto& bus = device.info().pci_bus_id;
  const auto tile =
      std::count_if(all.begin(), std::ranges::find(all, device),
                    [&](const Device& other) { return other.info().pci_bus_id == bus; });
  const std::string identity = bus ? formatted("{}/{}", *bus, tile) : to_string(device.id());
  identity.copy(sighting.identity.data(), sighting.identity.size() - 1);
  const std::vector<int>& close = device.locality().cpus;
  sighting.near = close.empty() || std::ranges::find_first_of(cpus, close) != cpus.end();
  return sighting;
}

}  // namespace

shoal::mpi::Placement place(const Transport& ranks, std::optional<DeviceType> type) {
  Attempts own;
  std::optional<shoal::mpi::Placement> placement;
  agree(ranks, {"place"}, own);
  ranks.with_node([&](const Transport& node) {
    const std::vector<int> cpus = own_cpus();
    int threads = threads_for(node, cpus);
    Candidates found;
    std::vector<Sighting> sightings;
    own.run([&] {
      threads = runtime::ComputePool::limit_threads(threads);
      found = candidates(type);
      for (const Device& device : found.devices) {
        sightings.push_back(sight(device, found.devices, cpus));
      }
    });
    agree(ranks, {"place"}, own);

    std::vector<std::vector<Offer>> offers;
    for (const auto& list : lists_of_all(node, sightings)) {
      offers.emplace_back();
      for (const Sighting& sighting : list) {
        offers.back().push_back({sighting.identity.data(), sighting.near});
      }
    }
    const std::vector<int> choices = share_devices(offers);
    const Device device = found.devices[choices[node.rank]];
    placement = {device, node.rank, node.size, 0, threads};
    for (int rank = 0; rank < node.size; ++rank) {
      placement->ranks_on_device +=
          offers[rank][choices[rank]].identity == offers[node.rank][choices[node.rank]].identity
              ? 1
              : 0;
    }
    own.run([&] {
      if (!found.named && runtime::is_untested_on_hardware(device.id().type) &&
          !runtime::passes_self_test(device)) {
        throw Unavailable(to_string(device.id()) + " failed its self-test");
      }
    });
  });
  agree(ranks, {"place"}, own);
  return *placement;
}

}  // namespace shoal::detail::mpi
