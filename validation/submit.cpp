#include "validation/submit.hpp"

#include <shoal/level3.hpp>

#include "validation/forms.hpp"

// Input, Scalar and Option erase their argument's form, so only the output's form multiplies the
// instantiations here.
namespace shoal::validation {
namespace {

template <class T>
void submit_as(Queue& queue, const Problem& problem, const Addresses& addresses) {
  const Routine routine = problem.recipe.routine;
  const auto sides = problem.side;
  const auto uplos = problem.uplo;
  const auto diags = problem.diag;
  const auto targets = problem.targets;
  const ScalarSource alphas{problem.alpha, addresses.alpha};
  const ScalarSource betas{problem.beta, addresses.beta};
  const AnyForm<T> a_form = form_of<T>(problem.a, addresses.a);
  const AnyForm<T> b_form = has_input_b(routine) ? form_of<T>(problem.b, addresses.b) : Matrix<T>{};

  const Option<Side> side = option_of(sides);
  const Option<Uplo> uplo = option_of(uplos);
  const Option<Diag> diag = option_of(diags);
  const Scalar<T> alpha = alphas.as<T>();
  const Scalar<T> beta = betas.as<T>();
  const Scalar<RealOf<T>> real_alpha = alphas.as<RealOf<T>>();
  const Scalar<RealOf<T>> real_beta = betas.as<RealOf<T>>();
  const Input<T> a = input_of<T>(a_form);
  const Input<T> b = input_of<T>(b_form);

  const auto call = [&](const auto& c) {
    switch (routine) {
      case Routine::gemm:
        return problem.summed() ? gemm(queue, alpha, a, b, beta, summed(c, targets))
                                : gemm(queue, alpha, a, b, beta, c);
      case Routine::symm: return symm(queue, side, uplo, alpha, a, b, beta, c);
      case Routine::hemm: return hemm(queue, side, uplo, alpha, a, b, beta, c);
      case Routine::syrk: return syrk(queue, uplo, alpha, a, beta, c);
      case Routine::herk: return herk(queue, uplo, real_alpha, a, real_beta, c);
      case Routine::syr2k: return syr2k(queue, uplo, alpha, a, b, beta, c);
      case Routine::her2k: return her2k(queue, uplo, alpha, a, b, real_beta, c);
      case Routine::trmm: return trmm(queue, side, uplo, diag, alpha, a, c);
      case Routine::trsm: return trsm(queue, side, uplo, diag, alpha, a, c);
    }
  };
  std::visit(call, form_of<T>(problem.output, addresses.output));
}

}  // namespace

void submit(Queue& queue, const Problem& problem, const Addresses& addresses) {
  with_type(problem.recipe.type, [&]<class T>(T) { submit_as<T>(queue, problem, addresses); });
}

}  // namespace shoal::validation
