// trsm is backward stable whatever the scale and the conditioning. Multiplying by a reciprocal, or
// dividing complex numbers by the school formula, overflows or underflows on these diagonals.

#include "routines/fixture.hpp"
#include "testkit/oracle.hpp"
#include "testkit/random.hpp"

#include <cmath>
#include <functional>
#include <vector>

namespace shoal::testkit {
namespace {

/// Recipes whose items share no memory, so that each can be scaled on its own.
std::vector<Recipe> solves(Trsm& test) {
  std::vector<Recipe> recipes;
  for (const Index order : {1, 2, 4, 7, 16, 33, 210}) {
    for (Recipe recipe : with_every_option(test.plain(0))) {
      if (recipe.diag.value == Diag::non_unit) {
        Random random{recipe.seed};
        const Index width = random.between(1, 18);
        const bool left = recipe.side.value == Side::left;
        recipe.resize({left ? order : width, left ? width : order, 0}, order < 30 ? 9 : 1);
        recipe.alpha.draw = random.pick({Draw::one, Draw::ordinary});
        recipe["A"].conjugate = random.one_in(2);
        recipe["A"].layout = random.pick({Layout::col_major, Layout::row_major});
        recipe.output().layout = random.pick({Layout::col_major, Layout::row_major});
        recipes.push_back(recipe);
      }
    }
  }
  return recipes;
}

/// One item, as equations: the rows of A X = B, or the columns of X A = B.
class Equations {
 public:
  using Change = std::function<Value(Value)>;

  Equations(Problem& problem, Index item) : problem_(problem), item_(item) {}

  [[nodiscard]] Index count() const { return problem_["A"].items[item_].rows; }

  void change_diagonal(Index equation, const Change& change) {
    apply(problem_["A"], equation, equation, change);
  }

  void scale_coefficients(Index equation, double scale) {
    for (Index i = 0; i < count(); ++i) {
      if (in_triangle(problem_.uplo[item_], left() ? equation : i, left() ? i : equation)) {
        apply(problem_["A"], equation, i, times(scale));
      }
    }
  }

  void scale_right_side(Index equation, double scale) {
    const View& b = problem_.output().items[item_];
    for (Index i = 0; i < (left() ? b.cols : b.rows); ++i) {
      apply(problem_.output(), equation, i, times(scale));
    }
  }

  static Change times(double scale) {
    return [scale](Value value) { return scale * value; };
  }

 private:
  [[nodiscard]] bool left() const { return problem_.side[item_] == Side::left; }

  void apply(Operand& operand, Index equation, Index i, const Change& change) const {
    const Index row = left() ? equation : i;
    const Index col = left() ? i : equation;
    const View& view = operand.items[item_];
    operand.set(view, row, col, change(operand.get(view, row, col)));
  }

  Problem& problem_;
  Index item_;
};

/// Alters every equation of some problems, and in the others a few among ordinary ones.
testing::AssertionResult solves_altered(Trsm& test,
                                        const std::function<void(Equations&, Index)>& alter) {
  for (const Recipe& recipe : solves(test)) {
    for (const Index rarity : {1, 9}) {
      if (!test.sampled(recipe.seed)) {
        continue;
      }
      Random random{recipe.seed};
      Problem problem = generate(recipe);
      for (Index item = 0; item < problem.count; ++item) {
        Equations equations{problem, item};
        for (Index equation = 0; equation < equations.count(); ++equation) {
          if (random.one_in(rarity)) {
            alter(equations, equation);
          }
        }
      }
      if (const Failure failure = check(test.queue(), problem)) {
        return passed(failure) << "\nwith one equation in " << rarity << " altered";
      }
    }
  }
  return testing::AssertionSuccess();
}

auto scale_both_sides(double scale) {
  return [scale](Equations& equations, Index equation) {
    equations.scale_coefficients(equation, scale);
    equations.scale_right_side(equation, scale);
  };
}

TEST_P(Trsm, SolvesWithTinyDiagonals) {
  const double smallest = limits(type()).smallest_normal;
  for (const double scale : {std::sqrt(smallest) / 1024, 4 * smallest}) {
    ASSERT_TRUE(solves_altered(*this, scale_both_sides(scale))) << "by " << scale;
  }
}

TEST_P(Trsm, SolvesWithSubnormalDiagonalsWhoseReciprocalsOverflow) {
  const double smallest = limits(type()).smallest_normal;
  for (const double scale : {smallest / 8, smallest / 4096}) {
    ASSERT_TRUE(solves_altered(*this, scale_both_sides(scale))) << "by " << scale;
  }
}

TEST_P(Trsm, SolvesWithDiagonalsWhoseSquaresOverflow) {
  const double scale = 1024 * std::sqrt(limits(type()).largest);
  ASSERT_TRUE(solves_altered(*this, scale_both_sides(scale)));
}

TEST_P(Trsm, SolvesWithDiagonalsNearTheLargestNumber) {
  const double largest = limits(type()).largest;
  ASSERT_TRUE(solves_altered(*this, [&](Equations& equations, Index equation) {
    equations.change_diagonal(equation, Equations::times(largest));
    equations.scale_right_side(equation, largest / 8);
  }));
}

TEST_P(Trsm, SolvesWhenTheSolutionIsSubnormal) {
  const double largest = limits(type()).largest;
  ASSERT_TRUE(solves_altered(*this, [&](Equations& equations, Index equation) {
    equations.change_diagonal(equation, Equations::times(largest / 2));
  }));
}

TEST_P(Trsm, SolvesWhenTheDiagonalsPartsAreFarApartInScale) {
  const double small = limits(type()).smallest_normal / 8;
  ASSERT_TRUE(solves_altered(*this, [&](Equations& equations, Index equation) {
    const bool imaginary = is_complex(type()) && equation % 2 == 0;
    equations.change_diagonal(equation, [&](Value d) {
      return imaginary ? Value{small * d.real(), d.imag()} : Value{d.real(), small * d.imag()};
    });
  }));
}

// With an ill-conditioned A and a modest solution, a solver that inverts blocks of A leaves a
// residual far above the bound. A random B would hide that, since its solution is huge.
TEST_P(Trsm, IsBackwardStableWhenIllConditioned) {
  for (const Recipe& recipe : solves(*this)) {
    Problem problem = generate(recipe);
    if (problem["A"].first.rows > 16) {
      continue;  // the rounding errors alone would grow out of the range of float
    }
    for (Index item = 0; item < problem.count; ++item) {
      Equations equations{problem, item};
      for (Index equation = 0; equation < equations.count(); ++equation) {
        equations.change_diagonal(equation, Equations::times(1.0 / 16));
      }
    }
    Problem product = problem;
    product.recipe.routine = &routine_named("trmm");
    problem.output().memory = run(queue(), product).output(product);
    ASSERT_TRUE(agrees(problem));
  }
}

TEST_P(Trsm, ZeroOnTheDiagonalSpoilsOnlyItsOwnItem) {
  for (const Index order : {1, 4, 13}) {
    const Problem regular = generate(plain({order, 5, 0}, 17));
    Problem singular = regular;
    singular["A"].set(singular["A"].items[6], order / 2, order / 2, 0);
    const Bytes found = run(queue(), singular).output(singular);
    for (Index item = 0; item < regular.count; ++item) {
      const Value last = regular.output().get(regular.output().items[item], order - 1, 4, found);
      EXPECT_EQ(std::isfinite(norm1(last)), item != 6) << "item " << item << " of order " << order;
    }
  }
}

}  // namespace
}  // namespace shoal::testkit
