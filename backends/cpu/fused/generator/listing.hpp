#pragma once

#include "cpu/fused/tape/tape.hpp"

#include <array>
#include <limits>
#include <vector>

namespace shoal::cpu {

/// When a value is read next, as a position in a listing.
using Time = std::uint32_t;
inline constexpr Time never = std::numeric_limits<Time>::max();

struct CellUse {
  Cell cell = void_cell;
  Time next = never;
};

/// One instruction on vectors.
struct Listed {
  Code code;
  CellUse result;
  std::array<CellUse, 3> inputs;
  std::uint32_t word;  ///< Where its instruction starts in the tape's body.
};

int inputs_of(Code code);

/// The body of a tape with its tiles written out, and with the next use of every value. The result
/// of a `fetch` is the number of its line.
std::vector<Listed> listing_of(const Tape& tape);

}  // namespace shoal::cpu
