// Outputs that share memory with inputs or with each other.

#include "runtime/harness.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace shoal::test {
namespace {

class Aliasing : public testing::Test {
 protected:
  static constexpr Index room = 16384;

  Matrix<double> square(Index at, Index n) { return col_major(memory.data() + at, n, n); }
  /// Tile (i, j) of order 4 of a matrix of order 64.
  Matrix<double> tile(Index i, Index j) { return square(0, 64).block(4 * i, 4 * j, 4, 4); }
  void expect_untouched() { EXPECT_EQ(download(queue, memory), Doubles(room, 1)); }

  Queue queue;
  Buffer<double> memory = filled(queue, room, 1);
  double* const p = memory.data();
};

TEST_F(Aliasing, AnOutputThatIsAnInputIsRefusedAtEverySize) {
  queue.sync();
  Queue now{queue.device(), Mode::immediate};
  for (Queue* on : {&queue, &now}) {
    for (const Index n : {1, 2, 8, 16, 64}) {
      const auto a = square(0, n);
      const auto b = square(4096, n);
      EXPECT_TRUE(refused([&] { gemm(*on, 1, a, b, 0, a); }, {"gemm", "C", "A", "one address"}));
      EXPECT_TRUE(refused([&] { gemm(*on, 1, a, b, 0, transposed(b)); }, {"C overlaps B"}));
      EXPECT_TRUE(refused([&] { gemm(*on, 1, a, b, 0, square(n * n - 1, n)); }, {"C overlaps A"}));
      EXPECT_TRUE(refused([&] { syrk(*on, Uplo::upper, 1, a, 0, a); }, {"syrk", "overlaps"}));
      EXPECT_TRUE(refused([&] { symm(*on, Side::left, Uplo::lower, 1, a, b, 0, b); }, {"symm"}));
      EXPECT_TRUE(refused([&] { trsm(*on, Side::left, Uplo::lower, Diag::non_unit, 1, a, a); },
                          {"B overlaps A"}));
      EXPECT_TRUE(refused([&] { gemv(*on, 1, b, column(p, n), 0, column(p, n)); }, {"y", "x"}));
      if (n > 1) {
        EXPECT_TRUE(refused([&] { copy(*on, transposed(a), a); }, {"copy", "Y overlaps X"}));
        EXPECT_TRUE(refused([&] { axpy(*on, 1, transposed(a), a); }, {"axpy"}));
        EXPECT_TRUE(refused([&] { swap(*on, a, square(1, n)); }, {"swap"}));
        EXPECT_TRUE(refused([&] { potrs(*on, Uplo::lower, a, square(1, n)); }, {"B overlaps A"}));
      }
    }
  }
  expect_untouched();
}

TEST_F(Aliasing, SpansAndIndirectScalarsCountAsOperands) {
  const auto x = column(p, 8);
  const auto a = square(0, 4);
  auto* const words = reinterpret_cast<std::int32_t*>(p);
  const std::span inside(words + 4, 4);
  const std::span outside(words + 100, 4);
  EXPECT_TRUE(refused([&] { scal(queue, indirect(p + 7), x); }, {"X overlaps alpha"}));
  EXPECT_TRUE(refused([&] { nrm2(queue, x, std::span(p + 3, 1)); }, {"results overlaps X"}));
  EXPECT_TRUE(refused([&] { getrf(queue, a, inside, outside.first(1)); }, {"A overlaps pivots"}));
  EXPECT_TRUE(refused([&] { getrf(queue, a, outside, outside.last(1)); }, {"pivots", "info"}));
  EXPECT_TRUE(refused([&] { convert(queue, x, column(reinterpret_cast<float*>(p), 8)); }));
  EXPECT_TRUE(
      refused([&] { divide(queue, std::span(p, 4), std::span(p + 8, 4), std::span(p + 1, 4)); },
              {"results overlaps numerators"}));
  expect_untouched();
}

TEST_F(Aliasing, AnOutputThatIsTheInputOfAnotherItemIsRefused) {
  const auto b = square(4096, 2);
  EXPECT_TRUE(refused(
      [&] { gemm(queue, 1, strided(square(0, 2), 4, 9), b, 0, strided(square(32, 2), 4, 9)); },
      {"item 0", "the A of item 8"}));
  const std::vector inputs{p, p + 4, p + 8};
  const std::vector outputs{p + 8, p + 12, p + 16};
  EXPECT_TRUE(refused([&] { gemm(queue, 1, gathered(b, inputs), b, 0, gathered(b, outputs)); },
                      {"item 0", "the A of item 2"}));
  EXPECT_TRUE(refused([&] { axpy(queue, 1, square(12, 2), gathered(b, outputs)); }, {"item 1"}));
  const auto add = [&](const Doubles& alphas) {
    axpy(queue, alphas, strided(column(p, 4), 8, 3), strided(column(p + 9, 4), 8, 3));
  };
  EXPECT_TRUE(refused([&] { add({1, 1, 0}); }, {"item 0", "the X of item 1"}));
  EXPECT_TRUE(refused([&] { static_cast<void>(queue.plan([&] { add({0, 1, 1}); })); },
                      {"item 1", "the X of item 2"}));
  expect_untouched();
}

TEST_F(Aliasing, OneOutputTwiceIsRefusedWithBothItems) {
  std::vector<double*> outputs(1000);
  std::generate(outputs.begin(), outputs.end(), [at = p]() mutable { return at += 4; });
  std::ranges::shuffle(outputs, std::mt19937(1));
  outputs[907] = outputs[31];
  const auto a = square(8000, 2);
  std::vector<Matrix<double>> listed(outputs.size());
  std::ranges::transform(outputs, listed.begin(), [](double* at) { return col_major(at, 2, 2); });
  const auto expect_refusal = [&](const Action& call) {
    EXPECT_TRUE(refused(call, {"item 907", "item 31", "summed"}));
  };
  std::vector<std::int32_t> info(outputs.size());
  expect_refusal([&] { gemm(queue, 1, a, a, 1, gathered(a, outputs)); });
  expect_refusal([&] { gemm(queue, 1, a, a, 1, listed); });
  expect_refusal([&] { gemm(queue, 1, a, a, 0, summed(listed, {0})); });
  expect_refusal([&] { axpy(queue, 1, a, gathered(a, outputs)); });
  expect_refusal([&] { potrf(queue, Uplo::lower, listed, info); });
  expect_untouched();
}

TEST_F(Aliasing, AViewThatIsTooLongIsBlamedForItsSizeAndNotForWhatItRunsInto) {
  const Index huge = 0x7fffffff;
  const Action call = [&] {
    gemm(queue, 1, col_major(p, 4, huge), Matrix<double>{p, huge, 4, 0, 0}, 0, square(100, 4));
  };
  EXPECT_TRUE(queue.device().id().type == DeviceType::sim
                  ? throws<Hazard>(call, {"out of bounds", "reads A"})
                  : refused(call, {"gemm: A runs past its buffer"}));
  expect_untouched();
}

TEST_F(Aliasing, WhatACallDoesNotTouchMayOverlap) {
  const auto a = square(0, 8);
  gemm(queue, 0, a, a, 2, a);
  // Two triangles of one square, and a row beside a unit diagonal.
  syrk(queue, Uplo::lower, 1, col_major(p + 100, 8, 0), 1, square(100, 8));
  symm(queue, Side::left, Uplo::lower, 1, square(200, 2), column(p + 300, 2), 0,
       column(p + 202, 2, 8));
  trmm(queue, Side::right, Uplo::lower, Diag::unit, 1, square(400, 2),
       square(400, 2).block(0, 0, 1, 2));
  // Items that add nothing, and outputs that nothing is added to.
  const auto one = square(500, 1);
  gemm(queue, Doubles{0, 3, 0}, one, one, 1, gathered(one, std::vector{p + 501, p + 502, p + 501}));
  gemm(queue, 4, one, square(600, 1), 1, summed(strided(square(600, 1), 1, 3), {2}));

  Doubles expected(room, 1);
  std::fill_n(expected.begin(), 64, 2);
  expected[202] = expected[210] = expected[400] = 2;
  expected[502] = 4;
  expected[602] = 5;
  EXPECT_EQ(download(queue, memory), expected);
}

TEST_F(Aliasing, TilesOfOneMatrixAreLegalInEveryForm) {
  const auto below = [&](Index j) { return strided(tile(1, j), 4, 15); };
  std::vector<Matrix<double>> left;
  std::vector<Matrix<double>> right;
  for (Index i = 15; i > 0; --i) {
    left.push_back(tile(0, i));
    right.push_back(tile(i, i));
  }
  const auto calls = [&] {
    gemm(queue, 1, tile(0, 0), tile(1, 0), 0, tile(2, 0));
    gemm(queue, 1, below(0), tile(0, 1), 0, below(1));
    gemm(queue, 1, left, left, 0, right);
  };
  calls();
  queue.run(queue.plan(calls));
  const Doubles result = download(queue, memory);
  EXPECT_EQ(result[8], 4);
  EXPECT_EQ(result[4 * 64 + 8], 16);
  EXPECT_EQ(result[63 * 64 + 63], 4);
}

// The plan never runs, so the memory need not exist, and its elements are too many to list.
TEST_F(Aliasing, APlanTellsRowsApartWithoutVisitingTheirElements) {
  constexpr Index ld = 1000;
  Queue host{Device::host()};
  Doubles first_column(ld);
  std::vector<double*> rows(ld);
  std::iota(rows.begin(), rows.end(), first_column.data());
  const auto plan_them = [&] {
    const auto batch = gathered(column(rows[0], Index{1} << 30, ld), rows);
    static_cast<void>(host.plan([&] { scal(host, 2, batch); }));
  };
  EXPECT_NO_THROW(plan_them());
}

template <class T>
void expect_element_wise_calls_in_place(Queue& queue, Index rows, Index ld) {
  constexpr Index items = 3;
  const Index stride = 3 * ld + 5;
  std::vector<T> values(items * stride);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<T>(static_cast<float>(i % 100));
  }
  Buffer<T> memory = uploaded(queue, values);
  const auto x = col_major(memory.data(), rows, 3, ld);
  const auto in_place = [&](const auto& view) {
    copy(queue, view, view);
    swap(queue, view, view);
    axpy(queue, 2, view, view);
    rot(queue, view, view, 3, 1);  // Y's value is the one that stays
  };
  in_place(x);
  in_place(strided(x, stride, items));
  in_place(std::vector{col_major(x.data + stride, rows, 3, ld), x});
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (i % stride < 3 * ld && i % stride % ld < rows) {
      values[i] *= static_cast<T>(i < stride ? 216.0F : i < 2 * stride ? 36.0F : 6.0F);
    }
  }
  EXPECT_EQ(download(queue, memory), values) << rows << " rows, " << ld << " apart";
}

TEST_F(Aliasing, ElementWiseCallsWorkOnTheVerySameView) {
  for (const auto& [rows, ld] : {std::pair{1, 2}, {3, 3}, {37, 37}, {37, 40}}) {
    expect_element_wise_calls_in_place<float>(queue, rows, ld);
    expect_element_wise_calls_in_place<std::complex<double>>(queue, rows, ld);
  }
}

/// A small batch somewhere in a small stretch of memory, in a random form.
struct Scattered {
  enum class Form { strided, gathered, listed };

  Form form;
  Index stride;
  std::vector<Matrix<double>> items;

  template <class Use>
  void as_operand(const Use& use) const {
    std::vector<double*> starts(items.size());
    std::ranges::transform(items, starts.begin(), &Matrix<double>::data);
    form == Form::strided    ? use(strided(items[0], stride, items.size()))
    : form == Form::gathered ? use(gathered(items[0], starts))
                             : use(items);
  }

  /// With `Uplo`, that triangle; with a `skip` of 1, without its diagonal.
  [[nodiscard]] std::multiset<const double*> elements(std::optional<Uplo> uplo, Index skip) const {
    std::multiset<const double*> all;
    for (const Matrix<double>& item : items) {
      for (Index i = 0; i < item.rows; ++i) {
        for (Index j = 0; j < item.cols; ++j) {
          if (!uplo || (*uplo == Uplo::lower ? i - j : j - i) >= skip) {
            all.insert(item.data + i * item.row_stride + j * item.col_stride);
          }
        }
      }
    }
    return all;
  }
};

TEST_F(Aliasing, RefusalsAgreeWithACountOfEveryElement) {
  std::mt19937_64 random(15);
  const auto between = [&](Index low, Index high) {
    return low + static_cast<Index>(random() % (high - low + 1));
  };
  std::map<bool, int> outcomes;
  for (int trial = 0; trial < 1500; ++trial) {
    const Index n = between(1, 4);
    const Index count = between(1, 3);
    const auto draw = [&](Index cols) {
      Scattered batch{static_cast<Scattered::Form>(between(0, 2)), between(-30, 30), {}};
      const Matrix<double> shape{p + between(500, 560), n, cols, between(-3, 3), between(-14, 14)};
      for (Index i = 0; i < count; ++i) {
        batch.items.push_back(shape);
        batch.items.back().data +=
            batch.form == Scattered::Form::strided ? i * batch.stride : between(-30, 30);
      }
      return batch;
    };
    const bool updates = trial % 2 == 0;
    const Uplo uplo = between(0, 1) == 0 ? Uplo::lower : Uplo::upper;
    const Index unit = updates ? 0 : between(0, 1);
    const Scattered a = draw(updates ? between(1, 3) : n);
    const Scattered out = draw(updates ? n : between(1, 3));
    const auto repeats = [](const auto& all) {
      return std::ranges::adjacent_find(all) != all.end();
    };
    // An output's view is held to its whole square, whichever triangle is written.
    if (repeats(Scattered{out.form, 0, {out.items[0]}}.elements({}, 0)) ||
        (out.form == Scattered::Form::strided && repeats(out.elements({}, 0)))) {
      continue;
    }
    const auto read = a.elements(updates ? std::nullopt : std::optional(uplo), unit);
    const auto written = out.elements(updates ? std::optional(uplo) : std::nullopt, 0);
    const bool overlap = repeats(written) || std::ranges::any_of(written, [&](const double* at) {
                           return read.contains(at);
                         });
    const auto call = [&] {
      a.as_operand([&](const auto& input) {
        out.as_operand([&](const auto& output) {
          updates ? syrk(queue, uplo, 1e-3, input, 0, output)
                  : trmm(queue, Side::left, uplo, static_cast<Diag>(unit), 1e-3, input, output);
        });
      });
    };
    ++outcomes[overlap];
    const auto in_plan = [&] { static_cast<void>(queue.plan(call)); };
    const bool evenly_spaced =
        count == 1 || (a.form == Scattered::Form::strided && out.form == a.form);
    if (!overlap) {
      ASSERT_NO_THROW(in_plan()) << "trial " << trial;
      ASSERT_NO_THROW(call()) << "trial " << trial;
    } else {
      ASSERT_TRUE(refused(in_plan)) << "trial " << trial;
      ASSERT_TRUE(!evenly_spaced || refused(call)) << "trial " << trial;
    }
  }
  queue.sync();
  EXPECT_GT(outcomes[true], 200);
  EXPECT_GT(outcomes[false], 200);
}

}  // namespace
}  // namespace shoal::test
