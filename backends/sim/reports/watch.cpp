// The two reports that have nobody to be thrown to.

#include "sim/reports/watch.hpp"

#include "sim/checks/kernel_check.hpp"
#include "sim/reports/report.hpp"
#include "support/host/platform.hpp"
#include "support/text.hpp"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <new>

namespace shoal::sim {
namespace {

constinit std::atomic<Machine*> watched{nullptr};

void print(const std::string& report) {
  std::fputs(("shoal: " + report + "\n").c_str(), stderr);
  std::fflush(stderr);
}

std::string report_on(Machine& machine, Arena& arena, Address address) {
  const auto pending = arena.claim_at(address);
  const std::lock_guard lock(machine.ledger.mutex);
  const Allocation* memory = machine.ledger.nearest(address);
  memory = memory != nullptr && arena.holds(memory->range.begin) ? memory : nullptr;
  if (const Call* kernel = InsideKernel::current()) {
    return report::kernel_strayed(*kernel, memory, address);
  }
  if (arena.side() == Arena::Side::device) {
    return report::host_touched_device(memory, address);
  }
  return memory != nullptr && !memory->range.contains(address) && !pending
             ? report::host_overran(*memory, address)
             : report::host_raced(pending ? &*pending : nullptr, memory, address);
}

// It takes locks and allocates, as a signal handler usually must not. But this fault is the
// thread's own doing, and neither sim nor malloc touches these pages while it holds those locks.
bool explain_fault(void* pointer) {
  Machine& machine = *watched.load();
  Arena* arena = machine.arena_of(to_address(pointer));
  if (arena == nullptr) {
    return false;
  }
  try {
    print(report_on(machine, *arena, to_address(pointer)));
  } catch (const std::bad_alloc&) {
    warn("sim", "protected memory was touched, and there is no memory left to say more");
  }
  return true;
}

// A library's destructors run after those of the program's static objects.
[[gnu::destructor]] void list_leaks() {
  Machine* machine = watched.load();
  if (machine == nullptr) {
    return;
  }
  try {
    const std::lock_guard lock(machine->ledger.mutex);
    if (const auto leaks = machine->ledger.leaks(); !leaks.empty()) {
      print(report::leaks(leaks));
    }
  } catch (const std::bad_alloc&) {
    warn("sim", "leak: allocations were never released, and there is no memory left to list them");
  }
}

}  // namespace

void watch_process(Machine& machine) {
  watched.store(&machine);
  platform::intercept_faults(explain_fault);
}

}  // namespace shoal::sim
