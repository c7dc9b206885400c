#include "peers/blas_loop.hpp"

#include <string>

#include "peers/fortran.hpp"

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

}  // namespace

Ways blas_loops(const SharedLibrary& blas, const SharedBatch& batch, int threads) {
  return parallel_loops("loop", *batch, threads, blas_calls(blas, batch));
}

}  // namespace shoal::bench
