// Checks a level-1 call, and lowers it.

#include "ops/blas/lower.hpp"
#include "ops/blas/walk.hpp"
#include "ops/lowering/interner.hpp"
#include "ops/lowering/lists.hpp"
#include "ops/lowering/operand_check.hpp"

#include <array>

namespace shoal::ops {
namespace {

using detail::Level1Routine;

/// With the names that its signature gives the arguments.
struct Level1Traits {
  const char* name;
  Level1::Action action;
  const char* x = "X";
  const char* y = "Y";
  const char* alpha = "alpha";
};

/// In the order of `Level1Routine`.
constexpr std::array<Level1Traits, 13> level1_routines{{
    {"copy", Level1::Action::copy},
    {"convert", Level1::Action::copy},
    {"swap", Level1::Action::swap},
    {"scal", Level1::Action::scale, "", "X"},
    {"axpy", Level1::Action::add},
    {"rot", Level1::Action::rotate, "X", "Y", "c"},
    {"rotm", Level1::Action::rotate_modified, "X", "Y", "param"},
    {"divide", Level1::Action::divide, "numerators", "denominators"},
    {"dot", Level1::Action::dot},
    {"dotu", Level1::Action::dot},
    {"nrm2", Level1::Action::norm},
    {"asum", Level1::Action::sum},
    {"iamax", Level1::Action::largest},
}};

class Level1Accesses final : public Accesses {
 public:
  Level1Accesses(const detail::Level1Call& call, const Level1Traits& routine,
                 const OperandChecker& checker, const Level1& lowered)
      : Accesses(checker), call_(call), lowered_(lowered) {
    add(routine.y, call.y, checker.items(), lowered.writes_y());
    add(routine.x, call.x, checker.items(), lowered.writes_x());
    add("results", call.results, lowered.result_size(), true);
    if (lowered.action == Level1::Action::rotate_modified) {
      add(routine.alpha, call.alpha, 5 * math::size_of(lowered.x_type), false);
    } else {
      add_scalars(routine.alpha, call.alpha);
      add_scalars("s", call.beta);
    }
  }

  [[nodiscard]] bool parts_vary() const override { return adds() && call_.alpha->per_item; }
  [[nodiscard]] Part part(const Access& /*access*/, Index i) const override {
    return adds() && known_zero(*call_.alpha, i) ? Part::none : Part::all;
  }
  [[nodiscard]] bool element_wise(const Access& x, const Access& y) const override {
    return lowered_.action == Level1::Action::divide ||
           (x.operand != nullptr && y.operand != nullptr);
  }

 private:
  [[nodiscard]] bool adds() const { return lowered_.action == Level1::Action::add; }

  const detail::Level1Call& call_;
  const Level1& lowered_;
};

class Level1Lowering {
 public:
  Level1Lowering(const detail::Level1Call& call, Level1& lowered)
      : call_(call),
        routine_(level1_routines[static_cast<std::size_t>(call.routine)]),
        checker_(routine_.name),
        x_(call.x != nullptr ? *call.x : *call.y),
        y_(call.y != nullptr ? *call.y : *call.x),
        lowered_(lowered) {}

  void run(runtime::PlanMemory* plan) {
    lowered_.action = routine_.action;
    lowered_.x_type = x_.type;
    lowered_.y_type = y_.type;
    check_batch();
    if (checker_.items() > 0) {
      x_.form == Form::listed || y_.form == Form::listed ? lower_mixed() : lower_uniform();
    }
    if (!lowered_.bins().empty()) {
      check_memory(Level1Accesses(call_, routine_, checker_, lowered_), plan);
    }
  }

 private:
  struct Pair {
    PairShape shape;
    Walk walk;

    [[nodiscard]] bool empty() const { return shape.m == 0; }
  };

  void check_batch() {
    checker_.agree(routine_.x, call_.x);
    checker_.agree(routine_.y, call_.y);
    checker_.agree(routine_.alpha, call_.alpha);
    checker_.agree("s", call_.beta);
    const Index count = checker_.items();
    checker_.check_indirect(routine_.alpha, call_.alpha, count);
    checker_.check_indirect("s", call_.beta, count);
    check_operand(routine_.x, call_.x, lowered_.writes_x());
    check_operand(routine_.y, call_.y, lowered_.writes_y());
    if (call_.results != nullptr) {
      check_results(*call_.results);
    }
  }

  void check_operand(const char* name, const Operand* operand, bool written) const {
    if (written) {
      checker_.check_not_shared(name, *operand);
    }
    if (checker_.items() > 0) {
      written ? checker_.check_strided_output(name, *operand)
              : checker_.check_strided(name, operand);
    }
  }

  void check_results(const Values& results) const {
    constexpr Index whole = OperandChecker::whole_batch;
    if (lowered_.reduces() && results.size != checker_.items()) {
      checker_.refuse(whole, "results has a length of {}, but needs one for each of the {} items",
                      results.size, checker_.items());
    }
    if (!lowered_.reduces() && (results.size != x_.first.rows || results.size != y_.first.rows)) {
      checker_.refuse(whole, "lengths disagree: numerators has {}, denominators {} and results {}",
                      x_.first.rows, y_.first.rows, results.size);
    }
    if (results.data == nullptr && results.size > 0) {
      checker_.refuse(whole, "results has a length of {}, but its pointer is null", results.size);
    }
  }

  void check_item(const View& x, const View& y, Index i) const {
    const auto check = [&](const char* name, const View& view, ElementType type, bool written) {
      written ? checker_.check_output_view(name, view, type, i)
              : checker_.check_view(name, view, type, i);
    };
    if (lowered_.has_x()) {
      check(routine_.x, x, x_.type, lowered_.writes_x());
    }
    if (lowered_.has_y()) {
      check(routine_.y, y, y_.type, lowered_.writes_y());
    }
    if (!same_size(x, y)) {
      checker_.refuse(i, "X is {} and Y is {}, but they must be of one size", Size{x}, Size{y});
    }
    if (Index elements = 0; __builtin_mul_overflow(x.rows, x.cols, &elements)) {
      checker_.refuse(i, "the number of elements of X overflows: it is {}", Size{x});
    }
  }

  [[nodiscard]] bool adds_nothing(Index i) const {
    return lowered_.action == Level1::Action::add && known_zero(*call_.alpha, i);
  }

  // For an item that is not empty.
  void check_addresses(Index i) const {
    if (item_address(y_, i) == nullptr) {
      checker_.refuse_null(lowered_.has_y() ? routine_.y : routine_.x, y_, i);
    }
    if (item_address(x_, i) == nullptr && !adds_nothing(i)) {
      checker_.refuse_null(routine_.x, x_, i);
    }
  }

  // An operand that the routine lacks is the other one again.
  [[nodiscard]] Pair lower_item(Index i) const {
    const View x = item_view(x_, i);
    const View y = item_view(y_, i);
    check_item(x, y, i);
    Pair pair;
    if (is_empty(x)) {
      return pair;
    }
    if (math::is_complex(x_.type) && lowered_.action == Level1::Action::dot) {
      pair.shape.x.conjugate = x.conjugate != (call_.routine == Level1Routine::dot);
      pair.shape.y.conjugate = y.conjugate;
    } else if (math::is_complex(x_.type) && lowered_.writes_y()) {
      // Storing conjugates is the same as conjugating all that goes in.
      pair.shape.x.conjugate = x.conjugate != y.conjugate;
      pair.shape.conjugate_scalars = y.conjugate;
    }
    pair.walk.add(x.rows, x.row_stride, y.row_stride);
    pair.walk.add(x.cols, x.col_stride, y.col_stride);
    if (lowered_.action != Level1::Action::largest) {
      pair.walk.reorder();
    }
    pair.walk.join();
    pair.walk.describe(pair.shape);
    return pair;
  }

  void lower_uniform() {
    const Index count = checker_.items();
    const Pair pair = lower_item(0);
    if (pair.empty() && !lowered_.reduces()) {
      return;
    }
    if (!pair.empty()) {
      bool any_null = lower_addresses(x_, count, pair.walk.x_offset(), lowered_.x);
      any_null |= lower_addresses(y_, count, pair.walk.y_offset(), lowered_.y);
      for (Index i = 0; any_null && i < count; ++i) {
        check_addresses(i);
      }
    }
    lowered_.only_bin = {pair.shape, 0, count};
    lower_the_rest(count, {});
    if (count > 1 && !lowered_.reduces() && !lowered_.has_lists() &&
        lowered_.alpha.same_for_all() && lowered_.beta.same_for_all()) {
      fold_batch();
    }
  }

  // Makes one item of all, if two strides describe them: tiny items then run at full speed.
  void fold_batch() {
    auto& [shape, first, count] = lowered_.only_bin;
    Walk walk;
    walk.add(shape.m, shape.x.row_stride, shape.y.row_stride);
    walk.add(shape.n, shape.x.col_stride, shape.y.col_stride);
    walk.add(count, lowered_.x.stride / math::size_of(x_.type),
             lowered_.y.stride / math::size_of(y_.type));
    walk.reorder();
    walk.join();
    if (walk.is_matrix()) {
      walk.describe(shape);
      count = 1;
      lowered_.x.base = moved(x_, lowered_.x.base, walk.x_offset());
      lowered_.y.base = moved(y_, lowered_.y.base, walk.y_offset());
    }
  }

  void lower_mixed() {
    const Index count = checker_.items();
    Interner<PairShape> shapes;
    auto shape_ids = list_of<Index>(count, dropped);
    auto x = list_of<void*>(count);
    auto y = list_of<void*>(count);
    for (Index i = 0; i < count; ++i) {
      const Pair pair = lower_item(i);
      if (!pair.empty()) {
        check_addresses(i);
        x[i] = moved(x_, item_address(x_, i), pair.walk.x_offset());
        y[i] = moved(y_, item_address(y_, i), pair.walk.y_offset());
      }
      if (!pair.empty() || lowered_.reduces()) {
        shape_ids[i] = shapes.intern(pair.shape);
      }
    }
    const std::vector<Index> order = make_bins(std::move(shapes).take(), shape_ids, lowered_);
    lowered_.x.list = permuted(x, order);
    lowered_.y.list = permuted(y, order);
    lower_the_rest(std::ssize(order), order);
  }

  void lower_the_rest(Index count, std::span<const Index> order) {
    lowered_.items = count;
    lower_scalars(call_.alpha, count, order, lowered_.alpha);
    lower_scalars(call_.beta, count, order, lowered_.beta);
    if (call_.results != nullptr) {
      Addresses& results = lowered_.results;
      results.base = displaced(call_.results->data, 0);
      results.stride = lowered_.result_size();
      results.list = list_of<void*>(order.size());
      for (std::size_t i = 0; i < order.size(); ++i) {
        results.list[i] = displaced(results.base, order[i] * results.stride);
      }
    }
  }

  const detail::Level1Call& call_;
  const Level1Traits& routine_;
  OperandChecker checker_;
  const Operand& x_;
  const Operand& y_;
  Level1& lowered_;
};

}  // namespace

const char* name_of(Level1Routine routine) {
  return level1_routines[static_cast<std::size_t>(routine)].name;
}

void lower(const detail::Level1Call& call, Level1& lowered, runtime::PlanMemory* plan) {
  Level1Lowering(call, lowered).run(plan);
}

}  // namespace shoal::ops
