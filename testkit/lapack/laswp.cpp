#include "testkit/lapack/factors.hpp"

#include <vector>

namespace shoal::testkit {

namespace {

void call_laswp(const Arguments& x) {
  const std::vector<View>& pivots = x.problem["pivots"].items;
  const bool per_item = x.problem["A"].recipe.form == Form::range || pivots.empty();
  std::vector<Index> each(per_item ? pivots.size() : 0);
  for (std::size_t item = 0; item < each.size(); ++item) {
    each[item] = pivots[item].rows;
  }
  const Counts steps = per_item ? Counts(each) : Counts(pivots.front().rows);
  x.with("B", [&](auto, const auto& b) {
    laswp(x.queue, x.op(), steps, x.span<std::int32_t>("pivots"), b);
  });
}

void judge_laswp(Judge& judge) {
  const Dense pivots = judge.found("pivots");
  Dense b = judge.given("B");
  for (Index done = 0; done < pivots.rows(); ++done) {
    const Index k = judge.problem.op[judge.item] == Op::none ? done : pivots.rows() - 1 - done;
    b.swap_rows(k, entry(pivots, k));
  }
  judge.require(judge.found("B") == b, "the rows of B are not in the order of the pivots");
}

}  // namespace

Routine describe_laswp() {
  return {.name = "laswp",
          .family = Family::lapack,
          .matrices = {{"A", Dim::m, Dim::n, Access::aside}, {"B", Dim::m, Dim::k, Access::update}},
          .spans = {pivots_role(Dim::min_mn, Access::factored), info_role(Access::aside)},
          .takes = {.op = true},
          .factorisation = "getrf",
          .call = call_laswp,
          .judge = judge_laswp,
          .count = [](double, double, double) { return Count{}; }};
}

}  // namespace shoal::testkit
