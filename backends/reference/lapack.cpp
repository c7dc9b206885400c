#include "reference/lapack.hpp"

#include "ops/linalg/pivot_checks.hpp"
#include "reference/sum.hpp"
#include "support/math/complex_range.hpp"

#include <cmath>
#include <utility>

namespace shoal::reference {
namespace {

using ops::Lapack;

template <class T>
class LapackItem {
 public:
  LapackItem(const Lapack& op, const ops::System& system, Index item)
      : op_(op), system_(system), item_(item) {}

  void run() const {
    if (op_.factorises()) {
      info() = static_cast<std::int32_t>(op_.is_cholesky() ? cholesky() : lu());
      if (op_.finds_lost_pivots) {
        info() = ops::first_lost_pivot<T>(op_.x[item_], system_);
      }
      return;
    }
    if (op_.finds_zeros) {
      info() = ops::first_zero_pivot<T>(op_.factors[item_], system_);
    }
    for (Index j = 0; op_.inverts && j < system_.n; ++j) {
      for (Index i = 0; i < system_.m; ++i) {
        x(i, j) = i == j ? T{1} : T{0};
      }
    }
    for (Index k = 0; !system_.transposed && k < system_.steps; ++k) {
      swap_rows(k);
    }
    if (op_.solves()) {
      substitute(op_.forward(system_));
      substitute(op_.backward(system_));
    }
    for (Index k = system_.steps - 1; system_.transposed && k >= 0; --k) {
      swap_rows(k);
    }
    if (op_.mirrors()) {
      mirror();
    }
  }

 private:
  static T& at(void* data, const math::Layout& layout, Index i, Index j, Index offset = 0) {
    return static_cast<T*>(data)[offset + i * layout.row_stride + j * layout.col_stride];
  }
  [[nodiscard]] T& x(Index i, Index j) const { return at(op_.x[item_], system_.x, i, j); }
  [[nodiscard]] std::int32_t& pivot(Index k) const {
    return static_cast<std::int32_t*>(op_.pivots[item_])[k];
  }
  [[nodiscard]] std::int32_t& info() const { return *static_cast<std::int32_t*>(op_.info[item_]); }

  void mirror() const {
    for (Index j = 0; j < system_.n; ++j) {
      x(j, j) = std::real(x(j, j));
      for (Index i = j + 1; i < system_.m; ++i) {
        x(j, i) = math::conjugate_if(true, x(i, j));
      }
    }
  }

  void swap_rows(Index k) const {
    for (Index j = 0; pivot(k) >= 0 && pivot(k) < system_.m && j < system_.n; ++j) {
      std::swap(x(k, j), x(pivot(k), j));
    }
  }

  [[nodiscard]] Index cholesky() const {
    for (Index j = 0; j < system_.n; ++j) {
      for (Index k = 0; k < j; ++k) {
        for (Index i = j; i < system_.m; ++i) {
          x(i, j) -= x(i, k) * math::conjugate_if(true, x(j, k));
        }
      }
      if (!(std::real(x(j, j)) > 0)) {
        return j + 1;
      }
      const auto root = std::sqrt(std::real(x(j, j)));
      x(j, j) = root;
      for (Index i = j + 1; i < system_.m; ++i) {
        x(i, j) /= root;
      }
    }
    return 0;
  }

  [[nodiscard]] Index lu() const {
    Index first_zero = 0;
    for (Index k = 0; k < system_.steps; ++k) {
      Index best = k;
      for (Index i = k + 1; i < system_.m; ++i) {
        best = math::magnitude_of(x(i, k)) > math::magnitude_of(x(best, k)) ? i : best;
      }
      pivot(k) = static_cast<std::int32_t>(best);
      swap_rows(k);
      if (x(k, k) == T{0}) {
        first_zero = first_zero == 0 ? k + 1 : first_zero;
        continue;
      }
      for (Index i = k + 1; i < system_.m; ++i) {
        x(i, k) = math::divided(x(i, k), x(k, k));
      }
      for (Index j = k + 1; j < system_.n; ++j) {
        for (Index i = k + 1; i < system_.m; ++i) {
          x(i, j) -= x(i, k) * x(k, j);
        }
      }
    }
    return first_zero;
  }

  void substitute(const ops::Substitution& step) const {
    const ops::Shape& shape = step.shape;
    const auto l = [&](Index i, Index j) {
      return math::conjugate_if(shape.inputs.a.conjugate,
                                at(op_.factors[item_], shape.inputs.a, i, j, step.factors_offset));
    };
    const auto y = [&](Index i, Index j) -> T& {
      return at(op_.x[item_], shape.c, i, j, step.x_offset);
    };
    for (Index j = 0; j < shape.n; ++j) {
      for (Index i = 0; i < shape.m; ++i) {
        y(i, j) -= sum_of<T>(i, [&](Index k) { return l(i, k) * y(k, j); });
        if (shape.a_structure == math::Structure::triangular) {
          y(i, j) = math::divided(y(i, j), l(i, i));
        }
      }
    }
  }

  const Lapack& op_;
  const ops::System& system_;
  Index item_;
};

}  // namespace

void run(const Lapack& op) {
  math::visit_element(op.type, [&]<class T>(T) {
    for (const auto& [system, first, count] : op.bins()) {
      for (Index item = first; item < first + count; ++item) {
        LapackItem<T>(op, system, item).run();
      }
    }
  });
}

}  // namespace shoal::reference
