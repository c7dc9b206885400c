#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

void call_iamax(const Arguments& x) {
  x.with("X", [&](auto, const auto& a) { iamax(x.queue, a, x.span<Index>("results")); });
}

void judge_iamax(Judge& judge) {
  const Dense x = judge.given("X");
  Index first = -1;
  double largest = -1;
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      // Ties are those of the element type, in which the BLAS adds the two parts.
      if (const double size = rounded(judge.type, norm1(x(i, j))).real(); size > largest) {
        largest = size;
        first = i + j * x.rows();
      }
    }
  }
  judge.expect("results", [&](Index, Index) { return Bounded{static_cast<long double>(first)}; });
}

}  // namespace

Routine describe_iamax() {
  return {.name = "iamax",
          .family = Family::level1,
          .matrices = {{"X", Dim::m, Dim::n}},
          .spans = {{.name = "results", .access = Access::write, .holds = Holds::index}},
          .call = call_iamax,
          .judge = judge_iamax,
          .count = [](double, double, double) { return Count{}; }};
}

}  // namespace shoal::testkit
