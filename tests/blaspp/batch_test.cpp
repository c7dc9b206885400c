// A batch gives what a loop over its items gives, and Netlib's programs vouch for those.

#include "blaspp/fixture.hpp"
#include "testkit/random.hpp"

namespace shoal::test {
namespace {

class BlasppBatch : public Blaspp {
 protected:
  static constexpr std::size_t count = 5;
  static constexpr Index room = 36;

  /// One value for all items or, if the batch is mixed, perhaps one for each.
  template <class T>
  std::vector<T> draw(std::initializer_list<T> choices) {
    std::vector<T> values(mixed && random.one_in(2) ? count : 1);
    std::ranges::generate(values, [&] { return random.pick(choices); });
    return values;
  }

  /// Small integers, and powers of two to divide by: every order of summing gives the same bits.
  std::vector<Complex*> matrices(std::size_t items) {
    Complexes values(room * items);
    std::ranges::generate(values, [&] { return random.pick<Complex>({1, -2, {0, 1}, {0, -2}}); });
    std::vector pointers{put(values)};
    while (pointers.size() < items) {
      pointers.push_back(pointers.back() + room);
    }
    return pointers;
  }

  /// Calls `batch` with the vectors, and `single` with each item's entries, on equal outputs.
  template <class Batch, class Single, class... Vectors>
  void compare(const Batch& batch, const Single& single, const Vectors&... vectors) {
    const auto layout = random.pick({by_columns, by_rows});
    const auto ld = draw<std::int64_t>({5, 6});
    const auto c = matrices(count);
    const auto before = get(c[0], room * count);
    Complex* const looped = put(before);
    Codes info(random.pick<std::size_t>({0, 1, count}), 7);
    batch(layout, vectors..., c, ld, count, info, queue);
    for (std::size_t i = 0; i < count; ++i) {
      const auto entry = [i](const auto& values) { return values[values.size() > 1 ? i : 0]; };
      single(layout, entry(vectors)..., looped + i * room, entry(ld), queue);
    }
    EXPECT_EQ(get(c[0], room * count), get(looped, room * count));
    EXPECT_EQ(info, Codes(info.size(), 0));
  }

  testkit::Random random{5};
  bool mixed = false;
};

TEST_F(BlasppBatch, EveryRoutineEqualsItsLoop) {
  using blas::Op;
  for (int round = 0; round < 30 && !HasFailure(); ++round) {
    mixed = round % 3 != 0;
    const auto side = draw({blas::Side::Left, blas::Side::Right});
    const auto uplo = draw({blas::Uplo::Lower, blas::Uplo::Upper});
    const auto diag = draw({blas::Diag::Unit, blas::Diag::NonUnit});
    const auto op = [&] { return draw({plain, Op::Trans, Op::ConjTrans}); };
    const auto size = [&] { return draw<std::int64_t>({0, 1, 3, 4, 5}); };
    const auto scalar = [&] { return draw<Complex>({0, 1, {2, -1}}); };
    const auto real = [&] { return draw<double>({0, 1, -2}); };
    const auto ld = draw<std::int64_t>({5, 6});
    const auto a = matrices(random.pick<std::size_t>({1, count, count + 1}));
    const auto b = matrices(random.pick<std::size_t>({1, count}));
#define COMPARE(routine, ...)                                              \
  compare([](auto&&... arguments) { blas::batch::routine(arguments...); }, \
          [](auto&&... arguments) { blas::routine(arguments...); }, __VA_ARGS__)
    COMPARE(gemm, op(), op(), size(), size(), size(), scalar(), a, ld, b, ld, scalar());
    COMPARE(symm, side, uplo, size(), size(), scalar(), a, ld, b, ld, scalar());
    COMPARE(hemm, side, uplo, size(), size(), scalar(), a, ld, b, ld, scalar());
    COMPARE(syrk, uplo, draw({plain, Op::Trans}), size(), size(), scalar(), a, ld, scalar());
    COMPARE(herk, uplo, draw({plain, Op::ConjTrans}), size(), size(), real(), a, ld, real());
    COMPARE(syr2k, uplo, draw({plain, Op::Trans}), size(), size(), scalar(), a, ld, b, ld,
            scalar());
    COMPARE(her2k, uplo, draw({plain, Op::ConjTrans}), size(), size(), scalar(), a, ld, b, ld,
            real());
    COMPARE(trmm, side, uplo, op(), diag, size(), size(), scalar(), a, ld);
    COMPARE(trsm, side, uplo, op(), diag, size(), size(), scalar(), a, ld);
#undef COMPARE
  }
}

TEST_F(BlasppBatch, GroupsShareTheirSizesAndScalars) {
  double* const a = put({1, 2, 3, 4});
  double* const c = put({10, 10, 10, 10});
  const std::vector inputs{a, a + 1, a + 2};
  const std::vector outputs{c, c + 1, c + 2};
  const std::vector<std::size_t> groups{2, 0, 1};
  Codes info(3);
  const auto call = [&](const Codes& ldc) {
    blas::batch::gemm(by_columns, {plain}, {plain}, {1, 9, 2}, {1}, {1}, {1, 0, -1}, inputs, {9},
                      inputs, {1}, {0, 0, 1}, outputs, ldc, groups, info, queue);
  };
  EXPECT_TRUE(refused([&] { call({1, 9, 1}); }, {"2: ldc is 1"}));
  EXPECT_EQ(info, (Codes{0, 0, -14}));
  call({1, 9, 2});
  EXPECT_EQ(get(c, 4), (Doubles{1, 4, 1, -2}));
}

TEST_F(BlasppBatch, ABadItemFillsInfoAndNothingRuns) {
  double* const c = put({1, 1, 1});
  const std::vector outputs{c, c + 1, c + 2};
  const auto call = [&](Codes& info, const Codes& m, std::size_t batch = 3) {
    blas::batch::gemm(by_columns, {plain}, {plain}, m, {1}, {1}, {0}, {c}, {1}, {c}, {1}, {0},
                      outputs, {1}, batch, info, queue);
  };
  for (const Codes& wanted : {Codes{}, Codes{-4}, Codes{0, -8, -4}}) {
    Codes info(wanted.size(), 7);
    EXPECT_TRUE(refused([&] { call(info, {1, 2, -1}); }, {"batch::gemm: item 1: lda is 1", "-8"}));
    EXPECT_EQ(info, wanted);
  }
  Codes two(2);
  Codes none;
  EXPECT_TRUE(refused([&] { call(two, {1}); }, {"info has 2"}));
  EXPECT_TRUE(refused([&] { call(none, {1, 1}); }, {"m has 2", "1 or 3"}));
  EXPECT_TRUE(refused([&] { call(none, {1}, 4); }, {"C has 3", "at least 4"}));
  call(none, {}, 0);
  EXPECT_EQ(get(c, 3), Doubles(3, 1));
}

}  // namespace
}  // namespace shoal::test
