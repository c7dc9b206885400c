#include "validation/vector_problem.hpp"

#include "validation/text.hpp"

#include <algorithm>

namespace shoal::validation {
namespace {

Value draw_element(Type type, Random& random) {
  const double real = random.number();
  return rounded(type, {real, random.number()});
}

Scalars draw_factors(Type type, Index count, bool may_be_zero, Random& random) {
  Scalars scalars;
  scalars.type = random.one_in(4) ? real_type(type) : type;
  scalars.per_item = random.one_in(3);
  scalars.indirect = random.one_in(3);
  scalars.values.resize(scalars.per_item ? count : 1);
  for (Value& value : scalars.values) {
    value = may_be_zero && random.one_in(6) ? 0
            : random.one_in(6)              ? 1
                                            : draw_element(scalars.type, random);
  }
  return scalars;
}

void fill_items(Operand& operand, Random& random, const Scalars* unless_zero) {
  for (Index item = 0; const View& view : operand.items) {
    const bool unread = unless_zero != nullptr && (*unless_zero)[item++] == 0.0;
    for (Index j = 0; j < view.cols && !unread; ++j) {
      for (Index i = 0; i < view.rows; ++i) {
        operand.set(view, i, j, draw_element(operand.type, random));
      }
    }
  }
}

}  // namespace

std::string_view name(VectorRoutine routine) {
  constexpr std::array names{"copy", "swap", "scal", "axpy", "rot",
                             "dot",  "dotu", "nrm2", "asum", "iamax"};
  return names.at(static_cast<std::size_t>(routine));
}

VectorProblem generate(VectorRoutine routine, Type type, std::uint64_t seed, Shape shape,
                       bool exact) {
  Random random{seed * 64 + static_cast<std::uint64_t>(routine) * 4 +
                static_cast<std::uint64_t>(type)};
  VectorProblem problem;
  problem.routine = routine;
  problem.recipe.type = type;
  problem.recipe.seed = seed;

  const OperandRecipe x = random_operand_recipe(type, random);
  OperandRecipe y = random.one_in(3) ? x : random_operand_recipe(type, random);
  if (routine == VectorRoutine::scal || routine > VectorRoutine::dotu) {
    y = x;
  }
  const bool single = (x.form == Form::lone && (problem.writes_x() || y.form == Form::lone)) ||
                      (y.form == Form::lone && problem.writes_y());
  problem.count = single ? 1 : exact ? random.between(1, 2) : random.between(0, 12);

  const auto draw_shape = [&] {
    const Shape drawn{random.between(0, shape.rows),
                      random.one_in(3) ? 1 : random.between(0, shape.cols)};
    return exact ? shape : random.one_in(4) ? Shape{drawn.cols, drawn.rows} : drawn;
  };
  const Shape common = draw_shape();
  std::vector<Shape> shapes(problem.count, common);
  if (x.form == Form::range && y.form == Form::range) {
    std::ranges::generate(shapes, draw_shape);
  }
  problem.a =
      lay_out(type, x, common, shapes, problem.writes_x() ? Overlap::none : Overlap::any, random);
  problem.output =
      lay_out(type, y, common, shapes, problem.writes_y() ? Overlap::none : Overlap::any, random);

  const bool rotates = routine == VectorRoutine::rot;
  problem.alpha = draw_factors(rotates ? real_type(type) : type, problem.count, !exact, random);
  problem.beta = draw_factors(type, problem.count, !exact, random);
  fill_items(problem.a, random, routine == VectorRoutine::axpy ? &problem.alpha : nullptr);
  if (routine != VectorRoutine::copy) {
    fill_items(problem.output, random, nullptr);
  }
  problem.b.memory.resize(2 * VectorProblem::results_margin +
                          problem.count * problem.result_size());
  poison(Type::f32, problem.b.memory);
  return problem;
}

std::string describe(const VectorProblem& problem) {
  return concat(name(problem.routine), " ", name(problem.recipe.type), ", seed ",
                problem.recipe.seed, ", ", problem.count, " items",
                describe("alpha or c", problem.alpha), describe("s", problem.beta),
                describe("X", problem.a), describe("Y", problem.output));
}

}  // namespace shoal::validation
