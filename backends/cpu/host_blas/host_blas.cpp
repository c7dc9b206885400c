#include "cpu/host_blas/host_blas.hpp"

#include "cpu/multiply/driver.hpp"
#include "support/host/platform.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace shoal::cpu {

// Fortran passes everything by address, and then the length of each flag.
using Flag = const char*;
using Size = const int*;
using In = const void*;
using Length = std::size_t;
using Gemm = void(Flag, Flag, Size, Size, Size, In, In, Size, In, Size, In, void*, Size, Length,
                  Length);
using TwoInputs = void(Flag, Flag, Size, Size, In, In, Size, In, Size, In, void*, Size, Length,
                       Length);
using OneInput = void(Flag, Flag, Size, Size, In, In, Size, In, void*, Size, Length, Length);
using InPlace = void(Flag, Flag, Flag, Flag, Size, Size, In, In, Size, void*, Size, Length, Length,
                     Length, Length);

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
TwoInputs ssymm_, dsymm_, csymm_, zsymm_, chemm_, zhemm_;
OneInput ssyrk_, dsyrk_, csyrk_, zsyrk_, cherk_, zherk_;
TwoInputs ssyr2k_, dsyr2k_, csyr2k_, zsyr2k_, cher2k_, zher2k_;
InPlace strmm_, dtrmm_, ctrmm_, ztrmm_, strsm_, dtrsm_, ctrsm_, ztrsm_;
}
// NOLINTEND(readability-identifier-naming)

namespace {

using math::Layout;
using math::Structure;

template <class T, class Function>
Function* of_type(Function* s, Function* d, Function* c, Function* z) {
  return sizeof(detail::Real<T>) == 4 ? (detail::is_complex<T> ? c : s)
                                      : (detail::is_complex<T> ? z : d);
}

// A matrix as `trans` of one that is column-major.
struct Stored {
  char trans = 'N';
  int ld = 0;
};

std::optional<Stored> stored(const Layout& layout, Index rows, Index cols) {
  const auto fits = [](Index ld, Index least) {
    return ld >= least && ld <= std::numeric_limits<int>::max();
  };
  if (layout.row_stride == 1 && fits(layout.col_stride, rows) && !layout.conjugate) {
    return Stored{'N', static_cast<int>(layout.col_stride)};
  }
  if (layout.col_stride == 1 && fits(layout.row_stride, cols)) {
    return Stored{layout.conjugate ? 'C' : 'T', static_cast<int>(layout.row_stride)};
  }
  return std::nullopt;
}

// The arguments for one bin. If C lies in rows, it is the call for C^T = B^T A^T.
struct Call {
  bool turned = false;
  bool backwards = false;  // an upper triangle, which the lowering has reversed
  int m = 0;
  int n = 0;
  int k = 0;
  Stored a;
  Stored b;
  Stored c;
};

std::optional<Call> call_for(ops::Shape shape) {
  constexpr Index least_side = 16;
  Layout& a = shape.inputs.a;
  Layout& b = shape.inputs.b;
  const Index k = shape.inputs.k;
  if (is_small(shape, shape.inputs) || std::min({shape.m, shape.n, k}) < least_side ||
      std::max({shape.m, shape.n, k}) > std::numeric_limits<int>::max()) {
    return std::nullopt;
  }
  const bool backwards = math::is_triangular(shape.a_structure) && shape.c.row_stride < 0;
  if (backwards) {
    a = {-a.row_stride, -a.col_stride, a.conjugate};
    b.row_stride = shape.c.row_stride = -shape.c.row_stride;
  }
  const bool turned = shape.c.row_stride != 1;
  const auto as_stored = [turned](const Layout& layout, Index rows, Index cols) {
    return turned ? stored({layout.col_stride, layout.row_stride, layout.conjugate}, cols, rows)
                  : stored(layout, rows, cols);
  };
  const auto in_a = as_stored(a, shape.m, k);
  const auto in_b = as_stored(b, k, shape.n);
  const auto in_c = as_stored(shape.c, shape.m, shape.n);
  if (!in_a || !in_b || !in_c || in_c->trans != 'N') {
    return std::nullopt;
  }
  const char mirror =
      shape.a_structure == Structure::hermitian || shape.c_structure == Structure::hermitian ? 'C'
                                                                                             : 'T';
  if (shape.c_structure != Structure::general) {
    if (std::pair(in_a->trans, in_b->trans) != std::pair('N', mirror) &&
        std::pair(in_a->trans, in_b->trans) != std::pair(mirror, 'N')) {
      return std::nullopt;
    }
  } else if (shape.a_structure != Structure::general && !math::is_triangular(shape.a_structure) &&
             (in_b->trans != 'N' || (in_a->trans != 'N' && in_a->trans != mirror))) {
    return std::nullopt;
  }
  return Call{turned,
              backwards,
              static_cast<int>(turned ? shape.n : shape.m),
              static_cast<int>(turned ? shape.m : shape.n),
              static_cast<int>(k),
              *in_a,
              *in_b,
              *in_c};
}

template <class T>
void run_item(const ops::Level3& op, const ops::Shape& shape, const Call& call, Index item) {
  const T alpha = op.alpha.as<T>(item, shape.conjugate_scalars);
  const T beta = op.beta.as<T>(item, shape.conjugate_scalars);
  const T* a = static_cast<const T*>(op.a[item]);
  const T* b = static_cast<const T*>(op.b[item]);
  T* c = static_cast<T*>(op.c[item]);
  const auto& [turned, backwards, m, n, k, in_a, in_b, in_c] = call;
  const Flag side = turned ? "R" : "L";
  const Flag a_uplo = (turned != backwards) != (in_a.trans != 'N') ? "U" : "L";

  if (math::is_triangular(shape.a_structure)) {
    if (backwards) {
      a += (shape.m - 1) * (shape.inputs.a.row_stride + shape.inputs.a.col_stride);
      c += (shape.m - 1) * shape.c.row_stride;
    }
    auto* const routine = op.action == ops::Level3::Action::solve
                              ? of_type<T>(strsm_, dtrsm_, ctrsm_, ztrsm_)
                              : of_type<T>(strmm_, dtrmm_, ctrmm_, ztrmm_);
    routine(side, a_uplo, &in_a.trans, shape.a_structure == Structure::unit_triangular ? "U" : "N",
            &m, &n, &alpha, a, &in_a.ld, c, &in_c.ld, 1, 1, 1, 1);
    return;
  }
  if (shape.a_structure != Structure::general) {
    auto* const routine = shape.a_structure == Structure::hermitian
                              ? of_type<T>(ssymm_, dsymm_, chemm_, zhemm_)
                              : of_type<T>(ssymm_, dsymm_, csymm_, zsymm_);
    routine(side, a_uplo, &m, &n, &alpha, a, &in_a.ld, b, &in_b.ld, &beta, c, &in_c.ld, 1, 1);
    return;
  }

  if (turned) {
    std::swap(a, b);
  }
  const Stored& left = turned ? in_b : in_a;
  const Stored& right = turned ? in_a : in_b;
  const Flag c_uplo = turned ? "U" : "L";
  const bool hermitian = shape.c_structure == Structure::hermitian;
  // Where a routine takes a real scalar, it reads the real part of the complex one.
  if (shape.c_structure == Structure::general) {
    of_type<T>(sgemm_, dgemm_, cgemm_, zgemm_)(&left.trans, &right.trans, &m, &n, &k, &alpha, a,
                                               &left.ld, b, &right.ld, &beta, c, &in_c.ld, 1, 1);
  } else if (op.mirrored) {
    auto* const routine = hermitian ? of_type<T>(ssyr2k_, dsyr2k_, cher2k_, zher2k_)
                                    : of_type<T>(ssyr2k_, dsyr2k_, csyr2k_, zsyr2k_);
    routine(c_uplo, &left.trans, &n, &k, &alpha, a, &left.ld, b, &right.ld, &beta, c, &in_c.ld, 1,
            1);
  } else {
    auto* const routine = hermitian ? of_type<T>(ssyrk_, dsyrk_, cherk_, zherk_)
                                    : of_type<T>(ssyrk_, dsyrk_, csyrk_, zsyrk_);
    routine(c_uplo, &left.trans, &n, &k, &alpha, a, &left.ld, &beta, c, &in_c.ld, 1, 1);
  }
}

// A BLAS may multiply by the reciprocals of the diagonal, and form those from its squares.
template <class T>
bool has_extreme_diagonal(const ops::Level3& op, const ops::Shape& shape, Index item) {
  if (op.action != ops::Level3::Action::solve ||
      shape.a_structure == math::Structure::unit_triangular) {
    return false;
  }
  using Limits = std::numeric_limits<detail::Real<T>>;
  const auto least = std::sqrt(Limits::min());
  const Index stride = shape.inputs.a.row_stride + shape.inputs.a.col_stride;
  for (Index i = 0; i < shape.m; ++i) {
    const auto size = std::abs(static_cast<const T*>(op.a[item])[i * stride]);
    if (!(size > least && size < 1 / least)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool suits_host_blas(const ops::Operation& operation) {
  const auto* op = std::get_if<ops::Level3>(&operation.what);
  return op != nullptr && op->starts.empty() &&
         std::ranges::all_of(op->bins(),
                             [](const ops::Bin& bin) { return call_for(bin.shape).has_value(); });
}

bool run_in_host_blas(const ops::Operation& operation) {
  if (!suits_host_blas(operation)) {
    return false;
  }
  const auto& op = std::get<ops::Level3>(operation.what);
  const platform::StandardFloatMode float_mode;
  return math::visit_element(op.type, [&]<class T>(T) {
    for (const ops::Bin& bin : op.bins()) {
      for (Index item = bin.first; item < bin.first + bin.count; ++item) {
        if (op.alpha.as<T>(item, false) == T{0} || has_extreme_diagonal<T>(op, bin.shape, item)) {
          return false;
        }
      }
    }
    for (const ops::Bin& bin : op.bins()) {
      for (Index item = bin.first; item < bin.first + bin.count; ++item) {
        if (const auto call = call_for(bin.shape)) {
          run_item<T>(op, bin.shape, *call, item);
        }
      }
    }
    return true;
  });
}

}  // namespace shoal::cpu
