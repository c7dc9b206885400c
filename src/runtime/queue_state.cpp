#include "runtime/queue_state.hpp"

#include "runtime/own_queue.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <utility>

namespace shoal::runtime {

using backend::Overloaded;

QueueState::QueueState(DeviceState& device, Mode mode, const std::shared_ptr<Allocator>& allocator,
                       std::unique_ptr<backend::Stream> adopted)
    : device_(device),
      mode_(mode),
      generation_(process_generation()),
      pools_(allocator ? device.make_pools(allocator) : device.shared_pools()),
      witness_(device, mode),
      main_lane_(device.open_lane(this, std::move(adopted))),
      lanes_{main_lane_} {}

void QueueState::refuse_moved(const char* call) {
  throw InvalidArgument(formatted("{}: the queue was moved from", call));
}

// The old lanes' threads are gone and their locks may be held, so they are left as they are.
void QueueState::restart_after_fork() {
  const bool clean = std::ranges::all_of(lanes_, &Lane::forked_clean);
  abandon(std::exchange(lanes_mutex_, std::make_unique<std::mutex>()));
  abandon(std::move(fork_point_));
  for (std::shared_ptr<Lane>& lane : lanes_) {
    lane = device_.open_lane(this);
  }
  main_lane_ = lanes_.front();
  branch_lanes_.clear();
  shared_branch_lanes_.reset();
  witness_.synced();
  if (!clean) {
    main_lane_->set_failure(lost_in_fork());
  }
  if (cursor_.lanes > 0) {
    fork_point_ = signal(0);
  }
  generation_.store(process_generation());
}

void QueueState::refuse_in_plan(const char* call) const {
  if (draft_ != nullptr) {
    throw InvalidArgument(
        formatted("{}: not allowed while a plan is being made, since nothing runs then", call));
  }
}

void QueueState::begin_call() {
  lanes_[cursor_.current]->hold_back();
  call_counted_ = false;
}

void QueueState::push(Index lane, Command&& command) {
  if (Witness::needed()) [[unlikely]] {
    witness_.submitting(lane, command);
  }
  lanes_[lane]->push(std::move(command), !std::exchange(call_counted_, true));
}

void QueueState::submit(backend::Operation&& operation) {
  submit(std::make_shared<backend::Work>(std::move(operation)));
}

void QueueState::submit(std::shared_ptr<backend::Work> work) {
  backend::Work& unprepared = *work;
  unprepared.repeats = draft_ != nullptr;
  Command command{Launch{std::move(work)}};
  if (const Launch& launch = std::get<Launch>(command);
      launch.custom() == nullptr && !launch.is_host_work()) {
    device_.backend().prepare(unprepared);
  }
  if (draft_ != nullptr) {
    add_to_plan(std::get<Launch>(std::move(command)));
  } else {
    submit_command(std::move(command));
  }
}

void QueueState::submit_command(Command&& command) {
  begin_call();
  dispatch(std::move(command));
}

void QueueState::dispatch(Command&& command) {
  if (runs_inline()) {
    run_inline(command);
  } else {
    push(cursor_.current, std::move(command));
  }
}

void QueueState::run_inline(Command& command) {
  auto* launch = std::get_if<Launch>(&command);
  if (launch != nullptr && device_.host() == nullptr && !launch->is_host_work()) {
    push(0, std::move(command));
    sync();
    return;
  }
  if (lanes_[0]->exposed()) {  // the user's own work may be in the stream
    lanes_[0]->wait_for(lanes_[0]->position());
  }
  if (Witness::needed()) {
    witness_.submitting(0, command,
                        !serves_users_code() || launch == nullptr || launch->is_host_work());
  }
  try {
    std::visit(Overloaded{[&](const Launch& work) {
                            work.run_here(device_.host(), backend::Serial::instance());
                          },
                          [](const Signal& signal) { signal.event->issue({}); },
                          [](const Wait& wait) { wait.event->sync(); }, [](const Replay&) {}},
               command);
  } catch (...) {
    witness_.synced();
    throw;
  }
  witness_.synced();
}

std::shared_ptr<Failure> QueueState::drain() {
  std::shared_ptr<Failure> first;
  for (const Lanes* lanes : {&lanes_, &branch_lanes_}) {
    for (const auto& lane : *lanes) {
      if (auto failure = lane->drain(); !first) {
        first = std::move(failure);
      }
    }
  }
  witness_.synced();
  device_.collect();
  return first;
}

void QueueState::sync() {
  refuse_in_plan("sync");
  if (const auto failure = drain()) {
    fork_point_.reset();  // or lanes that are reached later would fail again
    failure->raise();
  }
  device_.check_alive("sync");
  witness_.raise_kept();
}

std::shared_ptr<EventState> QueueState::signal(Index lane) {
  auto event = std::make_shared<EventState>(this, lanes_[lane], backend::Timing::off);
  push(lane, Signal{event});
  return event;
}

std::shared_ptr<EventState> QueueState::record() {
  refuse_in_plan("record");
  auto event = std::make_shared<EventState>(this, lanes_[cursor_.current], backend::Timing::on);
  submit_command(Signal{event});
  return event;
}

void QueueState::wait(std::shared_ptr<EventState> event) {
  refuse_in_plan("wait");
  if (event) {
    submit_command(Wait{std::move(event)});
  }
}

detail::Site QueueState::native_site() {
  refuse_in_plan("native");
  detail::Site site{detail::Access::make<Device>(&device_)};
  if (const backend::HostDevice* host = device_.host()) {
    Lane& lane = *lanes_[cursor_.current];
    lane.wait_for(lane.position());
    site.queue = forbidden_inside();
    site.workers =
        &host->workers(runs_inline() ? backend::Serial::instance() : ComputePool::workers());
  } else {
    site.stream = lanes_[runs_inline() ? 0 : cursor_.current]->expose();
  }
  return site;
}

void QueueState::fork(Index lanes) {
  if (lanes < 1) {
    throw InvalidArgument(
        formatted("fork: the number of lanes is {}, but must be at least 1", lanes));
  }
  if (cursor().lanes > 0) {
    throw InvalidArgument("fork: the queue is forked already; join it first");
  }
  if (draft_ != nullptr) {
    draft_->fork(lanes);
    return;
  }
  begin_call();
  open_fork(lanes);
}

void QueueState::revolve() {
  if (cursor().lanes == 0) {
    return;
  }
  if (draft_ != nullptr) {
    draft_->revolve();
    return;
  }
  call_counted_ = true;
  next_lane();
}

void QueueState::join() {
  if (cursor().lanes == 0) {
    return;
  }
  if (draft_ != nullptr) {
    draft_->join();
    return;
  }
  call_counted_ = true;  // its fork was counted, so these cannot pile up
  close_fork();
}

void QueueState::open_fork(Index lanes) {
  if (!runs_inline() && lanes > 1) {
    fork_point_ = signal(0);
  }
  cursor_ = {lanes, 0};
  lanes_in_fork_ = 1;
  open_fork_.store(++forks_);
}

void QueueState::next_lane() {
  const Index next = (cursor_.current + 1) % cursor_.lanes;
  if (next == lanes_in_fork_) {
    if (next == std::ssize(lanes_)) {
      auto lane = device_.open_lane(this);
      const std::lock_guard lock(*lanes_mutex_);
      lanes_.push_back(std::move(lane));
    }
    if (fork_point_) {
      push(next, Wait{fork_point_});
    }
    ++lanes_in_fork_;
  }
  cursor_.current = next;
}

void QueueState::close_fork() {
  for (Index lane = 1; lane < lanes_in_fork_ && !runs_inline(); ++lane) {
    push(0, Wait{signal(lane)});
  }
  cursor_ = {};
  fork_point_.reset();
  open_fork_.store(0);
}

void QueueState::close() noexcept {
  if (InsideQueue::current() == this) {  // as when a host function calls exit()
    abandon(shared_from_this());
    return;
  }
  if (generation_.load() == process_generation()) {
    drain();
    try {
      witness_.raise_kept();
    } catch (...) {
      const Failure unseen(std::current_exception());
    }
    for (const Lanes* lanes : {&lanes_, &branch_lanes_}) {
      for (const auto& lane : *lanes) {
        device_.close_lane(*lane);
      }
    }
    fork_point_.reset();
  } else {
    abandon(shared_from_this());
  }
  workspaces_.clear();
  if (pools_ != device_.shared_pools()) {
    for (const auto& pool : pools_) {
      pool->set_caching(false);
    }
  }
}

}  // namespace shoal::runtime
