#pragma once

#include <shoal/detail/operand.hpp>
#include <shoal/index.hpp>

#include <cstdint>

namespace shoal::ops {

/// The distance between the first and the last element of an operand, in elements.
class Reach {
 public:
  explicit Reach(const detail::View& view) {
    add(view.row_stride, view.rows);
    add(view.col_stride, view.cols);
  }

  void add(Index stride, Index count) {
    std::uint64_t span = 0;
    overflow_ |= __builtin_mul_overflow(detail::magnitude(stride), count - 1, &span);
    overflow_ |= __builtin_add_overflow(elements_, span, &elements_);
  }

  [[nodiscard]] bool fits(Index element_size) const {
    Index bytes = 0;
    return !overflow_ && !__builtin_mul_overflow(elements_, element_size, &bytes);
  }

 private:
  std::uint64_t elements_ = 1;
  bool overflow_ = false;
};

}  // namespace shoal::ops
