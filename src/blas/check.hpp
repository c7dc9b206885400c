#pragma once

#include "blas/operand.hpp"
#include "blas/routine.hpp"

#include <shoal/level3.hpp>

namespace shoal::blas {

/// Throws `InvalidArgument` for each way in which a level-3 call can be wrong.
class Checker {
 public:
  /// Checks all that concerns the batch as a whole: lengths, and strided operands.
  Checker(const detail::Level3Call& call, const Operand& output);

  [[nodiscard]] Index items() const { return items_; }
  /// The same as `items()`, unless the output is `summed`.
  [[nodiscard]] Index outputs() const { return outputs_; }

  /// The output that item i is added into.
  [[nodiscard]] Index checked_target(Index i) const;

  /// Sizes, strides and overlap of output i.
  void check_output(const View& c, Index i) const;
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
      refuse_null(a == nullptr ? "A" : "B", a == nullptr ? *call_.a : *call_.b, i);
    }
  }

 private:
  void check_lengths();
  [[nodiscard]] Index length(const char* name, const Operand& operand) const;
  void check_view(const char* name, const View& view, ElementType type, Index i) const;
  void check_strided(const char* name, const Operand& operand) const;
  void check_conformity(const Item& item, Index i) const;
  void check_indirect(const char* name, const Values* scalars, Index count) const;

  [[noreturn]] void refuse_null(const char* name, const Operand& operand, Index i) const;
  template <class... Args>
  [[noreturn]] void refuse(Index item, const char* format, const Args&... args) const;

  const detail::Level3Call& call_;
  const Operand& output_;
  const RoutineTraits& routine_;
  Index items_ = 1;
  Index outputs_ = 1;
};

}  // namespace shoal::blas
