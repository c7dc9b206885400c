#include "queues/call_log.hpp"

#include "arrays/dropped_memory.hpp"

#include <algorithm>
#include <set>

namespace shoal::python {
namespace {

// The library holds a producer back at 512 commands, in a wait that Ctrl-C cannot end. So this log
// does it a little sooner.
constexpr std::uint64_t most_commands = 480;
constexpr std::uint64_t commands_after_hold = 256;

constexpr std::uint64_t most_dropped_bytes = std::uint64_t{128} << 20U;
// A census reads every pending call, so it is taken only after calls on this much new memory.
constexpr std::uint64_t bytes_between_censuses = most_dropped_bytes / 4;

std::set<const CallLog*>& all_logs() {
  static auto* const logs = new std::set<const CallLog*>;
  return *logs;
}

}  // namespace

CallLog::CallLog() { all_logs().insert(this); }

CallLog::~CallLog() {
  all_logs().erase(this);
  retire(count());
  if (process_ != getpid()) {
    forget_failure();  // work that a fork left behind is the parent's affair
  }
}

std::shared_ptr<const Pending> CallLog::keep(Pending call, std::size_t commands) {
  call.caller = this_caller();
  call.number = next_call_number();
  call.after.insert(call.after.end(), latest_.begin(), latest_.end());
  auto kept = std::make_shared<const Pending>(std::move(call));
  pending_.push_back({kept, commands_});
  latest_.assign(1, kept);
  commands_ += commands;
  add_bytes(*kept);
  return kept;
}

// A loop over the parts of a large array must not count it again at each call.
void CallLog::add_bytes(const Pending& call) {
  constexpr Index large = Index{1} << 20U;
  std::vector<const void*> seen;
  for (const auto& storage : call.memory) {
    const auto [memory, bytes] = memory_kept_by(*storage);
    if (bytes < large) {
      bytes_since_census_ += bytes;
    } else if (std::ranges::count(seen, memory) == 0) {
      seen.push_back(memory);
      bytes_since_census_ += std::ranges::count(large_in_last_call_, memory) == 0 ? bytes : 0;
    }
  }
  large_in_last_call_ = std::move(seen);
}

// A queue's later call stands for its earlier ones, so the list has one entry for each queue.
void CallLog::note_event(const Calls& calls) {
  ++commands_;
  std::erase_if(latest_, [](const auto& call) { return call.expired(); });
  for (const auto& each : calls) {
    const auto call = each.lock();
    if (!call) {
      continue;
    }
    const auto same_queue = std::ranges::find(
        latest_, call->queue, [](const auto& other) { return other.lock()->queue; });
    if (same_queue == latest_.end()) {
      latest_.push_back(call);
    } else if (same_queue->lock()->number < call->number) {
      *same_queue = call;
    }
  }
}

std::size_t CallLog::excess_by_commands() const {
  const auto backlog = [&](const Entry& from) { return commands_ - from.commands_before; };
  if (pending_.empty() || backlog(pending_.front()) < most_commands) {
    return 0;
  }
  return std::ranges::count_if(
      pending_, [&](const Entry& entry) { return backlog(entry) > commands_after_hold; });
}

// The newest call is never waited for, so that the device has work while the next is prepared.
std::size_t CallLog::excess_by_memory() {
  if (pending_.size() < 2 || bytes_since_census_ < bytes_between_censuses) {
    return 0;
  }
  bytes_since_census_ = 0;
  std::vector<std::shared_ptr<const Pending>> everyone;
  const auto add = [&](const CallLog& log) {
    std::ranges::transform(log.pending_, std::back_inserter(everyone), &Entry::call);
  };
  add(*this);
  const std::size_t own = everyone.size();
  for (const CallLog* const log : all_logs()) {
    if (log != this) {
      add(*log);
    }
  }
  return std::min(calls_beyond(most_dropped_bytes, std::span(everyone).first(own), everyone),
                  own - 1);
}

void CallLog::hold_back() {
  std::uint64_t calls = retired_;
  const std::size_t by_commands = excess_by_commands();
  calls += std::max(by_commands, excess_by_memory());
  if (calls > retired_) {
    await({pending_[calls - retired_ - 1].call});
    retire(calls);
  }
}

void CallLog::retire(std::uint64_t calls) {
  while (retired_ < calls) {
    retire_first();
  }
}

void CallLog::retire_finished() {
  while (!pending_.empty() && pending_.front().call->done.ready()) {
    retire_first();
  }
}

// The arrays go last, since their destructors may run any Python code.
void CallLog::retire_first() {
  const std::shared_ptr<const Pending> call = std::move(pending_.front().call);
  pending_.pop_front();
  ++retired_;
  if (call->check && !findings_.has_open(*call->caller) && has_run(*call)) {
    try {
      detail::in_standard_float_mode(call->check);
    } catch (const std::exception&) {
      findings_.add(std::current_exception(), retired_, call->caller);
    }
  }
  if (call->failure && !failure_) {
    failure_ = call->failure;
  }
}

void CallLog::forget_failure() {
  if (const auto failure = std::exchange(failure_, nullptr)) {
    failure->note_raised();
  }
}

std::vector<std::shared_ptr<const Pending>> conflicts(const Storage& storage, bool writes,
                                                      std::uint64_t queue,
                                                      std::optional<StreamId> stream) {
  std::vector<std::shared_ptr<const Pending>> calls;
  for (const Storage::Use& use : storage.uses) {
    auto call = use.call.lock();
    if (call && (writes || use.writes) && call->queue != queue &&
        (!stream || call->stream != stream)) {
      calls.push_back(std::move(call));
    }
  }
  return calls;
}

void await_calls_on(const Storage& storage, bool writes, std::optional<StreamId> stream) {
  if (const auto calls = conflicts(storage, writes, 0, stream); !calls.empty()) {
    await({calls.begin(), calls.end()});
    for (const auto& call : calls) {
      call->done.sync();  // it is over, but may have failed
    }
  }
  if (const std::shared_ptr<CallLog> log = storage.written_in.lock()) {
    log->retire_finished();
    log->findings().raise(storage.written_by);
  }
}

}  // namespace shoal::python
