// The errors of views and batch forms, which are otherwise all in their headers.

#include "support/format.hpp"

#include <shoal/batch.hpp>
#include <shoal/error.hpp>
#include <shoal/matrix.hpp>

namespace shoal::detail {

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
