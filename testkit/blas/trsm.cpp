#include <shoal/level2.hpp>

#include "testkit/blas/level3.hpp"

namespace shoal::testkit {

namespace {

/// A X - alpha B, or X A - alpha B, is within its bound of 0 if X solves the item with a small
/// componentwise backward error, however ill-conditioned A is.
void judge_trsm(Judge& judge) {
  const std::string_view b = judge.problem.output().role.name;
  Sum sum{judge.type};
  if (!judge.problem.reads(judge.problem["A"], judge.item)) {
    return judge.expect(b, sum);
  }
  add_on_side(sum, judge, 1, judge.found(b));
  sum.add(-judge.problem.alpha[judge.item], judge.given(b));
  sum.allow_division();
  judge.expect_zero(b, sum);
}

void call_trsm(const Arguments& x) {
  x.with("B", [&]<class T>(T, const auto& b) {
    trsm(x.queue, x.side(), x.uplo(), x.diag(), x.alpha<T>(), x.input<T>("A"), b);
  });
}

void call_trsv(const Arguments& x) {
  x.with("x", [&]<class T>(T, const auto& column) {
    trsv(x.queue, x.uplo(), x.diag(), x.alpha<T>(), x.input<T>("A"), column);
  });
}

Role triangle_to_invert(Dim order) {
  return {"A", order, order, Access::read, Scale::alpha, Structure::triangular, Holds::element,
          true};
}

}  // namespace

Routine describe_trsm() {
  return {
      .name = "trsm",
      .family = Family::level3,
      .matrices = {triangle_to_invert(Dim::k), {"B", Dim::m, Dim::n, Access::update, Scale::alpha}},
      .takes = {.side = true, .uplo = true, .diag = true},
      .alpha = {"alpha"},
      .call = call_trsm,
      .judge = judge_trsm,
      .count = count_triangular};
}

Routine describe_trsv() {
  return {.name = "trsv",
          .family = Family::level2,
          .matrices = {triangle_to_invert(Dim::m),
                       {"x", Dim::m, Dim::one, Access::update, Scale::alpha}},
          .takes = {.uplo = true, .diag = true},
          .alpha = {"alpha"},
          .call = call_trsv,
          .judge = judge_trsm,
          .count = [](double m, double, double) { return count_triangular(m, 1, m); }};
}

}  // namespace shoal::testkit
