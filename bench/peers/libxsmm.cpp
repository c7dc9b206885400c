#include <algorithm>
#include <cstddef>

#include "peers/parallel.hpp"
#include "peers/peer.hpp"
#include "peers/shared_library.hpp"

namespace shoal::bench {
namespace {

// From libxsmm.h of 1.17, with the element type erased.
using SmallKernel = void(const void* a, const void* b, void* c);
using PrefetchingKernel = void(const void* a, const void* b, void* c, const void* next_a,
                               const void* next_b, const void* next_c);
using Offset = unsigned long long;
using ReducingKernel = void(const void* a, const void* b, void* c, const Offset* count,
                            const Offset* a_bytes, const Offset* b_bytes);
template <class Kernel>
using Dispatch = Kernel*(int m, int n, int k, const int* lda, const int* ldb, const int* ldc,
                         const void* alpha, const void* beta, const int* flags,
                         const int* prefetch);
constexpr int prefetch_nothing = 0;
constexpr int prefetch_inputs = 6;  // LIBXSMM_GEMM_PREFETCH_AL2BL2_VIA_C

class Libxsmm final : public Peer {
 public:
  Libxsmm(int threads, bool looks_up) : threads_(threads), looks_up_(looks_up) {
    library_.get<void()>("libxsmm_init")();
  }

  [[nodiscard]] std::string name() const override { return looks_up_ ? "lookup" : "LIBXSMM"; }

  [[nodiscard]] std::vector<std::string> facts() const override {
    if (looks_up_) {
      return {"LIBXSMM, looking up the kernel of each item"};
    }
    return {library_.file_of("libxsmm_init"),
            std::string{"target "} + library_.get<const char*()>("libxsmm_get_target_arch")()};
  }

  [[nodiscard]] Ways ways(measure::Operands& operands) const override {
    const measure::Workload& workload = operands.workload();
    // Its kernels do not block for the caches, and it leaves larger products to a BLAS itself.
    constexpr Index largest = Index{256} * 256 * 256;
    const auto [m, n, k] = workload.shape.size;
    if (!workload.operation.is("gemm") || is_complex(workload.operation.type) ||
        m * n * k > largest) {
      return {};
    }
    const auto batch = std::make_shared<const BlasBatch>(operands);
    Ways ways;
    const auto add = [&](const char* way, const Stretch& stretch) {
      if (stretch) {
        const Ways more = parallel_loops(way, *batch, threads_, stretch);
        ways.insert(ways.end(), more.begin(), more.end());
      }
    };
    add("loop", plain_loop(batch));
    if (batch->is_summed()) {
      add("batch-reduce", reducing_loop(batch));
    }
    // While the operands fit in the second-level caches, there is nothing to fetch.
    if (batch->strides && workload.working_set > Index{threads_} << 20) {
      add("loop with prefetch", prefetching_loop(batch));
    }
    return ways;
  }

 private:
  /// A function from sizes to their kernel, which is null if there is none, as for a transposed A.
  template <class Kernel>
  [[nodiscard]] auto dispatcher(const BlasBatch& batch, const char* suffix = "",
                                int prefetch = prefetch_nothing) const {
    const measure::Type type = batch.operation.type;
    const std::string symbol =
        measure::is_single(type) ? "libxsmm_smmdispatch" : "libxsmm_dmmdispatch";
    const int flags = (batch.flags.trans_a != 'N' ? 1 : 0) + (batch.flags.trans_b != 'N' ? 2 : 0);
    return [=, one = one_of(type),
            dispatch = library_.get<Dispatch<Kernel>>(symbol + suffix)](const Sizes& s) {
      return dispatch(s.m, s.n, s.k, &s.lda, &s.ldb, &s.ldc, one, one, &flags, &prefetch);
    };
  }

  [[nodiscard]] Stretch plain_loop(const SharedBatch& batch) const {
    std::vector<SmallKernel*> kernels(batch->sizes.size());
    const auto dispatch = dispatcher<SmallKernel>(*batch);
    std::ranges::transform(batch->sizes, kernels.begin(), dispatch);
    if (std::ranges::count(kernels, nullptr) > 0) {
      return {};
    }
    if (looks_up_) {
      return over_items(
          batch, [dispatch, sizes = batch->sizes.data()](Index i, const void* a, const void* b,
                                                         void* c) { dispatch(sizes[i])(a, b, c); });
    }
    if (kernels.size() == 1) {
      return over_items(batch, [kernel = kernels.front()](Index, const void* a, const void* b,
                                                          void* c) { kernel(a, b, c); });
    }
    return [batch, kernels](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        kernels[i](batch->a[i], batch->b[i], batch->c[i]);
      }
    };
  }

  [[nodiscard]] Stretch prefetching_loop(const SharedBatch& batch) const {
    auto* kernel = dispatcher<PrefetchingKernel>(*batch, "", prefetch_inputs)(batch->sizes.front());
    if (kernel == nullptr) {
      return {};
    }
    return over_items(batch, [kernel, step = *batch->strides](Index, const std::byte* a,
                                                              const std::byte* b, std::byte* c) {
      kernel(a, b, c, a + step.a, b + step.b, c + step.c);
    });
  }

  /// By offsets, since the kernel that takes addresses leaves those of B changed.
  [[nodiscard]] Stretch reducing_loop(const SharedBatch& batch) const {
    auto* kernel = dispatcher<ReducingKernel>(*batch, "_reducebatch_offs")(batch->sizes.front());
    if (kernel == nullptr) {
      return {};
    }
    const std::byte* a = std::ranges::min(batch->a);
    const std::byte* b = std::ranges::min(batch->b);
    std::vector<Offset> a_bytes(batch->count());
    std::vector<Offset> b_bytes(batch->count());
    for (Index i = 0; i < batch->count(); ++i) {
      a_bytes[i] = batch->a[i] - a;
      b_bytes[i] = batch->b[i] - b;
    }
    return [=](Index begin, Index end) {
      for (Index output = begin; output < end; ++output) {
        const Index first = batch->starts[output];
        const Offset count = batch->starts[output + 1] - first;
        kernel(a, b, batch->c[first], &count, &a_bytes[first], &b_bytes[first]);
      }
    };
  }

  SharedLibrary library_{SHOAL_PEER_LIBRARIES "/libxsmm.so.1"};
  int threads_;
  bool looks_up_;
};

}  // namespace

std::unique_ptr<Peer> load_libxsmm(int threads, bool looks_up) {
  return std::make_unique<Libxsmm>(threads, looks_up);
}

}  // namespace shoal::bench
