// Levels 2 and 3 under their CBLAS names.

#include "session.hpp"

#include <array>
#include <bit>
#include <string_view>

namespace shoal::netlib {
namespace {

/// A CBLAS enumerator as BLAS++'s. The programs also pass illegal ones.
class Flag {
 public:
  template <class Enum>
    requires std::is_enum_v<Enum>
  operator Enum() const {
    constexpr std::array<std::string_view, 5> letters{"RC", "NTC", "UL", "NU", "LR"};
    const std::size_t kind = (code_ - 101U) / 10;
    const std::size_t index = (code_ - 101U) % 10;
    return static_cast<Enum>(
        kind < letters.size() && index < letters[kind].size() ? letters[kind][index] : '?');
  }
  template <class Enum>
  [[nodiscard]] bool is(Enum value) const {
    return static_cast<Enum>(*this) == value;
  }

 private:
  unsigned code_;
};

}  // namespace

#define F(code) std::bit_cast<Flag>(code)
#define SERVE(parameters, ...) \
  Arrays::serve(__func__, "layout " parameters, [&](Arrays& on) { blas::__VA_ARGS__; })
#define PLAIN(trans) F(trans).is(blas::Op::NoTrans)
#define ORDER (F(side).is(blas::Side::Left) ? m : n)
#define MATRIX(data, ld, rows, cols, plain) \
  on.matrix(data, F(layout).is(blas::Layout::ColMajor) == (plain), rows, cols, ld), ld
#define VECTOR(data, size) on.vector(data, size, inc##data), inc##data
#define QUEUE Arrays::queue()

// `S` is how CBLAS passes a scalar: a real one by value, a complex one by address.
#define GEMV(name, T, S)                                                                        \
  extern "C" void name(int layout, int trans, int m, int n, S alpha, T* a, int lda, T* x,       \
                       int incx, S beta, T* y, int incy) {                                      \
    SERVE("trans m n alpha A lda x incx beta y incy",                                           \
          gemv(F(layout), F(trans), m, n, alpha, MATRIX(a, lda, m, n, true),                    \
               VECTOR(x, PLAIN(trans) ? n : m), beta, VECTOR(y, PLAIN(trans) ? m : n), QUEUE)); \
  }
#define SYMV(name, routine, T, S)                                                               \
  extern "C" void name(int layout, int uplo, int n, S alpha, T* a, int lda, T* x, int incx,     \
                       S beta, T* y, int incy) {                                                \
    SERVE("uplo n alpha A lda x incx beta y incy",                                              \
          routine(F(layout), F(uplo), n, alpha, MATRIX(a, lda, n, n, true), VECTOR(x, n), beta, \
                  VECTOR(y, n), QUEUE));                                                        \
  }
#define GER(name, routine, T, S)                                                                  \
  extern "C" void name(int layout, int m, int n, S alpha, T* x, int incx, T* y, int incy, T* a,   \
                       int lda) {                                                                 \
    SERVE("m n alpha x incx y incy A lda",                                                        \
          routine(F(layout), m, n, alpha, VECTOR(x, m), VECTOR(y, n), MATRIX(a, lda, m, n, true), \
                  QUEUE));                                                                        \
  }
#define SYR(name, routine, T, S)                                                                   \
  extern "C" void name(int layout, int uplo, int n, S alpha, T* x, int incx, T* a, int lda) {      \
    SERVE("uplo n alpha x incx A lda",                                                             \
          routine(F(layout), F(uplo), n, alpha, VECTOR(x, n), MATRIX(a, lda, n, n, true), QUEUE)); \
  }
#define SYR2(name, routine, T, S)                                                                  \
  extern "C" void name(int layout, int uplo, int n, S alpha, T* x, int incx, T* y, int incy, T* a, \
                       int lda) {                                                                  \
    SERVE("uplo n alpha x incx y incy A lda",                                                      \
          routine(F(layout), F(uplo), n, alpha, VECTOR(x, n), VECTOR(y, n),                        \
                  MATRIX(a, lda, n, n, true), QUEUE));                                             \
  }
#define TRMV(name, routine, T)                                                                \
  extern "C" void name(int layout, int uplo, int trans, int diag, int n, T* a, int lda, T* x, \
                       int incx) {                                                            \
    SERVE("uplo trans diag n A lda x incx",                                                   \
          routine(F(layout), F(uplo), F(trans), F(diag), n, MATRIX(a, lda, n, n, true),       \
                  VECTOR(x, n), QUEUE));                                                      \
  }
#define GEMM(name, T, S)                                                                         \
  extern "C" void name(int layout, int trans_a, int trans_b, int m, int n, int k, S alpha, T* a, \
                       int lda, T* b, int ldb, S beta, T* c, int ldc) {                          \
    SERVE("transA transB m n k alpha A lda B ldb beta C ldc",                                    \
          gemm(F(layout), F(trans_a), F(trans_b), m, n, k, alpha,                                \
               MATRIX(a, lda, m, k, PLAIN(trans_a)), MATRIX(b, ldb, k, n, PLAIN(trans_b)), beta, \
               MATRIX(c, ldc, m, n, true), QUEUE));                                              \
  }
#define SYMM(name, routine, T, S)                                                                  \
  extern "C" void name(int layout, int side, int uplo, int m, int n, S alpha, T* a, int lda, T* b, \
                       int ldb, S beta, T* c, int ldc) {                                           \
    SERVE("side uplo m n alpha A lda B ldb beta C ldc",                                            \
          routine(F(layout), F(side), F(uplo), m, n, alpha, MATRIX(a, lda, ORDER, ORDER, true),    \
                  MATRIX(b, ldb, m, n, true), beta, MATRIX(c, ldc, m, n, true), QUEUE));           \
  }
#define SYRK(name, routine, T, S)                                                                \
  extern "C" void name(int layout, int uplo, int trans, int n, int k, S alpha, T* a, int lda,    \
                       S beta, T* c, int ldc) {                                                  \
    SERVE("uplo trans n k alpha A lda beta C ldc",                                               \
          routine(F(layout), F(uplo), F(trans), n, k, alpha, MATRIX(a, lda, n, k, PLAIN(trans)), \
                  beta, MATRIX(c, ldc, n, n, true), QUEUE));                                     \
  }
#define SYR2K(name, routine, T, S, Beta)                                                         \
  extern "C" void name(int layout, int uplo, int trans, int n, int k, S alpha, T* a, int lda,    \
                       T* b, int ldb, Beta beta, T* c, int ldc) {                                \
    SERVE("uplo trans n k alpha A lda B ldb beta C ldc",                                         \
          routine(F(layout), F(uplo), F(trans), n, k, alpha, MATRIX(a, lda, n, k, PLAIN(trans)), \
                  MATRIX(b, ldb, n, k, PLAIN(trans)), beta, MATRIX(c, ldc, n, n, true), QUEUE)); \
  }
#define TRMM(name, routine, T, S)                                                                  \
  extern "C" void name(int layout, int side, int uplo, int trans, int diag, int m, int n, S alpha, \
                       T* a, int lda, T* b, int ldb) {                                             \
    SERVE("side uplo trans diag m n alpha A lda B ldb",                                            \
          routine(F(layout), F(side), F(uplo), F(trans), F(diag), m, n, alpha,                     \
                  MATRIX(a, lda, ORDER, ORDER, true), MATRIX(b, ldb, m, n, true), QUEUE));         \
  }

#define ANY_MATRICES(p, T, S)             \
  GEMV(cblas_##p##gemv, T, S)             \
  TRMV(cblas_##p##trmv, trmv, T)          \
  TRMV(cblas_##p##trsv, trsv, T)          \
  GEMM(cblas_##p##gemm, T, S)             \
  SYMM(cblas_##p##symm, symm, T, S)       \
  SYRK(cblas_##p##syrk, syrk, T, S)       \
  SYR2K(cblas_##p##syr2k, syr2k, T, S, S) \
  TRMM(cblas_##p##trmm, trmm, T, S)       \
  TRMM(cblas_##p##trsm, trsm, T, S)

#define REAL_MATRICES(p, T)         \
  ANY_MATRICES(p, T, T)             \
  SYMV(cblas_##p##symv, symv, T, T) \
  GER(cblas_##p##ger, ger, T, T)    \
  SYR(cblas_##p##syr, syr, T, T)    \
  SYR2(cblas_##p##syr2, syr2, T, T)

#define COMPLEX_MATRICES(p, T)                  \
  ANY_MATRICES(p, T, const T&)                  \
  SYMV(cblas_##p##hemv, hemv, T, const T&)      \
  GER(cblas_##p##gerc, ger, T, const T&)        \
  GER(cblas_##p##geru, geru, T, const T&)       \
  SYR(cblas_##p##her, her, T, T::value_type)    \
  SYR2(cblas_##p##her2, her2, T, const T&)      \
  SYMM(cblas_##p##hemm, hemm, T, const T&)      \
  SYRK(cblas_##p##herk, herk, T, T::value_type) \
  SYR2K(cblas_##p##her2k, her2k, T, const T&, T::value_type)

REAL_MATRICES(s, float)
REAL_MATRICES(d, double)
COMPLEX_MATRICES(c, Complex32)
COMPLEX_MATRICES(z, Complex64)

#undef F

}  // namespace shoal::netlib
