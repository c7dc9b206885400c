// Complex numbers at both ends of the range, in each routine that divides or compares them.

#include "runtime/harness.hpp"

#include <complex>
#include <limits>
#include <vector>

namespace shoal::test {
namespace {

template <class R>
class ComplexRange : public testing::Test {
 protected:
  using T = std::complex<R>;
  using Limits = std::numeric_limits<R>;
  static constexpr R least = Limits::denorm_min();
  static constexpr R most = Limits::max();

  // Numerators, denominators and their quotients.
  static std::vector<std::array<T, 3>> divisions() {
    const R high = std::ldexp(R{1}, Limits::max_exponent - 2);
    return {{T{least, least}, T{least, least}, T{1}},
            {T{3 * least, -least}, T{least, 3 * least}, T{0, -1}},
            {T{least, 3 * least}, T{4 * least, 2 * least}, T{0.5, 0.5}},
            {T{most, most}, T{most, most}, T{1}},
            {T{most, most}, T{most, most / 2}, T{R{6} / 5, R{2} / 5}},
            {T{3 * high, 3 * high}, T{4, 2}, T{high / 10 * 9, high / 10 * 3}},
            {T{high, 0}, T{2 * high, -2 * high}, T{0.25, 0.25}}};
  }

  Buffer<T> repeated(const std::vector<T>& item, Index count) {
    std::vector<T> all;
    for (Index i = 0; i < count; ++i) {
      all.insert(all.end(), item.begin(), item.end());
    }
    return uploaded(queue, all);
  }

  static testing::AssertionResult are_near(const std::vector<T>& found, T expected) {
    for (const T value : found) {
      if (!(std::abs(value - expected) <= 4 * Limits::epsilon() * std::abs(expected))) {
        return testing::AssertionFailure() << value << " is not " << expected;
      }
    }
    return testing::AssertionSuccess();
  }

  Queue queue;
};

using RangeTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(ComplexRange, RangeTypes, );

TYPED_TEST(ComplexRange, SolvesDivide) {
  Queue& on = this->queue;
  for (const auto& [numerator, denominator, quotient] : this->divisions()) {
    for (const auto& [count, n] : {std::pair<Index, Index>{1, 1}, {3, 1}, {3, 9}}) {
      SCOPED_TRACE(testing::Message() << numerator << " / " << denominator << ", " << count);
      auto z = this->repeated({denominator}, count * n);
      const auto a = strided(col_major(z.data(), 1, 1), 1, count);
      const auto pivots = uploaded(on, std::vector<std::int32_t>(count, 0));
      for (int routine = 0; routine < 3; ++routine) {
        auto x = this->repeated({numerator}, count * n);
        const auto b = strided(row_major(x.data(), 1, n), n, count);
        routine == 0   ? getrs(on, Op::none, a, pivots.span(), b)
        : routine == 1 ? trsm(on, Side::left, Uplo::lower, Diag::non_unit, 1, a, b)
                       : divide(on, x.span(), z.span(), x.span());
        EXPECT_TRUE(this->are_near(download(on, x), quotient)) << "routine " << routine;
      }
    }
  }
}

// The tallest columns are not factored in lanes on the CPU.
TYPED_TEST(ComplexRange, LuDividesByTheLargestElement) {
  using Z = std::complex<TypeParam>;
  const auto sum_of_parts = [](Z z) { return std::abs(z.real() / 2) + std::abs(z.imag() / 2); };
  auto cases = this->divisions();
  std::erase_if(cases, [&](const auto& one) { return sum_of_parts(one[2]) > 0.5; });
  cases.push_back({Z{this->most, this->most / 2}, Z{this->most, this->most}, Z{0.75, -0.25}});
  for (const auto& [numerator, denominator, quotient] : cases) {
    for (const auto& [count, rows] : {std::pair<Index, Index>{1, 2}, {3, 2}, {2, 2100}}) {
      SCOPED_TRACE(testing::Message() << numerator << " / " << denominator << ", " << rows);
      const bool tied = sum_of_parts(quotient) == 0.5 && quotient != Z{0.75, -0.25};
      std::vector<Z> item(rows, numerator);
      item[tied ? 0 : rows - 1] = denominator;
      auto a = this->repeated(item, count);
      Buffer<std::int32_t> words{this->queue, 2 * count};
      getrf(this->queue, strided(column(a.data(), rows), rows, count), words.span().first(count),
            words.span().last(count));
      EXPECT_EQ(download(this->queue, words)[count - 1], tied ? 0 : rows - 1);
      EXPECT_TRUE(this->are_near(download(this->queue, a.data() + (count - 1) * rows + 1, rows - 1),
                                 quotient));
    }
  }
}

TYPED_TEST(ComplexRange, IamaxRanksSizesThatOverflow) {
  using Z = std::complex<TypeParam>;
  const TypeParam top = this->most;
  const auto position_in = [&](const std::vector<Z>& values) {
    const auto x = uploaded(this->queue, values);
    Buffer<Index> result{this->queue, 1};
    iamax(this->queue, column(x.data(), x.size()), result.span());
    return download(this->queue, result)[0];
  };
  const Z large{top, -top / 2};
  const Z larger{-top, top};
  const Z infinite{TestFixture::Limits::infinity(), 0};
  const Z nan{TestFixture::Limits::quiet_NaN(), 0};
  EXPECT_EQ(position_in({large, larger, larger}), 1);
  EXPECT_EQ(position_in({larger, nan, infinite, infinite}), 2);
  EXPECT_EQ(position_in({nan, larger, infinite}), 0);
  EXPECT_EQ(position_in({Z{this->least, 0}, Z{this->least, this->least}}), 1);
  std::vector<Z> many(40'000, Z{top, 0});
  many[300] = many[39'000] = large;
  many[20'001] = many[30'000] = larger;
  EXPECT_EQ(position_in(many), 20'001);
}

}  // namespace
}  // namespace shoal::test
