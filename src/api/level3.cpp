// Where every level-3 call enters the library.

#include "api/submit.hpp"
#include "ops/blas/lone_product.hpp"
#include "ops/blas/lower.hpp"
#include "ops/blas/routine.hpp"

#include <shoal/level3.hpp>

namespace shoal::detail {
namespace {

void lower_and_submit(runtime::QueueState& state, const Level3Call& call, const Operand& output,
                      bool apart = false) {
  ops::submit_lowered(state, ops::traits(call.routine).name, call.where,
                      [&](ops::Operation& operation, runtime::PlanMemory* plan) {
                        auto& lowered = std::get<ops::Level3>(operation.what);
                        if (apart && plan == nullptr) {
                          ops::lower_apart(call, output, lowered);
                        } else {
                          ops::lower(call, output, lowered, plan);
                        }
                        return !lowered.bins().empty();
                      });
}

[[gnu::noinline]] void lower_and_submit(runtime::QueueState& state, const LoneProduct& product,
                                        SourceLocation where, bool apart) {
  const auto operand = [&](const View& view) {
    return Operand{view, nullptr, 0, Form::lone, product.type};
  };
  const auto scalar = [&](const void* value) {
    return Values{value, 1, false, false, product.type};
  };
  const Operand a = operand(product.a);
  const Operand b = operand(product.b);
  const Values alpha = scalar(product.alpha);
  const Values beta = scalar(product.beta);
  lower_and_submit(
      state,
      {.routine = Routine::gemm, .where = where, .alpha = &alpha, .a = &a, .b = &b, .beta = &beta},
      operand(product.c), apart);
}

}  // namespace

void submit(Queue& queue, const Level3Call& call, const Operand& output) {
  lower_and_submit(runtime::QueueState::enter(queue, ops::traits(call.routine).name), call, output);
}

void submit(Queue& queue, const LoneProduct& product, SourceLocation where) {
  runtime::QueueState& state = runtime::QueueState::enter(queue, "gemm");
  const backend::HostDevice* device = state.computes_in_place();
  const bool apart = ops::is_plain(product) && ops::is_apart(product);
  if (device == nullptr || !apart || !device->multiply_at_once(product)) {
    lower_and_submit(state, product, where, apart);
  }
}

}  // namespace shoal::detail
