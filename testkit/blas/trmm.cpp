#include "testkit/blas/level3.hpp"

namespace shoal::testkit {

namespace {

void call_trmm(const Arguments& x) {
  x.with("B", [&]<class T>(T, const auto& b) {
    trmm(x.queue, x.side(), x.uplo(), x.diag(), x.alpha<T>(), x.input<T>("A"), b);
  });
}

void judge_trmm(Judge& judge) {
  Sum sum{judge.type};
  add_on_side(sum, judge, judge.problem.alpha[judge.item], judge.given("B"));
  judge.expect("B", sum);
}

}  // namespace

Routine describe_trmm() {
  return {.name = "trmm",
          .family = Family::level3,
          .matrices = {{"A", Dim::k, Dim::k, Access::read, Scale::alpha, Structure::triangular},
                       {"B", Dim::m, Dim::n, Access::update, Scale::alpha}},
          .takes = {.side = true, .uplo = true, .diag = true},
          .alpha = {"alpha"},
          .call = call_trmm,
          .judge = judge_trmm,
          .count = count_triangular};
}

}  // namespace shoal::testkit
