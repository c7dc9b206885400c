// MKL's strided batches of LU. Their pivots count from 1, and Shoal's from 0.

#include "batch/call.hpp"

#include <shoal/arguments.hpp>

#include <algorithm>
#include <memory>
#include <vector>

namespace shoal::batch {
namespace {

using detail::ElementType;
using detail::Routine;

/// LAPACKE's code for a failure that is no argument's fault.
constexpr int work_memory_error = -1010;

/// Column-major items, evenly spaced.
class Matrices {
 public:
  /// Its address, leading dimension and stride are the next three parameters.
  Matrices(Parameters& parameters, ElementType type, const void* data, Index rows, Index cols,
           Index ld, Index stride, Index count)
      : repeat_{stride, count},
        operand_{col_major(data, rows, cols, ld), &repeat_, 1, detail::Form::strided, type} {
    Index least = 0;
    const bool fits = !__builtin_mul_overflow(ld, cols, &least);
    parameters.next().next(ld >= std::max<Index>(rows, 1)).next(fits && stride >= least);
  }
  Matrices(const Matrices&) = delete;
  Matrices& operator=(const Matrices&) = delete;
  ~Matrices() = default;

  [[nodiscard]] const detail::Operand* get() const { return &operand_; }

 private:
  detail::Repeat repeat_;
  detail::Operand operand_;
};

detail::Values span_of(const std::int32_t* data, Index size) {
  return {data, size, true, true, {}, sizeof(std::int32_t)};
}

/// Copies each item's `steps` pivots, and adds `shift` to them.
template <class From, class To>
void shift_pivots(const From* from, Index from_stride, To* to, Index to_stride, Index steps,
                  Index count, int shift) {
  if (from_stride == steps && to_stride == steps) {
    steps *= std::exchange(count, 1);
  }
  for (Index i = 0; i < count; ++i) {
    std::transform(
        from + i * from_stride, from + i * from_stride + steps, to + i * to_stride,
        [shift](From pivot) { return static_cast<To>(static_cast<std::uint32_t>(pivot) + shift); });
  }
}

template <class Int>
std::unique_ptr<std::int32_t[]> from_zero(const Int* pivots, Index stride, Index steps,
                                          Index count) {
  auto shifted = std::make_unique_for_overwrite<std::int32_t[]>(steps * count);
  shift_pivots(pivots, stride, shifted.get(), steps, steps, count, -1);
  return shifted;
}

/// Checks the last parameter, runs `body(codes)` and leaves every item's `info`.
template <class Int, class Body>
void finish(const char* name, Parameters& parameters, Index count, Int* info, const Body& body) {
  if (const int wrong = parameters.next(count >= 0).wrong(); wrong != 0) {
    std::fill_n(info, count, -wrong);
    parameters.report(name);
  } else if (count > 0 && !attempt(name, [&] {
               if constexpr (std::is_same_v<Int, std::int32_t>) {
                 body(info);
               } else {
                 std::vector<std::int32_t> codes(count);
                 body(codes.data());
                 std::ranges::copy(codes, info);
               }
             })) {
    std::fill_n(info, count, work_memory_error);
  }
}

template <class Int>
void getrf(const char* name, ElementType type, Index m, Index n, void* a, Index lda, Index stride_a,
           Int* pivots, Index stride_pivots, Index count, Int* info) {
  Parameters parameters;
  const Matrices factors(parameters.next(m >= 0).next(n >= 0), type, a, m, n, lda, stride_a, count);
  const Index steps = std::min(m, n);
  finish(name, parameters.next().next(stride_pivots >= steps), count, info,
         [&](std::int32_t* codes) {
           const auto own = std::make_unique_for_overwrite<std::int32_t[]>(steps * count);
           const detail::Values rows = span_of(own.get(), steps * count);
           const detail::Values results = span_of(codes, count);
           compute({Routine::getrf, {}, {factors.get()}, {}, {&rows, &results}});
           shift_pivots(own.get(), steps, pivots, stride_pivots, steps, count, 1);
         });
}

template <class Int>
void getrs(const char* name, ElementType type, char trans, Index n, Index columns, const void* a,
           Index lda, Index stride_a, const Int* pivots, Index stride_pivots, void* b, Index ldb,
           Index stride_b, Index count, Int* info) {
  const int letter = trans | 0x20;
  const Op op = letter == 'n' ? Op::none : letter == 't' ? Op::transpose : Op::adjoint;
  Parameters parameters;
  parameters.next(op != Op::adjoint || letter == 'c').next(n >= 0).next(columns >= 0);
  const Matrices factors(parameters, type, a, n, n, lda, stride_a, count);
  const Matrices x(parameters.next().next(stride_pivots >= n), type, b, n, columns, ldb, stride_b,
                   count);
  finish(name, parameters, count, info, [&](std::int32_t* codes) {
    const auto own = from_zero(pivots, stride_pivots, n, count);
    const detail::Values rows = span_of(own.get(), n * count);
    const detail::Values option{&op};
    detail::Call call{Routine::getrs, {}, {factors.get(), x.get()}, {}, {&rows}};
    call.op = &option;
    compute(call);
    std::fill_n(codes, count, 0);
  });
}

template <class Int>
void getri(const char* name, ElementType type, Index n, const void* a, Index lda, Index stride_a,
           const Int* pivots, Index stride_pivots, void* inverse, Index ldi, Index stride_i,
           Index count, Int* info) {
  Parameters parameters;
  const Matrices factors(parameters.next(n >= 0), type, a, n, n, lda, stride_a, count);
  const Matrices x(parameters.next().next(stride_pivots >= n), type, inverse, n, n, ldi, stride_i,
                   count);
  finish(name, parameters, count, info, [&](std::int32_t* codes) {
    const auto own = from_zero(pivots, stride_pivots, n, count);
    const detail::Values rows = span_of(own.get(), n * count);
    const detail::Values results = span_of(codes, count);
    compute({Routine::getri, {}, {factors.get(), x.get()}, {}, {&rows, &results}});
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#define SHOAL_LU_AS(x, type, suffix, Int)                                                        \
  extern "C" SHOAL_API void x##getrf_batch_strided##suffix(                                      \
      const Int* m, const Int* n, void* a, const Int* lda, const Int* stride_a, Int* pivots,     \
      const Int* stride_pivots, const Int* count, Int* info) {                                   \
    getrf(#x "getrf_batch_strided", type, *m, *n, a, *lda, *stride_a, pivots, *stride_pivots,    \
          *count, info);                                                                         \
  }                                                                                              \
  extern "C" SHOAL_API void x##getrs_batch_strided##suffix(                                      \
      const char* trans, const Int* n, const Int* columns, const void* a, const Int* lda,        \
      const Int* stride_a, const Int* pivots, const Int* stride_pivots, void* b, const Int* ldb, \
      const Int* stride_b, const Int* count, Int* info) {                                        \
    getrs(#x "getrs_batch_strided", type, *trans, *n, *columns, a, *lda, *stride_a, pivots,      \
          *stride_pivots, b, *ldb, *stride_b, *count, info);                                     \
  }                                                                                              \
  extern "C" SHOAL_API void x##getri_oop_batch_strided##suffix(                                  \
      const Int* n, const void* a, const Int* lda, const Int* stride_a, const Int* pivots,       \
      const Int* stride_pivots, void* inverse, const Int* ldi, const Int* stride_i,              \
      const Int* count, Int* info) {                                                             \
    getri(#x "getri_oop_batch_strided", type, *n, a, *lda, *stride_a, pivots, *stride_pivots,    \
          inverse, *ldi, *stride_i, *count, info);                                               \
  }

#define SHOAL_LU(x, type)               \
  SHOAL_LU_AS(x, type, , std::int32_t)  \
  SHOAL_LU_AS(x, type, _, std::int32_t) \
  SHOAL_LU_AS(x, type, _64, std::int64_t)

SHOAL_LU(s, ElementType::f32)
SHOAL_LU(d, ElementType::f64)
SHOAL_LU(c, ElementType::c32)
SHOAL_LU(z, ElementType::c64)
// NOLINTEND(readability-identifier-naming)

}  // namespace shoal::batch
