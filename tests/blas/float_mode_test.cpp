// The caller's floating-point mode changes no result.

#include "runtime/harness.hpp"

#include <cfenv>
#include <complex>
#include <cstdint>

namespace shoal::test {
namespace {

/// Flushes subnormals and rounds downwards, as a program linked with -ffast-math or doing interval
/// arithmetic might. Threads that start meanwhile inherit that.
class OddFloatMode {
 public:
  OddFloatMode() {
    std::fegetenv(&saved_);
    std::fesetround(FE_DOWNWARD);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040U);
#elif defined(__aarch64__)
    std::uint64_t word = 0;
    asm volatile("mrs %0, fpcr" : "=r"(word));
    asm volatile("msr fpcr, %0" : : "r"(word | 1U << 24U));
#endif
  }
  OddFloatMode(const OddFloatMode&) = delete;
  OddFloatMode& operator=(const OddFloatMode&) = delete;
  ~OddFloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

/// `calls(queue, p)` works on a copy of `values`. It gives the same bits in the odd mode: directly,
/// from a plan and on an immediate queue.
template <class T, class Calls>
std::vector<T> in_every_mode(const std::vector<T>& values, const Calls& calls) {
  const auto outcome = [&](Mode mode, bool planned) {
    Queue queue{Device::best(), mode};
    Buffer<T> memory = uploaded(queue, values);
    const auto work = [&] { calls(queue, memory.data()); };
    planned ? queue.run(queue.plan(work)) : work();
    return download(queue, memory);
  };
  const auto oddly = [&](Mode mode, bool planned) {
    const OddFloatMode odd;
    auto result = outcome(mode, planned);
    EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
    return result;
  };
  std::vector<T> expected = outcome(Mode::asynchronous, false);
  EXPECT_EQ(oddly(Mode::asynchronous, false), expected);
  EXPECT_EQ(oddly(Mode::asynchronous, true), expected);
  EXPECT_EQ(oddly(Mode::immediate, false), expected);
  return expected;
}

template <class T>
Matrix<T> at(T* element) {
  return col_major(element, 1, 1);
}

TEST(CallersFloatMode, DoesNotMakeATinyScalarZero) {
  const Doubles result = in_every_mode(
      Doubles{1e300, 1, 1e-310, 0, 0, 0, 0, 1e300, 1e300}, [](Queue& queue, double* p) {
        gemm(queue, 1e-310, at(p), at(p + 1), 0, at(p + 3));
        gemm(queue, Doubles{1e-310}, at(p), at(p + 1), 0, std::vector{at(p + 4)});
        axpy(queue, 1e-310, at(p), at(p + 5));
        axpy(queue, indirect(p + 2), at(p), at(p + 6));
        gemm(queue, 0, at(p), at(p), 1e-310, at(p + 7));
        trmm(queue, Side::left, Uplo::lower, Diag::non_unit, 1e-310, at(p + 1), at(p + 8));
      });
  for (std::size_t i = 3; i < result.size(); ++i) {
    EXPECT_NEAR(result[i], 1e-10, 1e-22) << i;
  }
}

TEST(CallersFloatMode, DoesNotChangeHowAScalarIsConverted) {
  using Floats = std::vector<float>;
  const Floats result = in_every_mode(Floats(8, 1), [](Queue& queue, float* p) {
    gemm(queue, 1e-40, at(p), at(p), 0, at(p + 1));
    scal(queue, 1e-40F, at(p + 2));
    scal(queue, Doubles{1e-40}, std::vector{at(p + 3)});
    queue.fill(p + 4, 1, 1e-40);
    scal(queue, 0.1, at(p + 5));
    scal(queue, 0.1L, at(p + 6));
    scal(queue, 0x1ffffff, at(p + 7));
  });
  EXPECT_EQ(result, (Floats{1, 1e-40F, 1e-40F, 1e-40F, 1e-40F, 0.1F, 0.1F, 0x1p25F}));

  using Complex = std::complex<double>;
  const auto widened = in_every_mode(std::vector<Complex>{1}, [](Queue& queue, Complex* p) {
    scal(queue, std::complex<float>{1e-40F, -1e-40F}, at(p));
  });
  EXPECT_EQ(widened[0], Complex(1e-40F, -1e-40F));
}

}  // namespace
}  // namespace shoal::test
