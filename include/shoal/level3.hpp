#pragma once

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/detail/access.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/detail/operand.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>

#include <cstdint>

// One function per routine serves one matrix and every kind of batch. The output gives the element
// type. None blocks. Each throws `InvalidArgument`, and runs nothing, if any item is wrong.
namespace shoal {

namespace detail {

enum class Routine : std::uint8_t {
  gemm,
  symm,
  hemm,
  syrk,
  herk,
  syr2k,
  her2k,
  trmm,
  trsm,
  gemv,
  trsv
};

/// A level-3 call. What its routine does not take is null.
struct Level3Call {
  Routine routine = Routine::gemm;
  SourceLocation where;
  const Values* side = nullptr;
  const Values* uplo = nullptr;
  const Values* diag = nullptr;
  const Values* alpha = nullptr;
  const Operand* a = nullptr;
  const Operand* b = nullptr;
  const Values* beta = nullptr;
  const Targets* targets = nullptr;
};

SHOAL_API void submit(Queue& queue, const Level3Call& call, const Operand& output);
SHOAL_API void submit(Queue& queue, const LoneProduct& product, SourceLocation where);

}  // namespace detail

/// C = alpha A B + beta C.
template <detail::Computable Output>
void gemm(Queue& queue, const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& b, const detail::ScalarOf<Output>& beta, const Output& c,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::gemm,
                  .where = where,
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a),
                  .b = detail::erased(b),
                  .beta = detail::erased(beta)},
                 detail::describe(c));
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
  detail::submit(queue,
                 {.routine = detail::Routine::gemm,
                  .where = where,
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a),
                  .b = detail::erased(b),
                  .beta = detail::erased(beta),
                  .targets = &sum.targets},
                 detail::describe(sum.outputs));
}

/// C = alpha A B + beta C, or alpha B A + beta C, for a symmetric A.
template <detail::Computable Output>
void symm(Queue& queue, const Option<Side>& side, const Option<Uplo>& uplo,
          const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& b, const detail::ScalarOf<Output>& beta, const Output& c,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::symm,
                  .where = where,
                  .side = detail::erased(side),
                  .uplo = detail::erased(uplo),
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a),
                  .b = detail::erased(b),
                  .beta = detail::erased(beta)},
                 detail::describe(c));
}

/// As `symm`, for a Hermitian A. The imaginary part of its diagonal is not used.
template <detail::Computable Output>
void hemm(Queue& queue, const Option<Side>& side, const Option<Uplo>& uplo,
          const detail::ScalarOf<Output>& alpha, const detail::InputOf<Output>& a,
          const detail::InputOf<Output>& b, const detail::ScalarOf<Output>& beta, const Output& c,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::hemm,
                  .where = where,
                  .side = detail::erased(side),
                  .uplo = detail::erased(uplo),
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a),
                  .b = detail::erased(b),
                  .beta = detail::erased(beta)},
                 detail::describe(c));
}

/// One triangle of C = alpha A A^T + beta C.
template <detail::Computable Output>
void syrk(Queue& queue, const Option<Uplo>& uplo, const detail::ScalarOf<Output>& alpha,
          const detail::InputOf<Output>& a, const detail::ScalarOf<Output>& beta, const Output& c,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::syrk,
                  .where = where,
                  .uplo = detail::erased(uplo),
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a),
                  .beta = detail::erased(beta)},
                 detail::describe(c));
}

/// One triangle of C = alpha A A^H + beta C, with real alpha and beta, and a real diagonal.
template <detail::Computable Output>
void herk(Queue& queue, const Option<Uplo>& uplo, const detail::RealScalarOf<Output>& alpha,
          const detail::InputOf<Output>& a, const detail::RealScalarOf<Output>& beta,
          const Output& c, SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::herk,
                  .where = where,
                  .uplo = detail::erased(uplo),
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a),
                  .beta = detail::erased(beta)},
                 detail::describe(c));
}

/// One triangle of C = alpha A B^T + alpha B A^T + beta C.
template <detail::Computable Output>
void syr2k(Queue& queue, const Option<Uplo>& uplo, const detail::ScalarOf<Output>& alpha,
           const detail::InputOf<Output>& a, const detail::InputOf<Output>& b,
           const detail::ScalarOf<Output>& beta, const Output& c,
           SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::syr2k,
                  .where = where,
                  .uplo = detail::erased(uplo),
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a),
                  .b = detail::erased(b),
                  .beta = detail::erased(beta)},
                 detail::describe(c));
}

/// One triangle of C = alpha A B^H + conj(alpha) B A^H + beta C, with real beta and diagonal.
template <detail::Computable Output>
void her2k(Queue& queue, const Option<Uplo>& uplo, const detail::ScalarOf<Output>& alpha,
           const detail::InputOf<Output>& a, const detail::InputOf<Output>& b,
           const detail::RealScalarOf<Output>& beta, const Output& c,
           SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::her2k,
                  .where = where,
                  .uplo = detail::erased(uplo),
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a),
                  .b = detail::erased(b),
                  .beta = detail::erased(beta)},
                 detail::describe(c));
}

/// B = alpha A B, or alpha B A, for a triangular A.
template <detail::Computable Output>
void trmm(Queue& queue, const Option<Side>& side, const Option<Uplo>& uplo,
          const Option<Diag>& diag, const detail::ScalarOf<Output>& alpha,
          const detail::InputOf<Output>& a, const Output& b,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::trmm,
                  .where = where,
                  .side = detail::erased(side),
                  .uplo = detail::erased(uplo),
                  .diag = detail::erased(diag),
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a)},
                 detail::describe(b));
}

/// B = alpha A^-1 B, or alpha B A^-1, for a triangular A. A zero on the diagonal is not an error:
/// it gives infinities or NaN in that item.
template <detail::Computable Output>
void trsm(Queue& queue, const Option<Side>& side, const Option<Uplo>& uplo,
          const Option<Diag>& diag, const detail::ScalarOf<Output>& alpha,
          const detail::InputOf<Output>& a, const Output& b,
          SourceLocation where = SourceLocation::current()) {
  detail::submit(queue,
                 {.routine = detail::Routine::trsm,
                  .where = where,
                  .side = detail::erased(side),
                  .uplo = detail::erased(uplo),
                  .diag = detail::erased(diag),
                  .alpha = detail::erased(alpha),
                  .a = detail::erased(a)},
                 detail::describe(b));
}

}  // namespace shoal
