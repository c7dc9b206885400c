#pragma once

#include "calls/job.hpp"

// A call that passes over its matrices several times does so piece by piece on the CPU, so that the
// later passes find them in the cache.
namespace shoal::python {

/// Some entries of a batch's first axis, or by default the whole batch.
struct Piece {
  Index begin = 0;
  Index length = 0;
  Index first_item = 0;

  /// Of a stack that has the whole batch's shape, or is one matrix for all.
  [[nodiscard]] Stack of(const Stack& stack) const;
};

/// At least one. With `may_cut`, no piece's output may be another's input.
std::vector<Piece> pieces_of(const Job& job, const Stack& stack, bool may_cut);

}  // namespace shoal::python
