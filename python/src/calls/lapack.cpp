// The factorisations. python/shoal/_lapack.py has their signatures and their documentation.

#include "bindings.hpp"
#include "calls/bad_items.hpp"
#include "calls/call.hpp"
#include "calls/overlap.hpp"
#include "calls/pieces.hpp"
#include "calls/pivots.hpp"

#include <nanobind/stl/string_view.h>

namespace shoal::python {
namespace {

// Adds a factorisation's steps for some items, from the one numbered `first`, and their codes.
using Factorise =
    std::function<void(const Stack& piece, Index first, std::span<std::int32_t> codes)>;

// Has `factorise` work in place on the values of `a`, and leaves them in `result`. The user's own
// array gets them only once they have passed the check. With an ellipsis for `info` there is none.
void factorise_into(Call& call, const Stack& a, const Stack& result, nb::handle info, Defect defect,
                    const Factorise& factorise) {
  const bool unwanted = info.ptr() == Py_Ellipsis;
  if ((info.is_none() || unwanted) && a.is_empty()) {
    return;
  }
  const std::span<std::int32_t> codes = info.is_none() ? checked_codes(call, a, defect)
                                        : unwanted
                                            ? span_of(call.job().allocate(DType::int32, a.batch))
                                            : take_info(call, info, a.batch, {a});
  const bool aside = info.is_none() && call.guards_out() && result.name == "out";
  const Stack work = aside ? call.scratch(a.layout()) : result;
  for (const Piece& piece : pieces_of(call.job(), a, !may_overlap(a, work))) {
    const Stack part = piece.of(work);
    call.assign(piece.of(a), part);
    factorise(part, piece.first_item, codes.subspan(piece.first_item, part.count()));
  }
  call.settle();
  call.assign(work, result);
}

// With `finds_lost_pivots`, an item is also singular if a pivot is mere rounding error.
void factorise_lu(Call& call, const Stack& a, const Stack& result, const Tensor& pivots,
                  nb::handle info, bool finds_lost_pivots) {
  const auto factorise = [&](const Stack& piece, Index first, std::span<std::int32_t> codes) {
    const auto rows =
        span_of(pivots).subspan(first * pivots.shape.back(), count_of(pivots_shape(piece)));
    call.job().add([=, where = call.where()](Queue& queue) {
      const DeviceSpan<std::int32_t> all_rows{rows};
      const DeviceSpan<std::int32_t> all_codes{codes};
      with_output(piece, [&](auto, const auto& output) {
        detail::call(queue,
                     finds_lost_pivots ? detail::Routine::getrf_strict : detail::Routine::getrf,
                     where, detail::describe(output), all_rows, all_codes);
      });
    });
  };
  factorise_into(call, a, result, info, Defect::singular, factorise);
}

// Has the job raise an error for a zero on a diagonal of `factors`. The solve can look for those
// itself, and is then to write its codes to the span that this returns, unless the error must come
// before `out` is written, or would name an item of another batch.
std::span<std::int32_t> check_factors(Call& call, const Stack& factors, const Stack& x) {
  if (factors.is_empty()) {
    return {};
  }
  if (factors.batch == x.batch && !x.is_empty() && !call.guards_out()) {
    return checked_codes(call, factors, Defect::zero_on_diagonal);
  }
  call.job().copy(factors.diagonals(), checked_diagonals(call, factors));
  call.settle();
  return {};
}

nb::object factorise_cholesky(nb::handle a_in, nb::handle uplo_in, nb::handle out, nb::handle info,
                              nb::handle on) {
  Call call{"potrf", on};
  const Uplo uplo = uplo_of(call, uplo_in);
  const Stack a = call.input("a", a_in);
  call.require_square(a);
  const Stack result = call.result(out, a.layout());
  const auto factorise = [&](const Stack& piece, Index /*first*/, std::span<std::int32_t> codes) {
    call.job().add([=, where = call.where()](Queue& queue) {
      with_output(piece,
                  [&](auto, const auto& output) { potrf(queue, uplo, output, codes, where); });
    });
  };
  factorise_into(call, a, result, info, Defect::indefinite, factorise);
  return call.finish();
}

// potrs and cho_solve, and potri, which has no `b`.
nb::object use_cholesky(std::string_view routine, nb::handle factor_in, nb::handle b_in,
                        nb::handle uplo_in, nb::handle out, nb::handle info, nb::handle on) {
  Call call{routine, on};
  const bool inverts = routine == "potri";
  const Uplo uplo = uplo_of(call, uplo_in);
  const Stack given = call.input(routine == "cho_solve" ? "c" : "factor", factor_in);
  const Stack b = inverts ? given : call.input("b", b_in, Vector::column);
  const Stack x = call.result(out, beside_square(call, given, b));
  const std::span<std::int32_t> codes =
      info.is_none() ? check_factors(call, given, x) : take_info(call, info, x.batch, {given, b});
  if (x.is_empty() && info.is_none()) {
    return call.finish();
  }
  const Stack factor = call.apart(given).broadcast(x.batch);
  if (!inverts) {
    call.assign(b, x);
  }
  call.job().add([=, where = call.where()](Queue& queue) {
    with_output(x, [&]<class T>(T, const auto& output) {
      const Typed<T> a{factor};
      const auto solve = [&](auto... report) {
        inverts ? potri(queue, uplo, a.input(), output, report..., where)
                : potrs(queue, uplo, a.input(), output, report..., where);
      };
      codes.empty() ? solve() : solve(codes);
    });
  });
  return call.finish();
}

// getrf and lu_factor.
nb::object factorise_general(std::string_view routine, nb::handle a_in, nb::handle out,
                             nb::handle info, nb::handle on) {
  Call call{routine, on};
  const Stack a = call.input("a", a_in);
  const Stack result = call.result(out, a.layout());
  const auto [pivots, pivots_array] = call.another_result(DType::int32, pivots_shape(a));
  factorise_lu(call, a, result, pivots, info, false);
  return nb::make_tuple(call.finish(), pivots_for_user(a, pivots_array));
}

// Gives `x` the solutions for `b`, or without that the inverses.
void substitute(Call& call, const Stack& factors, const Tensor& pivots, Op op, const Stack* b,
                const Stack& x, std::span<std::int32_t> codes) {
  const Stack lu = factors.broadcast(x.batch);
  const std::span<const std::int32_t> rows = pivots_for(call, lu, pivots);
  const bool inverts = b == nullptr;
  if (!inverts) {
    call.assign(*b, x);
  }
  call.job().add([=, where = call.where()](Queue& queue) {
    with_output(x, [&]<class T>(T, const auto& output) {
      const Typed<T> matrix{lu};
      const auto solve = [&](auto... report) {
        inverts ? getri(queue, matrix.input(), rows, output, report..., where)
                : getrs(queue, op, matrix.input(), rows, output, report..., where);
      };
      codes.empty() ? solve() : solve(codes);
    });
  });
}

// getrs and lu_solve, and getri, which has no `b`.
nb::object use_lu(std::string_view routine, nb::handle a_in, nb::handle pivots_in, nb::handle b_in,
                  nb::handle trans, nb::handle out, nb::handle info, nb::handle on) {
  Call call{routine, on};
  const bool inverts = routine == "getri";
  const Op op = op_of(call, trans);
  const Stack a = call.input("lu", a_in);
  const Stack b = inverts ? a : call.input("b", b_in, Vector::column);
  const Stack x = call.result(out, beside_square(call, a, b));

  const Tensor pivots = take_pivots(call, a, pivots_in);
  Stack swaps = Stack::of(pivots);
  swaps.name = "pivots";
  const std::span<std::int32_t> codes =
      info.is_none() ? check_factors(call, a, x) : take_info(call, info, x.batch, {a, b, swaps});
  if (!x.is_empty() || !info.is_none()) {
    substitute(call, call.apart(a), pivots, op, inverts ? nullptr : &b, x, codes);
  }
  return call.finish();
}

// A matrix that serves several items is factored once, and an error names it once.
void solve_broadcast(Call& call, const Stack& a, const Stack& b, const Stack& x) {
  const Tensor pivots = call.job().allocate(DType::int32, pivots_shape(a));
  const Stack factors = call.scratch(a.layout());
  factorise_lu(call, a, factors, pivots, nb::none(), true);
  if (!x.is_empty()) {
    substitute(call, factors, pivots, Op::none, &b, x, {});
  }
}

// solve, and inv, cholesky and cho_factor, which have no `b`. The user's own array gets the results
// only once they have passed the check.
nb::object solve_at_once(std::string_view routine, nb::handle a_in, nb::handle b_in,
                         nb::handle uplo_in, nb::handle out, nb::handle on) {
  Call call{routine, on};
  call.refuse_shapes_as_numpy();
  const bool solves = routine == "solve";
  const bool inverts = routine == "inv";
  const Uplo uplo = uplo_of(call, uplo_in);
  const Stack a = call.input("a", a_in);
  const Stack b = solves ? call.input("b", b_in, Vector::column) : a;
  const Stack x = call.result(out, beside_square(call, a, b));
  if (a.batch != x.batch) {
    solve_broadcast(call, a, b, x);
  } else if (!a.is_empty()) {
    const auto codes =
        checked_codes(call, a, solves || inverts ? Defect::singular : Defect::indefinite);
    const bool aside =
        call.guards_out() || (solves && call.overlaps_out(a)) || call.clashes_with_out(b);
    const Stack work = aside ? call.scratch(x.layout()) : x;
    call.job().add([=, right = b.broadcast(x.batch), where = call.where()](Queue& queue) {
      const DeviceSpan<std::int32_t> info{codes};
      with_output(work, [&]<class T>(T, const auto& output) {
        const Typed<T> matrix{a};
        if (solves) {
          detail::call(queue, detail::Routine::numpy_solve, where, matrix.input(),
                       Typed<T>{right}.input(), detail::describe(output), info);
        } else {
          detail::call(queue,
                       inverts ? detail::Routine::numpy_inverse : detail::Routine::numpy_cholesky,
                       where, Option<Uplo>(uplo), matrix.input(), detail::describe(output), info);
        }
      });
    });
    call.settle();
    call.assign(work, x);
  }
  return call.finish();
}

}  // namespace

void bind_lapack(nb::module_& module) {
  bind_function(module, "factorise_cholesky", factorise_cholesky);
  bind_function(module, "use_cholesky", use_cholesky);
  bind_function(module, "factorise_general", factorise_general);
  bind_function(module, "use_lu", use_lu);
  bind_function(module, "solve_at_once", solve_at_once);
}

}  // namespace shoal::python
