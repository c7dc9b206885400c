// solve, solve_positive and inverse.

#include <shoal/solvers.hpp>

#include "testkit/lapack/factors.hpp"

#include <cmath>

namespace shoal::testkit {

namespace {

void call_solve(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& result) {
    const auto info = x.span<std::int32_t>("info");
    if (x.problem.routine().matrices.size() == 2) {
      inverse(x.queue, x.input<T>("A"), result, info);
    } else if (x.problem.routine().takes.uplo) {
      solve_positive(x.queue, x.uplo(), x.input<T>("A"), x.input<T>("B"), result, info);
    } else {
      solve(x.queue, x.input<T>("A"), x.input<T>("B"), result, info);
    }
  });
}

/// LU may lose a pivot of a matrix that is as near to singular as the type allows.
void judge_solve(Judge& judge) {
  const Index info = entry(judge.found("info"));
  const Planted planted = judge.problem.planted_in(judge.item);
  const Dense x = judge.found("X");
  const bool may_fail =
      !judge.problem.routine().takes.uplo && std::string_view(planted.nature) == "ill-conditioned";
  judge.require(!planted.finite ? info > 0 : info == planted.info || (may_fail && info > 0),
                "info is ", info, ", and ", planted.info, " was planted");
  for (Index i = 0; info != 0 && i < x.rows() * x.cols(); ++i) {
    const Value element = x(i % x.rows(), i / x.rows());
    judge.require(std::isnan(element.real()), "it has failed, but X holds ", element);
  }
  if (info == 0 && judge.problem.routine().matrices.size() == 2) {
    expect_inverses(judge, judge.given("A"), x);
  } else if (info == 0) {
    expect_solution(judge, judge.given("A"), "X");
  }
}

Routine solver(std::string_view name, std::vector<Role> matrices,
               Count (*count)(double, double, double)) {
  matrices.front().tempered = true;
  const bool positive = matrices.front().structure == Structure::hermitian;
  return {.name = name,
          .family = Family::lapack,
          .matrices = std::move(matrices),
          .spans = {info_role(Access::write)},
          .takes = {.uplo = positive},
          .generate = generate_tempered,
          .call = call_solve,
          .judge = judge_solve,
          .count = count};
}

}  // namespace

Routine describe_solve() {
  return solver(
      "solve", {{"A", Dim::m, Dim::m}, {"B", Dim::m, Dim::n}, {"X", Dim::m, Dim::n, Access::write}},
      [](double m, double n, double) {
        return Count{m * m * (m / 3 + n), m * (m - 1) * (m / 3 + n)};
      });
}

Routine describe_solve_positive() {
  return solver("solve_positive",
                {{"A", Dim::m, Dim::m, Access::read, Scale::none, Structure::hermitian},
                 {"B", Dim::m, Dim::n},
                 {"X", Dim::m, Dim::n, Access::write}},
                [](double m, double n, double) {
                  return Count{m * (m + 1) * ((m + 2) / 6 + n), m * (m - 1) * ((m + 1) / 6 + n)};
                });
}

Routine describe_inverse() {
  return solver("inverse", {{"A", Dim::m, Dim::m}, {"X", Dim::m, Dim::m, Access::write}},
                [](double m, double, double) { return Count{m * m * m, m * (m - 1) * (m - 1)}; });
}

}  // namespace shoal::testkit
