#include <shoal/device_id.hpp>

#include "runtime/devices/registry.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <limits>
#include <ostream>

namespace shoal {

std::string to_string(DeviceType type) {
  switch (type) {
    case DeviceType::cpu: return "cpu";
    case DeviceType::reference: return "reference";
    case DeviceType::sim: return "sim";
    case DeviceType::cuda: return "cuda";
    case DeviceType::hip: return "hip";
    case DeviceType::sycl: return "sycl";
    case DeviceType::metal: return "metal";
  }
  return formatted("DeviceType({})", static_cast<int>(type));
}

std::string to_string(DeviceId id) { return formatted("{}:{}", to_string(id.type), id.index); }

std::ostream& operator<<(std::ostream& out, DeviceType type) { return out << to_string(type); }
std::ostream& operator<<(std::ostream& out, DeviceId id) { return out << to_string(id); }

DeviceId DeviceId::parse(std::string_view name) {
  const std::size_t colon = name.find(':');
  const std::string backend = lower_case(name.substr(0, colon));
  const std::string_view digits = colon == std::string_view::npos ? "0" : name.substr(colon + 1);
  if (!digits.empty() && std::ranges::all_of(digits, [](char c) { return c >= '0' && c <= '9'; })) {
    for (const DeviceType candidate : runtime::device_types) {
      if (to_string(candidate) == (backend == "rocm" ? "hip" : backend)) {
        return {candidate, parse_integer(digits).value_or(std::numeric_limits<Index>::max())};
      }
    }
  }
  throw InvalidArgument(formatted(
      "\"{}\" is not a device name: use cpu, reference, sim, cuda, hip (or rocm), sycl or metal, "
      "alone or with an index of 0 or more, as in cuda:1",
      name));
}

}  // namespace shoal
