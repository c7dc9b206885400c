#include "ops/linalg/solvers.hpp"

#include "ops/fused/lower_fused.hpp"
#include "ops/operation.hpp"

namespace shoal::ops {
namespace {

Node square(const Recorder& recorder, const Node& a) {
  if (a.rows != a.cols) {
    recorder.refuse("A is {}x{}, but must be square", a.rows, a.cols);
  }
  return a;
}

void require_same_size(const Recorder& recorder, const char* name, const Node& given,
                       const Node& x) {
  if (given.rows != x.rows || given.cols != x.cols) {
    recorder.refuse("{} is {}x{} and X is {}x{}, but they must be of one size", name, given.rows,
                    given.cols, x.rows, x.cols);
  }
}

void record_system(Recorder& recorder, Verb verb, const Node& a, std::span<Node> values) {
  const Node& b = values[1];
  if (a.rows != b.rows) {
    recorder.refuse("A is {}x{} and B is {}x{}, but they need as many rows", a.rows, a.cols, b.rows,
                    b.cols);
  }
  require_same_size(recorder, "B", b, values[2]);
  values[2] = recorder.apply(verb, a, b);
  recorder.require_finite(b, static_cast<std::int32_t>(a.rows + 1));
}

Node adjoint_if(Recorder& recorder, Uplo uplo, const Node& a) {
  return uplo == Uplo::upper ? recorder.apply(Verb::adjoint, a) : a;
}

}  // namespace

void record_solve(Recorder& recorder, std::span<Node> values, Uplo /*uplo*/) {
  recorder.amounts_to(Solver::lu);
  record_system(recorder, Verb::solve, square(recorder, values[0]), values);
}

void record_solve_positive(Recorder& recorder, std::span<Node> values, Uplo uplo) {
  recorder.amounts_to(uplo == Uplo::upper ? Solver::cholesky_of_upper : Solver::cholesky_of_lower);
  record_system(recorder, Verb::solve_positive,
                adjoint_if(recorder, uplo, square(recorder, values[0])), values);
}

void record_inverse(Recorder& recorder, std::span<Node> values, Uplo /*uplo*/) {
  require_same_size(recorder, "A", square(recorder, values[0]), values[1]);
  recorder.amounts_to(Solver::inverse);
  values[1] = recorder.apply(Verb::inverse, values[0]);
}

void record_cholesky(Recorder& recorder, std::span<Node> values, Uplo uplo) {
  require_same_size(recorder, "A", square(recorder, values[0]), values[1]);
  values[1] = adjoint_if(recorder, uplo,
                         recorder.apply(Verb::cholesky, adjoint_if(recorder, uplo, values[0])));
}

void record_determinant(Recorder& recorder, std::span<Node> values, Uplo /*uplo*/) {
  values[1] = recorder.apply(Verb::determinant, square(recorder, values[0]));
}

void record_slogdet(Recorder& recorder, std::span<Node> values, Uplo /*uplo*/) {
  values[1] = recorder.apply(Verb::sign_of_determinant, square(recorder, values[0]));
  values[2] = recorder.apply(Verb::log_of_determinant, values[0]);
}

void lower(const SolverRoutine& routine, const Request& request) {
  const Call& call = request.call;
  const Lowering lowering(routine, call);
  const std::size_t last = routine.last();
  std::vector<FusedParameter> parameters;
  parameters.reserve(3);
  for (std::size_t k = 0; k <= last; ++k) {
    const auto [name, written, replaceable] = routine.operands[k];
    parameters.push_back({name, {lowering.operand(k), nullptr, written}, replaceable});
  }
  const Repeat entries{1, lowering.items()};
  for (std::size_t k = 0; k < routine.spans.size() && routine.spans[k].name != nullptr; ++k) {
    lowering.check_span(k, lowering.items(), "one for each item");
    const ElementType type = lowering.operand(0).type;
    const bool real = call.spans[k]->entry_size < math::size_of(type);
    const Operand scalars{{call.spans[k]->data, 1, 1, 1, 1},
                          &entries,
                          1,
                          Form::strided,
                          real ? math::real_type(type) : type};
    parameters.push_back({routine.spans[k].name, {scalars, nullptr, true}});
  }
  const auto body = [&](Recorder& recorder, std::span<Node> values, Uplo uplo) {
    recorder.report_pivots();
    if (!routine.refuses_infinities) {
      recorder.let_infinities_pass();
    }
    routine.record(recorder, values, uplo);
  };
  lower(FusedCall{routine.name, parameters, routine.has_info ? call.spans[0] : nullptr, call.uplo,
                  body},
        request.check_memory, request.operation.what.emplace<Fused>());
}

}  // namespace shoal::ops
