// The batched BLAS of MKL and OpenBLAS, with 32-bit integers.

#include "api/batch/call.hpp"
#include "api/batch/groups.hpp"
#include "api/blaspp/arguments.hpp"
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
  explicit Reader(const detail::BatchBlasCall& call)
      : type_(call.type), strides_(call.strided ? &call.strides : nullptr) {
    if (call.layout != nullptr) {
      parameters.next(*call.layout == by_rows || *call.layout == by_columns);
      layout_ = *call.layout == by_rows ? Layout::RowMajor : Layout::ColMajor;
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
  Layout layout_ = Layout::ColMajor;
  const Strides* strides_;
};

int trans_of(const detail::BatchBlasCall& call, const void* options, int g) {
  if (call.layout != nullptr) {
    return static_cast<const int*>(options)[g];
  }
  switch (static_cast<const char*>(options)[g] | 0x20) {
    case 'n': return no_trans;
    case 't': return transpose;
    case 'c': return conj_trans;
    default: return 0;
  }
}

/// Reads the parameters of group g, up to its count.
Reader read_group(const detail::BatchBlasCall& call, int g) {
  Reader reader(call);
  const Index offset = g * math::size_of(call.type);
  const void* const alpha = displaced(call.alpha, offset);
  const void* const beta = displaced(call.beta, offset);
  const int trans = trans_of(call, call.trans_a, g);
  const auto ld = [&](std::size_t operand) { return call.lds[operand][g]; };
  if (call.routine == Routine::gemm) {
    reader.gemm(trans, trans_of(call, call.trans_b, g), call.m[g], call.n[g], call.k[g], alpha,
                ld(0), ld(1), beta, ld(2));
  } else if (call.routine == Routine::trsm) {
    reader.trsm(call.side[g], call.uplo[g], trans, call.diag[g], call.m[g], call.n[g], alpha, ld(0),
                ld(1));
  } else if (call.routine == Routine::syrk) {
    reader.syrk(call.uplo[g], trans, call.n[g], call.k[g], alpha, ld(0), beta, ld(1));
  } else {
    reader.gemv(trans, call.m[g], call.n[g], alpha, ld(0), ld(1), beta, ld(2));
  }
  return reader;
}

int run_in_groups(const detail::BatchBlasCall& call) {
  if (const int wrong = Reader(call).parameters.wrong(); wrong != 0) {
    return wrong;
  }
  if (call.count < 0) {  // there is no group whose parameters could be counted
    const int place = call.routine == Routine::gemm ? 14 : call.routine == Routine::syrk ? 11 : 12;
    return place + (call.layout != nullptr ? 1 : 0);
  }
  std::vector<Group> groups;
  groups.reserve(call.count);
  for (int g = 0; g < call.count; ++g) {
    Reader reader = read_group(call, g);
    if (const int wrong = reader.parameters.next().next(call.sizes[g] >= 0).wrong(); wrong != 0) {
      return wrong;
    }
    reader.group.size = call.sizes[g];
    groups.push_back(reader.group);
  }
  run_groups(call.routine, call.type, groups, call.operands);
  return 0;
}

}  // namespace

int run_blas(const detail::BatchBlasCall& call) noexcept {
  int wrong = 0;
  attempt(call.name, [&] {
    if (!call.strided) {
      wrong = run_in_groups(call);
      return;
    }
    Reader reader = read_group(call, 0);
    reader.group.size = call.count;
    wrong = reader.parameters.next(call.count >= 0).wrong();
    if (wrong == 0) {
      run_strided(call.routine, call.type, reader.group, call.operands, call.strides);
    }
  });
  return wrong;
}

}  // namespace shoal::batch
