#include "sim/settings.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <set>

namespace shoal::sim {
namespace {

constexpr Index endless = std::numeric_limits<Index>::max();

// Each of these takes a value in lower case, and returns whether it was a legal one.

template <class T>
bool read_number(std::string_view text, Index least, Index most, T& value) {
  const auto number = parse_integer(text);
  const bool legal = number && *number >= least && *number <= most;
  value = legal ? static_cast<T>(*number) : value;
  return legal;
}

bool read_switch(std::string_view text, bool& value) {
  value = text == "on" || text == "1";
  return value || text == "off" || text == "0";
}

bool read_memory(std::string_view text, Settings& settings) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::string_view unit = trimmed(text.substr(digits));
  Index scale = 1;
  if (const auto power = std::string_view("kmgt").find(unit.substr(0, 1));
      !unit.empty() && power != std::string_view::npos) {
    scale <<= 10 * (power + 1);
    unit.remove_prefix(unit.substr(1) == "ib" ? 2 : 1);
  }
  const bool legal =
      (unit.empty() || unit == "b") &&
      read_number(text.substr(0, digits), 1, (Index{1} << 40) / scale, settings.memory);
  settings.memory *= legal ? scale : 1;
  return legal;
}

bool read_capability(std::string_view text, Settings& settings) {
  const auto parts = split(text, '.');
  ComputeCapability& capability = settings.capability.emplace();
  return parts.size() == 2 && read_number(parts[0], 1, 99, capability.major) &&
         read_number(parts[1], 0, 9, capability.minor);
}

bool read_pci(std::string_view text, Settings& settings) {
  const auto fits = [](char letter, char form) {
    return form == 'x' ? std::string_view("0123456789abcdef").find(letter) != std::string_view::npos
                       : letter == form;
  };
  return std::ranges::all_of(split(text, '+'), [&](std::string_view id) {
    return std::ranges::equal(settings.pci.emplace_back(trimmed(id)),
                              std::string_view("xxxx:xx:xx.x"), fits);
  });
}

struct Key {
  std::string_view name;
  const char* accepts;
  bool (*read)(std::string_view, Settings&);
};

template <bool Settings::* Member>
constexpr Key switch_key(std::string_view name) {
  return {name, "on or off",
          [](std::string_view text, Settings& out) { return read_switch(text, out.*Member); }};
}

template <Index Settings::* Member, Index Least>
constexpr Key number_key(std::string_view name) {
  return {name, Least == 0 ? "a whole number from 0" : "a whole number from 1",
          [](std::string_view text, Settings& out) {
            return read_number(text, Least, endless, out.*Member);
          }};
}

constexpr std::array keys{
    Key{"devices", "a whole number from 1 to 64",
        [](std::string_view text, Settings& out) {
          return read_number(text, 1, max_devices, out.devices);
        }},
    Key{"memory", "a whole number of bytes, or of K, M, G or T, from 1 byte to 1T", read_memory},
    switch_key<&Settings::fp64>("fp64"),
    Key{"warp", "a power of two from 1 to 128",
        [](std::string_view text, Settings& out) {
          return read_number(text, 1, 128, out.warp) &&
                 std::has_single_bit(static_cast<unsigned>(out.warp));
        }},
    Key{"capability", "a version such as 8.6", read_capability},
    Key{"pci", "bus ids such as 0000:02:00.0, with a + between two", read_pci},
    switch_key<&Settings::peer>("peer"),
    switch_key<&Settings::reports_free>("reports_free"),
    number_key<&Settings::seed, 0>("seed"),
    number_key<&Settings::fail_allocation, 1>("fail_allocation"),
    number_key<&Settings::fail_operation, 1>("fail_operation"),
    number_key<&Settings::lose_device, 1>("lose_device"),
};

[[noreturn]] void refuse_entry(std::string_view entry) {
  std::string names;
  for (const Key& key : keys) {
    names.append(names.empty() ? "" : ", ").append(key.name);
  }
  throw InvalidArgument(formatted(
      "SHOAL_SIM has \"{}\", but must be key=value pairs with commas between; the keys are {}",
      entry, names));
}

}  // namespace

Settings parse_settings(std::string_view text) {
  Settings settings;
  std::set<std::string_view> given;
  for (const std::string_view entry : split(text, ',')) {
    if (trimmed(entry).empty()) {
      continue;
    }
    const auto sides = split(entry, '=');
    const auto* key = std::ranges::find(keys, lower_case(trimmed(sides[0])), &Key::name);
    if (sides.size() != 2 || key == keys.end()) {
      refuse_entry(trimmed(entry));
    }
    if (!given.insert(key->name).second) {
      throw InvalidArgument(formatted("SHOAL_SIM has the key {} twice", key->name));
    }
    if (!key->read(lower_case(trimmed(sides[1])), settings)) {
      throw InvalidArgument(formatted("SHOAL_SIM has \"{}\", but {} must be {}", trimmed(entry),
                                      key->name, key->accepts));
    }
  }
  return settings;
}

}  // namespace shoal::sim
