#include "cuda/hard_inputs.hpp"

#include "testkit/runner.hpp"

#include <algorithm>
#include <set>
#include <string>

namespace shoal::bench {
namespace {

testkit::Recipe recipe_for(const Cell& cell, std::uint64_t seed, Index count) {
  const bool is_square = cell.routine == Routine::potrf || cell.routine == Routine::getrf;
  // The kit's judge takes seconds for a larger product.
  const testkit::Extent size = cell.routine == Routine::gemm
                                   ? testkit::Extent{std::min<Index>(cell.order, 128)}
                                   : testkit::Extent{cell.order, is_square ? cell.order : 1, 1};
  testkit::Recipe recipe{testkit::routine_named(name_of(cell.routine)), cell.type, seed};
  recipe.resize(size, cell.lone ? 1 : count);
  recipe.uplo.value = Uplo::lower;
  recipe.alpha.draw = testkit::Draw::one;
  if (cell.is_mixed()) {
    recipe.set(testkit::Form::range).mixed = true;
  }
  return recipe;
}

/// The kit draws each item's nature, so this goes on until it has met all that matter.
bool takes_every_nature(Queue& queue, const Cell& cell) {
  std::set<std::string> left{"ill-conditioned", "near underflow", "near overflow", "singular",
                             "not finite"};
  for (std::uint64_t seed = 0; !left.empty(); ++seed) {
    const testkit::Problem problem = generate(recipe_for(cell, seed, 3));
    const std::size_t before = left.size();
    for (const testkit::Planted& planted : problem.planted) {
      left.erase(planted.nature);
    }
    if (left.size() < before && check(queue, problem).has_value()) {
      return false;
    }
  }
  return true;
}

/// Its diagonal has no reciprocal, yet every step is exact, and the solution is all ones.
testkit::Problem subnormal_problem(const Cell& cell) {
  testkit::Problem problem = generate(recipe_for(cell, 0, 2));
  problem.planted.clear();
  const double diagonal = testkit::limits(cell.type).smallest_normal / 64;
  const bool is_hermitian = cell.routine == Routine::potrf || cell.routine == Routine::potrs;
  const double below = is_hermitian ? 0 : diagonal / 2;
  testkit::Operand& a = problem["A"];
  for (Index item = 0; item < problem.count; ++item) {
    for (Index i = 0; i < cell.order; ++i) {
      for (Index j = 0; j < cell.order; ++j) {
        a.set(a.view(item), i, j, i == j ? diagonal : i == j + 1 ? below : 0);
      }
      if (testkit::Operand& b = problem.output(); &b != &a) {
        b.set(b.view(item), i, 0, i == 0 ? diagonal : diagonal + below);
      }
    }
  }
  return problem;
}

}  // namespace

bool is_right_on_hard_inputs(Queue& queue, const Cell& cell) {
  const bool is_blas = cell.routine == Routine::gemm || cell.routine == Routine::trsm;
  return (is_blas ? !check(queue, generate(recipe_for(cell, 0, 2)))
                  : takes_every_nature(queue, cell)) &&
         (cell.routine == Routine::gemm || !check(queue, subnormal_problem(cell)));
}

}  // namespace shoal::bench
