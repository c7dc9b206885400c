// A copy of several matrices, interleaved element by element, and the way there and back.

#if defined(SHOAL_CPU_BUNDLE_GRID_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_BUNDLE_GRID_INL
#undef SHOAL_CPU_BUNDLE_GRID_INL
#else
#define SHOAL_CPU_BUNDLE_GRID_INL
#endif

#include "cpu/linalg/bundle_number-inl.hpp"
#include "cpu/simd/transpose-inl.hpp"

#include <algorithm>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// It lies in rows, and holds zeros wherever a slot's matrix is smaller than it.
template <class T>
class Grid {
  using N = Numbers<T>;
  using Real = typename N::Real;
  using Vec = typename N::Vec;
  using Lines = typename Square<Real, N::slots>::Lines;
  static constexpr int parts = N::complex ? 2 : 1;
  static constexpr int per_square = N::slots / parts;

 public:
  static constexpr int slots = N::slots;

  HWY_INLINE Grid(T* room, const BundleMatrices<T>& matrices)
      : rows(matrices.most_rows()),
        cols(matrices.most_cols()),
        down(bundle_pitch(cols) * slots),
        room_(room) {}

  const Index rows;
  const Index cols;
  const Index down;  ///< From a row to the next.

  [[nodiscard]] HWY_INLINE T* at(Index i, Index j) const { return room_ + i * down + j * slots; }
  /// The element past the end of a row, which holds its pivots.
  [[nodiscard]] HWY_INLINE T* spare(Index i) const { return at(i + 1, -1); }
  [[nodiscard]] HWY_INLINE T* end() const { return room_ + bundle_room(rows, cols) * slots; }

  /// The rectangle that ends before the given row and column.
  HWY_INLINE void clear(Index row, Index col, Index row_end, Index col_end) const {
    for (Index i = row; col < col_end && i < row_end; ++i) {
      T* to = at(i, col);
      for (Index j = col; j < col_end; ++j, step(to, slots)) {
        N::of(Vec::zero()).store(to);
      }
    }
  }

  /// Writes the zeros. With `lower`, what lies above the diagonal is never used.
  HWY_INLINE void pad(const BundleMatrices<T>& from, bool lower) const {
    const Index whole_rows = from.by_rows ? from.least_lines : from.least_length;
    const Index whole_cols = from.by_rows ? from.least_length : from.least_lines;
    clear(0, whole_cols, lower ? 0 : whole_rows, round_up(cols, bundle_block));
    clear(whole_rows, 0, round_up(rows, bundle_block), round_up(cols, bundle_block));
  }

  HWY_INLINE void load(const BundleMatrices<T>& from, bool lower) const {
    pad(from, lower);
    !lower&& is_one_line(from) ? move_packed<true>(*this, from)
                               : move<true>(*this, from, lower, 0, from.most_lines);
  }

  HWY_INLINE void store(const BundleMatrices<T>& to) const {
    is_one_line(to) ? move_packed<false>(*this, to)
                    : move<false>(*this, to, false, 0, to.most_lines);
  }

  /// Exchanges row k with the rows that its spare element names, which are not above it. It is
  /// done under masks: with each of those rows if they are few, and else with each slot's own.
  static HWY_NOINLINE void swap_rows(const Grid grid, Index k) {
    const Index first = k + 1;
    const auto* const chosen = reinterpret_cast<const Real*>(grid.spare(k));
    const auto best = Vec::load(chosen);
    const bool few = grid.rows - first <= slots;
    const int count = few ? static_cast<int>(grid.rows - first) : slots;
    T* others[slots];
    typename N::Mask masks[slots];
    for (int i = 0; i < count; ++i) {
      const Index row = few ? first + i : static_cast<Index>(chosen[i]);
      others[i] = grid.at(row, 0);
      masks[i] = hn::Eq(few ? best : Vec::indices(), Vec::splat(static_cast<Real>(few ? row : i)));
    }
    T* const own = grid.at(k, 0);
    constexpr int wide = vector_registers / parts >= 32 ? 2 * bundle_block : bundle_block;
    Index col = 0;
    for (; col + wide - bundle_block < grid.cols; col += wide) {
      exchange<wide>(own, others, masks, count, col * slots);
    }
    if (wide > bundle_block && col < grid.cols) {
      exchange<bundle_block>(own, others, masks, count, col * slots);
    }
  }

  /// The lines [first_line, end_line), into the grid or out of it.
  template <bool In>
  static HWY_NOINLINE void move(const Grid grid, const BundleMatrices<T>& x, bool lower,
                                Index first_line, Index end_line) {
    const Index along = x.by_rows ? slots : grid.down;
    const bool to_diagonal = lower && x.by_rows;
    const bool alike = x.least_lines == x.most_lines && x.least_length == x.most_length;
    for (Index j = first_line; j < end_line; ++j) {
      Pointers line;
      SHOAL_UNROLL for (int slot = 0; slot < slots; ++slot) {
        line[slot] = x.data[slot] + j * x.across[slot];
      }
      T* const first = x.by_rows ? grid.at(j, 0) : grid.at(0, j);
      const Index begin = lower && !x.by_rows ? j : 0;
      const Index end = to_diagonal ? j + 1 : x.most_length;
      const Index common = j >= x.least_lines ? 0 : to_diagonal ? j + 1 : x.least_length;
      const auto end_of = [&](int slot) {
        return j >= x.lines[slot] ? 0 : to_diagonal ? j + 1 : x.length[slot];
      };
      Index i = begin;
      for (; x.contiguous && i + per_square <= common; i += per_square) {
        move_square<In>(line, i, walk(first + i * along, along));
      }
      if (i == end) {
        continue;
      }
      if (alike && end - i == 1) {
        SHOAL_UNROLL for (int slot = 0; slot < slots; ++slot) {
          move_element<In>(line[slot] + i * x.along[slot], first + i * along, slot);
        }
      } else if (has_masks && x.contiguous && alike) {
        const auto mask = hn::FirstN(typename Vec::Tag(), (end - i) * parts);
        move_ragged<In>(line, i, end - i, walk(first + i * along, along),
                        [mask](int /*slot*/) HWY_ATTR { return mask; });
      } else if (has_masks && x.contiguous) {
        for (; i < end; i += per_square) {
          move_ragged<In>(line, i, end - i, walk(first + i * along, along), [&](int slot) HWY_ATTR {
            return hn::FirstN(typename Vec::Tag(),
                              std::clamp<Index>(end_of(slot) - i, 0, per_square) * parts);
          });
        }
      } else if (alike && i > begin) {
        move_square<In>(line, end - per_square, walk(first + (end - per_square) * along, along));
      } else {
        SHOAL_UNROLL for (int slot = 0; slot < slots; ++slot) {
          for (Index k = i; k < end_of(slot); ++k) {
            move_element<In>(line[slot] + k * x.along[slot], first + k * along, slot);
          }
        }
      }
    }
  }

 private:
  using Pointers = std::array<T*, slots>;

  // Lines that are shorter than a square share squares, if nothing lies between them.
  static HWY_INLINE bool is_one_line(const BundleMatrices<T>& x) {
    return x.packed && x.most_length < per_square &&
           (has_masks || x.most_length * x.most_lines % per_square == 0);
  }

  template <bool In>
  static HWY_NOINLINE void move_packed(const Grid grid, const BundleMatrices<T>& x) {
    const Index along = x.by_rows ? slots : grid.down;
    const Index length = x.most_length;
    const Index wrap = (x.by_rows ? grid.down : slots) - (length - 1) * along;
    const Index count = length * x.most_lines;
    Pointers line;
    std::copy_n(x.data.begin(), slots, line.begin());
    T* place = grid.at(0, 0);
    Index left = length;
    const auto next = [&]() HWY_ATTR {
      left = left == 1 ? length : left - 1;
      return std::exchange(place, place + (left == length ? wrap : along));
    };
    Index i = 0;
    for (; i + per_square <= count; i += per_square) {
      move_square<In>(line, i, next);
    }
    if (has_masks && i < count) {
      const auto mask = hn::FirstN(typename Vec::Tag(), (count - i) * parts);
      move_ragged<In>(line, i, count - i, next, [mask](int /*slot*/) HWY_ATTR { return mask; });
    }
  }

  // Gives evenly spaced elements of the grid, one at each call.
  static HWY_INLINE auto walk(T* place, Index along) {
    return [place, along]() mutable { return std::exchange(place, hidden(place + along)); };
  }

  template <int Cols>
  static HWY_INLINE void exchange(T* own, T* const* others, const typename N::Mask* masks,
                                  int count, Index at) {
    N old[Cols];
    N fresh[Cols];
    SHOAL_UNROLL for (int c = 0; c < Cols; ++c) {
      old[c] = fresh[c] = N::load(own + at + c * slots);
    }
    for (int i = 0; i < count; ++i) {
      T* const other = hidden(others[i] + at);
      const auto mask = masks[i];
      SHOAL_UNROLL for (int c = 0; c < Cols; ++c) {
        const N value = N::load(other + c * slots);
        N::choose(mask, old[c], value).store(other + c * slots);
        fresh[c] = N::choose(mask, value, fresh[c]);
      }
    }
    SHOAL_UNROLL for (int c = 0; c < Cols; ++c) { fresh[c].store(own + at + c * slots); }
  }

  // Between the next `count` elements of the grid and a square's vectors.
  template <bool In, class Next>
  static HWY_INLINE void move_vectors(Lines& square, Index count, Next& next) {
    SHOAL_UNROLL for (int k = 0; k < per_square; ++k) {
      T* const place = k < count ? next() : nullptr;
      SHOAL_UNROLL for (int part = 0; part < parts; ++part) {
        auto* const vectors = reinterpret_cast<Real*>(place);
        if constexpr (!In) {
          square[k * parts + part] = k < count ? Vec::load(vectors + part * slots) : Vec::zero();
        } else if (k < count) {
          Vec::store(square[k * parts + part], vectors + part * slots);
        }
      }
    }
  }

  template <bool In, class Next>
  static HWY_INLINE void move_square(const Pointers& line, Index i,
                                     Next&& next)  // NOLINT(*-std-forward)
  {
    Lines square;
    if constexpr (In) {
      SHOAL_UNROLL for (int slot = 0; slot < slots; ++slot) {
        square[slot] = Vec::load(reinterpret_cast<Real*>(line[slot] + i));
      }
      Square<Real, slots>::transpose(square);
    }
    move_vectors<In>(square, per_square, next);
    if constexpr (!In) {
      Square<Real, slots>::transpose(square);
      SHOAL_UNROLL for (int slot = 0; slot < slots; ++slot) {
        Vec::store(square[slot], reinterpret_cast<Real*>(line[slot] + i));
      }
    }
  }

  template <bool In, class Next, class MaskOf>
  static HWY_INLINE void move_ragged(const Pointers& line, Index i, Index count, Next next,
                                     const MaskOf& mask_of) {
    const typename Vec::Tag tag;
    Lines square;
    if constexpr (In) {
      SHOAL_UNROLL for (int slot = 0; slot < slots; ++slot) {
        square[slot] = hn::MaskedLoad(mask_of(slot), tag, reinterpret_cast<Real*>(line[slot] + i));
      }
      Square<Real, slots>::transpose(square);
    }
    move_vectors<In>(square, count, next);
    if constexpr (!In) {
      Square<Real, slots>::transpose(square);
      SHOAL_UNROLL for (int slot = 0; slot < slots; ++slot) {
        hn::BlendedStore(square[slot], mask_of(slot), tag, reinterpret_cast<Real*>(line[slot] + i));
      }
    }
  }

  template <bool In>
  static HWY_INLINE void move_element(T* element, T* place, int slot) {
    SHOAL_UNROLL for (int part = 0; part < parts; ++part) {
      Real& own = reinterpret_cast<Real*>(element)[part];
      Real& copy = reinterpret_cast<Real*>(place)[part * slots + slot];
      (In ? copy : own) = In ? own : copy;
    }
  }

  T* room_;
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
