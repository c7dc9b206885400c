// Planted mistakes in the operands of one call, each beside its corrected twins.

#include "sim/fixture.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::test {
namespace {

constexpr Side left = Side::left;
constexpr Uplo lower = Uplo::lower;

using Bounds = Sim;

TEST_F(Bounds, HoldForCopiesAndFillsToTheByte) {
  for (const MemoryKind kind : all_kinds) {
    Buffer<char> y{first, 100, kind};
    std::string host(101, 'a');
    EXPECT_TRUE(
        caught([&] { first.fill(y.data(), 101, 'a'); },
               {"out of bounds", line(0), "100 bytes of", "[0, 101)", "1 byte past its end"}));
    EXPECT_TRUE(caught([&] { first.copy(host.data(), y.data() + 1, 100); }, {"the destination"}));
    EXPECT_TRUE(
        caught([&] { first.copy(y.data() + 100, host.data(), 1); }, {"the source", "[100, 101)"}));
    EXPECT_TRUE(passes([&] { first.copy(host.data(), y.data() + 1, 99); }));
  }
}

TEST_F(Bounds, HoldForViewsInBothDirections) {
  const auto a = at(0, 4, 4);
  const auto into = [&](const auto& c) { return [=, this] { gemm(first, 1, a, a, 0, c); }; };
  EXPECT_TRUE(passes(into(at(1008, 4, 4))));
  EXPECT_TRUE(caught(into(at(1009, 4, 4)), {"out of bounds", "writes C", "8 bytes past"}));
  EXPECT_TRUE(passes(into(at(990, 4, 4, 10)))) << "the last column needs no padding";
  EXPECT_TRUE(
      caught(into(Matrix<double>{x.data() + 100, 4, 4, 1, -34}), {"16 bytes before its start"}));
  EXPECT_TRUE(passes(into(strided(at(16, 4, 4), 16, 63))));
  EXPECT_TRUE(caught(into(strided(at(16, 4, 4), 16, 70)), {"C of item 63"}));
  EXPECT_TRUE(caught(into(strided(at(16, 4, 4), Index{1} << 58, 3)), {"C of item 1"}));
  EXPECT_TRUE(caught(into(gathered(a, {x.data() + 16, x.data() + 1020})), {"C of item 1"}));
  EXPECT_TRUE(caught(into(std::vector{at(16, 4, 4), at(1020, 4, 4)}), {"out of bounds"}));
}

TEST_F(Bounds, HoldForAViewThatReachesIntoAnotherBuffer) {
  const Buffer<double> y = filled(first, 1024, 1);
  const Matrix<const double> two{x.data(), 1, 2, 1, y.data() - x.data()};
  EXPECT_TRUE(
      caught([&] { syrk(first, lower, 1, two, 0, at(10, 1, 1)); }, {"out of bounds", "reads A"}));
}

using Operands = Sim;

TEST_F(Operands, MustNotBePageable) {
  double host = 1;
  const auto pageable = col_major(&host, 1, 1);
  const auto a = at(0, 1, 1);
  const auto c = at(1, 1, 1);
  EXPECT_TRUE(caught([&] { gemm(first, 1, pageable, a, 0, c); }, {"pageable", "reads A", line(0)}));
  EXPECT_TRUE(caught([&] { gemm(first, 1, a, pageable, 0, c); }, {"pageable", "reads B"}));
  EXPECT_TRUE(caught([&] { gemm(first, 1, a, a, 0, pageable); }, {"pageable", "writes C"}));
  EXPECT_TRUE(
      caught([&] { gemm(first, 1, a, a, indirect(&host), c); }, {"pageable", "reads beta"}));
  EXPECT_TRUE(passes([&] { gemm(first, 0, pageable, pageable, 2, c); })) << "they are not read";
  for (const MemoryKind kind : all_kinds) {
    Buffer<double> y = filled(first, 1, 1, kind);
    EXPECT_TRUE(passes([&] { gemm(first, 1, a, a, 1, col_major(y.data(), 1, 1)); }));
  }
}

TEST_F(Operands, MustNotBeAnotherDevices) {
  for (const char* name : {"sim:1", "cpu:0", "reference:0"}) {
    Queue other{Device::open(name)};
    EXPECT_TRUE(caught([&] { scale(other, 2, x.data(), 1); },
                       {name, "another device's memory", "use a queue on sim:0"}));
    Buffer<double> own{other, 1};
    EXPECT_TRUE(
        passes([&] { other.copy(x.data(), own.data(), 1), scale(other, 2, own.data(), 1); }));
    EXPECT_EQ(download(other, own), Doubles{2});
  }
}

class Unwritten : public Sim {
 protected:
  Buffer<double> y{first, 16};
  const Matrix<double> fresh = col_major(y.data(), 4, 4);
  const Matrix<double> a = at(0, 4, 4);
  const Matrix<double> c = at(100, 4, 4);
  const Action read_all = [this] { gemm(first, 1, fresh, a, 0, c); };
};

TEST_F(Unwritten, MemoryMustNotBeComputedWith) {
  EXPECT_TRUE(caught(read_all, {"uninitialised", "reads A", "[0, 128)"}));
  EXPECT_TRUE(
      caught([&] { gemm(first, 1, a, a, 1, fresh); }, {"uninitialised", "reads C", "beta = 0"}));
  EXPECT_TRUE(caught([&] { trsm(first, left, lower, Diag::unit, 1, a, fresh); }, {"reads B"}));
  first.fill(y.data(), 15, 1.0);
  EXPECT_TRUE(caught(read_all, {"[120, 128)"}));
  first.fill(y.data() + 15, 1, 1.0);
  EXPECT_TRUE(passes(read_all));
}

TEST_F(Unwritten, MemoryIsFineWhereTheScalarsSayThatItIsNotRead) {
  EXPECT_TRUE(passes([&] { gemm(first, 0, fresh, fresh, 1, c); }));
  EXPECT_TRUE(
      passes([&] { gemm(first, Doubles{0, 1}, std::vector{fresh, a}, a, 1, strided(c, 16, 2)); }));
  EXPECT_TRUE(passes([&] { gemm(first, 0, a, a, 1, fresh); }));
  EXPECT_TRUE(caught(read_all, {"uninitialised"})) << "that left C untouched";
  EXPECT_TRUE(passes([&] { gemm(first, 1, a, a, 0, fresh), read_all(); }));
}

TEST_F(Unwritten, MemoryIsJudgedByWhatAnIndirectScalarHoldsWhenItRuns) {
  double* const scalar = x.data() + 500;
  EXPECT_TRUE(
      caught([&] { gemm(first, indirect(scalar), fresh, a, 0, c); }, {"uninitialised", line(0)}));
  EXPECT_TRUE(passes([&] {
    first.fill(scalar, 1, 0.0);
    gemm(first, indirect(scalar), fresh, a, 0, c);
    gemm(first, 1, a, a, indirect(scalar), fresh);
    first.fill(scalar, 1, 1.0);
    read_all();
  }));
}

TEST_F(Unwritten, TrianglesAndUnitDiagonalsAreExact) {
  for (Index j = 0; j < 3; ++j) {
    first.fill(y.data() + 5 * j + 1, 3 - j, 1.0);
  }
  EXPECT_TRUE(passes([&] { trmm(first, left, lower, Diag::unit, 1, fresh, c); }));
  EXPECT_TRUE(
      passes([&] { trmm(first, Side::right, Uplo::upper, Diag::unit, 1, transposed(fresh), c); }));
  EXPECT_TRUE(caught([&] { trmm(first, left, lower, Diag::non_unit, 1, fresh, c); }, {"[0, 8)"}));
  EXPECT_TRUE(
      caught([&] { trmm(first, left, Uplo::upper, Diag::unit, 1, fresh, c); }, {"[32, 40)"}));
  syrk(first, lower, 1, a, 0, fresh);
  EXPECT_TRUE(passes([&] { symm(first, left, lower, 1, fresh, a, 0, c); }));
  EXPECT_TRUE(caught(read_all, {"[32, 40)"}));
}

TEST_F(Unwritten, StateTravelsWithCopies) {
  Queue far{Device::open("sim:1"), Mode::immediate};
  Buffer<double> away{far, 16};
  first.fill(y.data(), 12, 1.0);
  first.sync();
  far.copy(y.data(), away.data(), 16);
  EXPECT_TRUE(passes([&] { first.copy(away.data(), x.data() + 200, 16); }))
      << "padding may be copied";
  EXPECT_TRUE(passes([&] { scale(first, 2, x.data() + 200, 12); }));
  EXPECT_TRUE(
      caught([&] { scale(first, 2, x.data() + 200, 17); }, {"uninitialised", "[1696, 1728)"}));
}

TEST_F(Unwritten, MemoryIsWrittenByWhatAnOperationDeclaresOrElseByAny) {
  const OperationPart nothing = on_host([](HostContext&) {});
  EXPECT_TRUE(
      caught([&] { first.run("op", nothing, reads(y)); }, {"uninitialised", "op at " + line(0)}));
  first.run("half", nothing, writes(fresh.block(0, 0, 4, 2)));
  first.call([] {});
  EXPECT_TRUE(caught(read_all, {"[64, 128)"}));
  first.run("undeclared", nothing);
  Buffer<double> later{first, 1};
  EXPECT_TRUE(passes(read_all));
  EXPECT_TRUE(caught([&] { scale(first, 2, later.data(), 1); }, {"uninitialised"}));
}

TEST_F(Unwritten, MemoryIsPoisonedEachTimeThatItIsHandedOut) {
  for (const MemoryKind kind : all_kinds) {
    for (const Index count : {3, 700'000, 3, 700'000}) {
      Buffer<double> z{first, count, kind};
      EXPECT_TRUE(std::ranges::all_of(download(first, z), [](double v) { return std::isnan(v); }));
      first.fill(z.data(), count, 0.0);
      first.sync();
    }
  }
  double seen = 0;
  first.run("peek", on_host([&](HostContext&) { seen = y.data()[15]; }));
  first.sync();
  EXPECT_TRUE(std::isnan(seen));
}

using Overlaps = Sim;

TEST_F(Overlaps, BetweenOutputsAreCaughtInEveryForm) {
  const auto a = at(0, 4, 4);
  const auto into = [&](const auto& c) { return [=, this] { gemm(first, 1, a, a, 0, c); }; };
  EXPECT_TRUE(caught(into(gathered(a, {x.data() + 100, x.data() + 200, x.data() + 115})),
                     {"two items", "C of item 0", "C of item 2", "[920, 928)"}));
  EXPECT_TRUE(caught(into(std::vector{at(100, 4, 4), at(101, 4, 4)}), {"two items"}));
  EXPECT_TRUE(caught(
      [&] {
        gemm(first, 1, strided(a, 0, 2), a, 0,
             summed(std::vector{at(100, 4, 4), at(115, 4, 4)}, {0, 1}));
      },
      {"two items"}));
  EXPECT_TRUE(passes(into(gathered(a, {x.data() + 100, x.data() + 116}))));
  EXPECT_TRUE(passes(into(std::vector{at(100, 4, 4, 8), at(104, 4, 4, 8)})));
  EXPECT_TRUE(
      passes([&] { gemm(first, 1, strided(a, 0, 2), a, 0, summed(at(100, 4, 4), {0, 0})); }));
}

// The call itself refuses the other overlaps.
TEST_F(Overlaps, OfAListedOutputAndTheInputOfAnotherItemAreCaught) {
  const auto a = at(0, 4, 4);
  const auto outputs = gathered(a, {x.data() + 115, x.data() + 300});
  const auto inputs = gathered(a, {x.data() + 200, x.data() + 100});
  EXPECT_TRUE(caught(
      [&] { gemm(first, 1, a, inputs, 0, outputs); },
      {"output overlaps an input", "first   C of item 0", "second  B of item 1", "[920, 928)"}));
  EXPECT_TRUE(caught([&] { trsm(first, left, lower, Diag::non_unit, 1, inputs, outputs); },
                     {"first   B", "second  A"}));
  EXPECT_TRUE(passes([&] { gemm(first, 1, a, a, 0, strided(at(16, 4, 4), 16, 9)); }));
}

TEST_F(Overlaps, DoNotIncludeTilesOrOppositeTriangles) {
  const auto m = at(0, 8, 8);
  EXPECT_TRUE(passes([&] {  // a step of a blocked factorisation
    trsm(first, Side::right, Uplo::upper, Diag::non_unit, 1, m.block(0, 0, 4, 4),
         m.block(4, 0, 4, 4));
    gemm(first, -1, m.block(4, 0, 4, 4), m.block(0, 4, 4, 4), 1, m.block(4, 4, 4, 4));
  }));
  const auto a = at(100, 7, 2);
  EXPECT_TRUE(passes([&] {
    syrk(first, lower, 1, a, 1, m.block(1, 0, 7, 7));
    syrk(second, Uplo::upper, 1, a, 1, m.block(0, 0, 7, 7));
  }));
  EXPECT_TRUE(caught(
      [&] {
        syrk(first, lower, 1, a, 1, at(0, 7, 7)), syrk(second, Uplo::upper, 1, a, 1, at(0, 7, 7));
      },
      {"race", "[0, 8)"}));
}

}  // namespace
}  // namespace shoal::test
