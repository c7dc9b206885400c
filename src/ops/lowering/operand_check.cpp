#include "ops/lowering/operand_check.hpp"

#include "ops/aliasing/overlap.hpp"
#include "ops/lowering/reach.hpp"

namespace shoal::ops {

std::string printable(Size size) { return formatted("{}x{}", size.view.rows, size.view.cols); }

std::string printable(SizeAndStrides shape) {
  return formatted("{} with row stride {} and column stride {}", printable(Size{shape.view}),
                   shape.view.row_stride, shape.view.col_stride);
}

Index OperandChecker::length(const char* name, const Operand& operand) const {
  if (operand.form != Form::strided) {
    return operand.form == Form::lone ? 1 : operand.size;
  }
  Index length = 1;
  for (const Repeat& level : repeats(operand)) {
    if (level.count < 0) {
      refuse(whole_batch, "{} is strided with a negative count, {}", name, level.count);
    }
    if (__builtin_mul_overflow(length, level.count, &length)) {
      refuse(whole_batch, "the number of items of {} overflows at a count of {}", name,
             level.count);
    }
  }
  return length;
}

void OperandChecker::agree(const char* name, Index length) {
  if (leader_ == nullptr) {
    leader_ = name;
    items_ = length;
  } else if (length != items_) {
    refuse(whole_batch, "batch lengths disagree: {} has {} and {} has {}", leader_, items_, name,
           length);
  }
}

void OperandChecker::check_view(const char* name, const View& view, const Operand& operand,
                                Index i) const {
  if (view.rows < 0 || view.cols < 0) {
    refuse(i, "{} has a negative size, {}", name, Size{view});
  }
  if (is_empty(view)) {
    return;
  }
  if (view.short_ld) {
    refuse(i, "the leading dimension of {} is too small: it is {}", name, SizeAndStrides{view});
  }
  if (!Reach(view).fits(element_size(operand))) {
    refuse(i, "the extent of {} overflows: it is {}", name, SizeAndStrides{view});
  }
}

void OperandChecker::check_output_view(const char* name, const View& view, const Operand& operand,
                                       Index i) const {
  check_view(name, view, operand, i);
  if (!is_empty(view) && overlaps_itself(view)) {
    refuse(i, "the output {} overlaps itself: it is {}", name, SizeAndStrides{view});
  }
}

void OperandChecker::check_strided(const char* name, const Operand& operand) const {
  check_view(name, operand.first, operand, 0);
  if (is_empty(operand.first)) {
    return;
  }
  Reach extent(operand.first);
  for (const Repeat& level : repeats(operand)) {
    extent.add(level.stride, level.count);
    if (!extent.fits(element_size(operand))) {
      refuse(whole_batch, "the extent of {} overflows: it has {} items of {} at a stride of {}",
             name, level.count, Size{operand.first}, level.stride);
    }
  }
}

void OperandChecker::check_strided_output(const char* name, const Operand& output) const {
  check_output_view(name, output.first, output, 0);
  check_strided(name, output);
  if (is_empty(output.first)) {
    return;
  }
  if (const auto pair = find_collision(output.first, repeats(output))) {
    refuse(pair->second,
           "{} overlaps the {} of item {}: each is {}, and they start {} elements apart", name,
           name, pair->first, SizeAndStrides{output.first},
           static_cast<Index>(address_of(strided_address(output, pair->second)) -
                              address_of(strided_address(output, pair->first))) /
               element_size(output));
  }
}

void OperandChecker::check_span(const char* name, const Values* span, Index needed,
                                const char* rule) const {
  if (span != nullptr && span->size != needed) {
    refuse(whole_batch, "{} has a length of {}, but needs {}: {}", name, span->size, needed, rule);
  }
  if (span != nullptr && span->data == nullptr && needed > 0) {
    refuse(whole_batch, "{} has a length of {}, but its pointer is null", name, needed);
  }
}

void OperandChecker::refuse_null(const char* name, const Operand& operand, Index i) const {
  refuse(i, "{} is {}, but its pointer is null", name, Size{item_view(operand, i)});
}

}  // namespace shoal::ops
