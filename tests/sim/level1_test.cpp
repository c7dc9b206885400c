// What sim knows of level 1.

#include "sim/fixture.hpp"

#include <cmath>

namespace shoal::test {
namespace {

TEST_F(Sim, AReductionWritesItsResultsAndReadsItsOperands) {
  dot(first, at(0, 8, 1), at(0, 8, 1), x.span().subspan(100, 1));
  EXPECT_TRUE(passes([&] { asum(second, at(0, 8, 1), x.span().subspan(101, 1)); }));
  dot(first, at(0, 8, 1), at(0, 8, 1), x.span().subspan(100, 1));
  EXPECT_TRUE(caught([&] { scal(second, indirect(x.data() + 100), at(200, 4, 1)); },
                     {"dot", "results", "alpha"}));
}

TEST_F(Sim, SwapWritesBothOperandsAndStridesAreExact) {
  swap(first, column(x.data(), 8, 2), at(100, 8, 1));
  EXPECT_TRUE(passes([&] { scal(second, 2, column(x.data() + 1, 8, 2)); }));
  swap(first, column(x.data(), 8, 2), at(100, 8, 1));
  EXPECT_TRUE(caught([&] { axpy(second, 2, at(14, 1, 1), at(200, 1, 1)); }, {"swap", "axpy"}));
}

TEST_F(Sim, Level1OperandsMustBeOnTheDeviceWrittenAndApart) {
  Doubles host(4);
  Buffer<double> fresh{first, 4};
  Buffer<float> narrow{first, 4};
  EXPECT_TRUE(
      caught([&] { nrm2(first, at(0, 4, 1), std::span{host}.first(1)); }, {"results", "pageable"}));
  const std::vector xs{at(0, 4, 1), at(10, 4, 1)};
  const std::vector ys{at(12, 4, 1), at(20, 4, 1)};
  EXPECT_TRUE(caught([&] { axpy(first, 1, xs, ys); }, {"axpy", "X", "Y"}));
  EXPECT_TRUE(caught([&] { scal(first, 0, column(fresh.data(), 4)); }, {"scal"}));
  EXPECT_TRUE(caught([&] { scal(first, 2, strided(at(1016, 4, 1), 5, 2)); }, {"scal"}));
  EXPECT_TRUE(caught([&] { convert(first, column(fresh.data(), 4), column(narrow.data(), 4)); },
                     {"convert"}));
}

TEST_F(Sim, AnElementWiseCallMayHaveTheVerySameViewAsXAndY) {
  const auto a = at(0, 2, 2, 4);
  const auto batch = strided(at(100, 2, 2, 4), 16, 3);
  EXPECT_TRUE(passes([&] {
    axpy(first, 2, a, a);
    copy(first, a, a);
    swap(first, a, a);
    axpy(first, 1, batch, batch);
    axpy(first, 1, std::vector{a, at(20, 3, 1)}, std::vector{a, at(30, 3, 1)});
    axpy(first, 1, gathered(a, {x.data() + 40, x.data()}), gathered(a, {x.data() + 50, x.data()}));
  }));
  EXPECT_EQ(download(first, x.data(), 6), (Doubles{12, 12, 1, 1, 12, 12}));
  EXPECT_TRUE(
      caught([&] { axpy(first, 1, std::vector{a, at(1, 1, 1)}, std::vector{a, at(30, 1, 1)}); },
             {"overlap"}))
      << "another item reads it";
  EXPECT_TRUE(caught([&] { axpy(first, 1, a, a), scal(second, 2, a); }, {"race", "X and Y"}));

  Buffer<double> fresh{first, 3};
  const auto unwritten = column(fresh.data(), 2, 2);
  EXPECT_TRUE(
      caught([&] { copy(first, unwritten, unwritten), axpy(first, 1, unwritten, unwritten); },
             {"uninitialised", "axpy"}));
  Doubles host{3, 4, 5};
  copy(first, column(host.data(), 2, 2), column(host.data(), 2, 2));
  first.sync();
  EXPECT_EQ(host, (Doubles{3, 4, 5}));
}

TEST_F(Sim, ACopyOfViewsPassesOnThatNothingWasWritten) {
  Buffer<double> fresh{first, 4};
  EXPECT_TRUE(passes([&] { copy(first, row_major(fresh.data(), 2, 2), at(0, 2, 2)); }));
  EXPECT_TRUE(caught([&] { scal(first, 2, at(0, 2, 2)); }, {"scal"}));
}

TEST_F(Sim, ACopyOfViewsToTheHostLandsOnlyAtTheSync) {
  Doubles host(4);
  copy(first, at(0, 2, 2, 8), row_major(host.data(), 2, 2));
  EXPECT_TRUE(std::isnan(host[3]));
  first.sync();
  EXPECT_EQ(host, Doubles(4, 1));
}

TEST_F(Sim, ThePageableSourceOfACopyOfViewsMustStayButNotItsGaps) {
  Doubles host(5);
  copy(first, col_major(host.data(), 2, 2, 3), at(0, 2, 2));
  EXPECT_TRUE(passes([&] { host[2] = 1; }));
  copy(first, col_major(host.data(), 2, 2, 3), at(0, 2, 2));
  EXPECT_TRUE(caught([&] { host[3] = 1; }, {"changed"}));
}

}  // namespace
}  // namespace shoal::test
