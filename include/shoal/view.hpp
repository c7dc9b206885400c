#pragma once

#include <shoal/batch.hpp>
#include <shoal/detail/foreign.hpp>
#include <shoal/matrix.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace shoal {
namespace detail {

template <class X>
concept EigenInMemory = requires(X& x) {
  requires std::is_pointer_v<decltype(x.data())>;
  x.rowStride();
  x.colStride();
};

/// Whether an Eigen object owns its elements, as a map or a block does not.
template <class X>
concept EigenOwner = requires(X& x) { x.conservativeResize(0, 0); };

template <class X>
concept MdspanInMemory =
    X::is_always_strided() && std::is_same_v<typename X::reference, typename X::element_type&> &&
    std::is_same_v<typename X::data_handle_type, typename X::element_type*>;

template <class X>
auto view_eigen(X& x) {
  return Matrix{x.data(), x.rows(), x.cols(), x.rowStride(), x.colStride()};
}

template <class X>
auto view_eigen_range(X& range) {
  using One = RangeValue<X>;
  using Typed = decltype(view_eigen(*std::ranges::data(range)));
  if constexpr (EigenOwner<One> && One::SizeAtCompileTime > 0) {
    static_assert(sizeof(One) % sizeof(typename One::Scalar) == 0);
    const Index rows = One::RowsAtCompileTime;
    const Index cols = One::ColsAtCompileTime;
    const auto count = std::ranges::size(range);
    return strided(
        count > 0 ? view_eigen(*std::ranges::data(range)) : Typed{nullptr, rows, cols, 1, rows},
        sizeof(One) / sizeof(typename One::Scalar), count);
  } else {
    std::vector<Typed> items;
    items.reserve(static_cast<std::size_t>(std::ranges::size(range)));
    for (auto& item : range) {
      items.push_back(view_eigen(item));
    }
    return items;
  }
}

template <class X>
auto view_mdspan(const X& x) {
  const auto first = [&](auto... origin) {
    return x.empty() ? x.data_handle() : x.data_handle() + x.mapping()(origin...);
  };
  constexpr typename X::index_type zero = 0;
  if constexpr (X::rank() == 1) {
    return column(first(zero), x.extent(0), x.stride(0));
  } else if constexpr (X::rank() == 2) {
    return Matrix{first(zero, zero), x.extent(0), x.extent(1), x.stride(0), x.stride(1)};
  } else {
    return strided(
        Matrix{first(zero, zero, zero), x.extent(1), x.extent(2), x.stride(1), x.stride(2)},
        x.stride(0), x.extent(0));
  }
}

/// What a mistaken `view` returns, so that the call around it adds no second error.
template <class X>
Matrix<typename ForeignElement<X>::type> no_view() {
  return {};
}

}  // namespace detail

/// Another library's array as an operand. No element is copied, so `x` must live until the work has
/// run, in memory that the device can reach.
///
/// | `x` | gives |
/// | --- | --- |
/// | an Eigen matrix, array, vector, map or block | a `Matrix` |
/// | an `mdspan` of rank 1 or 2 | a `Matrix` |
/// | an `mdspan` of rank 3, the batch first | a strided batch |
/// | a contiguous range of fixed-size Eigen matrices | a strided batch |
/// | a contiguous range of other Eigen objects | a `std::vector` of `Matrix` |
/// | a contiguous range of numbers, such as a `Buffer` | a column |
template <class X>
  requires detail::Foreign<std::remove_cvref_t<X>>
auto view(X&& x) {  // NOLINT(*-missing-std-forward): borrowed, whatever its category
  using Plain = std::remove_cvref_t<X>;
  if constexpr (detail::EigenObject<Plain>) {
    static_assert(detail::EigenInMemory<Plain>,
                  "shoal: this Eigen expression has no strided memory to view; assign it to a "
                  "matrix first, or write adjoint(view(x)) for x.adjoint()");
    static_assert(std::is_lvalue_reference_v<X> || !detail::EigenOwner<Plain>,
                  "shoal: a temporary would be gone before the work runs; give it a name");
    if constexpr (detail::EigenInMemory<Plain>) {
      return detail::view_eigen(x);
    } else {
      return detail::no_view<Plain>();
    }
  } else if constexpr (detail::Mdspan<Plain>) {
    constexpr bool fits = detail::MdspanInMemory<Plain> && Plain::rank() >= 1 && Plain::rank() <= 3;
    static_assert(fits,
                  "shoal: an mdspan must have rank 1, 2 or 3, a strided layout, and an accessor "
                  "that gives plain references");
    if constexpr (fits) {
      return detail::view_mdspan(x);
    } else {
      return detail::no_view<Plain>();
    }
  } else {
    static_assert(std::ranges::borrowed_range<X>,
                  "shoal: a temporary would be gone before the work runs; give it a name");
    if constexpr (detail::EigenRange<Plain>) {
      return detail::view_eigen_range(x);
    } else {
      return column(std::ranges::data(x), std::ranges::size(x));
    }
  }
}

}  // namespace shoal
