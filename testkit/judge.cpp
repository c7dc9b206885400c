#include "testkit/judge.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace shoal::testkit {
namespace {

/// From here on a benchmark's item is checked through a vector, since the oracle is O(n^3).
constexpr Index costly_size = 100;

Failure unchanged(std::string_view label, const Bytes& before, const Bytes& after) {
  if (same_bytes(before, after)) {
    return std::nullopt;
  }
  return concat("byte ", std::ranges::mismatch(before, after).in1 - before.begin(), " of the ",
                before.size(), " that hold ", label, " was changed, but is not part of the result");
}

/// Looks at all bytes but those of the results, which it puts back in `outcome`.
Failure first_stray_write(const Problem& problem, Outcome& outcome, const std::vector<bool>& idle) {
  auto image = outcome.images.begin();
  for (const Operand& operand : problem.operands) {
    for (Index item = 0; operand.role.access != Access::read && item < std::ssize(operand.items);
         ++item) {
      if (!operand.role.is_result() || !idle[item]) {
        operand.restore(operand.items[item], problem.part(operand, item), *image);
      }
    }
    if (Failure failure = unchanged(operand.role.name, operand.memory, *image++)) {
      return failure;
    }
  }
  const Failure failure = unchanged("alpha", problem.alpha.device_bytes(), image[0]);
  return failure ? failure : unchanged("beta", problem.beta.device_bytes(), image[1]);
}

}  // namespace

bool operator==(const Outcome& left, const Outcome& right) {
  return std::ranges::equal(left.images, right.images, same_bytes);
}

Outcome untouched(const Problem& problem) {
  Outcome outcome;
  for (const Operand& operand : problem.operands) {
    outcome.images.push_back(operand.memory);
  }
  outcome.images.push_back(problem.alpha.device_bytes());
  outcome.images.push_back(problem.beta.device_bytes());
  return outcome;
}

Failure verify(const Problem& problem, Outcome outcome) {
  const Routine& routine = problem.routine();
  const auto sources =
      problem.summed() ? problem.items_by_output() : std::vector<std::vector<Index>>{};
  std::vector<bool> idle;
  const auto first_wrong = [&](const Routine& judged, const Operand& result) -> Failure {
    idle.assign(result.items.size(), false);
    for (Index item = 0; item < std::ssize(idle); ++item) {
      Judge judge{problem, outcome, item,
                  problem.summed() ? sources[item] : std::span<const Index>{&item, 1}};
      judged.judge(judge);
      if (judge.failure_) {
        return concat("item ", item, " (", describe(result.items[item]),
                      problem.planted.empty() ? "" : concat(", ", problem.planted_in(item).nature),
                      "): ", *judge.failure_);
      }
      idle[item] = judge.untouched_;
    }
    return std::nullopt;
  };

  Failure fault;
  if (!routine.factorisation.empty()) {
    fault = first_wrong(routine_named(routine.factorisation), problem.operands.front());
  }
  fault = fault ? fault : first_wrong(routine, problem.output());
  fault = fault ? fault : first_stray_write(problem, outcome, idle);
  return fault ? Failure{concat(*fault, "\nin ", describe(problem))} : std::nullopt;
}

Dense Judge::given(std::string_view operand, Index source) const {
  const Operand& chosen = problem[operand];
  return chosen.read(chosen.view(source), problem.part(chosen, source), chosen.memory);
}

Dense Judge::found(std::string_view operand) const {
  const std::size_t position = problem.routine().position(operand);
  const Operand& chosen = problem.operands[position];
  return chosen.read(chosen.view(item), {}, outcome_.images[position]);
}

void Judge::expect(std::string_view operand, const Sum& sum) { compare(operand, sum, false); }

void Judge::expect_zero(std::string_view operand, const Sum& residual) {
  compare(operand, residual, true);
}

void Judge::compare(std::string_view operand, const Sum& sum, bool is_residual) {
  const Dense x = found(operand);
  const Part part = problem.part(problem[operand], item);
  const bool by_vector = problem.recipe.timed && std::min(sum.length(), x.cols()) >= costly_size;
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 0; j < x.cols(); ++j) {
      if (!part.contains(i, j)) {
        continue;
      }
      const auto fail = [&](const std::string& what) {
        require(false, operand, "(", i, ", ", j, ") is ", x(i, j), ", ", what);
      };
      if (!std::isfinite(x(i, j).real()) || !std::isfinite(x(i, j).imag())) {
        return fail("which is not finite");
      }
      if (i == j && part.structure == Structure::hermitian && x(i, j).imag() != 0) {
        return fail("but the diagonal must be real");
      }
      if (const Value computed = is_residual ? 0 : x(i, j);
          !by_vector && !sum.explains(i, j, computed)) {
        const auto [value, tolerance] = sum.at(i, j);
        return fail(
            concat(is_residual ? "where the residual is" : concat("not ", value, ": the error is"),
                   " ", norm1(value - Wide{computed}), ", and rounding explains ", tolerance));
      }
    }
  }
  if (by_vector) {
    const std::size_t position = problem.routine().position(operand);
    const Operand& chosen = problem.operands[position];
    const std::optional<Index> row = sum.first_wrong_row(
        is_residual ? Dense{x.rows(), x.cols()}
                    : chosen.read(chosen.view(item), part, outcome_.images[position]));
    require(!row, "row ", row.value_or(0), " of ", operand, " is wrong");
  }
}

void Judge::expect(std::string_view operand, const std::function<Bounded(Index, Index)>& wanted) {
  const Dense x = found(operand);
  const Part part = problem.part(problem[operand], item);
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 0; j < x.cols(); ++j) {
      if (part.contains(i, j)) {
        const auto [value, tolerance] = wanted(i, j);
        require(modulus(Wide{x(i, j)} - value) <= tolerance, operand, "(", i, ", ", j, ") is ",
                x(i, j), ", not ", value);
      }
    }
  }
}

}  // namespace shoal::testkit
