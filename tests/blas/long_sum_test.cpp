// Long sums go in blocks. Each sum here is a 1 and then many terms so small that one chain of
// additions would lose them all.

#include "routines/fixture.hpp"
#include "runtime/harness.hpp"

#include <complex>
#include <limits>
#include <vector>

namespace shoal::test {
namespace {

template <class T>
class LongSums : public testing::Test {
 protected:
  using Real = decltype(std::real(T{}));
  static constexpr Real epsilon = std::numeric_limits<Real>::epsilon();

  // Makes the terms, each in a row of `width` copies. A run of `lost` of them is too small to
  // change a 1.
  void make_terms(Index count, Index lost, Index width = 1) {
    const Real small = epsilon / static_cast<Real>(4 * lost);
    std::vector<T> values(count * width, small);
    std::fill_n(values.begin(), width, T{1});
    terms = uploaded(queue, values);
    ones = uploaded(queue, std::vector<T>(3 * count + 200, 1));
    excess_ = small * static_cast<Real>(count - 1);
  }

  // The first block may lose its own small terms, which are up to a quarter of all.
  testing::AssertionResult kept_in(Index first, Index count, Real times = 1) {
    for (const T sum : download(queue, results.data() + first, count)) {
      const Real share = (std::real(sum) / times - 1) / excess_;
      if (!(share > Real{0.7F} && share < Real{1.01F}) || std::imag(sum) != 0) {
        return testing::AssertionFailure() << "it has kept " << share << " of the small terms";
      }
    }
    return testing::AssertionSuccess();
  }

  // Ones whose columns or rows are contiguous. They overlap, to save memory.
  [[nodiscard]] Matrix<const T> all_ones(Index rows, Index cols, bool by_rows) const {
    return {ones.data(), rows, cols, by_rows ? 2 : 1, by_rows ? 1 : 2};
  }

  void expect_products_to_keep_them(Index k, Index lost) {
    make_terms(k, lost, 3);
    for (const bool by_rows : {false, true}) {
      for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {3, 1}, {1, 3}, {2, 3}}) {
        const auto c = by_rows ? row_major(results.data(), m, n) : col_major(results.data(), m, n);
        gemm(queue, 1, all_ones(m, k, by_rows), row_major(terms.data(), k, n, 3), 0, c);
        EXPECT_TRUE(kept_in(0, m * n)) << m << 'x' << n << (by_rows ? " by rows" : "");
      }
      syr2k(queue, Uplo::lower, 1, col_major(terms.data(), 3, k), all_ones(3, k, by_rows), 0,
            col_major(results.data(), 3, 3));
      EXPECT_TRUE(kept_in(0, 3, 2)) << "syr2k";
    }
  }

  static constexpr Index length = 4101;
  Queue queue;
  Buffer<T> terms;
  Buffer<T> ones;
  Buffer<T> results{queue, 2 * length};

 private:
  Real excess_ = 0;
};

TYPED_TEST_SUITE(LongSums, BlasTypes, );

TYPED_TEST(LongSums, KeepTheSmallTermsOfAProduct) {
  this->expect_products_to_keep_them(this->length, 1);
}

// The CPU adds 256 terms in registers, so it takes a far longer sum to lose those.
TYPED_TEST(LongSums, KeepSmallSlabs) {
  if (this->queue.device().id().type != DeviceType::cpu) {
    GTEST_SKIP() << "only the CPU has slabs";
  }
  this->expect_products_to_keep_them((Index{1} << 18) + 5, 256);
}

TYPED_TEST(LongSums, KeepTheSmallTermsBesideASquareMatrix) {
  const Index m = 2101;
  this->make_terms(m, 1);
  const auto a = this->all_ones(m, m, false).block(0, 0, m, m);
  const auto y = column(this->results.data(), m);
  symm(this->queue, Side::left, Uplo::lower, 1, a, column(this->terms.data(), m), 0, y);
  EXPECT_TRUE(this->kept_in(0, m));
  this->queue.copy(this->terms.data(), y.data, m);
  trmm(this->queue, Side::left, Uplo::lower, Diag::non_unit, 1, a, y);
  EXPECT_TRUE(this->kept_in(m - 1, 1));
}

TYPED_TEST(LongSums, KeepTheSmallProductsOfASummedOutput) {
  const Index count = this->length;
  this->make_terms(count, 1, 2);
  const std::vector<int> targets(count, 0);
  for (const Index m : {2, 100}) {
    for (const Index n : {1, 2}) {
      const auto b = strided(row_major(this->terms.data(), 1, n), 2, count);
      gemm(this->queue, 1, column(this->ones.data(), m), b, 0,
           summed(col_major(this->results.data(), m, n), targets));
      EXPECT_TRUE(this->kept_in(0, m * n)) << m << 'x' << n;
    }
  }
}

TYPED_TEST(LongSums, StayInfinite) {
  using Limits = std::numeric_limits<typename TestFixture::Real>;
  const Index k = this->length;
  this->make_terms(k, 1);
  this->queue.fill(this->terms.data(), 2, TypeParam{Limits::max()});
  for (const Index n : {1, 2}) {
    const Matrix<TypeParam> b{this->terms.data(), k, n, 1, 0};
    gemm(this->queue, 1, this->all_ones(2, k, false), b, 0, col_major(this->results.data(), 2, n));
    EXPECT_EQ(std::real(download(this->queue, this->results.data(), 1)[0]), Limits::infinity());
  }
}

TEST(LongSum, CountsPastTheLastIntegerThatAChainOfFloatsReaches) {
  constexpr Index k = 20'000'000;
  Queue queue;
  const auto ones = uploaded(queue, std::vector<float>{1, 1});
  Buffer<float> sums{queue, 2};
  gemv(queue, 1, Matrix<const float>{ones.data(), 2, k, 1, 0}, column(ones.data(), k, 0), 0,
       column(sums.data(), 2));
  EXPECT_EQ(download(queue, sums), (std::vector<float>{2e7, 2e7}));
}

}  // namespace
}  // namespace shoal::test

namespace shoal::testkit {
namespace {

TEST_P(Gemm, AgreesOnLongSumsInEveryForm) {
  for (int round = 0; round < 3; ++round) {
    for (const auto& [m, n] : {std::pair<Index, Index>{5, 1}, {1, 5}, {3, 2}}) {
      ASSERT_TRUE(agrees(random_of_size({m, n, 1100}, 2)));
    }
    ASSERT_TRUE(round > 0 || agrees(random_of_size({33, 17, 1030}, 1)));
    Recipe summed = random_of_size({3, 2 + round, 9}, 400);
    summed.sums = 2;
    ASSERT_TRUE(agrees(summed));
  }
}

}  // namespace
}  // namespace shoal::testkit
