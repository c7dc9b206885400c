#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

void call_axpy(const Arguments& x) {
  x.with("Y", [&]<class T>(T, const auto& y) { axpy(x.queue, x.alpha<T>(), x.input<T>("X"), y); });
}

void judge_axpy(Judge& judge) {
  const double roundoff = limits(judge.type).unit_roundoff;
  const Value alpha = judge.problem.alpha[judge.item];
  if (alpha == 0.0) {
    return judge.expect_untouched();
  }
  const Dense x = judge.given("X");
  const Dense y = judge.given("Y");
  judge.expect("Y",
               [&](Index i, Index j) { return combination(roundoff, alpha, x(i, j), 1, y(i, j)); });
}

}  // namespace

Routine describe_axpy() {
  return {.name = "axpy",
          .family = Family::level1,
          .matrices = {{"X", Dim::m, Dim::n, Access::read, Scale::alpha},
                       {"Y", Dim::m, Dim::n, Access::update}},
          .alpha = {"alpha"},
          .call = call_axpy,
          .judge = judge_axpy,
          .count = [](double m, double n, double) { return Count{m * n, m * n}; }};
}

}  // namespace shoal::testkit
