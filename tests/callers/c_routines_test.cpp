// Every routine of the C API, on every batch form, must leave the very bytes that its namesake in
// C++ does.

#include "callers/c_queue.hpp"
#include "testkit/random.hpp"

#include <cstring>

namespace shoal::test {
namespace {

constexpr Index item_count = 3;
constexpr Index slot = 20;  // room for an item
enum class Shape { strided, gathered, mixed };

template <class T>
constexpr shoal_type c_type = static_cast<int>(detail::element_type<T>) + SHOAL_FLOAT;

/// One operand as both languages take it. Mixed items have the orders 3, 2 and 1.
template <class T>
struct Both {
  Both(T* memory, Shape shape, bool is_column) {
    for (Index i = 0; i < item_count; ++i) {
      const Index n = shape == Shape::mixed ? 3 - i : 3;
      T* const data = memory + slot * (shape == Shape::gathered ? item_count - 1 - i : i);
      const bool turned = shape == Shape::mixed && i == 1;
      const Index cols = is_column ? 1 : n;
      list.push_back(turned ? row_major(data, n, cols, 4) : col_major(data, n, cols, 4));
      matrices.push_back((turned ? shoal_row_major : shoal_col_major)(data, n, cols, 4));
      pointers.push_back(data);
    }
    c = shape == Shape::strided ? shoal_strided(c_type<T>, matrices[0], slot, item_count)
        : shape == Shape::gathered
            ? shoal_gathered(c_type<T>, matrices[0], pointers.data(), item_count)
            : shoal_mixed(c_type<T>, matrices.data(), item_count);
  }

  std::vector<Matrix<T>> list;
  std::vector<shoal_matrix> matrices;
  std::vector<T*> pointers;
  shoal_batch c{};

  /// The same items in C++, in the same form.
  template <Shape Form>
  [[nodiscard]] auto cpp() const {
    if constexpr (Form == Shape::strided) {
      return strided(list[0], slot, item_count);
    } else if constexpr (Form == Shape::gathered) {
      return gathered(list[0], pointers);
    } else {
      return list;
    }
  }
};

class CRoutines : public CQueue {
 protected:
  template <class T, Shape Form>
  void compare_all();

  Queue queue;
};

template <class T, Shape Form>
void CRoutines::compare_all() {
  using R = detail::Real<T>;
  using Other = std::conditional_t<detail::is_complex<T>, std::complex<double>, float>;
  constexpr Index room = item_count * slot;
  struct Memory {
    std::array<T, room> a, b, c, x, y, results;
    std::array<R, room> w;
    std::array<Other, room> other;
    std::array<Index, item_count> positions;
    std::array<std::int32_t, 9> pivots;
    std::array<std::int32_t, item_count> info;
  };
  std::vector<Memory> start(1);
  testkit::Random random{7};
  for (auto* numbers : {&start[0].a, &start[0].b, &start[0].c, &start[0].x, &start[0].y}) {
    for (Index i = 0; i < room; ++i) {
      const double diagonal = i % slot % 5 == 0 && numbers == &start[0].a ? 4 : 0;
      const std::complex<double> value{random.number() + diagonal, random.number()};
      if constexpr (detail::is_complex<T>) {
        (*numbers)[i] = T(value);
      } else {
        (*numbers)[i] = value.real();
      }
    }
  }
  start[0].pivots = {1, 2, 2, 1, 1, 0, 2, 1, 2};
  start[0].info.fill(-7);
  Buffer<Memory> buffer = uploaded(queue, start);
  Memory& m = *buffer.data();  // only for the addresses of its members

  const auto compare = [&](const char* call, const std::function<shoal_status()>& in_c,
                           const Action& in_cpp) {
    SCOPED_TRACE(call);
    queue.copy(start.data(), buffer.data(), 1);
    in_cpp();
    const std::vector<Memory> wanted = download(queue, buffer);
    queue.copy(start.data(), buffer.data(), 1);
    queue.sync();
    EXPECT_TRUE(succeeds(in_c()));
    EXPECT_TRUE(succeeds(shoal_queue_sync(q)));
    // NOLINTBEGIN(*-suspicious-memory-comparison): the bits are the point
    EXPECT_EQ(std::memcmp(download(queue, buffer).data(), wanted.data(), sizeof(Memory)), 0);
    EXPECT_NE(std::memcmp(start.data(), wanted.data(), sizeof(Memory)), 0);
    // NOLINTEND(*-suspicious-memory-comparison)
  };

  const Both<T> a(m.a.data(), Form, false), b(m.b.data(), Form, false), c(m.c.data(), Form, false);
  const Both<T> x(m.x.data(), Form, true), y(m.y.data(), Form, true);
  const Both<R> w(m.w.data(), Form, true);
  const Both<Other> other(m.other.data(), Form, false);
  const auto A = a.template cpp<Form>(), B = b.template cpp<Form>(), C = c.template cpp<Form>();
  const auto X = x.template cpp<Form>(), Y = y.template cpp<Form>();
  const auto W = w.template cpp<Form>();
  const auto O = other.template cpp<Form>();
  const std::span results(m.results.data(), item_count);
  const std::span reals(m.w.data(), item_count);
  const std::span<T> scalars(m.y.data(), item_count);
  const std::span pivots(m.pivots.data(), Form == Shape::mixed ? 6 : 9);
  const std::array<R, item_count> each{2, 0, -1};
  const std::array<Index, item_count> targets{0, Form == Shape::mixed ? 1 : 0, 2};
  const T alpha = start[0].b[0];
  const shoal_scalar c_alpha = shoal_complex(std::real(alpha), std::imag(alpha));
  const shoal_scalar half_one = shoal_real(0.5);

#define LIST(span) std::data(span), std::ssize(span)
#define ARGUMENTS(...) __VA_ARGS__
#define SAME(name, in_c, in_cpp)                                    \
  compare(                                                          \
      #name #in_c, [&] { return shoal_##name(q, ARGUMENTS in_c); }, \
      [&] { shoal::name(queue, ARGUMENTS in_cpp); })
  SAME(gemm, (c_alpha, shoal_adjoint(a.c), shoal_transposed(b.c), half_one, c.c),
       (alpha, adjoint(A), transposed(B), 0.5, C));
  SAME(gemm,
       (shoal_each(c_type<R>, LIST(each)), a.c, b.c, shoal_indirect(c_type<T>, m.x.data()),
        shoal_transposed(shoal_summed(c.c, LIST(targets)))),
       (each, A, B, indirect(m.x.data()), transposed(summed(C, targets))));
  SAME(gemv, (c_alpha, a.c, x.c, half_one, y.c), (alpha, A, X, 0.5, Y));
  SAME(symm, (SHOAL_RIGHT, SHOAL_UPPER, c_alpha, a.c, b.c, half_one, c.c),
       (Side::right, Uplo::upper, alpha, A, B, 0.5, C));
  SAME(hemm, (SHOAL_LEFT, SHOAL_LOWER, c_alpha, a.c, b.c, half_one, c.c),
       (Side::left, Uplo::lower, alpha, A, B, 0.5, C));
  SAME(syrk, (SHOAL_UPPER, c_alpha, a.c, half_one, c.c), (Uplo::upper, alpha, A, 0.5, C));
  SAME(herk, (SHOAL_LOWER, shoal_real(0.1), a.c, half_one, c.c), (Uplo::lower, 0.1, A, 0.5, C));
  SAME(syr2k, (SHOAL_LOWER, c_alpha, a.c, b.c, half_one, c.c), (Uplo::lower, alpha, A, B, 0.5, C));
  SAME(her2k, (SHOAL_UPPER, c_alpha, a.c, b.c, half_one, c.c), (Uplo::upper, alpha, A, B, 0.5, C));
  SAME(trmm, (SHOAL_LEFT, SHOAL_UPPER, SHOAL_UNIT, c_alpha, a.c, b.c),
       (Side::left, Uplo::upper, Diag::unit, alpha, A, B));
  SAME(trsm, (SHOAL_RIGHT, SHOAL_LOWER, SHOAL_NON_UNIT, c_alpha, a.c, b.c),
       (Side::right, Uplo::lower, Diag::non_unit, alpha, A, B));
  SAME(trsv, (SHOAL_UPPER, SHOAL_NON_UNIT, c_alpha, a.c, x.c),
       (Uplo::upper, Diag::non_unit, alpha, A, X));
  SAME(copy, (shoal_adjoint(a.c), b.c), (adjoint(A), B));
  SAME(convert, (a.c, other.c), (A, O));
  SAME(fill, (c_alpha, a.c), (alpha, A));
  compare(
      "fill_triangle",
      [&] { return shoal_fill_triangle(q, SHOAL_UPPER, SHOAL_UNIT, c_alpha, a.c); },
      [&] { fill(queue, Uplo::upper, Diag::unit, alpha, A); });
  SAME(swap, (a.c, b.c), (A, B));
  SAME(scal, (shoal_indirect_each(c_type<T>, LIST(scalars)), a.c), (indirect(scalars), A));
  SAME(axpy, (c_alpha, a.c, b.c), (alpha, A, B));
  SAME(axpy, (c_alpha, a.c, shoal_summed(b.c, LIST(targets))), (alpha, A, summed(B, targets)));
  SAME(rot, (a.c, b.c, half_one, c_alpha), (A, B, 0.5, alpha));
  SAME(dot, (a.c, b.c, LIST(results)), (A, B, results));
  SAME(dotu, (a.c, b.c, LIST(results)), (A, B, results));
  SAME(nrm2, (a.c, LIST(reals)), (A, reals));
  SAME(asum, (a.c, LIST(reals)), (A, reals));
  SAME(iamax, (b.c, LIST(m.positions)), (B, m.positions));
  SAME(divide, (c_type<T>, m.a.data(), m.b.data(), LIST(m.c)), (m.a, m.b, m.c));
  SAME(potrf, (SHOAL_UPPER, a.c, LIST(m.info)), (Uplo::upper, A, m.info));
  SAME(potrs, (SHOAL_LOWER, a.c, b.c, nullptr, 0), (Uplo::lower, A, B));
  SAME(potri, (SHOAL_UPPER, a.c, b.c, LIST(m.info)), (Uplo::upper, A, B, m.info));
  SAME(getrf, (b.c, LIST(pivots), LIST(m.info)), (B, pivots, m.info));
  SAME(getrs, (SHOAL_CONJ_TRANS, a.c, LIST(pivots), b.c, LIST(m.info)),
       (Op::adjoint, A, pivots, B, m.info));
  SAME(getri, (a.c, LIST(pivots), b.c, nullptr, 0), (A, pivots, B));
  SAME(laswp, (SHOAL_TRANS, SHOAL_ALL_ROWS, LIST(pivots), b.c), (Op::transpose, pivots, B));
  SAME(laswp, (SHOAL_NO_TRANS, 1, pivots.data(), 3, b.c), (Op::none, 1, pivots.first(3), B));
  SAME(solve, (a.c, x.c, y.c, LIST(m.info)), (A, X, Y, m.info));
  SAME(solve_positive, (SHOAL_UPPER, a.c, b.c, c.c, LIST(m.info)), (Uplo::upper, A, B, C, m.info));
  SAME(inverse, (a.c, b.c, LIST(m.info)), (A, B, m.info));
  SAME(determinant, (a.c, LIST(results)), (A, results));
  SAME(slogdet, (a.c, results.data(), LIST(reals)), (A, results, reals));
  SAME(eigh, (SHOAL_UPPER, a.c, w.c, b.c, LIST(m.info)), (Uplo::upper, A, W, B, m.info));
  SAME(eigvalsh, (SHOAL_LOWER, a.c, w.c, LIST(m.info)), (Uplo::lower, A, W, m.info));
  SAME(svd, (a.c, b.c, w.c, c.c, LIST(m.info)), (A, B, W, C, m.info));
  SAME(svdvals, (a.c, w.c, LIST(m.info)), (A, W, m.info));
  SAME(qr, (a.c, b.c, c.c), (A, B, C));
  SAME(lstsq, (a.c, x.c, y.c, LIST(m.info)), (A, X, Y, m.info));
#undef SAME
#undef ARGUMENTS
#undef LIST
}

TEST_F(CRoutines, OnStridedBatches) { compare_all<double, Shape::strided>(); }
TEST_F(CRoutines, OnGatheredBatches) { compare_all<std::complex<float>, Shape::gathered>(); }
TEST_F(CRoutines, OnMixedBatches) { compare_all<std::complex<float>, Shape::mixed>(); }

TEST_F(CRoutines, RefuseWhatWouldNotCompileInCpp) {
  Buffer<double> memory = filled(queue, 8, 1);
  queue.sync();
  const shoal_matrix shape = shoal_col_major(memory.data(), 2, 2, 2);
  const shoal_batch a = shoal_single(SHOAL_DOUBLE, shape);
  const shoal_batch y = shoal_single(SHOAL_DOUBLE, shoal_col_major(memory.data() + 4, 2, 2, 2));
  const shoal_scalar two = shoal_real(2);
  const Index target = 0;
  EXPECT_TRUE(fails(shoal_axpy(q, two, shoal_single(SHOAL_FLOAT, shape), y),
                    {"axpy", "Y holds double", "float"}));
  EXPECT_TRUE(fails(shoal_axpy(q, two, a, shoal_batch{}), {"Y was not made by"}));
  EXPECT_TRUE(fails(shoal_axpy(q, shoal_scalar{}, a, y), {"alpha is no number"}));
  EXPECT_TRUE(fails(shoal_axpy(q, shoal_complex(1, 1), a, y), {"alpha must be real"}));
  EXPECT_TRUE(fails(shoal_axpy(q, shoal_indirect(SHOAL_FLOAT, memory.data()), a, y),
                    {"alpha holds float"}));
  EXPECT_TRUE(fails(shoal_axpy(q, shoal_each(SHOAL_DOUBLE, nullptr, 1), a, y), {"alpha", "NULL"}));
  EXPECT_TRUE(fails(shoal_axpy(q, two, shoal_summed(a, &target, 1), y), {"X is summed"}));
  EXPECT_TRUE(fails(shoal_axpy(q, two, a, shoal_summed(y, nullptr, 1)), {"targets", "NULL"}));
  EXPECT_TRUE(fails(shoal_scal(q, two, shoal_single(9, shape)), {"9, which is no shoal_type"}));
  EXPECT_TRUE(
      fails(shoal_scal(q, two, shoal_single(SHOAL_HALF, shape)), {"does not compute in half"}));
  EXPECT_TRUE(fails(shoal_scal(q, two, shoal_mixed(SHOAL_DOUBLE, &shape, -1)), {"negative"}));
  EXPECT_TRUE(fails(shoal_scal(q, two, shoal_gathered(SHOAL_DOUBLE, shape, nullptr, 2)), {"NULL"}));
  EXPECT_TRUE(
      fails(shoal_scal(q, two, shoal_single(SHOAL_DOUBLE, shoal_row_major(memory.data(), 2, 3, 2))),
            {"leading dimension"}));
  EXPECT_TRUE(
      fails(shoal_convert(q, a, shoal_single(SHOAL_COMPLEX_FLOAT, shape)), {"cannot convert"}));
  EXPECT_TRUE(
      fails(shoal_trmm(q, SHOAL_LOWER, SHOAL_LEFT, SHOAL_UNIT, two, a, y), {"side is 122"}));
  EXPECT_TRUE(fails(shoal_potrf(q, SHOAL_LOWER, y, nullptr, 0), {"info has a length of 0"}));
  EXPECT_TRUE(fails(shoal_scal(nullptr, two, y), {"scal: the queue is NULL"}));
  EXPECT_TRUE(succeeds(shoal_queue_sync(q)));
  EXPECT_EQ(download(queue, memory), Doubles(8, 1));
}

TEST_F(CRoutines, FillAndConvertSixteenBits) {
  Buffer<half> narrow{queue, 2};
  Buffer<float> wide{queue, 2};
  queue.sync();
  const shoal_batch x = shoal_single(SHOAL_HALF, shoal_column(narrow.data(), 2, 1));
  EXPECT_TRUE(succeeds(shoal_fill(q, shoal_real(1.5), x)));
  EXPECT_TRUE(
      succeeds(shoal_convert(q, x, shoal_single(SHOAL_FLOAT, shoal_column(wide.data(), 2, 1)))));
  EXPECT_TRUE(succeeds(shoal_queue_sync(q)));
  EXPECT_EQ(download(queue, wide), (std::vector{1.5F, 1.5F}));
}

}  // namespace
}  // namespace shoal::test
