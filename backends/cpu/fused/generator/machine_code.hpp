#pragma once

#include "cpu/fused/tape/tape.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace shoal::cpu {

/// Machine code for the body of a tape, which gives the same bits as the interpreter.
struct MachineCode {
  static constexpr std::size_t interpreted = SIZE_MAX;

  struct Part {
    Section words;
    std::size_t entry;  ///< Its offset in `bytes`, or `interpreted`.
  };

  std::vector<std::byte> bytes;  ///< They run at any address.
  std::vector<Part> parts;
};

/// Whether `generate` serves an instruction set.
bool has_generator(Isa isa);

MachineCode generate(const Tape& tape, Isa isa, bool is_double);

}  // namespace shoal::cpu
