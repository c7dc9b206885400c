#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

void call_nrm2(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& a) { nrm2(x.queue, a, x.span<RealOf<T>>("results")); });
}

void judge_nrm2(Judge& judge) {
  const Dense x = judge.given("X");
  const Reduction squares{judge.type, x,
                          [&](Index i, Index j) { return std::norm(Wide{x(i, j)}); }};
  const long double norm = std::sqrt(squares.value.real());
  judge.expect("results", [&](Index, Index) { return Bounded{norm, squares.growth * norm}; });
}

}  // namespace

Routine describe_nrm2() {
  return {.name = "nrm2",
          .family = Family::level1,
          .matrices = {{"X", Dim::m, Dim::n}},
          .spans = {{.name = "results", .access = Access::write, .holds = Holds::real}},
          .call = call_nrm2,
          .judge = judge_nrm2,
          .count = [](double m, double n, double) { return Count{m * n, m * n}; }};
}

}  // namespace shoal::testkit
