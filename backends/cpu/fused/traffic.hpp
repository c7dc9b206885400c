#pragma once

#include "cpu/fused/lanes.hpp"
#include "ops/fused/rounds.hpp"

#include <vector>

namespace shoal::cpu {

/// How one operand's items get from memory into cells, and back.
class Traffic {
 public:
  Traffic(const ops::Fused& op, const ops::Fused::Bin& bin, std::size_t k);

  /// Has it prefetch, and returns how many cache lines a bundle of `slots` items then asks for.
  Index plan_lines(const ops::Addresses& addresses, int slots);
  /// The cells are a tape's for this operand.
  void plan_pieces(std::span<const Cell> inputs, std::span<const Cell> outputs, int slots);

  [[nodiscard]] std::size_t operand() const { return operand_; }
  /// In bytes, of each of an item's real numbers, in the order of a tape's cells.
  [[nodiscard]] std::span<const Index> offsets() const { return offsets_; }
  /// It refers to `addresses`.
  [[nodiscard]] Stream stream(const ops::Addresses& addresses) const;

 private:
  std::vector<Piece> cover(std::span<const Cell> cells, int slots);

  std::size_t operand_;
  Index real_size_;
  std::vector<Index> offsets_;
  std::vector<std::uint32_t> order_;  // of those, ascending
  std::vector<Cell> cells_;           // of the pieces, which point into it
  std::vector<Piece> loads_;
  std::vector<Piece> stores_;
  std::vector<Index> lines_;
  bool dense_ = false;
};

}  // namespace shoal::cpu
