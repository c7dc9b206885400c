// What Netlib's programs do not try.

#include "blaspp/fixture.hpp"

#include <cmath>

namespace shoal::test {
namespace {

TEST_F(Blaspp, ANegativeIncrementStartsAtTheFarEndOrDoesNothing) {
  double* const x = put({1, 2, 3});
  double* const y = put({0, 0, 0});
  double sum = -1;
  double norm = 0;
  std::int64_t position = 0;
  blas::axpy(3, 1, x, -1, y, 1, queue);
  blas::scal(3, 5, y, -1, queue);
  blas::asum(3, y, -1, &sum, queue);
  blas::iamax(3, y, -1, &position, queue);
  blas::nrm2(3, y, -1, &norm, queue);
  EXPECT_EQ(sum, 0);
  EXPECT_EQ(position, -1);
  EXPECT_DOUBLE_EQ(norm, std::sqrt(14));
  EXPECT_EQ(get(y, 3), (Doubles{3, 2, 1}));
}

TEST_F(Blaspp, AZeroIncrementRepeatsAnInputAndKeepsACopysLastElement) {
  double* const x = put({1, 2, 3});
  double* const y = put({0, 0, 0});
  blas::copy(3, x + 1, 0, y, 1, queue);
  blas::copy(3, x, 1, y, 0, queue);
  blas::copy(3, x, -1, y + 2, 0, queue);
  EXPECT_TRUE(refused([&] { blas::axpy(3, 1, x, 1, y, 0, queue); }, {"axpy", "incy is 0"}));
  EXPECT_TRUE(refused([&] { blas::swap(-1, x, 1, y, 1, queue); }, {"swap", "n is -1"}));
  EXPECT_EQ(get(y, 3), (Doubles{3, 2, 1}));
}

TEST_F(Blaspp, ScalarsInDeviceMemoryNeverBlockTheHost) {
  double* const x = put({3, 4});
  double* const out = put({0, 0, 1, 1, 2, 1});
  double* const param = put({0, 0, 0, 0, 0});
  auto* const position = put(Codes{-5});
  const Hold hold{queue.base()};
  blas::iamax(2, x, 1, position, queue);
  blas::rotg(x, x + 1, out, out + 1, queue);
  blas::rotmg(out + 2, out + 3, out + 4, out + 5, param, queue);
  blas::rotm(1, out + 5, 1, x, 1, param, queue);
  hold.release();
  EXPECT_EQ(get(position, 1), Codes{1});
  EXPECT_EQ(get(out, 6), (Doubles{0.6, 0.8, 0.8, 0.8, 2.5, 3.5}));
  EXPECT_EQ(get(x, 1), Doubles{4.5});
}

TEST_F(Blaspp, ScalarsInPageableMemoryAreDoneWithOnReturn) {
  double* const x = put({1, HUGE_VAL, 3});
  Doubles param{-2, 0, 0, 0, 0};
  blas::rotm(1, x, 1, x + 1, 1, param.data(), queue);
  param = {-1, 1, 2, 3, 4};
  blas::rotm(1, x, 1, x + 2, 1, param.data(), queue);
  param.assign(5, NAN);
  EXPECT_EQ(get(x, 3), (Doubles{10, HUGE_VAL, 14}));
}

TEST_F(Blaspp, AComplexRotationClearsItsSecondElementAtAnyScale) {
  for (const double scale : {1e-300, 1.0, 1e300}) {
    for (const Complex first : {Complex{0}, Complex{3, -4}}) {
      Complex a = first * scale;
      Complex b = Complex{0, 12} * scale;
      Complex* const pair = put(Complexes{a, b});
      double c = 0;
      Complex s;
      blas::rotg(&a, &b, &c, &s, queue);
      blas::rot(1, pair, 1, pair + 1, 1, c, s, queue);
      EXPECT_NEAR(std::abs(a) / scale, std::hypot(std::abs(first), 12), 1e-14);
      EXPECT_LT(std::abs(get(pair, 2)[0] - a) / scale, 1e-14);
      EXPECT_LT(std::abs(get(pair, 2)[1]) / scale, 1e-14);
    }
  }
}

TEST_F(Blaspp, AnEmptyGemvLeavesYUnscaledButAnEmptyGemmScales) {
  double* const y = put({3});
  blas::gemv(by_columns, plain, 1, 0, 1, nullptr, 1, nullptr, 1, 2, y, 1, queue);
  EXPECT_EQ(get(y, 1), Doubles{3});
  blas::gemm(by_columns, plain, plain, 1, 1, 0, 1, nullptr, 1, nullptr, 1, 2, y, 1, queue);
  EXPECT_EQ(get(y, 1), Doubles{6});
  EXPECT_TRUE(
      refused([&] { blas::gemm(by_columns, plain, plain, 0, 0, 0, 1, y, 0, y, 1, 2, y, 1, queue); },
              {"gemm: lda is 0"}));
  EXPECT_TRUE(refused([&] { blas::ger(by_rows, 1, 1, 1, y, 1, nullptr, 1, y, 1, queue); },
                      {"ger: y is null"}));
}

TEST_F(Blaspp, TheComplexSymmetricRoutinesDoNotConjugate) {
  constexpr Complex i{0, 1};
  const Complex* const x = put(Complexes{i, 2});
  Complex* const a = put(Complexes{0, 0, 7, 0});
  Complex* const y = put(Complexes{0, 0});
  blas::syr(by_columns, blas::Uplo::Lower, 2, 1, x, 1, a, 2, queue);
  blas::syr2(by_rows, blas::Uplo::Upper, 2, 1, x, 1, x, 1, a, 2, queue);
  blas::symv(by_columns, blas::Uplo::Lower, 2, 1, a, 2, x, 1, 0, y, 1, queue);
  EXPECT_EQ(get(a, 4), (Complexes{-3, 6.0 * i, 7, 12}));
  EXPECT_EQ(get(y, 2), (Complexes{9.0 * i, 18}));
}

TEST(BlasppOptions, HaveNames) {
  blas::Op op = plain;
  blas::from_string("ConjTrans", &op);
  EXPECT_EQ(blas::to_string(op), "conj");
  blas::from_string("t", &op);
  EXPECT_EQ(blas::to_char(op), 'T');
  EXPECT_STREQ(blas::to_c_string(blas::Side::Left), "left");
  EXPECT_STREQ(blas::to_c_string(blas::Side{'U'}), "?");
  EXPECT_TRUE(refused([&] { blas::from_string("lower", &op); }, {"lower"}));
}

template <class T>
class BlasppComplex : public Blaspp {};
using ComplexTypes = testing::Types<std::complex<float>, Complex>;
TYPED_TEST_SUITE(BlasppComplex, ComplexTypes, );

TYPED_TEST(BlasppComplex, AnIllegalTransIsRefusedInBothLayouts) {
  TypeParam* const a = this->put(std::vector<TypeParam>{1});
  TypeParam* const c = this->put(std::vector<TypeParam>{5});
  blas::Queue& on = this->queue;
  constexpr auto uplo = blas::Uplo::Upper;
  constexpr auto turned = blas::Op::Trans;
  constexpr auto adjoint = blas::Op::ConjTrans;
  Codes none;
  for (const blas::Layout layout : {by_columns, by_rows}) {
    for (const Action& call : std::initializer_list<Action>{
             [&] { blas::herk(layout, uplo, turned, 1, 1, 1, a, 1, 0, c, 1, on); },
             [&] { blas::her2k(layout, uplo, turned, 1, 1, 1, a, 1, a, 1, 0, c, 1, on); },
             [&] { blas::syrk(layout, uplo, adjoint, 1, 1, 1, a, 1, 0, c, 1, on); },
             [&] { blas::syr2k(layout, uplo, adjoint, 1, 1, 1, a, 1, a, 1, 0, c, 1, on); },
             [&] {
               blas::batch::herk<TypeParam>(layout, {uplo}, {turned}, {1}, {1}, {1}, {a}, {1}, {0},
                                            {c}, {1}, 1, none, on);
             },
             [&] {
               blas::batch::her2k<TypeParam>(layout, {uplo}, {turned}, {1}, {1}, {1}, {a}, {1}, {a},
                                             {1}, {0}, {c}, {1}, 1, none, on);
             },
             [&] {
               blas::batch::syrk<TypeParam>(layout, {uplo}, {adjoint}, {1}, {1}, {1}, {a}, {1}, {0},
                                            {c}, {1}, 1, none, on);
             },
             [&] {
               blas::batch::syr2k<TypeParam>(layout, {uplo}, {adjoint}, {1}, {1}, {1}, {a}, {1},
                                             {a}, {1}, {0}, {c}, {1}, 1, none, on);
             }}) {
      EXPECT_TRUE(refused(call, {"trans is"}));
    }
  }
  EXPECT_EQ(this->get(c, 1), std::vector<TypeParam>{5});
}

}  // namespace
}  // namespace shoal::test
