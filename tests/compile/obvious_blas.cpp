// The obvious BLAS calls compile without a warning. Nothing here is run.

#include <shoal/blaspp.hpp>
#include <shoal/shoal.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

using shoal::Diag;
using shoal::Matrix;
using shoal::Queue;
using shoal::Side;
using shoal::Uplo;

void whole_program(std::vector<double>& host_a, std::vector<double>& host_b, std::size_t count,
                   std::size_t n) {
  shoal::Queue queue{shoal::Device::best()};
  shoal::Buffer<double> a{queue, count * n * n}, b{queue, count * n * n};
  queue.copy(host_a.data(), a.data(), a.size());
  queue.copy(host_b.data(), b.data(), b.size());

  auto A = shoal::strided(shoal::col_major(a.data(), n, n), n * n, count);
  auto B = shoal::strided(shoal::col_major(b.data(), n, n), n * n, count);
  shoal::trsm(queue, shoal::Side::left, shoal::Uplo::lower, shoal::Diag::non_unit, 1.0, A, B);

  queue.copy(b.data(), host_b.data(), b.size());
  queue.sync();
}

template <class Integer>
void any_integer_is_a_size(Queue& queue, float* p, Integer n) {
  const Matrix<float> braced{p, n, n, 1, n};
  const Matrix<const float> conjugated = {p, n, n, n, 1, true};
  gemm(queue, 1, conjugated.block(n, n, n, n), shoal::column(p, n, n), 0, braced);
  gemm(queue, 1, shoal::row_major(p, n, n), shoal::col_major(p, n, n, n), 0,
       strided(strided(braced, n, n), n, n));
  gemm(queue, 1, braced, braced, 0, summed(braced, {n, n}));
  gemm(queue, 1, braced, braced, 0, summed(braced, std::vector<Integer>{n}));
}

template void any_integer_is_a_size(Queue&, float*, signed char);
template void any_integer_is_a_size(Queue&, float*, unsigned short);
template void any_integer_is_a_size(Queue&, float*, int);
template void any_integer_is_a_size(Queue&, float*, unsigned);
template void any_integer_is_a_size(Queue&, float*, long);
template void any_integer_is_a_size(Queue&, float*, unsigned long);
template void any_integer_is_a_size(Queue&, float*, long long);
template void any_integer_is_a_size(Queue&, float*, unsigned long long);

template <class T>
struct EveryType {
  using Real = decltype(std::real(T{}));

  template <class Alpha, class Beta, class Input, class Output>
  static void every_routine(Queue& queue, const Alpha& alpha, const Beta& beta, const Input& a,
                            const Output& c) {
    gemm(queue, alpha, a, a, beta, c);
    symm(queue, Side::left, Uplo::lower, alpha, a, a, beta, c);
    hemm(queue, Side::right, Uplo::upper, alpha, a, a, beta, c);
    syrk(queue, Uplo::lower, alpha, a, beta, c);
    herk(queue, Uplo::lower, beta, a, beta, c);
    syr2k(queue, Uplo::upper, alpha, a, a, beta, c);
    her2k(queue, Uplo::upper, alpha, a, a, beta, c);
    trmm(queue, Side::left, Uplo::lower, Diag::unit, alpha, a, c);
    trsm(queue, Side::right, Uplo::upper, Diag::non_unit, alpha, a, c);
  }

  static void scalars(Queue& queue, Matrix<T> m, shoal::Buffer<T>& buffer, const Real* real) {
    gemm(queue, 1.0, m, m, 0, m);
    gemm(queue, 0.1, m, m, -1, m);
    every_routine(queue, 1.0, 0, m, m);
    every_routine(queue, 2.5F, std::size_t{1}, m, m);
    every_routine(queue, T{2}, Real{1}, m, m);
    every_routine(queue, std::vector<T>(2), std::array{1.0, 0.0}, m, m);
    every_routine(queue, std::deque<int>(2), std::span{real, 2}, m, m);
    every_routine(queue, shoal::indirect(buffer.data()), shoal::indirect(real), m, m);
    every_routine(queue, shoal::indirect(buffer.span()), shoal::indirect(std::span{real, 2}), m, m);
  }

  static void options(Queue& queue, Matrix<T> m, std::vector<Side>& sides,
                      std::span<const Uplo> uplos) {
    trsm(queue, sides, uplos, std::array<Diag, 2>{Diag::unit, Diag::non_unit}, 1, m, m);
    symm(queue, sides, Uplo::lower, 1, m, m, 0, m);
  }

  static void forms(Queue& queue, Matrix<T> m, std::vector<T*>& pointers,
                    std::vector<Matrix<T>>& items) {
    const Matrix<const T> read_only = m;
    const std::vector<Matrix<const T>> read_only_items(items.begin(), items.end());
    const std::vector<const T*> read_only_pointers(pointers.begin(), pointers.end());
    const Matrix<T> array[2] = {m, m};
    every_routine(queue, 1, 0, read_only, strided(m, 4, 2));
    every_routine(queue, 1, 0, strided(read_only, 0, 2), gathered(m, pointers));
    every_routine(queue, 1, 0, gathered(read_only, pointers), items);
    every_routine(queue, 1, 0, gathered(m, read_only_pointers), std::span{items});
    every_routine(queue, 1, 0, items, std::span<const Matrix<T>>{items});
    every_routine(queue, 1, 0, read_only_items, array);
    every_routine(queue, 1, 0, adjoint(items), transposed(std::vector{m, m}));
    gemm(queue, 1, {m, transposed(m)}, gathered(m, {m.data, m.data}), 0, std::array{m, m});
    gemm(queue, 1, transposed(strided(m, 4, 2)), adjoint(gathered(m, pointers)), 0, adjoint(m));
    gemm(queue, 1, items, items, 0, summed(items, std::vector{0, 0}));
    gemm(queue, 1, items, items, 0, transposed(summed(strided(m, 4, 2), {0, 1})));
  }
};

template struct EveryType<float>;
template struct EveryType<double>;
template struct EveryType<std::complex<float>>;
template struct EveryType<std::complex<double>>;

void a_complex_scalar_of_either_width(Queue& queue, Matrix<std::complex<float>> narrow,
                                      Matrix<std::complex<double>> wide) {
  gemm(queue, std::complex<double>{0, 1}, narrow, narrow, 0, narrow);
  gemm(queue, std::complex<float>{0, 1}, wide, wide, 0, wide);
}

void level_1(Queue& queue, shoal::Buffer<float>& x, const shoal::Buffer<float>& y,
             std::vector<shoal::Index>& positions, shoal::half* narrow) {
  const auto xs = strided(shoal::column(x.data(), 4U), 4, 2);
  const auto ys = shoal::column(y.data(), y.size());
  axpy(queue, 1.0, ys, xs);
  scal(queue, shoal::indirect(y.data()), xs);
  fill(queue, 0.1, xs);
  fill(queue, Uplo::upper, Diag::unit, {}, xs);
  fill(queue, 1, shoal::column(narrow, 4));
  fill(queue, -1, shoal::column(positions.data(), positions.size()));
  copy(queue, shoal::column(positions.data(), 2, 2), shoal::column(positions.data() + 4, 2));
  rot(queue, xs, xs, 0.6, 0.8);
  swap(queue, xs, xs);
  dot(queue, ys, xs, x.span());
  iamax(queue, ys, positions);
  divide(queue, x.span(), y.span(), x.span());
  convert(queue, ys, strided(shoal::column(narrow, 4), 4, 2));
  copy(queue, shoal::column(narrow, 4), shoal::column(narrow + 4, 4));
  gemv(queue, 1, xs, ys, 0.0, xs);
  *narrow = shoal::half{*narrow + 1};
}

void factorisations(Queue& queue, shoal::Buffer<float>& x, shoal::Buffer<int>& pivots,
                    const shoal::Buffer<int>& known, std::vector<int>& info) {
  const auto a = shoal::col_major(x.data(), 4U, 4);
  const auto bs = strided(shoal::column(x.data(), 4), 4, 2U);
  potrf(queue, shoal::Uplo::lower, a, info);
  potrs(queue, std::array{shoal::Uplo::lower, shoal::Uplo::upper}, a, bs);
  potri(queue, shoal::Uplo::upper, a, transposed(a));
  getrf(queue, std::vector{a, a}, pivots.span(), info);
  getrs(queue, shoal::Op::adjoint, a, pivots.span(), bs);
  getri(queue, a, known.span(), a);
  laswp(queue, shoal::Op::none, known.span(), bs);
  laswp(queue, shoal::Op::none, 3, known.span(), bs);
  laswp(queue, shoal::Op::none, info.size(), known.span(), bs);
  laswp(queue, shoal::Op::none, info, known.span(), bs);
}

void views_and_blocks(shoal::Queue& queue, std::vector<float>& x, shoal::Buffer<float>& y,
                      std::size_t n) {
  shoal::axpy(queue, shoal::indirect(y), shoal::strided(shoal::view(x), n, 2).block(1, 0, n, 1),
              shoal::gathered(shoal::view(y), {x.data(), y.data()}).block(0, 0, n, 1));
  shoal::nrm2(queue, shoal::view(std::span<const float>(x)), y);
}

namespace blas = shoal::blaspp;

void moved_from_blaspp(const std::complex<float>* a, std::complex<float>* c, int n,
                       CUstream_st* stream) {
  blas::Queue queue(0, stream);
  stream = queue.stream();
  if (queue.stream() == nullptr) {
    throw blas::Error("no stream", __func__);
  }
  blas::gemm(blas::Layout::RowMajor, blas::Op::NoTrans, blas::Op::ConjTrans, n, n, n, 1, a, n, a, n,
             {0, 1}, c, n, queue);
  blas::herk(blas::Layout::ColMajor, blas::Uplo::Lower, blas::Op::NoTrans, n, n, 1, a, n, 0, c, n,
             queue);
  blas::device_copy_matrix(n, n, a, n, c, n, queue);
}
