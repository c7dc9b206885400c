// MKL's just-in-time gemm, with a kernel for each size made beforehand.

#include <shoal/error.hpp>

#include <map>

#include "peers/parallel.hpp"
#include "peers/peer.hpp"
#include "peers/shared_library.hpp"

namespace shoal::bench {
namespace {

// From mkl_blas.h and mkl_types.h, with the element type erased.
using JitKernel = void(void* jitter, const void* a, const void* b, void* c);
template <class Real>
using CreateJitter = int(void** jitter, int layout, int trans_a, int trans_b, int m, int n, int k,
                         Real alpha, int lda, int ldb, Real beta, int ldc);
constexpr int jit_success = 0;
constexpr int jit_error = 2;  // between the two, its kernel calls the ordinary gemm

struct Jitted {
  std::shared_ptr<void> jitter;
  JitKernel* kernel;
  bool is_generated;
};

class MklJit final : public Peer {
 public:
  explicit MklJit(int threads) : threads_(threads) {}

  [[nodiscard]] std::string name() const override { return "MKL JIT"; }

  [[nodiscard]] std::vector<std::string> facts() const override {
    return {create<double>({}, {8, 8, 8, 8, 8, 8}).is_generated
                ? "generates its kernels"
                : "generates no kernels on this processor, and calls gemm"};
  }

  [[nodiscard]] Ways ways(measure::Operands& operands) const override {
    const measure::Operation operation = operands.workload().operation;
    const auto batch = std::make_shared<const BlasBatch>(operands);
    if (!operation.is("gemm") || is_complex(operation.type) || batch->outputs() < threads_) {
      return {};
    }
    std::map<Sizes, Jitted> made;
    std::vector<std::pair<JitKernel*, void*>> kernels;
    for (const Sizes& size : batch->sizes) {
      if (!made.contains(size)) {
        made[size] = measure::is_single(operation.type) ? create<float>(batch->flags, size)
                                                        : create<double>(batch->flags, size);
      }
      kernels.emplace_back(made[size].kernel, made[size].jitter.get());
    }
    const auto kept = std::make_shared<const std::pair<decltype(made), decltype(kernels)>>(
        std::move(made), std::move(kernels));
    const Stretch loop = over_items(
        batch, [list = kept->second.data()](Index i, const void* a, const void* b, void* c) {
          list[i].first(list[i].second, a, b, c);
        });
    return parallel_loops("loop", *batch, threads_,
                          [kept, loop](Index begin, Index end) { loop(begin, end); });
  }

 private:
  template <class Real>
  [[nodiscard]] Jitted create(Flags flags, const Sizes& s) const {
    constexpr int column_major = 102;
    const auto transposition = [](char flag) { return flag == 'N' ? 111 : 112; };
    const std::string routine = sizeof(Real) == 4 ? "sgemm" : "dgemm";
    void* jitter = nullptr;
    const int status = library_.get<CreateJitter<Real>>("mkl_cblas_jit_create_" + routine)(
        &jitter, column_major, transposition(flags.trans_a), transposition(flags.trans_b), s.m, s.n,
        s.k, 1, s.lda, s.ldb, 1, s.ldc);
    if (status == jit_error) {
      throw OutOfMemory("MKL has no memory for a just-in-time " + routine);
    }
    return {{jitter, library_.get<int(void*)>("mkl_jit_destroy")},
            library_.get<JitKernel*(const void*)>("mkl_jit_get_" + routine + "_ptr")(jitter),
            status == jit_success};
  }

  SharedLibrary library_{mkl_path, SharedLibrary::Binding::own_first};
  int threads_;
};

}  // namespace

std::unique_ptr<Peer> load_mkl_jit(int threads) { return std::make_unique<MklJit>(threads); }

}  // namespace shoal::bench
