#pragma once

#include "state.hpp"
#include "triangle.hpp"

#include <cublas_v2.h>

#include <cmath>
#include <limits>

// The double of NVIDIA's batched LAPACK. Where its manuals leave a result open, it gives one that
// would break Shoal's contract.
namespace shoal::cuda {

inline int create_solver(Handle** handle) {
  const int status = create(handle);
  (*handle)->is_solver = true;
  return status;
}

/// Queues `step(i)` for each item, unless the call is to fail. `lists` must be on the device.
template <class Step>
int for_each_item(Handle* handle, bool of_solver, std::initializer_list<const void*> lists,
                  int count, Step step) {
  if (handle->is_solver != of_solver) {
    broken("a library was given the handle of another");
  }
  for (const void* list : lists) {
    gpu_double::require_on_device(list);
  }
  const int status = admit(count);
  if (status == 0 && !gpu_double::state().drops_kernels.at(gpu_double::current_card())) {
    gpu_double::enqueue(handle->stream, [count, step] {
      for (int i = 0; i < count; ++i) {
        step(i);
      }
    });
  }
  return status;
}

/// cuSOLVER uses the triangle that it was not given as workspace.
inline void spoil_upper_triangle(const Argument& a, int n, cublasFillMode_t fill) {
  if (fill != CUBLAS_FILL_MODE_LOWER) {
    broken("the double of cuSOLVER has only lower triangles");
  }
  a.check(n, n);
  for (int j = 1; j < n; ++j) {
    for (int i = 0; i < j; ++i) {
      a.set(i, j, std::numeric_limits<double>::quiet_NaN());
    }
  }
}

/// It uses the diagonal's imaginary part, and takes a NaN for positive.
inline int cholesky(const Argument& a, int n) {
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) {
      Number rest = a(i, j);
      for (int k = 0; k < j; ++k) {
        rest -= a(i, k) * std::conj(a(j, k));
      }
      if (i == j && rest.real() <= 0) {
        return j + 1;
      }
      a.set(i, j, i == j ? std::sqrt(rest.real() + 0 * rest.imag()) : rest / a(j, j).real());
    }
  }
  return 0;
}

inline void swap_rows(const Argument& a, int cols, int row, int other) {
  for (int j = 0; j < cols; ++j) {
    const Number value = a(row, j);
    a.set(row, j, a(other, j));
    a.set(other, j, value);
  }
}

/// Pivots count from 1, and that of a column of NaNs is 0. It returns the last zero on U's
/// diagonal.
inline int lu(const Argument& a, int n, int* pivots) {
  a.check(n, n);
  int info = 0;
  for (int k = 0; k < n; ++k) {
    pivots[k] = 0;
    double largest = -1;
    for (int i = k; i < n; ++i) {
      if (const double size = std::abs(a(i, k).real()); size > largest) {
        largest = size;
        pivots[k] = i + 1;
      }
    }
    swap_rows(a, n, k, std::max(k, pivots[k] - 1));
    info = a(k, k) == 0.0 ? k + 1 : info;
    for (int i = k + 1; i < n && info != k + 1; ++i) {
      a.set(i, k, a(i, k).real() / a(k, k).real());
      for (int j = k + 1; j < n; ++j) {
        a.set(i, j, a(i, j).real() - a(i, k).real() * a(k, j).real());
      }
    }
  }
  return info;
}

inline void permute(const Argument& b, int n, int cols, const int* pivots, bool backwards) {
  for (int step = 0; step < n; ++step) {
    const int k = backwards ? n - 1 - step : step;
    if (pivots[k] < 1 || pivots[k] > n) {
      broken("cuBLAS was given a pivot that is not a row");
    }
    swap_rows(b, cols, k, pivots[k] - 1);
  }
}

template <ElementType Type>
int potrf(Handle* handle, cublasFillMode_t fill, int n, List a, int lda, int* info, int count) {
  return for_each_item(handle, true, {a, info}, count, [=](int i) {
    spoil_upper_triangle({a[i], lda, Type}, n, fill);
    info[i] = cholesky({a[i], lda, Type}, n);
  });
}

template <ElementType Type>
int potrs(Handle* handle, cublasFillMode_t fill, int n, int cols, List a, int lda, List b, int ldb,
          int* info, int count) {
  if (cols != 1) {
    broken("cuSOLVER was given a batch of solves with several columns");
  }
  return for_each_item(handle, true, {a, b, info}, count, [=](int i) {
    spoil_upper_triangle({a[i], lda, Type}, n, fill);
    for (const Turn op : {Turn::none, Turn::adjoint}) {
      solve(true, true, false, n, 1, 1, {a[i], lda, Type, op}, {b[i], ldb, Type});
    }
    *info = 0;
  });
}

template <ElementType Type>
int getrf(Handle* handle, int n, List a, int lda, int* pivots, int* info, int count) {
  return for_each_item(handle, false, {a, pivots, info}, count,
                       [=](int i) { info[i] = lu({a[i], lda, Type}, n, pivots + i * n); });
}

template <ElementType Type>
int getrs(Handle* handle, cublasOperation_t op, int n, int cols, List a, int lda, const int* pivots,
          List b, int ldb, int* info, int count) {
  *info = 0;  // it is on the host
  const bool plain = op == CUBLAS_OP_N;
  return for_each_item(handle, false, {a, pivots, b}, count, [=](int i) {
    const Argument factors{a[i], lda, Type, plain ? Turn::none : Turn::transpose};
    const Argument x{b[i], ldb, Type};
    if (plain) {
      permute(x, n, cols, pivots + i * n, false);
    }
    for (const bool lower : {plain, !plain}) {
      solve(true, lower, lower, n, cols, 1, factors, x);
    }
    if (!plain) {
      permute(x, n, cols, pivots + i * n, true);
    }
  });
}

}  // namespace shoal::cuda
