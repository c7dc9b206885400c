#pragma once

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/detail/access.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>

// One function per routine serves one matrix and every kind of batch. The output gives the element
// type. None blocks. Each throws `InvalidArgument`, and runs nothing, if any item is wrong.
namespace shoal {

/// C = alpha A B + beta C.
template <detail::Computable Output>
void gemm(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& b, const detail::ScalarOf<Output>& beta, const Output& c,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::gemm, where, alpha, a, b, beta, detail::describe(c));
}

/// The same for one item and two numbers, by a shorter way.
template <class T, detail::ScalarFor<T> Alpha, class A, class B, detail::ScalarFor<T> Beta>
  requires(detail::Computable<Matrix<T>> && std::is_same_v<const A, const T> &&
           std::is_same_v<const B, const T>)
void gemm(Queue& queue, const Alpha& alpha, const Matrix<A>& a, const Matrix<B>& b,
          const Beta& beta, const Matrix<T>& c, SourceLocation where = SourceLocation::current()) {
  const T scale = detail::Convert<T>::from(alpha);
  const T keep = detail::Convert<T>::from(beta);
  detail::submit(queue,
                 {detail::erase(a), detail::erase(b), detail::erase(c), &scale, &keep,
                  detail::element_type<T>},
                 where);
}

/// Each C = beta C + the sum of alpha A B over the items that target it.
template <detail::Computable Output>
void gemm(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& b, const detail::ScalarOf<Output>& beta,
          const Summed<Output>& c, SourceLocation where = SourceLocation::current()) {
  const auto& sum = detail::Access::state(c);
  detail::call(queue, detail::Routine::gemm, where, alpha, a, b, beta,
               detail::describe(sum.outputs), sum.targets);
}

/// C = alpha A B + beta C, or alpha B A + beta C, for a symmetric A.
template <detail::Computable Output>
void symm(Queue& queue, const Option<Side>& side, const Option<Uplo>& uplo,
          const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& b, const detail::ScalarOf<Output>& beta, const Output& c,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::symm, where, side, uplo, alpha, a, b, beta,
               detail::describe(c));
}

/// As `symm`, for a Hermitian A. The imaginary part of its diagonal is not used.
template <detail::Computable Output>
void hemm(Queue& queue, const Option<Side>& side, const Option<Uplo>& uplo,
          const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& b, const detail::ScalarOf<Output>& beta, const Output& c,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::hemm, where, side, uplo, alpha, a, b, beta,
               detail::describe(c));
}

/// One triangle of C = alpha A A^T + beta C.
template <detail::Computable Output>
void syrk(Queue& queue, const Option<Uplo>& uplo, const detail::ScalarOf<Output>& alpha,
          const detail::InputOf<Output>& a, const detail::ScalarOf<Output>& beta, const Output& c,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::syrk, where, uplo, alpha, a, beta, detail::describe(c));
}

/// One triangle of C = alpha A A^H + beta C, with real alpha and beta, and a real diagonal.
template <detail::Computable Output>
void herk(Queue& queue, const Option<Uplo>& uplo, const detail::RealScalarOf<Output>& alpha,
          const detail::InputOf<Output>& a, const detail::RealScalarOf<Output>& beta,
          const Output& c, SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::herk, where, uplo, alpha, a, beta, detail::describe(c));
}

/// One triangle of C = alpha A B^T + alpha B A^T + beta C.
template <detail::Computable Output>
void syr2k(Queue& queue, const Option<Uplo>& uplo, const detail::ScalarOf<Output>& alpha,
           const detail::InputOf<Output>& a, const detail::InputOf<Output>& b,
           const detail::ScalarOf<Output>& beta, const Output& c,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::syr2k, where, uplo, alpha, a, b, beta, detail::describe(c));
}

/// One triangle of C = alpha A B^H + conj(alpha) B A^H + beta C, with real beta and diagonal.
template <detail::Computable Output>
void her2k(Queue& queue, const Option<Uplo>& uplo, const detail::ScalarOf<Output>& alpha,
           const detail::InputOf<Output>& a, const detail::InputOf<Output>& b,
           const detail::RealScalarOf<Output>& beta, const Output& c,
           SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::her2k, where, uplo, alpha, a, b, beta, detail::describe(c));
}

/// B = alpha A B, or alpha B A, for a triangular A.
template <detail::Computable Output>
void trmm(Queue& queue, const Option<Side>& side, const Option<Uplo>& uplo,
          const Option<Diag>& diag, const detail::ScalarOf<Output>& alpha,
          const detail::InputOf<Output>& a, const Output& b,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::trmm, where, side, uplo, diag, alpha, a,
               detail::describe(b));
}

/// B = alpha A^-1 B, or alpha B A^-1, for a triangular A. A zero on the diagonal is not an error:
/// it gives infinities or NaN in that item.
template <detail::Computable Output>
void trsm(Queue& queue, const Option<Side>& side, const Option<Uplo>& uplo,
          const Option<Diag>& diag, const detail::ScalarOf<Output>& alpha,
          const detail::InputOf<Output>& a, const Output& b,
          SourceLocation where = SourceLocation::current()) {
  detail::call(queue, detail::Routine::trsm, where, side, uplo, diag, alpha, a,
               detail::describe(b));
}

}  // namespace shoal
