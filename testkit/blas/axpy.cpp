#include "testkit/blas/level1.hpp"

#include <algorithm>

namespace shoal::testkit {

namespace {

void call_axpy(const Arguments& x) {
  x.with("Y", [&]<class T>(T, const auto& y) {
    const auto into = [&](const auto& output) {
      axpy(x.queue, x.alpha<T>(), x.input<T>("X"), output);
    };
    x.problem.summed() ? into(summed(y, x.targets)) : into(y);
  });
}

void judge_axpy(Judge& judge) {
  const Problem& problem = judge.problem;
  if (std::ranges::all_of(judge.sources, [&](Index item) { return problem.alpha[item] == 0.0; })) {
    return judge.expect_untouched();
  }
  const Dense y = judge.given("Y");
  if (problem.summed()) {
    Sum sum{judge.type};
    sum.add(1, y);
    for (const Index item : judge.sources) {
      sum.add(problem.alpha[item], judge.given("X", item));
    }
    return judge.expect("Y", sum);
  }
  const Dense x = judge.given("X");
  judge.expect("Y", [&](Index i, Index j) {
    return combination(limits(judge.type).unit_roundoff, problem.alpha[judge.item], x(i, j), 1,
                       y(i, j));
  });
}

}  // namespace

Routine describe_axpy() {
  return {.name = "axpy",
          .family = Family::level1,
          .matrices = {{"X", Dim::m, Dim::n, Access::read, Scale::alpha},
                       {"Y", Dim::m, Dim::n, Access::update}},
          .takes = {.summed = true},
          .alpha = {"alpha"},
          .call = call_axpy,
          .judge = judge_axpy,
          .count = [](double m, double n, double) { return Count{m * n, m * n}; }};
}

}  // namespace shoal::testkit
