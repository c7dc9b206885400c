// One cell of the benchmark: a routine, its type and its sizes, and how its operands lie.
#pragma once

#include <shoal/index.hpp>

#include "testkit/element.hpp"

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace shoal::bench {

/// All take the left side, the lower triangle and alpha = beta = 1. `density` is a fused function:
/// the log of a Gaussian density, from a covariance matrix and a point.
enum class Routine : std::uint8_t {
  gemm,
  syrk,
  trsm,
  potrf,
  getrf,
  potrs,
  getrs,
  solve,
  inverse,
  density
};

/// The bytes of a cell's matrices: five times the L2 cache of an H100.
inline constexpr Index working_set = Index{256} << 20;

struct Cell {
  Routine routine = Routine::gemm;
  testkit::Type type = testkit::Type::f64;
  Index order = 0;
  Index least = 0;    ///< If it is not 0, the items have all the orders from this to `order`.
  Index columns = 0;  ///< Of the B of a trsm, if that is not square.
  bool row_major = false;
  bool lone = false;  ///< One item, and not as many as fill the working set.

  [[nodiscard]] bool is_mixed() const { return least > 0; }
  friend auto operator<=>(const Cell&, const Cell&) = default;
};

const char* name_of(Routine routine);
/// Such as "dgemm".
std::string name_of(const Cell& cell);

/// The result is always C. A solve works in it.
enum class Operand : std::uint8_t { a, b, c, pivots, info };
inline constexpr std::array matrix_operands{Operand::a, Operand::b, Operand::c};

/// An operand of one item. It is packed, and the next item follows it without a gap.
struct Use {
  Index rows = 0;
  Index cols = 0;
  int passes = 0;      ///< 1 if it is read or written, and 2 if both.
  bool lower = false;  ///< Whether only that triangle is needed.
  bool row_major = false;

  [[nodiscard]] Index elements() const { return rows * cols; }
  [[nodiscard]] Index offset(Index i, Index j) const {
    return row_major ? i * cols + j : i + j * rows;
  }
};

/// It is empty if the routine has no such operand.
Use use_of(const Cell& cell, Operand operand, Index order);

/// A batch is one short *tile* of items, repeated. These are the orders of its items. Unless the
/// cell is lone each comes a multiple of 8 times, so that every tile starts a sector.
std::vector<Index> tile_orders(const Cell& cell);

/// How many tiles fill the working set.
Index tile_count(const Cell& cell);

}  // namespace shoal::bench
