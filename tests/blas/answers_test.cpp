// Calls as a user writes them, with answers that can be checked by eye and owe nothing to the
// oracle. Matrices are written row by row.

#include "runtime/harness.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <list>
#include <numeric>
#include <vector>

namespace shoal {
namespace {

using Complex = std::complex<double>;
using Reals = std::vector<double>;
using Complexes = std::vector<Complex>;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();
constexpr Complex i{0, 1};

template <class T>
class OnDevice {
 public:
  OnDevice(Queue& queue, const std::vector<T>& values)
      : queue_(queue), buffer_(test::uploaded(queue, values)) {}

  T* data() { return buffer_.data(); }
  Matrix<T> matrix(Index rows, Index cols) { return row_major(data(), rows, cols); }
  Matrix<T> cell(Index at = 0) { return column(data() + at, 1); }
  Strided<T> cells() { return strided(cell(), 1, buffer_.size()); }
  std::vector<T> read() { return test::download(queue_, buffer_); }

 private:
  Queue& queue_;
  Buffer<T> buffer_;
};

class Answer : public testing::Test {
 protected:
  OnDevice<double> reals(const Reals& values) { return {queue, values}; }
  OnDevice<Complex> complexes(const Complexes& values) { return {queue, values}; }

  Queue queue;
};

TEST_F(Answer, BetaZeroDoesNotReadC) {
  auto x = reals({2, 3});
  auto c = reals({nan});
  gemm(queue, 1, x.cell(0), x.cell(1), 0, c.cell());
  EXPECT_EQ(c.read(), Reals{6});
}

TEST_F(Answer, EmptyInnerDimensionOnlyScales) {
  auto c = reals({3});
  const double* none = nullptr;
  gemm(queue, 1, col_major(none, 1, 0), col_major(none, 0, 1), 2, c.cell());
  EXPECT_EQ(c.read(), Reals{6});
}

TEST_F(Answer, AlphaZeroDoesNotReadTheInputs) {
  auto x = reals({nan});
  auto c = reals({3});
  gemm(queue, 0, x.cell(), x.cell(), 2, c.cell());
  EXPECT_EQ(c.read(), Reals{6});
}

TEST_F(Answer, TheZeroTriangleDoesNotMeetAnInfinity) {
  auto a = reals({1, 0, 1, 1});
  auto b = reals({1, inf});
  trmm(queue, Side::left, Uplo::lower, Diag::non_unit, 1, a.matrix(2, 2), b.matrix(2, 1));
  EXPECT_EQ(b.read(), (Reals{1, inf}));
}

TEST_F(Answer, RowMajorHer2kKeepsItsConjugate) {
  auto a = complexes({1, 0});
  auto b = complexes({0, 1});
  auto c = complexes({7, 7, 7, 7});
  her2k(queue, Uplo::upper, i, a.matrix(2, 1), b.matrix(2, 1), 0, c.matrix(2, 2));
  EXPECT_EQ(c.read(), (Complexes{0, i, 7, 0}));
}

TEST_F(Answer, RangesMayBeOverwrittenOnceTheCallReturns) {
  auto x = reals({2, 3, 4, 5});
  auto c = reals({nan, nan});
  {
    const test::Hold hold{queue};
    std::vector a{x.cell(0), x.cell(2)};
    std::vector b{x.data() + 1, x.data() + 3};
    std::vector outputs{c.cell(1), c.cell(0)};
    std::vector targets{1, 0};
    Reals alphas{1, 1};
    Reals betas{0, 0};
    gemm(queue, alphas, a, gathered(x.cell(), b), betas, summed(outputs, targets));
    std::ranges::fill(a, Matrix<double>{});
    std::ranges::fill(b, nullptr);
    std::ranges::fill(outputs, Matrix<double>{});
    std::ranges::fill(targets, -1);
    std::ranges::fill(alphas, nan);
    std::ranges::fill(betas, nan);
  }
  EXPECT_EQ(c.read(), (Reals{6, 20}));
}

TEST_F(Answer, StrideZeroSharesAnInputButIsRefusedForAnOutput) {
  auto x = reals({2, 3});
  auto c = reals({0, 0});
  EXPECT_THROW(gemm(queue, 1, x.cells(), x.cells(), 0, strided(c.cell(), 0, 2)), InvalidArgument);
  EXPECT_EQ(c.read(), (Reals{0, 0}));
  gemm(queue, 1, strided(x.cell(), 0, 2), x.cells(), 0, c.cells());
  EXPECT_EQ(c.read(), (Reals{4, 6}));
}

TEST_F(Answer, CountsAroundTwoToTheSixteenAreWhole) {
  for (const std::size_t count : {65535, 65536, 70001}) {
    Reals values(count);
    std::iota(values.begin(), values.end(), 0);
    auto a = reals(values);
    auto b = reals(Reals(count, 2));
    auto c = reals(Reals(count, nan));
    gemm(queue, 1, a.cells(), b.cells(), 0, c.cells());
    std::ranges::for_each(values, [](double& value) { value *= 2; });
    EXPECT_EQ(c.read(), values);
  }
}

TEST_F(Answer, AnEmptyItemInAMixedBatchIsLeftAlone) {
  auto a = reals({1, 2, 3, 4});
  auto identity = reals({1, 0, 0, 1});
  auto c = reals({10, 10, 10, 10, 10, 10});
  gemm(queue, -1, {a.cell(1), a.matrix(0, 1), a.matrix(2, 2)},
       {a.cell(2), a.cell(), identity.matrix(2, 2)}, 1,
       std::array{c.cell(0), row_major(c.data() + 1, 0, 1), row_major(c.data() + 2, 2, 2)});
  EXPECT_EQ(c.read(), (Reals{4, 10, 9, 8, 7, 6}));
}

TEST_F(Answer, UploNamesTheTriangleOfTheViewAsPassed) {
  auto a = reals({2, nan, 1, 4});
  auto b = reals({4, 8});
  trsm(queue, Side::left, Uplo::upper, Diag::non_unit, 1, transposed(a.matrix(2, 2)),
       b.matrix(2, 1));
  EXPECT_EQ(b.read(), (Reals{1, 2}));
}

TEST_F(Answer, AConjugatedOutputStoresConjugates) {
  auto x = complexes({i, 2});
  auto c = complexes({3.0 * i});
  gemm(queue, 1, x.cell(0), x.cell(1), 1, adjoint(c.cell()));
  EXPECT_EQ(c.read(), Complexes{i});
}

TEST_F(Answer, HerkMakesTheDiagonalRealUnlessItReturnsEarly) {
  auto a = complexes({i});
  auto c = complexes({{5, 7}});
  herk(queue, Uplo::lower, 0, a.cell(), 1, c.cell());
  herk(queue, Uplo::lower, 1, a.matrix(1, 0), 1, c.cell());
  EXPECT_EQ(c.read(), (Complexes{{5, 7}}));
  herk(queue, Uplo::lower, 1, a.cell(), 1, c.cell());
  EXPECT_EQ(c.read(), Complexes{6});
}

TEST_F(Answer, NestedBatchesCountTheirInnerLevelFastest) {
  auto a = reals({1, 2, 3, 4, 5, 6});
  auto c = reals(Reals(6, nan));
  gemm(queue, 10, strided(strided(a.cell(), 3, 2), 1, 3), a.cell(), 0, c.cells());
  EXPECT_EQ(c.read(), (Reals{10, 40, 20, 50, 30, 60}));
}

TEST_F(Answer, SummedAppliesBetaOnceAlsoWhereNoProductLands) {
  auto a = reals({1, 2, 3});
  auto c = reals({100, 200, 300});
  gemm(queue, Reals{1, 1, 10}, a.cells(), a.cells(), Reals{2, 3, 4}, summed(c.cells(), {2, 0, 2}));
  EXPECT_EQ(c.read(), (Reals{204, 600, 1291}));
}

TEST_F(Answer, SummedAddsInItemOrder) {
  // The 1 survives only if it is added last.
  auto a = reals({0x1p80, -0x1p80, 1});
  auto c = reals({nan});
  gemm(queue, 1, a.cells(), a.cell(2), 0, summed(c.cell(), {0, 0, 0}));
  EXPECT_EQ(c.read(), Reals{1});
}

TEST_F(Answer, SummedTakesTargetsOfAnyIntegerTypeAndRange) {
  auto a = reals({1, 2});
  auto c = reals(Reals(201, 0));
  const auto add = [&](const auto& targets) {
    gemm(queue, 1, a.cells(), a.cell(), 1, summed(c.cells(), targets));
  };
  add(std::array<std::int8_t, 2>{100, 0});
  add(std::array<std::uint8_t, 2>{200, 0});
  add(std::array<std::int16_t, 2>{200, 0});
  add(std::array<std::uint32_t, 2>{200, 0});
  add(std::list<std::size_t>{200, 0});
  Reals expected(201, 0);
  expected[0] = 10;
  expected[100] = 1;
  expected[200] = 4;
  EXPECT_EQ(c.read(), expected);
}

TEST_F(Answer, AdjointOfSummedFlipsEveryOutput) {
  auto a = complexes({1, i});
  auto b = complexes({1, 2});
  auto c = complexes({0, 0, 0, 0});
  gemm(queue, 1, a.matrix(2, 1), b.matrix(1, 2), 0, adjoint(summed(c.matrix(2, 2), {0, 0})));
  EXPECT_EQ(c.read(), (Complexes{2, -2.0 * i, 4, -4.0 * i}));
}

TEST_F(Answer, AnIndirectScalarIsReadInQueueOrder) {
  auto x = reals({3, nan, 5});
  gemm(queue, 1, x.cell(0), x.cell(0), 0, x.cell(1));
  gemm(queue, indirect(x.data() + 1), x.cell(0), x.cell(0), 1, x.cell(2));
  queue.fill(x.data() + 1, 1, 0);
  EXPECT_EQ(x.read(), (Reals{3, 0, 86}));
}

TEST_F(Answer, APlanFreezesPlainScalarsButReadsIndirectOnesAtEachReplay) {
  auto x = reals({1, 0, nan});
  Reals alphas{5};
  const Plan plan = queue.plan(
      [&] { gemm(queue, alphas, x.cell(0), x.cell(0), indirect(x.data() + 1), x.cell(2)); });
  alphas[0] = nan;
  queue.run(plan);
  queue.fill(x.data() + 1, 1, 10);
  queue.run(plan);
  EXPECT_EQ(x.read(), (Reals{1, 10, 55}));
}

}  // namespace
}  // namespace shoal
