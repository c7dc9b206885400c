#include "sim/checks/locator.hpp"

#include "support/host/platform.hpp"

#include <shoal/error.hpp>

namespace shoal::sim {
namespace {

// The count of the touch if all its items are inside.
Index first_item_outside(const Touch& touch, Range memory) {
  const Range first = touch.hull(0);
  if (first.empty() || !memory.contains(first)) {
    return 0;
  }
  if (touch.stride == 0 || touch.count == 1) {
    return touch.count;
  }
  const auto room = static_cast<std::uint64_t>(touch.stride > 0 ? memory.end - first.end
                                                                : first.begin - memory.begin);
  return std::min(touch.count, static_cast<Index>(room / detail::magnitude(touch.stride)) + 1);
}

}  // namespace

const std::shared_ptr<Allocation>& Locator::holder_of(const Touch& touch) const {
  const Ledger& ledger = machine_.ledger;
  const DeviceId device = call_->queue().device;
  const auto first_item = [&] { return operand(touch, 0, touch.writes); };
  // Element (0, 0) need not be touched, as with a unit diagonal.
  const Range span = touch.hull(0);
  const Address anchor = span.contains(touch.first) ? touch.first : span.begin;
  const auto& at_anchor = ledger.holding(anchor);
  const auto& memory = at_anchor ? at_anchor : ledger.holding(span.moved(-1).end);
  if (!memory) {
    if (const Arena* arena = machine_.arena_of(anchor)) {
      const Allocation* near = ledger.nearest(anchor);
      throw Hazard(near != nullptr && !near->released && arena->holds(near->range.begin)
                       ? report::out_of_bounds(first_item(), *near, span)
                       : report::no_buffer(first_item()));
    }
    if (device.type == DeviceType::sim && !is_copy_) {
      throw Hazard(report::pageable_operand(first_item()));
    }
    return ledger.pageable;
  }
  if (memory->released && !memory->outlives_running_code()) {
    throw Hazard(report::use_after_release(first_item(), *memory, span));
  }
  if (!is_copy_ && memory->kind == MemoryKind::device && memory->device != device) {
    throw Hazard(report::foreign_operand(first_item(), *memory));
  }
  return memory;
}

const std::shared_ptr<Allocation>& Locator::memory_of(const Touch& touch) {
  if (latest_ != nullptr && first_item_outside(touch, (*latest_)->range) == touch.count) {
    return *latest_;
  }
  const auto& memory = holder_of(touch);
  if (memory == machine_.ledger.pageable) {
    return memory;
  }
  if (const Index i = first_item_outside(touch, memory->range); i < touch.count) {
    throw Hazard(report::out_of_bounds(operand(touch, i, touch.writes), *memory, touch.hull(i)));
  }
  latest_ = memory->track ? &memory : nullptr;  // raw memory may have buffers inside it
  return memory;
}

// The simulated devices' address space is mapped too, and is far larger than any array.
bool Locator::is_pageable(Range range) const {
  bool meets_arena = false;
  machine_.for_each_board([&](const Board& board) {
    meets_arena |= board.own.meets(range) || board.host.meets(range);
  });
  return range.begin >= 0 && !range.empty() && !meets_arena &&
         platform::is_mapped(to_pointer(range.begin), range.size());
}

void Locator::check_mapped(const Touch& touch) const {
  // Asking the system takes as long as copying a few thousand bytes.
  constexpr Index small = Index{64} << 10;
  const Range all = touch.hull();
  if ((all.begin >= 0 && !all.empty() && all.size() <= small) || is_pageable(all)) {
    return;
  }
  // Its gaps need not be mapped.
  const auto page = static_cast<Index>(platform::page_size());
  Range checked;
  const auto require = [&](Range run, Index item) {
    if (!run.empty() && checked.contains(run)) {
      return;
    }
    if (!is_pageable(run)) {
      throw Hazard(report::unmapped(operand(touch, item, touch.writes)));
    }
    checked = rounded_out(run, page);
  };
  for (const Index item : {Index{0}, touch.count - 1}) {  // an absurd size fails at an end
    const Range span = touch.hull(item);
    require(Range{0, 1}.moved(span.begin), item);
    require(Range{-1, 0}.moved(span.end), item);
  }
  for (Index item = 0; item < (touch.stride == 0 ? 1 : touch.count); ++item) {
    touch.pattern.for_each_run([&](Range run) { require(run.moved(touch.address(item)), item); });
  }
}

}  // namespace shoal::sim
