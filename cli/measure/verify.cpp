#include "measure/verify.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace shoal::measure {
namespace {

using Vector = std::vector<Complex>;

/// How the stored elements make up a matrix. All but the first use only one triangle.
enum class Reading { plain, triangular, symmetric, hermitian };

/// One item of one operand, as a matrix that can multiply a vector.
struct Factor {
  const HostArray* array = nullptr;
  Placement place;
  Reading reading = Reading::plain;
  bool upper = false;

  [[nodiscard]] bool uses(Index i, Index j) const {
    return reading == Reading::plain || (upper ? i <= j : i >= j);
  }
  [[nodiscard]] Factor flipped(bool conjugate) const {
    Factor result{array, place.transposed()};
    result.place.conjugate = place.conjugate != conjugate;
    return result;
  }
};

/// Reads only as much of `x` as the factor has columns.
Vector operator*(const Factor& factor, const Vector& x) {
  Vector y(factor.place.rows);
  factor.place.for_each([&](Index i, Index j) {
    if (!factor.uses(i, j)) {
      return;
    }
    const Complex stored = factor.array->get(factor.place.at(i, j));
    const Complex value = factor.place.conjugate ? std::conj(stored) : stored;
    y[i] += value * x[j];
    if (i != j && factor.reading >= Reading::symmetric) {
      y[j] += (factor.reading == Reading::hermitian ? std::conj(value) : value) * x[i];
    }
  });
  return y;
}

Vector operator+(Vector x, const Vector& y) {
  for (Index i = 0; i < std::ssize(x); ++i) {
    x[i] += y[i];
  }
  return x;
}

/// No element is small, so no column's error is hidden, and no pattern lets errors cancel.
Vector probe_vector(Index n) {
  Vector x(n);
  for (Index i = 0; i < n; ++i) {
    x[i] = std::polar(1.0, static_cast<double>(i * i));
  }
  return x;
}

/// Elements are near 1 with random signs, so a sum of n of them, and its error in units of the last
/// place, each grow as sqrt(n). A product of two dense matrices has one more such sum.
double tolerance(Operation operation, Index order) {
  const double epsilon = is_single(operation.type) ? std::numeric_limits<float>::epsilon()
                                                   : std::numeric_limits<double>::epsilon();
  const auto n = static_cast<double>(order);
  return 32 * epsilon * n * (is_in_place(operation.routine) ? 1 : std::sqrt(n));
}

class Checker {
 public:
  Checker(const Workload& workload, const HostArray& result)
      : workload_(workload),
        result_(result),
        routine_(workload.operation.routine),
        form_(workload.shape.form),
        mirrored_(is_hermitian(routine_) ? Reading::hermitian : Reading::symmetric),
        x_(probe_vector(std::max(workload.shape.size.m, workload.shape.size.n))) {}

  /// Whether the output that all these items share is right.
  [[nodiscard]] bool is_right(std::span<const Index> items) const {
    const Item& first = workload_.items[items.front()];
    const Layout layout = workload_.layout(first);
    const Reading output = is_rank_update(routine_) ? mirrored_ : Reading::plain;
    const Factor before{&workload_.c, layout.c, output, form_.upper};
    const Factor after{&result_, layout.c, output, form_.upper};
    const Factor triangle{&workload_.a, layout.a, Reading::triangular, form_.upper};

    const Vector found = routine_ == Routine::trsm ? on_side(triangle, after) : after * x_;
    Vector wanted = routine_ == Routine::trmm ? on_side(triangle, before) : before * x_;
    if (!is_in_place(routine_)) {
      for (const Index item : items) {
        wanted = std::move(wanted) + update(workload_.layout(workload_.items[item]));
      }
    }
    const double allowed = tolerance(workload_.operation,
                                     std::max(first.extent.n, first.extent.k * std::ssize(items)));
    const auto is_near = [allowed](Complex x, Complex y) {
      return std::norm(x - y) <= allowed * allowed;
    };
    return std::ranges::equal(found, wanted, is_near) &&
           (output == Reading::plain || other_triangles_match(before, after));
  }

 private:
  [[nodiscard]] Vector on_side(const Factor& a, const Factor& b) const {
    return form_.right ? b * (a * x_) : a * (b * x_);
  }

  /// What one item adds to its output, applied to the probe.
  [[nodiscard]] Vector update(const Layout& layout) const {
    const Factor a{&workload_.a, layout.a};
    const Factor b{&workload_.b, layout.b};
    const bool conjugate = is_hermitian(routine_);
    if (has_side(routine_)) {
      return on_side({a.array, a.place, mirrored_, form_.upper}, b);
    }
    if (routine_ == Routine::gemm) {
      return a * (b * x_);
    }
    if (input_count(routine_) == 1) {
      return a * (a.flipped(conjugate) * x_);
    }
    return a * (b.flipped(conjugate) * x_) + b * (a.flipped(conjugate) * x_);
  }

  static bool other_triangles_match(const Factor& before, const Factor& after) {
    bool match = true;
    before.place.for_each([&](Index i, Index j) {
      const Index at = before.place.at(i, j);
      match = match && (before.uses(i, j) || before.array->get(at) == after.array->get(at));
    });
    return match;
  }

  const Workload& workload_;
  const HostArray& result_;
  Routine routine_;
  Form form_;
  Reading mirrored_;
  Vector x_;
};

}  // namespace

std::optional<Index> first_wrong_item(const Workload& workload, const HostArray& result) {
  const Checker checker{workload, result};
  if (workload.shape.form.summed) {
    for (const std::vector<Index>& items : workload.items_by_output()) {
      if (!checker.is_right(items)) {
        return items.front();
      }
    }
    return std::nullopt;
  }
  for (Index i = 0; i < workload.count(); ++i) {
    if (!checker.is_right({&i, 1})) {
      return i;
    }
  }
  return std::nullopt;
}

bool is_finite_and_normal(const HostArray& values, Type type) {
  const double smallest =
      is_single(type) ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  const auto is_sane = [smallest](double x) {
    return x == 0 || (std::isfinite(x) && std::abs(x) >= smallest);
  };
  const Index size = values.size();
  for (Index i = 0; i < size; ++i) {
    if (const Complex value = values.get(i); !is_sane(value.real()) || !is_sane(value.imag())) {
      return false;
    }
  }
  return true;
}

}  // namespace shoal::measure
