#include "testkit/lapack/factors.hpp"

namespace shoal::testkit {

namespace {

void call_getri(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& inverse) {
    getri(x.queue, x.input<T>("A"), x.span<std::int32_t>("pivots"), inverse);
  });
}

void judge_getri(Judge& judge) {
  if (is_solvable(judge)) {
    expect_inverses(judge, judge.found("X"), judge.given("A"));
  }
}

}  // namespace

Routine describe_getri() {
  return {
      .name = "getri",
      .family = Family::lapack,
      .matrices = {{"A", Dim::m, Dim::m, Access::factored}, {"X", Dim::m, Dim::m, Access::write}},
      .spans = {pivots_role(Dim::m, Access::factored), info_role(Access::aside)},
      .factorisation = "getrf",
      .call = call_getri,
      .judge = judge_getri,
      .count = [](double m, double, double) {
        return Count{m * (4 * m * m + 3 * m + 5) / 6, m * (4 * m * m - 9 * m + 5) / 6};
      }};
}

}  // namespace shoal::testkit
