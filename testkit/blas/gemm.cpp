#include <shoal/level2.hpp>

#include "testkit/blas/level3.hpp"

namespace shoal::testkit {

namespace {

void judge_product(Judge& judge, std::string_view right, std::string_view output) {
  judge_update(judge, output, [&](Sum& sum, Index item) {
    sum.add(judge.problem.alpha[item], judge.given("A", item), judge.given(right, item));
  });
}

void call_gemm(const Arguments& x) {
  x.with("C", [&]<class T>(T, const auto& c) {
    const auto into = [&](const auto& output) {
      gemm(x.queue, x.alpha<T>(), x.input<T>("A"), x.input<T>("B"), x.beta<T>(), output);
    };
    x.problem.summed() ? into(summed(c, x.targets)) : into(c);
  });
}

void call_gemv(const Arguments& x) {
  x.with("y", [&]<class T>(T, const auto& y) {
    const auto into = [&](const auto& output) {
      gemv(x.queue, x.alpha<T>(), x.input<T>("A"), x.input<T>("x"), x.beta<T>(), output);
    };
    x.problem.summed() ? into(summed(y, x.targets)) : into(y);
  });
}

}  // namespace

Routine describe_gemm() {
  return {.name = "gemm",
          .family = Family::level3,
          .matrices = {{"A", Dim::m, Dim::k, Access::read, Scale::alpha},
                       {"B", Dim::k, Dim::n, Access::read, Scale::alpha},
                       {"C", Dim::m, Dim::n, Access::update, Scale::beta}},
          .takes = {.summed = true},
          .alpha = {"alpha"},
          .beta = {"beta"},
          .call = call_gemm,
          .judge = [](Judge& judge) { judge_product(judge, "B", "C"); },
          .count = [](double m, double n, double k) { return Count{m * n * k, m * n * k}; }};
}

Routine describe_gemv() {
  return {.name = "gemv",
          .family = Family::level2,
          .matrices = {{"A", Dim::m, Dim::n, Access::read, Scale::alpha},
                       {"x", Dim::n, Dim::one, Access::read, Scale::alpha},
                       {"y", Dim::m, Dim::one, Access::update, Scale::beta}},
          .takes = {.summed = true},
          .alpha = {"alpha"},
          .beta = {"beta"},
          .call = call_gemv,
          .judge = [](Judge& judge) { judge_product(judge, "x", "y"); },
          .count = [](double m, double n, double) { return Count{m * n, m * n}; }};
}

}  // namespace shoal::testkit
