#include "bindings.hpp"
#include "errors.hpp"
#include "gil.hpp"
#include "queues/shared_queue.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace shoal::python {
namespace {

using WithoutGil = nb::call_guard<Unlocked>;

nb::dict info_of(const Device& device) {
  const DeviceInfo& info = device.info();
  const auto& capability = info.compute_capability;
  nb::dict fields;
  fields["name"] = info.name;
  fields["architecture"] = info.architecture;
  fields["compute_capability"] =
      capability ? std::optional(std::pair(capability->major, capability->minor)) : std::nullopt;
  fields["multiprocessors"] = info.multiprocessors;
  fields["warp_size"] = info.warp_size;
  fields["warps_per_multiprocessor"] = info.warps_per_multiprocessor;
  fields["max_threads_per_block"] = info.max_threads_per_block;
  fields["shared_memory_per_block"] = info.shared_memory_per_block;
  fields["matrix_units"] = info.matrix_units;
  fields["allocation_granularity"] = info.allocation_granularity;
  fields["pci_bus_id"] = info.pci_bus_id;
  fields["driver"] = info.driver;
  fields["kernels"] = info.kernels;
  fields["threads"] = info.threads;
  return fields;
}

nb::dict memory_of(const Device& device) {
  const MemoryInfo memory = device.memory();
  const PoolStats pool = device.pool().stats();
  nb::dict fields;
  fields["free"] = memory.free;
  fields["total"] = memory.total;
  fields["in_use"] = pool.in_use;
  fields["reserved"] = pool.reserved;
  return fields;
}

nb::dict absent_backends() {
  nb::dict reasons;
  for (const BackendStatus& backend : backends()) {
    if (!backend.usable) {
      reasons[to_string(backend.type).c_str()] = backend.reason;
    }
  }
  return reasons;
}

}  // namespace

Device device_of(nb::handle object) {
  if (nb::isinstance<Device>(object)) {
    return nb::cast<Device>(object);
  }
  std::string name;
  if (!object.is_none() && !nb::try_cast(object, name)) {
    throw nb::type_error(
        fmt::format("device is of type {}, but must be a shoal.Device or a name such as 'cuda:0'",
                    nb::inst_name(object).c_str())
            .c_str());
  }
  const bool named = !object.is_none();
  const Unlocked unlocked;
  return named ? Device::open(name) : Device::best();
}

void bind_devices(nb::module_& module) {
  const auto name_of = [](const Device& device) { return to_string(device.id()); };
  nb::class_<Device>(module, "Device", nb::is_final(),
                     "A handle to a device. Any thread may use it.")
      .def(
          "__init__", [](Device* self, const nb::str& name) { new (self) Device(device_of(name)); },
          nb::arg("name"), "Opens the device with a name such as 'cpu', 'sim:1' or 'cuda:0'.")
      .def_static(
          "best", &Device::best, WithoutGil(),
          "The device that SHOAL_DEVICE names, else the strongest usable GPU, else the CPU.")
      .def_static("host", &Device::host, "The CPU.")
      .def_prop_ro(
          "type", [](const Device& device) { return to_string(device.id().type); },
          "Its backend, such as 'cuda'.")
      .def_prop_ro(
          "index", [](const Device& device) { return device.id().index; },
          "Its position among that backend's devices.")
      .def_prop_ro("description", &Device::description, "One line for people.")
      .def("info", info_of, "Its properties. What it cannot report is None.")
      .def("memory", memory_of,
           "Its 'free' and 'total' bytes, and those that Shoal's pool has 'in_use' and 'reserved'.")
      .def(
          "trim",
          [](const Device& device) {
            SharedQueue::close_abandoned();
            const Unlocked unlocked;
            device.pool().trim();
            device.pool(MemoryKind::pinned).trim();
          },
          "Gives back the memory that Shoal keeps for later results.")
      .def(
          "__eq__", [](const Device& self, const Device& other) { return self == other; },
          nb::is_operator())
      .def("__hash__", [](const Device& device) { return std::hash<DeviceId>{}(device.id()); })
      .def("__str__", name_of)
      .def("__repr__",
           [=](const Device& device) { return fmt::format("shoal.Device('{}')", name_of(device)); })
      .def("__reduce__", [=](const Device& device) {
        return nb::make_tuple(nb::type<Device>(), nb::make_tuple(name_of(device)));
      });

  module.def("devices", &Device::all, WithoutGil(),
             "Every usable device. 'sim' is left out unless SHOAL_DEVICE names it.");
  module.def("absent_backends", absent_backends,
             "For each backend that cannot be used here: why, and what to do about it.");
}

}  // namespace shoal::python
