// The two reports that have nobody to be thrown to.

#include "sim/watch.hpp"

#include "sim/report.hpp"
#include "support/platform.hpp"

#include <atomic>
#include <cstdio>
#include <mutex>

namespace shoal::sim {
namespace {

constinit std::atomic<Machine*> watched{nullptr};

void print(const std::string& report) {
  std::fputs(("shoal: " + report + "\n").c_str(), stderr);
  std::fflush(stderr);
}

// It takes locks and allocates, as a signal handler usually must not. But this fault is the
// thread's own doing, and neither sim nor malloc touches these pages while it holds a lock.
bool explain_fault(void* pointer) {
  Machine& machine = *watched.load();
  const Address address = to_address(pointer);
  Arena* arena = machine.arena_of(address);
  if (arena == nullptr) {
    return false;
  }
  const auto pending = arena->claim_at(address);
  const std::lock_guard lock(machine.ledger.mutex);
  const Allocation* memory = machine.ledger.at_or_below(address).get();
  memory = memory != nullptr && arena->holds(memory->range.begin) ? memory : nullptr;
  if (arena->side() == Arena::Side::device) {
    print(report::host_touched_device(memory, address));
  } else {
    print(report::host_raced(pending ? &*pending : nullptr, memory, address));
  }
  return true;
}

// A library's destructors run after those of the program's static objects.
[[gnu::destructor]] void list_leaks() {
  if (Machine* machine = watched.load()) {
    const std::lock_guard lock(machine->ledger.mutex);
    if (const auto leaks = machine->ledger.leaks(); !leaks.empty()) {
      print(report::leaks(leaks));
    }
  }
}

}  // namespace

void watch_process(Machine& machine) {
  watched.store(&machine);
  platform::intercept_faults(explain_fault);
}

}  // namespace shoal::sim
