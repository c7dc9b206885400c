#pragma once

#include "ops/blas/accumulate.hpp"
#include "ops/fused/fused.hpp"

#include <vector>

namespace shoal::ops {

/// Some items of one bin of a fused function. What they give a summed operand goes first to
/// `staging`, packed, and the round's `additions` then add it up. So the items never write to one
/// place, and the order of a sum does not depend on who computes them.
struct Round {
  static constexpr Index most_items = Index{1} << 18;

  const Fused* op;
  const Fused::Bin* bin;
  Index first;
  Index count;
  void* staging;

  /// The bytes of `staging` that each item of a bin needs.
  static Index staged_bytes(const Fused& op, const Fused::Bin& bin);
  /// How the function's reads and writes of operand k lie.
  static Layout layout(const Fused& op, const Fused::Bin& bin, std::size_t k);

  /// Where the function reads and writes operand k, for `length` items from `item` on.
  [[nodiscard]] Addresses addresses(std::size_t k, Index item, Index length) const;
  [[nodiscard]] std::vector<Accumulate> additions() const;
};

}  // namespace shoal::ops
