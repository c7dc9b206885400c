// Runs the blocks of a launch, and checks that their threads keep together.

#include "grid.hpp"

#include "support/host/platform.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

namespace gpu_double {
namespace {

struct Machine {
  std::mutex mutex;
  std::map<const KernelCode*, Questions> record;
  Grid grid;
};

// It is never destroyed, since a queue may run kernels while the process exits.
Machine& machine() {
  static auto* const only = new Machine;
  return *only;
}

std::string describe_stop(int thread, const Stop& stop) {
  const std::string who = "thread " + std::to_string(thread);
  const std::string_view path = stop.line.file_name();
  const std::string where = " at " + std::string(path.substr(path.rfind('/') + 1)) + ":" +
                            std::to_string(stop.line.line());
  switch (stop.kind) {
    case Stop::Kind::end: break;
    case Stop::Kind::barrier: return who + " waits in barrier" + where;
    case Stop::Kind::any: return who + " waits in any" + where;
    case Stop::Kind::sub_group_barrier: return who + " waits in sub_group_barrier" + where;
    case Stop::Kind::shuffle: return who + " waits in shuffle" + where;
  }
  return who + " has ended";
}

// Only g++ at -Og is known neither to copy a call nor to merge two.
bool have_one_caller([[maybe_unused]] const Stop& a, [[maybe_unused]] const Stop& b) {
#ifdef __clang__
  return a.line.line() == b.line.line() && a.line.column() == b.line.column();
#else
  return a.caller == b.caller;
#endif
}

}  // namespace

void broken(const std::string& rule) {
  std::fprintf(stderr, "the GPU double: %s\n", rule.c_str());
  std::abort();
}

void fault(const std::string& what) {
  const Grid& grid = *std::exchange(Grid::current, nullptr);
  std::fprintf(stderr, "the GPU double: %s: %s\n", grid.describe().c_str(), what.c_str());
  std::array<void*, 8> frames{};
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
  std::abort();
}

std::string Grid::describe() const {
  std::string_view name = code_.signature;
  name.remove_prefix(name.find("K = ") + 4);
  name.remove_suffix(1);
  return "kernel " + std::string(name) + ", block " + std::to_string(block_) + ", sub-groups of " +
         std::to_string(abilities_.sub_group) + (abilities_.can_fetch ? ", with" : ", without") +
         " fetches";
}

void Grid::thread_body() {
  for (Grid& grid = *current;; grid.wait({})) {
    grid.code_.run(grid.thread(), grid.memory_.shared(), grid.parameter_, grid.block_,
                   grid.blocks_);
    if (!grid.fetches().empty()) {
      fault("missing await: thread " + std::to_string(grid.thread()) +
            " ends while it fetches into " +
            grid.memory_.describe(reinterpret_cast<std::uintptr_t>(grid.fetches().front().to)));
    }
  }
}

void Grid::require_same_stop(int one, int other) const {
  const Stop& a = stops_[one];
  const Stop& b = stops_[other];
  if (a.kind != b.kind || !have_one_caller(a, b)) [[unlikely]] {
    const bool same_line = a.kind == b.kind && a.line.line() == b.line.line();
    fault("split barrier: " + describe_stop(one, a) + ", and " + describe_stop(other, b) +
          (same_line ? " by another path" : ""));
  }
}

// It takes the threads to the next block barrier, or to their end.
void Grid::run_sub_group(int first, int end) {
  memory_.clock.begin_sub_group();
  for (;;) {
    fibers_.run(first, end);
    for (int other = first + 1; other < end; ++other) {
      require_same_stop(first, other);
    }
    switch (stops_[first].kind) {
      case Stop::Kind::sub_group_barrier: memory_.clock.pass_sub_group_barrier(); break;
      case Stop::Kind::shuffle: ++shuffles_; break;
      case Stop::Kind::end:
      case Stop::Kind::barrier:
      case Stop::Kind::any: return;
    }
  }
}

void Grid::run_block() {
  // Without sub-groups nothing but a block barrier stops a thread, so all can run as one.
  const int size = abilities_.sub_group == 1 ? code_.threads : abilities_.sub_group;
  memory_.clock.begin_block();
  do {
    memory_.clock.begin_phase();
    for (int first = 0; first < code_.threads; first += size) {
      run_sub_group(first, std::min(first + size, code_.threads));
      require_same_stop(0, first);
    }
    verdict_ = std::exchange(votes_, false);
  } while (stops_[0].kind != Stop::Kind::end);
}

void Grid::run(const KernelCode& code, const void* parameter, unsigned blocks, Abilities abilities,
               Questions& questions) {
  code_ = code;
  parameter_ = parameter;
  abilities_ = abilities;
  questions_ = &questions;
  blocks_ = blocks;
  memory_.begin_launch(code);
  current = this;
  for (block_ = 0; block_ < blocks_; ++block_) {
    run_block();
  }
  current = nullptr;
}

void run_grid(const KernelCode& code, const void* parameter, unsigned grid, Abilities abilities) {
  const int size = abilities.sub_group;
  if (size != 1 && size != 8 && size != 16 && size != 32 && size != 64) {
    broken("a sub-group has 1, 8, 16, 32 or 64 threads, not " + std::to_string(size));
  }
  if (code.threads > Fibers::most) {
    broken("a block has " + std::to_string(code.threads) + " threads, which is too many");
  }
  const shoal::platform::StandardFloatMode mode;  // a card does not round as its caller does
  const std::lock_guard lock(machine().mutex);
  machine().grid.run(code, parameter, code.goes_round ? std::min(grid, 7U) : grid, abilities,
                     machine().record[&code]);
}

std::map<const KernelCode*, Questions> take_record() {
  const std::lock_guard lock(machine().mutex);
  return std::exchange(machine().record, {});
}

}  // namespace gpu_double
