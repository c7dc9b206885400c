#include "cuda/factor_contest.hpp"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>
#include <random>

#include "measure/timing.hpp"

namespace shoal::bench {
namespace {

void require_success(int status) {
  if (status != 0) {
    throw DeviceError("cuBLAS or cuSOLVER failed with status " + std::to_string(status));
  }
}

/// For mixed sizes the vendor's call is made once for each size, on pointers sorted beforehand.
template <class T>
class FactorContest {
 public:
  FactorContest(Queue& queue, bool cholesky, int size, bool mixed)
      : queue_(queue), cholesky_(cholesky), size_(size), mixed_(mixed) {
    std::mt19937 random{1};
    std::vector<T> values(room);
    std::ranges::generate(values, [&] { return std::uniform_real_distribution<T>{-1, 1}(random); });
    std::vector<std::vector<T*>> by_order(size + 1);
    Index rows = 0;
    while (used_ + Index{size} * size <= room) {
      const Index n = mixed ? 1 + static_cast<Index>(random() % size) : size;
      // For LU the large elements are off the diagonal, so rows are swapped and never tie.
      for (Index j = 0; j < n; ++j) {
        values[used_ + (cholesky ? j : (j + 1) % n) + j * n] = static_cast<T>(2 * n);
      }
      views_.push_back(col_major(a_.data() + used_, n, n));
      by_order[n].push_back(views_.back().data);
      used_ += n * n;
      rows += n;
    }
    std::vector<T*> pointers;
    for (const std::vector<T*>& group : by_order) {
      counts_.push_back(static_cast<int>(group.size()));
      pointers.insert(pointers.end(), group.begin(), group.end());
    }
    pointers_ = Buffer<T*>{queue, pointers.size()};
    pivots_ = Buffer<std::int32_t>{queue, rows};
    info_ = Buffer<std::int32_t>{queue, views_.size()};
    queue.copy(pointers.data(), pointers_.data(), pointers.size());
    queue.copy(values.data(), fresh_.data(), room);
    queue.sync();

    const DeviceGuard guard{queue.device()};
    cusolverDnHandle_t solver = nullptr;
    require_success(cusolverDnCreate(&solver));
    solver_.reset(solver, cusolverDnDestroy);
    require_success(cusolverDnSetStream(solver, queue.native<CudaContext>().stream()));
  }

  void print() {
    compare_results();
    const Plan plan = queue_.plan([&] { call_shoal(); });
    const auto trial = [&](auto call) {
      return measure::Trial{[this, call](int /*calls*/) {
                              call();
                              queue_.sync();
                            },
                            [this] { reset(); }, 1};
    };
    const std::array trials{trial([&] { call_shoal(); }), trial([&] { queue_.run(plan); }),
                            trial([&] { call_vendor(); })};
    const auto found = measure::time_interleaved(trials, {.rounds = 5, .pause = [] {}});
    const double speedup = found[2].median / found[mixed_ ? 1 : 0].median;
    const double each = 1e9 / static_cast<double>(views_.size());
    fmt::print("{}{:<7}{:>6}{:>9}{:>9.1f}{:>9.1f}{:>9.1f}{:>9.2f}x  {}\n",
               sizeof(T) == 4 ? 's' : 'd', cholesky_ ? "potrf" : "getrf",
               (mixed_ ? "1-" : "") + std::to_string(size_), views_.size(), found[0].median * each,
               found[1].median * each, found[2].median * each, speedup,
               speedup >= (mixed_ ? 5 : 1) ? "" : "MISSED");
    std::fflush(stdout);
  }

 private:
  static constexpr Index room = (Index{128} << 20) / sizeof(T);

  void reset() {
    queue_.copy(fresh_.data(), a_.data(), room);
    queue_.sync();
  }

  void call_shoal() {
    const auto factor = [&](const auto& a) {
      cholesky_ ? potrf(queue_, Uplo::lower, a, info_.span())
                : getrf(queue_, a, pivots_.span(), info_.span());
    };
    mixed_ ? factor(views_) : factor(strided(views_[0], size_ * size_, views_.size()));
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
            solver_.get(), CUBLAS_FILL_MODE_LOWER, n, list, n, info_.data(), counts_[n]));
      } else if (counts_[n] > 0) {
        require_success(of_type(cublasSgetrfBatched, cublasDgetrfBatched)(
            blas, n, list, n, pivots_.data(), info_.data(), counts_[n]));
      }
    }
  }

  // cuSOLVER uses the other triangle as workspace, so Cholesky is compared by the last rows, which
  // depend on all the others.
  void compare_results() {
    Buffer<T> ours{queue_, used_};
    Buffer<T> norms{queue_, 2 * views_.size()};
    reset();
    call_shoal();
    queue_.copy(a_.data(), ours.data(), used_);
    reset();
    call_vendor();
    axpy(queue_, -1, column(ours.data(), used_), column(a_.data(), used_));
    std::vector<Matrix<T>> parts;
    for (T* const base : {a_.data(), ours.data()}) {
      for (Matrix<T> view : views_) {
        view.data = base + (view.data - a_.data());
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
  Index used_ = 0;
  Buffer<T> a_{queue_, room}, fresh_{queue_, room};
  Buffer<T*> pointers_;
  Buffer<std::int32_t> pivots_, info_;
  std::vector<int> counts_;
  std::vector<Matrix<T>> views_;
  std::shared_ptr<cusolverDnContext> solver_;
};

}  // namespace

void print_factorisations(Queue& queue) {
  fmt::print("\nNanoseconds for an item, on 128 MiB\n\n{:<8}{:>6}{:>9}{:>9}{:>9}{:>9}{:>10}\n",
             "routine", "n", "items", "Shoal", "plan", "vendor", "speed-up");
  std::exception_ptr failure;
  for (const bool cholesky : {true, false}) {
    for (const int size : {4, 8, 16, 32, 64, 128, 0}) {
      try {
        FactorContest<double>{queue, cholesky, size > 0 ? size : 64, size == 0}.print();
        FactorContest<float>{queue, cholesky, size > 0 ? size : 64, size == 0}.print();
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
