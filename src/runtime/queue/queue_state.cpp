#include "runtime/queue/queue_state.hpp"

#include "runtime/devices/registry.hpp"
#include "runtime/queue/own_queue.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace shoal::runtime {

using ops::Overloaded;

namespace {

std::array<std::shared_ptr<Backlog>, memory_kinds.size()> make_backlogs() {
  std::array<std::shared_ptr<Backlog>, memory_kinds.size()> backlogs;
  std::ranges::generate(backlogs, [] { return std::make_shared<Backlog>(); });
  return backlogs;
}

}  // namespace

QueueState::QueueState(DeviceState& device, Mode mode, const std::shared_ptr<Allocator>& allocator,
                       std::unique_ptr<backend::Stream> adopted)
    : device_(device),
      mode_(mode),
      generation_(process_generation()),
      pools_(allocator ? device.make_pools(allocator) : device.shared_pools()),
      backlogs_(make_backlogs()),
      witness_(device, mode),
      lanes_(1),
      exposed_lanes_(adopted ? 1 : 0) {
  // The device keeps a lane until it is closed, so nothing may fail after this.
  lanes_.front() = main_lane_ = device.open_lane(this, std::move(adopted));
  std::ranges::fill(exposed_lanes_, main_lane_);
}

void QueueState::refuse_moved(const char* call) {
  throw InvalidArgument(formatted("{}: the queue was moved from", call));
}

// The old lanes' threads are gone and their locks may be held, so they are left as they are.
void QueueState::restart_after_fork() {
  auto lost = std::ranges::all_of(lanes_, &Lane::forked_clean) ? nullptr : lost_in_fork();
  auto mutex = std::make_unique<std::mutex>();
  std::vector<std::shared_ptr<Lane>> fresh;
  std::shared_ptr<ForkLog> log;
  try {
    fresh.reserve(lanes_.size());
    while (fresh.size() < lanes_.size()) {
      fresh.push_back(device_.open_lane(this));
    }
    if (fork_log_) {
      log = std::make_shared<ForkLog>(fresh[cursor_.current]);
    }
  } catch (...) {  // the next call starts again
    for (const auto& lane : fresh) {
      device_.close_lane(*lane);
    }
    throw;
  }
  abandon(std::exchange(fork_mutex_, std::move(mutex)));
  abandon(std::move(fork_point_));
  abandon(std::exchange(fork_log_, std::move(log)));
  abandon(std::move(spare_log_));
  lanes_ = std::move(fresh);
  main_lane_ = lanes_.front();
  exposed_lanes_.clear();
  undrained_.clear();
  branch_lanes_.clear();
  shared_branch_lanes_.reset();
  witness_.synced();
  main_lane_->set_failure(std::move(lost));
  generation_.store(process_generation());
  if (cursor_.lanes > 0) {
    fork_point_ = signal(0);
  }
}

void QueueState::refuse_in_plan(const char* call) const {
  if (draft_ != nullptr) {
    throw InvalidArgument(
        formatted("{}: not allowed while a plan is being made, since nothing runs then", call));
  }
}

void QueueState::begin_call(const char* call) {
  lanes_[cursor_.current]->admit(call);
  lanes_[cursor_.current]->hold_back();
  call_counted_ = false;
}

void QueueState::push(Index lane, Command&& command) {
  if (lane != 0 && lanes_[lane]->drained()) {
    undrained_.push_back(lane);
  }
  if (Witness::needed()) [[unlikely]] {
    witness_.submitting(lane, command);
  }
  lanes_[lane]->push(std::move(command), !std::exchange(call_counted_, true));
}

void QueueState::submit(ops::Operation&& operation) {
  submit(std::make_shared<backend::Work>(std::move(operation)));
}

void QueueState::submit(std::shared_ptr<backend::Work> work) {
  backend::Work& unprepared = *work;
  unprepared.repeats = draft_ != nullptr;
  BlockRef workspace;
  if (auto* const fused = std::get_if<ops::Fused>(&unprepared.operation.what)) {
    workspace = equip(*fused, unprepared.operation.where);
  } else if (auto* const other = std::get_if<ops::Decomposition>(&unprepared.operation.what)) {
    workspace = equip(*other, unprepared.operation.where);
  }
  Command command{Launch{std::move(work)}};
  if (const Launch& launch = std::get<Launch>(command);
      launch.custom() == nullptr && !launch.is_host_work()) {
    device_.backend().prepare(unprepared);
    if (unprepared.on_host) {
      Registry::instance().cpu().prepare(unprepared);
    }
  }
  if (draft_ != nullptr) {
    add_to_plan(std::get<Launch>(std::move(command)));
  } else {
    submit_command(unprepared.operation.name, std::move(command));
  }
}

void QueueState::submit_command(const char* call, Command&& command) {
  begin_call(call);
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
    await_work();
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
    std::visit(
        Overloaded{[&](const Launch& work) { work.run_here(device_.host(), inline_workers()); },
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
  std::shared_ptr<Failure> first = main_lane_->drain();
  const auto drain_lane = [&](Lane& lane) {
    if (auto failure = lane.drain(); !first) {
      first = std::move(failure);
    }
  };
  std::ranges::sort(undrained_);
  for (const Index lane : undrained_) {
    drain_lane(*lanes_[lane]);
  }
  undrained_.clear();
  for (const auto& lane : exposed_lanes_) {
    if (lane != main_lane_) {
      drain_lane(*lane);
    }
  }
  // A fork in a plan takes its lanes from the first on.
  for (auto lane = branch_lanes_.begin(); lane != branch_lanes_.end() && !(*lane)->drained();
       ++lane) {
    drain_lane(**lane);
  }
  main_lane_->note_sync();
  witness_.synced();
  poison_released();
  for (std::size_t kind = 0; kind < pools_.size(); ++kind) {
    pools_[kind]->collect(backlogs_[kind].get());
  }
  device_.collect();
  return first;
}

// A failed item is not left for a later sync, whose runs may all be sound.
void QueueState::sync() {
  refuse_in_plan("sync");
  try {
    await_work();
  } catch (...) {
    if (const auto error = main_lane_->drained() ? take_alarm() : nullptr) {
      const Failure unseen(error);
    }
    throw;
  }
  if (!armed_.empty()) {
    raise_alarm();
  }
}

void QueueState::await_work() {
  for (const auto& lane : exposed_lanes_) {
    lane->admit("sync");
  }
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
  submit_command("record", Signal{event});
  return event;
}

void QueueState::wait(std::shared_ptr<EventState> event) {
  refuse_in_plan("wait");
  if (event) {
    submit_command("wait", Wait{std::move(event)});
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
    const std::shared_ptr<Lane>& lane = lanes_[runs_inline() ? 0 : cursor_.current];
    if (!lane->exposed()) {
      const std::lock_guard lock(*fork_mutex_);
      exposed_lanes_.push_back(lane);
    }
    site.stream = lane->expose();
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
  begin_call("fork");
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
    auto log = spare_log_ ? std::move(spare_log_) : std::make_shared<ForkLog>(main_lane_);
    fork_point_ = signal(0);
    const std::lock_guard lock(*fork_mutex_);
    fork_log_ = std::move(log);
  }
  cursor_ = {lanes, 0};
  lanes_in_fork_ = 1;
  open_fork_.store(++forks_);
}

void QueueState::next_lane() {
  const Index next = (cursor_.current + 1) % cursor_.lanes;
  if (next == lanes_in_fork_) {
    if (next == std::ssize(lanes_)) {
      lanes_.reserve(std::bit_ceil(lanes_.size() + 1));  // so that the lane cannot get lost
      lanes_.push_back(device_.open_lane(this));
    }
    if (fork_point_) {
      push(next, Wait{fork_point_});
    }
    ++lanes_in_fork_;
  }
  if (fork_log_) {
    fork_log_->turn(cursor_.current, lanes_[next]);
  }
  cursor_.current = next;
}

void QueueState::close_fork() {
  for (Index lane = 1; lane < lanes_in_fork_ && !runs_inline(); ++lane) {
    push(0, Wait{signal(lane)});
  }
  cursor_ = {};
  owes_join_ = false;
  fork_point_.reset();
  open_fork_.store(0);
  if (fork_log_) {
    const std::lock_guard lock(*fork_mutex_);
    if (auto log = std::move(fork_log_); log->restart(main_lane_)) {
      spare_log_ = std::move(log);
    }
  }
}

// The user does not know of this fork, so if it cannot be joined now, the next call joins it.
void QueueState::close_plans_fork() noexcept {
  try {
    close_fork();
  } catch (...) {
    owes_join_ = true;
  }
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
      raise_alarm();
    } catch (...) {
      const Failure unseen(std::current_exception());
    }
    armed_.clear();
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
