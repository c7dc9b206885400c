// Custom operations, and the contexts that their bodies get.

#include "device/backend.hpp"
#include "ops/lowering/operand.hpp"
#include "ops/lowering/reach.hpp"
#include "runtime/devices/device_state.hpp"
#include "runtime/queue/operation_state.hpp"
#include "runtime/queue/own_queue.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"

#include <shoal/error.hpp>

#include <algorithm>

namespace shoal {
namespace {

using detail::Access;
using detail::Extent;
using detail::Target;

constexpr std::array tags{"on_host", "on_reference", "on_cuda", "on_hip", "on_sycl", "on_metal"};

const char* tag_of(Target target) { return tags[static_cast<std::size_t>(target)]; }

// Returns whether it covers any memory.
bool check_extent(std::string_view operation, const Extent& extent) {
  const detail::View& view = extent.first;
  const auto refuse = [&](const char* cause) {
    throw InvalidArgument(
        formatted("{}: {}: {}: it is {}x{} with row stride {} and column stride {}", operation,
                  extent.written ? "writes" : "reads", cause, view.rows, view.cols, view.row_stride,
                  view.col_stride));
  };
  if (view.rows < 0 || view.cols < 0) {
    refuse("a size or a count is negative");
  }
  if (view.rows == 0 || view.cols == 0 || extent.count == 0) {
    return false;
  }
  ops::Reach reach(view);
  for (const detail::Repeat& level : extent.levels) {
    reach.add(level.stride, level.count);
  }
  if (view.short_ld) {
    refuse("the leading dimension is too small");
  } else if (!reach.fits(extent.size)) {
    refuse("the extent overflows");
  } else if (view.data == nullptr) {
    refuse("the pointer is null");
  }
  return true;
}

}  // namespace

void detail::add_extents(const Operand& operand, bool written, std::vector<Extent>& extents) {
  const Index size = ops::element_size(operand);
  if (operand.form != Form::strided) {
    for (Index i = 0; i < (operand.form == Form::lone ? 1 : operand.size); ++i) {
      extents.push_back({ops::item_view(operand, i), size, 1, {}, written});
    }
    return;
  }
  const auto levels = ops::repeats(operand);
  Index items = 1;
  for (const Repeat& level : levels) {
    if (level.count < 0 || __builtin_mul_overflow(items, level.count, &items)) {
      throw InvalidArgument(formatted("{}: a strided count of {} is negative or overflows",
                                      written ? "writes" : "reads", level.count));
    }
  }
  extents.push_back({operand.first, size, items, {levels.begin(), levels.end()}, written});
}

std::shared_ptr<const runtime::OperationState> Operation::assemble(
    std::string_view name, std::initializer_list<const OperationPart*> parts) {
  auto state = std::make_shared<runtime::OperationState>();
  state->name = name;
  for (const OperationPart* given : parts) {
    const detail::PartState& part = Access::state(*given);
    if (!part.body) {
      state->declares = true;
      std::ranges::copy_if(part.extents, std::back_inserter(state->extents),
                           [&](const Extent& extent) { return check_extent(name, extent); });
    } else if (std::exchange(state->bodies[static_cast<std::size_t>(part.target)], part.body)) {
      throw InvalidArgument(formatted("{}: it has two {} bodies", name, tag_of(part.target)));
    }
  }
  return state;
}

const std::string& Operation::name() const noexcept { return state_->name; }

bool Operation::runs_on(Device device) const noexcept {
  return state_->body_for(device.id().type) != nullptr;
}

int detail::Context::worker_count() const noexcept { return site_.workers->threads(); }

void detail::Context::split(Index count, Index grain, FunctionRef<Index, Index> body) const {
  if (count < 0 || grain < 1) {
    throw InvalidArgument(formatted(
        "parallel_for: the count is {} and the grain {}, but they must be at least 0 and 1", count,
        grain));
  }
  // A few ranges for each thread even out work that is uneven.
  const Index most = worker_count() == 1 ? 1 : Index{4} * worker_count();
  const Index ranges = std::min(count, std::clamp<Index>(count / grain, 1, most));
  site_.workers->parallel(ranges, backend::Duration::unknown, [&](Index i) {
    const platform::StandardFloatMode float_mode;
    const runtime::InsideQueue inside(site_.queue != nullptr ? &runtime::InsideQueue::all_queues
                                                             : nullptr);
    const auto start = [&](Index range) {
      return count / ranges * range + std::min(range, count % ranges);
    };
    body(start(i), start(i + 1));
  });
}

void* detail::Context::untyped_handle(Handle which) const {
  const backend::Current current(Access::state(site_.device)->backend());
  return site_.stream->native(which);
}

detail::Place detail::Context::place_of(const void* address) const {
  const Place place = Access::state(site_.device)->discrete()->place_of(address);
  if (place.buffer == nullptr) {
    throw InvalidArgument(
        formatted("binding: {} is not in memory of {}", address, to_string(site_.device.id())));
  }
  return place;
}

namespace runtime {

Target target_of(DeviceType type) noexcept {
  switch (type) {
    case DeviceType::cuda: return Target::cuda;
    case DeviceType::hip: return Target::hip;
    case DeviceType::sycl: return Target::sycl;
    case DeviceType::metal: return Target::metal;
    case DeviceType::cpu:
    case DeviceType::reference:
    case DeviceType::sim: break;
  }
  return Target::host;
}

OperationState::Body* OperationState::body_for(DeviceType type) const noexcept {
  const auto body = [&](Target target) { return bodies[static_cast<std::size_t>(target)].get(); };
  return type == DeviceType::reference && body(Target::reference) != nullptr
             ? body(Target::reference)
             : body(target_of(type));
}

ops::Operation bind(std::shared_ptr<const OperationState> operation, Device device,
                    const void* queue, SourceLocation where) {
  using Kind = ops::Custom::Kind;
  const OperationState& state = *operation;
  const Target target = target_of(device.id().type);
  OperationState::Body* body = state.body_for(device.id().type);
  if (body == nullptr) {
    std::string given;
    for (std::size_t i = 0; i < tags.size(); ++i) {
      given += state.bodies[i] ? formatted("{}{}", given.empty() ? "" : ", ", tags[i]) : "";
    }
    throw Unsupported(formatted("{}: it has no body for {}: it needs {}, and has {}", state.name,
                                to_string(device.id()), tag_of(target),
                                given.empty() ? "none" : given));
  }
  auto run = [owner = std::move(operation), body, device, queue](backend::Workers* workers,
                                                                 backend::Stream* stream) {
    const InsideQueue inside(queue);
    const backend::Current current(Access::state(device)->backend());
    (*body)({device, queue, workers, stream});
  };
  return {state.name.c_str(), where,
          ops::Custom{target == Target::host ? Kind::host_kernel : Kind::native, std::move(run),
                      state.declares, state.extents}};
}

}  // namespace runtime
}  // namespace shoal
