#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

template <bool Conjugate>
void call_dot(const Arguments& x) {
  x.with("X", [&]<class T>(T, const auto& first) {
    if constexpr (Conjugate) {
      dot(x.queue, first, x.input<T>("Y"), x.span<T>("results"));
    } else {
      dotu(x.queue, first, x.input<T>("Y"), x.span<T>("results"));
    }
  });
}

template <bool Conjugate>
void judge_dot(Judge& judge) {
  const Dense x = judge.given("X");
  const Dense y = judge.given("Y");
  const Reduction sum{judge.type, x, [&](Index i, Index j) {
                        return times<long double>(Conjugate ? std::conj(x(i, j)) : x(i, j),
                                                  y(i, j));
                      }};
  judge.expect("results", [&](Index, Index) { return sum.bounded(); });
}

template <bool Conjugate>
Routine dot_or_dotu() {
  return {.name = Conjugate ? "dot" : "dotu",
          .family = Family::level1,
          .matrices = {{"X", Dim::m, Dim::n}, {"Y", Dim::m, Dim::n}},
          .spans = {{.name = "results", .access = Access::write}},
          .on_reals = Conjugate ? "" : "dot",
          .call = call_dot<Conjugate>,
          .judge = judge_dot<Conjugate>,
          .count = [](double m, double n, double) { return Count{m * n, m * n}; }};
}

}  // namespace

Routine describe_dot() { return dot_or_dotu<true>(); }
Routine describe_dotu() { return dot_or_dotu<false>(); }

}  // namespace shoal::testkit
