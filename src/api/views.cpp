// What views and batch forms do not have in their headers.

#include "ops/lowering/operand.hpp"
#include "support/format.hpp"

#include <shoal/batch.hpp>
#include <shoal/error.hpp>
#include <shoal/matrix.hpp>

namespace shoal::detail {
namespace {

// `Matrix::block`, for elements of `size` bytes.
View block_of(const View& whole, Index size, Index row, Index col, Index rows, Index cols) {
  const Matrix<const char> bytes{static_cast<const char*>(whole.data), whole.rows, whole.cols,
                                 wrapping_product(whole.row_stride, size),
                                 wrapping_product(whole.col_stride, size)};
  View part = whole;
  part.data = bytes.block(row, col, rows, cols).data;
  part.rows = rows;
  part.cols = cols;
  return part;
}

}  // namespace

void cut_block(Operand& operand, Index row, Index col, Index rows, Index cols) {
  operand.first = block_of(operand.first, ops::element_size(operand), row, col, rows, cols);
}

BatchState block_of(const BatchState& batch, Index row, Index col, Index rows, Index cols) {
  const Operand whole = batch.describe();
  const auto item = [&, size = ops::element_size(whole)](Index i) {
    return block_of(ops::item_view(whole, i), size, row, col, rows, cols);
  };
  const auto list = [&](const auto& entry) {
    std::vector<decltype(entry(0))> entries(whole.size);
    for (Index i = 0; i < whole.size; ++i) {
      entries[i] = entry(i);
    }
    return hold(std::move(entries));
  };
  Operand part = batch.operand;
  if (whole.form == Form::listed) {
    part.transpose = part.conjugate = false;
    return {part, list(item)};
  }
  cut_block(part, row, col, rows, cols);
  return {part, list([&](Index i) { return item(i).data; })};
}

void refuse_block(Index rows, Index cols, Index row, Index col, Index block_rows,
                  Index block_cols) {
  throw InvalidArgument(
      formatted("block: a {}x{} block at ({}, {}) does not lie inside a {}x{} matrix", block_rows,
                block_cols, row, col, rows, cols));
}

void refuse_nesting() {
  throw InvalidArgument(formatted(
      "strided: a batch nests at most {} levels; list the addresses with gathered instead",
      max_nesting));
}

}  // namespace shoal::detail
