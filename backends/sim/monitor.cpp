#include "sim/monitor.hpp"

#include "sim/finding.hpp"
#include "sim/inspection.hpp"
#include "sim/permit.hpp"
#include "sim/report.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <deque>
#include <mutex>
#include <set>
#include <utility>

namespace shoal::sim {
namespace {

class Stamp final : public backend::Stamp {
 public:
  Stamp(Ledger& ledger, Clock clock) : ledger_(ledger), clock_(std::move(clock)) {}

  static const Clock& clock_of(const backend::Stamp& stamp) {
    return static_cast<const Stamp&>(stamp).clock_;
  }

  void awaited() const noexcept override {
    const std::lock_guard lock(ledger_.mutex);
    note_awaited(clock_);
  }

 private:
  Ledger& ledger_;
  const Clock clock_;
};

// What comes before the user's code, without that code itself, which is not over.
Clock before(const Call& call) {
  Clock clock;
  for (const auto& [track, tick] : call.clock->entries()) {
    clock.advance(track, track == call.track ? tick - 1 : tick);
  }
  return clock;
}

// Where each lane of a queue stands. Leases keep it after the queue is gone.
struct Timeline {
  struct Lane {
    std::shared_ptr<Track> track;
    Tick ticks = 0;
    Clock clock;
  };

  std::shared_ptr<QueueRecord> queue;
  std::deque<Lane> lanes;

  // A call comes after whatever its thread knows to be over.
  Lane& enter(Index lane) {
    while (std::ssize(lanes) <= lane) {
      auto track = std::make_shared<Track>();
      track->queue = queue;
      track->lane = std::ssize(lanes);
      lanes.push_back({std::move(track), 0, {}});
    }
    if (const Call* running = InsideCall::current()) {
      lanes[lane].clock.merge(before(*running));
    }
    return lanes[lane];
  }

  void add_all_lanes_to(Clock& clock) const {
    for (const Lane& lane : lanes) {
      clock.merge(lane.clock);
    }
  }
};

std::shared_ptr<Allocation> allocation_of(const AllocationRecord& record) {
  auto memory = std::make_shared<Allocation>();
  memory->range = Range{0, record.bytes}.moved(to_address(record.data));
  memory->device = record.device;
  memory->kind = record.kind;
  memory->where = record.where;
  return memory;
}

class Lease final : public backend::Lease {
 public:
  Lease(Machine& machine, std::shared_ptr<Allocation> memory, std::shared_ptr<Timeline> owner)
      : machine_(machine), memory_(std::move(memory)), timelines_{std::move(owner)} {}

  void release_on(std::shared_ptr<Timeline> timeline, SourceLocation where) {
    timelines_.push_back(std::move(timeline));
    memory_->released_at = where;
  }

  // The release writes all of it, after the work on its queue.
  ~Lease() override {
    const std::lock_guard lock(machine_.ledger.mutex);
    const Call* running = InsideCall::current();
    Clock clock = running != nullptr ? *running->clock : Clock{};
    for (const auto& timeline : timelines_) {
      timeline->add_all_lanes_to(clock);
    }
    const auto conflicts = memory_->history.conflicts(
        {memory_->range}, true, [&](const Track& track) { return clock.at(track); });
    machine_.ledger.release(*memory_, machine_.arena_of(memory_->range.begin) != nullptr);
    const bool behind_function = clock.follows(&Track::functions);
    if (behind_function) {
      memory_->released_after = clock;
    }

    for (const Conflict& conflict : conflicts) {
      const Call& call = *conflict.earlier.call;
      auto finding = std::make_shared<Finding>();
      finding->report = [text = report::released_in_use(conflict, *memory_)] { return text; };
      memory_->track->queue->kept.push_back(finding);
      if (behind_function) {  // only its own queue's sync knows how that ended
        finding->dismissed = awaited_by_function(call.track, call.tick);
      } else {
        call.track->queue->kept.push_back(finding);
      }
    }
  }

 private:
  Machine& machine_;
  const std::shared_ptr<Allocation> memory_;
  std::vector<std::shared_ptr<Timeline>> timelines_;
};

class QueueMonitor final : public backend::QueueMonitor {
 public:
  QueueMonitor(Machine& machine, std::set<const Timeline*>& all, QueueRecord queue)
      : machine_(machine),
        ledger_(machine.ledger),
        all_(all),
        on_sim_(queue.device.type == DeviceType::sim) {
    timeline_->queue = std::make_shared<QueueRecord>(std::move(queue));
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

  std::shared_ptr<backend::Permit> admit(Index lane, const backend::Operation& operation) override {
    return make_permit(machine_, enter(lane, operation));
  }

  std::shared_ptr<const backend::Stamp> record(Index lane) override {
    const std::lock_guard lock(ledger_.mutex);
    return std::make_shared<Stamp>(ledger_, timeline_->enter(lane).clock);
  }

  void wait(Index lane_index, const backend::Stamp* stamp) override {
    const std::lock_guard lock(ledger_.mutex);
    Timeline::Lane& lane = timeline_->enter(lane_index);
    if (stamp != nullptr) {
      lane.clock.merge(Stamp::clock_of(*stamp));
    } else {  // anything may come before it
      lane.clock.advance(lane.track, ++lane.ticks);
      lane.track->note(&Track::opaque, lane.ticks);
    }
  }

  void synced() noexcept override {
    const std::lock_guard lock(ledger_.mutex);
    for (Timeline::Lane& lane : timeline_->lanes) {
      note_awaited(std::exchange(lane.clock, {}));
    }
  }

  void raise_kept() override {
    const std::lock_guard lock(ledger_.mutex);
    std::string reports;
    for (const auto& finding : std::exchange(timeline_->queue->kept, {})) {
      if (finding->stands()) {
        finding->thrown = true;
        reports.append(reports.empty() ? "" : "\n").append(finding->report());
      }
    }
    if (!reports.empty()) {
      throw Hazard(reports);
    }
  }

  std::unique_ptr<backend::Lease> allocated(const AllocationRecord& record,
                                            const backend::Stamp* order) override {
    if (!on_sim_) {
      return nullptr;
    }
    auto memory = allocation_of(record);
    const std::lock_guard lock(ledger_.mutex);
    if (++machine_.allocations == machine_.settings.fail_allocation) {
      throw OutOfMemory(
          formatted("{} is out of {} memory: asked for {}, and SHOAL_SIM has fail_allocation={}",
                    to_string(record.device), to_string(record.kind), byte_count(record.bytes),
                    machine_.allocations));
    }
    const Timeline::Lane& first = timeline_->enter(0);
    memory->track = first.track;
    memory->valid_after = order != nullptr ? Stamp::clock_of(*order) : first.clock;
    ledger_.add(memory);
    return std::make_unique<Lease>(machine_, std::move(memory), timeline_);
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
  Admitted enter(Index lane_index, const backend::Operation& operation) {
    const backend::Route* copy = operation.route();
    const auto* custom = std::get_if<backend::Custom>(&operation.what);
    const bool function =
        custom != nullptr && (!on_sim_ || custom->kind == backend::Custom::Kind::host_function);

    const std::lock_guard lock(ledger_.mutex);
    Timeline::Lane& lane = timeline_->enter(lane_index);
    const auto call = std::make_shared<Call>(
        Call{operation.name, operation.where, lane.track, lane.ticks + 1, {}});
    Admitted admitted{call, inspect(machine_, operation, call, lane.clock)};

    lane.clock.advance(lane.track, ++lane.ticks);
    if (function) {
      lane.track->note(&Track::functions, lane.ticks);
    }
    if (!on_sim_ || (custom != nullptr && !custom->declares)) {
      lane.track->note(&Track::opaque, lane.ticks);
    }
    if (function || (custom != nullptr && !custom->declares)) {
      lane.clock.publish(&Track::handed_over);
    }
    if (custom != nullptr) {
      admitted.code = function ? Admitted::Code::function : Admitted::Code::kernel;
    }
    if (custom != nullptr || lane.clock.follows(&Track::functions)) {
      call->clock = lane.clock;
    }
    if (on_sim_ && !function) {
      admitted.number = ++machine_.operations;
      admitted.streamed = copy == nullptr || !copy->staged;
    }
    return admitted;
  }

  Machine& machine_;
  Ledger& ledger_;
  std::set<const Timeline*>& all_;
  const bool on_sim_;
  const std::shared_ptr<Timeline> timeline_ = std::make_shared<Timeline>();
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
    Clock clock;
    for (const Timeline* timeline : timelines_) {
      if (timeline->queue->device == device) {
        timeline->add_all_lanes_to(clock);
      }
    }
    return std::make_shared<Stamp>(machine_.ledger, std::move(clock));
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
