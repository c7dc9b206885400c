#pragma once

#include <shoal/level3.hpp>

// Level 2 is level 3 on a column, and takes the same fast paths under either name.
namespace shoal {

/// y = alpha A x + beta y: `gemm`, where x and y must be columns.
template <detail::Computable Output>
void gemv(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& x, const detail::ScalarOf<Output>& beta, const Output& y,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {detail::Routine::gemv, where, nullptr, nullptr, nullptr, detail::erased(alpha),
                  detail::erased(a), detail::erased(x), detail::erased(beta)},
                 detail::describe(y));
}

/// Each y = beta y + the sum of alpha A x over the items that target it.
template <detail::Computable Output>
void gemv(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& x, const detail::ScalarOf<Output>& beta,
          const Summed<Output>& y, SourceLocation where = SourceLocation::current()) {
  const auto& sum = detail::Access::state(y);
  detail::submit(queue,
                 {detail::Routine::gemv, where, nullptr, nullptr, nullptr, detail::erased(alpha),
                  detail::erased(a), detail::erased(x), detail::erased(beta), &sum.targets},
                 detail::describe(sum.outputs));
}

/// x = alpha A^-1 x: `trsm` on the left side, where x must be a column.
template <detail::Computable Output>
void trsv(Queue& queue, const Option<Uplo>& uplo, const Option<Diag>& diag,
          const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a, const Output& x,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {detail::Routine::trsv, where, nullptr, detail::erased(uplo), detail::erased(diag),
                  detail::erased(alpha), detail::erased(a)},
                 detail::describe(x));
}

/// x = A^-1 x.
template <detail::Computable Output>
void trsv(Queue& queue, const Option<Uplo>& uplo, const Option<Diag>& diag,
          const detail::InputOf<Output>& a, const Output& x,
          SourceLocation where = SourceLocation::current()) {
  trsv(queue, uplo, diag, 1, a, x, where);
}

}  // namespace shoal
