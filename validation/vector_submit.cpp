#include <shoal/level1.hpp>

#include "validation/forms.hpp"
#include "validation/vector_problem.hpp"

namespace shoal::validation {
namespace {

template <class T>
void submit_vectors(Queue& queue, const VectorProblem& problem, const Addresses& addresses) {
  const ScalarSource alphas{problem.alpha, addresses.alpha};
  const ScalarSource betas{problem.beta, addresses.beta};
  const AnyForm<T> x_form = form_of<T>(problem.a, addresses.a);
  const AnyForm<T> y_form = form_of<T>(problem.output, addresses.output);
  const Scalar<T> alpha = alphas.as<T>();
  const Scalar<RealOf<T>> c = alphas.as<RealOf<T>>();
  const Scalar<T> s = betas.as<T>();
  const auto results = [&]<class Result>(Result) {
    return std::span{reinterpret_cast<Result*>(addresses.b + VectorProblem::results_margin),
                     static_cast<std::size_t>(problem.count)};
  };

  const auto call_on_one = [&](const auto& operand) {
    switch (problem.routine) {
      case VectorRoutine::copy: return copy(queue, input_of<T>(x_form), operand);
      case VectorRoutine::axpy: return axpy(queue, alpha, input_of<T>(x_form), operand);
      case VectorRoutine::scal: return scal(queue, alpha, operand);
      case VectorRoutine::dot: return dot(queue, operand, input_of<T>(y_form), results(T{}));
      case VectorRoutine::dotu: return dotu(queue, operand, input_of<T>(y_form), results(T{}));
      case VectorRoutine::nrm2: return nrm2(queue, operand, results(RealOf<T>{}));
      case VectorRoutine::asum: return asum(queue, operand, results(RealOf<T>{}));
      default: return iamax(queue, operand, results(Index{}));
    }
  };
  const auto call_on_both = [&](const auto& x, const auto& y) {
    problem.routine == VectorRoutine::swap ? swap(queue, x, y) : rot(queue, x, y, c, s);
  };
  if (problem.writes_x() && problem.writes_y()) {
    std::visit(call_on_both, x_form, y_form);
  } else {
    std::visit(call_on_one, problem.writes_y() ? y_form : x_form);
  }
}

}  // namespace

void submit(Queue& queue, const VectorProblem& problem, const Addresses& addresses) {
  with_type(problem.recipe.type, [&]<class T>(T) { submit_vectors<T>(queue, problem, addresses); });
}

}  // namespace shoal::validation
