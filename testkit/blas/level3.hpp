// What the judges of levels 2 and 3 share.
#pragma once

#include <shoal/level3.hpp>

#include "testkit/arguments.hpp"
#include "testkit/judge.hpp"

#include <string_view>
#include <utility>

namespace shoal::testkit {

constexpr Structure mirrored(bool hermitian) {
  return hermitian ? Structure::hermitian : Structure::symmetric;
}

inline bool is_hermitian(const Operand& operand) {
  return operand.role.structure == Structure::hermitian;
}

/// Judges an output that becomes beta times itself, plus what `add(sum, item)` adds for each item.
template <class Add>
void judge_update(Judge& judge, std::string_view output, Add add) {
  const Problem& problem = judge.problem;
  Sum sum{judge.type};
  for (const Index item : judge.sources) {
    if (problem.reads(problem.operands.front(), item)) {
      add(sum, item);
    }
  }
  if (sum.length() == 0 && problem.beta[judge.item] == 1.0) {
    // The reference BLAS returns early, so not even a Hermitian diagonal may change.
    return judge.expect_untouched();
  }
  sum.add(problem.beta[judge.item], judge.given(output));
  judge.expect(output, sum);
}

/// Adds `scalar` A `other`, or `scalar` `other` A, by the item's side.
inline void add_on_side(Sum& sum, const Judge& judge, Value scalar, Dense other) {
  if (judge.problem.side[judge.item] == Side::left) {
    sum.add(scalar, judge.given("A"), other);
  } else {
    sum.add(scalar, std::move(other), judge.given("A"));
  }
}

/// An m by n matrix times a triangle of order k, or its inverse.
inline Count count_triangular(double m, double n, double k) {
  return {m * n * (k + 1) / 2, m * n * (k - 1) / 2};
}

}  // namespace shoal::testkit
