#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

void call_swap(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& first) {
    std::visit([&](const auto& second) { swap(x.queue, first, second); }, x.form<T>("Y"));
  });
}

void judge_swap(Judge& judge) {
  judge.expect("X", [y = judge.given("Y")](Index i, Index j) { return Bounded{y(i, j)}; });
  judge.expect("Y", [x = judge.given("X")](Index i, Index j) { return Bounded{x(i, j)}; });
}

}  // namespace

Routine describe_swap() {
  return {
      .name = "swap",
      .family = Family::level1,
      .matrices = {{"X", Dim::m, Dim::n, Access::update}, {"Y", Dim::m, Dim::n, Access::update}},
      .call = call_swap,
      .judge = judge_swap,
      .count = [](double, double, double) { return Count{}; }};
}

}  // namespace shoal::testkit
