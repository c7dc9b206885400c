#include "cuda/contest.hpp"

#include <cublas_v2.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>
#include <tuple>

#include "measure/timing.hpp"

namespace shoal::bench {
namespace {

using measure::Routine;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw DeviceError("cuBLAS failed with status " + std::to_string(status));
  }
}

/// Left side, lower triangle, alpha = beta = 1. `V` is the vendor's name for `T`.
template <class T, class V, std::size_t Letter>
class Contest {
  using Real = decltype(std::real(T{}));

 public:
  Contest(Queue& queue, const GpuCell& cell)
      : queue_(queue), cell_(cell), routine_(cell.operation.routine) {
    std::mt19937 random{1};
    for (Index end = 0; end + cell.size * cell.size <= room && (orders_.empty() || !cell.lone);
         end += Index{orders_.back()} * orders_.back()) {
      orders_.push_back(static_cast<int>(cell.mixed ? 1 + random() % cell.size : cell.size));
      offsets_.push_back(end);
    }
    // Small entries and a unit diagonal keep a repeated solve finite.
    std::vector<T> pattern(100'003);
    std::ranges::generate(pattern, [&] {
      return std::uniform_real_distribution<Real>{1, 2}(random) *
             static_cast<Real>(random() % 2 == 0 ? 1e-5 : -1e-5);
    });
    for (Index at = 0; at < room; at += std::ssize(pattern)) {
      queue.copy(pattern.data(), a_.data() + at, std::min<Index>(std::ssize(pattern), room - at));
    }
    queue.copy(a_.data(), b_.data(), room);
    scal(queue, 1e5, column(b_.data(), room));
    if (measure::is_in_place(routine_)) {
      queue.fill(c_.data(), 1, 1);
      copy(queue, column(c_.data(), cell.size, 0),
           strided(column(a_.data(), cell.size, cell.size + 1), cell.size * cell.size, count()));
    }
    queue.sync();
    list_items();
  }

  GpuTimes run() {
    GpuTimes times{count(), {}};
    for (const int n : orders_) {
      const measure::Work item = measure::work_of(cell_.operation, n);
      times.work = {times.work.flops + item.flops, times.work.bytes + item.bytes};
    }
    compare_results();
    const Plan plan = queue_.plan([&] { call_shoal(); });
    const auto trial = [&](auto call) {
      return measure::Trial{[this, call](int calls) {
                              for (int i = 0; i < calls; ++i) {
                                call();
                              }
                              queue_.sync();
                            },
                            [this] { reset(); }, 200};
    };
    const std::array trials{trial([&] { call_shoal(); }), trial([&] { queue_.run(plan); }),
                            trial([&] { call_cublas(); }),
                            trial([&] { queue_.copy(b_.data(), c_.data(), room); })};
    const auto found =
        measure::time_interleaved(trials, {.rounds = 5, .sample = measure::Seconds{0.005}});
    times.shoal = found[0].median;
    times.from_plan = found[1].median;
    times.cublas =
        found[2].median * static_cast<double>(count()) / static_cast<double>(peer_count());
    times.copy_bytes_per_second = 2.0 * room * sizeof(T) / found[3].median;
    return times;
  }

 private:
  static constexpr Index room = gpu_working_set / 3 / sizeof(T);

  [[nodiscard]] Index count() const { return std::ssize(orders_); }
  [[nodiscard]] bool loops() const {
    return routine_ != Routine::gemm && routine_ != Routine::trsm;
  }
  [[nodiscard]] Index peer_count() const {
    return loops() ? std::min<Index>(count(), 2000) : count();
  }
  static V* vendor(T* data) { return reinterpret_cast<V*>(data); }

  template <class... Function>
  static auto pick(Function... of_each_type) {
    return std::get<Letter>(std::tuple{of_each_type...});
  }

  void reset() {
    queue_.copy(b_.data(), c_.data(), room);
    queue_.sync();
  }

  // cuBLAS gets its groups sorted and its pointers uploaded beforehand, as Shoal's plan does.
  void list_items() {
    std::map<int, std::vector<Index>> groups;
    for (Index i = 0; i < count(); ++i) {
      groups[orders_[i]].push_back(offsets_[i]);
    }
    std::vector<T*> pointers;
    for (std::size_t operand = 0; T* const data : {a_.data(), b_.data(), c_.data()}) {
      for (const auto& [n, offsets] : groups) {
        std::ranges::transform(offsets, std::back_inserter(pointers),
                               [&](Index offset) { return data + offset; });
      }
      for (Index i = 0; i < count() && cell_.mixed; ++i) {
        views_.at(operand).push_back(col_major(data + offsets_[i], orders_[i], orders_[i]));
      }
      ++operand;
    }
    for (const auto& [n, offsets] : groups) {
      group_orders_.push_back(n);
      group_counts_.push_back(static_cast<int>(offsets.size()));
    }
    pointers_ = Buffer<T*>{queue_, pointers.size()};
    queue_.copy(pointers.data(), pointers_.data(), pointers_.size());
    queue_.sync();
  }

  void compare_results() {
    const Index size =
        offsets_[peer_count() - 1] + Index{orders_[peer_count() - 1]} * orders_[peer_count() - 1];
    Buffer<T> ours{queue_, size};
    Buffer<Real> norms{queue_, 2};
    reset();
    call_shoal();
    queue_.copy(c_.data(), ours.data(), size);
    reset();
    call_cublas();
    axpy(queue_, -1, column(c_.data(), size), column(ours.data(), size));
    axpy(queue_, -1, column(b_.data(), size), column(c_.data(), size));
    nrm2(queue_, column(ours.data(), size), norms.span().first(1));
    nrm2(queue_, column(c_.data(), size), norms.span().last(1));
    std::array<Real, 2> found{};
    queue_.copy(norms.data(), found.data(), 2);
    queue_.sync();
    if (!(found[0] <= found[1] / 20)) {  // of what the call changed
      throw Error(name(cell_.operation) + ": Shoal and cuBLAS disagree");
    }
  }

  void call_shoal() {
    if (cell_.mixed) {
      return gemm(queue_, 1, views_[0], views_[1], 1, views_[2]);
    }
    const auto batch = [&](T* data) {
      return strided(col_major(data, cell_.size, cell_.size), cell_.size * cell_.size, count());
    };
    const auto a = batch(a_.data()), b = batch(b_.data()), c = batch(c_.data());
    switch (routine_) {
      case Routine::gemm: return gemm(queue_, 1, a, b, 1, c);
      case Routine::symm: return symm(queue_, Side::left, Uplo::lower, 1, a, b, 1, c);
      case Routine::hemm: return hemm(queue_, Side::left, Uplo::lower, 1, a, b, 1, c);
      case Routine::syrk: return syrk(queue_, Uplo::lower, 1, b, 1, c);
      case Routine::herk: return herk(queue_, Uplo::lower, 1, b, 1, c);
      case Routine::syr2k: return syr2k(queue_, Uplo::lower, 1, a, b, 1, c);
      case Routine::her2k: return her2k(queue_, Uplo::lower, 1, a, b, 1, c);
      case Routine::trmm: return trmm(queue_, Side::left, Uplo::lower, Diag::non_unit, 1, a, c);
      case Routine::trsm: return trsm(queue_, Side::left, Uplo::lower, Diag::non_unit, 1, a, c);
    }
  }

  void call_cublas() {
    const DeviceGuard guard{queue_.device()};
    if (!loops()) {
      return check(call_batched(queue_.native<CudaContext>().blas_handle()));
    }
    std::array<cublasHandle_t, 10> handles{};
    queue_.fork(handles.size());
    for (cublasHandle_t& handle : handles) {
      handle = queue_.native<CudaContext>().blas_handle();
      queue_.revolve();
    }
    for (Index i = 0; i < peer_count(); ++i) {
      check(call_single(handles[i % handles.size()], offsets_[i]));
    }
    queue_.join();
  }

  cublasStatus_t call_batched(cublasHandle_t handle) {
    const int n = orders_[0];
    const int items = static_cast<int>(count());
    auto* const lists = reinterpret_cast<V**>(pointers_.data());
    if constexpr (std::is_floating_point_v<T>) {
      if (cell_.mixed) {
        const std::vector ops(group_orders_.size(), plain);
        const std::vector<T> ones(ops.size(), 1);
        const int* const orders = group_orders_.data();
        return pick(cublasSgemmGroupedBatched, cublasDgemmGroupedBatched)(
            handle, ops.data(), ops.data(), orders, orders, orders, ones.data(), lists, orders,
            lists + items, orders, ones.data(), lists + 2 * items, orders,
            static_cast<int>(ops.size()), group_counts_.data());
      }
    }
    if (routine_ == Routine::gemm) {
      return pick(cublasSgemmStridedBatched, cublasDgemmStridedBatched, cublasCgemmStridedBatched,
                  cublasZgemmStridedBatched)(handle, plain, plain, n, n, n, &one_,
                                             vendor(a_.data()), n, n * n, vendor(b_.data()), n,
                                             n * n, &one_, vendor(c_.data()), n, n * n, items);
    }
    return items == 1 ? pick(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm)(
                            handle, left, lower, plain, stored, n, n, &one_, vendor(a_.data()), n,
                            vendor(c_.data()), n)
                      : pick(cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched,
                             cublasZtrsmBatched)(handle, left, lower, plain, stored, n, n, &one_,
                                                 lists, n, lists + 2 * items, n, items);
  }

  cublasStatus_t call_single(cublasHandle_t handle, Index offset) {
    const int n = orders_[0];
    const Real real_one = 1;
    V *const a = vendor(a_.data() + offset), *const b = vendor(b_.data() + offset),
             *const c = vendor(c_.data() + offset);
    switch (routine_) {
      case Routine::symm:
        return pick(cublasSsymm, cublasDsymm, cublasCsymm, cublasZsymm)(
            handle, left, lower, n, n, &one_, a, n, b, n, &one_, c, n);
      case Routine::hemm:
        return pick(cublasSsymm, cublasDsymm, cublasChemm, cublasZhemm)(
            handle, left, lower, n, n, &one_, a, n, b, n, &one_, c, n);
      case Routine::syrk:
        return pick(cublasSsyrk, cublasDsyrk, cublasCsyrk, cublasZsyrk)(handle, lower, plain, n, n,
                                                                        &one_, b, n, &one_, c, n);
      case Routine::herk:
        return pick(cublasSsyrk, cublasDsyrk, cublasCherk, cublasZherk)(
            handle, lower, plain, n, n, &real_one, b, n, &real_one, c, n);
      case Routine::syr2k:
        return pick(cublasSsyr2k, cublasDsyr2k, cublasCsyr2k, cublasZsyr2k)(
            handle, lower, plain, n, n, &one_, a, n, b, n, &one_, c, n);
      case Routine::her2k:
        return pick(cublasSsyr2k, cublasDsyr2k, cublasCher2k, cublasZher2k)(
            handle, lower, plain, n, n, &one_, a, n, b, n, &real_one, c, n);
      default:
        return pick(cublasStrmm, cublasDtrmm, cublasCtrmm, cublasZtrmm)(
            handle, left, lower, plain, stored, n, n, &one_, a, n, c, n, c, n);
    }
  }

  static constexpr cublasSideMode_t left = CUBLAS_SIDE_LEFT;
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  static constexpr cublasOperation_t plain = CUBLAS_OP_N;
  static constexpr cublasDiagType_t stored = CUBLAS_DIAG_NON_UNIT;

  Queue& queue_;
  GpuCell cell_;
  Routine routine_;
  V one_ = std::bit_cast<V>(T{1});
  Buffer<T> a_{queue_, room}, b_{queue_, room}, c_{queue_, room};
  Buffer<T*> pointers_;
  std::vector<int> orders_, group_orders_, group_counts_;
  std::vector<Index> offsets_;
  std::array<std::vector<Matrix<T>>, 3> views_;
};

}  // namespace

GpuTimes run_contest(Queue& queue, const GpuCell& cell) {
  switch (cell.operation.type) {
    case measure::Type::s: return Contest<float, float, 0>{queue, cell}.run();
    case measure::Type::d: return Contest<double, double, 1>{queue, cell}.run();
    case measure::Type::c: return Contest<std::complex<float>, cuComplex, 2>{queue, cell}.run();
    default: return Contest<std::complex<double>, cuDoubleComplex, 3>{queue, cell}.run();
  }
}

}  // namespace shoal::bench
