// shoal-bench-layers: what each layer for other callers costs beside the C++ call, and
// libshoal-batch beside MKL. Every call is over before the next begins.

#include "measure/timing.hpp"
#include "peers/environment.hpp"
#include "peers/shared_library.hpp"
#include "testkit/random.hpp"

#include <shoal/shoal.h>
#include <shoal/blaspp.hpp>
#include <shoal/shoal.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstdio>

extern "C" void call_from_fortran(bool solves, int n, int count, const double* a, const double* b,
                                  double* c);

namespace shoal::bench {
namespace {

constexpr int batch_bytes = 1 << 20;
constexpr int by_columns = 102;
using Call = std::function<void()>;

struct Lists {
  std::vector<double*> a, b, c;
};

/// A batch of C += A B, or of C = A^-1 C. Thousands of calls leave the numbers ordinary.
struct Work {
  Work(bool solving, int order)
      : solves(solving),
        n(order),
        count(batch_bytes / (n * n * (solves ? 2 : 3) * int{sizeof(double)})),
        memory(3 * size() + 8) {
    void* start = memory.data();
    std::size_t room = memory.size() * sizeof(double);
    a = static_cast<double*>(std::align(64, 1, start, room));
    b = a + size();
    c = b + size();
    for (Index i = 0; i < count; ++i) {
      even.a.push_back(a + i * n * n);
      even.b.push_back(b + i * n * n);
      even.c.push_back(c + i * n * n);
    }
    shuffled = even;
    for (auto* list : {&shuffled.a, &shuffled.b, &shuffled.c}) {
      testkit::Random{1}.shuffle(*list);
    }
  }

  [[nodiscard]] Index size() const { return Index{n} * n * count; }

  void reset() const {
    for (Index i = 0; i < size(); ++i) {
      a[i] = i % (n * n) % (n + 1) == 0 ? 1 : 1e-6 * std::sin(i);
      b[i] = c[i] = 2 + std::cos(i);
    }
  }

  template <class Operand>
  void in_cpp(Queue& queue, const Operand& x, const Operand& y, const Operand& z) const {
    solves ? trsm(queue, Side::left, Uplo::lower, Diag::non_unit, 1, x, z)
           : gemm(queue, 1, x, y, 1, z);
    queue.sync();
  }

  bool solves;
  int n;
  int count;
  std::vector<double> memory;
  double *a, *b, *c;
  Lists even, shuffled;
};

template <int N>
Call through_view(Queue& queue, const Work& w) {
  return [&] {
    const auto items = [&](double* data) {
      return view(std::span(reinterpret_cast<Eigen::Matrix<double, N, N, Eigen::DontAlign>*>(data),
                            w.count));
    };
    w.in_cpp(queue, items(w.a), items(w.b), items(w.c));
  };
}

Call through_c(shoal_queue queue, const Work& w) {
  return [queue, &w] {
    const auto items = [&](double* data) {
      return shoal_strided(SHOAL_DOUBLE, shoal_col_major(data, w.n, w.n, w.n), w.n * w.n, w.count);
    };
    const shoal_scalar one = shoal_real(1);
    w.solves
        ? shoal_trsm(queue, SHOAL_LEFT, SHOAL_LOWER, SHOAL_NON_UNIT, one, items(w.a), items(w.c))
        : shoal_gemm(queue, one, items(w.a), items(w.b), one, items(w.c));
    shoal_queue_sync(queue);
  };
}

Call through_blaspp(const Work& w) {
  namespace blas = blaspp;
  return [&w, info = blas::batch::Sizes{}, n = blas::batch::Sizes{w.n}, one = std::vector{1.0},
          plain = std::vector{blas::Op::NoTrans}]() mutable {
    w.solves ? blas::batch::trsm(blas::Layout::ColMajor, {blas::Side::Left}, {blas::Uplo::Lower},
                                 plain, {blas::Diag::NonUnit}, n, n, one, w.shuffled.a, n,
                                 w.shuffled.c, n, w.count, info)
             : blas::batch::gemm(blas::Layout::ColMajor, plain, plain, n, n, n, one, w.shuffled.a,
                                 n, w.shuffled.b, n, one, w.shuffled.c, n, w.count, info);
  };
}

/// Calls a function of the library, whose parameters have the types of these arguments.
template <class... Arguments>
Call bound(const SharedLibrary& library, const char* name, Arguments... arguments) {
  return [=, function = library.get<void(Arguments...)>(name)] { function(arguments...); };
}

Call strided_cblas(const SharedLibrary& library, const Work& w) {
  const int n = w.n;
  constexpr int plain = SHOAL_NO_TRANS;
  return w.solves ? bound(library, "cblas_dtrsm_batch_strided", by_columns, int{SHOAL_LEFT},
                          int{SHOAL_LOWER}, plain, int{SHOAL_NON_UNIT}, n, n, 1.0, w.a, n, n * n,
                          w.c, n, n * n, w.count)
                  : bound(library, "cblas_dgemm_batch_strided", by_columns, plain, plain, n, n, n,
                          1.0, w.a, n, n * n, w.b, n, n * n, 1.0, w.c, n, n * n, w.count);
}

Call grouped_cblas(const SharedLibrary& library, const Work& w, const Lists& lists) {
  static constexpr int left = SHOAL_LEFT, lower = SHOAL_LOWER, plain = SHOAL_NO_TRANS,
                       stored = SHOAL_NON_UNIT;
  static constexpr double one = 1;
  const int* const n = &w.n;
  return w.solves
             ? bound(library, "cblas_dtrsm_batch", by_columns, &left, &lower, &plain, &stored, n, n,
                     &one, lists.a.data(), n, lists.c.data(), n, 1, &w.count)
             : bound(library, "cblas_dgemm_batch", by_columns, &plain, &plain, n, n, n, &one,
                     lists.a.data(), n, lists.b.data(), n, &one, lists.c.data(), n, 1, &w.count);
}

/// The median seconds of each, once all have given the first one's result.
std::vector<double> time_all(const Work& w, const std::vector<Call>& calls) {
  std::vector<double> wanted;
  std::vector<measure::Trial> trials;
  for (const Call& call : calls) {
    w.reset();
    call();
    wanted = wanted.empty() ? std::vector(w.c, w.c + w.size()) : wanted;
    if (!std::equal(wanted.begin(), wanted.end(), w.c,
                    [](double x, double y) { return std::abs(x - y) < 1e-12; })) {
      throw Error("contender " + std::to_string(trials.size()) + " gives another result");
    }
    trials.push_back({[&call](int times) {
      for (int i = 0; i < times; ++i) {
        call();
      }
    }});
  }
  std::vector<double> medians;
  for (const measure::Timing& timing :
       measure::time_interleaved(trials, {.rounds = 15, .pause = park_threads})) {
    medians.push_back(timing.median);
  }
  return medians;
}

class Table {
 public:
  Table() {
    shoal_device host = nullptr;
    if (shoal_device_open("cpu", &host) != SHOAL_SUCCESS ||
        shoal_queue_create(host, SHOAL_ASYNCHRONOUS, &c_queue_) != SHOAL_SUCCESS) {
      throw Error(shoal_last_error());
    }
  }
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() { shoal_queue_destroy(c_queue_); }

  template <int... N>
  void print(bool solves) {
    std::printf(
        "\n%-6s|  time over that of C++, strided   |  the same, gathered | speed-up over MKL\n",
        solves ? "dtrsm" : "dgemm");
    std::printf(
        "order     view        C  Fortran    batch  blas.hh    batch  strided     even shuffled\n");
    logs_ = {};
    (row<N>(solves), ...);
    std::printf("mean ");
    for (const double sum : logs_) {
      std::printf("%9.3f", std::exp(sum / sizeof...(N)));
    }
    std::printf("\n");
  }

 private:
  template <int N>
  void row(bool solves) {
    const Work w(solves, N);
    row(w, through_view<N>(queue_, w));
  }

  void row(const Work& w, const Call& viewed) {
    const Matrix<double> shape = col_major<double>(nullptr, w.n, w.n);
    const auto even = [&](double* data) {
      return strided(col_major(data, w.n, w.n), w.n * w.n, w.count);
    };
    const std::vector<double> t =
        time_all(w, {[&] { w.in_cpp(queue_, even(w.a), even(w.b), even(w.c)); }, viewed,
                     through_c(c_queue_, w),
                     [&] { call_from_fortran(w.solves, w.n, w.count, w.a, w.b, w.c); },
                     strided_cblas(batch_, w),
                     [&] {
                       w.in_cpp(queue_, gathered(shape, w.shuffled.a),
                                gathered(shape, w.shuffled.b), gathered(shape, w.shuffled.c));
                     },
                     through_blaspp(w), grouped_cblas(batch_, w, w.shuffled),
                     strided_cblas(mkl_, w), grouped_cblas(mkl_, w, w.shuffled),
                     grouped_cblas(batch_, w, w.even), grouped_cblas(mkl_, w, w.even)});
    const std::array ratios{t[1] / t[0], t[2] / t[0], t[3] / t[0],   t[4] / t[0], t[6] / t[5],
                            t[7] / t[5], t[8] / t[4], t[11] / t[10], t[9] / t[7]};
    std::printf("%5d", w.n);
    for (std::size_t k = 0; k < ratios.size(); ++k) {
      std::printf("%9.3f", ratios[k]);
      logs_[k] += std::log(ratios[k]);
    }
    std::printf("   C++ takes %.1f and %.1f us\n", t[0] * 1e6, t[5] * 1e6);
  }

  Queue queue_{Device::host()};
  shoal_queue c_queue_ = nullptr;
  SharedLibrary batch_{SHOAL_BATCH_PATH};
  SharedLibrary mkl_{mkl_path, SharedLibrary::Binding::own_first};
  std::array<double, 9> logs_{};
};

}  // namespace
}  // namespace shoal::bench

int main(int /*argc*/, char** argv) try {
  shoal::bench::enter_peer_environment(shoal::Device::host().info(), argv);
  std::printf("%s\n", shoal::Device::host().description().c_str());
  shoal::bench::Table table;
  for (const bool solves : {false, true}) {
    table.print<4, 6, 8, 12, 16, 24, 32, 48, 64>(solves);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}
