// Checks a level-1 call, and lowers it.

#include "ops/blas/lower_level1.hpp"

#include "ops/blas/walk.hpp"
#include "ops/lowering/driver.hpp"
#include "ops/operation.hpp"

namespace shoal::ops {

inline std::uint64_t hash_of(const PairShape& shape) {
  return mix(mix(mix(hash_of(shape.x), shape.m), shape.n), static_cast<Index>(hash_of(shape.y)));
}

namespace {

class Level1Rules : public Lowering {
 public:
  using Item = LoweredItem<PairShape, 2>;

  Level1Rules(const Level1Routine& routine, const Call& call, Level1& lowered)
      : Lowering(routine, call), lowered_(lowered), y_(routine.last()) {
    lowered.action = routine.action;
    lowered.x_type = operand(0).type;
    lowered.y_type = operand(y_).type;
    lowered.opaque_size = operand(0).opaque_size;
    if (call.spans[0] != nullptr) {
      check_results(*call.spans[0]);
    }
  }

  /// A routine with one operand has it as both X and Y.
  std::array<Binding, 2> bindings() { return {{{y_, &lowered_.y}, {0, &lowered_.x}}}; }

  [[nodiscard]] bool reads_inputs(Index i) const {
    return lowered_.action != Level1::Action::add || !known_zero(*call().scalars[0], i);
  }

  [[nodiscard]] Item lower_item(const std::array<View, 2>& views, Index i) const {
    const auto& [y, x] = views;
    check_item(x, y, i);
    PairShape shape;
    if (is_empty(x)) {
      return {shape, lowered_.reduces()};
    }
    if (math::is_complex(lowered_.x_type) && lowered_.action == Level1::Action::dot) {
      shape.x.conjugate = x.conjugate != (call().routine == detail::Routine::dot);
      shape.y.conjugate = y.conjugate;
    } else if (math::is_complex(lowered_.x_type) && lowered_.writes_y()) {
      // Storing conjugates is the same as conjugating all that goes in.
      shape.x.conjugate = x.conjugate != y.conjugate;
      shape.conjugate_scalars = y.conjugate;
    }
    Walk walk;
    walk.add(x.rows, x.row_stride, y.row_stride);
    walk.add(x.cols, x.col_stride, y.col_stride);
    if (lowered_.action != Level1::Action::largest) {
      walk.reorder();
    }
    walk.join();
    walk.describe(shape);
    return {shape, true, 2, {walk.y_offset(), walk.x_offset()}};
  }

  void finish() {
    lower_scalars(call().scalars[0], lowered_.items, lowered_.order, lowered_.alpha);
    lower_scalars(call().scalars[1], lowered_.items, lowered_.order, lowered_.beta);
    lower_span(call().spans[0], lowered_.result_size(), lowered_.order, lowered_.results);
  }

 private:
  void check_results(const Values& results) const {
    const Index x_rows = operand(0).first.rows;
    const Index y_rows = operand(y_).first.rows;
    if (lowered_.reduces() && results.size != items()) {
      refuse(whole_batch, "results has a length of {}, but needs one for each of the {} items",
             results.size, items());
    }
    if (!lowered_.reduces() && (results.size != x_rows || results.size != y_rows)) {
      refuse(whole_batch, "lengths disagree: numerators has {}, denominators {} and results {}",
             x_rows, y_rows, results.size);
    }
    check_span(0, results.size, "");
  }

  void check_item(const View& x, const View& y, Index i) const {
    for (std::size_t k = 0; k <= y_; ++k) {
      const View& view = k == 0 ? x : y;
      signature().operands[k].written ? check_output_view(name_of(k), view, operand(k), i)
                                      : check_view(name_of(k), view, operand(k), i);
    }
    if (!same_size(x, y)) {
      refuse(i, "X is {} and Y is {}, but they must be of one size", Size{x}, Size{y});
    }
    if (Index elements = 0; __builtin_mul_overflow(x.rows, x.cols, &elements)) {
      refuse(i, "the number of elements of X overflows: it is {}", Size{x});
    }
  }

  Level1& lowered_;
  const std::size_t y_;  // its position among the operands
};

// Makes one item of all, if two strides describe them: tiny items then run at full speed.
void fold_batch(Level1& op) {
  auto& [shape, first, count] = op.only_bin;
  Walk walk;
  walk.add(shape.m, shape.x.row_stride, shape.y.row_stride);
  walk.add(shape.n, shape.x.col_stride, shape.y.col_stride);
  walk.add(count, op.x.stride / op.x_size(), op.y.stride / op.y_size());
  walk.reorder();
  walk.join();
  if (walk.is_matrix()) {
    walk.describe(shape);
    count = 1;
    op.x.base = displaced(op.x.base, walk.x_offset() * op.x_size());
    op.y.base = displaced(op.y.base, walk.y_offset() * op.y_size());
  }
}

}  // namespace

void lower(const Level1Routine& routine, const Request& request) {
  auto& lowered = request.operation.what.emplace<Level1>();
  Level1Rules rules(routine, request.call, lowered);
  Driver(rules, lowered).run(request);
  if (lowered.items > 1 && lowered.is_regular && !lowered.reduces() &&
      lowered.alpha.same_for_all() && lowered.beta.same_for_all()) {
    fold_batch(lowered);
  }
}

}  // namespace shoal::ops
