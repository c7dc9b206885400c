#pragma once

#include "cpu/code/executable.hpp"
#include "cpu/fused/tape/tape.hpp"
#include "cpu/fused/traffic.hpp"

#include <cstddef>
#include <vector>

namespace shoal::cpu {

/// How a function goes through memory.
struct Walk {
  int slots = 0;
  /// The bundles that are done at once. One fills the time in which another waits for a division or
  /// a root, and in the interpreter they share the cost of each instruction.
  int together = 1;
  std::vector<Traffic> streams;
  std::vector<CacheLine> lines;

  friend bool operator==(const Walk&, const Walk&) = default;
};

/// Machine code transposes in so many cells, behind those of its bundles.
inline constexpr Index spare_cells = 8;

inline Index cell_bytes_of(const Tape& tape, int together) {
  return together * tape.bytes + spare_cells * tape.cell_bytes;
}

/// A `MachineEntry` that runs at any address, and gives the same bits as the interpreter. It refers
/// to the tape's calls.
std::vector<std::byte> generate(const Tape& tape, const Walk& walk, Isa isa);

}  // namespace shoal::cpu
