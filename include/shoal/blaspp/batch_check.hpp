#pragma once

#include <shoal/detail/blaspp_calls.hpp>

// The validators. Each throws if a vector has a wrong length. Otherwise it fills `info`, and then
// throws if any item is wrong:
//
//   options, sizes, scalars, leading dimensions   1 entry, or `batch`
//   inputs                                        1 pointer, or at least `batch`
//   the output                                    at least `batch`
//   info                                          0 entries; 1, for the failing code nearest 0;
//                                                 or `batch`, for each item's first failing code
namespace shoal::blaspp::batch {

/// Sizes, leading dimensions or codes.
using Sizes = std::vector<std::int64_t>;
/// The addresses of matrices, in a vector on the host.
template <class T>
using Pointers = std::vector<T*>;

/// Its codes: transA -2, transB -3, m -4, n -5, k -6, lda -8, ldb -11, ldc -14.
template <class T, detail::IfElement<T> = 0>
void gemm_check(Layout layout, const std::vector<Op>& transA, const std::vector<Op>& transB,
                const Sizes& m, const Sizes& n, const Sizes& k,
                const std::vector<detail::Same<T>>& alpha, const Pointers<T>& A, const Sizes& lda,
                const Pointers<T>& B, const Sizes& ldb, const std::vector<detail::Same<T>>& beta,
                const Pointers<T>& C, const Sizes& ldc, std::size_t batch, Sizes& info) {
  detail::check(
      detail::gemm_call<T>(layout, transA, transB, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc),
      batch, info);
}

/// Its codes: side -2, uplo -3, m -4, n -5, lda -8, ldb -10, ldc -13.
template <class T, detail::IfElement<T> = 0>
void symm_check(Layout layout, const std::vector<Side>& side, const std::vector<Uplo>& uplo,
                const Sizes& m, const Sizes& n, const std::vector<detail::Same<T>>& alpha,
                const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
                const std::vector<detail::Same<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
                std::size_t batch, Sizes& info) {
  detail::check(detail::symm_call<T>(detail::Routine::symm, layout, side, uplo, m, n, alpha, A, lda,
                                     B, ldb, beta, C, ldc),
                batch, info);
}

/// The codes of `symm_check`.
template <class T, detail::IfElement<T> = 0>
void hemm_check(Layout layout, const std::vector<Side>& side, const std::vector<Uplo>& uplo,
                const Sizes& m, const Sizes& n, const std::vector<detail::Same<T>>& alpha,
                const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
                const std::vector<detail::Same<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
                std::size_t batch, Sizes& info) {
  detail::check(detail::symm_call<T>(detail::Routine::hemm, layout, side, uplo, m, n, alpha, A, lda,
                                     B, ldb, beta, C, ldc),
                batch, info);
}

/// Its codes: uplo -2, trans -3, n -4, k -5, lda -8, ldc -11.
template <class T, detail::IfElement<T> = 0>
void syrk_check(Layout layout, const std::vector<Uplo>& uplo, const std::vector<Op>& trans,
                const Sizes& n, const Sizes& k, const std::vector<detail::Same<T>>& alpha,
                const Pointers<T>& A, const Sizes& lda, const std::vector<detail::Same<T>>& beta,
                const Pointers<T>& C, const Sizes& ldc, std::size_t batch, Sizes& info) {
  detail::check(detail::rank_update_call<T>(detail::Routine::syrk, layout, uplo, trans, n, k, alpha,
                                            A, lda, {}, {}, beta, C, ldc),
                batch, info);
}

/// The codes of `syrk_check`.
template <class T, class Real = real_type<T>, detail::IfElement<T> = 0>
void herk_check(Layout layout, const std::vector<Uplo>& uplo, const std::vector<Op>& trans,
                const Sizes& n, const Sizes& k, const std::vector<Real>& alpha,
                const Pointers<T>& A, const Sizes& lda, const std::vector<Real>& beta,
                const Pointers<T>& C, const Sizes& ldc, std::size_t batch, Sizes& info) {
  detail::check(detail::rank_update_call<T>(detail::Routine::herk, layout, uplo, trans, n, k, alpha,
                                            A, lda, {}, {}, beta, C, ldc),
                batch, info);
}

/// Its codes: uplo -2, trans -3, n -4, k -5, lda -8, ldb -10, ldc -13.
template <class T, detail::IfElement<T> = 0>
void syr2k_check(Layout layout, const std::vector<Uplo>& uplo, const std::vector<Op>& trans,
                 const Sizes& n, const Sizes& k, const std::vector<detail::Same<T>>& alpha,
                 const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
                 const std::vector<detail::Same<T>>& beta, const Pointers<T>& C, const Sizes& ldc,
                 std::size_t batch, Sizes& info) {
  detail::check(detail::rank_update_call<T>(detail::Routine::syr2k, layout, uplo, trans, n, k,
                                            alpha, A, lda, B, ldb, beta, C, ldc),
                batch, info);
}

/// The codes of `syr2k_check`.
template <class T, class Real = real_type<T>, detail::IfElement<T> = 0>
void her2k_check(Layout layout, const std::vector<Uplo>& uplo, const std::vector<Op>& trans,
                 const Sizes& n, const Sizes& k, const std::vector<detail::Same<T>>& alpha,
                 const Pointers<T>& A, const Sizes& lda, const Pointers<T>& B, const Sizes& ldb,
                 const std::vector<Real>& beta, const Pointers<T>& C, const Sizes& ldc,
                 std::size_t batch, Sizes& info) {
  detail::check(detail::rank_update_call<T>(detail::Routine::her2k, layout, uplo, trans, n, k,
                                            alpha, A, lda, B, ldb, beta, C, ldc),
                batch, info);
}

/// Its codes: side -2, uplo -3, trans -4, diag -5, m -6, n -7, lda -10, ldb -12.
template <class T, detail::IfElement<T> = 0>
void trmm_check(Layout layout, const std::vector<Side>& side, const std::vector<Uplo>& uplo,
                const std::vector<Op>& trans, const std::vector<Diag>& diag, const Sizes& m,
                const Sizes& n, const std::vector<detail::Same<T>>& alpha, const Pointers<T>& A,
                const Sizes& lda, const Pointers<T>& B, const Sizes& ldb, std::size_t batch,
                Sizes& info) {
  detail::check(detail::triangular_call<T>(detail::Routine::trmm, layout, side, uplo, trans, diag,
                                           m, n, alpha, A, lda, B, ldb),
                batch, info);
}

/// The codes of `trmm_check`.
template <class T, detail::IfElement<T> = 0>
void trsm_check(Layout layout, const std::vector<Side>& side, const std::vector<Uplo>& uplo,
                const std::vector<Op>& trans, const std::vector<Diag>& diag, const Sizes& m,
                const Sizes& n, const std::vector<detail::Same<T>>& alpha, const Pointers<T>& A,
                const Sizes& lda, const Pointers<T>& B, const Sizes& ldb, std::size_t batch,
                Sizes& info) {
  detail::check(detail::triangular_call<T>(detail::Routine::trsm, layout, side, uplo, trans, diag,
                                           m, n, alpha, A, lda, B, ldb),
                batch, info);
}

}  // namespace shoal::blaspp::batch
