// The nine validators beside those of the real BLAS++.

#include <shoal/blaspp.hpp>

#include "testkit/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <blas/batch_common.hh>
#include <map>
#include <set>

namespace {

namespace ours = shoal::blaspp;
using Codes = std::vector<std::int64_t>;

/// Options that convert to either library's enumerators.
struct Letters {
  std::vector<char> values;

  template <class Enum>
  operator std::vector<Enum>() const {
    std::vector<Enum> options(values.size());
    std::ranges::transform(values, options.begin(), [](char letter) { return Enum{letter}; });
    return options;
  }
};

struct Verdict {
  bool threw = false;
  Codes info;

  friend bool operator==(const Verdict&, const Verdict&) = default;
  friend void PrintTo(const Verdict& verdict, std::ostream* out) {
    *out << (verdict.threw ? "threw " : "passed ") << testing::PrintToString(verdict.info);
  }
};

template <class Error, class Call>
Verdict verdict_of(std::size_t codes, const Call& call) {
  Verdict verdict{false, Codes(codes, 7)};
  try {
    call(verdict.info);
  } catch (const Error&) {
    verdict.threw = true;
  }
  return verdict;
}

#define VERDICTS(routine, layout, batch_size, codes, ...)                                       \
  std::make_pair(                                                                               \
      verdict_of<ours::Error>(codes,                                                            \
                              [&](Codes& info) {                                                \
                                ours::batch::routine##_check(ours::Layout{layout}, __VA_ARGS__, \
                                                             batch_size, info);                 \
                              }),                                                               \
      verdict_of<blas::Error>(codes, [&](Codes& info) {                                         \
        blas::batch::routine##_check(blas::Layout{layout}, __VA_ARGS__, batch_size, info);      \
      }))

template <class T>
class Validators : public testing::Test {
 protected:
  /// Now and then it has a wrong length, or a wrong entry.
  template <class Value>
  std::vector<Value> draw(std::initializer_list<Value> good, Value bad) {
    std::vector<Value> values(random.one_in(150) ? batch + 1 : random.one_in(2) ? batch : 1);
    std::ranges::generate(values, [&] { return random.one_in(25) ? bad : random.pick(good); });
    return values;
  }
  Letters letters(std::initializer_list<char> good) { return {draw(good, 'G')}; }
  std::vector<T*> pointers() {
    return std::vector<T*>(random.one_in(60) && batch > 2 ? batch - 1 : batch);
  }

  shoal::testkit::Random random{11};
  std::size_t batch = 0;
};

using Elements = testing::Types<float, std::complex<double>>;
TYPED_TEST_SUITE(Validators, Elements, );

TYPED_TEST(Validators, GiveBlasppsCodesOnSeededBadBatches) {
  std::map<std::string, std::set<std::int64_t>> seen;
  for (int round = 0; round < 4000; ++round) {
    const std::size_t items = this->batch = this->random.between(1, 6);
    const std::size_t codes = this->random.one_in(2) ? 1 : items;
    const char layout = this->random.pick({'C', 'R'});
    const auto size = [&] { return this->template draw<std::int64_t>({0, 1, 2, 3, 4}, -1); };
    const auto leading = [&] { return this->template draw<std::int64_t>({1, 3, 4, 4, 5, 5}, -1); };
    const Letters side = this->letters({'L', 'R'});
    const Letters uplo = this->letters({'L', 'U'});
    const Letters diag = this->letters({'N', 'U'});
    const Letters op = this->letters({'N', 'T', 'C'});
    const Letters op_b = this->letters({'N', 'T', 'C'});
    const Letters sy = std::is_floating_point_v<TypeParam> ? this->letters({'N', 'T'}) : op;
    const Letters he = std::is_floating_point_v<TypeParam> ? this->letters({'N', 'C'}) : op;
    const Codes m = size(), n = size(), k = size(), lda = leading(), ldb = leading(),
                ldc = leading();
    const auto alpha = this->template draw<TypeParam>({1}, 0);
    const auto real = this->template draw<ours::real_type<TypeParam>>({1}, 0);
    const auto a = this->pointers(), b = this->pointers(), c = this->pointers();

#define COMPARE(routine, ...)                                                          \
  {                                                                                    \
    const auto [found, wanted] = VERDICTS(routine, layout, items, codes, __VA_ARGS__); \
    ASSERT_EQ(found, wanted) << #routine << " in round " << round;                     \
    seen[#routine].insert(found.info.begin(), found.info.end());                       \
  }
    COMPARE(gemm, op, op_b, m, n, k, alpha, a, lda, b, ldb, alpha, c, ldc)
    COMPARE(symm, side, uplo, m, n, alpha, a, lda, b, ldb, alpha, c, ldc)
    COMPARE(hemm, side, uplo, m, n, alpha, a, lda, b, ldb, alpha, c, ldc)
    COMPARE(syrk, uplo, sy, n, k, alpha, a, lda, alpha, c, ldc)
    COMPARE(herk, uplo, he, n, k, real, a, lda, real, c, ldc)
    COMPARE(syr2k, uplo, sy, n, k, alpha, a, lda, b, ldb, alpha, c, ldc)
    COMPARE(her2k, uplo, he, n, k, alpha, a, lda, b, ldb, real, c, ldc)
    COMPARE(trmm, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb)
    COMPARE(trsm, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb)
#undef COMPARE
  }
  // Every code came up, as well as success and the 7 that a wrong length leaves in place.
  for (const auto& [routine, found] : seen) {
    EXPECT_EQ(found.size(), 2 + (routine.ends_with("rk")                  ? 6
                                 : routine == "gemm" || routine[0] == 't' ? 8
                                                                          : 7))
        << routine;
  }
}

// The migration page lists these.
TEST(ValidatorsDiffer, OnlyWhereTheDocsSay) {
  const std::vector<double> one{1};
  const std::vector<double*> two(2);
  const std::vector<double*> shared(1);
  const Letters lower{{'L'}};
  const auto ours_and_theirs = [](std::int64_t first, std::int64_t second, bool they_throw) {
    return std::pair{Verdict{first != 0, {first}}, Verdict{they_throw, {second}}};
  };
  EXPECT_EQ(
      VERDICTS(syrk, 'C', 2, 1, lower, Letters{{'N'}}, {0}, {0}, one, two, {0}, one, two, {1}),
      ours_and_theirs(-8, 0, false));
  EXPECT_EQ(
      VERDICTS(syrk, 'C', 2, 1, lower, Letters{{'C'}}, {1}, {1}, one, two, {1}, one, two, {1}),
      ours_and_theirs(0, -3, true));
  EXPECT_EQ(
      VERDICTS(herk, 'C', 2, 1, lower, Letters{{'T'}}, {1}, {1}, one, two, {1}, one, two, {1}),
      ours_and_theirs(0, -3, true));
  EXPECT_EQ(VERDICTS(syrk, 'C', 2, 1, lower, Letters{{'N'}}, {1, 2}, {1}, one, shared, {2}, one,
                     two, {2}),
            ours_and_theirs(0, 7, true));
}

}  // namespace
