#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

void call_scal(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& scaled) { scal(x.queue, x.alpha<T>(), scaled); });
}

void judge_scal(Judge& judge) {
  const double roundoff = limits(judge.type).unit_roundoff;
  const Value alpha = judge.problem.alpha[judge.item];
  const Dense x = judge.given("X");
  judge.expect("X", [&](Index i, Index j) { return combination(roundoff, alpha, x(i, j)); });
}

/// With an alpha of 1, a call that did nothing would pass.
void generate_scal(Problem& problem, Random& /*random*/) {
  if (problem.recipe.timed) {
    problem.alpha.values = {-1};
  }
}

}  // namespace

Routine describe_scal() {
  return {.name = "scal",
          .family = Family::level1,
          .matrices = {{"X", Dim::m, Dim::n, Access::update}},
          .alpha = {"alpha"},
          .generate = generate_scal,
          .call = call_scal,
          .judge = judge_scal,
          .count = [](double m, double n, double) { return Count{m * n, 0}; }};
}

}  // namespace shoal::testkit
