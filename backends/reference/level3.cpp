#include "reference/level3.hpp"

#include <complex>

namespace shoal::reference {
namespace {

using backend::conjugate_if;
using backend::Level3;
using backend::scaled;
using backend::Shape;
using backend::Structure;

template <class T>
struct View {
  T* data;
  backend::Layout layout;
  Structure structure = Structure::general;

  View(void* address, const backend::Layout& strides, Structure stored = Structure::general)
      : data(static_cast<T*>(address)), layout(strides), structure(stored) {}

  [[nodiscard]] T& stored(Index i, Index j) const {
    return data[i * layout.row_stride + j * layout.col_stride];
  }

  T operator()(Index i, Index j) const {
    const bool hermitian = structure == Structure::hermitian;
    if (i < j && structure != Structure::general) {
      return conjugate_if(layout.conjugate != hermitian, stored(j, i));
    }
    return i == j && hermitian ? T{std::real(stored(i, j))}
                               : conjugate_if(layout.conjugate, stored(i, j));
  }
};

// Calls `update(element, i, j)` for each element of C that is stored.
template <class T, class Update>
void update_output(const Shape& shape, const View<T>& c, const Update& update) {
  for (Index j = 0; j < shape.n; ++j) {
    for (Index i = shape.c_structure == Structure::general ? 0 : j; i < shape.m; ++i) {
      T& element = c.stored(i, j);
      update(element, i, j);
      if (i == j && shape.c_structure == Structure::hermitian) {
        element = std::real(element);
      }
    }
  }
}

template <class T>
void multiply(const Level3& op, const Shape& shape, Index output) {
  const View<T> c(op.c[output], shape.c);
  if (const T beta = op.beta.as<T>(output, shape.conjugate_scalars); beta != T{1}) {
    update_output(shape, c, [&](T& element, Index, Index) {
      element = beta == T{0} ? T{0} : scaled(beta, element);
    });
  }
  for (Index product = op.first_product(output); product < op.first_product(output + 1);
       ++product) {
    const backend::Factors& factors = op.factors(shape, product);
    const T alpha = op.alpha.as<T>(product, shape.conjugate_scalars);
    if (alpha == T{0} || factors.k == 0) {
      continue;
    }
    const View<T> a(op.a[product], factors.a, shape.a_structure);
    const View<T> b(op.b[product], factors.b);
    const auto term = [&](Index i, Index j) {
      T sum{0};
      for (Index p = 0; p < factors.k; ++p) {
        sum += a(i, p) * b(p, j);
      }
      return scaled(alpha, sum);
    };
    update_output(shape, c, [&](T& element, Index i, Index j) {
      element += term(i, j);
      if (op.mirrored) {
        element += conjugate_if(shape.c_structure == Structure::hermitian, term(j, i));
      }
    });
  }
}

template <class T>
void triangular(const Level3& op, const Shape& shape, Index item) {
  const View<T> x(op.c[item], shape.c);
  const T alpha = op.alpha.as<T>(item, shape.conjugate_scalars);
  if (alpha == T{0} || shape.factors.k == 0) {
    update_output(shape, x, [](T& element, Index, Index) { element = T{0}; });
    return;
  }
  const View<T> l(op.a[item], shape.factors.a);
  const bool unit = shape.a_structure == Structure::unit_triangular;
  const auto above = [&](Index i, Index j) {
    T sum{0};
    for (Index p = 0; p < i; ++p) {
      sum += l(i, p) * x(p, j);
    }
    return sum;
  };
  for (Index j = 0; j < shape.n; ++j) {
    if (op.action == Level3::Action::solve) {
      for (Index i = 0; i < shape.m; ++i) {
        const T rest = scaled(alpha, x(i, j)) - above(i, j);
        x.stored(i, j) = unit ? rest : rest / l(i, i);
      }
    } else {
      for (Index i = shape.m - 1; i >= 0; --i) {
        x.stored(i, j) = scaled(alpha, above(i, j) + (unit ? x(i, j) : scaled(l(i, i), x(i, j))));
      }
    }
  }
}

}  // namespace

void run(const Level3& op) {
  backend::visit_element(op.c_type, [&]<class T>(T) {
    for (const backend::Bin& bin : op.bins()) {
      for (Index output = bin.first; output < bin.first + bin.count; ++output) {
        if (backend::is_triangular(bin.shape.a_structure)) {
          triangular<T>(op, bin.shape, output);
        } else {
          multiply<T>(op, bin.shape, output);
        }
      }
    }
  });
}

}  // namespace shoal::reference
