// The batched BLAS of MKL and OpenBLAS, with 32-bit integers.

#include "api/blaspp/arguments.hpp"
#include "batch/call.hpp"
#include "batch/groups.hpp"
#include "support/arithmetic.hpp"
#include "support/math/element.hpp"

#include <cstdlib>
#include <vector>

namespace shoal::batch {
namespace {

using blaspp::Layout;
using detail::ElementType;
using detail::Routine;

// The numbers of CBLAS's options.
constexpr int by_rows = 101, by_columns = 102;
constexpr int no_trans = 111, transpose = 112, conj_trans = 113;
constexpr int upper = 121, lower = 122;
constexpr int non_unit = 131, unit = 132;
constexpr int left = 141, right = 142;

/// Checks one group's parameters in their order, and describes the group.
class Reader {
 public:
  /// `strides` is null unless each operand has one. Fortran's calls have no layout.
  Reader(ElementType type, std::optional<int> layout, const Strides* strides)
      : type_(type),
        layout_(layout == by_rows ? Layout::RowMajor : Layout::ColMajor),
        strides_(strides) {
    if (layout) {
      parameters.next(layout == by_rows || layout == by_columns);
    }
  }

  void gemm(int trans_a, int trans_b, int m, int n, int k, const void* alpha, int lda, int ldb,
            const void* beta, int ldc) {
    const blaspp::Op op_a = op(trans_a);
    const blaspp::Op op_b = op(trans_b);
    parameters.next(m >= 0).next(n >= 0).next(k >= 0);
    scalar(group.alpha, alpha);
    matrix({layout_, op_a, m, k, lda}, false);
    matrix({layout_, op_b, k, n, ldb}, false);
    scalar(group.beta, beta);
    matrix({layout_, blaspp::Op::NoTrans, m, n, ldc}, true);
  }

  void trsm(int side, int uplo, int trans, int diag, int m, int n, const void* alpha, int lda,
            int ldb) {
    parameters.next(side == left || side == right).next(uplo == upper || uplo == lower);
    const blaspp::Op op_a = op(trans);
    parameters.next(diag == non_unit || diag == unit).next(m >= 0).next(n >= 0);
    group.side = side == left ? Side::left : Side::right;
    group.uplo = (uplo == lower) == (trans == no_trans) ? Uplo::lower : Uplo::upper;
    group.diag = diag == unit ? Diag::unit : Diag::non_unit;
    scalar(group.alpha, alpha);
    const int order = side == left ? m : n;
    matrix({layout_, op_a, order, order, lda}, false);
    matrix({layout_, blaspp::Op::NoTrans, m, n, ldb}, true);
  }

  void syrk(int uplo, int trans, int n, int k, const void* alpha, int lda, const void* beta,
            int ldc) {
    parameters.next(uplo == upper || uplo == lower);
    const blaspp::Op op_a = op(trans, !math::is_complex(type_));
    parameters.next(n >= 0).next(k >= 0);
    group.uplo = uplo == lower ? Uplo::lower : Uplo::upper;
    scalar(group.alpha, alpha);
    matrix({layout_, op_a, n, k, lda}, false);
    scalar(group.beta, beta);
    matrix({layout_, blaspp::Op::NoTrans, n, n, ldc}, true);
  }

  void gemv(int trans, int m, int n, const void* alpha, int lda, int incx, const void* beta,
            int incy) {
    const blaspp::Op op_a = op(trans);
    parameters.next(m >= 0).next(n >= 0);
    const int rows = trans == no_trans ? m : n;
    const int cols = trans == no_trans ? n : m;
    scalar(group.alpha, alpha);
    matrix({layout_, op_a, rows, cols, lda}, false);
    vector(cols, incx, false);
    scalar(group.beta, beta);
    vector(rows, incy, true);
    if (cols == 0) {  // the BLAS then does not even scale y
      group.views[0].rows = group.views[2].rows = 0;
    }
  }

  Parameters parameters;
  Group group;

 private:
  blaspp::Op op(int trans, bool may_conjugate = true) {
    parameters.next(trans == no_trans || trans == transpose ||
                    (trans == conj_trans && may_conjugate));
    return trans == no_trans    ? blaspp::Op::NoTrans
           : trans == transpose ? blaspp::Op::Trans
                                : blaspp::Op::ConjTrans;
  }

  void scalar(const void*& place, const void* value) {
    parameters.next();
    place = value;
  }

  void operand(const detail::View& view, bool valid, Index least_stride) {
    parameters.next().next(valid);
    if (strides_ != nullptr) {
      parameters.next((*strides_)[group.operands] >= least_stride);
    }
    group.views[group.operands++] = view;
  }

  void matrix(const blaspp::Stored& stored, bool output) {
    const Index lines = stored.by_columns() ? stored.cols : stored.rows;
    operand(stored.view(nullptr), stored.ld >= stored.least_ld(), output ? stored.ld * lines : 0);
  }

  void vector(Index size, Index increment, bool output) {
    const Index reach = (size - 1) * std::abs(increment);
    const Index offset = increment < 0 && size > 0 ? reach : 0;
    operand({displaced(nullptr, detail::wrapping_product(offset, math::size_of(type_))), size, 1,
             increment, 0},
            increment != 0, output ? 1 + reach : 0);
  }

  ElementType type_;
  Layout layout_;
  const Strides* strides_;
};

struct Entry {
  const char* name;
  Routine routine;
  ElementType type;
  std::optional<int> layout;
};

void strided(const Entry& entry, const Addresses& first, const Strides& strides, int count,
             detail::FunctionRef<Reader&> read) {
  Reader reader(entry.type, entry.layout, &strides);
  read(reader);
  reader.group.size = count;
  if (!reader.parameters.next(count >= 0).report(entry.name)) {
    attempt(entry.name,
            [&] { run_strided(entry.routine, entry.type, reader.group, first, strides); });
  }
}

/// `count_place` is the place of `count` among the parameters. The sizes come after it.
void grouped(const Entry& entry, const Addresses& lists, int count_place, int count,
             const int* sizes, detail::FunctionRef<Reader&, int> read) {
  Parameters wrong = Reader(entry.type, entry.layout, nullptr).parameters;
  for (int place = entry.layout ? 2 : 1; place <= count_place; ++place) {
    wrong.next(place < count_place || count >= 0);
  }
  attempt(entry.name, [&] {
    std::vector<Group> groups;
    groups.reserve(std::max(count, 0));
    for (int g = 0; g < count && wrong.wrong() == 0; ++g) {
      Reader reader(entry.type, entry.layout, nullptr);
      read(reader, g);
      wrong = reader.parameters.next().next(sizes[g] >= 0);
      reader.group.size = sizes[g];
      groups.push_back(reader.group);
    }
    if (wrong.wrong() == 0) {
      run_groups(entry.routine, entry.type, groups, lists);
    }
  });
  wrong.report(entry.name);
}

int trans_of(char letter) {
  switch (letter | 0x20) {
    case 'n': return no_trans;
    case 't': return transpose;
    case 'c': return conj_trans;
    default: return 0;
  }
}

// CBLAS passes a real scalar by value, and a complex one by its address.
const void* address(const std::floating_point auto& scalar) { return &scalar; }
const void* address(const void* scalar) { return scalar; }

}  // namespace

#define SHOAL_ENTRY(routine, T) {__func__, Routine::routine, detail::element_type<T>, layout}

// NOLINTBEGIN(readability-identifier-naming)
#define SHOAL_BATCHED_BLAS(x, X, T, Scalar)                                                        \
  extern "C" SHOAL_API void cblas_##x##gemm_batch(                                                 \
      int layout, const int* trans_a, const int* trans_b, const int* m, const int* n,              \
      const int* k, const T* alpha, const T** a, const int* lda, const T** b, const int* ldb,      \
      const T* beta, T** c, const int* ldc, int count, const int* sizes) {                         \
    grouped(SHOAL_ENTRY(gemm, T), {a, b, c}, 15, count, sizes, [&](Reader& read, int g) {          \
      read.gemm(trans_a[g], trans_b[g], m[g], n[g], k[g], alpha + g, lda[g], ldb[g], beta + g,     \
                ldc[g]);                                                                           \
    });                                                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void x##gemm_batch_(                                                        \
      const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k,          \
      const T* alpha, const T** a, const int* lda, const T** b, const int* ldb, const T* beta,     \
      T** c, const int* ldc, const int* count, const int* sizes) {                                 \
    grouped({#X "GEMM_BATCH ", Routine::gemm, detail::element_type<T>, std::nullopt}, {a, b, c},   \
            14, *count, sizes, [&](Reader& read, int g) {                                          \
              read.gemm(trans_of(trans_a[g]), trans_of(trans_b[g]), m[g], n[g], k[g], alpha + g,   \
                        lda[g], ldb[g], beta + g, ldc[g]);                                         \
            });                                                                                    \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##trsm_batch(                                                 \
      int layout, const int* side, const int* uplo, const int* trans, const int* diag,             \
      const int* m, const int* n, const T* alpha, const T** a, const int* lda, T** b,              \
      const int* ldb, int count, const int* sizes) {                                               \
    grouped(SHOAL_ENTRY(trsm, T), {a, b}, 13, count, sizes, [&](Reader& read, int g) {             \
      read.trsm(side[g], uplo[g], trans[g], diag[g], m[g], n[g], alpha + g, lda[g], ldb[g]);       \
    });                                                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##syrk_batch(                                                 \
      int layout, const int* uplo, const int* trans, const int* n, const int* k, const T* alpha,   \
      const T** a, const int* lda, const T* beta, T** c, const int* ldc, int count,                \
      const int* sizes) {                                                                          \
    grouped(SHOAL_ENTRY(syrk, T), {a, c}, 12, count, sizes, [&](Reader& read, int g) {             \
      read.syrk(uplo[g], trans[g], n[g], k[g], alpha + g, lda[g], beta + g, ldc[g]);               \
    });                                                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##gemv_batch(                                                 \
      int layout, const int* trans, const int* m, const int* n, const T* alpha, const T** a,       \
      const int* lda, const T** v, const int* incx, const T* beta, T** y, const int* incy,         \
      int count, const int* sizes) {                                                               \
    grouped(SHOAL_ENTRY(gemv, T), {a, v, y}, 13, count, sizes, [&](Reader& read, int g) {          \
      read.gemv(trans[g], m[g], n[g], alpha + g, lda[g], incx[g], beta + g, incy[g]);              \
    });                                                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##gemm_batch_strided(                                         \
      int layout, int trans_a, int trans_b, int m, int n, int k, Scalar alpha, const T* a,         \
      int lda, int stride_a, const T* b, int ldb, int stride_b, Scalar beta, T* c, int ldc,        \
      int stride_c, int count) {                                                                   \
    strided(SHOAL_ENTRY(gemm, T), {a, b, c}, {stride_a, stride_b, stride_c}, count,                \
            [&](Reader& read) {                                                                    \
              read.gemm(trans_a, trans_b, m, n, k, address(alpha), lda, ldb, address(beta), ldc);  \
            });                                                                                    \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##trsm_batch_strided(                                         \
      int layout, int side, int uplo, int trans, int diag, int m, int n, Scalar alpha, const T* a, \
      int lda, int stride_a, T* b, int ldb, int stride_b, int count) {                             \
    strided(SHOAL_ENTRY(trsm, T), {a, b}, {stride_a, stride_b}, count, [&](Reader& read) {         \
      read.trsm(side, uplo, trans, diag, m, n, address(alpha), lda, ldb);                          \
    });                                                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##syrk_batch_strided(                                         \
      int layout, int uplo, int trans, int n, int k, Scalar alpha, const T* a, int lda,            \
      int stride_a, Scalar beta, T* c, int ldc, int stride_c, int count) {                         \
    strided(SHOAL_ENTRY(syrk, T), {a, c}, {stride_a, stride_c}, count, [&](Reader& read) {         \
      read.syrk(uplo, trans, n, k, address(alpha), lda, address(beta), ldc);                       \
    });                                                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##gemv_batch_strided(                                         \
      int layout, int trans, int m, int n, Scalar alpha, const T* a, int lda, int stride_a,        \
      const T* v, int incx, int stride_x, Scalar beta, T* y, int incy, int stride_y, int count) {  \
    strided(SHOAL_ENTRY(gemv, T), {a, v, y}, {stride_a, stride_x, stride_y}, count,                \
            [&](Reader& read) {                                                                    \
              read.gemv(trans, m, n, address(alpha), lda, incx, address(beta), incy);              \
            });                                                                                    \
  }

SHOAL_BATCHED_BLAS(s, S, float, float)
SHOAL_BATCHED_BLAS(d, D, double, double)
SHOAL_BATCHED_BLAS(c, C, std::complex<float>, const void*)
SHOAL_BATCHED_BLAS(z, Z, std::complex<double>, const void*)
// NOLINTEND(readability-identifier-naming)

}  // namespace shoal::batch
