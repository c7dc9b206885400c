#include "measure/verify.hpp"

#include <cmath>
#include <limits>
#include <vector>

namespace shoal::measure {
namespace {

using Vector = std::vector<Complex>;

/// How the stored elements make up a matrix. The last three use only the lower triangle.
enum class Reading { plain, transposed, adjoint, triangular, symmetric, hermitian };

/// One item of one operand, as a matrix that can multiply a vector.
struct Factor {
  const HostArray* array = nullptr;
  Item item;
  Reading reading = Reading::plain;

  [[nodiscard]] Complex stored(Index row, Index col) const {
    return array->get(item.offset + row + col * item.order);
  }

  [[nodiscard]] Complex at(Index i, Index j) const {
    switch (reading) {
      case Reading::plain: break;
      case Reading::transposed: return stored(j, i);
      case Reading::adjoint: return std::conj(stored(j, i));
      case Reading::triangular: return i >= j ? stored(i, j) : 0;
      case Reading::symmetric: return i >= j ? stored(i, j) : stored(j, i);
      case Reading::hermitian: return i >= j ? stored(i, j) : std::conj(stored(j, i));
    }
    return stored(i, j);
  }
};

Vector operator*(const Factor& factor, const Vector& x) {
  Vector y(x.size());
  for (Index j = 0; j < factor.item.order; ++j) {
    for (Index i = 0; i < factor.item.order; ++i) {
      y[i] += factor.at(i, j) * x[j];
    }
  }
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

struct Equation {
  Vector left;
  Vector right;
};

Equation applied_equation(const Workload& workload, const HostArray& result, Item item) {
  const Routine routine = workload.operation.routine;
  const Reading mirrored = is_hermitian(routine) ? Reading::hermitian : Reading::symmetric;
  const Reading flipped = is_hermitian(routine) ? Reading::adjoint : Reading::transposed;
  const Reading output = is_rank_update(routine) ? mirrored : Reading::plain;

  const auto a = [&](Reading how = Reading::plain) { return Factor{&workload.a, item, how}; };
  const auto b = [&](Reading how = Reading::plain) { return Factor{&workload.b, item, how}; };
  const Vector x = probe_vector(item.order);
  const Vector before = Factor{&workload.c, item, output} * x;
  const Vector after = Factor{&result, item, output} * x;

  switch (routine) {
    case Routine::gemm: return {after, before + a() * (b() * x)};
    case Routine::symm:
    case Routine::hemm: return {after, before + a(mirrored) * (b() * x)};
    case Routine::syrk:
    case Routine::herk: return {after, before + a() * (a(flipped) * x)};
    case Routine::syr2k:
    case Routine::her2k: return {after, before + a() * (b(flipped) * x) + b() * (a(flipped) * x)};
    case Routine::trmm: return {after, a(Reading::triangular) * before};
    case Routine::trsm: break;
  }
  return {a(Reading::triangular) * after, before};
}

/// Elements are near 1 with random signs, so a sum of n of them, and its error in units of the last
/// place, each grow as sqrt(n). A product of two dense matrices has one more such sum.
double tolerance(Operation operation, Index order) {
  const double epsilon = is_single(operation.type) ? std::numeric_limits<float>::epsilon()
                                                   : std::numeric_limits<double>::epsilon();
  const auto n = static_cast<double>(order);
  return 32 * epsilon * n * (is_in_place(operation.routine) ? 1 : std::sqrt(n));
}

bool upper_triangles_match(const Factor& before, const Factor& after) {
  for (Index j = 0; j < before.item.order; ++j) {
    for (Index i = 0; i < j; ++i) {
      if (before.stored(i, j) != after.stored(i, j)) {
        return false;
      }
    }
  }
  return true;
}

bool is_right(const Workload& workload, const HostArray& result, Item item) {
  const auto [left, right] = applied_equation(workload, result, item);
  const double allowed = tolerance(workload.operation, item.order);
  for (Index i = 0; i < item.order; ++i) {
    if (!(std::abs(left[i] - right[i]) <= allowed)) {
      return false;
    }
  }
  return !is_rank_update(workload.operation.routine) ||
         upper_triangles_match({&workload.c, item}, {&result, item});
}

}  // namespace

std::optional<Index> first_wrong_item(const Workload& workload, const HostArray& result) {
  for (Index i = 0; i < workload.count(); ++i) {
    if (!is_right(workload, result, workload.items[i])) {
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
