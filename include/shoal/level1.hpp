#pragma once

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/detail/operand.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>

#include <cstdint>
#include <type_traits>

// Level 1 takes views of any shape, in every batch form. X and Y have one shape in each item. None
// blocks. Each throws `InvalidArgument`, and runs nothing, if any item is wrong.
namespace shoal {

namespace detail {

enum class Level1Routine : std::uint8_t {
  copy,
  convert,
  swap,
  scal,
  axpy,
  rot,
  rotm,
  divide,
  dot,
  dotu,
  nrm2,
  asum,
  iamax
};

/// A level-1 call. What its routine does not take is null.
struct Level1Call {
  Level1Routine routine = Level1Routine::copy;
  SourceLocation where;
  const Operand* x = nullptr;
  const Operand* y = nullptr;
  const Values* alpha = nullptr;  // or rot's c, or rotm's five parameters
  const Values* beta = nullptr;   // rot's s
  const Values* results = nullptr;
};

SHOAL_API void submit(Queue& queue, const Level1Call& call);

/// Keeps a described operand's address good until the end of the call.
inline const Operand* at(const Operand& operand) noexcept {
  return &operand;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <class X>
using ValueOf = std::remove_const_t<Item<X>>;

template <class X>
concept Reducible = Readable<X> && Element<Item<X>>;

}  // namespace detail

/// Y = X, with any strides, so it also transposes and packs. X and Y may be on any two devices.
template <detail::Writable Output>
void copy(Queue& queue, const detail::InputOf<Output>& x, const Output& y,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::copy, where, detail::erased(x),
                         detail::at(detail::describe(y))});
}

/// As `copy`, from one precision to another: among `double`, `float`, `half` and `bf16`, or between
/// the complex types. It rounds to nearest even, and keeps infinities, NaN and subnormals.
template <detail::Readable X, detail::Writable Output>
  requires(detail::is_complex<detail::ValueOf<X>> == detail::is_complex<detail::Item<Output>>)
void convert(Queue& queue, const X& x, const Output& y,
             SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::convert, where, detail::at(detail::describe(x)),
                         detail::at(detail::describe(y))});
}

/// Exchanges the elements of X and Y.
template <detail::Computable X, detail::Computable Y>
  requires std::is_same_v<detail::Item<X>, detail::Item<Y>>
void swap(Queue& queue, const X& x, const Y& y, SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::swap, where, detail::at(detail::describe(x)),
                         detail::at(detail::describe(y))});
}

/// X = alpha X. It always multiplies, so an `alpha` of 0 keeps a NaN.
template <detail::Computable X>
void scal(Queue& queue, const detail::ScalarOf<X>& alpha, const X& x,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::scal, where, nullptr,
                         detail::at(detail::describe(x)), detail::erased(alpha)});
}

/// Y = alpha X + Y. With an `alpha` of 0 neither is touched.
template <detail::Computable Output>
void axpy(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& x,
          const Output& y, SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::axpy, where, detail::erased(x),
                         detail::at(detail::describe(y)), detail::erased(alpha)});
}

/// A plane rotation: X, Y = c X + s Y, c Y - conj(s) X, with a real `c`.
template <detail::Computable X, detail::Computable Y>
  requires std::is_same_v<detail::Item<X>, detail::Item<Y>>
void rot(Queue& queue, const X& x, const Y& y, const detail::RealScalarOf<Y>& c,
         const detail::ScalarOf<Y>& s, SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::rot, where, detail::at(detail::describe(x)),
                         detail::at(detail::describe(y)), detail::erased(c), detail::erased(s)});
}

/// Each item's sum of conj(X) Y.
template <detail::Reducible X>
void dot(Queue& queue, const X& x, const Input<detail::ValueOf<X>>& y,
         const DeviceSpan<detail::ValueOf<X>>& results,
         SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::dot, where, detail::at(detail::describe(x)),
                         detail::erased(y), nullptr, nullptr, detail::erased(results)});
}

/// Each item's sum of X Y.
template <detail::Reducible X>
void dotu(Queue& queue, const X& x, const Input<detail::ValueOf<X>>& y,
          const DeviceSpan<detail::ValueOf<X>>& results,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::dotu, where, detail::at(detail::describe(x)),
                         detail::erased(y), nullptr, nullptr, detail::erased(results)});
}

/// Each item's Euclidean (Frobenius) norm. It overflows or underflows only if the norm itself does.
template <detail::Reducible X>
void nrm2(Queue& queue, const X& x, const DeviceSpan<detail::Real<detail::Item<X>>>& results,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::nrm2, where, detail::at(detail::describe(x)),
                         nullptr, nullptr, nullptr, detail::erased(results)});
}

/// Each item's sum of |re| + |im|.
template <detail::Reducible X>
void asum(Queue& queue, const X& x, const DeviceSpan<detail::Real<detail::Item<X>>>& results,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::asum, where, detail::at(detail::describe(x)),
                         nullptr, nullptr, nullptr, detail::erased(results)});
}

/// The position, `i + j * rows` from 0, of each item's first largest |re| + |im|; -1 if it is
/// empty. As in the reference BLAS, a NaN wins only if it comes first.
template <detail::Reducible X>
void iamax(Queue& queue, const X& x, const DeviceSpan<Index>& results,
           SourceLocation where = SourceLocation::current()) {
  detail::submit(queue, {detail::Level1Routine::iamax, where, detail::at(detail::describe(x)),
                         nullptr, nullptr, nullptr, detail::erased(results)});
}

/// Divides element by element, where 0 / 0 is 0, so that a solver that has converged stays put.
/// `results` may be one of the other two.
template <detail::Contiguous Results, detail::Element T = detail::RangeValue<Results>>
  requires std::is_convertible_v<Results, DeviceSpan<T>>
void divide(Queue& queue, const DeviceSpan<const std::type_identity_t<T>>& numerators,
            const DeviceSpan<const std::type_identity_t<T>>& denominators, Results&& results,
            SourceLocation where = SourceLocation::current()) {
  const auto as_column = [](const detail::Values& span) {
    return detail::describe(column(static_cast<const T*>(span.data), span.size));
  };
  const DeviceSpan<T> quotients{std::forward<Results>(results)};
  detail::submit(queue, {detail::Level1Routine::divide, where,
                         detail::at(as_column(*detail::erased(numerators))),
                         detail::at(as_column(*detail::erased(denominators))), nullptr, nullptr,
                         detail::erased(quotients)});
}

}  // namespace shoal
