#pragma once

#include <shoal/queue.hpp>

#include "support/sampling.hpp"
#include "validation/problem.hpp"
#include "validation/recipe.hpp"
#include "validation/runner.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <ostream>
#include <tuple>
#include <vector>

namespace shoal::validation {

inline constexpr std::array batch_forms{Form::strided, Form::nested, Form::gathered, Form::range};
inline constexpr std::array both_sides{Side::left, Side::right};
inline constexpr std::array both_uplos{Uplo::lower, Uplo::upper};
inline constexpr std::array both_diags{Diag::non_unit, Diag::unit};

inline void PrintTo(Routine routine, std::ostream* out) { *out << name(routine); }
inline void PrintTo(Type type, std::ostream* out) { *out << name(type); }

testing::AssertionResult passed(const Failure& failure);

/// Gives all of a recipe's operands one form.
void set_forms(Recipe& recipe, Form form);

/// The recipe with each combination of the options that its routine takes.
std::vector<Recipe> with_every_option(const Recipe& recipe);

/// Runs a test once for each routine and type, on the device that SHOAL_DEVICE names.
class EveryRoutine : public testing::TestWithParam<std::tuple<Routine, Type>> {
 protected:
  static Routine routine() { return std::get<Routine>(GetParam()); }
  static Type type() { return std::get<Type>(GetParam()); }

  /// The plainest recipe of these sizes. Each recipe of a test gets the next seed.
  Recipe plain(Index m, Index n, Index k, Index count = 1);
  /// A recipe with everything drawn at random.
  Recipe random(Index max_size);
  /// As `random`, but sure to compute a product of these sizes in each of `count` items.
  Recipe random_of_size(Index m, Index n, Index k, Index count);

  Queue& queue() { return queue_; }

  testing::AssertionResult agrees(const Problem& problem, RunOptions options = {}) {
    return passed(sampled() ? check(queue_, problem, options) : Failure{});
  }
  testing::AssertionResult agrees(const Recipe& recipe, RunOptions options = {}) {
    return passed(sampled() ? check(queue_, generate(recipe), options) : Failure{});
  }

 private:
  std::uint64_t next_seed();

  Queue queue_;
  std::uint64_t drawn_ = 0;
};

/// The same, for trsm alone.
class Trsm : public EveryRoutine {};
/// The same, for gemm alone.
class Gemm : public EveryRoutine {};

}  // namespace shoal::validation
