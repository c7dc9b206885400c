// shoal-bench-vectors: levels 1 and 2 on the CPU, beside OpenBLAS.

#include <shoal/device.hpp>

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>

#include "measure/cell.hpp"
#include "peers/environment.hpp"
#include "peers/shared_library.hpp"

namespace shoal::bench {
namespace {

using Axpy = void(int, double, const double*, int, double*, int);
using Dot = double(int, const double*, int, const double*, int);
using Gemv = void(int, int, int, int, double, const double*, int, const double*, int, double,
                  double*, int);
/// Where each operand starts.
using Data = std::span<double* const>;
constexpr int cblas_col_major = 102;
constexpr int cblas_no_trans = 111;

constexpr int large = 1 << 24;  // elements of one operand: 128 MiB
constexpr double large_target = 0.9;
constexpr double batched_target = 2;

class VectorBench {
 public:
  VectorBench() {
    fmt::print("{}\n{}, core {}\nGB/s of doubles, the median of {} interleaved rounds\n\n",
               queue_.device().description(), blas_.get<char*()>("openblas_get_config")(),
               blas_.get<char*()>("openblas_get_corename")(), method_.rounds);
    fmt::print("{:<24}{:>8}{:>8}{:>10}{:>8}{:>10}  target\n", "", "Shoal", "spread", "OpenBLAS",
               "spread", "speed-up");
  }

  void run() {
    const measure::BatchShape column{.size = {large, 1, 1}, .count = 1};
    compare("axpy", "axpy", column, large_target, [call = blas_.get<Axpy>("cblas_daxpy")](Data at) {
      call(large, 1, at[0], 1, at[1], 1);
    });
    compare("dot", "dot", column, large_target, [call = blas_.get<Dot>("cblas_ddot")](Data at) {
      *at[2] = call(large, at[0], 1, at[1], 1);
    });
    for (const auto& [m, n] : {std::pair{4096, 4096}, {4000, 4000}, {200'000, 80}, {80, 200'000}}) {
      large_gemv(m, n, false);
      large_gemv(m, n, true);
    }
    for (const bool transpose : {false, true}) {
      double logarithms = 0;
      const std::initializer_list<int> sizes{4, 8, 13, 16, 24, 32};
      for (const int n : sizes) {
        logarithms += std::log(batched_gemv(n, transpose));
      }
      const double mean = std::exp(logarithms / static_cast<double>(sizes.size()));
      fmt::print("{:<58}{:>9.2f}x  {}\n", "  geometric mean", mean, verdict(mean, batched_target));
    }
  }

 private:
  static std::string verdict(double speedup, double target) {
    return target > 0 ? fmt::format("{:g}x, {}", target, speedup >= target ? "met" : "MISSED") : "";
  }

  // A is stored as m by n.
  void large_gemv(int m, int n, bool transpose) {
    const measure::BatchShape shape{.size = {transpose ? n : m, transpose ? m : n, 1},
                                    .count = 1,
                                    .form = {.transposed = transpose}};
    compare(fmt::format("gemv {} {}x{}", transpose ? 'T' : 'N', m, n), "gemv", shape, large_target,
            [&](Data at) {
              gemv_(cblas_col_major, cblas_no_trans + int{transpose}, m, n, 1, at[0], m, at[1], 1,
                    1, at[2], 1);
            });
  }

  // 1 MiB in all, against an OpenMP loop.
  double batched_gemv(int n, bool transpose) {
    const Index count = (1 << 17) / (n * n + 2 * n);
    return compare(fmt::format("{} gemv {} {}x{}", count, transpose ? 'T' : 'N', n, n), "gemv",
                   {.size = n, .count = count, .form = {.transposed = transpose}}, 0, [&](Data at) {
#pragma omp parallel for num_threads(threads_) schedule(static)
                     for (Index i = 0; i < count; ++i) {
                       gemv_(cblas_col_major, cblas_no_trans + int{transpose}, n, n, 1,
                             at[0] + i * n * n, n, at[1] + i * n, 1, 1, at[2] + i * n, 1);
                     }
                   });
  }

  double compare(const std::string& name, std::string_view routine,
                 const measure::BatchShape& shape, double target,
                 const std::function<void(Data)>& theirs) {
    const measure::Workload workload = make_workload({routine}, shape);
    measure::Operands operands{queue_, workload, MemoryKind::unified};
    std::vector<double*> data;
    for (const testkit::Operand& operand : workload.problem.operands) {
      data.push_back(reinterpret_cast<double*>(operands.address(operand.role.name)));
    }
    const int calls = method_.calls_per_sync;
    const std::array trials{
        checked_trial(operands, {"Shoal", shoal_runner(operands, calls)}),
        checked_trial(operands,
                      {"OpenBLAS", measure::queued_runner(queue_, [&] { theirs(data); }, calls)})};
    const auto times = measure::time_interleaved(trials, method_);
    const double speedup = times[1].median / times[0].median;
    fmt::print("{:<24}{:>8.1f}{:>7.0f}%{:>10.1f}{:>7.0f}%{:>9.2f}x  {}\n", name,
               workload.work.bytes * 1e-9 / times[0].median, 100 * times[0].spread(),
               workload.work.bytes * 1e-9 / times[1].median, 100 * times[1].spread(), speedup,
               verdict(speedup, target));
    std::fflush(stdout);
    return speedup;
  }

  SharedLibrary blas_{openblas_path};
  Gemv* gemv_ = blas_.get<Gemv>("cblas_dgemv");
  measure::Method method_{.rounds = 21, .sample = measure::Seconds{0.02}, .pause = park_threads};
  Queue queue_{Device::host()};
  int threads_ = queue_.device().info().threads.value_or(1);
};

}  // namespace
}  // namespace shoal::bench

int main(int argc, char** argv) try {
  if (argc > 1) {
    std::fputs("usage: shoal-bench-vectors\n", stderr);
    return 2;
  }
  shoal::bench::enter_peer_environment(shoal::Device::host().info(), argv);
  shoal::bench::VectorBench{}.run();
} catch (const std::exception& error) {
  std::fprintf(stderr, "shoal-bench-vectors: %s\n", error.what());
  return 1;
}
