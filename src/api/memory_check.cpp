#include "api/memory_check.hpp"

#include "runtime/plans/plan_memory.hpp"

#include <shoal/device.hpp>

namespace shoal::ops {

void use_in_plan(const Accesses& call, runtime::PlanMemory& plan) {
  for (const Access& access : call.all()) {
    if (access.is_list()) {
      for (Index i = 0; i < access.count; ++i) {
        if (const Extent item = call.item(access, i); item.part != Part::none) {
          plan.use(access.name, item, i);
        }
      }
    } else if (const Extent all = call.whole(access); all.part != Part::none) {
      plan.use(access.name, all);
    }
  }
}

void blame_overrun_or_rethrow(const Accesses& call) {
  try {
    runtime::PlanMemory buffers;
    buffers.begin_call(call.checker().routine(), {});
    use_in_plan(call, buffers);
  } catch (const InvalidArgument&) {
    const auto owner = owner_of(call.all().front().start(0));
    if (owner && owner->device.id().type == DeviceType::sim) {
      return;
    }
    throw;
  }
  throw;
}

}  // namespace shoal::ops
