#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

/// Only a true rotation keeps the values in range when it is repeated.
void generate_rot(Problem& problem, Random& /*random*/) {
  if (problem.recipe.timed) {
    problem.alpha.values = {rounded(problem.alpha.type, 0.6)};
    problem.beta.values = {rounded(problem.beta.type, 0.8)};
  }
}

void call_rot(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& first) {
    const Scalar<RealOf<T>> c = x.alpha<RealOf<T>>();
    const Scalar<T> s = x.beta<T>();
    std::visit([&](const auto& second) { rot(x.queue, first, second, c, s); }, x.form<T>("Y"));
  });
}

void judge_rot(Judge& judge) {
  const double roundoff = limits(judge.type).unit_roundoff;
  const Value c = judge.problem.alpha[judge.item];
  const Value s = judge.problem.beta[judge.item];
  const Dense x = judge.given("X");
  const Dense y = judge.given("Y");
  judge.expect("X",
               [&](Index i, Index j) { return combination(roundoff, c, x(i, j), s, y(i, j)); });
  judge.expect("Y", [&](Index i, Index j) {
    return combination(roundoff, c, y(i, j), -std::conj(s), x(i, j));
  });
}

}  // namespace

Routine describe_rot() {
  return {
      .name = "rot",
      .family = Family::level1,
      .matrices = {{"X", Dim::m, Dim::n, Access::update}, {"Y", Dim::m, Dim::n, Access::update}},
      .alpha = {"c", true},
      .beta = {"s"},
      .generate = generate_rot,
      .call = call_rot,
      .judge = judge_rot,
      .count = [](double m, double n, double) { return Count{4 * m * n, 2 * m * n}; }};
}

}  // namespace shoal::testkit
