#include "testkit/lapack/factors.hpp"

namespace shoal::testkit {

namespace {

void call_potri(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& inverse) {
    potri(x.queue, x.uplo(), x.input<T>("A"), inverse);
  });
}

void judge_potri(Judge& judge) {
  if (is_solvable(judge)) {
    const Dense x = judge.found("X");
    judge.require(x == x.turned(true), "X differs from its adjoint");
    expect_inverses(judge, judge.given("A"), x);
  }
}

}  // namespace

Routine describe_potri() {
  return {.name = "potri",
          .family = Family::lapack,
          .matrices = {{"A", Dim::m, Dim::m, Access::factored, Scale::none, Structure::hermitian},
                       {"X", Dim::m, Dim::m, Access::write}},
          .spans = {info_role(Access::aside)},
          .takes = {.uplo = true},
          .factorisation = "potrf",
          .call = call_potri,
          .judge = judge_potri,
          .count = [](double m, double, double) {
            return Count{m * (m + 1) * (m + 2) / 3, m * (m - 1) * (2 * m - 1) / 6};
          }};
}

}  // namespace shoal::testkit
