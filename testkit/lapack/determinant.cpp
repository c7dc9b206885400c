// determinant and slogdet.

#include <shoal/solvers.hpp>

#include "testkit/lapack/factors.hpp"

#include <cmath>

namespace shoal::testkit {

namespace {

void call_determinant(const Arguments& x) {
  x.with("A", [&]<class T>(T, const auto& a) {
    x.problem.routine().spans.size() == 1
        ? determinant(x.queue, a, x.span<T>("results"))
        : slogdet(x.queue, a, x.span<T>("signs"), x.span<RealOf<T>>("logs"));
  });
}

void judge_determinant(Judge& judge) {
  if (!judge.problem.planted_in(judge.item).finite) {
    const char* const result = judge.problem.routine().spans.size() == 1 ? "results" : "logs";
    judge.require(!std::isfinite(norm1(judge.found(result)(0, 0))), "A is not finite, but it is");
    return;
  }
  const auto [unit_roundoff, smallest_normal, largest] = limits(judge.type);
  const auto [sign, log, sensitivity] = log_determinant(judge.given("A"));
  const long double doubt = sensitivity * unit_roundoff;
  if (doubt > 0.5) {  // rounding may leave no digit of it
    return;
  }
  if (judge.problem.routine().spans.size() == 2) {
    judge.expect("signs", [&](Index, Index) { return Bounded{sign, 2 * doubt}; });
    const double found = judge.found("logs")(0, 0).real();
    judge.require(
        found == log || std::abs(found - log) <= 2 * doubt + 4 * unit_roundoff * std::abs(log),
        "the log is ", found, ", not ", log);
  } else if (log > std::log(largest) + 2) {
    judge.require(std::isinf(norm1(judge.found("results")(0, 0))), "it must overflow");
  } else if (log < std::log(largest) - 2) {
    const long double size = std::exp(log);
    const long double slack = sign == 0.0L ? 0 : 2 * doubt + 1e-18L * std::abs(log);
    judge.expect("results", [&](Index, Index) {
      return Bounded{sign * size, size * slack + 4.0L * smallest_normal * unit_roundoff};
    });
  }
}

Routine determinants(std::string_view name, std::vector<Role> spans) {
  return {.name = name,
          .family = Family::lapack,
          .matrices = {{.name = "A", .rows = Dim::m, .cols = Dim::m, .tempered = true}},
          .spans = std::move(spans),
          .generate = generate_tempered,
          .call = call_determinant,
          .judge = judge_determinant,
          .count = [](double m, double, double) {
            return Count{m * (m * m + 5) / 3, m * (m - 1) * (2 * m - 1) / 6};
          }};
}

}  // namespace

Routine describe_determinant() {
  return determinants("determinant", {{.name = "results", .access = Access::write}});
}

Routine describe_slogdet() {
  return determinants("slogdet", {{.name = "signs", .access = Access::write},
                                  {.name = "logs", .access = Access::write, .holds = Holds::real}});
}

}  // namespace shoal::testkit
