// Batches that are too long for the vendor's libraries, and calls that they turn down.

#include "double/double.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#include <cstdlib>

namespace shoal::test {
namespace {

constexpr int not_supported = is_cuda ? 15 : 2;
constexpr int execution_failed = is_cuda ? 13 : 6;
constexpr Index long_batch = 65535 + 40;

enum class Call : std::uint8_t { strided_gemm, pointer_gemm, grouped_gemm, trsm };

/// Each item is a 2x2 matrix that holds its number. A call that triples it in place shows
/// an item that was done twice or not at all.
testing::AssertionResult triples_each_item(Queue& queue, Call call, Index count) {
  Doubles values(4 * count);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Index item = i / 4;
    values[i] = static_cast<double>(item + 1);
  }
  const auto b = uploaded(queue, values);
  auto c = uploaded(queue, values);
  const auto identity = uploaded(queue, Doubles{1, 0, 0, 1});
  const auto a = col_major(identity.data(), 2, 2);
  const auto all = strided(col_major(c.data(), 2, 2), 4, count);
  const Index cols_of_odd = call == Call::grouped_gemm ? 1 : 2;
  if (call == Call::strided_gemm) {
    gemm(queue, 2, a, strided(col_major(b.data(), 2, 2), 4, count), 1, all);
  } else if (call == Call::trsm) {
    trsm(queue, Side::left, Uplo::lower, Diag::non_unit, 3, a, all);
  } else {
    std::vector<Matrix<const double>> from;
    std::vector<Matrix<double>> to;
    for (Index i = 0; i < count; ++i) {
      from.push_back(col_major(b.data() + 4 * i, 2, i % 2 == 0 ? 2 : cols_of_odd));
      to.push_back(col_major(c.data() + 4 * i, 2, i % 2 == 0 ? 2 : cols_of_odd));
    }
    gemm(queue, 2, a, from, 1, to);
  }
  const Doubles found = download(queue, c);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const bool in_view = i % 8 < 4 + 2 * cols_of_odd;
    if (found[i] != values[i] * (in_view ? 3 : 1)) {
      return testing::AssertionFailure() << "item " << i / 4 << " has " << found[i];
    }
  }
  return testing::AssertionSuccess();
}

std::vector<Call> calls_of_the_library() {
  return is_cuda
             ? std::vector{Call::strided_gemm, Call::pointer_gemm, Call::grouped_gemm, Call::trsm}
             : std::vector{Call::strided_gemm, Call::pointer_gemm};
}

void with_every_size_routed(const std::function<void(Queue&)>& body) {
  in_fresh_process([&] {
    setenv(is_cuda ? "SHOAL_CUDA_ROUTE" : "SHOAL_HIP_ROUTE", "library", 1);
    Queue queue;
    body(queue);
  });
}

TEST(LibraryDouble, ABatchThatIsLongerThanAGridIsSplit) {
  with_every_size_routed([](Queue& queue) {
    for (const Call call : calls_of_the_library()) {
      const int before = gpu_double::calls("a call of BLAS");
      EXPECT_TRUE(triples_each_item(queue, call, long_batch));
      EXPECT_EQ(gpu_double::calls("a call of BLAS") - before, 2);
    }
  });
}

TEST(LibraryDouble, ShoalsKernelsDoWhatItRefusesAndNoMore) {
  with_every_size_routed([](Queue& queue) {
    for (const Call call : calls_of_the_library()) {
      for (const Index count : {1, 6}) {
        gpu_double::fail_blas_call(0, not_supported);
        EXPECT_TRUE(triples_each_item(queue, call, count));
      }
    }
    gpu_double::fail_blas_call(1, not_supported);
    EXPECT_TRUE(triples_each_item(queue, Call::strided_gemm, long_batch));
  });
}

TEST(LibraryDouble, ACallThatMayHaveBegunIsNotRepeated) {
  with_every_size_routed([](Queue& queue) {
    gpu_double::fail_blas_call(0, execution_failed);
    EXPECT_TRUE(throws<DeviceError>([&] { triples_each_item(queue, Call::strided_gemm, 6); },
                                    {"strided gemm failed"}));
  });
}

TEST(LibraryDouble, AnIdleHandleKeepsNoStream) {
  in_fresh_process([] {
    const DeviceGuard guard{Device::best()};
    for (int round = 0; round < 2; ++round) {
      const UsersStream stream;
      Queue queue = Queue::adopt(Device::best(), stream.get());
      EXPECT_NE(queue.native<VendorContext>().blas_handle(), nullptr);
      EXPECT_NE(queue.native<VendorContext>().sparse_handle(), nullptr);
      EXPECT_TRUE(multiplies(queue, 128));
    }
    EXPECT_EQ(gpu_double::calls("a new handle"), 3);
  });
}

TEST(LibraryDouble, ASizeClassEndsAtItsLargestOrder) {
  using enum cuda_hip::Route;
  using cuda_hip::LapackRoutine;
  using math::ElementType;
  constexpr std::array<cuda_hip::SizeClass, 3> table{
      {{ElementType::f32, 8, {library, library, library, library}},
       {ElementType::f64, 4, {own, own, own, own}},
       {ElementType::f64, 8, {own, own, library, own}}}};
  for (const int order : {1, 4, 5, 8, 9}) {
    cuda_hip::Systems systems{.type = ElementType::f64, .order = order};
    systems.routine = LapackRoutine::getrf;
    EXPECT_EQ(route_in(table, systems), order > 4 && order <= 8 ? library : own) << order;
    systems.routine = LapackRoutine::getrs;
    EXPECT_EQ(route_in(table, systems), own) << order;
  }
}

#ifndef SHOAL_FOR_HIP

constexpr int solver_not_supported = 9;
constexpr int solver_execution_failed = 6;

/// Items that are 16 times the identity, but for a 7 in the corner above the diagonal, and a column
/// of 48s for each. Each routine changes them, so an item that was done twice or not at all shows.
class Systems {
 public:
  Systems(Queue& queue, Index order, Index count) : queue_(queue), n_(order), count_(count) {
    Doubles values(n_ * n_ * count);
    for (Index i = 0; i < std::ssize(values); ++i) {
      values[i] = entry(i, 16);
    }
    a_ = uploaded(queue, values);
    queue.fill(pivots_.data(), pivots_.size(), -1);
  }

  void factorise_and_solve(bool cholesky) {
    const auto a = strided(col_major(a_.data(), n_, n_), n_ * n_, count_);
    const auto b = strided(column(b_.data(), n_), n_, count_);
    if (cholesky) {
      potrf(queue_, Uplo::lower, a, info_.span());
      potrs(queue_, Uplo::lower, a, b);
    } else {
      getrf(queue_, a, pivots_.span(), info_.span());
      getrs(queue_, Op::none, a, pivots_.span(), b);
    }
  }

  testing::AssertionResult are_solved(bool cholesky) {
    const Doubles a = download(queue_, a_);
    const Doubles x = download(queue_, b_);
    const Ints pivots = download(queue_, pivots_);
    for (Index i = 0; i < std::ssize(a); ++i) {
      const Index k = i / n_;
      const double solution = !cholesky && k % n_ == 0 && n_ > 1 ? (48.0 - 7 * 3) / 16 : 3;
      if (a[i] != entry(i, cholesky ? 4 : 16) || x[k] != solution ||
          pivots[k] != (cholesky ? -1 : k % n_)) {
        return testing::AssertionFailure() << "item " << k / n_ << " is wrong";
      }
    }
    return testing::AssertionResult(download(queue_, info_) == Ints(count_));
  }

 private:
  [[nodiscard]] double entry(Index at, double diagonal) const {
    const Index i = at % n_;
    const Index j = at / n_ % n_;
    return i == j ? diagonal : i == 0 && j == n_ - 1 ? 7 : 0;
  }

  Queue& queue_;
  Index n_;
  Index count_;
  Buffer<double> a_;
  Buffer<double> b_ = filled(queue_, n_* count_, 48);
  Buffer<std::int32_t> pivots_{queue_, n_* count_};
  Buffer<std::int32_t> info_ = uploaded(queue_, Ints(count_, -1));
};

testing::AssertionResult solves(Queue& queue, bool cholesky, Index order = 3, Index count = 5) {
  Systems systems(queue, order, count);
  systems.factorise_and_solve(cholesky);
  return systems.are_solved(cholesky);
}

TEST(SolverDouble, ShoalsKernelsFactoriseWhatTheLibraryRefusesAndNoMore) {
  with_every_size_routed([](Queue& queue) {
    for (const bool cholesky : {true, false}) {
      const int refusal = cholesky ? solver_not_supported : not_supported;
      for (const int after : {0, 1}) {
        gpu_double::fail_blas_call(after, refusal);
        EXPECT_TRUE(solves(queue, cholesky));
      }
      // The factorisation's second slice is refused, and the solve has two.
      const int before = gpu_double::calls("a call of BLAS");
      gpu_double::fail_blas_call(1, refusal);
      EXPECT_TRUE(solves(queue, cholesky, 1, long_batch));
      EXPECT_EQ(gpu_double::calls("a call of BLAS") - before, 4);
    }
    gpu_double::fail_blas_call(0, solver_execution_failed);
    EXPECT_TRUE(throws<DeviceError>([&] { solves(queue, true); },
                                    {"cuSOLVER potrf failed", "libcusolver"}));
  });
}

TEST(SolverDouble, ShoalsKernelsFactoriseWithoutTheLibraryOrAStagingArea) {
  with_every_size_routed([](Queue& queue) {
    setenv("GPU_DOUBLE_NO_LIBRARIES", "1", 1);
    EXPECT_TRUE(solves(queue, true));
    unsetenv("GPU_DOUBLE_NO_LIBRARIES");
    gpu_double::card(0).bytes = std::size_t{48} << 20U;
    EXPECT_TRUE(solves(queue, true));
    EXPECT_EQ(gpu_double::calls("a call of BLAS"), 0);
  });
}

TEST(SolverDouble, APlanRunsBesideACaptureAndAQueueHandsOnItsHandleAndStagingArea) {
  with_every_size_routed([](Queue& first) {
    const Device device = first.device();
    const DeviceGuard guard{device};
    for (int round = 0; round < 3; ++round) {
      Queue queue{device};
      Systems systems(queue, 3, 5);
      const Plan plan = queue.plan([&] { systems.factorise_and_solve(true); });
      const auto before = *device.memory().free;
      {
        const UsersStream captured;
        const GlobalCapture capture(captured.get());
        queue.run(plan);
      }
      EXPECT_EQ(before - *device.memory().free >= Index{64} << 20, round == 0);
      EXPECT_TRUE(systems.are_solved(true));
    }
    EXPECT_EQ(gpu_double::calls("a call of BLAS"), 6);
    EXPECT_EQ(gpu_double::calls("a new handle"), 1);
  });
}

TEST(SolverDouble, ShoalsKernelsTakeOverOnceTheSolverHasShutDown) {
  with_every_size_routed([](Queue& queue) {
    // This runs after the handlers that the library's first use adds.
    std::atexit([] {
      Queue late;
      if (!solves(late, true) || gpu_double::calls("a call of BLAS") != 2) {
        std::abort();
      }
    });
    EXPECT_TRUE(solves(queue, true));
  });
}

TEST(SolverDouble, ASliceIsAsManyCopiesAsTheStagingAreaHolds) {
  with_every_size_routed([](Queue& queue) {
    gpu_double::drop_kernels(0);  // such items would take the double minutes
    const auto calls_for = [&](Index n, Index count) {
      Buffer<double> a{queue, n * n * count};
      Buffer<std::int32_t> info{queue, count};
      const int before = gpu_double::calls("a call of BLAS");
      potrf(queue, Uplo::lower, strided(col_major(a.data(), n, n), n * n, count), info.span());
      queue.sync();
      return gpu_double::calls("a call of BLAS") - before;
    };
    EXPECT_EQ(calls_for(1024, 8), 1);
    EXPECT_EQ(calls_for(1024, 9), 2);
    EXPECT_EQ(calls_for(2897, 1), 0);
  });
}

#endif

}  // namespace
}  // namespace shoal::test
