// Every factorisation and solve against the ratios of LAPACK's own tests.

#include "support/sampling.hpp"
#include "validation/lapack_problem.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>

namespace shoal::validation {
namespace {

class Factorisations : public testing::TestWithParam<std::tuple<LapackRoutine, Type>> {
 protected:
  static LapackRoutine routine() { return std::get<LapackRoutine>(GetParam()); }
  static Type type() { return std::get<Type>(GetParam()); }

  void expect_sound(const LapackRecipe& recipe) {
    if (!sampled()) {
      return;
    }
    const Failure failure = check(queue_, generate(recipe), {.from_plan = recipe.seed % 5 == 4});
    EXPECT_FALSE(failure) << failure.value_or("");
  }

  LapackRecipe sized(Shape shape, Index right_hand_sides, Index count) {
    return {routine(), type(), ++seed_, shape, right_hand_sides, count};
  }

 private:
  Queue queue_;
  std::uint64_t seed_ = 1000;
};

INSTANTIATE_TEST_SUITE_P(, Factorisations,
                         testing::Combine(testing::ValuesIn(all_lapack_routines),
                                          testing::ValuesIn(all_types)),
                         [](const auto& test) {
                           return std::string{name(std::get<LapackRoutine>(test.param))} + '_' +
                                  std::string{name(std::get<Type>(test.param))};
                         });

TEST_P(Factorisations, AreSoundOnRandomForms) {
  for (std::uint64_t seed = 0; seed < 120 && !HasFailure(); ++seed) {
    expect_sound(random_recipe(routine(), type(), seed, seed % 12 == 0 ? 40 : 13));
  }
}

TEST_P(Factorisations, AreSoundAtEverySize) {
  for (Index n = 1; n <= 35 && !HasFailure(); ++n) {
    LapackRecipe recipe = sized({n, n}, 1 + n % 5, n <= 18 ? 19 : 3);
    recipe.plain = true;
    expect_sound(recipe);
  }
}

TEST_P(Factorisations, AreSoundInBlocks) {
  for (const Index n : {64, 96, 97}) {
    expect_sound(sized({n, n}, n == 97 ? 17 : 1, 3));
  }
  expect_sound(sized({161, 161}, 100, 1));
  LapackRecipe mixed = sized({120, 120}, 4, 7);
  mixed.mixed = true;
  expect_sound(mixed);
  if (routine() == LapackRoutine::getrf) {
    for (const Shape shape : {Shape{130, 37}, {37, 130}, {5, 300}, {300, 5}, {2100, 19}, {33, 1}}) {
      expect_sound(sized(shape, 0, 3));
    }
  }
}

// The judge must be able to fail.
TEST_P(Factorisations, AreJudgedByEveryElementAndEveryOtherByte) {
  Queue queue;
  LapackRecipe recipe = sized({6, 6}, 2, 1);
  recipe.plain = true;
  LapackProblem problem = generate(recipe);
  while (problem.planted[0].temper != Temper::ordinary) {
    ++recipe.seed;
    problem = generate(recipe);
  }
  const Outcome right = run(queue, problem);
  ASSERT_FALSE(verify(problem, right));

  const Operand& result = problem.only_factors() ? problem.a : problem.output;
  Outcome wrong = right;
  std::byte* const element =
      &(problem.only_factors() ? wrong.a : wrong.output)[result.locate(result.items[0], 1, 1)];
  store(type(), element, load(type(), element) * (1 + 1e5 * limits(type()).unit_roundoff));
  EXPECT_TRUE(verify(problem, wrong));
  for (Bytes Outcome::* const image : {&Outcome::a, &Outcome::b}) {
    wrong = right;
    (wrong.*image).back() ^= std::byte{1};
    EXPECT_TRUE(verify(problem, wrong));
  }
}

}  // namespace
}  // namespace shoal::validation
