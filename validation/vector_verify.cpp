#include "validation/text.hpp"
#include "validation/vector_problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace shoal::validation {
namespace {

using Exact = std::complex<long double>;

long double size_by_parts(Exact value) { return std::abs(value.real()) + std::abs(value.imag()); }

/// A value, and how far from it a result may lie, in units of roundoff.
struct Bounded {
  Exact value;
  long double slack = 0;
};

Bounded combination(Exact a, Exact x, Exact b, Exact y) {
  return {a * x + b * y,
          4 * (size_by_parts(a) * size_by_parts(x) + size_by_parts(b) * size_by_parts(y))};
}

class VectorJudge {
 public:
  VectorJudge(const VectorProblem& problem, const Outcome& outcome)
      : problem_(problem), outcome_(outcome), expected_(untouched(problem)) {}

  Failure run() {
    for (item_ = 0; item_ < problem_.count && !failure_; ++item_) {
      problem_.reduces() ? judge_reduction() : judge_elements();
    }
    if (!failure_ && outcome_ != expected_) {
      failure_ = "it changed memory that it must not";
    }
    return failure_;
  }

 private:
  void judge(const char* what, Index i, Index j, Exact found, const Bounded& wanted) {
    const long double error = std::abs(found - wanted.value);
    if (!(error <= wanted.slack * limits(problem_.recipe.type).unit_roundoff) && !failure_) {
      failure_ = concat("item ", item_, ": ", what, "(", i, ", ", j, ") is ", found, ", not ",
                        wanted.value);
    }
  }

  void judge_element(const char* what, const Operand& operand, Bytes Outcome::* image, Index i,
                     Index j, const Bounded& wanted) {
    const View& view = operand.items[item_];
    judge(what, i, j, operand.get(view, i, j, outcome_.*image), wanted);
    const Index at = operand.locate(view, i, j);
    std::memcpy(&(expected_.*image)[at], &(outcome_.*image)[at], size_of(operand.type));
  }

  void judge_elements() {
    const View& view = problem_.a.items[item_];
    const Exact alpha = problem_.alpha[item_];
    const Exact s = problem_.beta[item_];
    if (problem_.routine == VectorRoutine::axpy && alpha == Exact{0}) {
      return;
    }
    for (Index j = 0; j < view.cols; ++j) {
      for (Index i = 0; i < view.rows; ++i) {
        const Exact x = problem_.a.get(view, i, j);
        const Exact y = problem_.output.get(problem_.output.items[item_], i, j);
        Bounded new_x{y};
        Bounded new_y{x};
        if (problem_.routine == VectorRoutine::scal) {
          new_x = combination(alpha, x, 0, 0);
        } else if (problem_.routine == VectorRoutine::axpy) {
          new_y = combination(alpha, x, 1, y);
        } else if (problem_.routine == VectorRoutine::rot) {
          new_x = combination(alpha, x, s, y);
          new_y = combination(alpha, y, -std::conj(s), x);
        }
        if (problem_.writes_x()) {
          judge_element("X", problem_.a, &Outcome::a, i, j, new_x);
        }
        if (problem_.writes_y()) {
          judge_element("Y", problem_.output, &Outcome::output, i, j, new_y);
        }
      }
    }
  }

  [[nodiscard]] Bounded reduction() const {
    const View& view = problem_.a.items[item_];
    Bounded sum;
    Exact excess;  // Kahan's, for where a long double is a double
    Index largest = -1;
    double largest_size = -1;
    for (Index j = 0; j < view.cols; ++j) {
      for (Index i = 0; i < view.rows; ++i) {
        const Exact x = problem_.a.get(view, i, j);
        const Exact y = problem_.output.get(problem_.output.items[item_], i, j);
        const Exact term = problem_.routine == VectorRoutine::dot    ? std::conj(x) * y
                           : problem_.routine == VectorRoutine::dotu ? x * y
                           : problem_.routine == VectorRoutine::nrm2 ? std::norm(x)
                                                                     : size_by_parts(x);
        const Exact next = sum.value + (term - excess);
        excess = (next - sum.value) - (term - excess);
        sum = {next, sum.slack + std::abs(term)};
        // Ties are those of the element type, in which the BLAS adds the two parts.
        const Value stored = problem_.a.get(view, i, j);
        const double size =
            rounded(problem_.recipe.type, std::abs(stored.real()) + std::abs(stored.imag())).real();
        if (size > largest_size) {
          largest_size = size;
          largest = i + j * view.rows;
        }
      }
    }
    // The worst case grows with the length, and would hide a lost term in a long sum of floats.
    // With random data the error grows like the root.
    const long double growth = 4 + 2 * std::sqrt(static_cast<long double>(view.rows * view.cols));
    if (problem_.routine == VectorRoutine::nrm2) {
      return {std::sqrt(sum.value), growth * std::sqrt(sum.slack)};
    }
    return problem_.routine == VectorRoutine::iamax ? Bounded{static_cast<long double>(largest)}
                                                    : Bounded{sum.value, growth * sum.slack};
  }

  void judge_reduction() {
    const Index at = VectorProblem::results_margin + item_ * problem_.result_size();
    std::memcpy(&expected_.b[at], &outcome_.b[at], problem_.result_size());
    Index position = 0;
    std::memcpy(&position, &outcome_.b[at], sizeof position);
    judge("results", item_, 0,
          problem_.routine == VectorRoutine::iamax
              ? Exact{static_cast<long double>(position)}
              : Exact{load(problem_.result_type(), &outcome_.b[at])},
          reduction());
  }

  const VectorProblem& problem_;
  const Outcome& outcome_;
  Outcome expected_;
  Index item_ = 0;
  Failure failure_;
};

}  // namespace

Failure verify(const VectorProblem& problem, const Outcome& outcome) {
  const Failure failure = VectorJudge{problem, outcome}.run();
  return failure ? Failure{*failure + "\nin " + describe(problem)} : std::nullopt;
}

}  // namespace shoal::validation
