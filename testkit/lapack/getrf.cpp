#include "testkit/lapack/factors.hpp"

#include <algorithm>

namespace shoal::testkit {

namespace {

void call_getrf(const Arguments& x) {
  x.with("A", [&](auto, const auto& a) {
    getrf(x.queue, a, x.span<std::int32_t>("pivots"), x.span<std::int32_t>("info"));
  });
}

void judge_getrf(Judge& judge) {
  Dense a = judge.given("A");
  const Dense lu = judge.found("A");
  const Dense pivots = judge.found("pivots");
  const Index steps = pivots.rows();
  Index first_zero = 0;
  for (Index k = 0; k < steps; ++k) {
    const Index pivot = entry(pivots, k);
    if (!judge.require(pivot >= k && pivot < a.rows(), "pivot ", k, " is ", pivot)) {
      return;
    }
    a.swap_rows(k, pivot);
    first_zero = first_zero == 0 && lu(k, k) == 0.0 ? k + 1 : first_zero;
  }
  const Index info = entry(judge.found("info"));
  const Planted planted = judge.problem.planted_in(judge.item);
  judge.require(info == first_zero && (planted.info == 0 || info == planted.info), "info is ", info,
                ", but U's first zero is at ", first_zero, " and ", planted.info, " was planted");
  if (!planted.finite) {
    return;
  }
  // The pivot of complex numbers is the largest by |re| + |im|.
  const long double most = is_complex(judge.type) ? 2.001 : 1;
  const Dense l{a.rows(), steps, [&](Index i, Index j) {
                  judge.require(i <= j || std::norm(Wide{lu(i, j)}) <= most, "a multiplier is ",
                                lu(i, j));
                  return i > j ? lu(i, j) : i == j ? 1 : 0;
                }};
  const Dense u{steps, a.cols(), [&](Index i, Index j) { return i <= j ? lu(i, j) : 0; }};
  expect_factors(judge, "P L U - A", l, u, a);
}

Count count_getrf(double m, double n, double /*k*/) {
  const auto [narrow, wide] = std::minmax(m, n);
  const double common = narrow * narrow * (wide / 2 - narrow / 6);
  return {common + narrow * (wide / 2 - narrow / 2 + 2.0 / 3),
          common - narrow * (wide / 2 - 1.0 / 6)};
}

}  // namespace

Routine describe_getrf() {
  return {.name = "getrf",
          .family = Family::lapack,
          .matrices = {{"A", Dim::m, Dim::n, Access::update}},
          .spans = {pivots_role(Dim::min_mn, Access::write), info_role(Access::write)},
          .generate = generate_tempered,
          .call = call_getrf,
          .judge = judge_getrf,
          .count = count_getrf};
}

}  // namespace shoal::testkit
