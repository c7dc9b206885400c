#pragma once

#include "ops/family.hpp"
#include "ops/lowering/lowering.hpp"

#include <vector>

namespace shoal::ops {

/// One output, which is m x n and never empty, and how its terms lie.
struct SumShape {
  Index m = 0;
  Index n = 0;
  Layout y;
  Layout x = {};

  friend bool operator==(const SumShape&, const SumShape&) = default;
};

/// Each output Y gets alpha X of each of its terms added to it, in order. A term whose alpha is 0
/// is not read. An output of more than `math::short_sum` terms adds them in blocks.
struct Accumulate : Binned<SumShape> {
  Accumulate() {}  // NOLINT(*-use-equals-default): a variant would clear all of it first

  ElementType type = ElementType::f32;
  Addresses y;  ///< By output.
  Addresses x;  ///< By term.
  Scalars alpha;
  std::vector<Index> starts;   ///< Output i has the terms [starts[i], starts[i + 1]), and not none.
  RareList<Index> term_order;  ///< The caller's number for each term.
  RareList<Layout> x_layouts;  ///< By term. It is empty if each has its bin's.

  [[nodiscard]] const Layout& x_layout(const SumShape& shape, Index term) const {
    return x_layouts.empty() ? shape.x : x_layouts[term];
  }

  [[nodiscard]] Nature nature() const { return {OperationKind::blas, true, type}; }
  void accesses(const Bin& bin, VisitAccess visit) const;
  [[nodiscard]] Cost cost(const Bin& bin) const;
  static void sizes(const Bin& bin, VisitSize visit) { visit("n", bin.shape.m * bin.shape.n); }
};

struct AccumulateRoutine : Signature {};

void lower(const AccumulateRoutine& routine, const Request& request);

namespace routines {

inline constexpr AccumulateRoutine summed_axpy{{"axpy", {input("X"), output("Y")}, {"alpha"}}};

}  // namespace routines
}  // namespace shoal::ops
