// <blas.hh> as a program for BLAS++ uses it. This file is compiled as C++17.

namespace blas {
class Queue;
}

#include <blas.hh>

#include <gtest/gtest.h>

#ifdef WITH_LAPACKPP
#include <lapack.hh>
#include <lapack/device.hh>
#include <lapack/flops.hh>
#endif

namespace {
struct Pair {
  float x, y;
};
}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
namespace blas {
template <>
struct real_type_traits<Pair> {
  using real_t = float;
};
template <>
struct is_complex<Pair> : std::true_type {};

inline void scal(int64_t /*n*/, float alpha, Pair* x, int64_t /*incx*/) { x->y *= alpha; }
}  // namespace blas
// NOLINTEND(readability-identifier-naming)

namespace {

using blas::Diag;
using blas::Op;
using blas::Side;
using blas::Uplo;
using Complex = std::complex<double>;
using Doubles = std::vector<double>;
constexpr auto columns = blas::Layout::ColMajor;

static_assert(std::is_same_v<blas::real_type<Pair>, float>);
static_assert(std::is_same_v<blas::real_type<Pair, int, Complex>, double>);
static_assert(std::is_same_v<blas::complex_type<Pair>, std::complex<float>>);
static_assert(std::is_same_v<blas::scalar_type<int, std::complex<float>, const double&>, Complex>);
static_assert(std::is_same_v<blas::scalar_type<short, short>, short>);
static_assert(blas::is_complex_v<Pair> && blas::is_complex<Complex>::value &&
              !blas::is_complex_v<double>);
static_assert(std::is_convertible_v<blas::Queue::handle_t, cublasContext*>);

TEST(WholeProgram, AProgramsOwnOverloadStandsBesideShoals) {
  Pair pair = blas::make_scalar<Pair>(1, 2);
  float number = 2;
  blas::scal(1, 3, &pair, 1);
  blas::scal(1, 4, &number, 1);
  EXPECT_EQ(pair.y, 6);
  EXPECT_EQ(number, 8);
}

TEST(WholeProgram, ScalarsKeepTheirKind) {
  using blas::conj;
  static_assert(std::is_same_v<decltype(conj(1.0)), double>);
  EXPECT_EQ(conj(Complex(1, 2)), Complex(1, -2));
  EXPECT_EQ(blas::conj(Complex(1, 2)), Complex(1, -2));
  EXPECT_EQ(blas::real(Complex(1, 2)) + blas::imag(3.0), 1);
  EXPECT_EQ(blas::make_scalar<double>(1, 2), 1);
  EXPECT_EQ(blas::max(1, 2.5, int64_t{2}), 2.5);
  EXPECT_EQ(blas::min(3, int64_t{-1}, 0), -1);
  EXPECT_EQ(blas::abs1(Complex(-1, 2)), 3);
  EXPECT_EQ(blas::sgn(-0.5), -1);
  EXPECT_EQ(blas::safe_max<float>(), 0x1p126F);
  EXPECT_EQ(blas::root_min<double>(), 0x1p-485);
  EXPECT_DOUBLE_EQ(blas::Gflop<Complex>::gemm(10, 20, 30), 48e-6);
  EXPECT_DOUBLE_EQ(blas::Gbyte<float>::trsm(Side::Right, 2, 3), 72e-9);
}

TEST(WholeProgram, ErrorsOptionsAndVersions) {
  const int n = -1;
  blas_error_if(n > 0);
  EXPECT_THROW(blas_error_if(n < 0), blas::Error);
  EXPECT_THROW(blas_dev_call(n), blas::Error);
  EXPECT_THROW(throw blas::Error(), std::exception);
  try {
    blas_error_if_msg(n % 2 != 0, "n is %d%s", n, std::string(300, '!').c_str());
    ADD_FAILURE();
  } catch (const blas::Error& error) {
    EXPECT_EQ(error.what(), "TestBody: n is -1" + std::string(300, '!'));
  }
  Uplo uplo = Uplo::Lower;
  from_string("upper", &uplo);
  EXPECT_EQ(to_char(uplo), 'U');
  EXPECT_NE(std::string(blas::Op_help).find("ConjTrans"), std::string::npos);
  EXPECT_EQ(blas::blaspp_version(), BLASPP_VERSION);
  EXPECT_EQ(blas::blaspp_id(), std::string("shoal-") + shoal::version());
}

// Whatever SHOAL_DEVICE says, these take the program's own memory, and need no sync.
TEST(WholeProgram, LevelOneOnTheHost) {
  Doubles x{3, -4};
  Doubles y(2);
  const std::vector<Complex> z{{0, 1}};
  EXPECT_EQ(blas::asum(2, x.data(), 1), 7);
  EXPECT_EQ(blas::nrm2(2, x.data(), 1), 5);
  EXPECT_EQ(blas::iamax(2, x.data(), 1), 1);
  EXPECT_EQ(blas::dot(1, z.data(), 1, z.data(), 1), 1.0);
  EXPECT_EQ(blas::dotu(1, z.data(), 1, z.data(), 1), -1.0);
  blas::copy(2, x.data(), 1, y.data(), -1);
  blas::axpy(2, 2, x.data(), 1, y.data(), 1);
  blas::swap(2, x.data(), 1, y.data(), 1);
  EXPECT_EQ(x, (Doubles{2, -5}));

  double c = 0;
  double s = 0;
  Doubles given = y;
  blas::rotg(given.data(), &given[1], &c, &s);
  blas::rot(1, y.data(), 1, &y[1], 1, c, s);
  EXPECT_DOUBLE_EQ(y[0], -5);
  EXPECT_NEAR(y[1], 0, 1e-15);

  Doubles weights{1, 1, x[0]};
  Doubles param(5);
  blas::rotmg(weights.data(), &weights[1], &weights[2], x[1], param.data());
  blas::rotm(1, x.data(), 1, &x[1], 1, param.data());
  EXPECT_DOUBLE_EQ(x[0], weights[2]);
  EXPECT_NEAR(x[1], 0, 1e-15);
  EXPECT_THROW(blas::nrm2(-1, x.data(), 1), blas::Error);
}

TEST(WholeProgram, MatricesAndBatchesOnTheHost) {
  Doubles a{1, 2, 3, 4};
  Doubles c(4);
  blas::gemm(columns, Op::NoTrans, Op::Trans, 2, 2, 2, 1, a.data(), 2, a.data(), 2, 0, c.data(), 2);
  EXPECT_EQ(c, (Doubles{10, 14, 14, 20}));
  blas::gemv(columns, Op::NoTrans, 2, 2, 1, a.data(), 2, a.data(), 1, 0, c.data(), 1);
  blas::trsv(columns, Uplo::Lower, Op::NoTrans, Diag::NonUnit, 2, a.data(), 2, c.data(), 1);
  EXPECT_EQ(c, (Doubles{7, -1, 14, 20}));

  const std::vector<double*> inputs{a.data(), &a[3]};
  const std::vector<double*> outputs{c.data(), &c[3]};
  std::vector<int64_t> info(2);
  blas::batch::trsm(columns, {Side::Left}, {Uplo::Lower}, {Op::NoTrans}, {Diag::NonUnit}, {2, 1},
                    {1}, {2.0}, inputs, {2}, outputs, {2}, 2, info);
  EXPECT_EQ(c, (Doubles{14, -7.5, 14, 10}));
  EXPECT_THROW(blas::batch::syrk(columns, {Uplo::Lower}, {Op::NoTrans}, {1, -1}, {1}, {1.0}, inputs,
                                 {1}, {0.0}, outputs, {1}, 2, info),
               blas::Error);
  EXPECT_EQ(blas::batch::extract(info, 1), -4);
}

TEST(WholeProgram, AQueueOnTheDevice) {
  ASSERT_GT(blas::get_device_count(), 0);
  blas::internal_set_device(0);
  EXPECT_THROW(blas::internal_set_device(blas::get_device_count()), blas::Error);
  blas::Queue queue(0);
  double* const x = blas::device_malloc<double>(2, queue);
  blas::device_memcpy(x, Doubles{3, 4}.data(), 2, queue);
  double norm = 0;
  blas::nrm2(2, x, 1, &norm, queue);
  blas::device_free(x, queue);
  EXPECT_EQ(norm, 5);
  CUstream_st* const none = nullptr;
  EXPECT_TRUE(queue.stream() != nullptr && none != queue.stream() && !!queue.stream());
  EXPECT_TRUE(blas::Queue::stream_t{} == none);
  EXPECT_THROW(static_cast<void>(queue.handle()), shoal::Unsupported);
}

#ifdef WITH_LAPACKPP
TEST(WholeProgram, TheHeadersOfLapackppBuildOnIt) {
  lapack::Queue queue(0);
  EXPECT_EQ(blas::device_malloc<float>(0, queue), nullptr);
  EXPECT_GT(lapack::Gflop<double>::gels(4, 3, 2), blas::Gflop<double>::trsm(Side::Left, 3, 2));
}
#endif

}  // namespace
