#include "queues/pending.hpp"

#include "gil.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>

namespace shoal::python {
namespace {

std::uint64_t calls_made = 0;
std::uint64_t calls_given_up = 0;

auto& passed_failures() {
  static auto* const failures =
      new std::map<std::string, std::weak_ptr<PassedFailure>, std::less<>>;
  return *failures;
}

std::optional<std::string> failure_of(const Event& done) {
  try {
    done.sync();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }
}

// With all the calls that they follow, the oldest first.
std::vector<std::shared_ptr<const Pending>> with_forerunners(Calls calls) {
  std::map<std::uint64_t, std::shared_ptr<const Pending>> found;
  while (!calls.empty()) {
    const auto call = calls.back().lock();
    calls.pop_back();
    if (call && found.emplace(call->number, call).second) {
      calls.insert(calls.end(), call->after.begin(), call->after.end());
    }
  }
  std::vector<std::shared_ptr<const Pending>> ordered;
  ordered.reserve(found.size());
  for (auto& [number, call] : found) {
    ordered.push_back(std::move(call));
  }
  return ordered;
}

}  // namespace

std::shared_ptr<PassedFailure> PassedFailure::of(const std::string& message) {
  std::weak_ptr<PassedFailure>& known = passed_failures()[message];
  auto failure = known.expired() ? std::make_shared<PassedFailure>(message) : known.lock();
  known = failure;
  return failure;
}

void PassedFailure::note_raised(std::string_view message) {
  if (const auto known = passed_failures().find(message); known != passed_failures().end()) {
    known->second.lock()->note_raised();
  }
}

PassedFailure::~PassedFailure() {
  passed_failures().erase(message_);
  if (!raised_) {
    std::fprintf(stderr, "shoal: queued work failed, and no sync() saw it: %s\n", message_.c_str());
  }
}

std::uint64_t next_call_number() { return ++calls_made; }

void await(const Calls& calls) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL back may mean waiting for another thread, so short calls share one look.
  constexpr std::chrono::milliseconds between_looks{5};
  const auto ordered = with_forerunners(calls);
  for (std::size_t next = 0; next < ordered.size();) {
    std::optional<std::string> failure;
    {
      const Unlocked unlocked;
      const auto until = Clock::now() + between_looks;
      do {
        failure = failure_of(ordered[next++]->done);
      } while (!failure && next < ordered.size() && Clock::now() < until);
    }
    if (failure) {
      ordered[next - 1]->failure = PassedFailure::of(*failure);
    }
    check_signals();
  }
}

bool has_run(const Pending& call) {
  if (const auto failure = failure_of(call.done)) {
    call.failure = PassedFailure::of(*failure);
  }
  return !call.failure;
}

void check_signals() {
  if (PyErr_CheckSignals() != 0) {
    give_up_waiting();
    throw nb::python_error();
  }
}

void give_up_waiting() { calls_given_up = calls_made; }

bool are_given_up(const Calls& calls) {
  std::uint64_t newest = 0;
  for (const auto& each : calls) {
    const auto call = each.lock();
    newest = std::max(newest, call ? call->number : 0);
  }
  return newest > 0 && newest <= calls_given_up;
}

}  // namespace shoal::python
