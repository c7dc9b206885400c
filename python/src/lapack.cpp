// The factorisations. python/shoal/_lapack.py has their signatures and their documentation.

#include "bad_items.hpp"
#include "bindings.hpp"
#include "call.hpp"
#include "overlap.hpp"
#include "pieces.hpp"
#include "pivots.hpp"

#include <nanobind/stl/string_view.h>

namespace shoal::python {
namespace {

// Adds a factorisation's steps for some items, from the one numbered `first`, and their codes.
using Factor = std::function<void(const Stack& piece, Index first, std::span<std::int32_t> codes)>;

// Has `factor` work in place on the values of `a`, and leaves them in `result`. The user's own
// array gets them only once they have passed the check.
void factor_into(Call& call, const Stack& a, const Stack& result, nb::handle info, Defect defect,
                 const Factor& factor) {
  const std::span<std::int32_t> codes = codes_for(call, a, info, defect);
  const bool aside = info.is_none() && call.guards_out() && result.name == "out";
  const Stack work = aside ? call.scratch(a.layout()) : result;
  for (const Piece& piece : pieces_of(call.job(), a, !may_overlap(a, work))) {
    const Stack part = piece.of(work);
    call.assign(piece.of(a), part);
    factor(part, piece.first_item, codes.subspan(piece.first_item, part.count()));
  }
  call.settle();
  call.assign(work, result);
}

void factor_lu(Call& call, const Stack& a, const Stack& result, const Tensor& pivots,
               nb::handle info) {
  const auto factor = [&](const Stack& piece, Index first, std::span<std::int32_t> codes) {
    const auto rows =
        span_of(pivots).subspan(first * pivots.shape.back(), count_of(pivots_shape(piece)));
    call.job().add([=](Queue& queue) {
      with_output(piece, [&](auto, const auto& output) { getrf(queue, output, rows, codes); });
    });
  };
  factor_into(call, a, result, info, Defect::singular, factor);
}

// potrf, and cholesky, which also clears the other triangle.
nb::object factor_cholesky(std::string_view routine, nb::handle a_in, nb::handle uplo_in,
                           nb::handle out, nb::handle info, nb::handle on) {
  Call call{routine, on};
  const Uplo uplo = uplo_of(call, uplo_in);
  const Stack a = call.input("a", a_in);
  call.require_square(a);
  const Stack result = call.result(out, a.layout());
  const auto factor = [&](const Stack& piece, Index /*first*/, std::span<std::int32_t> codes) {
    call.job().add([=](Queue& queue) {
      with_output(piece, [&](auto, const auto& output) { potrf(queue, uplo, output, codes); });
    });
    if (routine == "cholesky") {
      call.job().zero_beyond(piece, uplo);
    }
  };
  factor_into(call, a, result, info, Defect::indefinite, factor);
  return call.finish();
}

// potrs, and potri, which has no `b`.
nb::object use_cholesky(std::string_view routine, nb::handle factor_in, nb::handle b_in,
                        nb::handle uplo_in, nb::handle out, nb::handle on) {
  Call call{routine, on};
  const bool inverts = routine == "potri";
  const Uplo uplo = uplo_of(call, uplo_in);
  const Stack given = call.input("factor", factor_in);
  const Stack b = inverts ? given : call.input("b", b_in, Vector::column);
  const Stack x = call.result(out, beside_square(call, given, b));
  const Stack factor = call.apart(given).broadcast(x.batch);
  if (!inverts) {
    call.assign(b, x);
  }
  call.job().add([=](Queue& queue) {
    with_output(x, [&]<class T>(T, const auto& output) {
      const Typed<T> a{factor};
      inverts ? potri(queue, uplo, a.input(), output) : potrs(queue, uplo, a.input(), output);
    });
  });
  return call.finish();
}

nb::object factor_general(nb::handle a_in, nb::handle out, nb::handle info, nb::handle on) {
  Call call{"getrf", on};
  const Stack a = call.input("a", a_in);
  const Stack result = call.result(out, a.layout());
  const auto [pivots, pivots_array] = call.another_result(DType::int32, pivots_shape(a));
  factor_lu(call, a, result, pivots, info);
  return nb::make_tuple(call.finish(), pivots_for_user(a, pivots_array));
}

// getrs and solve; getri and inv, which have no `b`. solve and inv first factor a copy of `a`.
nb::object use_lu(std::string_view routine, nb::handle a_in, nb::handle pivots_in, nb::handle b_in,
                  nb::handle trans, nb::handle out, nb::handle on) {
  Call call{routine, on};
  const bool factored = routine.starts_with("getr");
  const bool inverts = routine == "getri" || routine == "inv";
  const Op op = op_of(call, trans);
  const Stack a = call.input(factored ? "lu" : "a", a_in);
  const Stack b = inverts ? a : call.input("b", b_in, Vector::column);
  const Stack x = call.result(out, beside_square(call, a, b));

  const Tensor pivots = factored ? take_pivots(call, a, pivots_in)
                                 : call.job().allocate(DType::int32, pivots_shape(a));
  const Stack factors = factored ? call.apart(a) : call.scratch(a.layout());
  if (!factored) {
    factor_lu(call, a, factors, pivots, nb::none());
  }
  const Stack lu = factors.broadcast(x.batch);
  const std::span<const std::int32_t> rows = pivots_for(call, lu, pivots);
  if (!inverts) {
    call.assign(b, x);
  }
  call.job().add([=](Queue& queue) {
    with_output(x, [&]<class T>(T, const auto& output) {
      const Typed<T> matrix{lu};
      inverts ? getri(queue, matrix.input(), rows, output)
              : getrs(queue, op, matrix.input(), rows, output);
    });
  });
  return call.finish();
}

}  // namespace

void bind_lapack(nb::module_& module) {
  bind_function(module, "factor_cholesky", factor_cholesky);
  bind_function(module, "use_cholesky", use_cholesky);
  bind_function(module, "factor_general", factor_general);
  bind_function(module, "use_lu", use_lu);
}

}  // namespace shoal::python
