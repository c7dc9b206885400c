#include "sim/monitor.hpp"

#include "sim/checks/entry.hpp"
#include "sim/checks/finding.hpp"
#include "sim/checks/inspection.hpp"
#include "sim/order/lease.hpp"
#include "sim/permit.hpp"
#include "sim/reports/report.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <exception>
#include <mutex>
#include <set>
#include <utility>

namespace shoal::sim {
namespace {

class LaneStamp final : public backend::Stamp {
 public:
  LaneStamp(Ledger& ledger, Clock clock) : ledger_(ledger), clock_(std::move(clock)) {}

  static const Clock& clock_of(const backend::Stamp& stamp) {
    return static_cast<const LaneStamp&>(stamp).clock_;
  }

  void awaited() const noexcept override {
    const std::lock_guard lock(ledger_.mutex);
    clock_.note_awaited();
  }

 private:
  Ledger& ledger_;
  const Clock clock_;
};

// Only the host waits for it.
class DeviceStamp final : public backend::Stamp {
 public:
  DeviceStamp(Ledger& ledger, std::vector<Timeline::Position> lanes)
      : ledger_(ledger), lanes_(std::move(lanes)) {}

  void awaited() const noexcept override {
    const std::lock_guard lock(ledger_.mutex);
    for (const auto& [latest, previous] : lanes_) {
      (latest.has_ended() ? latest : previous).note_awaited();
    }
  }

 private:
  Ledger& ledger_;
  const std::vector<Timeline::Position> lanes_;
};

std::shared_ptr<Allocation> allocation_of(const AllocationRecord& record) {
  auto memory = std::make_shared<Allocation>();
  memory->range = Range{0, record.bytes}.moved(to_address(record.data));
  memory->device = record.device;
  memory->kind = record.kind;
  memory->where = record.where;
  return memory;
}

// It must be asked before the operation is in the history itself.
std::vector<Exposed> exposed_to_host(const Machine& machine, const std::vector<Use>& uses) {
  std::vector<Exposed> all;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Allocation& memory = *uses[i].memory;
    if (!memory.is_pageable()) {
      // A release ends the history, and an allocator of the user's may give any memory for a kind.
      const Arena* arena = machine.arena_of(memory.range.begin);
      if (memory.kind == MemoryKind::device || memory.released ||
          (arena != nullptr && arena->side() == Arena::Side::device)) {
        continue;
      }
    }
    Exposed exposed{i, memory.history.undisturbed(*uses[i].ranges, false), {}};
    if (uses[i].access.writes) {
      exposed.doomed = memory.history.undisturbed(exposed.steady, true);
      subtract(exposed.steady, exposed.doomed);
    }
    all.push_back(std::move(exposed));
  }
  return all;
}

class QueueMonitor final : public backend::QueueMonitor {
 public:
  QueueMonitor(Machine& machine, std::set<const Timeline*>& all, QueueRecord queue)
      : machine_(machine),
        ledger_(machine.ledger),
        all_(all),
        on_sim_(queue.device.type == DeviceType::sim),
        timeline_(std::make_shared<Timeline>(std::move(queue))) {
    const std::lock_guard lock(ledger_.mutex);
    all_.insert(timeline_.get());
  }

  ~QueueMonitor() override {
    const std::lock_guard lock(ledger_.mutex);
    all_.erase(timeline_.get());
    timeline_->queue->kept.clear();
  }

  void rename(std::string name) override {
    const std::lock_guard lock(ledger_.mutex);
    timeline_->queue->name = std::move(name);
  }

  std::shared_ptr<backend::Permit> admit(Index lane, const ops::Operation& operation) override {
    std::shared_ptr<const Call> entered;
    try {
      return make_permit(machine_, check_in(lane, operation, entered));
    } catch (...) {
      if (entered) {
        entered->end(false);
      }
      throw;
    }
  }

  std::shared_ptr<const backend::Stamp> record(Index lane) override {
    const std::lock_guard lock(ledger_.mutex);
    return std::make_shared<LaneStamp>(ledger_, timeline_->enter(lane));
  }

  void wait(Index lane, const backend::Stamp* stamp) override {
    const std::lock_guard lock(ledger_.mutex);
    Clock& clock = timeline_->enter(lane);
    if (stamp != nullptr) {
      clock.merge(LaneStamp::clock_of(*stamp));
    } else {  // anything may come before it
      clock.advance();
      clock.note(Sort::on_host);
    }
  }

  void synced() noexcept override {
    const std::lock_guard lock(ledger_.mutex);
    timeline_->note_awaited();
  }

  // A finding counts as thrown only once there was memory for its report.
  void raise_kept() override {
    const std::lock_guard lock(ledger_.mutex);
    auto& kept = timeline_->queue->kept;
    std::erase_if(kept, [](const auto& finding) { return !finding->stands(); });
    if (kept.empty()) {
      return;
    }
    std::string reports;
    for (const Finding* last = nullptr; const auto& finding : kept) {
      if (std::exchange(last, finding.get()) != finding.get()) {
        reports.append(reports.empty() ? "" : "\n").append(finding->report());
      }
    }
    const std::exception_ptr hazard = std::make_exception_ptr(Hazard(reports));
    for (const auto& finding : std::exchange(kept, {})) {
      finding->thrown = true;
    }
    std::rethrow_exception(hazard);
  }

  std::unique_ptr<backend::Lease> allocated(const AllocationRecord& record,
                                            const backend::Stamp* order) override {
    if (!on_sim_) {
      return nullptr;
    }
    const auto memory = allocation_of(record);
    auto lease = std::make_unique<Lease>(machine_, memory, timeline_);
    std::unique_lock lock(ledger_.mutex);
    if (++machine_.allocations == machine_.settings.fail_allocation) {
      throw OutOfMemory(
          formatted("{} is out of {} memory: asked for {}, and SHOAL_SIM has fail_allocation={}",
                    to_string(record.device), to_string(record.kind), byte_count(record.bytes),
                    machine_.allocations));
    }
    const Clock& first = timeline_->first_lane();
    memory->track = first.track();
    memory->valid_after = order != nullptr ? LaneStamp::clock_of(*order) : first;
    ledger_.add(memory);
    // An allocator of the user's may have other uses for the rest of its memory.
    const bool is_alone = !ledger_.raw_holding(memory->range.begin);
    lock.unlock();
    if (Arena* arena = machine_.arena_of(memory->range.begin); arena != nullptr && is_alone) {
      arena->fit(memory->range);
    }
    return lease;
  }

  void deallocating(backend::Lease& lease, SourceLocation where) override {
    const std::lock_guard lock(ledger_.mutex);
    static_cast<Lease&>(lease).release_on(timeline_, where);
  }

  void deallocating_unknown(const void* pointer, SourceLocation where) override {
    const std::lock_guard lock(ledger_.mutex);
    const auto& memory = ledger_.holding(to_address(pointer));
    // A plan may be keeping memory that the user has let go of.
    if (memory && memory->range.begin == to_address(pointer) &&
        (memory->released || memory->released_at.line() != 0)) {
      throw Hazard(report::double_free(*memory, where, *timeline_->queue));
    }
  }

 private:
  // `entered` is set as soon as the ledger may know of the call.
  Admitted check_in(Index lane, const ops::Operation& operation,
                    std::shared_ptr<const Call>& entered) {
    const ops::Ends* copy = operation.ends();
    const auto* custom = std::get_if<ops::Custom>(&operation.what);
    const bool function =
        custom != nullptr && (!on_sim_ || custom->kind == ops::Custom::Kind::host_function);
    Admitted admitted;
    admitted.streamed = on_sim_ && !function && (copy == nullptr || !copy->staged);

    const std::lock_guard lock(ledger_.mutex);
    Clock& clock = timeline_->enter(lane);
    Clock after = clock;
    after.advance();
    after.note(Sort::work);
    if (function || !on_sim_) {
      after.note(Sort::on_host);
    }
    if (custom != nullptr) {
      after.note(function ? Sort::function : Sort::kernel);
      admitted.code = function ? Admitted::Code::function : Admitted::Code::kernel;
      admitted.declares = custom->declares;
      admitted.before = clock;
    }
    admitted.call = std::make_shared<Call>(operation.name, operation.where, after);
    admitted.verdict = inspect(machine_, operation, admitted.call, clock);
    if (admitted.streamed && !timeline_->queue->immediate) {
      admitted.exposed = exposed_to_host(machine_, admitted.verdict.uses);
      admitted.follows_host = clock.follows(Sort::on_host);
      admitted.follows_kernel = clock.follows(Sort::kernel);
    }

    clock = std::move(after);
    entered = admitted.call;
    enter(ledger_, operation, *entered, admitted.verdict.uses);
    if (function || (custom != nullptr && !custom->declares)) {
      clock.note_handed_over();
    }
    if (on_sim_ && !function) {
      admitted.number = ++machine_.operations;
    }
    return admitted;
  }

  Machine& machine_;
  Ledger& ledger_;
  std::set<const Timeline*>& all_;
  const bool on_sim_;
  const std::shared_ptr<Timeline> timeline_;
};

class Monitor final : public backend::Monitor {
 public:
  explicit Monitor(Machine& machine) : machine_(machine) {}

  std::unique_ptr<backend::QueueMonitor> follow(DeviceId device, Mode mode,
                                                std::string name) override {
    return std::make_unique<QueueMonitor>(
        machine_, timelines_, QueueRecord{device, mode == Mode::immediate, std::move(name), {}});
  }

  std::shared_ptr<const backend::Stamp> record(DeviceId device) override {
    const std::lock_guard lock(machine_.ledger.mutex);
    std::vector<Timeline::Position> lanes;
    for (const Timeline* timeline : timelines_) {
      if (timeline->queue->device == device) {
        timeline->append_lanes_to(lanes);
      }
    }
    return std::make_shared<DeviceStamp>(machine_.ledger, std::move(lanes));
  }

  void allocated_raw(const AllocationRecord& record) override {
    if (record.device.type == DeviceType::sim) {
      const std::lock_guard lock(machine_.ledger.mutex);
      machine_.ledger.raw[to_address(record.data)] = allocation_of(record);
    }
  }

  void released_raw(const void* memory) noexcept override {
    const std::lock_guard lock(machine_.ledger.mutex);
    machine_.ledger.raw.erase(to_address(memory));
  }

  void returned(const void* memory) noexcept override {
    const std::lock_guard lock(machine_.ledger.mutex);
    machine_.ledger.unbury(to_address(memory));
  }

 private:
  Machine& machine_;
  std::set<const Timeline*> timelines_;
};

}  // namespace

std::unique_ptr<backend::Monitor> make_monitor(Machine& machine) {
  return std::make_unique<Monitor>(machine);
}

}  // namespace shoal::sim
