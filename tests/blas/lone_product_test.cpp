// One gemm with plain scalars takes a shorter way on an immediate queue. It must give the bits, and
// the refusals, of the general way, which the other tests hold to the oracle.

#include "runtime/harness.hpp"

#include <complex>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace shoal::test {
namespace {

constexpr Index room = 6000;

template <class T>
class LoneProducts : public testing::Test {
 protected:
  Index below(Index bound) { return static_cast<Index>(random_() % bound); }

  T number() {
    const auto part = [&] { return static_cast<float>(below(2001) - 1000) / 777; };
    if constexpr (std::is_floating_point_v<T>) {
      return part();
    } else {
      return {part(), part()};
    }
  }

  T scalar() { return below(2) == 0 ? number() : T(static_cast<float>(below(2))); }

  /// NaN lies all around it, and in it unless it is to be read.
  Matrix<T> place(T* memory, Index rows, Index cols, bool read) {
    std::fill_n(memory, room, T(std::numeric_limits<float>::quiet_NaN()));
    const Index step = below(8) == 0 ? 2 : 1;
    const bool by_rows = below(3) == 0;
    const Index ld = step * (by_rows ? cols : rows) + below(3);
    Matrix<T> view{memory + room / 2,   rows,         cols, by_rows ? ld : step,
                   by_rows ? step : ld, below(6) == 0};
    view.col_stride *= below(10) == 0 ? -1 : 1;
    for (Index i = 0; read && i < rows * cols; ++i) {
      view.data[i % rows * view.row_stride + i / rows * view.col_stride] = number();
    }
    return view;
  }

  /// Sometimes makes a view wrong.
  void spoil(Matrix<T>& view) {
    switch (below(120)) {
      case 0: view.data = nullptr; break;
      case 1: view.rows = -view.rows; break;
      case 2: view.cols += 1; break;
      case 3: view.short_ld = true; break;
      case 4: view.col_stride = 0; break;
      case 5: view.row_stride = std::numeric_limits<Index>::max(); break;
      default: break;
    }
  }

 private:
  std::mt19937 random_{1};
};

TYPED_TEST_SUITE(LoneProducts, BlasTypes, );

TYPED_TEST(LoneProducts, AgreeWithABatchOfOne) {
  using T = TypeParam;

  Queue now{Device::best(), Mode::immediate};
  Buffer<T> memory{now, 3 * room, MemoryKind::unified};
  int refusals = 0;
  for (int round = 0; round < 1500; ++round) {
    const Index most = round % 5 == 0 ? 35 : 6;
    const Index m = this->below(most);
    const Index n = this->below(most);
    const Index k = this->below(most);
    const T alpha = this->scalar();
    const T beta = this->scalar();
    Matrix<T> a = this->place(memory.data(), m, k, alpha != T{});
    Matrix<T> b = this->place(memory.data() + room, k, n, alpha != T{});
    Matrix<T> c = this->place(memory.data() + 2 * room, m, n, beta != T{});
    for (Matrix<T>* view : {&a, &b, &c}) {
      this->spoil(*view);
    }
    const std::vector<T> before(memory.data() + 2 * room, memory.data() + 3 * room);
    // The refusal, and then the bytes of C and all around it.
    const auto outcome = [&](const auto& alphas) {
      std::copy(before.begin(), before.end(), memory.data() + 2 * room);
      std::string result;
      try {
        gemm(now, alphas, a, b, beta, c);
      } catch (const InvalidArgument& error) {
        result = error.what();
        ++refusals;
      }
      return result.append(reinterpret_cast<const char*>(memory.data() + 2 * room),
                           room * sizeof(T));
    };
    ASSERT_TRUE(outcome(alpha) == outcome(Scalar<T>{alpha})) << "round " << round;
  }
  EXPECT_GT(refusals, 100);
}

}  // namespace
}  // namespace shoal::test
