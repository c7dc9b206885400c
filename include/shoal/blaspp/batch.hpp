#pragma once

#include <shoal/blaspp/batch_check.hpp>
#include <shoal/detail/blaspp_calls.hpp>

// Each routine does what its validator does, even with an empty `info`, and runs nothing if that
// throws. It is one asynchronous call whatever the sizes, and is done with the vectors on return.
namespace shoal::blaspp::batch {

/// `gemm` for each item.
template <class T, detail::IfElement<T> = 0>
void gemm(Layout layout, const std::vector<Op>& transA, const std::vector<Op>& transB,
          const Sizes& m, const Sizes& n, const Sizes& k, const std::vector<detail::Same<T>>& alpha,
          const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
          const std::vector<detail::Same<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
          std::size_t batch, Sizes& info, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::gemm_call<T>(layout, transA, transB, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc),
      batch, info, queue, where);
}

/// Group gemm. Each vector has one entry for each group, and so has `info` unless it has 0 or 1.
/// The vectors of pointers have one for each item, group after group.
template <class T, detail::IfElement<T> = 0>
void gemm(Layout layout, const std::vector<Op>& transA, const std::vector<Op>& transB,
          const Sizes& m, const Sizes& n, const Sizes& k, const std::vector<detail::Same<T>>& alpha,
          const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
          const std::vector<detail::Same<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
          const std::vector<std::size_t>& group_size, Sizes& info,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::gemm_call<T>(layout, transA, transB, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc),
      group_size, info, queue, where);
}

/// `symm` for each item.
template <class T, detail::IfElement<T> = 0>
void symm(Layout layout, const std::vector<Side>& side, const std::vector<Uplo>& uplo,
          const Sizes& m, const Sizes& n, const std::vector<detail::Same<T>>& alpha,
          const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
          const std::vector<detail::Same<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
          std::size_t batch, Sizes& info, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::symm_call<T>(detail::Routine::symm, layout, side, uplo, m, n, alpha, A, lda,
                                   B, ldb, beta, C, ldc),
              batch, info, queue, where);
}

/// `hemm` for each item.
template <class T, detail::IfElement<T> = 0>
void hemm(Layout layout, const std::vector<Side>& side, const std::vector<Uplo>& uplo,
          const Sizes& m, const Sizes& n, const std::vector<detail::Same<T>>& alpha,
          const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
          const std::vector<detail::Same<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
          std::size_t batch, Sizes& info, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::symm_call<T>(detail::Routine::hemm, layout, side, uplo, m, n, alpha, A, lda,
                                   B, ldb, beta, C, ldc),
              batch, info, queue, where);
}

/// `syrk` for each item.
template <class T, detail::IfElement<T> = 0>
void syrk(Layout layout, const std::vector<Uplo>& uplo, const std::vector<Op>& trans,
          const Sizes& n, const Sizes& k, const std::vector<detail::Same<T>>& alpha,
          const Pointers<T>& A, const Sizes& lda, const std::vector<detail::Same<T>>& beta,
          const Pointers<T>& C, const Sizes& ldc, std::size_t batch, Sizes& info,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::rank_update_call<T>(detail::Routine::syrk, layout, uplo, trans, n, k, alpha,
                                          A, lda, {}, {}, beta, C, ldc),
              batch, info, queue, where);
}

/// `herk` for each item.
template <class T, detail::IfElement<T> = 0>
void herk(Layout layout, const std::vector<Uplo>& uplo, const std::vector<Op>& trans,
          const Sizes& n, const Sizes& k, const std::vector<real_type<T>>& alpha,
          const Pointers<T>& A, const Sizes& lda, const std::vector<real_type<T>>& beta,
          const Pointers<T>& C, const Sizes& ldc, std::size_t batch, Sizes& info,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::rank_update_call<T>(detail::Routine::herk, layout, uplo, trans, n, k, alpha,
                                          A, lda, {}, {}, beta, C, ldc),
              batch, info, queue, where);
}

/// `syr2k` for each item.
template <class T, detail::IfElement<T> = 0>
void syr2k(Layout layout, const std::vector<Uplo>& uplo, const std::vector<Op>& trans,
           const Sizes& n, const Sizes& k, const std::vector<detail::Same<T>>& alpha,
           const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
           const std::vector<detail::Same<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
           std::size_t batch, Sizes& info, Queue& queue = detail::host_queue(),
           SourceLocation where = SourceLocation::current()) {
  detail::run(detail::rank_update_call<T>(detail::Routine::syr2k, layout, uplo, trans, n, k, alpha,
                                          A, lda, B, ldb, beta, C, ldc),
              batch, info, queue, where);
}

/// `her2k` for each item.
template <class T, detail::IfElement<T> = 0>
void her2k(Layout layout, const std::vector<Uplo>& uplo, const std::vector<Op>& trans,
           const Sizes& n, const Sizes& k, const std::vector<detail::Same<T>>& alpha,
           const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
           const std::vector<real_type<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
           std::size_t batch, Sizes& info, Queue& queue = detail::host_queue(),
           SourceLocation where = SourceLocation::current()) {
  detail::run(detail::rank_update_call<T>(detail::Routine::her2k, layout, uplo, trans, n, k, alpha,
                                          A, lda, B, ldb, beta, C, ldc),
              batch, info, queue, where);
}

/// `trmm` for each item.
template <class T, detail::IfElement<T> = 0>
void trmm(Layout layout, const std::vector<Side>& side, const std::vector<Uplo>& uplo,
          const std::vector<Op>& trans, const std::vector<Diag>& diag, const Sizes& m,
          const Sizes& n, const std::vector<detail::Same<T>>& alpha, const Pointers<T>& A,
          const Sizes& lda, const Pointers<T>& B, const Sizes& ldb, std::size_t batch, Sizes& info,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::triangular_call<T>(detail::Routine::trmm, layout, side, uplo, trans, diag, m,
                                         n, alpha, A, lda, B, ldb),
              batch, info, queue, where);
}

/// `trsm` for each item.
template <class T, detail::IfElement<T> = 0>
void trsm(Layout layout, const std::vector<Side>& side, const std::vector<Uplo>& uplo,
          const std::vector<Op>& trans, const std::vector<Diag>& diag, const Sizes& m,
          const Sizes& n, const std::vector<detail::Same<T>>& alpha, const Pointers<T>& A,
          const Sizes& lda, const Pointers<T>& B, const Sizes& ldb, std::size_t batch, Sizes& info,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::triangular_call<T>(detail::Routine::trsm, layout, side, uplo, trans, diag, m,
                                         n, alpha, A, lda, B, ldb),
              batch, info, queue, where);
}

}  // namespace shoal::blaspp::batch
