#pragma once

#include "ops/blas/level3.hpp"

#include <cstdint>

// What the factorisations and their solves are lowered to. The lowering has dealt with upper
// triangles, transposes and conjugated outputs.
namespace shoal::ops {

/// One item: X is m x n and written, and a solve's factors are m x m.
struct System {
  Index m = 0;
  Index n = 0;
  Layout x;  ///< Never conjugated.
  Layout factors;
  Index steps = 0;  ///< Its pivots.
  /// Whether the factors are those of the transpose: the unit diagonal is then the upper
  /// triangle's, and rows are swapped at the end, last pivot first.
  bool transposed = false;

  friend bool operator==(const System&, const System&) = default;
};

/// One of a solve's two substitutions, as level 3 has it, and where its operands start.
struct Substitution {
  Shape shape;
  Index factors_offset = 0;
  Index x_offset = 0;
};

/// A batch, sorted by shape. Bins that differ only in sizes and strides follow each other, the
/// largest first. Only an operation with `info` keeps its empty items, for which it writes 0.
struct Lapack : Binned<System> {
  enum class Action : std::uint8_t {
    cholesky,        ///< The lower triangle of X becomes L.
    lu,              ///< X becomes L and U.
    solve_cholesky,  ///< X = (L L^H)^-1 X
    solve_lu,        ///< X = (P L U)^-1 X, or X = (L U P^T)^-1 X if `transposed`
    swap_rows,       ///< The swaps of `solve_lu` alone. A pivot that is not a row swaps nothing.
  };

  Lapack() {}  // NOLINT(*-use-equals-default): a variant would clear all of it first, and slowly

  Action action = Action::cholesky;
  ElementType type = ElementType::f32;
  /// Whether a solve starts from the identity, and does not read X. Cholesky's then makes X equal
  /// its adjoint exactly.
  bool inverts = false;
  /// Whether a solve writes `info`: the position from 1 of the first zero on the factors' diagonal.
  bool finds_zeros = false;
  /// Whether the `info` of LU takes a pivot for zero if it `is_lost_pivot`.
  bool finds_lost_pivots = false;
  Addresses x;
  Addresses factors;
  Addresses pivots;  ///< Of `std::int32_t`, as is `info`.
  Addresses info;

  [[nodiscard]] bool factorises() const { return stage_of(action) == Stage::factorise; }
  [[nodiscard]] bool solves() const { return stage_of(action) == Stage::solve; }
  [[nodiscard]] bool writes_info() const { return factorises() || finds_zeros; }
  [[nodiscard]] bool mirrors() const { return inverts && is_cholesky(); }
  [[nodiscard]] bool is_cholesky() const {
    return action == Action::cholesky || action == Action::solve_cholesky;
  }

  [[nodiscard]] Nature nature() const { return {OperationKind::blas, true, type}; }
  void accesses(const Bin& bin, VisitAccess visit) const;
  [[nodiscard]] Cost cost(const Bin& bin) const;
  static void sizes(const Bin& bin, VisitSize visit) {
    visit("m", bin.shape.m);
    visit("n", bin.shape.n);
  }

  [[nodiscard]] Substitution forward(const System& system) const {
    return {triangular(system, system.x, system.factors, !is_cholesky() && !system.transposed)};
  }

  /// Read from its last row and column, the upper triangle is a lower one.
  [[nodiscard]] Substitution backward(const System& system) const {
    const Layout& lower = system.factors;
    const Layout upper = !is_cholesky() ? lower
                                        : Layout{lower.col_stride, lower.row_stride,
                                                 lower.conjugate != math::is_complex(type)};
    return {triangular(system, {-system.x.row_stride, system.x.col_stride},
                       {-upper.row_stride, -upper.col_stride, upper.conjugate}, system.transposed),
            (system.m - 1) * (upper.row_stride + upper.col_stride),
            (system.m - 1) * system.x.row_stride};
  }

 private:
  enum class Stage : std::uint8_t { factorise, solve, swap };

  static constexpr Stage stage_of(Action action) {
    switch (action) {
      case Action::cholesky:
      case Action::lu: return Stage::factorise;
      case Action::solve_cholesky:
      case Action::solve_lu: return Stage::solve;
      case Action::swap_rows: break;
    }
    return Stage::swap;
  }

  static Shape triangular(const System& system, const Layout& x, const Layout& l, bool unit) {
    return {system.m,
            system.n,
            x,
            {system.m, l, x},
            unit ? Structure::unit_triangular : Structure::triangular};
  }
};

}  // namespace shoal::ops
