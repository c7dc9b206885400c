// Checks a call of a factorisation or a solve, and lowers it.

#include "ops/linalg/lower_lapack.hpp"

#include "ops/lowering/driver.hpp"
#include "ops/operation.hpp"

#include <shoal/lapack.hpp>

#include <limits>
#include <tuple>

namespace shoal::ops {

inline std::uint64_t hash_of(const System& system) {
  return mix(mix(mix(hash_of(system.x), system.m), system.n + system.steps),
             static_cast<Index>(hash_of(system.factors)));
}

namespace {

class LapackRules : public Lowering {
 public:
  using Item = LoweredItem<System, 2>;

  LapackRules(const LapackRoutine& routine, const Call& call, Lapack& lowered)
      : Lowering(routine, call), lowered_(lowered), x_(routine.last()) {
    lowered.action = routine.action;
    lowered.inverts = routine.inverts;
    lowered.finds_lost_pivots = routine.finds_lost_pivots;
    lowered.finds_zeros = lowered.solves() && call.spans[info_at()] != nullptr;
    lowered.type = operand(x_).type;
    check_span(info_at(), items(), "one for each item");
    if (!is_uniform()) {
      first_pivots_ = list_of<Index>(items());
    }
  }

  /// Where there is no input, A is the output again.
  std::array<Binding, 2> bindings() { return {{{x_, &lowered_.x}, {0, &lowered_.factors}}}; }

  static auto sort_key(const System& system) {
    return std::tuple(system.transposed, system.factors.conjugate, -system.m, -system.n);
  }

  [[nodiscard]] Item lower_item(const std::array<View, 2>& views, Index i) {
    const System system = system_of(views[1], views[0], i);
    count_pivots(system.steps, i);
    const bool is_void = system.m == 0;
    return {system, lowered_.writes_info() || (!is_void && (lowered_.solves() || system.steps > 0)),
            is_void             ? 0U
            : lowered_.solves() ? 2U
                                : 1U};
  }

  void finish() {
    lower_span(call().spans[info_at()], word, lowered_.order, lowered_.info);
    if (lowered_.is_cholesky()) {
      return;
    }
    const bool unread = items() == 0 && shares_pivots();
    check_span(0, unread ? std::max<Index>(operand(0).first.rows, 0) : pivots_,
               call().steps != nullptr ? "one for each step of each item"
               : lowered_.action == Lapack::Action::swap_rows
                   ? "one for each row of each item"
                   : "min(rows, cols) for each item of A");
    if (is_uniform()) {
      const Index steps = shares_pivots() ? 0 : lowered_.only_bin.shape.steps;
      lower_span(call().spans[0], steps * word, {}, lowered_.pivots);
    } else {
      lower_span(call().spans[0], word, permuted(first_pivots_, lowered_.order), lowered_.pivots);
    }
  }

 private:
  static constexpr Index word = sizeof(std::int32_t);

  [[nodiscard]] std::size_t info_at() const { return lowered_.is_cholesky() ? 0 : 1; }
  [[nodiscard]] bool shares_pivots() const { return x_ > 0 && operand(0).form == Form::lone; }

  // In a uniform batch item 0 stands for all. Items that are empty take no memory, so nothing else
  // bounds the number of their pivots.
  void count_pivots(Index steps, Index i) {
    pivots_ = shares_pivots() ? 0 : pivots_;
    if (!is_uniform()) {
      first_pivots_[i] = pivots_;
    }
    if (__builtin_mul_overflow(steps, is_uniform() && !shares_pivots() ? items() : 1, &steps) ||
        __builtin_add_overflow(pivots_, steps, &pivots_)) {
      refuse(whole_batch, "the number of pivots overflows");
    }
  }

  void check_sizes(const View& a, const View& x, Index i) const {
    check_output_view(name_of(x_), x, operand(x_), i);
    if (lowered_.solves()) {
      check_view("A", a, operand(0), i);
    }
    if ((lowered_.solves() || lowered_.is_cholesky()) && a.rows != a.cols) {
      refuse(i, "A is {}, but must be square", Size{a});
    }
    if (lowered_.inverts && !same_size(a, x)) {
      refuse(i, "A is {} and X is {}, but they must be of one size", Size{a}, Size{x});
    }
    if (x.rows != a.rows) {
      refuse(i, "A is {} and B is {}, but they need as many rows", Size{a}, Size{x});
    }
    if (!is_empty(x) && x.rows > std::numeric_limits<std::int32_t>::max()) {
      refuse(i, "{} is {}, but pivots and info count rows in 32 bits", name_of(x_), Size{x});
    }
  }

  [[nodiscard]] Index steps_of(const View& a, Index i) const {
    if (call().steps == nullptr) {
      return lowered_.is_cholesky()                  ? 0
             : lowered_.action == Lapack::Action::lu ? std::min(a.rows, a.cols)
                                                     : a.rows;
    }
    const auto steps = option<Index>(call().steps, i);
    if (steps < 0 || steps > a.rows) {
      refuse(i, "steps is {}, but B is {}, so it must be from 0 to {}", steps, Size{a}, a.rows);
    }
    return steps;
  }

  // The factors of conjugates are the conjugates of the factors, so a factorisation ignores the
  // flag.
  [[nodiscard]] System system_of(View a, View x, Index i) const {
    check_options(i);
    check_sizes(a, x, i);
    const Index steps = steps_of(a, i);
    if (is_empty(x)) {
      return {0, 0, {}, {}, steps};
    }
    const auto uplo = option<Uplo>(call().uplo, i);
    auto op = option<Op>(call().op, i);
    if (lowered_.inverts && !lowered_.is_cholesky()) {  // X A = I, whose residual LAPACK bounds
      op = Op::transpose;
      x = transpose(x);
    }
    if (uplo == Uplo::upper && lowered_.factorises()) {
      x = transpose(x);
    } else if (uplo == Uplo::upper || op != Op::none) {
      a = transpose(a, op != Op::transpose);
    }
    const bool conjugate = math::is_complex(lowered_.type) && a.conjugate != x.conjugate;
    return {x.rows,
            x.cols,
            layout_of(x, false),
            lowered_.solves() ? layout_of(a, conjugate) : Layout{},
            steps,
            op != Op::none};
  }

  Lapack& lowered_;
  const std::size_t x_;  // its position among the operands
  Index pivots_ = 0;     // of the items so far
  std::vector<Index> first_pivots_;
};

}  // namespace

void lower(const LapackRoutine& routine, const Request& request) {
  auto& lowered = request.operation.what.emplace<Lapack>();
  LapackRules rules(routine, request.call, lowered);
  Driver(rules, lowered).run(request);
}

}  // namespace shoal::ops
