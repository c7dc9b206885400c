#pragma once

#include "ops/blas/routine.hpp"
#include "ops/lowering/operand_check.hpp"

#include <shoal/level3.hpp>

namespace shoal::ops {

/// Throws `InvalidArgument` for each way in which a level-3 call can be wrong.
class Checker : public OperandChecker {
 public:
  /// Checks all that concerns the batch as a whole: lengths, and strided operands.
  Checker(const detail::Level3Call& call, const Operand& output);

  /// The same as `items()`, unless the output is `summed`.
  [[nodiscard]] Index outputs() const { return outputs_; }

  /// The output that item i is added into.
  [[nodiscard]] Index checked_target(Index i) const;

  /// Sizes, strides and overlap of output i.
  void check_output(const View& c, Index i) const {
    check_output_view(routine_.output_name(), c, output_.type, i);
  }
  /// The options and inputs of item i, and that they conform with its output.
  void check_item(const Item& item, Index i) const;

  void check_output_address(const void* address, Index i) const {
    if (address == nullptr) [[unlikely]] {
      refuse_null(routine_.output_name(), output_, i);
    }
  }

  /// For an item whose output is not empty and whose k is not 0.
  void check_input_addresses(const void* a, const void* b, Index i) const {
    if ((a == nullptr || b == nullptr) && !known_zero(*call_.alpha, i)) [[unlikely]] {
      refuse_null(a == nullptr ? "A" : routine_.b_name(), a == nullptr ? *call_.a : *call_.b, i);
    }
  }

 private:
  void check_lengths();
  void check_conformity(const Item& item, Index i) const;

  const detail::Level3Call& call_;
  const Operand& output_;
  const RoutineTraits& routine_;
  Index outputs_ = 1;
};

}  // namespace shoal::ops
