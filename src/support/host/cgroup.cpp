#include "support/host/cgroup.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

namespace shoal::cgroup {
namespace {

// The folders whose limits bind this process, each with a final slash. Inside a container the mount
// starts below the group's full path, so folders that do not exist are expected.
std::vector<std::string> groups(const std::string& root, std::string_view controller) {
  std::vector<std::string> folders;
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    // id:controllers:path, where v2 lists no controllers
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) {
      continue;
    }
    const std::string controllers = line.substr(first + 1, second - first - 1);
    const auto names = split(controllers, ',');
    if (!controllers.empty() && std::ranges::find(names, controller) == names.end()) {
      continue;
    }
    std::string folder = root + "/sys/fs/cgroup/";
    if (!controllers.empty()) {
      folder.append(controller) += '/';
    }
    folders.push_back(folder);
    for (const std::string_view part : split(std::string_view(line).substr(second + 1), '/')) {
      if (!part.empty()) {
        folders.push_back(folder.append(part) += '/');
      }
    }
  }
  return folders;
}

// The number in word `index` of a file; nothing for "max", or if there is no such file.
std::optional<std::int64_t> number(const std::string& file, int index = 0) {
  std::ifstream in(file);
  std::string word;
  for (int i = 0; i <= index; ++i) {
    if (!(in >> word)) {
      return std::nullopt;
    }
  }
  return parse_integer(word);
}

}  // namespace

std::optional<int> cpu_limit(const std::string& root) {
  std::optional<int> limit;
  for (const std::string& folder : groups(root, "cpu")) {
    auto quota = number(folder + "cpu.max", 0);
    auto period = number(folder + "cpu.max", 1);
    if (!period) {
      quota = number(folder + "cpu.cfs_quota_us");
      period = number(folder + "cpu.cfs_period_us");
    }
    if (quota && period && *quota > 0 && *period > 0) {
      const std::int64_t cpus = (*quota - 1) / *period + 1;
      limit = static_cast<int>(std::min<std::int64_t>(cpus, limit.value_or(INT_MAX)));
    }
  }
  return limit;
}

std::optional<Memory> memory(const std::string& root) {
  std::optional<Memory> tightest;
  for (const std::string& folder : groups(root, "memory")) {
    const bool v2 = number(folder + "memory.max").has_value();
    const auto limit = number(folder + (v2 ? "memory.max" : "memory.limit_in_bytes"));
    if (!limit) {
      continue;
    }
    // The kernel drops inactive file pages before it fails an allocation.
    const auto used = number(folder + (v2 ? "memory.current" : "memory.usage_in_bytes"));
    const auto droppable =
        keyed_number(folder + "memory.stat", v2 ? "inactive_file" : "total_inactive_file");
    Memory group{*limit, std::nullopt};
    if (used) {
      group.free = std::clamp<std::int64_t>(*limit - *used + std::min(*used, droppable.value_or(0)),
                                            0, *limit);
    }
    tightest = !tightest
                   ? group
                   : Memory{std::min(tightest->limit, group.limit),
                            tightest->free && group.free ? std::min(tightest->free, group.free)
                                                         : std::nullopt};
  }
  return tightest;
}

}  // namespace shoal::cgroup
