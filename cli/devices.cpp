#include "devices.hpp"

#include <shoal/error.hpp>
#include <shoal/version.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <iostream>
#include <optional>
#include <span>

namespace shoal::cli {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

/// A property: its key in JSON, which is also its heading in the table, and how to read it.
struct Property {
  const char* key;
  Json (*read)(const Device&);
};

template <auto Member>
Json info(const Device& device) {
  return or_null(std::optional{device.info().*Member});
}

template <Precision Format>
Json support(const Device& device) {
  return std::array{"none", "runs", "accelerated"}.at(
      static_cast<std::size_t>(device.support(Format)));
}

Json capability(const Device& device) {
  const auto& version = device.info().compute_capability;
  return version ? Json::array({version->major, version->minor}) : Json();
}

Json capability_number(const Device& device) {
  const auto& version = device.info().compute_capability;
  return version ? Json(version->number()) : Json();
}

Json cpus(const Device& device) {
  return device.locality().cpus.empty() ? Json() : Json(device.locality().cpus);
}

constexpr const char* untested = "untested on hardware";

Json note(const Device& device) {
  return backends().at(static_cast<std::size_t>(device.id().type)).untested_on_hardware ? untested
                                                                                        : "";
}

/// Those of the table, and then those that only --verbose and --json show.
constexpr std::size_t brief = 6;
constexpr std::array properties{
    Property{"id", [](const Device& device) { return Json(to_string(device.id())); }},
    Property{"name", info<&DeviceInfo::name>},
    Property{"architecture", info<&DeviceInfo::architecture>},
    Property{"kernels", info<&DeviceInfo::kernels>},
    Property{"threads", info<&DeviceInfo::threads>},
    Property{"note", note},
    Property{"driver", info<&DeviceInfo::driver>},
    Property{"compute_capability", capability},
    Property{"compute_capability_number", capability_number},
    Property{"multiprocessors", info<&DeviceInfo::multiprocessors>},
    Property{"warp_size", info<&DeviceInfo::warp_size>},
    Property{"warps_per_multiprocessor", info<&DeviceInfo::warps_per_multiprocessor>},
    Property{"total_warps",
             [](const Device& device) { return or_null(device.info().total_warps()); }},
    Property{"max_threads_per_block", info<&DeviceInfo::max_threads_per_block>},
    Property{"shared_memory_per_block", info<&DeviceInfo::shared_memory_per_block>},
    Property{"matrix_units", info<&DeviceInfo::matrix_units>},
    Property{"allocation_granularity", info<&DeviceInfo::allocation_granularity>},
    Property{"pci_bus_id", info<&DeviceInfo::pci_bus_id>},
    Property{"free_memory", [](const Device& device) { return or_null(device.memory().free); }},
    Property{"total_memory", [](const Device& device) { return or_null(device.memory().total); }},
    Property{"numa_node",
             [](const Device& device) { return or_null(device.locality().numa_node); }},
    Property{"cpus", cpus},
    Property{"fp64", support<Precision::fp64>},
    Property{"fp32", support<Precision::fp32>},
    Property{"fp16", support<Precision::fp16>},
    Property{"bf16", support<Precision::bf16>},
    Property{"fp8", support<Precision::fp8>},
    Property{"int8", support<Precision::int8>},
};

std::string to_text(const Json& value) {
  if (value.is_null()) {
    return "-";
  }
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// What `Device::best()` gives, or why it gives nothing.
struct Choice {
  std::optional<std::string> id;
  std::optional<std::string> error;
};

/// That `SHOAL_DEVICE` names a missing device is a reason to run this command, not for it to fail.
Choice default_device() {
  try {
    return {to_string(Device::best().id()), std::nullopt};
  } catch (const Unavailable& error) {
    return {std::nullopt, error.what()};
  }
}

void print_as_json(const std::vector<Device>& devices, const Choice& choice) {
  Json document{{"version", version()},
                {"default", or_null(choice.id)},
                {"default_error", or_null(choice.error)},
                {"devices", Json::array()},
                {"backends", describe_backends()}};
  for (const Device& device : devices) {
    document["devices"].push_back(describe(device));
  }
  print_json(document);
}

void print_device_table(const std::vector<Device>& devices) {
  std::vector<Column> columns;
  std::vector<Row> rows(devices.size());
  for (const Property& property : std::span{properties}.first(brief)) {
    columns.push_back({property.key});
    for (std::size_t i = 0; i < devices.size(); ++i) {
      rows[i].push_back(to_text(property.read(devices[i])));
    }
  }
  print_table(columns, rows);
}

void print_in_full(const std::vector<Device>& devices) {
  for (const Device& device : devices) {
    std::vector<Row> rows;
    for (const Property& property : std::span{properties}.subspan(1)) {
      const Json value = property.read(device);
      rows.push_back({property.key, value.is_null() ? "unknown" : to_text(value)});
    }
    const std::string id = to_string(device.id());
    std::cout << (&device == devices.data() ? "" : "\n");
    print_table({{"device"}, {id}}, rows);
  }
}

/// Accounts for every backend that has no row in the table of devices.
void print_other_backends(const std::vector<Device>& devices) {
  std::vector<Row> rows;
  for (const BackendStatus& backend : backends()) {
    const std::string name = to_string(backend.type);
    const auto is_its_own = [&](const Device& device) { return device.id().type == backend.type; };
    if (!backend.usable) {
      rows.push_back(
          {name, "absent: " + backend.reason +
                     (backend.untested_on_hardware ? std::string(" [") + untested + ']' : "")});
    } else if (std::ranges::none_of(devices, is_its_own)) {
      rows.push_back({name, "usable, but only when asked for: set SHOAL_DEVICE=" + name});
    }
  }
  if (!rows.empty()) {
    std::cout << '\n';
    print_table({{"backend"}, {"status"}}, rows);
  }
}

}  // namespace

Json describe(const Device& device) {
  Json description;
  for (const Property& property : properties) {
    try {
      description[property.key] = property.read(device);
    } catch (const Error&) {  // a device that is lost still has to be reported
      description[property.key] = nullptr;
    }
  }
  return description;
}

Json describe_backends() {
  Json all = Json::array();
  for (const BackendStatus& backend : backends()) {
    all.push_back({{"name", to_string(backend.type)},
                   {"usable", backend.usable},
                   {"devices", backend.devices},
                   {"reason", backend.usable ? Json() : Json(backend.reason)},
                   {"untested_on_hardware", backend.untested_on_hardware}});
  }
  return all;
}

void run_devices(bool json, bool verbose) {
  const std::vector<Device> devices = Device::all();
  const Choice choice = default_device();
  if (json) {
    print_as_json(devices, choice);
    return;
  }
  verbose ? print_in_full(devices) : print_device_table(devices);
  std::cout << "\ndefault: " << (choice.id ? *choice.id : "none, as " + *choice.error) << '\n';
  print_other_backends(devices);
}

}  // namespace shoal::cli
