// Chooses the tile shapes that fit this target's registers, and lists their kernels.

#if defined(SHOAL_CPU_TABLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_TABLE_INL
#undef SHOAL_CPU_TABLE_INL
#else
#define SHOAL_CPU_TABLE_INL
#endif

#include "cpu/multiply/expand-inl.hpp"
#include "cpu/multiply/merge-inl.hpp"
#include "cpu/multiply/multiply-inl.hpp"
#include "cpu/multiply/row_dots-inl.hpp"
#include "cpu/simd/pack-inl.hpp"
#include "cpu/triangular/triangular-inl.hpp"
#include "cpu/triangular/triangular_columns-inl.hpp"
#include "cpu/vector/lines-inl.hpp"
#include "cpu/vector/reduce-inl.hpp"

#include <algorithm>
#include <bit>
#include <utility>

// Outside HWY_BEFORE_NAMESPACE: nothing here may need the target's instructions.
namespace shoal::cpu::HWY_NAMESPACE {

template <class T>
struct Table {
  using Set = KernelSet<T>;
  static constexpr int slots = full_width<T>;
  static constexpr int parts = detail::is_complex<T> ? 2 : 1;
  static constexpr int multiply_vectors = is_baseline ? 2 : vector_registers == 32 ? 4 : 3;
  // A complex row takes two registers for each vector: itself, and itself times i.
  static constexpr int triangular_vectors = is_baseline              ? 2
                                            : vector_registers == 32 ? 4
                                                                     : 4 - parts;

  // With masks, a short tile is the narrowest vector that holds it. Otherwise a tile is as many of
  // the widest vectors that it fills as it takes to cover it.
  static constexpr int width_for(int length) {
    const auto size = static_cast<unsigned>(length);
    return std::min(slots,
                    static_cast<int>(has_masks ? std::bit_ceil(size) : std::bit_floor(size)));
  }
  static constexpr int vectors_for(int length) {
    return (length + width_for(length) - 1) / width_for(length);
  }

  template <int Count, class Visit>
  static constexpr void for_each_up_to(const Visit& visit) {
    [&]<int... I>(std::integer_sequence<int, I...>) {
      (visit.template operator()<I + 1>(), ...);
    }(std::make_integer_sequence<int, Count>());
  }

  // The sums take three quarters of the registers. Tiles narrower than a vector are for the
  // smallest matrices alone, and more than eight columns would run out of address registers.
  static constexpr int max_cols(int width, int vectors) {
    const int most = is_baseline                                           ? 4
                     : width < slots && (width * parts < 4 || vectors > 1) ? 4
                                                                           : max_tile_cols;
    return std::min(most, vector_registers * 3 / 4 / vectors) / parts;
  }

  template <int Width, int Vectors>
  static constexpr typename Set::Tiles tiles = [] {
    typename Set::Tiles list{max_cols(Width, Vectors)};
    for_each_up_to<max_cols(Width, Vectors)>([&]<int Cols> {
      list.by_cols[Cols - 1] = &MultiplyTile<T, Width, Vectors, Cols>::run;
      if constexpr (Cols == 1 || (!is_baseline && Width * Vectors * Cols <= 8 * slots &&
                                  Vectors <= (has_masks ? 1 : 2))) {
        list.batches[Cols - 1] = &MultiplyTile<T, Width, Vectors, Cols>::template run_batch<false>;
      }
      if constexpr (!is_baseline && Cols > 1 && (Width == slots || Vectors == 1) &&
                    2 * Cols > max_cols(Width, Vectors)) {
        list.wide_batches[Cols - 1] =
            &MultiplyTile<T, Width, Vectors, Cols>::template run_batch<true>;
      }
    });
    return list;
  }();

  template <int Width, int Vectors>
  static constexpr typename Set::TriangularTiles triangular_tiles = [] {
    // Eight sums keep the multipliers busy.
    constexpr int most = is_baseline                                                  ? 2
                         : Width == slots && parts * Vectors <= vector_registers / 16 ? 8
                                                                                      : 4;
    typename Set::TriangularTiles list{most};
    for_each_up_to<most>([&]<int Rows> {
      list.multiply[Rows - 1] = &TriangularTile<T, false, Width, Vectors, Rows>::run;
      list.solve[Rows - 1] = &TriangularTile<T, true, Width, Vectors, Rows>::run;
    });
    return list;
  }();

  template <int Size>
  static constexpr typename Set::TriangularPanels triangular_panels = [] {
    constexpr int most =
        is_baseline ? 1 : std::min(Size < slots ? 2 : 4, (vector_registers - 1) / (Size + parts));
    typename Set::TriangularPanels list{most};
    for_each_up_to<most>([&]<int Squares> {
      list.multiply[Squares - 1] = &TriangularColumns<T, false, Size, Squares>::run;
      list.solve[Squares - 1] = &TriangularColumns<T, true, Size, Squares>::run;
    });
    return list;
  }();

  static constexpr void add_tiles(Set& set) {
    for_each_up_to<multiply_vectors * slots>(
        [&]<int Rows> { set.tiles_by_rows[Rows] = &tiles<width_for(Rows), vectors_for(Rows)>; });
    for_each_up_to<triangular_vectors * slots>([&]<int Cols> {
      set.triangular_by_cols[Cols] = &triangular_tiles<width_for(Cols), vectors_for(Cols)>;
    });
    for_each_up_to<slots>([&]<int Size> {
      if constexpr (std::has_single_bit(unsigned{Size})) {
        set.triangular_by_side[Size] = &triangular_panels<Size>;
      }
    });
  }

  static constexpr void add_lone(Set& set) {
    for_each_up_to<lone_tile_size>([&]<int Rows> {
      for_each_up_to<lone_tile_size>([&]<int Cols> {
        if constexpr (!is_baseline &&
                      parts * vectors_for(Rows) * Cols <= vector_registers * 3 / 4) {
          set.lone[Rows - 1][Cols - 1] =
              &MultiplyTile<T, width_for(Rows), vectors_for(Rows), Cols>::run_lone;
        }
      });
    });
  }

  // Folding vectors of over 256 bits costs more than their width gains.
  template <int... Size>
  static constexpr void add_row_dots(Set& set, std::integer_sequence<int, Size...> /*sizes*/) {
    constexpr int widest = std::min(slots, 32 / static_cast<int>(sizeof(T)));
    ((set.row_dots[Size + 2] =
          &RowDots<T, std::min(widest, static_cast<int>(std::bit_floor(Size + 2U)))>::run),
     ...);
  }

  static constexpr Set make() {
    Set set;
    set.isa = is_baseline              ? Isa::baseline
              : HWY_TARGET == HWY_AVX3 ? Isa::avx512
              : HWY_TARGET == HWY_AVX2 ? Isa::avx2
                                       : Isa::neon;
    set.slots = slots;
    set.masks = has_masks;
    set.multiply_vectors = multiply_vectors;
    set.triangular_vectors = triangular_vectors;
    add_tiles(set);
    add_lone(set);
    if constexpr (parts == 1) {
      add_row_dots(set, std::make_integer_sequence<int, 7>());
    }
    set.invert_diagonals = &invert_diagonals<T>;
    set.copy = &copy<T>;
    set.expand = &expand<T>;
    set.merge = &merge<T>;
    set.lines = {&assign_line<T>,     &swap_line<T>,       &scale_line<T>,
                 &add_line<T>,        &add_lines<T>,       &settle_line<T>,
                 &rotate_line<T>,     &dot_lines<T, 1, 4>, &dot_lines<T, dot_rows, 2>,
                 &dot_lines<T, 1, 2>, &sum_sizes<T>,       &sum_squares<T>,
                 &largest_size<T>};
    return set;
  }
};

template <class T>
inline constexpr KernelSet<T> kernels = Table<T>::make();

}  // namespace shoal::cpu::HWY_NAMESPACE

#endif
