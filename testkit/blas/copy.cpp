#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

void call_copy(const Arguments& x) {
  x.with_any("Y", [&]<class T>(T, const auto& y) { copy(x.queue, x.input<T>("X"), y); });
}

void judge_copy(Judge& judge) {
  judge.expect("Y", [x = judge.given("X")](Index i, Index j) { return Bounded{x(i, j)}; });
}

}  // namespace

Routine describe_copy() {
  return {.name = "copy",
          .family = Family::level1,
          .matrices = {{"X", Dim::m, Dim::n}, {"Y", Dim::m, Dim::n, Access::write}},
          .call = call_copy,
          .judge = judge_copy,
          .count = [](double, double, double) { return Count{}; }};
}

}  // namespace shoal::testkit
