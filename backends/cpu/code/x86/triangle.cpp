// Machine code for real trsm and trmm. As in the compiled kernels, a vector runs along a row of X,
// so that each slot is a right-hand side of its own, and the rows above a tile are kept in the
// room.

#include "cpu/code/x86/assembler.hpp"

#include <algorithm>
#include <numeric>

namespace shoal::cpu {
namespace {

class TriangleWriter {
  using Constant = Assembler::Constant;

 public:
  explicit TriangleWriter(Assembler& as)
      : as_(as),
        m_(as.shape.m),
        x_(as.shape.c),
        solves_(as.mode.style.action == ops::Level3::Action::solve),
        unit_(as.shape.a_structure == math::Structure::unit_triangular),
        in_rows_(as.shape.n == 1 || x_.col_stride == 1),
        kept_at_(reciprocals_at + round_up(m_ * as.size, 64)) {}

  void write() {
    if (solves_ && !unit_) {
      invert_diagonal();
    }
    as_.for_each_panel(as_.bands(as_.shape.n), as_.wide ? 4 : 3, false,
                       {{&as_.c, x_.col_stride * as_.size}},
                       [&](Panel panel) { write_panel(panel); });
  }

 private:
  static constexpr Index reciprocals_at = sizeof(KernelScalars);

  [[nodiscard]] Location l(Index i, Index j) const {
    const math::Layout& layout = as_.shape.inputs.a;
    return {as_.a, (i * layout.row_stride + j * layout.col_stride) * as_.size};
  }
  [[nodiscard]] Location x(Index i, Index j) const {
    return {as_.c, (i * x_.row_stride + j * x_.col_stride) * as_.size};
  }
  [[nodiscard]] Index bytes(Index v) const { return panel_[v].count * as_.size; }
  [[nodiscard]] Index vectors() const { return std::ssize(panel_); }
  [[nodiscard]] Index row_bytes() const { return vectors() * as_.slots * as_.size; }
  [[nodiscard]] Location kept(Index row, Index v) const {
    return {as_.room, kept_at_ + row * row_bytes() + v * as_.slots * as_.size};
  }
  int& reg(Index i, Index v) { return regs_[v * height_ + i]; }
  // Those that no tile has: one for each vector of a row above, and one more.
  int& spare(Index i = 0) { return regs_[vectors() * height_ + i]; }

  // Up to 16 bytes of the diagonal. Spare slots repeat the first.
  void gather_diagonal(int r, Index first) {
    as_.broadcast(r, l(first, first), 16);
    const Xbyak::Ymm to = Assembler::vector(r, 16);
    for (Index i = 1; i < std::min(as_.group, m_ - first); ++i) {
      const Xbyak::Address element = Assembler::at(l(first + i, first + i));
      as_.doubles ? as_.x86.vmovhpd(to, to, element)
                  : as_.x86.vinsertps(to, to, element, static_cast<std::uint8_t>(i << 4));
    }
  }

  // As `invert_diagonals`, in AVX2 whatever the processor.
  void invert_diagonal() {
    constexpr std::uint8_t not_at_least = 0x19;
    constexpr std::uint8_t not_at_most = 0x16;
    CodeWriter& x86 = as_.x86;
    as_.zero(0);
    for (Index first = 0; first < m_; first += 2 * as_.group) {
      const Index bytes = m_ - first > as_.group ? 32 : 16;
      const Xbyak::Ymm value = Assembler::vector(1, bytes);
      const Xbyak::Ymm other = Assembler::vector(2, bytes);
      gather_diagonal(1, first);
      if (bytes == 32) {
        gather_diagonal(2, first + as_.group);
        x86.vinsertf128(value, value, Assembler::vector(2, 16), 1);
      }
      x86.vmovaps(other, as_.constant(Constant::ones));
      as_.doubles ? x86.vdivpd(other, other, value) : x86.vdivps(other, other, value);
      x86.vmovaps(Assembler::at({as_.room, reciprocals_at + first * as_.size}), other);
      x86.vandps(value, value, as_.constant(Constant::all_but_sign));
      for (const auto& [limit, test] : {std::pair(Constant::least_divisor, not_at_least),
                                        std::pair(Constant::greatest_divisor, not_at_most)}) {
        as_.doubles ? x86.vcmppd(other, value, as_.constant(limit), test)
                    : x86.vcmpps(other, value, as_.constant(limit), test);
        x86.vorps(x86.ymm0, x86.ymm0, x86.ymm2);
      }
    }
    x86.vtestps(x86.ymm0, x86.ymm0);
    as_.fail_unless_zero();
  }

  void write_panel(Panel panel) {
    panel_ = panel;
    const Index unit = in_rows_ ? 1 : as_.group;
    height_ = std::min<Index>(8, (as_.registers - vectors() - 1) / vectors() / unit * unit);
    regs_.resize(as_.registers);
    std::iota(regs_.begin(), regs_.end(), 0);
    // The short tile goes on top, where there are no rows above to take in.
    for (Band rows{0, (m_ - 1) % height_ + 1}; rows.start < m_; rows = {rows.end(), height_}) {
      as_.fetch(rows.count * length_of(panel));
      move(rows, true);
      solves_ ? solve(rows) : multiply(rows);
      move(rows, false);
    }
  }

  void move(const Band& rows, bool loads) {
    for (Index v = 0; v < vectors(); ++v) {
      const Band& band = panel_[v];
      for (Index i = 0; in_rows_ && i < rows.count; ++i) {
        const Location place = x(rows.start + i, band.start);
        loads ? as_.load(reg(i, v), place, bytes(v))
              : as_.store(reg(i, v), place, 0, bytes(v), spare());
      }
      for (Index i = 0; !in_rows_ && i < rows.count; i += as_.group) {
        const Index count = std::min(as_.group, rows.count - i);
        const bool reversed = x_.row_stride < 0;
        const Assembler::Across lines{x(reversed ? m_ - 1 : 0, band.start),
                                      x_.col_stride * as_.size,
                                      band.count,
                                      m_,
                                      reversed ? m_ - rows.start - i - count : rows.start + i,
                                      count};
        const std::span rs(&reg(i, v), as_.group);
        const auto face = [&] { std::ranges::reverse(rs.first(reversed ? count : 0)); };
        face();
        loads ? as_.load_across(lines, rs, spare()) : as_.store_across(lines, rs, spare());
        face();
      }
    }
  }

  void scale_by_alpha(const Band& rows) {
    for (Index v = 0; v < vectors(); ++v) {
      for (Index i = 0; i < rows.count; ++i) {
        as_.scale_by_alpha(reg(i, v), bytes(v), spare());
      }
    }
  }

  void scale_row(Index i, Location by) {
    as_.broadcast(spare(), by, bytes(0));
    for (Index v = 0; v < vectors(); ++v) {
      as_.multiply(reg(i, v), Assembler::vector(spare(), bytes(v)), bytes(v));
    }
  }

  // Adds an element of L times a row to row i of the tile, or subtracts it to solve.
  template <class Row>
  void update(Index i, Location factor, const Row& row) {
    if (vectors() == 1) {
      as_.multiply_add_number(reg(i, 0), row(0), factor, bytes(0), spare(), solves_);
      return;
    }
    as_.broadcast(spare(), factor, bytes(0));
    for (Index v = 0; v < vectors(); ++v) {
      as_.multiply_add(reg(i, v), row(v), Assembler::vector(spare(), bytes(v)), bytes(v), solves_);
    }
  }

  void update_within(const Band& rows, Index i, Index p) {
    update(i, l(rows.start + i, rows.start + p), [&](Index v) { return reg(p, v); });
  }

  // A solve takes the rows above from the top down, and a product from the diagonal up.
  void update_from_above(const Band& rows) {
    const Index direction = solves_ ? 1 : -1;
    const auto take = [&](Index done) {
      const Index p = solves_ ? done : rows.start - 1 - done;
      for (Index v = 0; v < vectors(); ++v) {
        as_.load(spare(1 + v), kept(p, v), bytes(v), 64);
      }
      for (Index i = 0; i < rows.count; ++i) {
        update(i, l(rows.start + i, p), [&](Index v) { return spare(1 + v); });
      }
    };
    constexpr Index short_code = 16;
    as_.repeat(rows.start, rows.start * rows.count * vectors() <= short_code,
               {{&as_.a, direction * as_.shape.inputs.a.col_stride * as_.size},
                {&as_.room, direction * row_bytes()}},
               take);
  }

  void keep(const Band& rows) {
    for (Index i = 0; rows.end() < m_ && i < rows.count; ++i) {
      for (Index v = 0; v < vectors(); ++v) {
        as_.x86.vmovaps(Assembler::at(kept(rows.start + i, v)),
                        Assembler::vector(reg(i, v), bytes(v)));
      }
    }
  }

  void solve(const Band& rows) {
    scale_by_alpha(rows);
    update_from_above(rows);
    for (Index p = 0; p < rows.count; ++p) {
      if (!unit_) {
        scale_row(p, {as_.room, reciprocals_at + (rows.start + p) * as_.size});
      }
      for (Index i = p + 1; i < rows.count; ++i) {
        update_within(rows, i, p);
      }
    }
    keep(rows);
  }

  void multiply(const Band& rows) {
    keep(rows);
    for (Index p = rows.count - 1; p >= 0; --p) {
      for (Index i = p + 1; i < rows.count; ++i) {
        update_within(rows, i, p);
      }
      if (!unit_) {
        scale_row(p, l(rows.start + p, rows.start + p));
      }
    }
    update_from_above(rows);
    scale_by_alpha(rows);
  }

  Assembler& as_;
  const Index m_;
  const math::Layout x_;
  const bool solves_;
  const bool unit_;
  const bool in_rows_;
  const Index kept_at_;

  Panel panel_;
  Index height_ = 0;
  std::vector<int> regs_;  // transposing renames them
};

}  // namespace

void write_triangle(Assembler& as) { TriangleWriter(as).write(); }

}  // namespace shoal::cpu
