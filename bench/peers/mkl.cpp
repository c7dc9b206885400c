#include <array>
#include <functional>
#include <utility>

#include "peers/blas_loop.hpp"
#include "peers/fortran.hpp"
#include "peers/lapack.hpp"

namespace shoal::bench {
namespace {

std::function<void()> grouped_call(const SharedLibrary& mkl, const BlasBatch& batch) {
  const std::string symbol = fortran_name(batch.operation) + "_batch_";
  const auto g = std::make_shared<const Groups>(batch);
  if (batch.operation.is("gemm")) {
    return [g, f = mkl.get<fortran::GemmGrouped>(symbol)] {
      f(g->trans_a.data(), g->trans_b.data(), g->m.data(), g->n.data(), g->k.data(), g->ones.data(),
        g->a.data(), g->lda.data(), g->b.data(), g->ldb.data(), g->ones.data(), g->c.data(),
        g->ldc.data(), &g->count, g->lengths.data());
    };
  }
  if (batch.operation.is("syrk")) {
    return [g, f = mkl.get<fortran::SyrkGrouped>(symbol)] {
      f(g->uplo.data(), g->trans_a.data(), g->n.data(), g->k.data(), g->ones.data(), g->a.data(),
        g->lda.data(), g->ones.data(), g->c.data(), g->ldc.data(), &g->count, g->lengths.data());
    };
  }
  return [g, f = mkl.get<fortran::TrsmGrouped>(symbol)] {
    f(g->side.data(), g->uplo.data(), g->trans_a.data(), g->diag.data(), g->m.data(), g->n.data(),
      g->ones.data(), g->a.data(), g->lda.data(), g->c.data(), g->ldc.data(), &g->count,
      g->lengths.data());
  };
}

std::function<void()> strided_call(const SharedLibrary& mkl, const BlasBatch& batch) {
  const std::string symbol = fortran_name(batch.operation) + "_batch_strided_";
  const Index bytes = size_of(batch.operation.type);
  const auto step_a = static_cast<int>(batch.strides->a / bytes);
  const auto step_b = static_cast<int>(batch.strides->b / bytes);
  const auto step_c = static_cast<int>(batch.strides->c / bytes);
  const auto count = static_cast<int>(batch.count());
  const Flags flags = batch.flags;
  const Sizes s = batch.sizes.front();
  const void* one = one_of(batch.operation.type);
  const void* a = batch.a.front();
  const void* b = batch.b.front();
  void* c = batch.c.front();

  if (batch.operation.is("gemm")) {
    return [=, f = mkl.get<fortran::GemmStrided>(symbol)] {
      f(&flags.trans_a, &flags.trans_b, &s.m, &s.n, &s.k, one, a, &s.lda, &step_a, b, &s.ldb,
        &step_b, one, c, &s.ldc, &step_c, &count);
    };
  }
  if (batch.operation.is("syrk")) {
    return [=, f = mkl.get<fortran::SyrkStrided>(symbol)] {
      f(&flags.uplo, &flags.trans_a, &s.n, &s.k, one, a, &s.lda, &step_a, one, c, &s.ldc, &step_c,
        &count);
    };
  }
  return [=, f = mkl.get<fortran::TrsmStrided>(symbol)] {
    f(&flags.side, &flags.uplo, &flags.trans_a, &flags.diag, &s.m, &s.n, one, a, &s.lda, &step_a, c,
      &s.ldc, &step_c, &count);
  };
}

/// The strided syrk of 2025.3 checks a transposed A as if it were not, and refuses a wide one.
bool takes_strided_call(const BlasBatch& batch) {
  const Sizes& size = batch.sizes.front();
  return batch.strides &&
         (!batch.operation.is("syrk") || batch.flags.trans_a == 'N' || size.n == size.k);
}

class Mkl final : public Peer {
 public:
  explicit Mkl(int threads) : threads_(threads) {}

  [[nodiscard]] std::string name() const override { return "MKL"; }

  [[nodiscard]] std::vector<std::string> facts() const override {
    std::array<char, 256> version{};
    library_.get<void(char*, int)>("MKL_Get_Version_String")(version.data(), version.size() - 1);
    std::vector<std::string> lines{library_.file_of("dgemm_"), version.data()};
    // Its first call loads the kernels that it has chosen for this processor.
    const int n = 1;
    std::array<double, 2> x{1, 1};
    library_.get<fortran::Gemm>("dgemm_")("N", "N", &n, &n, &n, x.data(), x.data(), &n, x.data(),
                                          &n, x.data(), &x[1], &n);
    for (const std::string kernels : {"def", "mc3", "avx2", "avx512"}) {
      if (const std::string file = "libmkl_" + kernels + ".so.2"; SharedLibrary::is_loaded(file)) {
        lines.push_back("kernels from " + file);
      }
    }
    return lines;
  }

  [[nodiscard]] Ways ways(measure::Operands& operands) const override {
    const auto batch = std::make_shared<const BlasBatch>(operands);
    Ways ways = blas_loops(library_, operands, threads_);
    for (measure::Contender& way : ways) {
      way.run = on_threads(batch->outputs() < threads_ ? threads_ : 1, std::move(way.run));
    }
    const std::string_view routine = batch->operation.routine->name;
    if ((routine == "gemm" || routine == "syrk" || routine == "trsm") && !batch->is_summed()) {
      const auto call =
          (takes_strided_call(*batch) ? strided_call : grouped_call)(library_, *batch);
      ways.push_back({"batch call", on_threads(threads_, repeated(call))});
    }
    for (measure::Contender& way : mkl_lapack_batch(library_, operands, threads_)) {
      way.run = on_threads(threads_, std::move(way.run));
      ways.push_back(std::move(way));
    }
    return ways;
  }

 private:
  [[nodiscard]] measure::Runner on_threads(int threads, measure::Runner run) const {
    return [threads, run = std::move(run),
            set_threads = library_.get<void(int)>("MKL_Set_Num_Threads")](int calls) {
      set_threads(threads);
      run(calls);
    };
  }

  // It exports the same names as OpenBLAS, which BLAS++ has brought into the program.
  SharedLibrary library_{mkl_path, SharedLibrary::Binding::own_first};
  int threads_;
};

}  // namespace

std::unique_ptr<Peer> load_mkl(int threads) { return std::make_unique<Mkl>(threads); }

}  // namespace shoal::bench
