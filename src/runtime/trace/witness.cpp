#include "runtime/trace/witness.hpp"

#include "runtime/trace/describe.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"

#include <atomic>

namespace shoal::runtime {
namespace {

constinit std::atomic<std::uint64_t> queues{0};

}  // namespace

Witness::Witness(DeviceState& device, Mode mode)
    : device_(device), mode_(mode), id_(++queues), first_monitor_(monitor()) {}

std::string Witness::name() const { return name_.empty() ? formatted("queue {}", id_) : name_; }

void Witness::set_name(std::string name) {
  name_ = std::move(name);
  if (monitor_) {
    monitor_->rename(this->name());
  }
}

backend::QueueMonitor* Witness::monitor() {
  if (backend::Monitor* installed = backend::Monitor::installed();
      installed != nullptr && !monitor_) {
    monitor_ = installed->follow(device_.id(), mode_, name());
  }
  return monitor_.get();
}

void Witness::submitting(Index lane, Command& command, bool monitored) {
  const platform::StandardFloatMode float_mode;  // sim asks whether scalars are 0
  backend::QueueMonitor* const follower = monitored ? monitor() : nullptr;
  std::visit(ops::Overloaded{[&](Launch& launch) {
                               if (follower != nullptr) {
                                 launch.permit = follower->admit(lane, launch.work->operation);
                               }
                               if (Audience::exists()) {
                                 OperationRecord record = describe(*launch.work, device_.backend());
                                 record.device = device_.id();
                                 record.queue = id_;
                                 record.queue_name = name();
                                 record.lane = lane;
                                 launch.observed =
                                     std::make_shared<ObservedOperation>(std::move(record));
                               }
                             },
                             [&](const Signal& signal) {
                               if (follower != nullptr) {
                                 signal.event->set_stamp(follower->record(lane));
                               }
                             },
                             [&](const Wait& wait) {
                               if (follower != nullptr) {
                                 follower->wait(lane, wait.event->stamp());
                               }
                             },
                             [](const Replay&) {}},
             command);
}

void Witness::allocated(Block& block, Index bytes, const EventState* fork_point,
                        SourceLocation where) const {
  const AllocationRecord record{device_.id(), block.pool->kind(), block.data, bytes, id_, where};
  if (first_monitor_ != nullptr) {
    block.lease =
        first_monitor_->allocated(record, fork_point != nullptr ? fork_point->stamp() : nullptr);
  }
  if (Audience::exists()) {
    block.observed = std::make_unique<ObservedAllocation>(record);
  }
}

void Witness::deallocating(const Block* block, const void* pointer, SourceLocation where) const {
  if (first_monitor_ == nullptr) {
    return;
  }
  if (block == nullptr) {
    first_monitor_->deallocating_unknown(pointer, where);
  } else if (block->lease) {
    first_monitor_->deallocating(*block->lease, where);
  }
}

}  // namespace shoal::runtime
