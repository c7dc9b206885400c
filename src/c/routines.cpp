// Each routine lists its arguments, in the order of its namesake in C++.

#include "c/arguments.hpp"

using shoal::c::Arguments;
using shoal::c::routine;
using shoal::detail::Routine;

shoal_status shoal_gemm(shoal_queue queue, shoal_scalar alpha, shoal_batch a, shoal_batch b,
                        shoal_scalar beta, shoal_batch c) {
  return routine("gemm", queue, [&](Arguments& call) {
    call(Routine::gemm, a.type)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("B", b)
        .scalar("beta", beta)
        .summable("C", c)
        .submit();
  });
}

shoal_status shoal_gemv(shoal_queue queue, shoal_scalar alpha, shoal_batch a, shoal_batch x,
                        shoal_scalar beta, shoal_batch y) {
  return routine("gemv", queue, [&](Arguments& call) {
    call(Routine::gemv, a.type)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("x", x)
        .scalar("beta", beta)
        .summable("y", y)
        .submit();
  });
}

shoal_status shoal_symm(shoal_queue queue, shoal_side side, shoal_uplo uplo, shoal_scalar alpha,
                        shoal_batch a, shoal_batch b, shoal_scalar beta, shoal_batch c) {
  return routine("symm", queue, [&](Arguments& call) {
    call(Routine::symm, a.type)
        .side(side)
        .uplo(uplo)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("B", b)
        .scalar("beta", beta)
        .operand("C", c)
        .submit();
  });
}

shoal_status shoal_hemm(shoal_queue queue, shoal_side side, shoal_uplo uplo, shoal_scalar alpha,
                        shoal_batch a, shoal_batch b, shoal_scalar beta, shoal_batch c) {
  return routine("hemm", queue, [&](Arguments& call) {
    call(Routine::hemm, a.type)
        .side(side)
        .uplo(uplo)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("B", b)
        .scalar("beta", beta)
        .operand("C", c)
        .submit();
  });
}

shoal_status shoal_syrk(shoal_queue queue, shoal_uplo uplo, shoal_scalar alpha, shoal_batch a,
                        shoal_scalar beta, shoal_batch c) {
  return routine("syrk", queue, [&](Arguments& call) {
    call(Routine::syrk, a.type)
        .uplo(uplo)
        .scalar("alpha", alpha)
        .operand("A", a)
        .scalar("beta", beta)
        .operand("C", c)
        .submit();
  });
}

shoal_status shoal_herk(shoal_queue queue, shoal_uplo uplo, shoal_scalar alpha, shoal_batch a,
                        shoal_scalar beta, shoal_batch c) {
  return routine("herk", queue, [&](Arguments& call) {
    call(Routine::herk, a.type)
        .uplo(uplo)
        .real_scalar("alpha", alpha)
        .operand("A", a)
        .real_scalar("beta", beta)
        .operand("C", c)
        .submit();
  });
}

shoal_status shoal_syr2k(shoal_queue queue, shoal_uplo uplo, shoal_scalar alpha, shoal_batch a,
                         shoal_batch b, shoal_scalar beta, shoal_batch c) {
  return routine("syr2k", queue, [&](Arguments& call) {
    call(Routine::syr2k, a.type)
        .uplo(uplo)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("B", b)
        .scalar("beta", beta)
        .operand("C", c)
        .submit();
  });
}

shoal_status shoal_her2k(shoal_queue queue, shoal_uplo uplo, shoal_scalar alpha, shoal_batch a,
                         shoal_batch b, shoal_scalar beta, shoal_batch c) {
  return routine("her2k", queue, [&](Arguments& call) {
    call(Routine::her2k, a.type)
        .uplo(uplo)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("B", b)
        .real_scalar("beta", beta)
        .operand("C", c)
        .submit();
  });
}

shoal_status shoal_trmm(shoal_queue queue, shoal_side side, shoal_uplo uplo, shoal_diag diag,
                        shoal_scalar alpha, shoal_batch a, shoal_batch b) {
  return routine("trmm", queue, [&](Arguments& call) {
    call(Routine::trmm, a.type)
        .side(side)
        .uplo(uplo)
        .diag(diag)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("B", b)
        .submit();
  });
}

shoal_status shoal_trsm(shoal_queue queue, shoal_side side, shoal_uplo uplo, shoal_diag diag,
                        shoal_scalar alpha, shoal_batch a, shoal_batch b) {
  return routine("trsm", queue, [&](Arguments& call) {
    call(Routine::trsm, a.type)
        .side(side)
        .uplo(uplo)
        .diag(diag)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("B", b)
        .submit();
  });
}

shoal_status shoal_trsv(shoal_queue queue, shoal_uplo uplo, shoal_diag diag, shoal_scalar alpha,
                        shoal_batch a, shoal_batch x) {
  return routine("trsv", queue, [&](Arguments& call) {
    call(Routine::trsv, a.type)
        .uplo(uplo)
        .diag(diag)
        .scalar("alpha", alpha)
        .operand("A", a)
        .operand("x", x)
        .submit();
  });
}

shoal_status shoal_copy(shoal_queue queue, shoal_batch x, shoal_batch y) {
  return routine("copy", queue, [&](Arguments& call) {
    call(Routine::copy, x.type).operand("X", x).operand("Y", y).submit();
  });
}

shoal_status shoal_convert(shoal_queue queue, shoal_batch x, shoal_batch y) {
  return routine("convert", queue, [&](Arguments& call) {
    call(Routine::convert, x.type).operand("X", x).converted("Y", y).submit();
  });
}

shoal_status shoal_fill(shoal_queue queue, shoal_scalar value, shoal_batch y) {
  return routine("fill", queue, [&](Arguments& call) {
    call(Routine::fill, y.type).fill_value(value).operand("Y", y).submit();
  });
}

shoal_status shoal_fill_triangle(shoal_queue queue, shoal_uplo uplo, shoal_diag diag,
                                 shoal_scalar value, shoal_batch y) {
  return routine("fill_triangle", queue, [&](Arguments& call) {
    call(Routine::fill, y.type).uplo(uplo).diag(diag).fill_value(value).operand("Y", y).submit();
  });
}

shoal_status shoal_swap(shoal_queue queue, shoal_batch x, shoal_batch y) {
  return routine("swap", queue, [&](Arguments& call) {
    call(Routine::swap, x.type).operand("X", x).operand("Y", y).submit();
  });
}

shoal_status shoal_scal(shoal_queue queue, shoal_scalar alpha, shoal_batch x) {
  return routine("scal", queue, [&](Arguments& call) {
    call(Routine::scal, x.type).scalar("alpha", alpha).operand("X", x).submit();
  });
}

shoal_status shoal_axpy(shoal_queue queue, shoal_scalar alpha, shoal_batch x, shoal_batch y) {
  return routine("axpy", queue, [&](Arguments& call) {
    call(Routine::axpy, x.type).scalar("alpha", alpha).operand("X", x).summable("Y", y).submit();
  });
}

shoal_status shoal_rot(shoal_queue queue, shoal_batch x, shoal_batch y, shoal_scalar cosine,
                       shoal_scalar sine) {
  return routine("rot", queue, [&](Arguments& call) {
    call(Routine::rot, x.type)
        .operand("X", x)
        .operand("Y", y)
        .real_scalar("cosine", cosine)
        .scalar("sine", sine)
        .submit();
  });
}

shoal_status shoal_dot(shoal_queue queue, shoal_batch x, shoal_batch y, void* results,
                       shoal_index results_size) {
  return routine("dot", queue, [&](Arguments& call) {
    call(Routine::dot, x.type)
        .operand("X", x)
        .operand("Y", y)
        .numbers(results, results_size)
        .submit();
  });
}

shoal_status shoal_dotu(shoal_queue queue, shoal_batch x, shoal_batch y, void* results,
                        shoal_index results_size) {
  return routine("dotu", queue, [&](Arguments& call) {
    call(Routine::dotu, x.type)
        .operand("X", x)
        .operand("Y", y)
        .numbers(results, results_size)
        .submit();
  });
}

shoal_status shoal_nrm2(shoal_queue queue, shoal_batch x, void* results, shoal_index results_size) {
  return routine("nrm2", queue, [&](Arguments& call) {
    call(Routine::nrm2, x.type).operand("X", x).real_numbers(results, results_size).submit();
  });
}

shoal_status shoal_asum(shoal_queue queue, shoal_batch x, void* results, shoal_index results_size) {
  return routine("asum", queue, [&](Arguments& call) {
    call(Routine::asum, x.type).operand("X", x).real_numbers(results, results_size).submit();
  });
}

shoal_status shoal_iamax(shoal_queue queue, shoal_batch x, shoal_index* results,
                         shoal_index results_size) {
  return routine("iamax", queue, [&](Arguments& call) {
    call(Routine::iamax, x.type).operand("X", x).span(results, results_size).submit();
  });
}

shoal_status shoal_divide(shoal_queue queue, shoal_type type, const void* numerators,
                          const void* denominators, void* results, shoal_index size) {
  return routine("divide", queue, [&](Arguments& call) {
    const auto column = [&](const void* data) {
      return shoal_single(type, shoal_column(data, size, 1));
    };
    call(Routine::divide, type)
        .operand("numerators", column(numerators))
        .operand("denominators", column(denominators))
        .numbers(results, size)
        .submit();
  });
}

shoal_status shoal_potrf(shoal_queue queue, shoal_uplo uplo, shoal_batch a, int32_t* info,
                         shoal_index info_size) {
  return routine("potrf", queue, [&](Arguments& call) {
    call(Routine::potrf, a.type).uplo(uplo).operand("A", a).span(info, info_size).submit();
  });
}

shoal_status shoal_potrs(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch b,
                         int32_t* info, shoal_index info_size) {
  return routine("potrs", queue, [&](Arguments& call) {
    call(Routine::potrs, a.type)
        .uplo(uplo)
        .operand("A", a)
        .operand("B", b)
        .optional_info(info, info_size)
        .submit();
  });
}

shoal_status shoal_potri(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch x,
                         int32_t* info, shoal_index info_size) {
  return routine("potri", queue, [&](Arguments& call) {
    call(Routine::potri, a.type)
        .uplo(uplo)
        .operand("A", a)
        .operand("X", x)
        .optional_info(info, info_size)
        .submit();
  });
}

shoal_status shoal_getrf(shoal_queue queue, shoal_batch a, int32_t* pivots, shoal_index pivots_size,
                         int32_t* info, shoal_index info_size) {
  return routine("getrf", queue, [&](Arguments& call) {
    call(Routine::getrf, a.type)
        .operand("A", a)
        .span(pivots, pivots_size)
        .span(info, info_size)
        .submit();
  });
}

shoal_status shoal_getrs(shoal_queue queue, shoal_op op, shoal_batch a, const int32_t* pivots,
                         shoal_index pivots_size, shoal_batch b, int32_t* info,
                         shoal_index info_size) {
  return routine("getrs", queue, [&](Arguments& call) {
    call(Routine::getrs, a.type)
        .op(op)
        .operand("A", a)
        .span(pivots, pivots_size)
        .operand("B", b)
        .optional_info(info, info_size)
        .submit();
  });
}

shoal_status shoal_getri(shoal_queue queue, shoal_batch a, const int32_t* pivots,
                         shoal_index pivots_size, shoal_batch x, int32_t* info,
                         shoal_index info_size) {
  return routine("getri", queue, [&](Arguments& call) {
    call(Routine::getri, a.type)
        .operand("A", a)
        .span(pivots, pivots_size)
        .operand("X", x)
        .optional_info(info, info_size)
        .submit();
  });
}

shoal_status shoal_laswp(shoal_queue queue, shoal_op op, shoal_index steps, const int32_t* pivots,
                         shoal_index pivots_size, shoal_batch b) {
  return routine("laswp", queue, [&](Arguments& call) {
    call(Routine::laswp, b.type)
        .op(op)
        .steps(steps)
        .span(pivots, pivots_size)
        .operand("B", b)
        .submit();
  });
}

shoal_status shoal_solve(shoal_queue queue, shoal_batch a, shoal_batch b, shoal_batch x,
                         int32_t* info, shoal_index info_size) {
  return routine("solve", queue, [&](Arguments& call) {
    call(Routine::solve, a.type)
        .operand("A", a)
        .operand("B", b)
        .operand("X", x)
        .span(info, info_size)
        .submit();
  });
}

shoal_status shoal_solve_positive(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch b,
                                  shoal_batch x, int32_t* info, shoal_index info_size) {
  return routine("solve_positive", queue, [&](Arguments& call) {
    call(Routine::solve_positive, a.type)
        .uplo(uplo)
        .operand("A", a)
        .operand("B", b)
        .operand("X", x)
        .span(info, info_size)
        .submit();
  });
}

shoal_status shoal_inverse(shoal_queue queue, shoal_batch a, shoal_batch x, int32_t* info,
                           shoal_index info_size) {
  return routine("inverse", queue, [&](Arguments& call) {
    call(Routine::inverse, a.type).operand("A", a).operand("X", x).span(info, info_size).submit();
  });
}

shoal_status shoal_determinant(shoal_queue queue, shoal_batch a, void* results,
                               shoal_index results_size) {
  return routine("determinant", queue, [&](Arguments& call) {
    call(Routine::determinant, a.type).operand("A", a).numbers(results, results_size).submit();
  });
}

shoal_status shoal_slogdet(shoal_queue queue, shoal_batch a, void* signs, void* logs,
                           shoal_index size) {
  return routine("slogdet", queue, [&](Arguments& call) {
    call(Routine::slogdet, a.type)
        .operand("A", a)
        .numbers(signs, size)
        .real_numbers(logs, size)
        .submit();
  });
}

shoal_status shoal_eigh(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch w,
                        shoal_batch v, int32_t* info, shoal_index info_size) {
  return routine("eigh", queue, [&](Arguments& call) {
    call(Routine::eigh, a.type)
        .uplo(uplo)
        .operand("A", a)
        .real_operand("W", w)
        .operand("V", v)
        .span(info, info_size)
        .submit();
  });
}

shoal_status shoal_eigvalsh(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch w,
                            int32_t* info, shoal_index info_size) {
  return routine("eigvalsh", queue, [&](Arguments& call) {
    call(Routine::eigvalsh, a.type)
        .uplo(uplo)
        .operand("A", a)
        .real_operand("W", w)
        .span(info, info_size)
        .submit();
  });
}

shoal_status shoal_svd(shoal_queue queue, shoal_batch a, shoal_batch u, shoal_batch s,
                       shoal_batch vh, int32_t* info, shoal_index info_size) {
  return routine("svd", queue, [&](Arguments& call) {
    call(Routine::svd, a.type)
        .operand("A", a)
        .operand("U", u)
        .real_operand("S", s)
        .operand("Vh", vh)
        .span(info, info_size)
        .submit();
  });
}

shoal_status shoal_svdvals(shoal_queue queue, shoal_batch a, shoal_batch s, int32_t* info,
                           shoal_index info_size) {
  return routine("svdvals", queue, [&](Arguments& call) {
    call(Routine::svdvals, a.type)
        .operand("A", a)
        .real_operand("S", s)
        .span(info, info_size)
        .submit();
  });
}

shoal_status shoal_qr(shoal_queue queue, shoal_batch a, shoal_batch q, shoal_batch r) {
  return routine("qr", queue, [&](Arguments& call) {
    call(Routine::qr, a.type).operand("A", a).operand("Q", q).operand("R", r).submit();
  });
}

shoal_status shoal_lstsq(shoal_queue queue, shoal_batch a, shoal_batch b, shoal_batch x,
                         int32_t* info, shoal_index info_size) {
  return routine("lstsq", queue, [&](Arguments& call) {
    call(Routine::lstsq, a.type)
        .operand("A", a)
        .operand("B", b)
        .operand("X", x)
        .span(info, info_size)
        .submit();
  });
}
