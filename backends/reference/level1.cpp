#include "reference/level1.hpp"

#include "reference/sum.hpp"
#include "support/math/complex_range.hpp"
#include "support/math/numerics.hpp"

#include <complex>
#include <cstring>

namespace shoal::reference {
namespace {

using ops::Level1;
using ops::PairShape;
using Action = Level1::Action;

/// The elements of one item, by their position i + j m.
template <class T>
struct Elements {
  void* data;
  Index m;
  math::Layout layout;

  [[nodiscard]] T& stored(Index position) const {
    return static_cast<T*>(
        data)[position % m * layout.row_stride + position / m * layout.col_stride];
  }
  T operator[](Index position) const {
    return math::conjugate_if(layout.conjugate, stored(position));
  }
  void set(Index position, T value) const {
    stored(position) = math::conjugate_if(layout.conjugate, value);
  }
};

template <class T>
void update(const Level1& op, const PairShape& shape, Index item) {
  using math::scaled;
  const Elements<T> x{op.x[item], shape.m, shape.x};
  const Elements<T> y{op.y[item], shape.m, shape.y};
  const T alpha = op.alpha.as<T>(item, shape.conjugate_scalars);
  const T beta = op.beta.as<T>(item, shape.conjugate_scalars);
  math::Rotation<T> turn{alpha, beta, -math::conjugate_if(true, beta), alpha};
  if ((op.action == Action::add && alpha == T{0}) ||
      (op.action == Action::rotate_modified && alpha == T{math::no_rotation})) {
    return;
  }
  if (op.action == Action::rotate_modified) {
    const auto real =
        math::modified_rotation(static_cast<detail::Real<T>*>(op.alpha.indirect[item]));
    turn = {real.xx, real.xy, real.yx, real.yy};
  }
  for (Index i = 0; i < shape.m * shape.n; ++i) {
    const T old = y[i];
    switch (op.action) {
      case Action::swap:
        y.set(i, x[i]);
        x.set(i, old);
        break;
      case Action::scale: y.set(i, scaled(alpha, old)); break;
      case Action::add: y.set(i, scaled(alpha, x[i]) + old); break;
      case Action::divide: static_cast<T*>(op.results[item])[i] = math::quotient(x[i], old); break;
      case Action::copy:
      case Action::dot:
      case Action::norm:
      case Action::sum:
      case Action::largest: return;  // they have functions of their own
      case Action::rotate:
      case Action::rotate_modified: {
        const T old_x = x[i];  // X may be Y, which is stored last on every device
        x.set(i, scaled(turn.xx, old_x) + scaled(turn.xy, old));
        y.set(i, scaled(turn.yx, old_x) + scaled(turn.yy, old));
      }
    }
  }
}

template <class T>
detail::Real<T> norm(const Elements<T>& x, Index count) {
  using Real = detail::Real<T>;
  Sum<Real> small;
  Sum<Real> medium;
  Sum<Real> large;
  for (Index i = 0; i < count; ++i) {
    math::Squares<Real> squares;
    squares.add(std::real(x[i]));
    squares.add(std::imag(x[i]));
    small.add(squares.small);
    medium.add(squares.medium);
    large.add(squares.large);
  }
  return math::Squares<Real>{small.total(), medium.total(), large.total()}.root();
}

template <class T>
Index position_of_largest(const Elements<T>& x, Index count) {
  Index largest = count > 0 ? 0 : -1;
  for (Index i = 1; i < count; ++i) {
    largest = math::magnitude_of(x[i]) > math::magnitude_of(x[largest]) ? i : largest;
  }
  return largest;
}

template <class T>
void reduce(const Level1& op, const PairShape& shape, Index item) {
  using Real = detail::Real<T>;
  const Elements<T> x{op.x[item], shape.m, shape.x};
  const Elements<T> y{op.y[item], shape.m, shape.y};
  const Index count = shape.m * shape.n;
  void* const result = op.results[item];
  switch (op.action) {
    case Action::dot:
      *static_cast<T*>(result) = sum_of<T>(count, [&](Index i) { return x[i] * y[i]; });
      break;
    case Action::norm: *static_cast<Real*>(result) = norm(x, count); break;
    case Action::sum:
      *static_cast<Real*>(result) = sum_of<Real>(
          count, [&](Index i) { return std::abs(std::real(x[i])) + std::abs(std::imag(x[i])); });
      break;
    case Action::largest: *static_cast<Index*>(result) = position_of_largest(x, count); break;
    case Action::copy:
    case Action::swap:
    case Action::scale:
    case Action::add:
    case Action::rotate:
    case Action::rotate_modified:
    case Action::divide: break;
  }
}

void copy(const Level1& op, const PairShape& shape, Index item) {
  for (Index i = 0; op.is_opaque() && i < shape.m * shape.n; ++i) {
    const auto at = [&](void* data, const math::Layout& layout) {
      return displaced(
          data, (i % shape.m * layout.row_stride + i / shape.m * layout.col_stride) * op.x_size());
    };
    std::memmove(at(op.y[item], shape.y), at(op.x[item], shape.x), op.x_size());
  }
  math::visit_stored(op.x_type, [&]<class From>(From) {
    math::visit_stored(op.y_type, [&]<class To>(To) {
      if constexpr (detail::Converts<From, To>) {
        const Elements<From> x{op.x[item], shape.m, shape.x};
        const Elements<To> y{op.y[item], shape.m, shape.y};
        for (Index i = 0; i < shape.m * shape.n; ++i) {
          y.set(i, static_cast<To>(x[i]));
        }
      }
    });
  });
}

}  // namespace

void run(const Level1& op) {
  for (const Level1::Bin& bin : op.bins()) {
    for (Index item = bin.first; item < bin.first + bin.count; ++item) {
      if (op.action == Action::copy) {
        copy(op, bin.shape, item);
      } else {
        math::visit_element(op.x_type, [&]<class T>(T) {
          op.reduces() ? reduce<T>(op, bin.shape, item) : update<T>(op, bin.shape, item);
        });
      }
    }
  }
}

void run(const ops::FillViews& op) {
  for (const auto& [region, first, count] : op.bins()) {
    const auto& [m, n, layout, structure] = region;
    const std::string value = op.value_in(region);
    for (Index k = 0; k < count * m * n; ++k) {
      const Index i = k % m;
      const Index j = k / m % n;
      if (structure == ops::Structure::general || i > j ||
          (i == j && structure == ops::Structure::triangular)) {
        const Index offset = (i * layout.row_stride + j * layout.col_stride) * std::ssize(value);
        std::memcpy(displaced(op.y[first + k / (m * n)], offset), value.data(), value.size());
      }
    }
  }
}

void run(const ops::Accumulate& op) {
  math::visit_element(op.type, [&]<class T>(T) {
    for (const auto& [shape, first, count] : op.bins()) {
      for (Index k = 0; k < count * shape.m * shape.n; ++k) {
        const Index output = first + k / (shape.m * shape.n);
        const auto element = [&, i = k % shape.m, j = k / shape.m % shape.n](
                                 void* data, const math::Layout& layout) -> T& {
          return static_cast<T*>(data)[i * layout.row_stride + j * layout.col_stride];
        };
        T& y = element(op.y[output], shape.y);
        Sum<T> sum;
        sum.add(math::conjugate_if(shape.y.conjugate, y));
        for (Index term = op.starts[output]; term < op.starts[output + 1]; ++term) {
          if (const T alpha = op.alpha.as<T>(term, false); alpha != T{0}) {
            const math::Layout& layout = op.x_layout(shape, term);
            sum.add(math::scaled(
                alpha, math::conjugate_if(layout.conjugate, element(op.x[term], layout))));
          }
        }
        y = math::conjugate_if(shape.y.conjugate, sum.total());
      }
    }
  });
}

}  // namespace shoal::reference
