#include "testkit/blas/level3.hpp"

namespace shoal::testkit {

namespace {

void call_syr2k(const Arguments& x) {
  x.with("C", [&]<class T>(T, const auto& c) {
    const Input<T> a = x.input<T>("A");
    const Input<T> b = x.input<T>("B");
    is_hermitian(x.problem["C"])
        ? her2k(x.queue, x.uplo(), x.alpha<T>(), a, b, x.beta<RealOf<T>>(), c)
        : syr2k(x.queue, x.uplo(), x.alpha<T>(), a, b, x.beta<T>(), c);
  });
}

void judge_syr2k(Judge& judge) {
  judge_update(judge, "C", [&](Sum& sum, Index item) {
    const bool hermitian = is_hermitian(judge.problem["C"]);
    const Value alpha = judge.problem.alpha[item];
    const Dense a = judge.given("A");
    const Dense b = judge.given("B");
    sum.add(alpha, a, b.turned(hermitian));
    sum.add(hermitian ? std::conj(alpha) : alpha, b, a.turned(hermitian));
  });
}

Routine syr2k_or_her2k(bool hermitian) {
  return {.name = hermitian ? "her2k" : "syr2k",
          .family = Family::level3,
          .matrices = {{"A", Dim::n, Dim::k, Access::read, Scale::alpha},
                       {"B", Dim::n, Dim::k, Access::read, Scale::alpha},
                       {"C", Dim::n, Dim::n, Access::update, Scale::beta, mirrored(hermitian)}},
          .takes = {.uplo = true},
          .alpha = {"alpha"},
          .beta = {"beta", hermitian},
          .on_reals = hermitian ? "syr2k" : "",
          .call = call_syr2k,
          .judge = judge_syr2k,
          .count = [](double, double n, double k) { return Count{k * n * n, k * n * n + n}; }};
}

}  // namespace

Routine describe_syr2k() { return syr2k_or_her2k(false); }
Routine describe_her2k() { return syr2k_or_her2k(true); }

}  // namespace shoal::testkit
