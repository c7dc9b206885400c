// shoal-bench-vectors: levels 1 and 2 on the CPU, beside OpenBLAS.

#include <shoal/shoal.hpp>

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <random>

#include "measure/timing.hpp"
#include "peers/environment.hpp"
#include "peers/shared_library.hpp"

namespace shoal::bench {
namespace {

using Axpy = void(int, double, const double*, int, double*, int);
using Dot = double(int, const double*, int, const double*, int);
using Gemv = void(int, int, int, int, double, const double*, int, const double*, int, double,
                  double*, int);
constexpr int cblas_col_major = 102;
constexpr int cblas_no_trans = 111;

constexpr int large = 1 << 24;  // elements of one operand: 128 MiB
constexpr double large_target = 0.9;
constexpr double batched_target = 2;

class VectorBench {
 public:
  VectorBench() {
    std::mt19937_64 random{1};
    std::uniform_real_distribution<double> number{0.5, 1};
    for (Buffer<double>* buffer : {&a_, &x_}) {
      std::ranges::generate(buffer->span(),
                            [&] { return random() % 2 == 0 ? number(random) : -number(random); });
    }
    fmt::print("{}\n{}, core {}\nGB/s of doubles, the median of {} interleaved rounds\n\n",
               queue_.device().description(), blas_.get<char*()>("openblas_get_config")(),
               blas_.get<char*()>("openblas_get_corename")(), method_.rounds);
    fmt::print("{:<24}{:>8}{:>8}{:>10}{:>8}{:>10}  target\n", "", "Shoal", "spread", "OpenBLAS",
               "spread", "speed-up");
  }

  void run() {
    const auto a = column(a_.data(), large);
    compare(
        "axpy", large, 3.0 * large, large_target,
        [&] { axpy(queue_, 0.5, a, column(y_.data(), large)); },
        [&, call = blas_.get<Axpy>("cblas_daxpy")] {
          call(large, 0.5, a_.data(), 1, y_.data(), 1);
        });
    compare(
        "dot", 1, 2.0 * large, large_target,
        [&] { dot(queue_, a, column(x_.data(), large), y_.span().first(1)); },
        [&, call = blas_.get<Dot>("cblas_ddot")] {
          *y_.data() = call(large, a_.data(), 1, x_.data(), 1);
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

  void large_gemv(int m, int n, bool transpose) {
    const auto stored = col_major(a_.data(), m, n);
    const auto a = transpose ? transposed(stored) : stored;
    compare(
        fmt::format("gemv {} {}x{}", transpose ? 'T' : 'N', m, n), a.rows, 1.0 * m * n,
        large_target,
        [&] { gemv(queue_, 1, a, column(x_.data(), a.cols), 1, column(y_.data(), a.rows)); },
        [&] {
          gemv_(cblas_col_major, cblas_no_trans + int{transpose}, m, n, 1, a_.data(), m, x_.data(),
                1, 1, y_.data(), 1);
        });
  }

  // 1 MiB in all, against an OpenMP loop.
  double batched_gemv(int n, bool transpose) {
    const Index count = (1 << 17) / (n * n + 2 * n);
    const auto stored = strided(col_major(a_.data(), n, n), n * n, count);
    const auto a = transpose ? transposed(stored) : stored;
    return compare(
        fmt::format("{} gemv {} {}x{}", count, transpose ? 'T' : 'N', n, n), count * n,
        static_cast<double>(count * n * (n + 3)), 0,
        [&] {
          gemv(queue_, 1, a, strided(column(x_.data(), n), n, count), 1,
               strided(column(y_.data(), n), n, count));
        },
        [&] {
#pragma omp parallel for num_threads(threads_) schedule(static)
          for (Index i = 0; i < count; ++i) {
            gemv_(cblas_col_major, cblas_no_trans + int{transpose}, n, n, 1, a_.data() + i * n * n,
                  n, x_.data() + i * n, 1, 1, y_.data() + i * n, 1);
          }
        });
  }

  // Both calls write the first `outputs` of y, and move `elements` in all.
  double compare(const std::string& name, Index outputs, double elements, double target,
                 const std::function<void()>& ours, const std::function<void()>& theirs) {
    const std::span<double> y = y_.span().first(outputs);
    const auto reset = [y] { std::ranges::fill(y, 1); };
    reset();
    theirs();
    const std::vector<double> wanted(y.begin(), y.end());
    reset();
    ours();
    queue_.sync();
    if (!std::ranges::equal(
            y, wanted, [](double found, double other) { return std::abs(found - other) < 1e-6; })) {
      throw Error(name + ": Shoal and OpenBLAS disagree");
    }

    const auto repeated = [this](const std::function<void()>& call) {
      return [this, &call](int calls) {
        for (int done = 1; done <= calls; ++done) {
          call();
          if (done % method_.calls_per_sync == 0 || done == calls) {
            queue_.sync();
          }
        }
      };
    };
    const std::array<measure::Trial, 2> trials{
        {{repeated(ours), reset}, {repeated(theirs), reset}}};
    const auto times = measure::time_interleaved(trials, method_);
    const double speedup = times[1].median / times[0].median;
    fmt::print("{:<24}{:>8.1f}{:>7.0f}%{:>10.1f}{:>7.0f}%{:>9.2f}x  {}\n", name,
               elements * 8e-9 / times[0].median, 100 * times[0].spread(),
               elements * 8e-9 / times[1].median, 100 * times[1].spread(), speedup,
               verdict(speedup, target));
    std::fflush(stdout);
    return speedup;
  }

  SharedLibrary blas_{openblas_path};
  Gemv* gemv_ = blas_.get<Gemv>("cblas_dgemv");
  measure::Method method_{.rounds = 21, .sample = measure::Seconds{0.02}, .pause = park_threads};
  Queue queue_{Device::host()};
  int threads_ = queue_.device().info().threads.value_or(1);
  Buffer<double> a_{queue_, large, MemoryKind::unified};
  Buffer<double> x_{queue_, large, MemoryKind::unified};
  Buffer<double> y_{queue_, large, MemoryKind::unified};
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
