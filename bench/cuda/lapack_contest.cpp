#include "cuda/lapack_contest.hpp"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>

#include "measure/operands.hpp"

namespace shoal::bench {
namespace {

void require_success(int status) {
  if (status != 0) {
    throw DeviceError("cuBLAS or cuSOLVER failed with status " + std::to_string(status));
  }
}

/// For LU the large elements are put off the diagonal, so that rows are swapped and never tie.
measure::Workload tieless_workload(measure::Operation operation, int size, bool mixed) {
  measure::Workload workload =
      make_workload(operation, {.size = size, .mixed = mixed, .working_set = Index{128} << 20});
  testkit::Operand& a = workload.problem["A"];
  for (const testkit::View& view : a.items) {
    for (Index j = 0; j < view.cols && operation.is("getrf"); ++j) {
      a.set(view, (j + 1) % view.rows, j, 2 * static_cast<double>(view.rows));
    }
  }
  return workload;
}

/// For mixed sizes the vendor's call is made once for each size, on pointers sorted beforehand.
template <class T>
class LapackContest {
 public:
  LapackContest(Queue& queue, measure::Operation operation, int size, bool mixed)
      : queue_(queue),
        cholesky_(operation.is("potrf")),
        size_(size),
        mixed_(mixed),
        workload_(tieless_workload(operation, size, mixed)) {
    std::vector<std::vector<T*>> by_order(size + 1);
    for (const testkit::View& view : workload_.problem["A"].items) {
      views_.push_back(col_major(a_ + view.offset, view.rows, view.cols));
      by_order[view.rows].push_back(views_.back().data);
    }
    std::vector<T*> pointers;
    for (const std::vector<T*>& group : by_order) {
      counts_.push_back(static_cast<int>(group.size()));
      pointers.insert(pointers.end(), group.begin(), group.end());
    }
    pointers_ = Buffer<T*>{queue, pointers.size()};
    queue.copy(pointers.data(), pointers_.data(), pointers.size());
    queue.copy(a_, fresh_.data(), fresh_.size());
    queue.sync();

    const DeviceGuard guard{queue.device()};
    cusolverDnHandle_t solver = nullptr;
    require_success(cusolverDnCreate(&solver));
    solver_.reset(solver, cusolverDnDestroy);
    require_success(cusolverDnSetStream(solver, queue.native<CudaContext>().stream()));
  }

  void print() {
    compare_results();
    const Plan plan = queue_.plan([&] { operands_.call(); });
    const auto trial = [&](auto call) {
      return measure::Trial{[this, call](int /*calls*/) {
                              call();
                              queue_.sync();
                            },
                            [this] { reset(); }, 1};
    };
    const std::array trials{trial([&] { operands_.call(); }), trial([&] { queue_.run(plan); }),
                            trial([&] { call_vendor(); })};
    const auto found = measure::time_interleaved(trials, {.rounds = 5, .pause = [] {}});
    const double speedup = found[2].median / found[mixed_ ? 1 : 0].median;
    const double each = 1e9 / static_cast<double>(views_.size());
    fmt::print("{:<8}{:>6}{:>9}{:>9.1f}{:>9.1f}{:>9.1f}{:>9.2f}x  {}\n", name(workload_.operation),
               (mixed_ ? "1-" : "") + std::to_string(size_), views_.size(), found[0].median * each,
               found[1].median * each, found[2].median * each, speedup,
               speedup >= (mixed_ ? 5 : 1) ? "" : "MISSED");
    std::fflush(stdout);
  }

 private:
  void reset() {
    queue_.copy(fresh_.data(), a_, fresh_.size());
    queue_.sync();
  }

  void call_vendor() {
    const DeviceGuard guard{queue_.device()};
    cublasHandle_t blas = queue_.native<CudaContext>().blas_handle();
    const auto of_type = [](auto single, auto twice) {
      return std::get<sizeof(T) / 8>(std::pair{single, twice});
    };
    T** list = pointers_.data();
    for (int n = 1; n <= size_; list += counts_[n++]) {
      if (counts_[n] > 0 && cholesky_) {
        require_success(of_type(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched)(
            solver_.get(), CUBLAS_FILL_MODE_LOWER, n, list, n, info_, counts_[n]));
      } else if (counts_[n] > 0) {
        require_success(of_type(cublasSgetrfBatched, cublasDgetrfBatched)(blas, n, list, n, pivots_,
                                                                          info_, counts_[n]));
      }
    }
  }

  // cuSOLVER uses the other triangle as workspace, so Cholesky is compared by the last rows, which
  // depend on all the others.
  void compare_results() {
    Buffer<T> ours{queue_, fresh_.size()};
    Buffer<T> norms{queue_, 2 * views_.size()};
    reset();
    operands_.call();
    queue_.copy(a_, ours.data(), fresh_.size());
    reset();
    call_vendor();
    axpy(queue_, -1, column(ours.data(), fresh_.size()), column(a_, fresh_.size()));
    std::vector<Matrix<T>> parts;
    for (T* const base : {a_, ours.data()}) {
      for (Matrix<T> view : views_) {
        view.data = base + (view.data - a_);
        parts.push_back(cholesky_ ? view.block(view.rows - 1, 0, 1, view.cols) : view);
      }
    }
    nrm2(queue_, parts, norms.span());
    std::vector<T> found(parts.size());
    queue_.copy(norms.data(), found.data(), found.size());
    queue_.sync();
    for (std::size_t i = 0; i < views_.size(); ++i) {
      if (!(found[i] <= found[views_.size() + i] / 10'000)) {
        throw Error("Shoal's factors and the vendor's disagree");
      }
    }
  }

  Queue& queue_;
  bool cholesky_;
  int size_;
  bool mixed_;
  measure::Workload workload_;
  measure::Operands operands_{queue_, workload_, MemoryKind::device};
  T* a_ = reinterpret_cast<T*>(operands_.address("A"));
  int* info_ = reinterpret_cast<int*>(operands_.address("info"));
  int* pivots_ = cholesky_ ? nullptr : reinterpret_cast<int*>(operands_.address("pivots"));
  Buffer<T> fresh_{queue_, workload_.problem["A"].memory.size() / sizeof(T)};
  Buffer<T*> pointers_;
  std::vector<int> counts_;
  std::vector<Matrix<T>> views_;
  std::shared_ptr<cusolverDnContext> solver_;
};

}  // namespace

void print_factorisations(Queue& queue) {
  fmt::print("\nNanoseconds for an item, on 128 MiB\n\n{:<8}{:>6}{:>9}{:>9}{:>9}{:>9}{:>10}\n",
             "routine", "n", "items", "Shoal", "plan", "vendor", "speed-up");
  std::exception_ptr failure;
  for (const char* routine : {"potrf", "getrf"}) {
    for (const int size : {4, 8, 16, 32, 64, 128, 0}) {
      try {
        LapackContest<double>{queue, {routine, measure::Type::f64}, size > 0 ? size : 64, size == 0}
            .print();
        LapackContest<float>{queue, {routine, measure::Type::f32}, size > 0 ? size : 64, size == 0}
            .print();
      } catch (const Error& error) {  // the other sizes may still tell something
        fmt::print("FAILED at n = {}: {}\n", size, error.what());
        failure = std::current_exception();
      }
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace shoal::bench
