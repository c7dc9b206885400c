#pragma once

#include "cpu/simd/views.hpp"
#include "ops/blas/level3.hpp"

#include <array>

namespace shoal::cpu {

/// Fetches the coming items of a bin while the present ones are computed. The processor's own
/// prefetcher would only start on an item once a kernel stalls on it; and a burst of requests
/// between two runs would stall too. So each register tile asks for its share.
class Lookahead {
 public:
  /// Whether a batch of this size will come from memory. From a cache, fetching only costs time.
  static bool pays(double bytes) { return bytes > 16 * 1024 * 1024; }

  /// Runs are short, so that a tile of each of their items makes no more requests than can be in
  /// flight.
  static constexpr Index run_bytes = Index{6} << 10;

  /// For the outputs [begin, end) of a bin, and their products.
  Lookahead(const ops::Level3& op, const ops::Shape& shape, Index begin, Index end);

  /// Says that the products before `end` are about to be computed, `count` of them together.
  void reach(Index end, Index count);

  /// Fetches in proportion to a tile that computes this many elements of one product.
  void advance(Index elements);

 private:
  bool next_operand();

  struct Operand {
    const ops::Addresses* addresses = nullptr;
    Index offset = 0;  // to the lowest byte of an item
    Index bytes = 0;   // 0 if it is not worth fetching
  };

  const ops::Level3& op_;
  std::array<Operand, 3> operands_;  // A, B and C
  Index bytes_per_element_ = 0;
  Index together_ = 1;  // products
  Index end_;
  Index limit_ = 0;

  Index product_;
  Index output_;
  std::size_t operand_ = 0;
  const char* next_ = nullptr;
  Index left_ = 0;
};

}  // namespace shoal::cpu
