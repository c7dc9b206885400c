#pragma once

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>

#include <cstdint>

// Cholesky and LU, for one matrix and every kind of batch. None blocks. Each throws
// `InvalidArgument`, and runs nothing, if any item is wrong; what is in a matrix is never an error.
namespace shoal {

/// Factorises each Hermitian positive definite A in its own triangle, as L L^H or U^H U. An item's
/// `info` is 0, or the order of its first leading minor that is not positive definite.
template <detail::Computable Output>
void potrf(Queue& queue, const Option<Uplo>& uplo, const Output& a,
           const DeviceSpan<std::int32_t>& info, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::potrf, where, uplo, detail::describe(a), info);
}

/// B = A^-1 B, for an A that `potrf` has factorised.
template <detail::Computable Output>
void potrs(Queue& queue, const Option<Uplo>& uplo, const detail::InputOf<Output>& a,
           const Output& b, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::potrs, where, uplo, a, detail::describe(b));
}

/// The same. An item's `info` is 0, or the position from 1 of the first zero on its factor's
/// diagonal.
template <detail::Computable Output>
void potrs(Queue& queue, const Option<Uplo>& uplo, const detail::InputOf<Output>& a,
           const Output& b, const DeviceSpan<std::int32_t>& info,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::potrs, where, uplo, a, detail::describe(b), info);
}

/// X = A^-1, for an A that `potrf` has factorised. X is not read, and equals its adjoint exactly.
template <detail::Computable Output>
void potri(Queue& queue, const Option<Uplo>& uplo, const detail::InputOf<Output>& a,
           const Output& x, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::potri, where, uplo, a, detail::describe(x));
}

/// The same. An item's `info` is 0, or the position from 1 of the first zero on its factor's
/// diagonal.
template <detail::Computable Output>
void potri(Queue& queue, const Option<Uplo>& uplo, const detail::InputOf<Output>& a,
           const Output& x, const DeviceSpan<std::int32_t>& info,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::potri, where, uplo, a, detail::describe(x), info);
}

/// Factorises each A in place as P L U, with partial pivoting. It has min(rows, cols) `pivots`,
/// item after item: step k swapped row k with row `pivots[k]`, both from 0. An item's `info` is 0,
/// or the position from 1 of the first zero on U's diagonal.
template <detail::Computable Output>
void getrf(Queue& queue, const Output& a, const DeviceSpan<std::int32_t>& pivots,
           const DeviceSpan<std::int32_t>& info, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::getrf, where, detail::describe(a), pivots, info);
}

/// B = op(A)^-1 B, for a square A as it was given to `getrf`. A lone A is shared with its pivots.
template <detail::Computable Output>
void getrs(Queue& queue, const Option<Op>& op, const detail::InputOf<Output>& a,
           const DeviceSpan<const std::int32_t>& pivots, const Output& b,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::getrs, where, op, a, pivots, detail::describe(b));
}

/// The same. An item's `info` is 0, or the position from 1 of the first zero on U's diagonal.
template <detail::Computable Output>
void getrs(Queue& queue, const Option<Op>& op, const detail::InputOf<Output>& a,
           const DeviceSpan<const std::int32_t>& pivots, const Output& b,
           const DeviceSpan<std::int32_t>& info, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::getrs, where, op, a, pivots, detail::describe(b), info);
}

/// X = A^-1, for a square A as it was given to `getrf`. X is not read.
template <detail::Computable Output>
void getri(Queue& queue, const detail::InputOf<Output>& a,
           const DeviceSpan<const std::int32_t>& pivots, const Output& x,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::getri, where, a, pivots, detail::describe(x));
}

/// The same. An item's `info` is 0, or the position from 1 of the first zero on U's diagonal.
template <detail::Computable Output>
void getri(Queue& queue, const detail::InputOf<Output>& a,
           const DeviceSpan<const std::int32_t>& pivots, const Output& x,
           const DeviceSpan<std::int32_t>& info, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::getri, where, a, pivots, detail::describe(x), info);
}

/// Swaps row k of each B with row `pivots[k]`, for each of its `steps` pivots: first to last with
/// `Op::none`, as `getrf` did, and otherwise last to first, which undoes that.
template <detail::Computable Output>
void laswp(Queue& queue, const Option<Op>& op, const Counts& steps,
           const DeviceSpan<const std::int32_t>& pivots, const Output& b,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::laswp, where, op, steps, pivots, detail::describe(b));
}

/// The same, with a pivot for every row.
template <detail::Computable Output>
void laswp(Queue& queue, const Option<Op>& op, const DeviceSpan<const std::int32_t>& pivots,
           const Output& b, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::laswp, where, op, pivots, detail::describe(b));
}

}  // namespace shoal
