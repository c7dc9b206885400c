#include "fused/exact.hpp"

#include "testkit/lapack/factors.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::testkit {
namespace {

long double root_of(Index count) { return std::sqrt(static_cast<long double>(count)); }

// Moving elements rounds nothing.
Exact moved(Index rows, Index cols, long double error, const Exact::Rule& rule) {
  Exact result(rows, cols, rule, 0);
  result.error = error;
  return result;
}

template <class Formula>
Exact pairwise(const Exact& a, const Exact& b, long double error, const Formula& formula) {
  const Exact& wide = a.is_scalar() ? b : a;
  return {wide.rows(), wide.cols(),
          [&](Index i, Index j) -> Wide { return formula(a.at(i, j), b.at(i, j)); }, error};
}

Exact of_each(const Exact& a, long double (*formula)(long double)) {
  Exact result = pairwise(a, a, 0, [&](Wide x, Wide) { return formula(x.real()); });
  result.error += a.error * std::max(1.0L, result.largest());
  return result;
}

long double error_of_product(const Exact& a, const Exact& b) {
  return a.error * b.largest() + a.largest() * (b.error + b.largest());
}

Exact mirrored(Uplo uplo, const Exact& a, bool conjugates) {
  return moved(a.rows(), a.cols(), a.error, [&](Index i, Index j) {
    const Wide x = in_triangle(uplo, i, j) ? a.at(i, j) : a.at(j, i);
    return !conjugates ? x : i == j ? x.real() : in_triangle(uplo, i, j) ? x : std::conj(x);
  });
}

}  // namespace

Exact::Exact(Value number) : error(std::abs(number)), rows_(1), cols_(1), cells_{number} {}

Exact::Exact(const Dense& dense) : Exact(moved(dense.rows(), dense.cols(), 0, dense)) {}

Exact::Exact(Index rows, Index cols, const Rule& rule, long double inherited)
    : rows_(rows), cols_(cols), cells_(rows * cols) {
  for (Index i = 0; i < rows * cols; ++i) {
    cells_[i] = rule(i % rows, i / rows);
  }
  error = inherited + largest();
}

Exact Exact::zeros(Index rows, Index cols) {
  return moved(rows, cols, 0, [](Index, Index) { return 0; });
}

Exact Exact::identity(Index n) { return moved(n, n, 0, std::equal_to()); }

long double Exact::largest() const {
  long double most = 0;
  for (const Wide& cell : cells_) {
    most = std::max(most, norm1(cell));
  }
  return most;
}

Exact Exact::block(Index row, Index col, Index rows, Index cols) const {
  return moved(rows, cols, error, [&](Index i, Index j) { return at(row + i, col + j); });
}

void Exact::set(Index row, Index col, const Exact& part) {
  *this = moved(rows_, cols_, std::max(error, part.error), [&](Index i, Index j) {
    const bool inside = i >= row && i < row + part.rows_ && j >= col && j < col + part.cols_;
    return inside ? part.at(i - row, j - col) : at(i, j);
  });
}

Exact operator+(const Exact& a, const Exact& b) {
  return pairwise(a, b, a.error + b.error, std::plus());
}
Exact operator-(const Exact& a, const Exact& b) { return a + -b; }
Exact operator-(const Exact& a) {
  return moved(a.rows(), a.cols(), a.error, [&](Index i, Index j) { return -a.at(i, j); });
}

Exact operator*(const Exact& a, const Exact& b) {
  if (a.is_scalar() || b.is_scalar()) {
    return times(a, b);
  }
  const auto rule = [&](Index i, Index j) {
    Wide total;
    for (Index k = 0; k < a.cols(); ++k) {
      total += times(a.at(i, k), b.at(k, j));
    }
    return total;
  };
  return {a.rows(), b.cols(), rule, root_of(a.cols()) * error_of_product(a, b)};
}

Exact operator/(const Exact& a, const Exact& s) {
  const long double size = s.largest();
  return pairwise(a, s, (a.error + a.largest() * s.error / size) / size, std::divides());
}

Exact operator<(const Exact& a, const Exact& b) {
  return pairwise(a, b, 0, [](Wide x, Wide y) { return x.real() < y.real(); });
}
Exact operator>=(const Exact& a, const Exact& b) { return 1 - (a < b); }
Exact operator!=(const Exact& a, const Exact& b) { return (a < b) + (b < a); }

Exact transposed(const Exact& a) {
  return moved(a.cols(), a.rows(), a.error, [&](Index i, Index j) { return a.at(j, i); });
}
Exact adjoint(const Exact& a) {
  return moved(a.cols(), a.rows(), a.error,
               [&](Index i, Index j) { return std::conj(a.at(j, i)); });
}
Exact diagonal(const Exact& a) {
  return moved(std::min(a.rows(), a.cols()), 1, a.error,
               [&](Index i, Index) { return a.at(i, i); });
}
Exact symmetric(Uplo uplo, const Exact& a) { return mirrored(uplo, a, false); }
Exact hermitian(Uplo uplo, const Exact& a) { return mirrored(uplo, a, true); }

Exact sum(const Exact& a) {
  Wide total;
  for (Index i = 0; i < a.rows() * a.cols(); ++i) {
    total += a.at(i % a.rows(), i / a.rows());
  }
  return {1, 1, [&](Index, Index) { return total; },
          root_of(a.rows() * a.cols()) * (a.error + a.largest())};
}
Exact trace(const Exact& a) { return sum(diagonal(a)); }
Exact dot(const Exact& a, const Exact& b) { return sum(times(transposed(adjoint(a)), b)); }
Exact norm(const Exact& a) {
  return {1, 1, [&](Index, Index) { return std::sqrt(dot(a, a).at(0, 0).real()); }, a.error};
}

Exact times(const Exact& a, const Exact& b) {
  return pairwise(a, b, error_of_product(a, b), times<long double>);
}
Exact min(const Exact& a, const Exact& b) { return select(a < b, a, b); }
Exact max(const Exact& a, const Exact& b) { return select(a < b, b, a); }
Exact select(const Exact& condition, const Exact& u, const Exact& v) {
  const Exact shape = condition + u + v;
  return moved(shape.rows(), shape.cols(), std::max(u.error, v.error), [&](Index i, Index j) {
    return condition.at(i, j) != 0.0L ? u.at(i, j) : v.at(i, j);
  });
}

Exact sqrt(const Exact& a) { return of_each(a, sqrtl); }
Exact abs(const Exact& a) { return of_each(a, fabsl); }
Exact exp(const Exact& a) { return of_each(a, expl); }
Exact log(const Exact& a) { return of_each(a, logl); }

Exact cholesky(const Exact& a) {
  const Index n = a.rows();
  std::vector<Wide> l(n * n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) {
      Wide rest = a.at(i, j);
      for (Index k = 0; k < j; ++k) {
        rest -= times(l[i + k * n], std::conj(l[j + k * n]));
      }
      l[i + j * n] = i == j ? std::sqrt(rest.real()) : rest / l[j + j * n].real();
    }
  }
  return {n, n, [&](Index i, Index j) { return l[i + j * n]; }, a.error + root_of(n)};
}

Exact solve_triangular(Uplo uplo, const Exact& a, const Exact& b) {
  return solve(moved(a.rows(), a.cols(), a.error,
                     [&](Index i, Index j) { return in_triangle(uplo, i, j) ? a.at(i, j) : 0; }),
               b);
}

Exact solve_positive(const Exact& a, const Exact& b) { return solve(hermitian(Uplo::lower, a), b); }

// By Gauss and Jordan.
Exact solve(const Exact& a, const Exact& b) {
  const Index n = a.rows();
  std::vector<std::vector<Wide>> rows(n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n + b.cols(); ++j) {
      rows[i].push_back(j < n ? a.at(i, j) : b.at(i, j - n));
    }
  }
  for (Index k = 0; k < n; ++k) {
    rows[k].swap(*std::ranges::max_element(rows.begin() + k, rows.end(), {},
                                           [k](const auto& row) { return norm1(row[k]); }));
    for (Index i = 0; i < n; ++i) {
      const Wide factor = rows[i][k] / rows[k][k];
      for (Index j = k; i != k && j < n + b.cols(); ++j) {
        rows[i][j] -= times(factor, rows[k][j]);
      }
    }
  }
  return {n, b.cols(), [&](Index i, Index j) { return rows[i][n + j] / rows[i][i]; },
          2 * (b.error + root_of(n) * b.largest() * (a.error + 1))};
}

Exact inverse(const Exact& a) { return solve(a, Exact::identity(a.rows())); }

Exact determinant(const Exact& a) {
  const auto [sign, size, sensitivity] =
      log_determinant({a.rows(), a.cols(), [&](Index i, Index j) { return Value(a.at(i, j)); }});
  const Wide value = sign * std::exp(size);
  return {1, 1, [&](Index, Index) { return value; },
          norm1(value) * root_of(a.rows()) * (a.error + 2)};
}

}  // namespace shoal::testkit
