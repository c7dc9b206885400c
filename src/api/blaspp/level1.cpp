#include "api/blaspp/arguments.hpp"
#include "ops/routines.hpp"
#include "support/math/element.hpp"

#include <shoal/buffer.hpp>

namespace shoal::blaspp::detail {
namespace {

ops::Level1::Roles roles_of(Routine routine) {
  return ops::Level1::roles_of(ops::describe<ops::Level1Routine>(routine).action);
}
bool is_reduction(Routine routine) { return roles_of(routine).reduces; }
bool writes_both(Routine routine) { return ops::is_written(roles_of(routine).x); }
bool takes_y(Routine routine) { return ops::describe(routine).last() == 1; }

Index result_bytes(const VectorCall& call) {
  const bool halved = !takes_y(call.routine) && math::is_complex(call.type);
  return call.routine == Routine::iamax ? Index{sizeof(Index)}
                                        : math::size_of(call.type) / (halved ? 2 : 1);
}

void check_vectors(const VectorCall& call) {
  ArgumentCheck check;
  check.at_least("n", call.n, 0);
  if (call.n > 1 && writes_both(call.routine)) {
    check.increment("incx", call.x.inc);
  }
  if (call.n > 1 && (writes_both(call.routine) || call.routine == Routine::axpy)) {
    check.increment("incy", call.y.inc);
  }
  if (is_reduction(call.routine)) {
    check.pointer("result", call.result);
  }
  if (call.routine == Routine::rotm) {
    check.pointer("param", call.alpha.data);
  }
  check.raise(ops::describe(call.routine).name);
}

}  // namespace

void run(const VectorCall& call, Queue& queue) {
  check_vectors(call);
  const Routine routine = call.routine;
  const bool only_forwards =
      routine == Routine::scal || routine == Routine::asum || routine == Routine::iamax;
  const Index n = only_forwards && call.x.inc <= 0 ? 0 : call.n;
  Operand x = lone(column_of(call.x, n, call.type), call.type);
  Operand y = lone(column_of(call.y, n, call.type), call.type);
  if (routine == Routine::copy && call.y.inc == 0 && n > 1) {  // the last element wins
    x.first = column_of({call.x.data, -std::abs(call.x.inc)}, call.x.inc > 0 ? n : 1, call.type);
    x.first.rows = y.first.rows = 1;
  }

  // A scalar that the device cannot reach later goes through its memory.
  shoal::Queue& base = queue.base();
  Values alpha = values_of(call.alpha);
  alpha.indirect = routine == Routine::rotm;
  const Values beta = values_of(call.beta);
  Values results{call.result, 1, true, true, {}, static_cast<std::uint8_t>(result_bytes(call))};
  Buffer<std::byte> relay;
  if (is_reduction(routine) && !stays_reachable(queue, call.result)) {
    relay = Buffer<std::byte>{base, result_bytes(call), MemoryKind::device, call.where};
    results.data = relay.data();
  } else if (routine == Routine::rotm && n > 0 && !stays_reachable(queue, alpha.data)) {
    relay = Buffer<std::byte>{base, 5 * math::size_of(call.type), MemoryKind::pinned, call.where};
    base.copy(static_cast<const std::byte*>(alpha.data), relay.data(), relay.size(), call.where);
    base.record().sync();
    alpha.data = relay.data();
  }

  const auto given = [](const Values& values) {
    return values.data != nullptr ? &values : nullptr;
  };
  shoal::detail::submit(base, {routine,
                               call.where,
                               {&x, takes_y(routine) ? &y : nullptr},
                               {given(alpha), given(beta)},
                               {given(results)}});
  if (results.data != call.result) {
    base.copy(relay.data(), static_cast<std::byte*>(call.result), relay.size(), call.where);
    base.record().sync();
  }
}

}  // namespace shoal::blaspp::detail
