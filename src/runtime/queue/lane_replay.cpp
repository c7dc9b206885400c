// How a lane goes through a run of a plan, which is one command however long the plan is.

#include "runtime/queue/lane.hpp"

#include <utility>

namespace shoal::runtime {

bool Lane::execute(Replay& replay, Role role) {
  if (const std::uint64_t position = issued_.load() + 1; replaying_ != position) {
    replaying_ = position;
    walk_.enter(*replay.program);
  }
  while (const Program::Step* step = walk_.current()) {
    try {
      if (!execute_step(*step, replay, role)) {
        return false;
      }
    } catch (...) {
      keep_failure();
    }
    const auto* chain = std::get_if<Program::Chain>(step);
    walk_.advance(chain != nullptr ? chain->steps + 1 : 1);
    stall_.store(Stall::none, std::memory_order_relaxed);
    steps_.store(steps_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    if (role == Role::pool && walk_.current() != nullptr && ComputePool::instance().has_backlog()) {
      ComputePool::instance().post(*this);
      return false;
    }
  }
  if (replay.done) {
    Signal signal{replay.done};
    return execute(signal, role);
  }
  // This may be the program's last owner, and the destructors of closures are the user's code.
  if (replay.program->needs_helper && role != Role::helper) {
    pass_to_helper();
    return false;
  }
  return true;
}

bool Lane::execute_step(const Program::Step& step, const Replay& replay, Role role) {
  const auto launch = [&](const Launch& planned) {
    if (!stream_ || planned.is_host_work()) {
      return execute_on_host(planned, role);
    }
    Launch copy = planned;
    return execute(copy, role);
  };
  return std::visit(
      ops::Overloaded{launch, [&](const Program::Chain& chain) { return launch(chain.whole); },
                      [&](const Program::Fork& fork) {
                        start_branches(fork, replay, role);
                        return true;
                      },
                      [&](Program::Join) { return join_branches(role); },
                      [](const Program::Nested&) { return true; }},
      step);
}

// Nobody else pushes onto the branches' lanes. A branch borrows its program, since this lane does
// not get past the join before the branch is through.
void Lane::start_branches(const Program::Fork& fork, const Replay& replay, Role role) {
  if (fork.branches.empty() || failure_) {
    return;
  }
  branches_.reserve(fork.branches.size());
  Signal start{std::make_shared<EventState>(owner(), weak_from_this(), backend::Timing::off)};
  execute(start, role);
  for (std::size_t i = 0; i < fork.branches.size(); ++i) {
    const std::shared_ptr<Lane>& lane = (*replay.lanes)[i];
    auto done = std::make_shared<EventState>(owner(), lane, backend::Timing::off);
    lane->push(Wait{start.event}, false);
    lane->push(Replay{{std::shared_ptr<void>(), &fork.branches[i]}, nullptr, done}, false);
    branches_.push_back({std::move(done)});
  }
}

bool Lane::join_branches(Role role) {
  for (; joined_ < branches_.size(); ++joined_) {
    try {
      if (!execute(branches_[joined_], role)) {
        return false;
      }
    } catch (...) {
      keep_failure();
    }
  }
  branches_.clear();
  joined_ = 0;
  return true;
}

}  // namespace shoal::runtime
