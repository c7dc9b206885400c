#include "fiber_block.hpp"

#include "grid.hpp"

#include <algorithm>
#include <cstring>

namespace gpu_double {
namespace {

[[noreturn]] void misuse(const std::string& what) {
  fault("misuse: thread " + std::to_string(Grid::current->thread()) + " " + what);
}

Grid& grid_with_sub_groups() {
  if (Grid::current->abilities().sub_group == 1) {
    misuse("uses a sub-group, and there are none");
  }
  return *Grid::current;
}

Grid& grid_with_fetches() {
  if (!Grid::current->abilities().can_fetch) {
    misuse("uses fetches, and there are none");
  }
  return *Grid::current;
}

void require_place(const char* verb, const void* pointer, int alignment, bool shared) {
  const MemoryWatch& memory = Grid::current->memory();
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (Grid::current->is_private(address) || memory.is_shared(address) != shared) {
    misuse(std::string(verb) + " what is not " + (shared ? "shared" : "global") + " memory");
  }
  if ((address & (alignment - 1)) != 0) {
    misuse(std::string(verb) + " " + memory.describe(address) + ", which is not aligned to " +
           std::to_string(alignment) + " bytes");
  }
}

}  // namespace

void FiberBlock::barrier(Line line) {
  Grid::current->wait({Stop::Kind::barrier, line, __builtin_return_address(0)});
}

bool FiberBlock::any(bool mine, Line line) {
  return Grid::current->vote({Stop::Kind::any, line, __builtin_return_address(0)}, mine);
}

int FiberBlock::sub_group() {
  Grid::current->questions().sub_group = true;
  return Grid::current->abilities().sub_group;
}

void FiberBlock::sub_group_barrier(Line line) {
  grid_with_sub_groups().wait({Stop::Kind::sub_group_barrier, line, __builtin_return_address(0)});
}

unsigned FiberBlock::shuffle(unsigned word, int from, int width, Line line) {
  const int lane = Grid::current->thread() % Grid::current->abilities().sub_group;
  const auto words = grid_with_sub_groups().exchange(
      {Stop::Kind::shuffle, line, __builtin_return_address(0)}, word);
  if (width > std::ssize(words) || from < 0 || from >= width) {
    misuse("shuffles from " + std::to_string(from) + " of " + std::to_string(width) + " threads");
  }
  return words[(lane & -width) + from];
}

unsigned FiberBlock::shuffle_xor(unsigned word, int distance, Line line) {
  const int lane = Grid::current->thread() % Grid::current->abilities().sub_group;
  const auto words = grid_with_sub_groups().exchange(
      {Stop::Kind::shuffle, line, __builtin_return_address(0)}, word);
  if (distance < 0 || distance >= std::ssize(words)) {
    misuse("shuffles over " + std::to_string(distance) + " threads");
  }
  return words[lane ^ distance];
}

bool FiberBlock::any_in_sub_group(bool mine, Line line) {
  const auto words = grid_with_sub_groups().exchange(
      {Stop::Kind::shuffle, line, __builtin_return_address(0)}, mine ? 1 : 0);
  return std::ranges::find(words, 1U) != words.end();
}

bool FiberBlock::can_fetch() {
  Grid::current->questions().can_fetch = true;
  return Grid::current->abilities().can_fetch;
}

void FiberBlock::fetch_bytes(void* shared, const void* global, int bytes) {
  Grid& grid = grid_with_fetches();
  require_place("fetches into", shared, bytes, true);
  require_place("fetches from", global, bytes, false);
  grid.access<Access::read>(global, bytes);
  grid.access<Access::begin_fetch>(shared, bytes);
  std::memcpy(&grid.fetches().emplace_back(Fetch{shared, global, bytes, 0}).value, global, bytes);
  std::memset(shared, 0xff, bytes);
}

void FiberBlock::await_fetches() {
  Grid& grid = grid_with_fetches();
  for (const Fetch& fetch : grid.fetches()) {
    grid.access<Access::read>(fetch.from, fetch.bytes);
    grid.access<Access::end_fetch>(fetch.to, fetch.bytes);
    if (std::memcmp(&fetch.value, fetch.from, fetch.bytes) != 0) {
      fault("race: " + grid.memory().describe(reinterpret_cast<std::uintptr_t>(fetch.from)) +
            " changed while thread " + std::to_string(grid.thread()) + " fetched it");
    }
    std::memcpy(fetch.to, fetch.from, fetch.bytes);
  }
  grid.fetches().clear();
}

void FiberBlock::read_bytes(void* value, const void* shared, int bytes, int alignment, int first,
                            int end) {
  require_place("reads part of", shared, alignment, true);
  first = std::clamp(first, 0, bytes);
  end = std::clamp(end, first, bytes);
  const auto* const part = static_cast<const std::byte*>(shared) + first;
  if (end - first < bytes) {
    Grid::current->access<Access::read_unspecified>(shared, bytes);
    std::memset(value, 0xff, bytes);
  }
  Grid::current->access<Access::read>(part, end - first);
  std::memcpy(static_cast<std::byte*>(value) + first, part, end - first);
}

}  // namespace gpu_double
