#include "api/layers.hpp"

#include "runtime/queue/queue_state.hpp"
#include "runtime/threads/guest_workers.hpp"

namespace shoal::detail {

Queue make_blocking_queue() {
  Queue queue{Device::host(), Mode::immediate};
  Access::state(queue)->set_inline_workers(runtime::guest_workers());
  return queue;
}

void begin_plan(Queue& queue) { runtime::QueueState::enter(queue, "plan").begin_plan(); }

Plan end_plan(Queue& queue) { return Access::make<Plan>(Access::state(queue)->end_plan()); }

void abandon_plan(Queue& queue) noexcept { Access::state(queue)->abandon_plan(); }

}  // namespace shoal::detail
