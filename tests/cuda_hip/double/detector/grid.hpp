#pragma once

#include "../machine.hpp"
#include "fibers.hpp"
#include "memory_watch.hpp"

#include <algorithm>
#include <source_location>
#include <span>
#include <vector>

namespace gpu_double {

/// Where a thread waits for others.
struct Stop {
  enum class Kind : std::uint8_t { end, barrier, any, sub_group_barrier, shuffle };

  Kind kind = Kind::end;
  std::source_location line;
  const void* caller = nullptr;  ///< It tells apart the calls of a helper that has the line.
};

/// A copy to shared memory that has yet to land.
struct Fetch {
  void* to;
  const void* from;
  int bytes;
  std::uint64_t value;  ///< What was there when it began.
};

/// The launch that is running. There is one grid in a process.
class Grid {
 public:
  /// It is null unless this thread of the host is running a kernel.
  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local Grid* current = nullptr;

  Grid() : fibers_(thread_body) {}

  void run(const KernelCode& code, const void* parameter, unsigned blocks, Abilities abilities,
           Questions& questions);

  // The rest is for the kernel's thread that is running.

  [[nodiscard]] int thread() const { return fibers_.running(); }
  [[nodiscard]] const Abilities& abilities() const { return abilities_; }
  [[nodiscard]] Questions& questions() const { return *questions_; }
  [[nodiscard]] const MemoryWatch& memory() const { return memory_; }
  [[nodiscard]] std::vector<Fetch>& fetches() { return fetches_[thread()]; }
  /// Names the kernel, the block and the abilities.
  [[nodiscard]] std::string describe() const;

  /// Whether it is a thread's own variable or the kernel's parameter, on which nothing can race.
  [[nodiscard]] bool is_private(std::uintptr_t address) const {
    return fibers_.is_on_a_stack(address) || address - parameter_address() < code_.parameter_bytes;
  }

  template <Access How>
  [[gnu::always_inline]] void access(const void* pointer, std::size_t bytes) {
    if (const auto address = reinterpret_cast<std::uintptr_t>(pointer); !is_private(address)) {
      memory_.access<How>(thread(), address, bytes);
    }
  }

  void wait(const Stop& stop) {
    stops_[thread()] = stop;
    fibers_.pause();
  }

  bool vote(const Stop& stop, bool mine) {
    votes_ |= mine;
    wait(stop);
    return verdict_;
  }

  /// Returns the words of the thread's whole sub-group.
  std::span<const unsigned> exchange(const Stop& stop, unsigned word) {
    const int first = thread() & -abilities_.sub_group;
    auto& words = words_[shuffles_ % 2];
    words[thread()] = word;
    wait(stop);
    return std::span(words).subspan(first, std::min(abilities_.sub_group, code_.threads));
  }

 private:
  [[noreturn]] static void thread_body();
  [[nodiscard]] std::uintptr_t parameter_address() const {
    return reinterpret_cast<std::uintptr_t>(parameter_);
  }
  void run_block();
  void run_sub_group(int first, int end);
  void require_same_stop(int one, int other) const;

  KernelCode code_{};
  const void* parameter_ = nullptr;
  Abilities abilities_;
  Questions* questions_ = nullptr;
  std::int64_t block_ = 0;
  std::int64_t blocks_ = 0;
  bool votes_ = false;
  bool verdict_ = false;
  unsigned shuffles_ = 0;
  /// A thread offers its next word before later threads have taken its last, so two sets alternate.
  std::array<std::array<unsigned, Fibers::most>, 2> words_{};
  std::array<Stop, Fibers::most> stops_;
  std::array<std::vector<Fetch>, Fibers::most> fetches_;
  MemoryWatch memory_;
  Fibers fibers_;
};

}  // namespace gpu_double
