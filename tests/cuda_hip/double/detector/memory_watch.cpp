#include "memory_watch.hpp"

#include <array>
#include <cstdio>

namespace gpu_double {

void MemoryWatch::begin_launch(const KernelCode& code) {
  // The cells of earlier launches are too old to matter, so they stay until they take 64 MiB.
  const bool may_overflow = clock.now > UINT32_MAX / 2;
  if (may_overflow || pages_.size() > 4096) {
    pages_ = {};
  }
  if (may_overflow) {
    shared_cells_ = {};
    clock = {};
  }
  clock.begin_launch();
  // It is aligned no better than the kernel asks.
  start_ = most_shared_bytes + code.shared_alignment;
  shared_bytes_ = code.shared_bytes;
}

std::string MemoryWatch::describe(std::uintptr_t address) const {
  if (is_shared(address)) {
    return "offset " + std::to_string(static_cast<std::intptr_t>(address - shared_address())) +
           " of shared memory";
  }
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%#zx", static_cast<std::size_t>(address));
  return "address " + std::string(text.data()) + " of global memory";
}

std::string MemoryWatch::describe_access(Access how, int thread, std::uintptr_t address) const {
  const char* verb = "";
  switch (how) {
    case Access::read:
    case Access::read_unspecified: verb = " reads "; break;
    case Access::write: verb = " writes "; break;
    case Access::begin_fetch:
    case Access::end_fetch: verb = " fetches into "; break;
  }
  return "thread " + std::to_string(thread) + verb + describe(address);
}

std::string MemoryWatch::describe_gap(Clock::Time time) const {
  return clock.is_of_another_block(time) ? " in another block"
         : clock.is_of_another_sub_group(time)
             ? " in another sub-group, with no block barrier since"
             : ", with no barrier since";
}

void MemoryWatch::report_outside(Access how, int thread, std::uintptr_t address) const {
  fault("out of bounds: " + describe_access(how, thread, address) + ", which has " +
        std::to_string(shared_bytes_) + " bytes");
}

void MemoryWatch::report_unwritten(int thread, std::uintptr_t address) const {
  fault("unwritten read: " + describe_access(Access::read, thread, address) +
        ", which no thread has written yet");
}

void MemoryWatch::report_race_with_write(Access how, int thread, const Cell& cell,
                                         std::uintptr_t address) const {
  fault("race: " + describe_access(how, thread, address) + ", which thread " +
        std::to_string(cell.writer) +
        (cell.is_being_fetched ? " is still fetching" : " wrote" + describe_gap(cell.written)));
}

void MemoryWatch::report_race_with_read(Access how, int thread, const Cell& cell,
                                        std::uintptr_t address) const {
  fault("race: " + describe_access(how, thread, address) + ", which thread " +
        std::to_string(cell.read == clock.now && cell.reader == thread ? cell.second_reader
                                                                       : cell.reader) +
        " read" + describe_gap(cell.read));
}

}  // namespace gpu_double
