#include "queues/findings.hpp"

#include "arrays/dtype.hpp"

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

namespace shoal::python {
namespace {

std::set<Findings*>& lists_with_findings() {
  static auto* const lists = new std::set<Findings*>;
  return *lists;
}

void end_caller(void* held) noexcept {
  const std::unique_ptr<std::shared_ptr<Caller>> caller(
      static_cast<std::shared_ptr<Caller>*>(held));
  (*caller)->has_ended = true;
  if (caller->use_count() > 1) {
    std::ranges::for_each(lists_with_findings(), &Findings::prune);
  }
}

}  // namespace

// Python clears a thread's dictionary under the GIL, and before a join() of that thread returns.
std::shared_ptr<const Caller> this_caller() {
  static PyObject* const key = PyUnicode_InternFromString("shoal.caller");
  const nb::handle locals = PyThreadState_GetDict();
  if (!locals.is_valid()) {
    throw std::bad_alloc();
  }
  if (PyObject* const held = PyDict_GetItem(locals.ptr(), key)) {
    return *static_cast<std::shared_ptr<Caller>*>(nb::borrow<nb::capsule>(held).data());
  }
  auto caller = std::make_shared<Caller>();
  locals[nb::handle(key)] = nb::capsule(new std::shared_ptr<Caller>(caller), end_caller);
  return caller;
}

Findings::~Findings() {
  lists_with_findings().erase(this);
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

bool Findings::has_open(const Caller& caller) const {
  return std::ranges::any_of(findings_, [&](const Finding& finding) {
    return finding.caller.get() == &caller && !finding.cleared;
  });
}

void Findings::add(std::exception_ptr error, std::uint64_t call,
                   std::shared_ptr<const Caller> caller) {
  std::erase_if(findings_, [&](const Finding& old) { return old.caller == caller; });
  findings_.push_back({std::move(error), call, std::move(caller)});
  lists_with_findings().insert(this);
  prune();
}

// This thread's own comes before another's.
std::exception_ptr Findings::first(std::uint64_t calls) {
  const auto caller = findings_.empty() ? nullptr : this_caller();
  for (const bool own : {true, false}) {
    for (Finding& finding : findings_) {
      if (finding.call <= calls && (own ? finding.caller == caller : !finding.cleared)) {
        finding.raised = true;
        return finding.error;
      }
    }
  }
  return nullptr;
}

void Findings::raise(std::uint64_t calls) {
  if (const std::exception_ptr error = first(calls)) {
    std::rethrow_exception(error);
  }
}

std::exception_ptr Findings::clear() {
  if (findings_.empty()) {
    return nullptr;
  }
  std::exception_ptr error = first(UINT64_MAX);
  const auto caller = this_caller();
  std::erase_if(findings_, [&](const Finding& finding) { return finding.caller == caller; });
  for (Finding& finding : findings_) {
    finding.cleared = true;
  }
  prune();
  return error;
}

// Other threads are told only of the first that is open, and the destructor needs only one that was
// never raised.
void Findings::prune() {
  const auto is_open = [](const Finding& finding) { return !finding.cleared; };
  const auto is_unseen = [](const Finding& finding) { return !finding.cleared && !finding.raised; };
  const auto first_call = [&](const auto& test) {
    const auto found = std::ranges::find_if(findings_, test);
    return found != findings_.end() ? found->call : 0;
  };
  const std::uint64_t open = first_call(is_open);
  const std::uint64_t unseen = first_call(is_unseen);
  std::erase_if(findings_, [&](const Finding& finding) {
    return finding.caller->has_ended && finding.call != open && finding.call != unseen;
  });
}

}  // namespace shoal::python
