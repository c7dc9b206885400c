#include "testkit/blas/level3.hpp"

namespace shoal::testkit {

namespace {

void call_syrk(const Arguments& x) {
  x.with("C", [&]<class T>(T, const auto& c) {
    is_hermitian(x.problem["C"])
        ? herk(x.queue, x.uplo(), x.alpha<RealOf<T>>(), x.input<T>("A"), x.beta<RealOf<T>>(), c)
        : syrk(x.queue, x.uplo(), x.alpha<T>(), x.input<T>("A"), x.beta<T>(), c);
  });
}

void judge_syrk(Judge& judge) {
  judge_update(judge, "C", [&](Sum& sum, Index item) {
    const Dense a = judge.given("A");
    sum.add(judge.problem.alpha[item], a, a.turned(is_hermitian(judge.problem["C"])));
  });
}

Routine syrk_or_herk(bool hermitian) {
  return {.name = hermitian ? "herk" : "syrk",
          .family = Family::level3,
          .matrices = {{"A", Dim::n, Dim::k, Access::read, Scale::alpha},
                       {"C", Dim::n, Dim::n, Access::update, Scale::beta, mirrored(hermitian)}},
          .takes = {.uplo = true},
          .alpha = {"alpha", hermitian},
          .beta = {"beta", hermitian},
          .on_reals = hermitian ? "syrk" : "",
          .call = call_syrk,
          .judge = judge_syrk,
          .count = [](double, double n, double k) {
            return Count{k * n * (n + 1) / 2, k * n * (n + 1) / 2};
          }};
}

}  // namespace

Routine describe_syrk() { return syrk_or_herk(false); }
Routine describe_herk() { return syrk_or_herk(true); }

}  // namespace shoal::testkit
