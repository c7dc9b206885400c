#include "testkit/lapack/factors.hpp"

namespace shoal::testkit {

namespace {

void call_potrf(const Arguments& x) {
  x.with("A",
         [&](auto, const auto& a) { potrf(x.queue, x.uplo(), a, x.span<std::int32_t>("info")); });
}

/// Of an item that fails, the leading minor that is positive definite must be factored.
void judge_potrf(Judge& judge) {
  const Index info = entry(judge.found("info"));
  const Index planted = judge.problem.planted_in(judge.item).info;
  if (!judge.require(info == planted, "info is ", info, ", not ", planted)) {
    return;
  }
  const Dense stored = judge.found("A");
  const Dense lower = judge.problem.uplo[judge.item] == Uplo::lower ? stored : stored.turned(true);
  const Index order = info == 0 ? stored.rows() : info - 1;
  const Dense l{order, order, [&](Index i, Index j) { return i >= j ? lower(i, j) : 0; }};
  for (Index k = 0; k < order; ++k) {
    judge.require(l(k, k).real() > 0 && l(k, k).imag() == 0, "the diagonal holds ", l(k, k));
  }
  expect_factors(judge, "L L^H - A", l, l.turned(true), {order, order, judge.given("A")});
}

}  // namespace

Routine describe_potrf() {
  return {.name = "potrf",
          .family = Family::lapack,
          .matrices = {{"A", Dim::m, Dim::m, Access::update, Scale::none, Structure::hermitian}},
          .spans = {info_role(Access::write)},
          .takes = {.uplo = true},
          .generate = generate_tempered,
          .call = call_potrf,
          .judge = judge_potrf,
          .count = [](double m, double, double) {
            return Count{m * (m + 1) * (m + 2) / 6, m * (m * m - 1) / 6};
          }};
}

}  // namespace shoal::testkit
