#include "reference/level3.hpp"

#include "reference/sum.hpp"
#include "support/math/complex_range.hpp"

#include <complex>

namespace shoal::reference {
namespace {

using math::conjugate_if;
using math::scaled;
using math::Structure;
using ops::Level3;
using ops::Shape;

template <class T>
struct View {
  T* data;
  math::Layout layout;
  Structure structure = Structure::general;

  View(void* address, const math::Layout& strides, Structure stored = Structure::general)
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

// One product that goes into an output.
template <class T>
struct Product {
  View<T> a;
  View<T> b;
  Index k;
  T alpha;

  T operator()(Index i, Index j) const {
    return scaled(alpha, sum_of<T>(k, [&](Index p) { return a(i, p) * b(p, j); }));
  }
};

template <class T>
void multiply(const Level3& op, const Shape& shape, Index output) {
  const auto each_product = [&](const auto& visit) {
    for (Index i = op.first_product(output); i < op.first_product(output + 1); ++i) {
      const ops::Inputs& inputs = op.inputs(shape, i);
      if (const T alpha = op.alpha.as<T>(i, shape.conjugate_scalars);
          alpha != T{0} && inputs.k > 0) {
        visit(Product<T>{
            {op.a[i], inputs.a, shape.a_structure}, {op.b[i], inputs.b}, inputs.k, alpha});
      }
    }
  };
  const T beta = op.beta.as<T>(output, shape.conjugate_scalars);
  bool touched = beta != T{1};
  each_product([&](const Product<T>&) { touched = true; });
  if (!touched) {
    return;
  }
  update_output(shape, View<T>(op.c[output], shape.c), [&](T& element, Index i, Index j) {
    Sum<T> sum;
    bool any = false;
    each_product([&](const Product<T>& product) {
      sum.add(product(i, j));
      if (op.mirrored) {
        sum.add(conjugate_if(shape.c_structure == Structure::hermitian, product(j, i)));
      }
      any = true;
    });
    const T kept = beta == T{0} ? T{0} : scaled(beta, element);
    element = any ? kept + sum.total() : kept;
  });
}

template <class T>
void triangular(const Level3& op, const Shape& shape, Index item) {
  const View<T> x(op.c[item], shape.c);
  const T alpha = op.alpha.as<T>(item, shape.conjugate_scalars);
  if (alpha == T{0} || shape.inputs.k == 0) {
    update_output(shape, x, [](T& element, Index, Index) { element = T{0}; });
    return;
  }
  const View<T> l(op.a[item], shape.inputs.a);
  const bool unit = shape.a_structure == Structure::unit_triangular;
  const auto above = [&](Index i, Index j) {
    return sum_of<T>(i, [&](Index p) { return l(i, p) * x(p, j); });
  };
  for (Index j = 0; j < shape.n; ++j) {
    if (op.action == Level3::Action::solve) {
      for (Index i = 0; i < shape.m; ++i) {
        const T rest = scaled(alpha, x(i, j)) - above(i, j);
        x.stored(i, j) = unit ? rest : math::divided(rest, l(i, i));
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
  math::visit_element(op.type, [&]<class T>(T) {
    for (const ops::Bin& bin : op.bins()) {
      for (Index output = bin.first; output < bin.first + bin.count; ++output) {
        if (math::is_triangular(bin.shape.a_structure)) {
          triangular<T>(op, bin.shape, output);
        } else {
          multiply<T>(op, bin.shape, output);
        }
      }
    }
  });
}

}  // namespace shoal::reference
