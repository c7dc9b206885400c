#include "testkit/blas/level3.hpp"

namespace shoal::testkit {

namespace {

void call_symm(const Arguments& x) {
  x.with("C", [&]<class T>(T, const auto& c) {
    const Input<T> a = x.input<T>("A");
    const Input<T> b = x.input<T>("B");
    is_hermitian(x.problem["A"])
        ? hemm(x.queue, x.side(), x.uplo(), x.alpha<T>(), a, b, x.beta<T>(), c)
        : symm(x.queue, x.side(), x.uplo(), x.alpha<T>(), a, b, x.beta<T>(), c);
  });
}

void judge_symm(Judge& judge) {
  judge_update(judge, "C", [&](Sum& sum, Index item) {
    add_on_side(sum, judge, judge.problem.alpha[item], judge.given("B"));
  });
}

Routine symm_or_hemm(bool hermitian) {
  return {.name = hermitian ? "hemm" : "symm",
          .family = Family::level3,
          .matrices = {{"A", Dim::k, Dim::k, Access::read, Scale::alpha, mirrored(hermitian)},
                       {"B", Dim::m, Dim::n, Access::read, Scale::alpha},
                       {"C", Dim::m, Dim::n, Access::update, Scale::beta}},
          .takes = {.side = true, .uplo = true},
          .alpha = {"alpha"},
          .beta = {"beta"},
          .on_reals = hermitian ? "symm" : "",
          .call = call_symm,
          .judge = judge_symm,
          .count = [](double m, double n, double k) { return Count{m * n * k, m * n * k}; }};
}

}  // namespace

Routine describe_symm() { return symm_or_hemm(false); }
Routine describe_hemm() { return symm_or_hemm(true); }

}  // namespace shoal::testkit
