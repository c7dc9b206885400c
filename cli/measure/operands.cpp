#include "measure/operands.hpp"

#include <utility>

namespace shoal::measure {

Operands::Operands(Queue& queue, const Workload& workload, MemoryKind kind)
    : workload_(workload),
      staged_(queue, workload.problem, kind),
      arguments_(queue, workload.problem, staged_.addresses()) {
  if (const std::string_view first = workload.operation.routine->factorisation; !first.empty()) {
    testkit::routine_named(first).call(arguments_);
  }
  queue.sync();
}

std::byte* Operands::address(std::string_view operand, Index item) const {
  const std::size_t position = workload_.operation.routine->position(operand);
  const testkit::Operand& chosen = workload_.problem.operands[position];
  return staged_.addresses()[position] + chosen.locate(chosen.items[item], 0, 0);
}

void Operands::reset() {
  for (std::size_t i = 0; i < workload_.problem.operands.size(); ++i) {
    if (const testkit::Operand& operand = workload_.problem.operands[i]; operand.role.is_result()) {
      queue().copy(operand.memory.data(), staged_.addresses()[i], operand.memory.size());
    }
  }
  queue().sync();
}

Runner queued_runner(Queue& queue, std::function<void()> call, int calls_per_sync) {
  return [&queue, call = std::move(call), calls_per_sync](int calls) {
    for (int done = 1; done <= calls; ++done) {
      call();
      if (done % calls_per_sync == 0 || done == calls) {
        queue.sync();
      }
    }
  };
}

Runner shoal_runner(Operands& operands, int calls_per_sync) {
  Queue& queue = operands.queue();
  std::function<void()> call = [&operands] { operands.call(); };
  if (operands.workload().shape.form.planned) {
    call = [&queue, plan = queue.plan(call)] { queue.run(plan); };
  }
  return queued_runner(queue, std::move(call), calls_per_sync);
}

}  // namespace shoal::measure
