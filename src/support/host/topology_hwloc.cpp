#include "support/fork.hpp"
#include "support/host/platform.hpp"
#include "support/host/topology.hpp"
#include "support/log.hpp"

#include <hwloc.h>

#include <new>

namespace shoal::topology {
namespace {

struct FreeBitmap {
  void operator()(hwloc_bitmap_t bitmap) const noexcept { hwloc_bitmap_free(bitmap); }
};
using Bitmap = std::unique_ptr<hwloc_bitmap_s, FreeBitmap>;

Bitmap make_bitmap() {
  Bitmap bitmap(hwloc_bitmap_alloc());
  if (!bitmap) {
    throw std::bad_alloc();
  }
  return bitmap;
}

using Topology = std::shared_ptr<hwloc_topology>;

// Null if it could not be read. Walking the PCI tree takes most of the time, so a program that only
// asks about the CPU gets a topology without it.
Topology read_topology(bool with_pci) {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) {
    return nullptr;
  }
  Topology topology(raw, hwloc_topology_destroy);
  // It moves the calling thread from CPU to CPU, and only adds detail about caches.
  hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (with_pci) {  // operating-system devices stay off: listing them starts the vendors' drivers
    hwloc_topology_set_type_filter(raw, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
  }
  if (hwloc_topology_load(raw) != 0) {
    logging::write(logging::Level::info,
                   "hwloc could not read the topology, so locality is unknown");
    return nullptr;
  }
  return topology;
}

// Guarded by the SetupLock.
struct Topologies {
  std::optional<Topology> processors;
  std::optional<Topology> with_pci;
};

Topology machine(bool with_pci = false) {
  const SetupLock lock;
  auto& known = with_pci ? immortal<Topologies>().with_pci : immortal<Topologies>().processors;
  if (!known) {
    known = read_topology(with_pci);
  }
  return *known;
}

Bitmap bitmap_of(const std::vector<int>& cpus) {
  Bitmap set = make_bitmap();
  for (const int cpu : cpus) {
    hwloc_bitmap_set(set.get(), static_cast<unsigned>(cpu));
  }
  return set;
}

Bitmap usable_cpus(hwloc_topology_t topology) {
  Bitmap cpus = bitmap_of(platform::process_cpus());
  if (hwloc_topology_is_thissystem(topology) == 0 || hwloc_bitmap_iszero(cpus.get()) != 0) {
    hwloc_bitmap_fill(cpus.get());
  }
  hwloc_bitmap_and(cpus.get(), cpus.get(), hwloc_topology_get_topology_cpuset(topology));
  return cpus;
}

Locality locality_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus) {
  Locality locality;
  for (int cpu = hwloc_bitmap_first(cpus); cpu >= 0; cpu = hwloc_bitmap_next(cpus, cpu)) {
    locality.cpus.push_back(cpu);
  }
  // Further nodes with the same CPUs are other tiers of memory; the first is the ordinary one.
  const hwloc_obj* nearest = nullptr;
  for (hwloc_obj_t node = nullptr;
       (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node)) != nullptr;) {
    if (hwloc_bitmap_intersects(node->cpuset, cpus) == 0) {
      continue;
    }
    if (nearest == nullptr) {
      nearest = node;
    } else if (hwloc_bitmap_isincluded(nearest->cpuset, node->cpuset) == 0) {
      return locality;
    }
  }
  if (nearest != nullptr) {
    locality.numa_node = static_cast<int>(nearest->os_index);
  }
  return locality;
}

// Puts back the memory policy that the thread had.
struct SavedPolicy {
  Topology topology = machine();
  Bitmap nodes = make_bitmap();
  hwloc_membind_policy_t policy = HWLOC_MEMBIND_DEFAULT;
  bool changed = false;

  static constexpr int flags = HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET;

  ~SavedPolicy() {
    if (changed) {
      hwloc_set_membind(topology.get(), nodes.get(), policy, flags);
    }
  }
};

}  // namespace

void unload() {
  const SetupLock lock;
  immortal<Topologies>() = {};
}

std::optional<int> usable_cores() {
  const Topology held = machine();
  hwloc_topology_t topology = held.get();
  if (topology == nullptr) {
    return std::nullopt;
  }
  const Bitmap cpus = usable_cpus(topology);
  int cores = 0;
  for (hwloc_obj_t core = nullptr; (core = hwloc_get_next_obj_covering_cpuset_by_type(
                                        topology, cpus.get(), HWLOC_OBJ_CORE, core)) != nullptr;) {
    ++cores;
  }
  return cores > 0 ? std::optional(cores) : std::nullopt;
}

Locality of_host() {
  const Topology held = machine();
  hwloc_topology_t topology = held.get();
  return topology != nullptr ? locality_of(topology, usable_cpus(topology).get()) : Locality{};
}

Locality of_pci_device(const std::string& bus_id) {
  const Topology held = machine(true);
  hwloc_topology_t topology = held.get();
  hwloc_obj_t device =
      topology != nullptr ? hwloc_get_pcidev_by_busidstring(topology, bus_id.c_str()) : nullptr;
  if (device == nullptr) {
    return {};
  }
  return locality_of(topology, hwloc_get_non_io_ancestor_obj(topology, device)->cpuset);
}

// On the topology of another machine hwloc would claim success and do nothing.
bool bind_thread(const std::vector<int>& cpus) {
  const Topology held = machine();
  hwloc_topology_t topology = held.get();
  if (topology == nullptr || hwloc_topology_is_thissystem(topology) == 0 || cpus.empty()) {
    return false;
  }
  platform::keep_process_cpus();
  return hwloc_set_cpubind(topology, bitmap_of(cpus).get(), HWLOC_CPUBIND_THREAD) == 0;
}

std::shared_ptr<void> prefer_node(int numa_node) {
  const Topology held = machine();
  hwloc_topology_t topology = held.get();
  if (topology == nullptr || hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) < 2) {
    return nullptr;
  }
  auto saved = std::make_shared<SavedPolicy>();
  // A policy that the user has set, as with numactl, stands.
  if (hwloc_get_membind(topology, saved->nodes.get(), &saved->policy, SavedPolicy::flags) != 0 ||
      (saved->policy != HWLOC_MEMBIND_DEFAULT && saved->policy != HWLOC_MEMBIND_FIRSTTOUCH)) {
    return nullptr;
  }
  saved->policy = HWLOC_MEMBIND_DEFAULT;
  const Bitmap node = make_bitmap();
  hwloc_bitmap_only(node.get(), static_cast<unsigned>(numa_node));
  // Without HWLOC_MEMBIND_STRICT this is a preference.
  saved->changed =
      hwloc_set_membind(topology, node.get(), HWLOC_MEMBIND_BIND, SavedPolicy::flags) == 0;
  return saved;
}

}  // namespace shoal::topology
