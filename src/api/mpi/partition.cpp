#include <shoal/partition.hpp>

#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

namespace shoal {
namespace {

using Parts = std::vector<std::vector<Index>>;

/// The same numbers over the largest, so that no sum overflows.
std::vector<double> normalised(std::span<const double> numbers, const char* what) {
  double largest = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (!std::isfinite(numbers[i]) || numbers[i] < 0) {
      throw InvalidArgument(formatted("Partition: {} {} is {}, but must be finite and not negative",
                                      what, i, numbers[i]));
    }
    largest = std::max(largest, numbers[i]);
  }
  std::vector<double> scaled(numbers.begin(), numbers.end());
  for (double& number : scaled) {
    number = largest > 0 ? number / largest : 0;
  }
  return scaled;
}

std::vector<double> equal_speeds(Index parts) {
  if (parts < 1 || parts > INT32_MAX) {
    throw InvalidArgument(
        formatted("Partition: the number of parts is {}, but must be from 1 to 2^31 - 1", parts));
  }
  std::vector<double> speeds(parts, 1);
  return speeds;
}

std::vector<double> speeds_of(std::span<const Device> devices) {
  std::vector<double> speeds;
  for (const Device& device : devices) {
    if (device.id().type != devices.front().id().type) {
      throw InvalidArgument(
          formatted("Partition: {} and {} cannot be compared; pass speeds that you have measured",
                    to_string(devices.front().id()), to_string(device.id())));
    }
    speeds.push_back(device.info().multiprocessors.value_or(1));
  }
  return speeds;
}

// The dearest item first, each to the part that would end it soonest. Among parts of one speed that
// is the one with the least load, and then the fewest items. Items of one cost are
// most likely of one shape, for which a call pays once, so they stay together up to a quarter of a
// share.
Parts balanced(const std::vector<double>& costs, const std::vector<double>& speeds) {
  std::vector<Index> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index item) { return std::pair{-costs[item], item}; });
  std::map<double, std::set<std::tuple<double, std::size_t, Index>>> loads_by_speed;
  for (Index part = 0; part < std::ssize(speeds); ++part) {
    if (speeds[part] > 0) {
      loads_by_speed[speeds[part]].emplace(0, 0, part);
    }
  }
  Parts parts(speeds.size());
  const double perfect = std::accumulate(costs.begin(), costs.end(), 0.0) /
                         std::accumulate(speeds.begin(), speeds.end(), 0.0);
  for (auto next = order.begin(); next != order.end();) {
    const double cost = costs[*next];
    auto& loads = std::ranges::min_element(loads_by_speed, {}, [&](const auto& group) {
                    return (std::get<0>(*group.second.begin()) + cost) / group.first;
                  })->second;
    auto least = loads.extract(loads.begin());
    auto& [load, count, part] = least.value();
    const double share = perfect * speeds[part];
    const double most = std::min(share, load + share / 4);
    do {
      load += cost;
      ++count;
      parts[part].push_back(*next++);
    } while (next != order.end() && costs[*next] == cost && cost > 0 && load + cost <= most);
    loads.insert(std::move(least));
  }
  for (std::vector<Index>& part : parts) {
    std::ranges::sort(part);
  }
  return parts;
}

// The least time in which the parts, each taking all that it can, get through the items.
Parts contiguous(const std::vector<double>& costs, const std::vector<double>& speeds) {
  std::vector<double> before(costs.size() + 1);
  std::partial_sum(costs.begin(), costs.end(), before.begin() + 1);
  const auto ends_within = [&](double time) {
    std::vector<Index> ends;
    Index end = 0;
    for (const double speed : speeds) {
      end = speed > 0
                ? std::ranges::upper_bound(before, before[end] + time * speed) - before.begin() - 1
                : end;
      ends.push_back(end);
    }
    return ends;
  };
  double low = 0;
  double high = 2 * before.back();  // the fastest has speed 1
  for (int step = 0; step < 64; ++step) {
    const double middle = (low + high) / 2;
    (ends_within(middle).back() == std::ssize(costs) ? high : low) = middle;
  }
  Parts parts;
  for (Index first = 0; const Index end : ends_within(high)) {
    std::vector<Index>& part = parts.emplace_back(end - first);
    std::iota(part.begin(), part.end(), std::exchange(first, end));
  }
  return parts;
}

}  // namespace

double item_cost(AnyIndex rows, AnyIndex cols, AnyIndex depth) {
  if (std::min<Index>({rows, cols, depth}) < 0) {
    throw InvalidArgument(
        formatted("item_cost: the sizes are {}, {} and {}, but none may be negative", Index{rows},
                  Index{cols}, Index{depth}));
  }
  const auto m = static_cast<double>(rows);
  const auto n = static_cast<double>(cols);
  const auto k = static_cast<double>(depth);
  return m * n * k + 4 * (m * n + (m + n) * k) + 500;
}

Partition::Partition(std::span<const double> costs, AnyIndex parts, Split split)
    : Partition(costs, equal_speeds(parts), split) {}

Partition::Partition(std::span<const double> costs, std::span<const Device> devices, Split split)
    : Partition(costs, speeds_of(devices), split) {}

Partition::Partition(std::span<const double> costs, std::span<const double> speeds, Split split)
    : count_(std::ssize(costs)) {
  const std::vector<double> work = normalised(costs, "cost");
  const std::vector<double> rates = normalised(speeds, "speed");
  const double all_rates = std::accumulate(rates.begin(), rates.end(), 0.0);
  if (all_rates == 0) {
    throw InvalidArgument(
        formatted("Partition: none of the {} parts has a speed above 0", speeds.size()));
  }
  items_ = split == Split::contiguous ? contiguous(work, rates) : balanced(work, rates);
  const double perfect = std::accumulate(work.begin(), work.end(), 0.0) / all_rates;
  for (std::size_t part = 0; part < items_.size(); ++part) {
    double load = 0;
    for (const Index item : items_[part]) {
      load += work[item];
    }
    imbalance_ = load > 0 ? std::max(imbalance_, load / rates[part] / perfect) : imbalance_;
  }
}

std::span<const Index> Partition::items(AnyIndex part) const {
  if (part < 0 || part >= size()) {
    throw InvalidArgument(
        formatted("Partition: there is no part {}, of {} numbered from 0", Index{part}, size()));
  }
  return items_[part];
}

void Partition::require_length(Index length) const {
  if (length != count_) {
    throw InvalidArgument(
        formatted("Partition: the range has {} elements, but there are {} items", length, count_));
  }
}

}  // namespace shoal
