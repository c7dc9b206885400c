#include "api/memory_check.hpp"

#include "ops/aliasing/aliasing.hpp"

#include <shoal/device.hpp>

namespace shoal::api {
namespace {

// Has the plan check each argument against its buffer, and note that buffer.
void use_in_plan(const ops::Arguments& call, runtime::PlanMemory& plan) {
  for (const ops::Argument& argument : call.all()) {
    if (argument.is_list()) {
      for (Index i = 0; i < argument.count; ++i) {
        if (const ops::Extent item = call.item(argument, i); item.part != ops::Part::none) {
          plan.use(argument.name, item, i);
        }
      }
    } else if (const ops::Extent all = call.whole(argument); all.part != ops::Part::none) {
      plan.use(argument.name, all);
    }
  }
}

// A view of the wrong size runs into its neighbours, and that is the cause to name. This is called
// while an overlap is being refused, and returns only if sim is about to report that view.
void blame_overrun_or_rethrow(const ops::Arguments& call) {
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

}  // namespace

void check_memory(const ops::Arguments& call, runtime::PlanMemory* plan) {
  if (plan != nullptr) {
    use_in_plan(call, *plan);
  }
  try {
    ops::check_aliasing(call);
  } catch (const InvalidArgument&) {
    blame_overrun_or_rethrow(call);
  }
  if (plan != nullptr) {
    ops::check_lists_fully(call);
  }
}

}  // namespace shoal::api
