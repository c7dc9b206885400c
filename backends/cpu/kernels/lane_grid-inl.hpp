// A copy of several matrices, interleaved element by element, and the way there and back.

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// It lies in rows, and holds zeros wherever a lane's matrix is smaller than it.
template <class T>
class Grid {
  using N = Numbers<T>;
  using Real = typename N::Real;
  using Vec = typename N::Vec;
  using Lines = typename Square<Real, N::lanes>::Lines;
  static constexpr int parts = N::complex ? 2 : 1;
  static constexpr int per_square = N::lanes / parts;

 public:
  static constexpr int lanes = N::lanes;

  HWY_INLINE Grid(T* room, const LaneMatrices<T>& matrices)
      : rows(matrices.most_rows()),
        cols(matrices.most_cols()),
        down(lane_pitch(cols) * lanes),
        room_(room) {}

  const Index rows;
  const Index cols;
  const Index down;  ///< From a row to the next.

  [[nodiscard]] HWY_INLINE T* at(Index i, Index j) const { return room_ + i * down + j * lanes; }
  [[nodiscard]] HWY_INLINE T* end() const { return room_ + lane_room(rows, cols) * lanes; }

  /// The rectangle that ends before the given row and column.
  HWY_INLINE void clear(Index row, Index col, Index row_end, Index col_end) const {
    for (Index i = row; col < col_end && i < row_end; ++i) {
      T* to = at(i, col);
      for (Index j = col; j < col_end; ++j, step(to, lanes)) {
        N::of(Vec::zero()).store(to);
      }
    }
  }

  /// With `lower`, what lies above the diagonal is left as it is.
  HWY_INLINE void load(const LaneMatrices<T>& from, bool lower) const {
    const Index whole_rows = from.by_rows ? from.least_lines : from.least_length;
    const Index whole_cols = from.by_rows ? from.least_length : from.least_lines;
    clear(0, whole_cols, lower ? 0 : whole_rows, round_up(cols, lane_block));
    clear(whole_rows, 0, round_up(rows, lane_block), round_up(cols, lane_block));
    move<true>(*this, from, lower);
  }

  HWY_INLINE void store(const LaneMatrices<T>& to, bool lower) const {
    move<false>(*this, to, lower);
  }

 private:
  using Pointers = std::array<T*, lanes>;

  template <bool In>
  static HWY_NOINLINE void move(const Grid grid, const LaneMatrices<T>& x, bool lower) {
    const Index along = x.by_rows ? lanes : grid.down;
    const bool to_diagonal = lower && x.by_rows;
    const bool alike = x.least_lines == x.most_lines && x.least_length == x.most_length;
    Pointers line;
    std::copy_n(x.data.begin(), lanes, line.begin());
    for (Index j = 0; j < x.most_lines; ++j) {
      T* const first = x.by_rows ? grid.at(j, 0) : grid.at(0, j);
      const Index begin = lower && !x.by_rows ? j : 0;
      const Index end = to_diagonal ? j + 1 : x.most_length;
      const Index common = j >= x.least_lines ? 0 : to_diagonal ? j + 1 : x.least_length;
      const auto end_of = [&](int lane) {
        return j >= x.lines[lane] ? 0 : to_diagonal ? j + 1 : x.length[lane];
      };
      Index i = begin;
      for (; x.contiguous && i + per_square <= common; i += per_square) {
        move_square<In>(line, i, first + i * along, along);
      }
      if (i == end) {
      } else if (has_masks && x.contiguous && alike) {
        const auto mask = hn::FirstN(typename Vec::Tag(), (end - i) * parts);
        move_ragged<In>(line, i, end - i, first + i * along, along,
                        [mask](int /*lane*/) HWY_ATTR { return mask; });
      } else if (has_masks && x.contiguous) {
        for (; i < end; i += per_square) {
          move_ragged<In>(line, i, end - i, first + i * along, along, [&](int lane) HWY_ATTR {
            return hn::FirstN(typename Vec::Tag(),
                              std::clamp<Index>(end_of(lane) - i, 0, per_square) * parts);
          });
        }
      } else if (alike && i > begin) {
        move_square<In>(line, end - per_square, first + (end - per_square) * along, along);
      } else {
        for (int lane = 0; lane < lanes; ++lane) {
          move_elements<In>(line[lane], x.along[lane], i, end_of(lane), first, along, lane);
        }
      }
      SHOAL_UNROLL for (int lane = 0; lane < lanes; ++lane) { line[lane] += x.across[lane]; }
    }
  }

  // Between the first `count` elements of the grid from `place` on, and a square's vectors.
  template <bool In>
  static HWY_INLINE void move_vectors(Lines& square, Index count, T* place, Index along) {
    SHOAL_UNROLL for (int k = 0; k < per_square; ++k, step(place, along)) {
      SHOAL_UNROLL for (int part = 0; part < parts; ++part) {
        Real* const vector = reinterpret_cast<Real*>(place) + part * lanes;
        if constexpr (!In) {
          square[k * parts + part] = k < count ? Vec::load(vector) : Vec::zero();
        } else if (k < count) {
          Vec::store(square[k * parts + part], vector);
        }
      }
    }
  }

  template <bool In>
  static HWY_INLINE void move_square(const Pointers& line, Index i, T* place, Index along) {
    Lines square;
    if constexpr (In) {
      SHOAL_UNROLL for (int lane = 0; lane < lanes; ++lane) {
        square[lane] = Vec::load(reinterpret_cast<Real*>(line[lane] + i));
      }
      Square<Real, lanes>::transpose(square);
    }
    move_vectors<In>(square, per_square, place, along);
    if constexpr (!In) {
      Square<Real, lanes>::transpose(square);
      SHOAL_UNROLL for (int lane = 0; lane < lanes; ++lane) {
        Vec::store(square[lane], reinterpret_cast<Real*>(line[lane] + i));
      }
    }
  }

  template <bool In, class MaskOf>
  static HWY_INLINE void move_ragged(const Pointers& line, Index i, Index count, T* place,
                                     Index along, const MaskOf& mask_of) {
    const typename Vec::Tag tag;
    Lines square;
    if constexpr (In) {
      SHOAL_UNROLL for (int lane = 0; lane < lanes; ++lane) {
        square[lane] = hn::MaskedLoad(mask_of(lane), tag, reinterpret_cast<Real*>(line[lane] + i));
      }
      Square<Real, lanes>::transpose(square);
    }
    move_vectors<In>(square, count, place, along);
    if constexpr (!In) {
      Square<Real, lanes>::transpose(square);
      SHOAL_UNROLL for (int lane = 0; lane < lanes; ++lane) {
        hn::BlendedStore(square[lane], mask_of(lane), tag, reinterpret_cast<Real*>(line[lane] + i));
      }
    }
  }

  template <bool In>
  static HWY_INLINE void move_elements(T* line, Index stride, Index begin, Index end, T* first,
                                       Index along, int lane) {
    for (Index i = begin; i < end; ++i) {
      SHOAL_UNROLL for (int part = 0; part < parts; ++part) {
        Real& own = reinterpret_cast<Real*>(line + i * stride)[part];
        Real& copy = reinterpret_cast<Real*>(first + i * along)[part * lanes + lane];
        (In ? copy : own) = In ? own : copy;
      }
    }
  }

  T* room_;
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
