#pragma once

#include <shoal/arguments.hpp>
#include <shoal/index.hpp>

#include <array>
#include <cstddef>
#include <string_view>

namespace shoal::validation {

enum class Routine { gemm, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm };
inline constexpr std::array all_routines{Routine::gemm,  Routine::symm, Routine::hemm,
                                         Routine::syrk,  Routine::herk, Routine::syr2k,
                                         Routine::her2k, Routine::trmm, Routine::trsm};

constexpr std::string_view name(Routine routine) {
  constexpr std::array names{"gemm",  "symm",  "hemm", "syrk", "herk",
                             "syr2k", "her2k", "trmm", "trsm"};
  return names.at(static_cast<std::size_t>(routine));
}

/// It takes `diag` and no `beta`, and its output is named B.
constexpr bool is_triangular(Routine routine) {
  return routine == Routine::trmm || routine == Routine::trsm;
}

/// A is square, and only one triangle of it is read.
constexpr bool has_side(Routine routine) {
  return routine == Routine::symm || routine == Routine::hemm || is_triangular(routine);
}

/// C is square, and only one triangle of it is read and written.
constexpr bool is_rank_update(Routine routine) {
  return routine != Routine::gemm && !has_side(routine);
}

/// The imaginary part of its square operand's diagonal is not used.
constexpr bool is_hermitian(Routine routine) {
  return routine == Routine::hemm || routine == Routine::herk || routine == Routine::her2k;
}

/// It has a second input, B.
constexpr bool has_input_b(Routine routine) {
  return routine != Routine::syrk && routine != Routine::herk && !is_triangular(routine);
}

constexpr bool has_real_alpha(Routine routine) { return routine == Routine::herk; }

constexpr bool has_real_beta(Routine routine) {
  return is_rank_update(routine) && is_hermitian(routine);
}

constexpr std::string_view output_name(Routine routine) {
  return is_triangular(routine) ? "B" : "C";
}

/// Whether (`row`, `col`) is in the triangle or on the diagonal.
constexpr bool in_triangle(Uplo uplo, Index row, Index col) {
  return uplo == Uplo::lower ? row >= col : row <= col;
}

}  // namespace shoal::validation
