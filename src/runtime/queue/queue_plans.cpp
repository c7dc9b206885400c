// A queue's side of plans: how calls go into one, and how one is run.

#include "runtime/queue/queue_state.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <utility>

namespace shoal::runtime {

std::vector<Program>& QueueState::Draft::branches() {
  return std::get<Program::Fork>(plan.program->steps[fork_step]).branches;
}

void QueueState::Draft::add(Program::Step step) {
  (cursor.current == 0 ? *plan.program : branches()[cursor.current - 1])
      .steps.push_back(std::move(step));
}

void QueueState::Draft::fork(Index lanes) {
  fork_step = plan.program->steps.size();
  add(Program::Fork{});
  plan.forks = true;
  cursor = {lanes, 0};
}

void QueueState::Draft::revolve() {
  const Index next = (cursor.current + 1) % cursor.lanes;
  if (next > std::ssize(branches())) {
    branches().emplace_back();
    plan.branches = std::max(plan.branches, branches().size());
  }
  cursor.current = next;
}

void QueueState::Draft::join() {
  plan.program->steps.emplace_back(Program::Join{});
  cursor = {};
}

void QueueState::Draft::run(const std::shared_ptr<const PlanState>& inner) {
  if (inner->depth == most_plan_depth) {
    throw InvalidArgument(formatted(
        "run: plans may be nested {0} deep, and this one is {0} deep already; run the parts from "
        "one plan, one after another",
        most_plan_depth));
  }
  plan.inner.push_back(inner);
  plan.memory.include(inner->memory);
  for (const auto& alarm : inner->alarms) {
    if (std::ranges::find(plan.alarms, alarm) == plan.alarms.end()) {
      plan.alarms.push_back(alarm);
    }
  }
  add(inner->program);
  plan.program->needs_helper |= inner->program->needs_helper;
  plan.depth = std::max(plan.depth, inner->depth + 1);
  plan.forks |= inner->forks;
  plan.branches = std::max(plan.branches, inner->branches);
}

// Returns the workspace's memory, which is released behind the work. In a plan, the calls of a lane
// share one.
BlockRef QueueState::lend(void*& workspace, Index bytes, SourceLocation where) {
  std::pair<void*, Index> own;
  auto& [data, size] = draft_ != nullptr ? draft_->lent_workspaces[draft_->cursor.current] : own;
  BlockRef memory;
  if (bytes > size) {
    memory = allocate(std::max(bytes, 2 * size), MemoryKind::device, where);
    data = memory->data;
    size = std::max(bytes, 2 * size);
  }
  workspace = data;
  return memory;
}

BlockRef QueueState::equip(ops::Decomposition& decomposition, SourceLocation where) {
  return lend(decomposition.workspace, device_.backend().workspace_for(decomposition), where);
}

// Only `fuse` has no `info`, and that makes a plan.
BlockRef QueueState::equip(ops::Fused& fused, SourceLocation where) {
  const Index bytes = device_.backend().workspace_for(fused);
  BlockRef memory = lend(fused.workspace, bytes, where);
  if (!fused.has_info && fused.can_fail()) {
    BlockRef pinned =
        bytes > 0 ? allocate_unordered(sizeof(std::uint64_t), MemoryKind::pinned, where) : nullptr;
    fused.first_failure =
        draft_->plan.alarms.emplace_back(std::make_shared<Alarm>(where, std::move(pinned)))->word();
  }
  return memory;
}

// The error of the first plan that has a failed item. It forgets the others.
std::exception_ptr QueueState::take_alarm() noexcept {
  const bool readable = !device_.backend().has_shut_down();
  std::exception_ptr first;
  for (const auto& alarm : armed_) {
    alarm->armed = false;
    if (auto error = readable ? alarm->take() : nullptr; !first) {
      first = std::move(error);
    }
  }
  armed_.clear();
  return first;
}

void QueueState::raise_alarm() {
  if (const auto error = take_alarm()) {
    std::rethrow_exception(error);
  }
}

void QueueState::add_to_plan(Launch launch) {
  PlanState& plan = draft_->plan;
  plan.memory.use(launch.work->operation);
  plan.program->needs_helper |=
      launch.custom() != nullptr && (device_.host() != nullptr || launch.is_host_work());
  plan.memory.keep_call();
  draft_->add(std::move(launch));
}

std::shared_ptr<const PlanState> QueueState::make_plan(detail::FunctionRef<> calls) {
  begin_plan();
  try {
    calls();
  } catch (...) {
    abandon_plan();
    throw;
  }
  return end_plan();
}

void QueueState::begin_plan() {
  auto draft = std::make_unique<Draft>();
  draft->plan.queue = shared_from_this();
  draft->base_lane = current_lane();
  draft->outer = std::move(draft_);
  draft_ = std::move(draft);
}

std::shared_ptr<const PlanState> QueueState::end_plan() {
  const auto draft = take_draft();
  if (draft->cursor.lanes > 0) {
    throw InvalidArgument("plan: it forks the queue and does not join it");
  }
  const platform::StandardFloatMode float_mode;
  chain_launches(*draft->plan.program, device_.backend());
  return std::make_shared<PlanState>(std::move(draft->plan));
}

void QueueState::run(const std::shared_ptr<const PlanState>& plan) {
  if (plan->queue.get() != this) {
    throw InvalidArgument("run: a plan runs only on the queue that made it");
  }
  if (plan->forks && cursor().lanes > 0) {
    throw InvalidArgument("run: the plan forks the queue, which is forked already; join it first");
  }
  plan->memory.check_alive();
  if (draft_ != nullptr) {
    draft_->run(plan);
    return;
  }
  for (const auto& alarm : plan->alarms) {
    if (!alarm->armed) {
      armed_.push_back(alarm);
      alarm->armed = true;
    }
  }
  if (runs_inline() || Witness::needed()) {
    begin_call("run");
    try {
      unroll(*plan->program);
    } catch (...) {
      if (plan->forks && cursor_.lanes > 0) {
        close_plans_fork();
      }
      throw;
    }
    if (runs_inline()) {
      raise_alarm();
    }
  } else {
    submit_command(
        "run", Replay{plan->program, plan->branches > 0 ? branch_lanes(plan->branches) : nullptr,
                      nullptr});
  }
}

// A run that is queued keeps the list as it was, so a longer one takes its place.
std::shared_ptr<const Lanes> QueueState::branch_lanes(std::size_t count) {
  branch_lanes_.reserve(count);
  while (branch_lanes_.size() < count) {
    branch_lanes_.push_back(device_.open_lane(this));
  }
  if (!shared_branch_lanes_ || shared_branch_lanes_->size() < count) {
    shared_branch_lanes_ = std::make_shared<const Lanes>(branch_lanes_);
  }
  return shared_branch_lanes_;
}

// Makes the calls one by one, as the user would have.
void QueueState::unroll(const Program& program) {
  ProgramWalk walk;
  const Program::Fork* open = nullptr;
  for (walk.enter(program); const Program::Step* step = walk.current(); walk.advance()) {
    std::visit(ops::Overloaded{[&](const Launch& launch) { dispatch(launch); },
                               [&](const Program::Fork& fork) {
                                 open_fork(std::ssize(fork.branches) + 1);
                                 open = &fork;
                               },
                               [&](Program::Join) {
                                 for (const Program& branch : open->branches) {
                                   next_lane();
                                   unroll(branch);
                                 }
                                 close_fork();
                               },
                               [&](const Program::Chain& chain) {
                                 if (!Witness::needed()) {
                                   dispatch(chain.whole);
                                   walk.advance(chain.steps);
                                 }
                               },
                               [](const Program::Nested&) {}},
               *step);
    lanes_[cursor_.current]->hold_back_commands();
  }
}

}  // namespace shoal::runtime
