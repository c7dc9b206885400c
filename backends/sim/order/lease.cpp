#include "sim/order/lease.hpp"

#include "sim/checks/finding.hpp"
#include "sim/reports/report.hpp"

#include <mutex>
#include <new>
#include <utility>

namespace shoal::sim {

void Lease::release_on(std::shared_ptr<Timeline> timeline, SourceLocation where) noexcept {
  timelines_.back() = std::move(timeline);
  memory_->released_at = where;
}

// The release writes all of it, after the work on its queues.
std::vector<Conflict> Lease::place_release() {
  const InsideCall* inside = InsideCall::current();
  const std::array<Clock, 3> after{timelines_.front()->end(),
                                   timelines_.back() ? timelines_.back()->end() : Clock{},
                                   inside != nullptr ? inside->call.clock : Clock{}};
  behind_function_ =
      std::ranges::any_of(after, [](const Clock& clock) { return clock.follows(Sort::function); });
  if (behind_function_) {
    memory_->released_after = after;
  }
  return memory_->history.conflicts({memory_->range}, true, {after});
}

void Lease::keep_findings(const std::vector<Conflict>& conflicts) const {
  for (const Conflict& conflict : conflicts) {
    const Call& call = *conflict.earlier.call;
    auto finding = std::make_shared<Finding>();
    finding->report = [text = report::released_in_use(conflict, *memory_)] { return text; };
    if (behind_function_) {  // only its own queue's sync knows how that ended
      finding->dismissed = awaited_by_function(call.clock.track(), call.tick());
    } else {
      call.queue().kept.push_back(finding);
    }
    memory_->track->queue->kept.push_back(finding);
  }
}

Lease::~Lease() {
  const std::lock_guard lock(machine_.ledger.mutex);
  std::vector<Conflict> conflicts;
  try {
    conflicts = place_release();
  } catch (const std::bad_alloc&) {
    memory_->release_unordered = true;
  }
  machine_.ledger.release(*memory_, machine_.arena_of(memory_->range.begin) != nullptr);
  try {
    keep_findings(conflicts);
  } catch (const std::bad_alloc&) {  // the release has to work, even if a mistake goes unreported
  }
}

}  // namespace shoal::sim
