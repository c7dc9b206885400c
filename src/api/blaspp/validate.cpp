#include "api/blaspp/validate.hpp"

#include "support/format.hpp"

namespace shoal::blaspp {
namespace {

using detail::MatrixCall;
using Kind = ops::Level3Routine::Kind;

void check_lengths(const MatrixCall& call, Index shapes, Index items, Index info) {
  const ops::Level3Routine& routine = ops::describe<ops::Level3Routine>(call.routine);
  const auto refuse = [&](const char* name, Index size, const char* choices, Index needed) {
    throw InvalidArgument(formatted("batch::{}: {} has {} entries, but must have {}{}",
                                    routine.name, name, size, choices, needed));
  };
  const auto values = [&](const char* name, const auto& list) {
    if (list.size >= 0 && list.size != 1 && list.size != shapes) {
      refuse(name, list.size, "1 or ", shapes);
    }
  };
  const auto pointers = [&](const char* name, const auto& list, bool output) {
    if (list.size >= 0 && list.size < items && (output || list.size != 1)) {
      refuse(name, list.size, output ? "at least " : "1 or at least ", items);
    }
  };
  values("side", call.side);
  values("uplo", call.uplo);
  values(routine.kind == Kind::general ? "transA" : "trans", call.trans);
  values("transB", call.trans_b);
  values("diag", call.diag);
  values("m", call.m);
  values("n", call.n);
  values("k", call.k);
  values("alpha", call.alpha);
  pointers("A", call.a, false);
  values("lda", call.lda);
  pointers("B", call.b, routine.kind == Kind::triangular);
  values("ldb", call.ldb);
  values("beta", call.beta);
  pointers("C", call.c, true);
  values("ldc", call.ldc);
  if (info > 1 && info != shapes) {
    refuse("info", info, "0, 1 or ", shapes);
  }
}

}  // namespace

ItemShape::ItemShape(const MatrixCall& call, Index i)
    : side(entry(call.side, i, Side::Left)),
      uplo(entry(call.uplo, i, Uplo::Lower)),
      diag(entry(call.diag, i, Diag::NonUnit)) {
  const Kind kind = ops::describe<ops::Level3Routine>(call.routine).kind;
  const Op trans = entry(call.trans, i, Op::NoTrans);
  const std::int64_t n = entry(call.n, i);
  const std::int64_t m = entry(call.m, i, n);
  const std::int64_t k = entry(call.k, i, side == Side::Left ? m : n);
  a = {call.layout, trans, call.k.size < 0 ? k : m, k, entry(call.lda, i)};
  b = {call.layout, entry(call.trans_b, i, Op::NoTrans), kind == Kind::general ? k : m, n,
       entry(call.ldb, i)};
  if (kind == Kind::rank_update) {
    b = {call.layout, trans, n, k, b.ld};
  }
  c = {call.layout, Op::NoTrans, m, n, entry(call.ldc, i)};
}

// A code is minus the argument's place in the signature, the layout being the first. BLAS++ departs
// from that only in gemm's lda.
ArgumentCheck check_item(const MatrixCall& call, Index i) {
  const ops::Level3Routine& routine = ops::describe<ops::Level3Routine>(call.routine);
  const bool gemm = routine.kind == Kind::general;
  const ItemShape item(call, i);
  ArgumentCheck check;
  int code = -1;
  const auto takes = [&](const auto& list) { return list.size >= 0 && --code < 0; };
  if (takes(call.side)) {
    check.side(item.side, code);
  }
  if (takes(call.uplo)) {
    check.uplo(item.uplo, code);
  }
  if (takes(call.trans)) {
    const bool picky = routine.kind == Kind::rank_update && math::is_complex(call.type);
    check.op(gemm ? "transA" : "trans", item.a.op, code,
             picky ? std::optional(routine.hermitian ? Op::Trans : Op::ConjTrans) : std::nullopt);
  }
  if (takes(call.trans_b)) {
    check.op("transB", item.b.op, code);
  }
  if (takes(call.diag)) {
    check.diag(item.diag, code);
  }
  for (const auto& [name, sizes] : {std::pair{"m", &call.m}, {"n", &call.n}, {"k", &call.k}}) {
    if (takes(*sizes)) {
      check.at_least(name, entry(*sizes, i), 0, code);
    }
  }
  code -= 3;  // past alpha and A
  check.at_least("lda", item.a.ld, item.a.least_ld(), gemm ? -8 : code);
  if (call.ldb.size >= 0) {
    check.at_least("ldb", item.b.ld, item.b.least_ld(), code -= 2);
  }
  if (call.ldc.size >= 0) {
    check.at_least("ldc", item.c.ld, item.c.least_ld(), code - 3);
  }
  return check;
}

void validate(const MatrixCall& call, std::size_t shapes, std::size_t items,
              std::vector<std::int64_t>& info) {
  const std::string name =
      formatted("batch::{}", ops::describe<ops::Level3Routine>(call.routine).name);
  ArgumentCheck whole;
  whole.layout(call.layout);
  whole.at_least("batch", static_cast<Index>(items), 0);
  whole.raise(name.c_str());
  const auto count = static_cast<Index>(shapes);
  check_lengths(call, count, static_cast<Index>(items), std::ssize(info));

  std::optional<std::string> first;
  std::ranges::fill(info, 0);
  const bool alike = is_uniform(call);
  for (Index i = 0; i < count && (i == 0 || !alike || (first && info.size() > 1)); ++i) {
    const ArgumentCheck check = check_item(call, i);
    if (const auto& fault = check.fault()) {
      if (!first) {
        first = formatted("{}: {} {}: {} (info = {})", name, shapes == items ? "item" : "group", i,
                          fault->cause, fault->code);
      }
      if (info.size() > 1) {
        info[i] = fault->code;
      } else if (!info.empty() && (info[0] == 0 || fault->code > info[0])) {
        info[0] = fault->code;
      }
    }
  }
  if (first) {
    throw InvalidArgument(*first);
  }
}

void detail::check(const MatrixCall& call, std::size_t batch, std::vector<std::int64_t>& info) {
  validate(call, batch, batch, info);
}

}  // namespace shoal::blaspp
