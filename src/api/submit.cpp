// Where every call of a routine enters the library.

#include "api/memory_check.hpp"
#include "ops/blas/lone_product.hpp"
#include "ops/routines.hpp"
#include "runtime/queue/queue_state.hpp"
#include "runtime/queue/transfer.hpp"
#include "runtime/threads/compute_pool.hpp"
#include "support/host/platform.hpp"

#include <new>
#include <stdexcept>

namespace shoal::detail {
namespace {

class HostListTaker final : public ops::ListTaker {
 public:
  HostListTaker(const runtime::QueueState& state, bool planned)
      : state_(state), planned_(planned) {}

  [[nodiscard]] bool wants(const ops::CompactStyle& style) const override {
    return state_.device().host()->takes_in_order(style, planned_);
  }

  [[nodiscard]] bool try_in_parallel(Index count, FunctionRef<Index> task) const override {
    if (state_.mode() == Mode::immediate) {
      return false;
    }
    runtime::ComputePool& pool = runtime::ComputePool::instance();
    return pool.try_run(nullptr, [&] { pool.parallel(count, backend::Duration::brief, task); });
  }

 private:
  const runtime::QueueState& state_;
  bool planned_;
};

// Returns whether there is anything to run.
bool lower(const Call& call, runtime::QueueState& state, runtime::PlanMemory* plan,
           ops::Operation& operation) {
  const auto refuse_size = [name = operation.name] {
    return OutOfMemory(std::string(name) + ": the host has no memory for this batch's descriptors");
  };
  try {
    const auto check = [plan](const ops::Arguments& arguments) {
      api::check_memory(arguments, plan);
    };
    const HostListTaker taker(state, plan != nullptr);
    const ops::Request request{call,
                               operation,
                               {plan != nullptr, check},
                               state.device().host() != nullptr ? &taker : nullptr};
    ops::visit_routine(call.routine, [&](const auto& routine) { ops::lower(routine, request); });
  } catch (const std::bad_alloc&) {
    throw refuse_size();
  } catch (const std::length_error&) {
    throw refuse_size();
  }
  bool any = false;
  operation.if_batch([&](const auto& op) { any = op.items > 0; });
  return any && (operation.ends() == nullptr || runtime::settle_copy(state.device(), operation));
}

[[gnu::noinline]] bool lower(const LoneProduct& product, runtime::QueueState& state,
                             runtime::PlanMemory* plan, ops::Operation& operation) {
  const auto operand = [&](const View& view) {
    return Operand{view, nullptr, 0, Form::lone, product.type};
  };
  const Operand a = operand(product.a);
  const Operand b = operand(product.b);
  const Operand c = operand(product.c);
  const Values alpha{product.alpha, 1, false, false, product.type};
  const Values beta{product.beta, 1, false, false, product.type};
  return lower({Routine::gemm, operation.where, {&a, &b, &c}, {&alpha, &beta}}, state, plan,
               operation);
}

// Has `fill_in(plan, operation)` make an operation, and runs or queues it if that returns true.
template <class FillIn>
[[gnu::noinline]] void lower_and_submit(runtime::QueueState& state, const char* name,
                                        SourceLocation where, const FillIn& fill_in) {
  // Scalars are tested and converted on this thread.
  const platform::StandardFloatMode float_mode;
  const auto lower_into = [&](ops::Operation& operation) {
    operation.name = name;
    operation.where = where;
    return fill_in(state.plan_memory_for(name, where), operation);
  };
  if (const backend::HostDevice* device = state.computes_in_place()) {
    if (backend::Work work; lower_into(work.operation)) {
      const ops::Ends* ends = work.operation.ends();
      ends != nullptr && ends->staged ? state.submit(std::move(work.operation))
                                      : device->compute(work, state.inline_workers());
    }
  } else if (auto work = std::make_shared<backend::Work>(); lower_into(work->operation)) {
    state.submit(std::move(work));
  }
}

}  // namespace

void submit(Queue& queue, const Call& call) {
  const char* const name = ops::describe(call.routine).name;
  runtime::QueueState& state = runtime::QueueState::enter(queue, name);
  lower_and_submit(state, name, call.where,
                   [&](runtime::PlanMemory* plan, ops::Operation& operation) {
                     return lower(call, state, plan, operation);
                   });
}

void submit(Queue& queue, const LoneProduct& product, SourceLocation where) {
  runtime::QueueState& state = runtime::QueueState::enter(queue, "gemm");
  const backend::HostDevice* device = state.computes_in_place();
  const bool plain = ops::is_plain(product) && ops::is_apart(product);
  if (device != nullptr && plain && device->multiply_at_once(product)) {
    return;
  }
  lower_and_submit(state, "gemm", where,
                   [&, plain](runtime::PlanMemory* plan, ops::Operation& operation) {
                     if (!plain || plan != nullptr) {
                       return lower(product, state, plan, operation);
                     }
                     ops::lower_plain(product, operation.what.emplace<ops::Level3>());
                     return true;
                   });
}

}  // namespace shoal::detail
