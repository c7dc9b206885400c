#pragma once

#include "cpu/code/x86/assembler.hpp"

#include <algorithm>

namespace shoal::cpu {

/// A matrix, with its strides in bytes.
struct Factor {
  Cursor* cursor;
  Index offset;
  Index down;
  Index across;
  bool conjugate;
  bool is_staged = false;

  [[nodiscard]] Location at(Index i, Index j) const {
    return {*cursor, offset + i * down + j * across};
  }
  [[nodiscard]] Factor transposed() const {
    return {cursor, offset, across, down, conjugate, is_staged};
  }
};

/// Copies an A that is symmetric, or that lies in rows, into whole columns in the room.
class Stager {
 public:
  explicit Stager(Assembler& as) : as_(as) {}

  Factor transpose(const Factor& from, Index rows, Index cols) {
    const Factor to = take(rows, cols, from.conjugate);
    for (const Band& band : as_.bands(rows)) {
      copy_across(from.transposed(), to, band, {0, cols}, cols, false);
    }
    return to;
  }

  // As in expand-inl.hpp, contiguous rows are read as the columns of the upper triangle.
  Factor expand(const Factor& given, Index order, bool hermitian) {
    const bool upper = given.across == as_.size;
    const Factor from = upper ? given.transposed() : given;
    const Factor to = take(order, order, given.conjugate != (upper && hermitian));
    for (const Band& band : as_.bands(order)) {
      const Band before{0, band.start};
      const Band after{band.end(), order - band.end()};
      copy(from, to, band, upper ? after : before);
      copy_across(from, to, band, upper ? before : after, order, hermitian);
      fold(from, to, band, order, upper, hermitian);
    }
    return to;
  }

 private:
  static constexpr Index most_unrolled = 16;

  // Columns that are a multiple of 512 bytes apart would share few of the cache's sets.
  Factor take(Index rows, Index cols, bool conjugate) {
    Index ld = round_up(rows, as_.slots) * as_.size;
    ld += ld % 512 == 0 ? 64 : 0;
    return {&as_.room, std::exchange(used_, used_ + round_up(ld * cols, 64)),
            as_.size,  ld,
            conjugate, true};
  }

  void put(int r, const Factor& to, const Band& band, Index col) {
    as_.store(r, to.at(band.start, col), 0, whole_bytes(band.count * as_.size), 0);
  }

  void copy(const Factor& from, const Factor& to, const Band& band, const Band& cols) {
    const auto column = [&](Index col) {
      as_.load(0, from.at(band.start, col), band.count * as_.size);
      put(0, to, band, col);
    };
    constexpr Index together = 4;
    as_.repeat(cols.count / together, cols.count <= most_unrolled,
               {{from.cursor, together * from.across}, {to.cursor, together * to.across}},
               [&](Index turn) {
                 for (Index i = 0; i < together; ++i) {
                   column(cols.start + turn * together + i);
                 }
               });
    for (Index col = cols.end() - cols.count % together; col < cols.end(); ++col) {
      column(col);
    }
  }

  // Hands `use` each of up to a group of columns of the transpose of `from`.
  template <class Use>
  void mirror(const Factor& from, const Band& band, const Band& cols, Index length, bool conjugates,
              const Use& use) {
    std::array rs{0, 1, 2, 3};
    int spare = 4;
    as_.load_across(
        {from.at(0, band.start), from.across, band.count, length, cols.start, cols.count},
        std::span(rs).first(as_.group), spare);
    for (Index i = 0; i < cols.count; ++i) {
      if (conjugates) {
        as_.multiply(rs[i], as_.constant(Assembler::Constant::negate_imaginary),
                     band.count * as_.size);
      }
      use(rs[i], cols.start + i);
    }
  }

  void copy_across(const Factor& from, const Factor& to, const Band& band, const Band& cols,
                   Index length, bool conjugates) {
    const auto some = [&](Index first, Index count) {
      mirror(from, band, {first, count}, length, conjugates,
             [&](int r, Index col) { put(r, to, band, col); });
    };
    const Index group = as_.group;
    as_.repeat(cols.count / group, cols.count <= most_unrolled,
               {{from.cursor, group * as_.size}, {to.cursor, group * to.across}},
               [&](Index turn) { some(cols.start + turn * group, group); });
    if (const Index rest = cols.count % group; rest > 0) {
      some(cols.end() - rest, rest);
    }
  }

  // The square on the diagonal.
  void fold(const Factor& from, const Factor& to, const Band& band, Index order, bool upper,
            bool hermitian) {
    constexpr int stored = 5;
    constexpr int zero = 6;
    const Index bytes = band.count * as_.size;
    const auto join = [&](int mirrored, Index col) {
      const Index diagonal = (col - band.start) * as_.size;
      as_.load(stored, from.at(band.start, col), bytes);
      const auto [begin, end] =
          upper ? std::pair(diagonal + as_.size, bytes) : std::pair(Index{0}, diagonal);
      if (begin < end) {
        as_.blend(stored, mirrored, begin, end, bytes);
      }
      if (hermitian) {
        as_.zero(zero);
        as_.blend(stored, zero, diagonal + as_.size / 2, diagonal + as_.size, bytes);
      }
      put(stored, to, band, col);
    };
    for (Index col = band.start; col < band.end(); col += as_.group) {
      mirror(from, band, {col, std::min(as_.group, band.end() - col)}, order, hermitian, join);
    }
  }

  Assembler& as_;
  Index used_ = sizeof(KernelScalars);
};

}  // namespace shoal::cpu
