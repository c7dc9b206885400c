// Where every level-3 call enters the library.

#include "blas/lone_product.hpp"
#include "blas/lower.hpp"
#include "blas/routine.hpp"
#include "runtime/queue_state.hpp"

#include <shoal/error.hpp>
#include <shoal/level3.hpp>

#include <new>
#include <stdexcept>
#include <string>

namespace shoal::detail {
namespace {

[[noreturn]] void refuse_size(const char* routine) {
  throw OutOfMemory(std::string(routine) + ": the host has no memory for this batch's descriptors");
}

// Returns whether there is anything to do.
bool lower_into(backend::Operation& operation, const Level3Call& call, const Operand& output) {
  operation.name = blas::traits(call.routine).name;
  operation.where = call.where;
  auto& lowered = std::get<backend::Level3>(operation.what);
  try {
    blas::lower(call, output, lowered);
  } catch (const std::bad_alloc&) {
    refuse_size(operation.name);
  } catch (const std::length_error&) {
    refuse_size(operation.name);
  }
  return !lowered.bins().empty();
}

void lower_and_submit(runtime::QueueState& state, const Level3Call& call, const Operand& output) {
  if (const backend::HostDevice* device = state.computes_in_place()) {
    if (backend::Operation operation; lower_into(operation, call, output)) {
      device->compute(operation, backend::Serial::instance());
    }
  } else if (auto work = std::make_shared<backend::Work>();
             lower_into(work->operation, call, output)) {
    state.submit(std::move(work));
  }
}

[[gnu::noinline]] void lower_and_submit(runtime::QueueState& state, const LoneProduct& product,
                                        SourceLocation where) {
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
      operand(product.c));
}

}  // namespace

void submit(Queue& queue, const Level3Call& call, const Operand& output) {
  lower_and_submit(runtime::QueueState::enter(queue, blas::traits(call.routine).name), call,
                   output);
}

void submit(Queue& queue, const LoneProduct& product, SourceLocation where) {
  runtime::QueueState& state = runtime::QueueState::enter(queue, "gemm");
  const backend::HostDevice* device = state.computes_in_place();
  if (device == nullptr || !blas::is_plain(product) || !device->multiply_at_once(product)) {
    lower_and_submit(state, product, where);
  }
}

}  // namespace shoal::detail
