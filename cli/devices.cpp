#include "devices.hpp"

#include <shoal/error.hpp>
#include <shoal/version.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <iostream>
#include <optional>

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

constexpr std::array properties{
    Property{"id", [](const Device& device) { return Json(to_string(device.id())); }},
    Property{"name", [](const Device& device) { return Json(device.info().name); }},
    Property{"architecture",
             [](const Device& device) { return or_null(device.info().architecture); }},
    Property{"kernels", [](const Device& device) { return Json(device.info().kernels); }},
    Property{"threads", [](const Device& device) { return or_null(device.info().threads); }},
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
                {"backends", Json::array()}};
  for (const Device& device : devices) {
    document["devices"].push_back(describe(device));
  }
  for (const BackendStatus& backend : backends()) {
    document["backends"].push_back({{"name", to_string(backend.type)},
                                    {"usable", backend.usable},
                                    {"devices", backend.devices},
                                    {"reason", backend.usable ? Json() : Json(backend.reason)}});
  }
  print_json(document);
}

void print_device_table(const std::vector<Device>& devices) {
  std::vector<Column> columns;
  std::vector<Row> rows(devices.size());
  for (const Property& property : properties) {
    columns.push_back({property.key});
    for (std::size_t i = 0; i < devices.size(); ++i) {
      rows[i].push_back(to_text(property.read(devices[i])));
    }
  }
  print_table(columns, rows);
}

/// Accounts for every backend that has no row in the table of devices.
void print_other_backends(const std::vector<Device>& devices) {
  std::vector<Row> rows;
  for (const BackendStatus& backend : backends()) {
    const std::string name = to_string(backend.type);
    const auto is_its_own = [&](const Device& device) { return device.id().type == backend.type; };
    if (!backend.usable) {
      rows.push_back({name, "absent: " + backend.reason});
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
    description[property.key] = property.read(device);
  }
  return description;
}

void run_devices(bool json) {
  const std::vector<Device> devices = Device::all();
  const Choice choice = default_device();
  if (json) {
    print_as_json(devices, choice);
    return;
  }
  print_device_table(devices);
  std::cout << "\ndefault: " << (choice.id ? *choice.id : "none, as " + *choice.error) << '\n';
  print_other_backends(devices);
}

}  // namespace shoal::cli
