#include "blas_loop.hpp"

#include <algorithm>
#include <complex>
#include <cstddef>
#include <string>

namespace shoal::bench {
namespace {

using measure::Routine;

// Fortran passes everything by address, so one signature serves all four element types.
using Flag = const char*;
using Size = const int*;
using In = const void*;
using Out = void*;
using Gemm = void(Flag, Flag, Size, Size, Size, In, In, Size, In, Size, In, Out, Size);
using TwoInputs = void(Flag, Flag, Size, Size, In, In, Size, In, Size, In, Out, Size);
using OneInput = void(Flag, Flag, Size, Size, In, In, Size, In, Out, Size);
using InPlace = void(Flag, Flag, Flag, Flag, Size, Size, In, In, Size, Out, Size);

/// The address of a 1 that reads the same as a real and as a complex number.
In one_of(measure::Type type) {
  static constexpr std::complex<float> single_one{1};
  static constexpr std::complex<double> double_one{1};
  return is_single(type) ? In{&single_one} : In{&double_one};
}

std::string symbol_of(measure::Operation operation) {
  std::string symbol = name(operation) + "_";
  if (is_hermitian(operation.routine) && !is_complex(operation.type)) {
    symbol.replace(1, 2, "sy");
  }
  return symbol;
}

/// Runs `call(&order, byte_offset)` for each item.
template <class Call>
measure::Runner over_items(const measure::Workload& workload, int threads, Call call) {
  return [&workload, threads, call](int calls) {
    const Index count = workload.count();
    const Index bytes = element_bytes(workload.operation.type);
    const auto run_item = [&](Index i) {
      const int n = static_cast<int>(workload.items[i].order);
      call(&n, workload.items[i].offset * bytes);
    };
    // Small enough to even out a mixed batch, and large enough that taking one costs little.
    [[maybe_unused]] const Index chunk = std::max(Index{1}, count / (Index{16} * threads));

    for (int repeat = 0; repeat < calls; ++repeat) {
      if (threads == 1) {
        for (Index i = 0; i < count; ++i) {
          run_item(i);
        }
      } else if (workload.shape.mixed) {  // NOLINT(bugprone-branch-clone): the schedules differ
#pragma omp parallel for num_threads(threads) schedule(dynamic, chunk)
        for (Index i = 0; i < count; ++i) {
          run_item(i);
        }
      } else {
#pragma omp parallel for num_threads(threads) schedule(static)
        for (Index i = 0; i < count; ++i) {
          run_item(i);
        }
      }
    }
  };
}

}  // namespace

measure::Runner blas_loop(const SharedLibrary& blas, measure::Operands& operands, int threads) {
  const measure::Workload& workload = operands.workload();
  const Routine routine = workload.operation.routine;
  const std::string symbol = symbol_of(workload.operation);
  const In one = one_of(workload.operation.type);
  const std::byte* a = operands.a();
  const std::byte* b = operands.b();
  std::byte* c = operands.c();

  if (routine == Routine::gemm) {
    return over_items(workload, threads, [=, f = blas.get<Gemm>(symbol)](Size n, Index at) {
      f("N", "N", n, n, n, one, a + at, n, b + at, n, one, c + at, n);
    });
  }
  if (is_in_place(routine)) {
    return over_items(workload, threads, [=, f = blas.get<InPlace>(symbol)](Size n, Index at) {
      f("L", "L", "N", "N", n, n, one, a + at, n, c + at, n);
    });
  }
  if (input_count(routine) == 1) {
    return over_items(workload, threads, [=, f = blas.get<OneInput>(symbol)](Size n, Index at) {
      f("L", "N", n, n, one, a + at, n, one, c + at, n);
    });
  }
  // symm and hemm take side and uplo; syr2k and her2k take uplo and trans.
  const Flag second = is_rank_update(routine) ? "N" : "L";
  return over_items(workload, threads, [=, f = blas.get<TwoInputs>(symbol)](Size n, Index at) {
    f("L", second, n, n, one, a + at, n, b + at, n, one, c + at, n);
  });
}

}  // namespace shoal::bench
