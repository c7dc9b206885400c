#pragma once

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/level1.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>

#include <cstdint>

// Solves in one call, for one matrix and every kind of batch. They keep their inputs. None blocks.
// Each throws `InvalidArgument`, and runs nothing, if any item is wrong; what is in a matrix is
// never an error.
namespace shoal {

/// X = A^-1 B, by LU with partial pivoting. X may be B. An item's `info` is 0, or positive if A is
/// singular or if A or B is not finite; its X is then NaN.
template <detail::Computable Output>
void solve(Queue& queue, const detail::InputOf<Output>& a, const detail::InputOf<Output>& b,
           const Output& x, const DeviceSpan<std::int32_t>& info,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::solve, where, a, b, detail::describe(x), info);
}

/// X = A^-1 B by Cholesky, from one triangle of a Hermitian A. X may be B. An item's `info` is 0,
/// or positive if A is not positive definite or if A or B is not finite; its X is then NaN.
template <detail::Computable Output>
void solve_positive(Queue& queue, const Option<Uplo>& uplo, const detail::InputOf<Output>& a,
                    const detail::InputOf<Output>& b, const Output& x,
                    const DeviceSpan<std::int32_t>& info,
                    SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::solve_positive, where, uplo, a, b, detail::describe(x),
               info);
}

/// X = A^-1, by LU with partial pivoting. X may be A. An item's `info` is 0, or positive if A is
/// singular or is not finite; its X is then NaN.
template <detail::Computable Output>
void inverse(Queue& queue, const detail::InputOf<Output>& a, const Output& x,
             const DeviceSpan<std::int32_t>& info,
             SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::inverse, where, a, detail::describe(x), info);
}

/// Each item's determinant. The product of LU's pivots leaves the range only if its value does.
template <detail::Reducible A>
void determinant(Queue& queue, const A& a, const DeviceSpan<detail::ValueOf<A>>& results,
                 SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::determinant, where, detail::describe(a), results);
}

/// Each item's determinant as `sign * exp(log)`, where the sign has a modulus of 1. A determinant
/// of 0 has a sign of 0, and a log of minus infinity.
template <detail::Reducible A>
void slogdet(Queue& queue, const A& a, const DeviceSpan<detail::ValueOf<A>>& signs,
             const DeviceSpan<detail::Real<detail::Item<A>>>& logs,
             SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::slogdet, where, detail::describe(a), signs, logs);
}

}  // namespace shoal
