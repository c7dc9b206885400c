#include "peers/blas_loop.hpp"

#include <string>

#include "peers/fortran.hpp"
#include "peers/lapack.hpp"

namespace shoal::bench {
namespace {

Stretch blas_calls(const SharedLibrary& blas, const SharedBatch& batch) {
  using fortran::In;
  using fortran::Out;
  const measure::Routine& routine = *batch->operation.routine;
  const std::string symbol = fortran_name(batch->operation) + "_";
  const In one = one_of(batch->operation.type);
  const Flags* flags = &batch->flags;
  const Sizes* sizes = batch->sizes.data();

  if (routine.name == "gemm") {
    return over_items(batch, [=, f = blas.get<fortran::Gemm>(symbol)](Index i, In a, In b, Out c) {
      const Sizes& s = sizes[i];
      f(&flags->trans_a, &flags->trans_b, &s.m, &s.n, &s.k, one, a, &s.lda, b, &s.ldb, one, c,
        &s.ldc);
    });
  }
  if (routine.takes.diag) {
    return over_items(batch, [=, f = blas.get<fortran::InPlace>(symbol)](Index i, In a, In, Out c) {
      const Sizes& s = sizes[i];
      f(&flags->side, &flags->uplo, &flags->trans_a, &flags->diag, &s.m, &s.n, one, a, &s.lda, c,
        &s.ldc);
    });
  }
  if (routine.matrices.size() == 2) {
    auto* f = blas.get<fortran::OneInput>(symbol);
    return over_items(batch, [=](Index i, In a, In, Out c) {
      const Sizes& s = sizes[i];
      f(&flags->uplo, &flags->trans_a, &s.n, &s.k, one, a, &s.lda, one, c, &s.ldc);
    });
  }
  auto* f = blas.get<fortran::TwoInputs>(symbol);
  if (!routine.takes.side) {
    return over_items(batch, [=](Index i, In a, In b, Out c) {
      const Sizes& s = sizes[i];
      f(&flags->uplo, &flags->trans_a, &s.n, &s.k, one, a, &s.lda, b, &s.ldb, one, c, &s.ldc);
    });
  }
  return over_items(batch, [=](Index i, In a, In b, Out c) {
    const Sizes& s = sizes[i];
    f(&flags->side, &flags->uplo, &s.m, &s.n, one, a, &s.lda, b, &s.ldb, one, c, &s.ldc);
  });
}

/// Empty for what has no call here.
Stretch vector_calls(const SharedLibrary& blas, const SharedBatch& batch, measure::Form form) {
  using fortran::In, fortran::Out, fortran::Size;
  static constexpr int unit = 1;
  const std::string symbol = fortran_name(batch->operation) + "_";
  const In one = one_of(batch->operation.type);
  const Sizes* sizes = batch->sizes.data();
  if (batch->operation.is("gemv") && !form.row_major) {
    using Gemv = void(fortran::Flag, Size, Size, In, In, Size, In, Size, In, Out, Size);
    return over_items(batch, [=, f = blas.get<Gemv>(symbol), turned = form.transposed](
                                 Index i, In a, In x, Out y) {
      const Sizes& s = sizes[i];
      f(turned ? "T" : "N", turned ? &s.n : &s.m, turned ? &s.m : &s.n, one, a, &s.lda, x, &unit,
        one, y, &unit);
    });
  }
  if (batch->operation.is("axpy") && form == measure::Form{}) {
    return over_items(batch, [=, f = blas.get<void(Size, In, In, Size, Out, Size)>(symbol)](
                                 Index i, In x, In, Out y) {
      const int length = sizes[i].m * sizes[i].n;
      f(&length, one, x, &unit, y, &unit);
    });
  }
  if (symbol == "ddot_" && form == measure::Form{}) {
    return over_items(batch, [=, f = blas.get<double(Size, In, Size, In, Size)>(symbol)](
                                 Index i, In x, In y, Out result) {
      const int length = sizes[i].m * sizes[i].n;
      *static_cast<double*>(result) = f(&length, x, &unit, y, &unit);
    });
  }
  return {};
}

}  // namespace

Ways blas_loops(const SharedLibrary& blas, measure::Operands& operands, int threads) {
  const testkit::Family family = operands.workload().operation.routine->family;
  if (family == testkit::Family::lapack) {
    return lapack_loops(blas, operands, threads);
  }
  const auto batch = std::make_shared<const BlasBatch>(operands);
  const Stretch calls = family == testkit::Family::level3
                            ? blas_calls(blas, batch)
                            : vector_calls(blas, batch, operands.workload().shape.form);
  return calls ? parallel_loops("loop", *batch, threads, calls) : Ways{};
}

}  // namespace shoal::bench
