#include "cuda/contest.hpp"

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <tuple>

#include "measure/operands.hpp"

namespace shoal::bench {
namespace {

void check(int status) {
  if (status != 0) {
    throw DeviceError("cuBLAS or cuSOLVER failed with status " + std::to_string(status));
  }
}

bool is_lapack(const GpuCell& cell) {
  return cell.operation.routine->family == testkit::Family::lapack;
}

measure::Workload workload_of(const GpuCell& cell) {
  measure::Workload workload = make_workload(
      cell.operation, {.size = cell.size,
                       .mixed = cell.mixed,
                       .count = cell.lone ? 1 : std::optional<Index>{},
                       .working_set = is_lapack(cell) ? gpu_lapack_working_set : gpu_working_set});
  // For LU the large elements are put off the diagonal, so that rows are swapped and never tie.
  testkit::Operand& a = workload.problem["A"];
  for (Index item = 0; cell.operation.is("getrf") && item < workload.problem.count; ++item) {
    const testkit::View& view = a.items[item];
    for (Index j = 0; j < view.cols; ++j) {
      a.set(view, (j + 1) % view.rows, j, 2 * static_cast<double>(view.rows));
    }
  }
  return workload;
}

/// Left side, lower triangle, alpha = beta = 1. `V` is the vendor's name for `T`.
template <class T, class V, std::size_t Letter>
class Contest {
  using Real = decltype(std::real(T{}));

 public:
  Contest(Queue& queue, const GpuCell& cell) : queue_(queue), cell_(cell) {
    queue.copy(c_, fresh_.data(), fresh_.size());
    list_items();
    if (is("potrf")) {
      const DeviceGuard guard{queue.device()};
      cusolverDnHandle_t solver = nullptr;
      check(cusolverDnCreate(&solver));
      solver_.reset(solver, cusolverDnDestroy);
      check(cusolverDnSetStream(solver, queue.native<CudaContext>().stream()));
    }
  }

  GpuTimes run() {
    GpuTimes times{count(), workload_.work};
    compare_results();
    const Plan plan = queue_.plan([&] { operands_.call(); });
    const auto trial = [&](std::function<void()> call) {
      const int most_calls = is_lapack(cell_) ? 1 : 200;
      return measure::Trial{measure::queued_runner(queue_, std::move(call), most_calls),
                            [this] { reset(); }, most_calls};
    };
    const std::array trials{trial([&] { operands_.call(); }), trial([&] { queue_.run(plan); }),
                            trial([&] { call_vendor(); }),
                            trial([&] { queue_.copy(fresh_.data(), c_, fresh_.size()); })};
    measure::Method method{.rounds = 5, .sample = measure::Seconds{0.005}};
    if (is_lapack(cell_)) {
      method.pause = [] {};  // a lone call has no warm-up, so the card must not fall idle
    }
    const auto found = measure::time_interleaved(trials, method);
    times.shoal = found[0].median;
    times.from_plan = found[1].median;
    times.vendor =
        found[2].median * static_cast<double>(count()) / static_cast<double>(peer_count());
    times.copy_bytes_per_second =
        static_cast<double>(2 * fresh_.size() * sizeof(T)) / found[3].median;
    return times;
  }

 private:
  [[nodiscard]] Index count() const { return workload_.problem.count; }
  [[nodiscard]] bool is(std::string_view routine) const { return cell_.operation.is(routine); }
  [[nodiscard]] bool loops() const { return !is_batched(cell_.operation); }
  [[nodiscard]] T* start_of(const testkit::Operand& operand) const {
    return reinterpret_cast<T*>(operands_.address(operand.role.name));
  }
  [[nodiscard]] Index peer_count() const {
    return loops() ? std::min<Index>(count(), 2000) : count();
  }
  static V* vendor(T* data) { return reinterpret_cast<V*>(data); }

  template <class... Function>
  static auto pick(Function... of_each_type) {
    return std::get<Letter>(std::tuple{of_each_type...});
  }

  // From the card's own memory, which is far quicker than from the host's.
  void reset() {
    queue_.copy(fresh_.data(), c_, fresh_.size());
    queue_.sync();
  }

  // cuBLAS gets its groups sorted and its pointers uploaded beforehand, as Shoal's plan does.
  void list_items() {
    const testkit::Problem& problem = workload_.problem;
    std::map<int, std::vector<Index>> groups;
    for (Index i = 0; i < count(); ++i) {
      groups[static_cast<int>(problem.sizes[i].m)].push_back(problem.output().items[i].offset);
    }
    std::vector<T*> pointers;
    for (T* const data : {a_, b_, c_}) {
      for (const auto& [n, offsets] : groups) {
        std::ranges::transform(offsets, std::back_inserter(pointers),
                               [&](Index offset) { return data + offset; });
      }
    }
    for (const auto& [n, offsets] : groups) {
      group_orders_.push_back(n);
      group_counts_.push_back(static_cast<int>(offsets.size()));
    }
    pointers_ = Buffer<T*>{queue_, pointers.size()};
    queue_.copy(pointers.data(), pointers_.data(), pointers_.size());
    queue_.sync();
  }

  // On the card, since the kit's judge would take seconds for each cell. Factors are compared item
  // by item; Cholesky's by the last rows, which depend on all the others, since cuSOLVER uses the
  // other triangle as workspace.
  void compare_results() {
    const std::vector<testkit::View>& items = workload_.problem.output().items;
    const testkit::View& last = items[peer_count() - 1];
    const Index size = last.offset + last.rows * last.cols;
    Buffer<T> ours{queue_, size};
    reset();
    operands_.call();
    queue_.copy(c_, ours.data(), size);
    reset();
    call_vendor();
    axpy(queue_, -1, column(ours.data(), size), column(c_, size));
    std::vector<Matrix<T>> parts;
    for (T* const base : {c_, ours.data()}) {
      for (Index i = 0; i < (is_lapack(cell_) ? count() : 1); ++i) {
        const Index n = items[i].rows;
        const Matrix<T> item = col_major(base + items[i].offset, n, n);
        parts.push_back(is("potrf")   ? item.block(n - 1, 0, 1, n)
                        : is("getrf") ? item
                                      : column(base, size));
      }
    }
    Buffer<Real> norms{queue_, parts.size()};
    nrm2(queue_, parts, norms.span());
    std::vector<Real> found(parts.size());
    queue_.copy(norms.data(), found.data(), found.size());
    queue_.sync();
    for (std::size_t i = 0; i < found.size() / 2; ++i) {
      if (!(found[i] <= found[found.size() / 2 + i] / 10'000)) {
        throw Error(name(cell_.operation) + ": Shoal and the vendor's library disagree");
      }
    }
  }

  void call_vendor() {
    const DeviceGuard guard{queue_.device()};
    if (is_lapack(cell_)) {
      return factorise(queue_.native<CudaContext>().blas_handle());
    }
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
      check(call_single(handles[i % handles.size()], i * cell_.size * cell_.size));
    }
    queue_.join();
  }

  // For mixed sizes there is a call for each size.
  void factorise(cublasHandle_t blas) {
    auto** list = reinterpret_cast<V**>(pointers_.data());
    const auto words = [&](const char* span) {
      return reinterpret_cast<int*>(operands_.address(span));
    };
    for (std::size_t i = 0; i < group_orders_.size(); list += group_counts_[i++]) {
      const int n = group_orders_[i];
      check(is("potrf") ? static_cast<int>(pick(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched,
                                                cusolverDnCpotrfBatched, cusolverDnZpotrfBatched)(
                              solver_.get(), lower, n, list, n, words("info"), group_counts_[i]))
                        : static_cast<int>(pick(cublasSgetrfBatched, cublasDgetrfBatched,
                                                cublasCgetrfBatched, cublasZgetrfBatched)(
                              blas, n, list, n, words("pivots"), words("info"), group_counts_[i])));
    }
  }

  cublasStatus_t call_batched(cublasHandle_t handle) {
    const int n = static_cast<int>(cell_.size);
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
    if (is("gemm")) {
      return pick(cublasSgemmStridedBatched, cublasDgemmStridedBatched, cublasCgemmStridedBatched,
                  cublasZgemmStridedBatched)(handle, plain, plain, n, n, n, &one_, vendor(a_), n,
                                             n * n, vendor(b_), n, n * n, &one_, vendor(c_), n,
                                             n * n, items);
    }
    return items == 1
               ? pick(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm)(
                     handle, left, lower, plain, stored, n, n, &one_, vendor(a_), n, vendor(c_), n)
               : pick(cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched,
                      cublasZtrsmBatched)(handle, left, lower, plain, stored, n, n, &one_, lists, n,
                                          lists + 2 * items, n, items);
  }

  cublasStatus_t call_single(cublasHandle_t handle, Index offset) {
    const int n = static_cast<int>(cell_.size);
    const Real real_one = 1;
    V *const a = vendor(a_ + offset), *const b = vendor(b_ + offset),
             *const c = vendor(c_ + offset);
    if (is("symm")) {
      return pick(cublasSsymm, cublasDsymm, cublasCsymm, cublasZsymm)(
          handle, left, lower, n, n, &one_, a, n, b, n, &one_, c, n);
    }
    if (is("hemm")) {
      return pick(cublasSsymm, cublasDsymm, cublasChemm, cublasZhemm)(
          handle, left, lower, n, n, &one_, a, n, b, n, &one_, c, n);
    }
    if (is("syrk")) {
      return pick(cublasSsyrk, cublasDsyrk, cublasCsyrk, cublasZsyrk)(handle, lower, plain, n, n,
                                                                      &one_, a, n, &one_, c, n);
    }
    if (is("herk")) {
      return pick(cublasSsyrk, cublasDsyrk, cublasCherk, cublasZherk)(
          handle, lower, plain, n, n, &real_one, a, n, &real_one, c, n);
    }
    if (is("syr2k")) {
      return pick(cublasSsyr2k, cublasDsyr2k, cublasCsyr2k, cublasZsyr2k)(
          handle, lower, plain, n, n, &one_, a, n, b, n, &one_, c, n);
    }
    if (is("her2k")) {
      return pick(cublasSsyr2k, cublasDsyr2k, cublasCher2k, cublasZher2k)(
          handle, lower, plain, n, n, &one_, a, n, b, n, &real_one, c, n);
    }
    return pick(cublasStrmm, cublasDtrmm, cublasCtrmm, cublasZtrmm)(
        handle, left, lower, plain, stored, n, n, &one_, a, n, c, n, c, n);
  }

  static constexpr cublasSideMode_t left = CUBLAS_SIDE_LEFT;
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  static constexpr cublasOperation_t plain = CUBLAS_OP_N;
  static constexpr cublasDiagType_t stored = CUBLAS_DIAG_NON_UNIT;

  Queue& queue_;
  GpuCell cell_;
  measure::Workload workload_ = workload_of(cell_);
  measure::Operands operands_{queue_, workload_, MemoryKind::device};
  // All items are square, so the three lie alike. Those that a routine lacks are its output again.
  T* a_ = start_of(workload_.problem.operands[0]);
  T* b_ = start_of(workload_.problem.operands[is_lapack(cell_) ? 0 : 1]);
  T* c_ = start_of(workload_.problem.output());
  Buffer<T> fresh_{queue_, workload_.problem.output().memory.size() / sizeof(T)};
  V one_ = std::bit_cast<V>(T{1});
  Buffer<T*> pointers_;
  std::vector<int> group_orders_, group_counts_;
  std::shared_ptr<cusolverDnContext> solver_;
};

}  // namespace

GpuTimes run_contest(Queue& queue, const GpuCell& cell) {
  const bool single = measure::is_single(cell.operation.type);
  if (is_complex(cell.operation.type)) {
    return single ? Contest<std::complex<float>, cuComplex, 2>{queue, cell}.run()
                  : Contest<std::complex<double>, cuDoubleComplex, 3>{queue, cell}.run();
  }
  return single ? Contest<float, float, 0>{queue, cell}.run()
                : Contest<double, double, 1>{queue, cell}.run();
}

}  // namespace shoal::bench
