// Cuts a sparse triangle into dense blocks, and finds which can be solved at the same time.
#pragma once

#include <vector>

#include "triangle.hpp"

namespace block_solve {

/// A dense block left of the diagonal, in row-major order.
struct Coupling {
  Index column = 0;  ///< The block row whose unknowns it multiplies.
  Index offset = 0;  ///< Where it starts in `BlockTriangle::values`.
};

/// Consecutive rows. The columns are cut at the same places, so its diagonal block is square.
struct BlockRow {
  Index first = 0;
  Index size = 0;
  Index diagonal = 0;  ///< Where its row-major diagonal block starts in `BlockTriangle::values`.
  std::vector<Coupling> couplings;
};

struct BlockTriangle {
  Index order = 0;
  std::vector<BlockRow> rows;
  std::vector<double> values;
  /// The block rows of a level need only the unknowns of earlier levels.
  std::vector<std::vector<Index>> levels;
};

/// Keeps only the blocks that hold a nonzero.
BlockTriangle cut_into_blocks(const Triangle& triangle);

}  // namespace block_solve
