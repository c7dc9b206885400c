#pragma once

#include "cpu/simd/views.hpp"
#include "ops/blas/level3_list.hpp"

#include <array>

namespace shoal::cpu {

/// Fetches the coming items while the present ones are computed. The processor's own
/// prefetcher would only start on an item once a kernel stalls on it; and a burst of requests
/// between two runs would stall too. So each register tile asks for its share.
class Lookahead {
 public:
  /// Whether a batch of this size will come from memory. From a cache, fetching only costs time.
  static bool pays(double bytes) { return bytes > 16 * 1024 * 1024; }

  /// Runs are short, so that a tile of each of their items makes no more requests than can be in
  /// flight.
  static constexpr Index run_bytes = Index{6} << 10;

  /// Fetches in proportion to a tile that computes this many elements of one product.
  void advance(Index elements);

 protected:
  Lookahead() = default;
  Lookahead(const Lookahead&) = default;
  Lookahead& operator=(const Lookahead&) = default;
  ~Lookahead() = default;

  /// Has `aim_at` the next operand to fetch, if there is one to fetch now.
  virtual bool next_operand() = 0;
  void aim_at(const void* first, Index bytes);

  Index bytes_per_element_ = 0;
  Index left_ = 0;  // of the present operand

 private:
  const char* next_ = nullptr;
};

class BinLookahead final : public Lookahead {
 public:
  /// For the outputs [begin, end) of a bin, and their products.
  BinLookahead(const ops::Level3& op, const ops::Shape& shape, Index begin, Index end);

  /// Says that the products before `end` are about to be computed, `count` of them together.
  void reach(Index end, Index count);

 private:
  bool next_operand() override;

  struct Operand {
    const ops::Addresses* addresses = nullptr;
    Index offset = 0;  // to the lowest byte of an item
    Index bytes = 0;   // 0 if it is not worth fetching
  };

  const ops::Level3& op_;
  std::array<Operand, 3> operands_;  // A, B and C
  Index together_ = 1;               // products
  Index end_;
  Index limit_ = 0;

  Index product_;
  Index output_;
  std::size_t operand_ = 0;
};

class ListLookahead final : public Lookahead {
 public:
  explicit ListLookahead(const ops::Level3List& op) : op_(op) {}

  /// Says that an item is about to be computed.
  void reach(Index item);

 private:
  bool next_operand() override;

  const ops::Level3List& op_;
  Index item_ = 0;
  Index limit_ = 0;
  std::size_t operand_ = 0;
};

}  // namespace shoal::cpu
