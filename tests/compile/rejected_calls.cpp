// Calls that must not compile. Beside each stands a twin that does, so that no assertion holds for
// the wrong reason.

#include <shoal/shoal.hpp>

#include <complex>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace {

using shoal::Batch;
using shoal::Diag;
using shoal::Indirect;
using shoal::Matrix;
using shoal::Queue;
using shoal::Side;
using shoal::Strided;
using shoal::Summed;
using shoal::Uplo;
using std::vector;
using Complex = std::complex<double>;

/// How many of the nine routines accept these types. herk's alpha is `Alpha` too.
template <class Alpha, class In, class Beta, class Out>
constexpr int routines_that_take() {
#define ACCEPTS(call)                                                                            \
  int(requires(Queue& q, Side side, Uplo uplo, Diag diag, Alpha alpha, In a, Beta beta, Out c) { \
    shoal::call;                                                                                 \
  })
  return ACCEPTS(gemm(q, alpha, a, a, beta, c)) +
         ACCEPTS(symm(q, side, uplo, alpha, a, a, beta, c)) +
         ACCEPTS(hemm(q, side, uplo, alpha, a, a, beta, c)) +
         ACCEPTS(syrk(q, uplo, alpha, a, beta, c)) + ACCEPTS(herk(q, uplo, alpha, a, beta, c)) +
         ACCEPTS(syr2k(q, uplo, alpha, a, a, beta, c)) +
         ACCEPTS(her2k(q, uplo, alpha, a, a, beta, c)) +
         ACCEPTS(trmm(q, side, uplo, diag, alpha, a, c)) +
         ACCEPTS(trsm(q, side, uplo, diag, alpha, a, c));
#undef ACCEPTS
}

template <class In, class Out>
constexpr int operands = routines_that_take<double, In, int, Out>();

template <class T, class Alpha, class Beta>
constexpr int scalars = routines_that_take<Alpha, Matrix<T>, Beta, Matrix<T>>();

template <class T>
using Range = vector<Matrix<T>>;

template <template <class> class Form>
constexpr bool takes_only_the_outputs_type_and_never_writes_const() {
  static_assert(operands<Form<const double>, Form<double>> == 9);
  static_assert(operands<Form<const double>, Form<const double>> == 0);
  static_assert(operands<Form<float>, Form<double>> == 0);
  static_assert(operands<Form<double>, Form<Complex>> == 0);
  static_assert(operands<Form<std::complex<float>>, Form<Complex>> == 0);
  return true;
}

static_assert(takes_only_the_outputs_type_and_never_writes_const<Matrix>());
static_assert(takes_only_the_outputs_type_and_never_writes_const<Strided>());
static_assert(takes_only_the_outputs_type_and_never_writes_const<Batch>());
static_assert(takes_only_the_outputs_type_and_never_writes_const<Range>());
static_assert(operands<Matrix<int>, Matrix<int>> == 0);
static_assert(operands<Matrix<long double>, Matrix<long double>> == 0);
static_assert(operands<double*, Matrix<double>> == 0);

// Only gemm sums, and only into its output.
static_assert(operands<Matrix<double>, Summed<Matrix<double>>> == 1);
static_assert(operands<Summed<Matrix<double>>, Matrix<double>> == 0);

// A real routine takes no complex scalar; trmm and trsm have no beta to object to.
static_assert(scalars<double, double, double> == 9);
static_assert(scalars<double, Complex, double> == 0);
static_assert(scalars<double, vector<Complex>, double> == 0);
static_assert(scalars<double, Indirect<Complex>, double> == 0);
static_assert(scalars<double, double, Complex> == 2);

// herk's alpha is real, and so is the beta of herk and her2k.
static_assert(scalars<Complex, double, Indirect<double>> == 9);
static_assert(scalars<Complex, Complex, double> == 8);
static_assert(scalars<Complex, vector<Complex>, double> == 8);
static_assert(scalars<Complex, Indirect<Complex>, double> == 8);
static_assert(scalars<Complex, double, Complex> == 7);

template <class Alpha, class Beta>
concept HerkTakes = requires(Queue& q, Alpha alpha, Beta beta, Matrix<Complex> m) {
  shoal::herk(q, Uplo::lower, alpha, m, beta, m);
};
template <class Alpha, class Beta>
concept Her2kTakes = requires(Queue& q, Alpha alpha, Beta beta, Matrix<Complex> m) {
  shoal::her2k(q, Uplo::lower, alpha, m, m, beta, m);
};
static_assert(HerkTakes<double, double> && !HerkTakes<Complex, double> &&
              !HerkTakes<double, Complex>);
static_assert(Her2kTakes<Complex, double> && !Her2kTakes<Complex, Complex>);

// The device cannot convert what it reads, and a bare pointer does not say who reads it.
static_assert(scalars<double, Indirect<double>, double> == 9);
static_assert(scalars<double, Indirect<float>, double> == 0);
static_assert(scalars<double, double*, double> == 0);

template <class First, class Second>
concept SymmTakesOptions = requires(Queue& q, First first, Second second, Matrix<float> m) {
  shoal::symm(q, first, second, 1, m, m, 0, m);
};
static_assert(SymmTakesOptions<Side, Uplo> && SymmTakesOptions<vector<Side>, Uplo>);
static_assert(!SymmTakesOptions<Uplo, Side> && !SymmTakesOptions<char, char> &&
              !SymmTakesOptions<vector<int>, Uplo>);

template <class Outputs, class Targets>
concept Summable = requires(Outputs outputs, Targets targets) { shoal::summed(outputs, targets); };
static_assert(Summable<Range<float>, vector<int>>);
static_assert(!Summable<Range<const float>, vector<int>> &&
              !Summable<Range<float>, vector<double>>);

template <class Pointer>
concept Gatherable =
    requires(Matrix<float> shape, vector<Pointer> pointers) { shoal::gathered(shape, pointers); };
static_assert(Gatherable<float*> && !Gatherable<double*> && !Gatherable<void*>);

// A temporary container would be gone before the device reads it.
template <class Values>
concept Indirectable = requires { shoal::indirect(std::declval<Values>()); };
static_assert(Indirectable<std::span<float>> && Indirectable<vector<float>&> &&
              !Indirectable<vector<float>>);

template <class Size>
concept IsSize = requires(float* p, Size n) { shoal::col_major(p, n, n); };
static_assert(IsSize<unsigned> && !IsSize<double>);

static_assert(std::is_convertible_v<Matrix<float>, Matrix<const float>> &&
              !std::is_constructible_v<Matrix<float>, Matrix<const float>>);

template <class From, class To>
concept Copyable = requires(Queue& q, From* from, To* to) { q.copy(from, to, 1); };
static_assert(Copyable<const float, float> && !Copyable<float, const float> &&
              !Copyable<float, double> && !Copyable<vector<int>, vector<int>>);

}  // namespace
