#pragma once

#include "sim/memory/range.hpp"
#include "support/math/layout.hpp"

#include <shoal/detail/function.hpp>

namespace shoal::sim {

/// The bytes of one item, as offsets from its address. Until they are listed, it costs the same
/// whatever the sizes are, so that absurd ones can be refused first.
class Pattern {
 public:
  Pattern() = default;
  /// So many bytes in a row.
  explicit Pattern(Index bytes) : Pattern(1, 1, {}, bytes) {}
  /// A matrix with elements of `size` bytes. Of all but a general one, the lower triangle.
  Pattern(Index rows, Index cols, const math::Layout& layout, Index size,
          math::Structure structure = math::Structure::general);

  [[nodiscard]] bool empty() const { return hull_.empty(); }
  [[nodiscard]] Range hull() const { return hull_; }
  /// Whether it is known to be all of its hull.
  [[nodiscard]] bool is_dense() const { return dense_; }

  /// Visits its runs of bytes, which may overlap, in no order and in constant memory.
  void for_each_run(detail::FunctionRef<Range> visit) const;
  /// Normalised. They are listed at the first call.
  [[nodiscard]] const Ranges& ranges() const;

 private:
  [[nodiscard]] Range element(Index line, Index i) const;

  // It is walked along lines of the direction that is contiguous, if one is.
  bool by_rows_ = false;
  Index lines_ = 0;
  Index length_ = 0;
  Index along_ = 0;
  Index across_ = 0;
  Index size_ = 0;
  bool full_ = true;
  Index below_ = 0;  // 1 if the diagonal is left out
  bool dense_ = false;
  Range hull_;
  mutable Ranges ranges_;
};

}  // namespace shoal::sim
