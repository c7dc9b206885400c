#include "testkit/lapack/factors.hpp"

namespace shoal::testkit {

namespace {

void call_getrs(const Arguments& x) {
  x.with("B", [&]<class T>(T, const auto& b) {
    getrs(x.queue, x.op(), x.input<T>("A"), x.span<std::int32_t>("pivots"), b);
  });
}

void judge_getrs(Judge& judge) {
  if (is_solvable(judge)) {
    const Op op = judge.problem.op[judge.item];
    const Dense a = judge.given("A");
    expect_solution(judge, op == Op::none ? a : a.turned(op == Op::adjoint));
  }
}

}  // namespace

Routine describe_getrs() {
  return {
      .name = "getrs",
      .family = Family::lapack,
      .matrices = {{"A", Dim::m, Dim::m, Access::factored}, {"B", Dim::m, Dim::n, Access::update}},
      .spans = {pivots_role(Dim::m, Access::factored), info_role(Access::aside)},
      .takes = {.op = true},
      .factorisation = "getrf",
      .generate = scale_right_hand_sides,
      .call = call_getrs,
      .judge = judge_getrs,
      .count = [](double m, double n, double) { return Count{n * m * m, n * m * (m - 1)}; }};
}

}  // namespace shoal::testkit
