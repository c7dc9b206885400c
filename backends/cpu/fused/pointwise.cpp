// The job of a formula for each element, which is a step of a fused function. Its units are items.

#include "cpu/job.hpp"

#include <algorithm>
#include <cstdlib>

namespace shoal::cpu {
namespace {

using math::Formula;

/// Y's columns [first, end). The loop is compiled for one formula, and with `Plain` for operands
/// whose columns are contiguous.
template <class T, Formula F, bool Plain>
void evaluate(math::Pointwise op, const math::PointwiseItem& item, Index first, Index end) {
  if constexpr (Plain) {
    op.y = {1, op.y.col_stride};
    op.a = {1, op.a.col_stride};
    op.b = {1, op.b.col_stride};
  }
  const math::Evaluator<detail::Real<T>, detail::is_complex<T> ? 2 : 1> evaluator(op, item);
  for (Index j = first; j < end; ++j) {
    for (Index i = op.first_row(j); i < op.m; ++i) {
      evaluator.run(F, i, j);
    }
  }
}

template <class T>
void evaluate_any(math::Pointwise op, const math::PointwiseItem& item, Index first, Index end) {
  const math::Evaluator<detail::Real<T>, detail::is_complex<T> ? 2 : 1> evaluator(op, item);
  if ((op.formula == Formula::spoil || op.formula == Formula::clear) && !evaluator.has_failed()) {
    return;
  }
  for (Index j = first; j < end; ++j) {
    for (Index i = op.first_row(j); i < op.m; ++i) {
      evaluator.run(op.formula, i, j);
    }
  }
}

template <class T>
class PointwiseJob final : public Job {
  using Loop = void (*)(math::Pointwise, const math::PointwiseItem&, Index, Index);

 public:
  PointwiseJob(const ops::Pointwise& op, Isa isa) : op_(op), kernels_(*kernel_set<T>(isa)) {
    const math::Pointwise& formula = op.formula;
    schedule_.add(
        op.count,
        static_cast<double>(op.count) * (50 + 8 * static_cast<double>(formula.m * formula.n)),
        formula.n > 1 ? Schedule::Sharing::in_parts : Schedule::Sharing::none);
  }

  void run(backend::Workers& workers) const override {
    const math::Pointwise formula = oriented(op_.formula);
    const bool moves = formula.formula == Formula::copy &&
                       formula.region == math::Structure::general &&
                       formula.y.conjugate == formula.a.conjugate;
    const Loop loop = loop_for(formula);
    schedule_.run(workers, [&](const Schedule::Share& share, Scratch& /*scratch*/) {
      const Index width = ceil_div(formula.n, share.parts);
      for (Index unit = share.begin; unit < share.end; ++unit) {
        const Index first = share.parts == 1 ? 0 : std::min(unit % share.parts * width, formula.n);
        const Index end = std::min(first + width, formula.n);
        const math::PointwiseItem item = op_.item(share.parts == 1 ? unit : unit / share.parts);
        if (moves && first < end) {
          move(formula, item, first, end);
        } else {
          loop(formula, item, first, end);
        }
      }
    });
  }

  [[nodiscard]] std::string kernel_name() const override { return "element by element"; }

 private:
  // Where the order does not matter, the inner loop goes along Y's smaller stride.
  static math::Pointwise oriented(math::Pointwise op) {
    if (op.formula <= Formula::select && op.region == math::Structure::general &&
        (op.m == 1 || (op.n > 1 && std::abs(op.y.col_stride) < std::abs(op.y.row_stride)))) {
      std::swap(op.m, op.n);
      for (math::Layout* layout : {&op.y, &op.a, &op.b, &op.c}) {
        std::swap(layout->row_stride, layout->col_stride);
      }
    }
    return op;
  }

  template <Formula F, Formula... Others>
  static Loop among(Formula formula, bool plain) {
    if (formula == F) {
      return plain ? evaluate<T, F, true> : evaluate<T, F, false>;
    }
    if constexpr (sizeof...(Others) > 0) {
      return among<Others...>(formula, plain);
    }
    return evaluate_any<T>;
  }

  static Loop loop_for(const math::Pointwise& op) {
    const auto is_plain = [](const math::Layout& layout) {
      return layout.row_stride == 1 && !layout.conjugate;
    };
    const bool unary = op.formula == Formula::copy || op.formula == Formula::negate;
    return among<Formula::copy, Formula::add, Formula::subtract, Formula::negate, Formula::times,
                 Formula::mend>(op.formula, op.formula != Formula::mend && is_plain(op.y) &&
                                                is_plain(op.a) && (unary || is_plain(op.b)));
  }

  void move(const math::Pointwise& op, const math::PointwiseItem& item, Index first,
            Index end) const {
    T* const from = static_cast<T*>(const_cast<void*>(item.a));
    T* const to = static_cast<T*>(item.y);
    kernels_.copy(1, op.m, end - first,
                  {&from, first * op.a.col_stride, op.a.row_stride, op.a.col_stride},
                  {&to, first * op.y.col_stride, op.y.row_stride, op.y.col_stride});
  }

  const ops::Pointwise& op_;
  const KernelSet<T>& kernels_;
  Schedule schedule_;
};

}  // namespace

void prepare(const ops::Pointwise& op, Isa isa, Prepared& prepared) {
  math::visit_element(op.type, [&]<class T>(T) { prepared.make<PointwiseJob<T>>(op, isa); });
}

}  // namespace shoal::cpu
