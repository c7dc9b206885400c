#pragma once

#include "cpu/simd/kernel_set.hpp"

#include <shoal/detail/function.hpp>

#include <array>
#include <cstdint>
#include <span>

// The kernels that run a fused function with one item in each slot of a vector.
//
// A *cell* is one vector in the thread's scratch, and holds one real number of each item of a
// bundle. A *tape* is the function as instructions on cells, which it names by their offsets in
// bytes.
namespace shoal::cpu {

using Cell = std::uint32_t;

/// What nobody reads is written here.
inline constexpr Cell void_cell = 0;

/// An instruction is five words: its code, the cell that it writes, and the cells a, b and c.
enum class Code : std::uint32_t {
  add,
  subtract,
  multiply,
  divide,
  multiply_add,       ///< c + a b
  multiply_subtract,  ///< c - a b
  sqrt,
  max,   ///< a > b ? a : b
  less,  ///< A comparison gives a mask: all bits, or none.
  less_equal,
  equal,
  bit_and,
  and_not,  ///< ~a & b
  bit_or,
  bit_xor,
  select,      ///< b where the mask a is set, and else c
  shift_down,  ///< The bits of a, by the width of the mantissa.
  shift_up,
  exp,
  log,
  /// Its words are the code, and the first and the number of the cache lines to ask for.
  fetch,
  /// Its words are the code, whether it subtracts, and its rows, columns and depth. Then come the
  /// cells of its sums' first values and those of their results, column after column, and for each
  /// step of the depth the factors of the rows and those of the columns.
  tile,
};

inline constexpr int instruction_words = 5;
inline constexpr int max_tile_side = 4;

/// The words of the instruction that starts here.
inline std::size_t length_of(const std::uint32_t* words) {
  return instruction_words + (static_cast<Code>(words[0]) != Code::tile
                                  ? 0
                                  : 2 * words[2] * words[3] + words[4] * (words[2] + words[3]));
}

/// A stretch of a tape. If it has machine code, that runs in its place.
struct Section {
  /// `scalars` has the one number of each cell that is the same for all items.
  using Entry = void (*)(void* cells, const void* scalars, const void* const* lines);

  const std::uint32_t* begin;
  const std::uint32_t* end;
  Entry entry = nullptr;
};

/// Real numbers that follow each other in every item, and their cells.
struct Piece {
  Index offset;  ///< In bytes, from the item's address.
  int length;    ///< A power of two, up to the number of slots.
  const Cell* cells;
};

/// An operand that differs from item to item.
struct Stream {
  void* first = nullptr;
  Index stride = 0;
  void* const* list = nullptr;  ///< It takes the place of those two.
  std::span<const Piece> loads;
  std::span<const Piece> stores;
  /// The offsets to prefetch: from each item's address, or if `dense` from a bundle's first.
  std::span<const Index> lines;
  bool dense = false;
  std::array<Index, max_slots> offsets = {};  ///< From a bundle's first item, unless it has a list.
};

struct Bundles {
  std::span<const Stream> streams;
  std::span<const Section> sections;
  void* cells;
  const void* scalars;
  /// Room for the addresses that the tape's `fetch` instructions ask for. If null, it has none, and
  /// they are asked for at once.
  const void** lines;
  Index ahead;   ///< By how many items the prefetching leads; a whole number of bundles.
  Cell failure;  ///< Holds an item's code, or infinity; `void_cell` if nothing can fail.
  /// Gets an item and its code, once that item's outputs have been stored.
  detail::FunctionRef<Index, std::int32_t> failed;
};

struct LaneKernels {
  int slots;
  int tile_rows;
  int tile_cols;
  void (*interpret)(const Section&, void* cells, const void* const* lines);
  /// Does the first `count` items of the streams, whose lists have `listed` entries.
  void (*run)(const Bundles&, Index count, Index listed);
};

/// For a real type.
template <class R>
const LaneKernels* lane_kernels(Isa isa);

}  // namespace shoal::cpu
