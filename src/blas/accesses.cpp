#include "blas/accesses.hpp"

#include <utility>

namespace shoal::blas {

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

void Accesses::survey(Access& list) {
  const void* const entries = list.operand->entries;
  const Index count = list.count;
  Bytes hull;
  std::uintptr_t previous = 0;
  bool ascends = true;
  if (list.operand->form == Form::gathered) {
    for (Index i = 0; i < count; ++i) {
      const std::uintptr_t start = address_of(read_entry<const void*>(entries, i));
      ascends &= std::exchange(previous, start) < start;
      hull.include({start, start});
    }
    View shape = list.operand->first;
    shape.data = nullptr;
    const Bytes around = hull_of(shape, list.size);
    hull = {hull.begin + around.begin, hull.end + around.end};
  } else {
    for (Index i = 0; i < count; ++i) {
      if (const auto view = read_entry<View>(entries, i); !is_empty(view)) {
        ascends &= std::exchange(previous, address_of(view.data)) < address_of(view.data);
        hull.include(hull_of(view, list.size));
      }
    }
  }
  // An item that is not used may be null, and with a negative stride its hull then wraps round.
  list.hull = hull.begin > hull.end && hull.end > 0 ? Bytes{0, hull.end} : hull;
  list.may_repeat = !ascends;
}

}  // namespace shoal::blas
