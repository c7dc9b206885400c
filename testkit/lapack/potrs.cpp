#include "testkit/lapack/factors.hpp"

namespace shoal::testkit {

namespace {

void call_potrs(const Arguments& x) {
  x.with("B", [&]<class T>(T, const auto& b) { potrs(x.queue, x.uplo(), x.input<T>("A"), b); });
}

void judge_potrs(Judge& judge) {
  if (is_solvable(judge)) {
    expect_solution(judge, judge.given("A"));
  }
}

}  // namespace

Routine describe_potrs() {
  return {
      .name = "potrs",
      .family = Family::lapack,
      .matrices = {{"A", Dim::m, Dim::m, Access::factored, Scale::none, Structure::hermitian},
                   {"B", Dim::m, Dim::n, Access::update}},
      .spans = {info_role(Access::aside)},
      .takes = {.uplo = true},
      .factorisation = "potrf",
      .generate = scale_right_hand_sides,
      .call = call_potrs,
      .judge = judge_potrs,
      .count = [](double m, double n, double) { return Count{n * m * (m + 1), n * m * (m - 1)}; }};
}

}  // namespace shoal::testkit
