#include "validation/forms.hpp"
#include "validation/lapack_problem.hpp"

#include <algorithm>

namespace shoal::validation {
namespace {

template <class T>
void factor_and_use(Queue& queue, const LapackProblem& problem, const Addresses& addresses) {
  auto* const words = reinterpret_cast<std::int32_t*>(addresses.b);
  const std::span info{words + LapackProblem::margin, problem.planted.size()};
  const std::span pivots{words + problem.pivots_start(), static_cast<std::size_t>(problem.pivots)};
  const Option<Uplo> uplo = option_of(problem.uplo);
  const Option<Op> op = option_of(problem.op);
  const AnyForm<T> a_form = form_of<T>(problem.a, addresses.a);
  std::visit(
      [&](const auto& a) {
        problem.is_cholesky() ? potrf(queue, uplo, a, info) : getrf(queue, a, pivots, info);
      },
      a_form);
  if (problem.only_factors()) {
    return;
  }

  PerItem<Index> steps{problem.a.recipe.form == Form::range || problem.count == 0, {}};
  for (const View& view : problem.a.items) {
    steps.values.push_back(std::min(view.rows, view.cols));
  }
  const Input<T> a = input_of<T>(a_form);
  std::visit(
      [&](const auto& x) {
        switch (problem.routine) {
          case LapackRoutine::potrs: return potrs(queue, uplo, a, x);
          case LapackRoutine::potri: return potri(queue, uplo, a, x);
          case LapackRoutine::getrs: return getrs(queue, op, a, pivots, x);
          case LapackRoutine::getri: return getri(queue, a, pivots, x);
          default: return laswp(queue, op, option_of<Index, Counts>(steps), pivots, x);
        }
      },
      form_of<T>(problem.output, addresses.output));
}

}  // namespace

void submit(Queue& queue, const LapackProblem& problem, const Addresses& addresses) {
  with_type(problem.recipe.type, [&]<class T>(T) { factor_and_use<T>(queue, problem, addresses); });
}

}  // namespace shoal::validation
