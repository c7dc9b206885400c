#pragma once

#include <shoal/level3.hpp>

// Level 2 is level 3 on a column, and takes the same fast paths under either name.
namespace shoal {

/// y = alpha A x + beta y: `gemm`, where x and y must be columns.
template <detail::Computable Output>
void gemv(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& x, const detail::ScalarOf<Output>& beta, const Output& y,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::gemv, where, alpha, a, x, beta, detail::describe(y));
}

/// Each y = beta y + the sum of alpha A x over the items that target it.
template <detail::Computable Output>
void gemv(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& x, const detail::ScalarOf<Output>& beta,
          const Summed<Output>& y, SourceLocation where = SourceLocation::current()) {
  const auto& sum = detail::Access::state(y);
  detail::call(queue, detail::Routine::gemv, where, alpha, a, x, beta,
               detail::describe(sum.outputs), sum.targets);
}

/// x = alpha A^-1 x: `trsm` on the left side, where x must be a column.
template <detail::Computable Output>
void trsv(Queue& queue, const Option<Uplo>& uplo, const Option<Diag>& diag,
          const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a, const Output& x,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::trsv, where, uplo, diag, alpha, a, detail::describe(x));
}

/// x = A^-1 x.
template <detail::Computable Output>
void trsv(Queue& queue, const Option<Uplo>& uplo, const Option<Diag>& diag,
          const detail::InputOf<Output>& a, const Output& x,
          SourceLocation where = SourceLocation::current()) {
  trsv(queue, uplo, diag, 1, a, x, where);
}

}  // namespace shoal
