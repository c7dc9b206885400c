#include "ops/lowering/lists.hpp"

#include "device/monitor.hpp"
#include "support/format.hpp"

#include <shoal/device.hpp>
#include <shoal/error.hpp>

#include <numeric>
#include <optional>

namespace shoal::ops {
namespace {

// The one stride that spaces all of an operand's items, if there is one.
std::optional<Index> even_stride(const Operand& operand) {
  if (operand.form != Form::strided) {
    return operand.form == Form::lone ? std::optional<Index>(0) : std::nullopt;
  }
  Index stride = 0;
  Index count = 1;
  for (const Repeat& level : repeats(operand)) {
    if (count == 1) {
      stride = level.stride;
    } else if (level.count > 1 && level.stride != detail::wrapping_product(stride, count)) {
      return std::nullopt;
    }
    count *= level.count;
  }
  return stride;
}

}  // namespace

Grouping group_by(std::span<const Index> keys, std::size_t groups) {
  Grouping grouping{{}, std::vector<Index>(groups + 2)};
  auto& [order, starts] = grouping;
  for (const Index key : keys) {
    if (key != dropped) {
      ++starts[key + 2];
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  order = list_of<Index>(starts.back());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] != dropped) {
      order[starts[keys[i] + 1]++] = static_cast<Index>(i);
    }
  }
  starts.pop_back();
  return grouping;
}

void refuse_absurd_count(const Operand& operand, Index count) {
  constexpr Index cheap_to_list = Index{1} << 16;
  if (count <= cheap_to_list || operand.form != Form::strided || operand.first.rows <= 0 ||
      operand.first.cols <= 0 || backend::Monitor::installed() == nullptr) {
    return;
  }
  const auto owner = owner_of(operand.first.data);
  if (owner && owner->device.id().type == DeviceType::sim &&
      !owner_of(item_address(operand, count - 1))) {
    throw Hazard(formatted(
        "sim: out of bounds: a nested batch runs past its buffer, and the last of its {} items is "
        "in none\n  fix     check the strides and counts against the buffer's size",
        count));
  }
}

bool lower_addresses(const Operand& operand, Index count, Index offset, Addresses& addresses) {
  if (const auto stride = even_stride(operand)) {
    addresses.base = moved(operand, operand.first.data, offset);
    addresses.stride = detail::wrapping_product(*stride, math::size_of(operand.type));
    return operand.first.data == nullptr;
  }
  refuse_absurd_count(operand, count);
  bool any_null = false;
  addresses.list = list_of<void*>(count);
  const Index bytes = offset * math::size_of(operand.type);
  const auto fill = [&, list = addresses.list.data()](const auto& address_of_item) {
    for (Index i = 0; i < count; ++i) {
      const void* address = address_of_item(i);
      any_null |= address == nullptr;
      list[i] = displaced(address, bytes);
    }
  };
  if (operand.form == Form::gathered) {
    fill([entries = operand.entries](Index i) { return read_entry<const void*>(entries, i); });
  } else {
    fill([&](Index i) { return item_address(operand, i); });
  }
  return any_null;
}

void lower_scalars(const Values* values, Index count, std::span<const Index> order,
                   Scalars& scalars) {
  if (values == nullptr) {
    return;
  }
  if (values->indirect) {
    scalars.source = Scalars::Source::indirect;
    scalars.indirect_type = values->type;
    scalars.indirect.base = displaced(values->data, 0);
    if (values->per_item) {
      scalars.indirect.stride = math::size_of(values->type);
      scalars.indirect.list.reserve(order.size());
      for (const Index item : order) {
        scalars.indirect.list.push_back(displaced(scalar_address(*values, item), 0));
      }
    }
  } else if (values->per_item) {
    scalars.source = Scalars::Source::listed;
    scalars.list = list_of<math::Number>(count);
    for (Index i = 0; i < count; ++i) {
      scalars.list[i] = scalar(*values, order.empty() ? i : order[i]);
    }
  } else {
    scalars.constant = scalar(*values, 0);
  }
}

}  // namespace shoal::ops
