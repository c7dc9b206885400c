#pragma once

#include "cpu/code/item_kernel.hpp"
#include "cpu/code/x86/fetcher.hpp"

#include <bit>
#include <deque>
#include <functional>
#include <optional>

namespace shoal::cpu {

/// A pointer in a register. Loops move it, and it keeps count, so that code names any place by its
/// distance in bytes from where the pointer started. Within a loop that is the first turn's place.
struct Cursor {
  Xbyak::Reg64 reg;
  Index moved = 0;
};

struct Location {
  const Cursor& cursor;
  Index offset;

  [[nodiscard]] Location operator+(Index bytes) const { return {cursor, offset + bytes}; }
};

/// Some neighbouring elements that share a vector, from its first slot on.
struct Band {
  Index start = 0;
  Index count = 0;

  [[nodiscard]] Index end() const { return start + count; }
};

/// The least that one instruction can move, and that covers so many bytes.
inline Index whole_bytes(Index bytes) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(bytes)));
}

/// The bands of a tile.
using Panel = std::span<const Band>;

inline Index length_of(Panel panel) { return panel.back().end() - panel.front().start; }

/// Writes one `ItemKernel`: its loops, its moves of parts of vectors, and its prefetching. A vector
/// register is a number, and an instruction is told how many bytes of it are in use.
class Assembler {
 public:
  /// Whole vectors of constants.
  enum class Constant : std::uint8_t {
    ones,
    negate_real,  ///< These three are factors of 1 and -1.
    negate_imaginary,
    negate_both,
    all_but_sign,
    least_divisor,  ///< Between these two, a reciprocal is a normal number.
    greatest_divisor,
  };

  struct Step {
    Cursor* cursor;
    Index bytes;
  };
  using Steps = std::vector<Step>;

  /// The elements [first, first + count) of each of some lines, of which 16 bytes hold them all.
  struct Across {
    Location origin;  ///< Of the first line's element 0.
    Index ld;         ///< In bytes.
    Index lines;
    Index length;  ///< Of a line.
    Index first;
    Index count;
  };

  Assembler(CodeWriter& writer, const KernelMode& kernel_mode, const ops::Shape& item_shape);

  CodeWriter& x86;
  const KernelMode& mode;
  const ops::Shape& shape;
  const bool wide;  ///< Whether it has AVX-512.
  const bool doubles;
  const Index size;   ///< Of an element, in bytes.
  const Index slots;  ///< Elements in a vector.
  const Index group;  ///< Elements in 16 bytes.
  const int registers;

 private:
  std::deque<Cursor> cursors_;

 public:
  // The arguments.
  Cursor& a;
  Cursor& b;
  Cursor& c;
  Cursor& room;
  const Xbyak::Reg64 extra;

  /// Ends the kernel, and returns where it starts.
  Index finish();
  /// Has the kernel return false if the last test was not 0.
  void fail_unless_zero();

  Xbyak::Reg64 take_register();
  void give_back(const Xbyak::Reg64& reg) { free_.push_back(reg); }
  /// The caller sets its register.
  Cursor& new_cursor();
  Cursor& copy_of(const Cursor& cursor);

  /// `body(turn)` is written for each turn if `unrolled`, and else once, for turn 0, in a loop.
  void repeat(Index turns, bool unrolled, const Steps& steps,
              const std::function<void(Index)>& body);
  /// Cuts bands evenly into panels of at most `most`, and repeats `body` for them. The steps are
  /// for each element of a panel.
  void for_each_panel(Panel all, Index most, bool unrolled, const Steps& steps,
                      const std::function<void(Panel)>& body);
  /// Prefetches the share of a later item that goes with computing so many elements of C.
  void fetch(Index elements) {
    if (fetcher_) {
      fetcher_->write_share(elements, turns_);
    }
  }

  /// Whole vectors, and one with the rest.
  [[nodiscard]] std::vector<Band> bands(Index length, bool rest_first = false) const;

  [[nodiscard]] static Xbyak::Ymm vector(int r, Index bytes);
  [[nodiscard]] static Xbyak::Address at(Location place);
  [[nodiscard]] Xbyak::Address constant(Constant which) const;

  void zero(int r) { x86.vxorps(vector(r, 16), vector(r, 16), vector(r, 16)); }
  /// It may read up to `readable` bytes, and fill the rest of the vector with anything.
  void load(int r, Location from, Index bytes, Index readable = 0);
  /// The bytes [begin, end) of a vector that would lie at `to`.
  void store(int r, Location to, Index begin, Index end, int spare);
  /// One real number.
  void broadcast(int r, Location from, Index bytes);
  /// Takes the bytes [begin, end) from another register.
  void blend(int r, int from, Index begin, Index end, Index bytes);

  void multiply(int r, const Xbyak::Operand& by, Index bytes);
  /// sum += x y, or sum -= x y.
  void multiply_add(int sum, int x, const Xbyak::Operand& y, Index bytes, bool subtracts = false);
  /// The same for one real number y. It goes through `spare` unless the instruction can fetch it.
  void multiply_add_number(int sum, int x, Location y, Index bytes, int spare,
                           bool subtracts = false);
  void add(int sum, const Xbyak::Operand& x, Index bytes);
  void swap_parts(int to, int from, Index bytes);
  void scale_by_alpha(int r, Index bytes, int spare);

  /// Transposes on the way in: `rs` are `group` registers, of which the ith then holds element
  /// `first + i` of each line. It renames `rs` and `spare`.
  void load_across(const Across& from, std::span<int> rs, int& spare);
  /// The reverse, which spoils the registers.
  void store_across(const Across& to, std::span<int> rs, int& spare);

 private:
  void move(Cursor& cursor, Index offset);
  void insert_lane(int r, const Xbyak::Operand& lane, Index place, Index bytes);
  void set_mask(Index begin, Index end);
  void store_within_lane(int r, Location to, Index begin, Index end);
  void transpose_in_lanes(std::span<int> rs, int& spare, Index bytes);
  [[nodiscard]] Index window_of(const Across& lines) const;

  Index start_ = 0;
  std::vector<Xbyak::Reg64> free_;
  std::vector<Xbyak::Reg64> saved_;
  Index turns_ = 1;  // of the loops around the present instruction
  bool may_fail_ = false;
  Xbyak::Label failure_;
  Xbyak::Reg64 constants_;

  std::optional<Fetcher> fetcher_;
};

/// Each writes the body of a kernel.
void write_product(Assembler& as);
void write_triangle(Assembler& as);

}  // namespace shoal::cpu
