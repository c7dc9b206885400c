#pragma once

#include "cpu/linalg/bundle.hpp"
#include "cpu/multiply/driver.hpp"
#include "cpu/multiply/run.hpp"
#include "cpu/thread_scratch.hpp"
#include "device/workers.hpp"
#include "ops/linalg/pivot_checks.hpp"
#include "support/math/complex_range.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace shoal::cpu {

/// Null for swaps alone, which are never bundled.
template <class T>
typename BundleSet<T>::Kernel kernel_for(const BundleSet<T>& bundles, ops::Lapack::Action action) {
  using Action = ops::Lapack::Action;
  switch (action) {
    case Action::cholesky: return bundles.cholesky;
    case Action::lu: return bundles.lu;
    case Action::solve_cholesky: return bundles.solve_cholesky;
    case Action::solve_lu: return bundles.solve_lu;
    case Action::swap_rows: break;
  }
  return nullptr;
}

/// Factorises or solves a group of items of one shape with the level-3 kernels. A factorisation
/// halves its columns down to narrow panels, which the whole group does together, in bundles.
template <class T>
class LapackBlocks {
 public:
  // NOLINTNEXTLINE(*-member-init): `run` lists the items
  LapackBlocks(Driver<T> driver, const BundleSet<T>& bundles, backend::Workers& workers,
               const ops::Lapack& op, const ops::System& system)
      : driver_(driver), bundles_(bundles), workers_(workers), op_(op), system_(system) {}

  /// As many as stay in the cache together.
  static Index group_size(const ops::Lapack& op, const ops::System& system,
                          const BundleSet<T>& bundles) {
    if (system.m == 0) {
      return max_run;
    }
    const Index room = op.factorises() ? Index{1} << 20 : Index{16} << 10;
    const Index row_bytes = (system.n + (op.solves() ? system.m : 0)) * Index{sizeof(T)};
    return std::clamp<Index>(room / row_bytes / system.m, 1,
                             op.factorises() ? bundles.slots : max_run);
  }

  void run(Index first, Index count) {
    first_ = first;
    count_ = count;
    op_.x.write_out(first, count, x_.data());
    if (!op_.factorises()) {
      if (system_.m > 0) {
        solve();
      }
      for (Index r = 0; op_.finds_zeros && r < count; ++r) {
        info(r) = ops::first_zero_pivot<T>(op_.factors[first + r], system_);
      }
      return;
    }
    for (Index r = 0; r < count; ++r) {
      info(r) = 0;
    }
    op_.is_cholesky() ? cholesky(0, system_.n) : lu(0, system_.n);
    for (Index r = 0; op_.finds_lost_pivots && r < count; ++r) {
      info(r) = ops::first_lost_pivot<T>(x_[r], system_, bound_of_upper(r));
    }
  }

 private:
  static constexpr Index cholesky_panel = 32;
  static constexpr Index lu_panel = 16;
  static constexpr Index tallest_panel = 2048;  // as the scratch allows
  static constexpr T minus_one{-1};

  [[nodiscard]] Views<T> x(Index i = 0, Index j = 0) const {
    return Run<T>::views(x_.data(), system_.x).from(i, j);
  }
  [[nodiscard]] std::int32_t& info(Index r) const {
    return *static_cast<std::int32_t*>(op_.info[first_ + r]);
  }
  [[nodiscard]] std::int32_t* pivots(Index r) const {
    return static_cast<std::int32_t*>(op_.pivots[first_ + r]);
  }
  void note_bad_pivot(Index r, Index position) const {
    info(r) = info(r) == 0 ? static_cast<std::int32_t>(position) : info(r);
  }

  // The largest size in U, if the vector kernel can find it, and otherwise infinity.
  [[nodiscard]] detail::Real<T> bound_of_upper(Index r) const {
    const bool by_columns = system_.x.row_stride == 1;
    if (!by_columns && system_.x.col_stride != 1) {
      return std::numeric_limits<detail::Real<T>>::infinity();
    }
    detail::Real<T> largest = 0;
    for (Index k = 0; k < system_.steps; ++k) {
      largest = std::max(
          largest, driver_.kernels.lines.largest_size(x(by_columns ? 0 : k, k).item(r),
                                                      by_columns ? k + 1 : system_.steps - k));
    }
    return largest;
  }

  // Rows are quick to swap and to solve, so small items are copied into rows for LU.
  void solve() const {
    if (op_.mirrors()) {
      invert_cholesky();
      return;
    }
    Scratch::Frame frame(driver_.scratch);
    const bool staged = op_.action == ops::Lapack::Action::solve_lu && system_.n > 1 &&
                        std::max(system_.m, system_.n) <= small_size;
    const Index pitch = round_up(system_.n, driver_.kernels.slots);
    const Views<T> y = staged ? frame.take_matrices<T>(count_, pitch, system_.m).transposed() : x();
    const auto swap_all = [&] {
      for (Index r = 0; staged && r < count_; ++r) {
        bundles_.swap_rows(y.item(r), system_.m, pitch, pivots(r), system_.transposed);
      }
      swap_rows(0, staged ? 0 : system_.steps, 0, system_.n);
    };
    if (op_.inverts) {
      set_identity(y, staged);
    } else if (staged) {
      driver_.kernels.copy(count_, system_.m, system_.n, x(), y);
    }
    if (!system_.transposed) {
      swap_all();
    }
    if (op_.solves()) {
      substitute_twice(y, 0, system_.n);
    }
    if (system_.transposed) {
      swap_all();
    }
    if (staged) {
      driver_.kernels.copy(count_, system_.m, system_.n, y, x());
    }
  }

  // Only the lower triangle of the solution is kept. A small one is made in rows, in scratch, and
  // comes out of there in full.
  void invert_cholesky() const {
    const Index n = system_.n;
    const bool by_columns = system_.x.row_stride == 1;
    if (n == 1 || n > small_size || (!by_columns && system_.x.col_stride != 1)) {
      // The lower triangle of the right half depends on the last rows of the factor alone.
      const Index half = n > small_size ? part_start(n, 1, 2) : n;
      set_identity(x(), false);
      substitute_twice(x(), 0, half);
      if (half < n) {
        substitute_twice(x(half, half), half, n - half);
      }
      for (Index r = 0; r < count_; ++r) {
        mirror(x_[r]);
      }
      return;
    }
    Scratch::Frame frame(driver_.scratch);
    const Views<T> y =
        frame.take_matrices<T>(count_, round_up(n, driver_.kernels.slots), n).transposed();
    set_identity(y, true);
    // `expand` writes those rows as columns, which conjugates a Hermitian matrix.
    substitute_twice(y, 0, n, by_columns && detail::is_complex<T>);
    driver_.kernels.expand(count_, n, true, y, by_columns ? x() : x().transposed());
  }

  // It goes by strips of columns, so that both triangles are walked in whole cache lines.
  void mirror(T* item) const {
    constexpr Index strip = 16;
    const auto at = [item, layout = system_.x](Index i, Index j) -> T& {
      return item[i * layout.row_stride + j * layout.col_stride];
    };
    for (Index col = 0; col < system_.n; col += strip) {
      for (Index i = col; i < system_.m; ++i) {
        for (Index j = col, end = std::min(i, col + strip); j < end; ++j) {
          at(j, i) = math::conjugate_if(true, at(i, j));
        }
      }
    }
    for (Index k = 0; detail::is_complex<T> && k < system_.n; ++k) {
      at(k, k) = std::real(at(k, k));
    }
  }

  // Solves for `cols` columns of Y, with the factors' rows and columns from `first` on.
  void substitute_twice(const Views<T>& y, Index first, Index cols, bool conjugate = false) const {
    const Index rows = system_.m - first;
    std::array<T*, max_run> factors;  // NOLINT(*-member-init)
    op_.factors.write_out(first_, count_, factors.data());
    const auto run = [&](const ops::Substitution& step, Index skipped, const Views<T>& ordered) {
      Views<T> l = Run<T>::views(factors.data(), step.shape.inputs.a);
      l.offset = step.factors_offset;
      l.conjugate = l.conjugate != conjugate;
      substitute(rows, cols, l.from(skipped, skipped), ordered,
                 step.shape.a_structure == math::Structure::unit_triangular);
    };
    run(op_.forward(system_), first, y);
    run(op_.backward(system_), 0, y.rows_reversed(rows));
  }

  // The gaps between the lines of a copy are its own.
  void set_identity(const Views<T>& y, bool is_copy) const {
    const Views<T> square = y.col_stride == 1 ? y.transposed() : y;
    const Index n = system_.n;
    for (Index r = 0; r < count_; ++r) {
      if (is_copy || (square.row_stride == 1 && square.col_stride == n)) {
        std::fill_n(square.item(r), n * square.col_stride, T{0});
      } else {
        for (Index j = 0; j < n; ++j) {
          for (Index i = 0; i < n; ++i) {
            *square.from(i, j).item(r) = T{0};
          }
        }
      }
      for (Index k = 0; k < n; ++k) {
        *square.from(k, k).item(r) = T{1};
      }
    }
  }

  // The swaps of the steps [begin, end), in the columns [col, col_end).
  void swap_rows(Index begin, Index end, Index col, Index col_end) const {
    const Index down = system_.x.row_stride;
    const Index across = system_.x.col_stride;
    const Index strip = across == 1 ? col_end - col : 32;
    for (Index r = 0; begin < end && r < count_; ++r) {
      const std::int32_t* const own = pivots(r);
      for (Index j = col; j < col_end; j += strip) {
        T* const top = x(0, j).item(r);
        const Index cols = std::min(strip, col_end - j);
        for (Index done = begin; done < end; ++done) {
          const Index k = system_.transposed ? end - 1 - (done - begin) : done;
          if (const Index other = own[k]; other != k && other >= 0 && other < system_.m) {
            swap_lines(top + k * down, top + other * down, across, cols);
          }
        }
      }
    }
  }

  void swap_lines(T* a, T* b, Index stride, Index count) const {
    if (stride == 1 && count >= 8) {
      driver_.kernels.lines.swap({a, b, count});
      return;
    }
    for (; count > 0; --count, a += stride, b += stride) {
      std::swap(*a, *b);
    }
  }

  // Calls `compute(driver, part)` for the parts of work of so many multiply-adds.
  template <class Compute>
  void in_parts(double arithmetic, const Compute& compute) const {
    const auto parts =
        static_cast<Index>(std::clamp(arithmetic / 400e3, 1.0, 1.0 * workers_.threads()));
    if (parts == 1) {
      compute(driver_, Part{});
      return;
    }
    workers_.parallel(parts, backend::Duration::unknown, [&](Index part) {
      const ThreadScratch scratch;
      compute(Driver<T>{driver_.kernels, *scratch}, Part{part, parts});
    });
  }

  static double product(Index m, Index n, Index k) {
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  }

  void substitute(Index m, Index n, Views<T> l, Views<T> y, bool unit) const {
    if (!op_.factorises() && std::max(m, n) <= small_size) {
      triangular_small<T>(driver_, {m, n, l, y, ones<T>, count_, true, unit});
      return;
    }
    for (Index r = 0; r < count_; ++r, ++l.items, ++y.items) {
      in_parts(product(m, m, n) / 2, [&](Driver<T> driver, Part part) {
        triangular_large<T>(driver, {m, n, l, y, ones<T>, 1, true, unit}, part);
      });
    }
  }

  // C -= A B, in the lower triangle alone for Cholesky.
  void subtract(Index m, Index n, Index k, Views<T> a, Views<T> b, Views<T> c) const {
    for (Index r = 0; m > 0 && r < count_; ++r, ++a.items, ++b.items, ++c.items) {
      Multiply<T> update{m, n, k, a, b, c, {&minus_one}, ones<T>};
      update.region = op_.is_cholesky() ? Region::lower : Region::full;
      in_parts(product(m, n, k),
               [&](Driver<T> driver, Part part) { multiply_large(driver, update, {}, part); });
    }
  }

  // The panel that starts on the diagonal at `start`. Inlined, its bundle would be in every frame
  // of the recursion.
  [[gnu::noinline]] void factorise_bundle(Index start, Index rows, Index cols) const {
    Bundle<T> bundle;  // NOLINT(*-member-init): a factorisation reads only what is set here
    for (int slot = 0; slot < bundles_.slots; ++slot) {
      const Index r = std::min<Index>(slot, count_ - 1);
      bundle.x.describe(slot, rows, cols, system_.x);
      bundle.x.data[slot] = x(start, start).item(r);
      bundle.pivots[slot] = op_.is_cholesky() ? nullptr : pivots(r) + start;
    }
    bundle.screens_pivots = false;
    Scratch::Frame frame(driver_.scratch);
    bundle.room = frame.take<T>(bundle_room(rows, cols) * bundles_.slots);
    kernel_for(bundles_, op_.action)(bundle);
    for (Index r = 0; r < count_; ++r) {
      if (bundle.info[r] != 0) {
        note_bad_pivot(r, start + bundle.info[r]);
      }
      for (Index k = 0; !op_.is_cholesky() && k < std::min(rows, cols); ++k) {
        bundle.pivots[r][k] += static_cast<std::int32_t>(start);
      }
    }
  }

  // The rows and columns [begin, end).
  void cholesky(Index begin, Index end) const {
    if (end - begin <= cholesky_panel) {
      factorise_bundle(begin, end - begin, end - begin);
      return;
    }
    const Index middle = begin + part_start(end - begin, 1, 2);
    const Views<T> below = x(middle, begin);
    Views<T> top = x(begin, begin);
    top.conjugate = detail::is_complex<T>;
    cholesky(begin, middle);
    substitute(middle - begin, end - middle, top, below.transposed(), false);
    subtract(end - middle, end - middle, middle - begin, below,
             below.transposed(detail::is_complex<T>), x(middle, middle));
    cholesky(middle, end);
  }

  // The columns [begin, end), from the diagonal down.
  void lu(Index begin, Index end) const {
    const Index rows = system_.m - begin;
    const Index cols = end - begin;
    if (cols <= lu_panel && rows <= tallest_panel) {
      factorise_bundle(begin, rows, cols);
      return;
    }
    if (cols == 1) {
      for (Index r = 0; r < count_; ++r) {
        factorise_column(r, begin);
      }
      return;
    }
    const Index left = std::min(rows, cols <= lu_panel ? cols / 2 : part_start(cols, 1, 2));
    const Index middle = begin + left;
    lu(begin, middle);
    swap_rows(begin, middle, middle, end);
    substitute(left, end - middle, x(begin, begin), x(begin, middle), true);
    if (middle < system_.m) {
      subtract(rows - left, end - middle, left, x(middle, begin), x(begin, middle),
               x(middle, middle));
      lu(middle, end);
      swap_rows(middle, std::min(end, system_.m), begin, middle);
    }
  }

  void factorise_column(Index r, Index k) const {
    T* const column = x(0, k).item(r);
    const Index down = system_.x.row_stride;
    Index best = k;
    auto largest = math::magnitude_of(column[k * down]);
    for (Index i = k + 1; i < system_.m; ++i) {
      if (const auto size = math::magnitude_of(column[i * down]); size > largest) {
        largest = size;
        best = i;
      }
    }
    pivots(r)[k] = static_cast<std::int32_t>(best);
    std::swap(column[k * down], column[best * down]);
    const T pivot = column[k * down];
    if (pivot == T{0}) {
      note_bad_pivot(r, k + 1);
      return;
    }
    for (Index i = k + 1; i < system_.m; ++i) {
      column[i * down] = math::divided(column[i * down], pivot);
    }
  }

  Driver<T> driver_;
  const BundleSet<T>& bundles_;
  backend::Workers& workers_;
  const ops::Lapack& op_;
  const ops::System& system_;
  Index first_ = 0;
  Index count_ = 0;
  std::array<T*, max_run> x_;
};

}  // namespace shoal::cpu
