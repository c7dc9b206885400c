// Where every level-1 call enters the library.

#include "api/submit.hpp"
#include "ops/blas/lower.hpp"
#include "runtime/queue/transfer.hpp"

#include <shoal/level1.hpp>

namespace shoal::detail {
namespace {

using ops::Level1;

// The number of bytes, if a copy of views is one of plain bytes; else 0.
Index contiguous_bytes(const Level1& copy) {
  const auto& [shape, first, count] = copy.only_bin;
  const bool plain = count == 1 && shape.n == 1 && copy.x_type == copy.y_type &&
                     !shape.x.conjugate &&
                     (shape.m == 1 || (shape.x.row_stride == 1 && shape.y.row_stride == 1));
  return plain ? shape.m * math::size_of(copy.x_type) : 0;
}

bool copies_onto_itself(const Level1& op) {
  return op.action == Level1::Action::copy && contiguous_bytes(op) > 0 && op.x[0] == op.y[0];
}

void find_ends(const runtime::DeviceState& device, ops::Operation& operation) {
  auto& copy = std::get<Level1>(operation.what);
  if (const Index bytes = contiguous_bytes(copy); bytes > 0) {
    operation.what = runtime::copy_between(device, operation.name, copy.x[0], copy.y[0], bytes);
  } else {
    copy.ends = runtime::ends_of(device, operation.name, copy);
  }
}

}  // namespace

void submit(Queue& queue, const Level1Call& call) {
  const char* const name = ops::name_of(call.routine);
  runtime::QueueState& state = runtime::QueueState::enter(queue, name);
  ops::submit_lowered(state, name, call.where,
                      [&](ops::Operation& operation, runtime::PlanMemory* plan) {
                        Level1& lowered = operation.what.emplace<Level1>();
                        ops::lower(call, lowered, plan);
                        if (lowered.bins().empty() || copies_onto_itself(lowered)) {
                          return false;
                        }
                        if (lowered.action == Level1::Action::copy) {
                          find_ends(state.device(), operation);
                        }
                        return true;
                      });
}

}  // namespace shoal::detail
