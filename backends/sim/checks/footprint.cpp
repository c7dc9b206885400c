#include "sim/checks/footprint.hpp"

#include <algorithm>

namespace shoal::sim {
namespace {

void visit_touches(const ops::Access& access, Coverage coverage,
                   detail::FunctionRef<const Touch&> visit) {
  const auto& [size, rows, cols, layout, structure] = access.area;
  const ops::Items& items = access.items;
  const Pattern pattern(rows, cols, layout, size, structure);
  if (pattern.empty()) {
    return;
  }
  const ops::Scalars* const scalars = access.unless_zero;
  const bool indirect = scalars != nullptr && scalars->source == ops::Scalars::Source::indirect;
  const auto visit_from = [&](Index i, Index count) {
    visit({.role = access.role,
           .pattern = pattern,
           .first = to_address(items.addresses[i]),
           .stride = items.addresses.stride,
           .count = count,
           .reads = ops::is_read(access.use),
           .writes = ops::is_written(access.use),
           .in_place = access.in_place,
           .unless_zero = indirect ? IndirectScalar{scalars->indirect[i], scalars->indirect_type}
                                   : IndirectScalar{},
           .item = items.numbers != nullptr ? std::optional(items.number(i)) : std::nullopt});
  };

  constexpr Index many = Index{1} << 16;
  if (coverage == Coverage::outline && items.count > many && !items.addresses.is_listed()) {
    visit_from(items.first, items.addresses.evenly_spaced(items.first, items.end()));
    for (Index rest = items.count - 1, i = 1; items.addresses.is_nested() && i <= rest;
         i += std::clamp<Index>(rest - i, 1, i)) {
      visit_from(items.first + i, 1);
    }
    return;
  }
  const bool singly = !items.keep_their_order() || (indirect && !scalars->same_for_all());
  for (Index i = items.first, count = 0; i < items.end(); i += count) {
    count = singly ? 1 : items.addresses.evenly_spaced(i, items.end());
    visit_from(i, count);
  }
}

}  // namespace

void Touch::list(Ranges& ranges) const {
  if (pattern.is_dense() &&
      (count == 1 || detail::magnitude(stride) == detail::magnitude(pattern.hull().size()))) {
    append(ranges, hull());
    return;
  }
  for (Index i = 0; i < (stride == 0 ? 1 : count); ++i) {
    for (const Range range : pattern.ranges()) {
      append(ranges, range.moved(address(i)));
    }
  }
}

void for_each_touch(const ops::Operation& operation, Coverage coverage,
                    detail::FunctionRef<const Touch&> visit) {
  operation.for_each_access(
      [&](const ops::Access& access) { visit_touches(access, coverage, visit); });
}

}  // namespace shoal::sim
