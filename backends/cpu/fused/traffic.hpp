#pragma once

#include "cpu/fused/lanes.hpp"
#include "ops/fused/rounds.hpp"

#include <vector>

namespace shoal::cpu {

/// The pieces that hold the numbers of an item that a tape reads, or those that it writes.
struct Cover {
  std::vector<Piece> pieces;
  std::unique_ptr<Cell[]> cells;  // NOLINT(*-c-arrays): the pieces point into it
};

/// How the items of one operand lie in memory, for one bin of a fused function.
class Traffic {
 public:
  Traffic(const ops::Fused& op, const ops::Fused::Bin& bin, std::size_t k);

  [[nodiscard]] std::size_t operand() const { return operand_; }
  /// Whether its items are found through a list. If not, they are `stride` bytes apart.
  [[nodiscard]] bool is_listed() const { return listed_; }
  [[nodiscard]] Index stride() const { return stride_; }
  /// In bytes, of each of an item's real numbers, in the order of a tape's cells.
  [[nodiscard]] std::span<const Index> offsets() const { return offsets_; }

  /// Whether each number of neighbouring items lies side by side, as in a cell.
  [[nodiscard]] bool lies_as_cells() const { return !listed_ && stride_ == real_size_; }
  /// Whether every offset in a few bundles fits an instruction.
  [[nodiscard]] bool is_near() const;
  /// Whether machine code moves it: in whole cells, or in pieces of `direct_bytes`.
  [[nodiscard]] bool is_direct() const {
    return is_near() && (lies_as_cells() || shortest_run_ * real_size_ >= direct_bytes);
  }
  static constexpr Index direct_bytes = 16;

  /// Pieces of `shortest` to `longest` numbers, for a tape's cells of this operand.
  [[nodiscard]] Cover cover(std::span<const Cell> cells, Index longest, Index shortest = 1) const;
  /// Adds what holds that part of the `slots` items from number `ahead` on.
  void add_lines(ops::Part part, std::int32_t stream, Index ahead, int slots,
                 std::vector<CacheLine>& lines) const;

  friend bool operator==(const Traffic&, const Traffic&) = default;

 private:
  /// Where the contiguous numbers from `start` on end, in `order_`.
  [[nodiscard]] std::size_t end_of_run(std::size_t start) const;

  std::size_t operand_;
  Index real_size_;
  Index rows_;
  Index parts_;  // of an element
  bool listed_ = false;
  Index stride_ = 0;
  Index shortest_run_ = 0;
  std::vector<Index> offsets_;
  std::vector<std::uint32_t> order_;  // of those, ascending
};

}  // namespace shoal::cpu
