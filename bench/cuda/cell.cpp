#include "cuda/cell.hpp"

#include <algorithm>
#include <random>

#include "measure/operation.hpp"

namespace shoal::bench {
namespace {

// A, B, C, the pivots and `info`.
std::array<Use, 5> uses_of(const Cell& cell, Index n) {
  const Use none;
  const Use square{n, n, 1};
  const Use triangle{n, n, 1, true};
  const Use column{n, 1, 1};
  const Use number{1, 1, 1};
  const auto updated = [](Use use) {
    use.passes = 2;
    return use;
  };
  switch (cell.routine) {
    case Routine::gemm: return {square, square, updated(square)};
    case Routine::syrk: return {square, none, updated(triangle)};
    case Routine::trsm: return {triangle, none, {n, cell.columns > 0 ? cell.columns : n, 2}};
    case Routine::potrf: return {none, none, updated(triangle), none, number};
    case Routine::getrf: return {none, none, updated(square), column, number};
    case Routine::potrs: return {triangle, none, updated(column)};
    case Routine::getrs: return {square, none, updated(column), column};
    case Routine::solve: return {square, none, updated(column), none, number};
    case Routine::inverse: return {square, none, square, none, number};
    case Routine::density: break;
  }
  return {triangle, column, number, none, number};
}

}  // namespace

const char* name_of(Routine routine) {
  constexpr std::array names{"gemm",  "syrk",  "trsm",  "potrf",   "getrf",
                             "potrs", "getrs", "solve", "inverse", "density"};
  return names.at(static_cast<std::size_t>(routine));
}

std::string name_of(const Cell& cell) {
  return std::string(measure::letter(cell.type)) + name_of(cell.routine);
}

Use use_of(const Cell& cell, Operand operand, Index order) {
  Use use = uses_of(cell, order).at(static_cast<std::size_t>(operand));
  use.row_major = cell.row_major;
  return use;
}

std::vector<Index> tile_orders(const Cell& cell) {
  // Small items that share a warp should differ in their pivots.
  const Index copies = cell.lone ? 1 : cell.is_mixed() || cell.order > 32 ? 8 : 64;
  std::vector<Index> orders;
  for (Index n = cell.is_mixed() ? cell.least : cell.order; n <= cell.order; ++n) {
    orders.insert(orders.end(), copies, n);
  }
  std::ranges::shuffle(orders, std::minstd_rand{});
  return orders;
}

Index tile_count(const Cell& cell) {
  Index elements = 0;
  for (const Index n : tile_orders(cell)) {
    for (const Operand operand : matrix_operands) {
      elements += use_of(cell, operand, n).elements();
    }
  }
  return cell.lone ? 1 : std::max<Index>(working_set / (elements * size_of(cell.type)), 1);
}

}  // namespace shoal::bench
