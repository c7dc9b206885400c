#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

void call_asum(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& a) { asum(x.queue, a, x.span<RealOf<T>>("results")); });
}

void judge_asum(Judge& judge) {
  const Dense x = judge.given("X");
  const Reduction sum{judge.type, x, [&](Index i, Index j) { return norm1(Wide{x(i, j)}); }};
  judge.expect("results", [&](Index, Index) { return sum.bounded(); });
}

}  // namespace

Routine describe_asum() {
  return {.name = "asum",
          .family = Family::level1,
          .matrices = {{"X", Dim::m, Dim::n}},
          .spans = {{.name = "results", .access = Access::write, .holds = Holds::real}},
          .call = call_asum,
          .judge = judge_asum,
          .count = [](double m, double n, double) { return Count{0, m * n}; }};
}

}  // namespace shoal::testkit
