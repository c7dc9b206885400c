#pragma once

#include "cpu/code/x86/writer.hpp"
#include "ops/blas/compact.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace shoal::cpu {

/// Has an item's kernel prefetch the cache lines that a later item uses, a share with each tile. A
/// loop runs the same instructions for each of its tiles, so the offsets come from a table, whose
/// rows have one for each operand.
class Fetcher {
 public:
  /// `bases` points to the later item's three addresses. `row` is a register for it to keep.
  Fetcher(CodeWriter& x86, const ops::CompactStyle& style, const ops::Shape& shape,
          const Xbyak::Reg64& bases, const Xbyak::Reg64& row);

  /// For a tile of so many elements of C, which runs `turns` times.
  void write_share(Index elements, Index turns);
  /// It follows the code.
  void write_table();

 private:
  CodeWriter& x86_;
  Xbyak::Reg64 bases_;
  Xbyak::Reg64 row_;
  Index elements_;                                    // of C
  std::array<std::vector<std::int32_t>, 3> offsets_;  // of a byte in each line of A, B and C
  Index rows_ = 0;
  Xbyak::Label table_;
};

}  // namespace shoal::cpu
