#include "validation/verify.hpp"

#include "validation/oracle.hpp"
#include "validation/text.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace shoal::validation {
namespace {

Dense read(const Operand& operand, Index item, const Bytes& image) {
  const View& view = operand.items[item];
  Dense dense{view.rows, view.cols};
  for (Index i = 0; i < view.rows; ++i) {
    for (Index j = 0; j < view.cols; ++j) {
      dense(i, j) = operand.get(view, i, j, image);
    }
  }
  return dense;
}

Dense read(const Operand& operand, Index item) { return read(operand, item, operand.memory); }

Item item_of(const Problem& problem, Index i) {
  const Routine routine = problem.recipe.routine;
  Item item{problem.side[i],  problem.uplo[i],    problem.diag[i],
            problem.alpha[i], read(problem.a, i), {}};
  if (has_input_b(routine)) {
    item.b = read(problem.b, i);
  } else if (is_triangular(routine)) {
    item.b = read(problem.output, i);
  }
  return item;
}

/// Judges one output.
class OutputJudge {
 public:
  /// `items` are those that add to it.
  OutputJudge(const Problem& problem, Index target, const std::vector<Index>& items,
              const Bytes& image)
      : problem_(problem),
        target_(target),
        found_(read(problem.output, target, image)),
        solves_(routine() == Routine::trsm && !items.empty()),
        sum_(solves_ ? trsm_residual(problem.recipe.type, item_of(problem, target), found_)
                     : expected(items)) {}

  [[nodiscard]] Failure judge(Index i, Index j) const {
    const Value found = found_(i, j);
    const auto fault = [&](const std::string& what) {
      const View& view = problem_.output.items[target_];
      return concat("item ", target_, " (", describe(view), "): ", output_name(routine()), "(", i,
                    ", ", j, ") is ", found, ", ", what);
    };
    if (!std::isfinite(found.real()) || !std::isfinite(found.imag())) {
      return fault("which is not finite");
    }
    if (i == j && has_real_beta(routine()) && found.imag() != 0) {
      return fault("but the diagonal must be real");
    }
    const long double error = norm1(sum_.value(i, j) - (solves_ ? Wide{} : Wide{found}));
    const long double tolerance = sum_.tolerance(i, j);
    if (error <= tolerance) {
      return std::nullopt;
    }
    return fault(concat(
        solves_ ? "where the residual is" : concat("not ", sum_.value(i, j), ": the error is"), " ",
        error, ", and rounding explains ", tolerance));
  }

 private:
  [[nodiscard]] Routine routine() const { return problem_.recipe.routine; }

  [[nodiscard]] Sum expected(const std::vector<Index>& items) const {
    Sum sum{problem_.recipe.type, found_.rows(), found_.cols()};
    if (!is_triangular(routine())) {
      Dense before = read(problem_.output, target_);
      for (Index i = 0; i < before.rows() && has_real_beta(routine()); ++i) {
        before(i, i).imag(0);
      }
      sum.add(problem_.beta[target_], before);
    }
    for (const Index i : items) {
      add_products(sum, routine(), item_of(problem_, i));
    }
    return sum;
  }

  const Problem& problem_;
  Index target_;
  Dense found_;
  bool solves_;
  Sum sum_;
};

/// Judges every element that the routine may write, and puts its old bytes back in `image`.
Failure judge_and_restore(const Problem& problem, Bytes& image) {
  const Operand& output = problem.output;
  std::vector<std::vector<Index>> items(output.items.size());
  for (Index i = 0; i < problem.count; ++i) {
    if (problem.reads_inputs(i)) {
      items[problem.targets[i]].push_back(i);
    }
  }
  for (Index target = 0; target < std::ssize(items); ++target) {
    if (!is_triangular(problem.recipe.routine) && items[target].empty() &&
        problem.beta[target] == 1.0) {
      continue;  // the reference BLAS returns early, so not even a Hermitian diagonal may change
    }
    const OutputJudge judge{problem, target, items[target], image};
    const View& view = output.items[target];
    for (Index i = 0; i < view.rows; ++i) {
      for (Index j = 0; j < view.cols; ++j) {
        if (!problem.writes(target, i, j)) {
          continue;
        }
        if (Failure failure = judge.judge(i, j)) {
          return failure;
        }
        const Index at = output.locate(view, i, j);
        std::copy_n(&output.memory[at], size_of(output.type), &image[at]);
      }
    }
  }
  return std::nullopt;
}

Failure unchanged(std::string_view label, const Bytes& before, const Bytes& after) {
  if (before == after) {
    return std::nullopt;
  }
  return concat("byte ", std::ranges::mismatch(before, after).in1 - before.begin(), " of the ",
                before.size(), " that hold ", label, " was changed, but is not part of the result");
}

Bytes device_bytes(const Scalars& scalars) { return scalars.indirect ? scalars.bytes() : Bytes{}; }

Failure first_fault(const Problem& problem, const Outcome& outcome) {
  Bytes rest = outcome.output;
  for (const Failure& failure :
       {judge_and_restore(problem, rest),
        unchanged(output_name(problem.recipe.routine), problem.output.memory, rest),
        unchanged("A", problem.a.memory, outcome.a), unchanged("B", problem.b.memory, outcome.b),
        unchanged("alpha", device_bytes(problem.alpha), outcome.alpha),
        unchanged("beta", device_bytes(problem.beta), outcome.beta)}) {
    if (failure) {
      return failure;
    }
  }
  return std::nullopt;
}

}  // namespace

Outcome untouched(const Problem& problem) {
  return {device_bytes(problem.alpha), device_bytes(problem.beta), problem.a.memory,
          problem.b.memory, problem.output.memory};
}

Failure verify(const Problem& problem, const Outcome& outcome) {
  if (const Failure fault = first_fault(problem, outcome)) {
    return concat(*fault, "\nin ", describe(problem));
  }
  return std::nullopt;
}

}  // namespace shoal::validation
