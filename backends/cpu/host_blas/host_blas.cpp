#include "cpu/host_blas/host_blas.hpp"

#include "cpu/multiply/driver.hpp"
#include "ops/blas/column_major.hpp"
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

using math::Structure;
using ops::ColumnMajor;
using ops::Turn;

template <class T, class Function>
Function* of_type(Function* s, Function* d, Function* c, Function* z) {
  return sizeof(detail::Real<T>) == 4 ? (detail::is_complex<T> ? c : s)
                                      : (detail::is_complex<T> ? z : d);
}

Flag flag_of(Turn turn) {
  switch (turn) {
    case Turn::none: break;
    case Turn::transpose: return "T";
    case Turn::adjoint: return "C";
  }
  return "N";
}

std::optional<ColumnMajor> call_for(const ops::Shape& shape) {
  constexpr Index least_side = 16;
  const auto call = ops::column_major(shape, std::numeric_limits<int>::max());
  if (!call || is_small(shape, shape.inputs) ||
      std::min({call->m, call->n, call->k}) < least_side) {
    return std::nullopt;
  }
  // The routines for symmetric matrices take few turns.
  const bool hermitian =
      shape.a_structure == Structure::hermitian || shape.c_structure == Structure::hermitian;
  const auto turns = std::pair(call->a.turn, call->b.turn);
  const Turn mirror = hermitian ? Turn::adjoint : Turn::transpose;
  const bool takes =
      shape.c_structure != Structure::general
          ? turns == std::pair(Turn::none, mirror) || turns == std::pair(mirror, Turn::none)
          : shape.a_structure == Structure::general || math::is_triangular(shape.a_structure) ||
                turns == std::pair(Turn::none, Turn::none) ||
                turns == std::pair(mirror, Turn::none);
  return takes ? call : std::nullopt;
}

template <class T>
void run_item(const ops::Level3& op, const ops::Shape& shape, const ColumnMajor& call, Index item) {
  const T alpha = op.alpha.as<T>(item, shape.conjugate_scalars);
  const T beta = op.beta.as<T>(item, shape.conjugate_scalars);
  const T* a = static_cast<const T*>(op.a[item]) + call.a_offset;
  const T* b = static_cast<const T*>(op.b[item]);
  T* c = static_cast<T*>(op.c[item]) + call.c_offset;
  const auto& [turned, upper, m, n, k, in_a, in_b, ldc, a_offset, c_offset] = call;
  const Flag side = turned ? "R" : "L";
  const Flag a_uplo = upper ? "U" : "L";

  if (math::is_triangular(shape.a_structure)) {
    auto* const routine = op.action == ops::Level3::Action::solve
                              ? of_type<T>(strsm_, dtrsm_, ctrsm_, ztrsm_)
                              : of_type<T>(strmm_, dtrmm_, ctrmm_, ztrmm_);
    routine(side, a_uplo, flag_of(in_a.turn),
            shape.a_structure == Structure::unit_triangular ? "U" : "N", &m, &n, &alpha, a,
            &in_a.ld, c, &ldc, 1, 1, 1, 1);
    return;
  }
  if (shape.a_structure != Structure::general) {
    auto* const routine = shape.a_structure == Structure::hermitian
                              ? of_type<T>(ssymm_, dsymm_, chemm_, zhemm_)
                              : of_type<T>(ssymm_, dsymm_, csymm_, zsymm_);
    routine(side, a_uplo, &m, &n, &alpha, a, &in_a.ld, b, &in_b.ld, &beta, c, &ldc, 1, 1);
    return;
  }

  if (turned) {
    std::swap(a, b);
  }
  const ops::Stored& left = turned ? in_b : in_a;
  const ops::Stored& right = turned ? in_a : in_b;
  const Flag c_uplo = turned ? "U" : "L";
  const bool hermitian = shape.c_structure == Structure::hermitian;
  // Where a routine takes a real scalar, it reads the real part of the complex one.
  if (shape.c_structure == Structure::general) {
    of_type<T>(sgemm_, dgemm_, cgemm_, zgemm_)(flag_of(left.turn), flag_of(right.turn), &m, &n, &k,
                                               &alpha, a, &left.ld, b, &right.ld, &beta, c, &ldc, 1,
                                               1);
  } else if (op.mirrored) {
    auto* const routine = hermitian ? of_type<T>(ssyr2k_, dsyr2k_, cher2k_, zher2k_)
                                    : of_type<T>(ssyr2k_, dsyr2k_, csyr2k_, zsyr2k_);
    routine(c_uplo, flag_of(left.turn), &n, &k, &alpha, a, &left.ld, b, &right.ld, &beta, c, &ldc,
            1, 1);
  } else {
    auto* const routine = hermitian ? of_type<T>(ssyrk_, dsyrk_, cherk_, zherk_)
                                    : of_type<T>(ssyrk_, dsyrk_, csyrk_, zsyrk_);
    routine(c_uplo, flag_of(left.turn), &n, &k, &alpha, a, &left.ld, &beta, c, &ldc, 1, 1);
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
