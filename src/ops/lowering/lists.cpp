#include "ops/lowering/lists.hpp"

namespace shoal::ops {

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

[[gnu::flatten]] bool lower_addresses(const Operand& operand, Index offset, Addresses& addresses) {
  const Index size = element_size(operand);
  if (operand.form != Form::gathered) {
    addresses.space(displaced(operand.first.data, offset * size), repeats(operand), size);
    return operand.first.data == nullptr;
  }
  const auto* const entries = static_cast<void* const*>(operand.entries);
  addresses.list = room_for<void*>(operand.size);
  addresses.list.assign(entries, entries + operand.size);  // which is a memmove
  // Only for 0 does this have its highest bit set, and unlike a comparison it is vectorised.
  std::uintptr_t nulls = 0;
  for (void* const address : addresses.list) {
    nulls |= (address_of(address) - 1) & ~address_of(address);
  }
  if (offset != 0) {
    addresses.displace(offset * size);
  }
  return static_cast<std::intptr_t>(nulls) < 0;
}

void lower_span(const Values* span, Index stride, std::span<const Index> order,
                Addresses& addresses) {
  if (span == nullptr) {
    return;
  }
  addresses.base = displaced(span->data, 0);
  addresses.stride = stride;
  if (stride != 0 && !order.empty()) {
    addresses.list = list_of<void*>(order.size());
    std::ranges::transform(order, addresses.list.begin(),
                           [&](Index i) { return displaced(span->data, i * stride); });
  }
}

void lower_scalars(const Values* values, Index count, std::span<const Index> order,
                   Scalars& scalars) {
  if (values == nullptr) {
    return;
  }
  if (values->indirect) {
    scalars.source = Scalars::Source::indirect;
    scalars.indirect_type = values->type;
    lower_span(values, values->per_item ? math::size_of(values->type) : 0, order, scalars.indirect);
  } else if (values->per_item) {
    scalars.source = Scalars::Source::listed;
    auto list = list_of<math::Number>(count);
    for (Index i = 0; i < count; ++i) {
      list[i] = scalar(*values, order.empty() ? i : order[i]);
    }
    scalars.list = std::move(list);
  } else {
    scalars.constant = scalar(*values, 0);
  }
}

}  // namespace shoal::ops
