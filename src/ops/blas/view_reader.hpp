#pragma once

#include "ops/aliasing/extent.hpp"
#include "ops/blas/level3_list.hpp"
#include "ops/lowering/operand_check.hpp"

namespace shoal::ops {

struct Sides {
  std::uint8_t rows;
  std::uint8_t cols;

  friend bool operator==(const Sides&, const Sides&) = default;
};

/// Reads the views of a listed or lone operand, which must all lie in one direction.
class ViewReader {
 public:
  ViewReader(const Operand& operand, Index count)
      : first_(operand.form == Form::listed ? operand.entries : &operand.first),
        step_(operand.form == Form::listed ? sizeof(View) : 0),
        size_(element_size(operand)),
        conjugate_(item_view(operand, 0).conjugate) {
    // A view with two unit strides is a vector, and fits either direction.
    for (Index i = 0; i < (step_ == 0 ? 1 : count); ++i) {
      if (const auto view = read_entry<View>(first_, i);
          view.row_stride != view.col_stride && !is_empty(view)) {
        stored_by_rows_ = view.row_stride != 1;
        break;
      }
    }
    by_rows_ = stored_by_rows_ != (operand.form == Form::listed && operand.transpose);
  }

  /// A view that lies as the operand's do.
  [[nodiscard]] View sample() const {
    return {nullptr, 2, 2, by_rows_ ? 2 : 1, by_rows_ ? 1 : 2, conjugate_};
  }

  /// Reads `count` views from `first` on into operand `Which` of as many items. A view's sides are
  /// 0 unless it is small, not empty, and lies as the others do.
  template <std::size_t Which>
  void read(Index first, Index count, Level3List::Item* items, Sides* sides, Bytes& hull) const {
    stored_by_rows_ ? read<Which, 1>(first, count, items, sides, hull)
                    : read<Which, 0>(first, count, items, sides, hull);
    for (Index i = 0; by_rows_ && i < count; ++i) {
      std::swap(sides[i].rows, sides[i].cols);
    }
  }

 private:
  // One operand at a time leaves registers for all that the loop needs.
  template <std::size_t Which, Index Along>
  [[gnu::noinline]] void read(Index first, Index count, Level3List::Item* items, Sides* sides,
                              Bytes& hull) const {
    constexpr std::uint64_t most = CompactSizes::most_size;
    const std::array<bool, 2> wanted{read_entry<View>(first_, 0).conjugate, false};
    const auto flags = read_entry<std::uint16_t>(wanted.data(), 0);
    const Index step = step_;
    const Index size = size_;
    const void* view = displaced(first_, first * step);
    Bytes all = hull;
    for (const Sides* const end = sides + count; sides != end;
         ++items, ++sides, view = displaced(view, step)) {
      const auto field = [view](Index offset, Index which) {
        return read_entry<std::uint64_t>(displaced(view, offset), which);
      };
      const std::uint64_t length = field(offsetof(View, rows), Along);
      const std::uint64_t lines = field(offsetof(View, rows), 1 - Along);
      const std::uint64_t ld = field(offsetof(View, row_stride), 1 - Along);
      void* const data = read_entry<void*>(view, 0);
      if (field(offsetof(View, row_stride), Along) != 1 || length - 1 >= most ||
          lines - 1 >= most || ld > CompactSizes::most_ld || data == nullptr ||
          read_entry<std::uint16_t>(displaced(view, offsetof(View, conjugate)), 0) != flags ||
          (Which == 2 && ld < length && lines > 1)) [[unlikely]] {
        *sides = {};
        continue;
      }
      all.include({address_of(data), address_of(data) + ((lines - 1) * ld + length) * size});
      (Which == 0 ? items->a : Which == 1 ? items->b : items->c) = data;
      items->sizes.ld[Which] = static_cast<std::int32_t>(ld);
      *sides = {static_cast<std::uint8_t>(length), static_cast<std::uint8_t>(lines)};
    }
    hull = all;
  }

  const void* first_;
  Index step_;
  Index size_;
  bool conjugate_;
  bool stored_by_rows_ = false;  // before the operand's own transposition
  bool by_rows_;
};

}  // namespace shoal::ops
