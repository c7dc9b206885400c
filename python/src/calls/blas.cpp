// The level-3 routines. python/shoal/_blas.py has their signatures and their documentation.

#include "bindings.hpp"
#include "calls/bad_items.hpp"
#include "calls/call.hpp"
#include "calls/pieces.hpp"

#include <nanobind/stl/string_view.h>

namespace shoal::python {
namespace {

using Number = std::complex<double>;

Stack applied(Op op, const Stack& stack) {
  return op == Op::none ? stack : stack.transposed(op == Op::adjoint);
}

Number beta_of(const Call& call, nb::handle beta, nb::handle out, bool real = false) {
  const Number value = call.scalar("beta", beta, real);
  if (value != 0.0 && out.is_none()) {
    call.subject("beta").refuse(PyExc_ValueError,
                                "is not 0, so there must be an out= for it to scale");
  }
  return value;
}

nb::object product(std::string_view routine, nb::handle a_in, nb::handle b_in, nb::handle alpha_in,
                   nb::handle beta_in, nb::handle trans_a, nb::handle trans_b, nb::handle out,
                   nb::handle on) {
  Call call{routine, on};
  const Op op_a = op_of(call, trans_a, "trans_a");
  const Op op_b = op_of(call, trans_b, "trans_b");
  const Stack a = call.input("a", a_in, op_a == Op::none ? Vector::row : Vector::column);
  const Stack b = call.input("b", b_in, op_b == Op::none ? Vector::column : Vector::row);
  const Number alpha = call.scalar("alpha", alpha_in);
  const Number beta = beta_of(call, beta_in, out);
  const auto rule = [](const Size& left, const Size& right) {
    return left.cols == right.rows
               ? std::optional(Size{left.rows, right.cols, left.has_rows, right.has_cols})
               : std::nullopt;
  };
  const Stack c = call.result(
      out,
      call.match(applied(op_a, a), applied(op_b, b), rule,
                 op_a == Op::none && op_b == Op::none
                     ? "the first needs a column for each row of the second"
                     : "the first needs a column for each row of the second (both after trans)"));
  if (c.is_empty()) {
    return call.finish();
  }
  call.job().add([=, where = call.where(), left = applied(op_a, call.apart(a)).broadcast(c.batch),
                  right = applied(op_b, call.apart(b)).broadcast(c.batch)](Queue& queue) {
    with_output(c, [&]<class T>(T, const auto& output) {
      gemm(queue, narrowed<T>(alpha), Typed<T>{left}.input(), Typed<T>{right}.input(),
           narrowed<T>(beta), output, where);
    });
  });
  return call.finish();
}

// symm and hemm.
nb::object symmetric_product(std::string_view routine, nb::handle a_in, nb::handle b_in,
                             nb::handle side_in, nb::handle uplo_in, nb::handle alpha_in,
                             nb::handle beta_in, nb::handle out, nb::handle on) {
  Call call{routine, on};
  const Side side = side_of(call, side_in);
  const Uplo uplo = uplo_of(call, uplo_in);
  const Stack a = call.input("a", a_in);
  const Stack b = call.input("b", b_in, side == Side::left ? Vector::column : Vector::row);
  const Number alpha = call.scalar("alpha", alpha_in);
  const Number beta = beta_of(call, beta_in, out);
  const Stack c = call.result(out, beside_square(call, a, b, side));
  if (c.is_empty()) {
    return call.finish();
  }
  call.job().add([=, where = call.where(), hermitian = routine == "hemm",
                  square = call.apart(a).broadcast(c.batch),
                  other = call.apart(b).broadcast(c.batch)](Queue& queue) {
    with_output(c, [&]<class T, class Output>(T, const Output& output) {
      (hermitian ? hemm<Output> : symm<Output>)(queue, side, uplo, narrowed<T>(alpha),
                                                Typed<T>{square}.input(), Typed<T>{other}.input(),
                                                narrowed<T>(beta), output, where);
    });
  });
  return call.finish();
}

// syrk and herk, where `b` is `a`; syr2k and her2k.
nb::object rank_update(std::string_view routine, nb::handle a_in, nb::handle b_in,
                       nb::handle uplo_in, nb::handle trans, nb::handle alpha_in,
                       nb::handle beta_in, nb::handle out, nb::handle on) {
  Call call{routine, on};
  const bool hermitian = routine.starts_with("her");
  const bool two = routine.ends_with("2k");
  const Uplo uplo = uplo_of(call, uplo_in);
  const Op op = op_of(call, trans);
  const Stack a = call.input("a", a_in);
  const Stack b = two ? call.input("b", b_in) : a;
  if (is_complex(a.dtype) && op == (hermitian ? Op::transpose : Op::adjoint)) {
    call.subject("trans").refuse(
        PyExc_ValueError,
        fmt::format("must be 'N' or '{}' for complex arrays", hermitian ? 'C' : 'T'));
  }
  const Number alpha = call.scalar("alpha", alpha_in, hermitian && !two);
  const Number beta = beta_of(call, beta_in, out, hermitian);
  const auto rule = [op](const Size& first, const Size& second) {
    const Index order = op == Op::none ? first.rows : first.cols;
    return first.rows == second.rows && first.cols == second.cols
               ? std::optional(Size{order, order})
               : std::nullopt;
  };
  const Stack c = call.result(out, call.match(a, b, rule, "they must be of one size"));
  if (c.is_empty()) {
    return call.finish();
  }
  if (out.is_none()) {
    call.job().zero_beyond(c, uplo);
  }
  const Stack first = applied(op, call.apart(a)).broadcast(c.batch);
  call.job().add([=, where = call.where(),
                  second =
                      two ? applied(op, call.apart(b)).broadcast(c.batch) : Stack{}](Queue& queue) {
    with_output(c, [&]<class T>(T, const auto& output) {
      const Typed<T> x{first};
      if (two) {
        const Typed<T> y{second};
        hermitian ? her2k(queue, uplo, narrowed<T>(alpha), x.input(), y.input(), beta.real(),
                          output, where)
                  : syr2k(queue, uplo, narrowed<T>(alpha), x.input(), y.input(), narrowed<T>(beta),
                          output, where);
      } else {
        hermitian
            ? herk(queue, uplo, alpha.real(), x.input(), beta.real(), output, where)
            : syrk(queue, uplo, narrowed<T>(alpha), x.input(), narrowed<T>(beta), output, where);
      }
    });
  });
  return call.finish();
}

// trmm, trsm, and solve_triangular, which is trsm with a check of the diagonal.
nb::object triangular(std::string_view routine, nb::handle a_in, nb::handle b_in,
                      nb::handle side_in, nb::handle uplo_in, nb::handle trans, nb::handle diag_in,
                      nb::handle alpha_in, nb::handle out, nb::handle on) {
  Call call{routine, on};
  const Side side = side_of(call, side_in);
  const Op op = op_of(call, trans);
  const Uplo uplo =
      (uplo_of(call, uplo_in) == Uplo::lower) == (op == Op::none) ? Uplo::lower : Uplo::upper;
  const Diag diag = diag_of(call, diag_in);
  const Stack a = call.input("a", a_in);
  const Stack b = call.input("b", b_in, side == Side::left ? Vector::column : Vector::row);
  const Number alpha = call.scalar("alpha", alpha_in);
  const Stack x = call.result(out, beside_square(call, a, b, side));
  const bool checks = routine == "solve_triangular" && diag == Diag::non_unit && !a.is_empty();
  if (x.is_empty() && !checks) {
    return call.finish();
  }
  const Stack diagonals = checks ? checked_diagonals(call, a) : Stack{};
  for (const Piece& piece : pieces_of(call.job(), a, out.is_none() && a.batch == x.batch)) {
    if (checks) {
      call.job().copy(piece.of(a).diagonals(), piece.of(diagonals));
      call.settle();
    }
    if (x.is_empty()) {
      continue;
    }
    const Stack part = piece.of(x);
    const Stack triangle = applied(op, call.apart(piece.of(a))).broadcast(part.batch);
    call.assign(piece.of(b.broadcast(x.batch)), part);
    call.job().add([=, where = call.where(), solves = routine != "trmm"](Queue& queue) {
      with_output(part, [&]<class T, class Output>(T, const Output& output) {
        (solves ? trsm<Output> : trmm<Output>)(queue, side, uplo, diag, narrowed<T>(alpha),
                                               Typed<T>{triangle}.input(), output, where);
      });
    });
  }
  return call.finish();
}

}  // namespace

void bind_blas(nb::module_& module) {
  bind_function(module, "product", product);
  bind_function(module, "symmetric_product", symmetric_product);
  bind_function(module, "rank_update", rank_update);
  bind_function(module, "triangular", triangular);
}

}  // namespace shoal::python
