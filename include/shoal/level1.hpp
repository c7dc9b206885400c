#pragma once

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/error.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>

#include <string>
#include <type_traits>

// Level 1 takes views of any shape, in every batch form. X and Y have one shape in each item. None
// blocks. Each throws `InvalidArgument`, and runs nothing, if any item is wrong.
namespace shoal {

namespace detail {

template <class X>
using ValueOf = std::remove_const_t<Item<X>>;

template <class X>
concept Reducible = Readable<X> && Element<Item<X>>;

/// A value of the type itself, or a number; but no fraction for an integer type.
template <class Value, class T>
concept FillFor =
    std::is_same_v<Value, T> || (std::is_integral_v<Value> && std::is_arithmetic_v<T>) ||
    (ScalarFor<Value, T> && (std::is_floating_point_v<T> || Converts<T, T>));

template <class Value, class Y, class... Options>
void call_fill(Queue& queue, SourceLocation where, const Value& value, const Y& y,
               const Options&... options) {
  const Item<Y> element = Convert<Item<Y>>::from(value);
  if constexpr (std::is_integral_v<Item<Y>>) {
    if (static_cast<Value>(element) != value || (element > Item<Y>{}) != (value > Value{})) {
      throw InvalidArgument("fill: the value " + std::to_string(value) +
                            " is out of range for the elements of Y");
    }
  }
  call(queue, Routine::fill, where, options..., Values{&element}, describe(y));
}

}  // namespace detail

/// Y = X, with any strides, so it also transposes and packs. X and Y may be on any two devices, and
/// their elements of any trivially copyable type.
template <detail::Writable Output>
void copy(Queue& queue, const detail::InputOf<Output>& x, const Output& y,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::copy, where, x, detail::describe(y));
}

/// As `copy`, from one precision to another: among `double`, `float`, `half` and `bf16`, or between
/// the complex types. It rounds to nearest even, and keeps infinities, NaN and subnormals.
template <detail::Readable X, detail::Writable Output>
  requires detail::Converts<detail::ValueOf<X>, detail::Item<Output>>
void convert(Queue& queue, const X& x, const Output& y,
             SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::convert, where, detail::describe(x), detail::describe(y));
}

/// Sets every element of Y to `value`, and reads none. They may be of any trivially copyable type.
template <detail::Writable Y, detail::FillFor<detail::Item<Y>> Value = detail::Item<Y>>
void fill(Queue& queue, const Value& value, const Y& y,
          SourceLocation where = SourceLocation::current()) {
  detail::call_fill(queue, where, value, y);
}

/// The same for the elements on and below the diagonal, or on and above it. Y need not be square.
template <detail::Writable Y, detail::FillFor<detail::Item<Y>> Value = detail::Item<Y>>
void fill(Queue& queue, const Option<Uplo>& uplo, const Value& value, const Y& y,
          SourceLocation where = SourceLocation::current()) {
  detail::call_fill(queue, where, value, y, uplo);
}

/// The same, where `Diag::unit` leaves the diagonal as it is.
template <detail::Writable Y, detail::FillFor<detail::Item<Y>> Value = detail::Item<Y>>
void fill(Queue& queue, const Option<Uplo>& uplo, const Option<Diag>& diag, const Value& value,
          const Y& y, SourceLocation where = SourceLocation::current()) {
  detail::call_fill(queue, where, value, y, uplo, diag);
}

/// Exchanges the elements of X and Y.
template <detail::Computable X, detail::Computable Y>
  requires std::is_same_v<detail::Item<X>, detail::Item<Y>>
void swap(Queue& queue, const X& x, const Y& y, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::swap, where, detail::describe(x), detail::describe(y));
}

/// X = alpha X. It always multiplies, so an `alpha` of 0 keeps a NaN.
template <detail::Computable X>
void scal(Queue& queue, const detail::ScalarOf<X>& alpha, const X& x,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::scal, where, alpha, detail::describe(x));
}

/// Y = alpha X + Y. With an `alpha` of 0 neither is touched.
template <detail::Computable Output>
void axpy(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& x,
          const Output& y, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::axpy, where, alpha, x, detail::describe(y));
}

/// Adds alpha X of each item to the Y that it targets, in item order.
template <detail::Computable Output>
void axpy(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& x,
          const Summed<Output>& y, SourceLocation where = SourceLocation::current()) {
  const auto& sum = detail::Access::state(y);
  detail::call(queue, detail::Routine::summed_axpy, where, alpha, x, detail::describe(sum.outputs),
               sum.targets);
}

/// A plane rotation: X, Y = c X + s Y, c Y - conj(s) X, with a real `c`.
template <detail::Computable X, detail::Computable Y>
  requires std::is_same_v<detail::Item<X>, detail::Item<Y>>
void rot(Queue& queue, const X& x, const Y& y, const detail::RealScalarOf<Y>& c,
         const detail::ScalarOf<Y>& s, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::rot, where, detail::describe(x), detail::describe(y), c, s);
}

/// Each item's sum of conj(X) Y.
template <detail::Reducible X>
void dot(Queue& queue, const X& x, const Input<detail::ValueOf<X>>& y,
         const DeviceSpan<detail::ValueOf<X>>& results,
         SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::dot, where, detail::describe(x), y, results);
}

/// Each item's sum of X Y.
template <detail::Reducible X>
void dotu(Queue& queue, const X& x, const Input<detail::ValueOf<X>>& y,
          const DeviceSpan<detail::ValueOf<X>>& results,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::dotu, where, detail::describe(x), y, results);
}

/// Each item's Euclidean (Frobenius) norm. It overflows or underflows only if the norm itself does.
template <detail::Reducible X>
void nrm2(Queue& queue, const X& x, const DeviceSpan<detail::Real<detail::Item<X>>>& results,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::nrm2, where, detail::describe(x), results);
}

/// Each item's sum of |re| + |im|.
template <detail::Reducible X>
void asum(Queue& queue, const X& x, const DeviceSpan<detail::Real<detail::Item<X>>>& results,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::asum, where, detail::describe(x), results);
}

/// The position, `i + j * rows` from 0, of each item's first largest |re| + |im|; -1 if it is
/// empty. As in the reference BLAS, a NaN wins only if it comes first.
template <detail::Reducible X>
void iamax(Queue& queue, const X& x, const DeviceSpan<Index>& results,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::iamax, where, detail::describe(x), results);
}

/// Divides element by element, where 0 / 0 is 0, so that a solver that has converged stays put.
/// `results` may be one of the other two.
template <detail::Contiguous Results, detail::Element T = detail::RangeValue<Results>>
  requires std::is_convertible_v<Results, DeviceSpan<T>>
void divide(Queue& queue, const DeviceSpan<const std::type_identity_t<T>>& numerators,
            const DeviceSpan<const std::type_identity_t<T>>& denominators, Results&& results,
            SourceLocation where = SourceLocation::current()) {
  const auto as_column = [](const DeviceSpan<const T>& span) {
    const detail::Values& values = detail::Access::state(span);
    return detail::describe(column(static_cast<const T*>(values.data), values.size));
  };
  detail::call(queue, detail::Routine::divide, where, as_column(numerators),
               as_column(denominators), DeviceSpan<T>{std::forward<Results>(results)});
}

}  // namespace shoal
