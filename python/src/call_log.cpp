#include "call_log.hpp"

#include "gil.hpp"

#include <algorithm>
#include <cstdio>

namespace shoal::python {
namespace {

// Unlike the system's, it is never used again for another thread.
std::uint64_t thread_number() {
  static std::uint64_t threads = 0;
  thread_local const std::uint64_t number = ++threads;
  return number;
}

bool has_run(const Event& done) {
  try {
    done.sync();
    return true;
  } catch (const Error&) {
    return false;  // the queue itself will say why
  }
}

}  // namespace

CallLog::~CallLog() {
  retire(count());
  for (const Finding& finding : findings_) {
    try {
      if (!finding.raised && !finding.cleared) {
        std::rethrow_exception(finding.error);
      }
    } catch (const std::exception& error) {
      std::fprintf(stderr, "shoal: a queue ended with an error that no sync() raised: %s\n",
                   error.what());
    }
  }
}

std::shared_ptr<const Pending> CallLog::keep(Pending call) {
  call.thread = thread_number();
  return pending_.emplace_back(std::make_shared<Pending>(std::move(call)));
}

void CallLog::await_last() const {
  if (!pending_.empty()) {
    const Event last = pending_.back()->done;
    const Unlocked unlocked;
    has_run(last);
  }
}

void CallLog::retire(std::uint64_t calls) {
  while (retired_ < calls) {
    retire_first();
  }
}

void CallLog::retire_finished() {
  while (!pending_.empty() && pending_.front()->done.ready()) {
    retire_first();
  }
}

// The arrays go last, since their destructors may run any Python code.
void CallLog::retire_first() {
  const std::shared_ptr<Pending> call = std::move(pending_.front());
  pending_.pop_front();
  ++retired_;
  const auto stands_for_it = [&](const Finding& finding) {
    return finding.thread == call->thread && !finding.cleared;
  };
  if (!call->check || std::ranges::any_of(findings_, stands_for_it) || !has_run(call->done)) {
    return;
  }
  try {
    call->check();
  } catch (const std::exception&) {
    std::erase_if(findings_, [&](const Finding& old) { return old.thread == call->thread; });
    findings_.push_back({std::current_exception(), retired_, call->thread});
  }
}

// This thread's own comes before another's.
std::exception_ptr CallLog::first_finding(std::uint64_t calls) {
  for (const bool own : {true, false}) {
    for (Finding& finding : findings_) {
      if (finding.call <= calls && (own ? finding.thread == thread_number() : !finding.cleared)) {
        finding.raised = true;
        return finding.error;
      }
    }
  }
  return nullptr;
}

void CallLog::raise_finding(std::uint64_t calls) {
  if (const std::exception_ptr error = first_finding(calls)) {
    std::rethrow_exception(error);
  }
}

std::exception_ptr CallLog::clear_findings() {
  std::exception_ptr error = first_finding(retired_);
  std::erase_if(findings_, [](const Finding& each) { return each.thread == thread_number(); });
  for (Finding& finding : findings_) {
    finding.cleared = true;
  }
  return error;
}

std::vector<Event> conflicts(const Storage& storage, bool writes, std::uint64_t queue,
                             std::optional<StreamId> stream) {
  std::vector<Event> events;
  for (const Storage::Use& use : storage.uses) {
    const auto call = use.call.lock();
    if (call && (writes || use.writes) && call->queue != queue &&
        (!stream || call->stream != stream)) {
      events.push_back(call->done);
    }
  }
  return events;
}

void await_calls_on(const Storage& storage, bool writes, std::optional<StreamId> stream) {
  if (const std::vector<Event> events = conflicts(storage, writes, 0, stream); !events.empty()) {
    const Unlocked unlocked;
    for (const Event& event : events) {
      event.sync();
    }
  }
  if (const std::shared_ptr<CallLog> log = storage.written_in.lock()) {
    log->retire_finished();
    log->raise_finding(storage.written_by);
  }
}

}  // namespace shoal::python
