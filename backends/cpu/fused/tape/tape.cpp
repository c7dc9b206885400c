// Writes out each step of a fused function as formulas on single numbers. Transposing, cutting and
// mirroring only rename those, and what no output needs is dropped number by number.

#include "cpu/fused/tape/tape.hpp"

#include "cpu/fused/tape/decompose.hpp"
#include "cpu/fused/tape/exponents.hpp"
#include "cpu/fused/tape/factorise.hpp"

#include <limits>
#include <map>

namespace shoal::cpu {
namespace {

class Expansion {
  using Step = ops::Step;
  using Kind = Step::Kind;
  using Formula = math::Formula;

 public:
  Expansion(const ops::Function& function, const TapeOptions& options)
      : function_(function),
        options_(options),
        algebra_(function.type, *options.kernels),
        values_(function.steps.size()),
        ends_{std::vector<Ends::Port>(function.ports.size())} {}

  Tape run() && {
    if (function_.can_fail) {
      ends_.failure = algebra_.constant(std::numeric_limits<double>::infinity());
    }
    for (; now_ < std::ssize(values_); ++now_) {
      const Step& step = function_.steps[now_];
      values_[now_] = expand(step);
      forget_zeros(step, values_[now_].matrix);
      for (const ops::StepId input : step.inputs) {
        if (input != ops::no_step && function_.steps[input].last_use == now_) {
          values_[input] = {};
        }
      }
    }
    for (std::size_t k = 0; k < function_.ports.size(); ++k) {
      if (const ops::Port& port = function_.ports[k]; port.is_written()) {
        for (const Symbol& element : values_[port.output].matrix.elements) {
          const Symbol stored = options_.conjugates[k] ? algebra_.conjugate(element) : element;
          ends_.ports[k].outputs.push_back(stored.re);
          if (algebra_.complex && !port.real) {
            ends_.ports[k].outputs.push_back(stored.im);
          }
        }
      }
    }
    return assemble(std::move(algebra_), ends_,
                    options_.kernels->slots * math::part_size(function_.type), options_.lines);
  }

 private:
  [[nodiscard]] const Factors& factors(const Step& step) const { return values_[step.inputs[0]]; }
  [[nodiscard]] const Symbols& value(const Step& step, int which) const {
    return values_[step.inputs[which]].matrix;
  }

  // A zero that has come through a solve or a choice is a number like any other, as it is when a
  // function runs step by step.
  void forget_zeros(const Step& step, Symbols& result) {
    const bool solves = step.kind == Kind::solve_cholesky || step.kind == Kind::solve_triangular ||
                        step.kind == Kind::solve_lu || step.kind == Kind::cholesky;
    const bool chooses = step.kind == Kind::pointwise && step.formula >= Formula::real;
    for (Index j = 0; (solves || chooses || step.kind == Kind::determinant) && j < result.cols;
         ++j) {
      for (Index i = step.kind == Kind::cholesky ? j : 0; i < result.rows; ++i) {
        result(i, j).re = result(i, j).re == zero ? algebra_.constant(0) : result(i, j).re;
      }
    }
  }

  // A value that is built by `set` is not copied for each element.
  Symbols first_or_zeros(const Step& step) {
    if (step.inputs[0] == ops::no_step) {
      return {step.rows, step.cols};
    }
    const bool last = function_.input(step, 0).last_use == now_ && step.inputs[0] != step.inputs[1];
    Symbols& first = values_[step.inputs[0]].matrix;
    return last ? std::move(first) : Symbols(first);
  }

  /// Gathers the verdicts on the pivots of a step. If they all have one code, one mask serves.
  class Check {
   public:
    Check(Expansion& owner, const Step& step)
        : owner_(owner), algebra_(owner.algebra_), step_(step) {}

    void add(Index pivot, Real sound) {
      if (step_.failure == 0) {
        require(sound, static_cast<double>(pivot + 1));
      } else {
        all_ = all_ == zero ? sound : algebra_.emit(Code::bit_and, all_, sound);
      }
    }

    // Zero times a number is NaN unless that is finite.
    void finish(const Symbols& pivots) {
      Real witness = zero;
      for (Index k = 0; k < pivots.rows && owner_.function_.refuses_infinities; ++k) {
        for (const Real part : {pivots(k, k).re, pivots(k, k).im}) {
          witness = algebra_.multiply_add(part, algebra_.constant(0), witness);
        }
        if (witness != zero && (step_.failure == 0 || k + 1 == pivots.rows)) {
          add(k, algebra_.emit(Code::equal, witness, witness));
        }
      }
      if (all_ != zero) {
        require(all_, step_.failure);
      }
    }

   private:
    // The first step that fails has the least code, and within it the first pivot.
    void require(Real sound, double code) {
      Real& failure = owner_.ends_.failure;
      failure = algebra_.emit(Code::select, sound, failure,
                              algebra_.min(algebra_.constant(code), failure));
    }

    Expansion& owner_;
    Algebra& algebra_;
    const Step& step_;
    Real all_ = zero;
  };

  Factors expand(const Step& step) {
    const auto tabulate = [&](const auto& rule) -> Factors {
      return {Symbols::of(step.rows, step.cols, rule)};
    };
    Check check(*this, step);
    const auto verdict = [&](Index pivot, Real sound) { check.add(pivot, sound); };
    switch (step.kind) {
      case Kind::input: return tabulate([&](Index, Index) { return input(step); });
      case Kind::constant: {
        const math::Number number = step.number();
        return {Symbols(Symbol{algebra_.constant(number.real()),
                               number.imag() == 0 ? zero : algebra_.constant(number.imag())})};
      }
      case Kind::zeros: return {{step.rows, step.cols}};
      case Kind::identity:
        return tabulate([&](Index i, Index j) { return Symbol{i == j ? algebra_.one : zero}; });
      case Kind::turn: return {turned(value(step, 0), step.transposes, step.conjugates)};
      case Kind::block: return {value(step, 0).block(step.row, step.col, step.rows, step.cols)};
      case Kind::diagonal: return tabulate([&](Index i, Index) { return value(step, 0)(i, i); });
      case Kind::set: {
        Symbols whole = first_or_zeros(step);
        if (step.inputs[1] != ops::no_step) {
          whole.set(step.row, step.col, value(step, 1));
        }
        return {std::move(whole)};
      }
      case Kind::mirror: return tabulate([&](Index i, Index j) { return mirrored(step, i, j); });
      case Kind::pointwise: return {pointwise(step)};
      case Kind::product:
        return {algebra_.multiply_add(
            value(step, 0), value(step, 1),
            step.inputs[2] != ops::no_step ? value(step, 2) : Symbols(step.rows, step.cols),
            step.subtracts)};
      case Kind::sum: return {Symbols(sum(value(step, 0)))};
      case Kind::norm: return {Symbols({algebra_.norm(value(step, 0))})};
      case Kind::cholesky: {
        Factors made = cholesky(algebra_, value(step, 0), verdict);
        check.finish(made.matrix);
        for (Index k = 0; k < step.rows; ++k) {
          checked_divisors_[made.matrix(k, k).re] = made.diagonal[k];
        }
        return made;
      }
      case Kind::solve_cholesky: {
        const Factors& l = factors(step);
        return {solve_triangular(
            algebra_, true, turned(l.matrix, true, true), l.diagonal,
            solve_triangular(algebra_, false, l.matrix, l.diagonal, value(step, 1)))};
      }
      case Kind::solve_triangular:
        return {solve_triangular(algebra_, step.transposes, value(step, 0),
                                 divisors(value(step, 0), check), value(step, 1))};
      case Kind::lu: return lu(algebra_, value(step, 0));
      case Kind::solve_lu:
        return {step.inputs[1] == ops::no_step ? inverse(algebra_, factors(step))
                                               : solve_lu(algebra_, factors(step), value(step, 1))};
      case Kind::determinant: {
        const auto known = determinants_.try_emplace(step.inputs[0], algebra_, factors(step)).first;
        return {Symbols(known->second.get(algebra_, step.formula))};
      }
      case Kind::decompose: {
        const Decomposed& made = decompositions_[now_] =
            decompose(algebra_, function_, step, value(step, 0),
                      step.inputs[1] != ops::no_step ? value(step, 1) : Symbols(), options_.isa);
        check.add(0, algebra_.emit(Code::equal, made.info, zero));
        check.finish({});
        break;
      }
      case Kind::factor:
        return {decompositions_[step.inputs[0]].factors[static_cast<std::size_t>(step.factor)]};
      case Kind::check_lu: check_pivots(algebra_, factors(step), verdict); [[fallthrough]];
      case Kind::check_finite: check.finish(value(step, 0)); break;
    }
    return {};
  }

  Symbol input(const Step& step) {
    std::vector<Real>& inputs = ends_.ports[step.row].inputs;
    Symbol element{inputs.emplace_back(algebra_.input(step.shared))};
    if (algebra_.complex) {
      element.im = inputs.emplace_back(algebra_.input(step.shared));
    }
    return options_.conjugates[step.row] ? algebra_.conjugate(element) : element;
  }

  Symbols turned(const Symbols& a, bool transposes, bool conjugates) {
    return Symbols::of(transposes ? a.cols : a.rows, transposes ? a.rows : a.cols,
                       [&](Index i, Index j) {
                         const Symbol element = transposes ? a(j, i) : a(i, j);
                         return conjugates ? algebra_.conjugate(element) : element;
                       });
  }

  Symbol mirrored(const Step& step, Index i, Index j) {
    const Symbol element = value(step, 0)(std::max(i, j), std::min(i, j));
    return !step.conjugates || i > j ? element
           : i == j                  ? Symbol{element.re}
                                     : algebra_.conjugate(element);
  }

  Symbol sum(const Symbols& a) {
    const auto of_part = [&](Real Symbol::* part) {
      std::vector<Real> terms(a.elements.size());
      std::ranges::transform(a.elements, terms.begin(), part);
      return algebra_.sum(terms);
    };
    return {of_part(&Symbol::re), of_part(&Symbol::im)};
  }

  // The diagonal of a Cholesky factor has been checked and inverted already.
  std::vector<Divisor> divisors(const Symbols& a, Check& check) {
    std::vector<Divisor> all;
    Symbols unchecked(a.rows, a.rows);
    for (Index k = 0; k < a.rows; ++k) {
      const auto known = checked_divisors_.find(a(k, k).re);
      if (known != checked_divisors_.end() && a(k, k).is_real()) {
        all.push_back(known->second);
        continue;
      }
      all.push_back(algebra_.divisor(unchecked(k, k) = a(k, k)));
      check.add(k, algebra_.emit(Code::not_less_equal, algebra_.size(a(k, k)), zero));
    }
    check.finish(unchecked);
    return all;
  }

  Symbols pointwise(const Step& step) {
    const auto at = [&](int which, Index i, Index j) {
      return step.inputs[which] == ops::no_step         ? Symbol{}
             : function_.input(step, which).is_scalar() ? value(step, which)(0, 0)
                                                        : value(step, which)(i, j);
    };
    if (step.formula == Formula::divide && function_.input(step, 1).is_scalar() &&
        !at(1, 0, 0).is_real()) {
      const Divisor by = algebra_.divisor(at(1, 0, 0));
      return Symbols::of(step.rows, step.cols, [&](Index i, Index j) {
        return algebra_.divided(at(0, i, j), by, step.rows * step.cols);
      });
    }
    return Symbols::of(step.rows, step.cols, [&](Index i, Index j) {
      return apply(step.formula, at(0, i, j), at(1, i, j), at(2, i, j));
    });
  }

  Symbol apply(Formula formula, Symbol a, Symbol b, Symbol c) {
    const auto first_unless = [&](Real loses) -> Symbol {  // a NaN in b loses no comparison
      const Real takes_b =
          algebra_.emit(Code::and_not, loses, algebra_.emit(Code::equal, a.re, a.re));
      return algebra_.select(takes_b, b, a);
    };
    switch (formula) {
      case Formula::add: return algebra_.add(a, b);
      case Formula::subtract: return algebra_.subtract(a, b);
      case Formula::negate: return algebra_.subtract({}, a);
      case Formula::times: return algebra_.multiply(a, b);
      case Formula::divide:
        return b.is_real() ? Symbol{algebra_.divide(a.re, b.re), algebra_.divide(a.im, b.re)}
                           : algebra_.divided(a, algebra_.divisor(b), 1);
      case Formula::sqrt: return {algebra_.emit(Code::sqrt, a.re)};
      case Formula::abs: return {algebra_.emit(Code::and_not, algebra_.minus_zero, a.re)};
      case Formula::exp: return {exponential(algebra_, a.re)};
      case Formula::log: return {logarithm(algebra_, a.re)};
      case Formula::real: return {a.re};
      case Formula::imaginary: return {a.im};
      case Formula::min: return first_unless(algebra_.less(a.re, b.re));
      case Formula::max: return first_unless(algebra_.less(b.re, a.re));
      case Formula::less: return {algebra_.less(a.re, b.re)};
      case Formula::less_equal: return {algebra_.emit(Code::less_equal, a.re, b.re)};
      case Formula::equal: return {algebra_.emit(Code::equal, a.re, b.re)};
      case Formula::select: return algebra_.select(a.re, b, c);
      case Formula::copy:  // no body records the rest as a step of this kind
      case Formula::mask:
      case Formula::mend:
      case Formula::spoil:
      case Formula::clear:
      case Formula::check:
      case Formula::determinant:
      case Formula::sign:
      case Formula::log_determinant: break;
    }
    return a;
  }

  const ops::Function& function_;
  const TapeOptions& options_;
  Algebra algebra_;
  std::vector<Factors> values_;  // by step; most are only a matrix
  Ends ends_;
  ops::StepId now_ = 0;
  std::map<ops::StepId, Decomposed> decompositions_;
  std::map<Real, Divisor> checked_divisors_;
  std::map<ops::StepId, Determinant> determinants_;  // by the step of their factors
};

}  // namespace

Tape make_tape(const ops::Function& function, const TapeOptions& options) {
  return Expansion(function, options).run();
}

}  // namespace shoal::cpu
