#pragma once

#include <shoal/detail/convert.hpp>
#include <shoal/error.hpp>
#include <shoal/index.hpp>
#include <shoal/memory_kind.hpp>

#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace shoal::detail {

template <class R>
using RangeValue = std::remove_cv_t<std::ranges::range_value_t<std::remove_reference_t<R>>>;

template <class R>
concept Contiguous = std::ranges::contiguous_range<R> && std::ranges::sized_range<R>;

/// A `Buffer` is a range too, but the host may not read every kind.
template <class R>
void check_on_host([[maybe_unused]] const R& range) {
  if constexpr (requires { range.kind() == MemoryKind::device; }) {
    if (range.kind() == MemoryKind::device) {
      throw InvalidArgument(
          "a Buffer of device memory stands where the host reads a range; for alpha or beta, pass "
          "indirect(buffer)");
    }
  }
}

/// A host array that is borrowed or owned.
struct HeldRange {
  const void* data = nullptr;
  Index size = 0;
  std::shared_ptr<const void> owner;
};

template <class R>
HeldRange borrow(R& range) noexcept {
  return {std::ranges::data(range), static_cast<Index>(std::ranges::size(range)), nullptr};
}

/// Borrows a contiguous lvalue and takes over a contiguous rvalue.
template <Contiguous R>
HeldRange hold(R&& range) {
  if constexpr (std::ranges::borrowed_range<R>) {
    return borrow(range);
  } else {
    auto owner = std::make_shared<std::remove_cvref_t<R>>(std::forward<R>(range));
    HeldRange held = borrow(*owner);
    held.owner = std::move(owner);
    return held;
  }
}

/// An owned array of the range's values, each converted to `T`.
template <class T, class R>
HeldRange hold_converted(R& range) {
  std::vector<T> values;
  if constexpr (std::ranges::sized_range<R&>) {
    values.reserve(static_cast<std::size_t>(std::ranges::size(range)));
  }
  for (auto&& value : range) {
    values.push_back(Convert<T>::from(value));  // NOLINT(*-inefficient-vector-operation)
  }
  return hold(std::move(values));
}

/// The range as an array of `T`, for the length of one call.
template <class T, class R>
HeldRange borrow_as(R& range) {
  check_on_host(range);
  if constexpr (Contiguous<R&> && std::is_same_v<RangeValue<R>, T>) {
    return borrow(range);
  } else {
    return hold_converted<T>(range);
  }
}

}  // namespace shoal::detail
