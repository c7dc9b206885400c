#pragma once

#include "cpu/simd/views.hpp"
#include "support/arithmetic.hpp"
#include "support/math/element.hpp"
#include "support/math/layout.hpp"
#include "support/math/numerics.hpp"

#include <shoal/detail/operand.hpp>

#include <array>
#include <bit>
#include <complex>
#include <cstdint>

// The line between the kernels, which are compiled once for each instruction set, and the code
// that drives them, which is compiled once.
//
// An element's bits do not depend on where tiles and threads divide its matrix: strides choose a
// family of kernels, and all of a family do the same arithmetic in the same order.
//
// A *slot* is the place of one element in a vector, often called a SIMD lane; a lane is a queue's.
namespace shoal::cpu {

enum class Isa : std::uint8_t { baseline, neon, avx2, avx512 };

/// The largest item that runs straight from its operands, without blocking for the caches.
inline constexpr Index small_size = 96;
inline constexpr Index small_depth = 256;

inline constexpr int max_tile_cols = 8;
inline constexpr int max_tile_vectors = 4;
inline constexpr int max_slots = 16;
inline constexpr int lone_tile_size = 4;
inline constexpr int dot_rows = 4;
template <class T>
inline constexpr int added_lines = detail::is_complex<T> ? 4 : 8;

/// Cuts `total` into the fewest pieces of at most `most`, as even as they can be: `longer` pieces
/// of `size + 1`, and the others of `size`. A last piece of one column would be a slow tile.
struct EvenSplit {
  Index pieces = 1;
  Index size = 0;
  Index longer = 0;

  EvenSplit(Index total, Index most) : size(total) {
    if (total > most) {
      pieces = ceil_div(total, most);
      size = total / pieces;
      longer = total - size * pieces;
    }
  }

  [[nodiscard]] Index start(Index piece) const { return piece * size + std::min(piece, longer); }
  [[nodiscard]] Index length(Index piece) const { return size + (piece < longer ? 1 : 0); }
};

/// A row of equal register tiles in C.
struct TileRow {
  Index row = 0;
  Index rows = 0;
  Index col = 0;
  Index tiles = 0;
};

/// A column of equal register tiles in X.
struct TileColumn {
  Index row = 0;
  Index tiles = 0;
  Index col = 0;
  Index cols = 0;
};

/// C = beta C + S in a region of C. S has a row stride of 1.
template <class T>
struct Merge {
  Index rows = 0;
  Index cols = 0;
  Views<T> s;
  Views<T> c;
  RunScalars<T> beta;
  Index count = 0;
  Region region = Region::full;
  bool real_diagonal = false;
};

/// Steps through the addresses of items, in a form that a kernel keeps in registers.
template <class T>
class ItemCursor {
 public:
  /// The items of a list of addresses.
  explicit ItemCursor(void* const* list) : listed_(true), at_(list), step_(sizeof(void*)) {}
  /// Items that are `stride` bytes apart.
  ItemCursor(const void* first, Index stride) : listed_(false), at_(first), step_(stride) {}
  explicit ItemCursor(const Views<T>& views)
      : listed_(true), at_(views.items), step_(sizeof(T*)), offset_(views.offset) {}

  T* next() {
    const void* const at = std::exchange(at_, displaced(at_, step_));
    return listed_ ? static_cast<T*>(*static_cast<void* const*>(at)) + offset_
                   : static_cast<T*>(const_cast<void*>(at));
  }

 private:
  bool listed_;
  const void* at_;
  Index step_;
  Index offset_ = 0;
};

/// C = alpha A B + beta C for `count` items that are one tile high, and whose C has contiguous
/// columns. There is so little arithmetic that even gathering the items into runs would show.
template <class T>
struct TileBatch {
  Index m;
  Index k;
  ItemCursor<T> a;
  ItemCursor<T> b;
  ItemCursor<T> c;
  Index a_step;  ///< The stride of A that is not 1.
  math::Layout b_layout;
  Index c_step;
  bool conjugate_a;
  T alpha;
  T beta;
  Index count;
  Index wide = 1;    ///< Tiles in each item.
  Index narrow = 0;  ///< Further tiles, of one column less.
  /// With several tiles, each step of a sum prefetches here, and moves on by so many bytes.
  const void* fetch = this;
  Index fetch_step = 0;
};

/// Contiguous elements of X and of Y.
template <class T>
struct Line {
  T* x = nullptr;
  T* y = nullptr;
  Index count = 0;
  bool conjugate = false;  ///< Whether X holds conjugates.
};

/// Level 1. The bits of a sum depend on the length of its line.
template <class T>
struct LineKernels {
  using Real = detail::Real<T>;
  using Dot = void (*)(Line<T>, Index step, bool conjugate_y, T* results);

  void (*assign)(Line<T>);
  void (*swap)(Line<T>);
  void (*scale)(Line<T>, T alpha);
  void (*add)(Line<T>, T alpha);
  void (*add_several)(Line<T>, Index step, std::array<T, added_lines<T>> alphas);
  /// Y += X, which leaves in X what rounding has kept out of Y.
  void (*settle)(Line<T>);
  void (*rotate)(Line<T>, math::Rotation<T>);
  Dot dot;
  Dot dots;       ///< Of `dot_rows` lines of X, `step` apart.
  Dot last_dots;  ///< Of one line, with the bits of `dots`.
  Real (*sum_sizes)(const T*, Index count);
  Real (*sum_squares)(const T*, Index count, Real scale);
  Real (*largest_size)(const T*, Index count);  ///< At least 0; it passes over NaN.
};

template <class T>
struct KernelSet {
  /// Needs A and C to have a row stride of 1. It ignores `region` unless it has `masks`, and
  /// then the diagonal must cross each column of the tiles.
  using MultiplyKernel = void (*)(const Multiply<T>&, const TileRow&);
  /// Needs X to have a column stride of 1. To solve, it takes the m reciprocals of each item's
  /// diagonal, item after item.
  using TriangularKernel = void (*)(const Triangular<T>&, const TileColumn&, const T* reciprocals);
  /// The same for the columns [col, col + cols) of an X whose row stride is 1 or -1. `room` is
  /// aligned, and holds m rows of all the kernel's squares.
  using TriangularPanel = void (*)(const Triangular<T>&, Index col, Index cols,
                                   const T* reciprocals, T* room);
  using BatchKernel = void (*)(const TileBatch<T>&);

  /// The multiply kernels for tiles of one height, by their number of columns less 1.
  struct Tiles {
    int max_cols = 0;
    std::array<MultiplyKernel, max_tile_cols> by_cols{};
    /// For items of one tile, and of several. Null where runs cost little.
    std::array<BatchKernel, max_tile_cols> batches{};
    std::array<BatchKernel, max_tile_cols> wide_batches{};

    /// The kernel for items of `cols` columns, if there is one, and their tiles.
    [[nodiscard]] BatchKernel batch_for(const EvenSplit& cols, TileBatch<T>& batch) const {
      batch.wide = cols.longer > 0 ? cols.longer : cols.pieces;
      batch.narrow = cols.pieces - batch.wide;
      return (cols.pieces == 1 ? batches : wide_batches)[cols.length(0) - 1];
    }
  };

  /// The triangular kernels for tiles of one width, by their number of rows less 1.
  struct TriangularTiles {
    int max_rows = 0;
    std::array<TriangularKernel, max_tile_cols> multiply{};
    std::array<TriangularKernel, max_tile_cols> solve{};
  };

  /// The kernels that transpose squares of one size, by how many lie side by side less 1.
  struct TriangularPanels {
    int max_squares = 0;
    std::array<TriangularPanel, max_tile_vectors> multiply{};
    std::array<TriangularPanel, max_tile_vectors> solve{};
  };

  /// Kernels by their length along their vectors.
  template <class Kernels>
  using ByLength = std::array<const Kernels*, max_tile_vectors * max_slots + 1>;

  Isa isa = Isa::baseline;
  int slots = 0;  ///< Elements in a vector; a power of two.
  bool masks = false;

  int multiply_vectors = 0;  ///< In the height of the tallest tile.
  ByLength<Tiles> tiles_by_rows{};

  /// For a product that is one tile, whose A and C have a row stride of 1; by rows and by columns,
  /// each less 1. Null where no tile has that shape.
  std::array<std::array<void (*)(const detail::LoneProduct&), lone_tile_size>, lone_tile_size>
      lone{};

  /// For a real A in rows and a contiguous x, by the smaller of m and k, up to 8. Null if complex.
  std::array<BatchKernel, 9> row_dots{};

  int triangular_vectors = 0;  ///< In the width of the widest tile.
  ByLength<TriangularTiles> triangular_by_cols{};
  std::array<const TriangularPanels*, max_slots + 1> triangular_by_side{};  ///< A power of two.

  /// Lists the reciprocals of each item's diagonal, and needs room for one vector more. Where that
  /// could overflow or lose precision it writes NaN instead, and returns false.
  bool (*invert_diagonals)(const Triangular<T>&, T* reciprocals) = nullptr;

  /// Copies between any two layouts. It does not conjugate.
  void (*copy)(Index count, Index rows, Index cols, Views<T> from, Views<T> to) = nullptr;

  /// Writes out in full the matrices whose lower triangles are `from`, into `to`, which has a row
  /// stride of 1. Returns the view of `to` that equals them, also with a row stride of 1.
  Views<T> (*expand)(Index count, Index size, bool hermitian, Views<T> from, Views<T> to) = nullptr;

  void (*merge)(const Merge<T>&) = nullptr;

  LineKernels<T> lines{};

  /// The leading dimension of a copy, which keeps each vector within one cache line.
  [[nodiscard]] Index padded(Index rows) const {
    return rows < slots ? static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(rows)))
                        : (rows + slots - 1) & -Index{slots};
  }
};

/// Null for an instruction set of another architecture.
template <class T>
const KernelSet<T>* kernel_set(Isa isa);

template <>
const KernelSet<float>* kernel_set<float>(Isa isa);
template <>
const KernelSet<double>* kernel_set<double>(Isa isa);
template <>
const KernelSet<std::complex<float>>* kernel_set<std::complex<float>>(Isa isa);
template <>
const KernelSet<std::complex<double>>* kernel_set<std::complex<double>>(Isa isa);

/// Y = X, rounded to its type.
using ConvertKernel = void (*)(Index m, Index n, const void* x, math::Layout from, void* y,
                               math::Layout to);
ConvertKernel convert_kernel(Isa isa, math::ElementType from, math::ElementType to);

}  // namespace shoal::cpu
