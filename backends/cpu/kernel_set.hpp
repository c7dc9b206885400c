#pragma once

#include "backend/level1.hpp"
#include "backend/numerics.hpp"
#include "cpu/views.hpp"

#include <shoal/detail/operand.hpp>

#include <array>
#include <complex>
#include <cstdint>

// The line between the kernels, which are compiled once for each instruction set, and the code
// that drives them, which is compiled once.
//
// An element's bits do not depend on which kernel computes it, or on where tiles and threads
// divide its matrix: all of a set's kernels do the same arithmetic in the same order.
namespace shoal::cpu {

inline constexpr int max_tile_cols = 8;
inline constexpr int max_tile_vectors = 4;
inline constexpr int max_lanes = 16;
inline constexpr int triangle_tile_rows = 4;
inline constexpr int lone_tile_size = 4;
inline constexpr int dot_rows = 4;
template <class T>
inline constexpr int added_lines = detail::is_complex<T> ? 4 : 8;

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

/// `backend::Addresses`, in a form that a kernel keeps in registers.
template <class T>
struct ItemAddresses {
  explicit ItemAddresses(const backend::Addresses& addresses)
      : list(addresses.list.empty() ? nullptr : addresses.list.data()),
        base(addresses.base),
        stride(addresses.stride) {}

  T* operator[](Index i) const {
    return static_cast<T*>(list != nullptr ? list[i] : displaced(base, i * stride));
  }

  void* const* list;
  void* base;
  Index stride;
};

/// y = alpha A x + beta y for the items [begin, end), where A is m x k and y is contiguous. There
/// is so little arithmetic that even gathering the items into runs would show.
template <class T>
struct ColumnBatch {
  Index m;
  Index k;
  ItemAddresses<T> a;
  ItemAddresses<T> x;
  ItemAddresses<T> y;
  Index a_step;  ///< The stride of A that is not 1.
  Index x_step;
  bool conjugate_a;
  bool conjugate_x;
  T alpha;
  T beta;
  Index begin;
  Index end;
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
  void (*rotate)(Line<T>, backend::Rotation<T>);
  Dot dot;
  Dot dots;       ///< Of `dot_rows` lines of X, `step` apart.
  Dot last_dots;  ///< Of one line, with the bits of `dots`.
  Real (*sum_sizes)(const T*, Index count);
  Real (*sum_squares)(const T*, Index count, Real scale);
  Real (*largest_size)(const T*, Index count);  ///< At least 0; it passes over NaN.
};

template <class T>
struct KernelSet {
  /// Needs A and C to have a row stride of 1. It ignores `region` unless it has `masks`.
  using MultiplyKernel = void (*)(const Multiply<T>&, const TileRow&);
  /// Needs X to have a column stride of 1, and at least one vector of columns. To solve, it takes
  /// the m reciprocals of each item's diagonal, item after item.
  using TriangularKernel = void (*)(const Triangular<T>&, const TileColumn&, const T* reciprocals);

  using ColumnKernel = void (*)(const ColumnBatch<T>&);

  /// The multiply kernels for tiles of one height, by their number of columns less 1.
  struct Tiles {
    int max_cols = 0;
    std::array<MultiplyKernel, max_tile_cols> by_cols{};
    ColumnKernel columns = nullptr;  ///< For an A in columns that is one tile high.
  };

  int lanes = 0;  ///< Elements in a vector; a power of two.
  bool masks = false;

  int multiply_vectors = 0;  ///< In the height of the tallest tile.
  std::array<const Tiles*, max_tile_vectors * max_lanes + 1> tiles_by_rows{};

  /// For a product that is one tile, whose A and C have a row stride of 1; by rows and by columns,
  /// each less 1. Null where no tile has that shape.
  std::array<std::array<void (*)(const detail::LoneProduct&), lone_tile_size>, lone_tile_size>
      lone{};

  /// For a real A in rows and a contiguous x, by the smaller of m and k, up to 8. Null if complex.
  std::array<ColumnKernel, 9> row_dots{};

  int triangular_vectors = 0;  ///< In the width of the widest tile.
  /// By whether it solves, by vectors less 1, and by rows less 1.
  std::array<std::array<std::array<TriangularKernel, triangle_tile_rows>, max_tile_vectors>, 2>
      triangular{};

  /// Replaces values by their reciprocals, up to the next whole vector. Where that could overflow
  /// or lose precision it writes NaN instead, and returns false.
  bool (*invert)(T* values, Index count) = nullptr;

  /// Copies between any two layouts. It does not conjugate.
  void (*copy)(Index count, Index rows, Index cols, Views<T> from, Views<T> to) = nullptr;

  /// Writes out in full the matrices whose lower triangles are `from`, into `to`, which has a row
  /// stride of 1. Returns the view of `to` that equals them, also with a row stride of 1.
  Views<T> (*expand)(Index count, Index size, bool hermitian, Views<T> from, Views<T> to) = nullptr;

  void (*merge)(const Merge<T>&) = nullptr;

  LineKernels<T> lines{};
};

enum class Isa : std::uint8_t { baseline, neon, avx2, avx512 };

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
using ConvertKernel = void (*)(const backend::PairShape&, const void* x, void* y);
ConvertKernel convert_kernel(Isa isa, backend::ElementType from, backend::ElementType to);

}  // namespace shoal::cpu
