#include "validation/lapack_problem.hpp"
#include "validation/text.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace shoal::validation {
namespace {

constexpr long double most_ratio = 30;

// On arm64 macOS a long double is a double.
constexpr bool squares_fit = sizeof(long double) > sizeof(double);

/// A matrix in `long double`.
class WideMatrix {
 public:
  using Number = std::complex<long double>;

  template <class Element>
  WideMatrix(Index row_count, Index col_count, const Element& element)
      : rows(row_count), cols(col_count) {
    values_.reserve(rows * cols);
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) {
        values_.emplace_back(element(i, j));
      }
    }
  }

  Index rows;
  Index cols;

  Number operator()(Index i, Index j) const { return values_[i + j * rows]; }

  [[nodiscard]] WideMatrix turned(bool conjugate) const {
    return {cols, rows,
            [&](Index i, Index j) { return conjugate ? std::conj((*this)(j, i)) : (*this)(j, i); }};
  }

  void swap_rows(Index a, Index b) {
    for (Index j = 0; j < cols; ++j) {
      std::swap(values_[a + j * rows], values_[b + j * rows]);
    }
  }

  /// It passes over the zeros of `b`.
  [[nodiscard]] WideMatrix less_product(const WideMatrix& a, const WideMatrix& b) const {
    WideMatrix result = *this;
    for (Index j = 0; j < cols; ++j) {
      for (Index k = 0; k < a.cols; ++k) {
        const Number y = b(k, j);
        for (Index i = 0; y != 0.0L && i < rows; ++i) {
          const Number x = a(i, k);
          result.values_[i + j * rows] -= Number{x.real() * y.real() - x.imag() * y.imag(),
                                                 x.real() * y.imag() + x.imag() * y.real()};
        }
      }
    }
    return result;
  }

  [[nodiscard]] long double column_norm(Index j) const {
    long double sum = 0;
    for (Index i = 0; i < rows; ++i) {
      const Number x = (*this)(i, j);
      sum += squares_fit ? std::sqrt(x.real() * x.real() + x.imag() * x.imag()) : std::abs(x);
    }
    return sum;
  }

  /// The 1-norm, or NaN.
  [[nodiscard]] long double norm() const {
    long double most = 0;
    for (Index j = 0; j < cols && !std::isnan(most); ++j) {
      const long double sum = column_norm(j);
      most = sum <= most ? most : sum;
    }
    return most;
  }

  friend bool operator==(const WideMatrix&, const WideMatrix&) = default;

 private:
  std::vector<Number> values_;
};

class LapackJudge {
 public:
  LapackJudge(const LapackProblem& problem, const Outcome& outcome)
      : problem_(problem), outcome_(outcome), expected_(untouched(problem)) {}

  Failure run() && {
    for (item_ = 0; item_ < std::ssize(problem_.planted); ++item_) {
      excuse(problem_.a, item_, &Outcome::a, problem_.is_cholesky());
      problem_.is_cholesky() ? judge_cholesky() : judge_lu();
    }
    for (item_ = 0; !failure_ && !problem_.only_factors() && item_ < problem_.count; ++item_) {
      excuse(problem_.output, item_, &Outcome::output, false);
      judge_use();
    }
    for (const auto& [first, count] :
         {std::pair{LapackProblem::margin, std::ssize(problem_.planted)},
          {problem_.pivots_start(), problem_.pivots}}) {
      std::memcpy(&expected_.b[4 * first], &outcome_.b[4 * first], 4 * count);
    }
    if (!failure_ && (expected_.a != outcome_.a || expected_.b != outcome_.b ||
                      expected_.output != outcome_.output)) {
      failure_ = "a byte that is no part of the result was changed";
    }
    return failure_;
  }

 private:
  template <class... Parts>
  bool require(bool holds, const Parts&... parts) {
    if (!holds && !failure_) {
      failure_ =
          concat("item ", item_, " (temper ", static_cast<int>(planted().temper), "): ", parts...);
    }
    return holds;
  }

  void require_ratio(const char* what, long double error, long double scale) {
    const long double ratio = error / scale / limits(problem_.recipe.type).unit_roundoff;
    require(error == 0 || ratio < most_ratio, "the test ratio of ", what, " is ", ratio);
  }

  [[nodiscard]] Index own() const { return problem_.planted.size() == 1 ? 0 : item_; }
  [[nodiscard]] const LapackProblem::Planted& planted() const { return problem_.planted[own()]; }
  [[nodiscard]] Index word(Index at) const {
    std::int32_t value = 0;
    std::memcpy(&value, &outcome_.b[4 * at], sizeof value);
    return value;
  }
  [[nodiscard]] Index info() const { return word(LapackProblem::margin + own()); }
  [[nodiscard]] Index pivot(Index k) const {
    return word(problem_.pivots_start() + planted().first_pivot + k);
  }

  void excuse(const Operand& operand, Index item, Bytes Outcome::* image, bool triangle) {
    const View& view = operand.items[item];
    for (Index j = 0; j < view.cols; ++j) {
      for (Index i = 0; i < view.rows; ++i) {
        if (!triangle || in_triangle(problem_.uplo[item], i, j)) {
          const Index at = operand.locate(view, i, j);
          std::memcpy(&(expected_.*image)[at], &(outcome_.*image)[at], size_of(operand.type));
        }
      }
    }
  }

  static WideMatrix whole(const Operand& operand, Index item, const Bytes& image) {
    const View& view = operand.items[item];
    return {view.rows, view.cols, [&](Index i, Index j) { return operand.get(view, i, j, image); }};
  }

  // For Cholesky, the leading minor in both triangles.
  [[nodiscard]] WideMatrix original(Index order) const {
    WideMatrix a = whole(problem_.a, own(), problem_.a.memory);
    if (!problem_.is_cholesky()) {
      return a;
    }
    return {order, order, [&](Index i, Index j) {
              return i == j                                    ? a(i, i).real()
                     : in_triangle(problem_.uplo[own()], i, j) ? a(i, j)
                                                               : std::conj(a(j, i));
            }};
  }

  void judge_cholesky() {
    if (!require(info() == planted().info, "info is ", info(), ", not ", planted().info)) {
      return;
    }
    const WideMatrix stored = whole(problem_.a, item_, outcome_.a);
    const WideMatrix lower = problem_.uplo[item_] == Uplo::lower ? stored : stored.turned(true);
    const Index order = info() == 0 ? stored.rows : info() - 1;
    const WideMatrix l{order, order, [&](Index i, Index j) { return i >= j ? lower(i, j) : 0; }};
    for (Index k = 0; k < order; ++k) {
      require(l(k, k).real() > 0 && l(k, k).imag() == 0, "the diagonal holds ", l(k, k));
    }
    const WideMatrix a = original(order);
    require_ratio("L L^H - A", a.less_product(l, l.turned(true)).norm(),
                  a.norm() * static_cast<long double>(order));
  }

  void judge_lu() {
    WideMatrix a = original(0);
    const WideMatrix lu = whole(problem_.a, item_, outcome_.a);
    const Index steps = std::min(a.rows, a.cols);
    Index first_zero = 0;
    for (Index k = 0; k < steps; ++k) {
      if (!require(pivot(k) >= k && pivot(k) < a.rows, "pivot ", k, " is ", pivot(k))) {
        return;
      }
      a.swap_rows(k, pivot(k));
      first_zero = first_zero == 0 && lu(k, k) == 0.0L ? k + 1 : first_zero;
    }
    require(info() == first_zero && (planted().info == 0 || info() == planted().info), "info is ",
            info(), ", but U's first zero is at ", first_zero, " and ", planted().info,
            " was planted");
    if (planted().temper == Temper::not_finite) {
      return;
    }
    // The pivot of complex numbers is the largest by |re| + |im|.
    const long double most = is_complex(problem_.recipe.type) ? 2.001 : 1;
    const WideMatrix l{a.rows, steps, [&](Index i, Index j) {
                         require(i <= j || std::norm(lu(i, j)) <= most, "a multiplier is ",
                                 lu(i, j));
                         return i > j ? lu(i, j) : i == j ? 1 : 0;
                       }};
    const WideMatrix u{steps, a.cols, [&](Index i, Index j) { return i <= j ? lu(i, j) : 0; }};
    require_ratio("P L U - A", a.less_product(l, u).norm(),
                  a.norm() * static_cast<long double>(a.cols));
  }

  void judge_use() {
    const WideMatrix x = whole(problem_.output, item_, outcome_.output);
    WideMatrix b = whole(problem_.output, item_, problem_.output.memory);
    const Op op = problem_.is_cholesky() ? Op::none : problem_.op[item_];
    const WideMatrix a = original(x.rows);
    if (problem_.routine == LapackRoutine::laswp) {
      const Index steps = std::min(a.rows, a.cols);
      for (Index done = 0; done < steps; ++done) {
        const Index k = op == Op::none ? done : steps - 1 - done;
        b.swap_rows(k, pivot(k));
      }
      require(x == b, "its rows are not in the order of the pivots");
    } else if (info() != 0 || planted().temper == Temper::not_finite) {
      return;
    } else if (problem_.inverts()) {
      const WideMatrix one{x.rows, x.rows, [](Index i, Index j) { return i == j ? 1 : 0; }};
      const WideMatrix rest =
          problem_.is_cholesky() ? one.less_product(a, x) : one.less_product(x, a);
      require(!problem_.is_cholesky() || x == x.turned(true), "it differs from its adjoint");
      require_ratio("the inverse", rest.norm(),
                    a.norm() * x.norm() * static_cast<long double>(x.rows));
    } else {
      const WideMatrix system = op == Op::none ? a : a.turned(op == Op::adjoint);
      const WideMatrix rest = b.less_product(system, x);
      const long double norm = system.norm();
      for (Index j = 0; j < x.cols; ++j) {
        require_ratio("B - A X", rest.column_norm(j), norm * x.column_norm(j));
      }
    }
  }

  const LapackProblem& problem_;
  const Outcome& outcome_;
  Outcome expected_;
  Index item_ = 0;
  Failure failure_;
};

}  // namespace

Failure verify(const LapackProblem& problem, const Outcome& outcome) {
  const Failure failure = LapackJudge{problem, outcome}.run();
  return failure ? Failure{*failure + "\nin " + describe(problem)} : std::nullopt;
}

}  // namespace shoal::validation
