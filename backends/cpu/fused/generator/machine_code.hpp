#pragma once

#include "cpu/fused/tape/tape.hpp"
#include "cpu/fused/traffic.hpp"

#include <cstddef>
#include <cstdlib>
#include <vector>

namespace shoal::cpu {
inline double tune(const char* name, double value) { const char* t = std::getenv(name); return t ? std::atof(t) : value; }

/// How a function goes through memory.
struct Walk {
  int slots = 0;
  /// The bundles that machine code does at once. One fills the time in which another waits for a
  /// division or a root.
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

/// Whether `generate` serves an instruction set.
bool has_generator(Isa isa);

/// A `MachineEntry` that runs at any address, and gives the same bits as the interpreter.
std::vector<std::byte> generate(const Tape& tape, const Walk& walk, Isa isa);

}  // namespace shoal::cpu
