#include "ops/aliasing/accesses.hpp"

namespace shoal::ops {

View Access::view(Index i) const {
  if (operand != nullptr) {
    return item_view(*operand, i);
  }
  const auto bytes = static_cast<Index>(hull.end - hull.begin);
  return {displaced(nullptr, static_cast<Index>(hull.begin)), bytes / size, 1, 1, 0};
}

Extent Accesses::item(const Access& access, Index i) const {
  Extent extent{access.view(i), access.size};
  if (is_empty(extent.view)) {
    extent.part = Part::none;
  } else if (access.operand != nullptr) {
    extent.part = part(access, i);
    const bool shared = access.is_lone() && !access.written;
    while (extent.part == Part::none && shared && parts_vary() && ++i < checker_.items()) {
      extent.part = part(access, i);
    }
  }
  return extent;
}

Extent Accesses::whole(const Access& access) const {
  Extent all = item(access, 0);
  if (!access.is_lone()) {
    all.levels = repeats(*access.operand);
    for (Index i = parts_vary() ? access.count - 1 : 0; i > 0 && all.part != Part::all; --i) {
      all.part = part(access, i) == all.part ? all.part : Part::all;
    }
  }
  return all;
}

Survey Accesses::survey(const Access& list) {
  const void* const entries = list.operand->entries;
  const Index count = list.count;
  Survey found;
  if (list.operand->form == Form::listed) {
    for (Index i = 0; i < count; ++i) {
      found.add(read_entry<View>(entries, i), list.size);
    }
    return found;
  }
  for (Index i = 0; i < count; ++i) {
    found.add({read_entry<const void*>(entries, i), 1, 1, 0, 0}, 0);
  }
  View shape = list.operand->first;
  shape.data = nullptr;
  const Bytes around = hull_of(shape, list.size);
  found.hull = {found.hull.begin + around.begin, found.hull.end + around.end};
  return found;
}

}  // namespace shoal::ops
