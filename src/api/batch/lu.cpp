// MKL's strided batches of LU. Their pivots count from 1, and Shoal's from 0.

#include "api/batch/call.hpp"

#include <shoal/arguments.hpp>

#include <algorithm>
#include <memory>

namespace shoal::batch {
namespace {

using detail::Routine;

/// Its address, leading dimension and stride are the next three parameters.
detail::Operand read_matrices(Parameters& parameters, detail::ElementType type,
                              const detail::BatchLuCall::Matrices& given, Index rows, Index cols,
                              const detail::Repeat& repeat) {
  Index least = 0;
  const bool fits = !__builtin_mul_overflow(given.ld, cols, &least);
  parameters.next().next(given.ld >= std::max<Index>(rows, 1)).next(fits && given.stride >= least);
  return {col_major(given.data, rows, cols, given.ld), &repeat, 1, detail::Form::strided, type};
}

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
        [shift](From pivot) { return static_cast<To>(static_cast<std::uint64_t>(pivot) + shift); });
  }
}

template <class Int>
void compute_lu(const detail::BatchLuCall& call, const detail::Operand& a, const detail::Operand& b,
                Op op, Index steps) {
  const bool factorises = call.routine == Routine::getrf;
  auto* const given = static_cast<Int*>(const_cast<void*>(call.pivots));
  const auto memory = std::make_unique_for_overwrite<std::int32_t[]>((steps + 1) * call.count);
  std::int32_t* const codes = memory.get();
  std::int32_t* const own = codes + call.count;
  if (!factorises) {
    shift_pivots(given, call.pivot_stride, own, steps, steps, call.count, -1);
  }
  const detail::Values pivots = span_of(own, steps * call.count);
  const detail::Values info = span_of(codes, call.count);
  const detail::Values option{&op};
  const bool solves = call.routine == Routine::getrs;  // in LAPACK it looks for no zero pivot
  detail::Call erased{
      call.routine, {}, {&a, factorises ? nullptr : &b}, {}, {&pivots, solves ? nullptr : &info}};
  erased.op = solves ? &option : nullptr;
  compute(erased);
  if (factorises) {
    shift_pivots(own, steps, given, call.pivot_stride, steps, call.count, 1);
  }
  solves ? std::fill_n(static_cast<Int*>(call.info), call.count, 0)
         : std::copy_n(codes, call.count, static_cast<Int*>(call.info));
}

template <class Int>
int run_lu_with(const detail::BatchLuCall& call) {
  const int letter = call.trans | 0x20;
  const Op op = letter == 'n' ? Op::none : letter == 't' ? Op::transpose : Op::adjoint;
  const bool factorises = call.routine == Routine::getrf;
  const Index cols = factorises ? call.n : call.m;
  const Index steps = std::min(call.m, cols);
  const detail::Repeat of_a{call.a.stride, call.count};
  const detail::Repeat of_b{call.b.stride, call.count};

  Parameters parameters;
  if (call.routine == Routine::getrs) {
    parameters.next(op != Op::adjoint || letter == 'c');
  }
  parameters.next(call.m >= 0);
  if (call.routine != Routine::getri) {
    parameters.next(call.n >= 0);
  }
  const detail::Operand a = read_matrices(parameters, call.type, call.a, call.m, cols, of_a);
  parameters.next().next(call.pivot_stride >= steps);
  const detail::Operand b =
      factorises ? a : read_matrices(parameters, call.type, call.b, call.m, call.n, of_b);
  const int wrong = parameters.next(call.count >= 0).wrong();

  if (wrong != 0 || !attempt(call.name, [&] { compute_lu<Int>(call, a, b, op, steps); })) {
    std::fill_n(static_cast<Int*>(call.info), call.count,
                wrong != 0 ? -wrong : detail::batch_failure);
  }
  return wrong;
}

}  // namespace

int run_lu(const detail::BatchLuCall& call) noexcept {
  return call.wide ? run_lu_with<std::int64_t>(call) : run_lu_with<std::int32_t>(call);
}

}  // namespace shoal::batch
