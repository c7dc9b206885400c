// Level 2, as level 3 on a column.

#include "api/blaspp/arguments.hpp"
#include "ops/lowering/operand.hpp"
#include "support/host/platform.hpp"

#include <array>

namespace shoal::blaspp::detail {
namespace {

enum class Use : std::uint8_t { product, outer_product, update, in_place };

struct Level2Traits {
  const char* name;
  Routine routine;
  Use use;
  bool takes_y = true;
};

/// In the order of `Level2Routine`.
constexpr std::array<Level2Traits, 11> level2_routines{{
    {"gemv", Routine::gemv, Use::product},
    {"ger", Routine::gemm, Use::outer_product},
    {"geru", Routine::gemm, Use::outer_product},
    {"hemv", Routine::hemm, Use::product},
    {"symv", Routine::symm, Use::product},
    {"her", Routine::herk, Use::update, false},
    {"syr", Routine::syrk, Use::update, false},
    {"her2", Routine::her2k, Use::update},
    {"syr2", Routine::syr2k, Use::update},
    {"trmv", Routine::trmm, Use::in_place, false},
    {"trsv", Routine::trsv, Use::in_place, false},
}};

Values or_one(Scalar scalar) {
  static constexpr double one = 1;
  return values_of(scalar.data != nullptr ? scalar : plain(one));
}

void check_matrix_vector(const MatrixVectorCall& call, const Level2Traits& traits,
                         const Stored& a) {
  ArgumentCheck check;
  check.layout(call.layout);
  check.uplo(call.uplo);
  check.op("trans", call.trans);
  check.diag(call.diag);
  const bool square = traits.routine != Routine::gemv && traits.use != Use::outer_product;
  check.at_least(square ? "n" : "m", call.m, 0);
  check.at_least("n", call.n, 0);
  check.at_least("lda", call.lda, a.least_ld());
  check.increment("incx", call.x.inc);
  check.increment("incy", call.y.inc);
  if (call.m > 0 && call.n > 0) {
    const auto needed = [&](const char* name, const void* pointer, bool output) {
      if (output || !ops::known_zero(or_one(call.alpha), 0)) {
        check.pointer(name, pointer);
      }
    };
    needed("A", call.a, traits.use == Use::outer_product || traits.use == Use::update);
    needed("x", call.x.data, false);
    if (traits.takes_y) {
      needed("y", call.y.data, traits.use == Use::product);
    }
  }
  check.raise(traits.name);
}

}  // namespace

void run(const MatrixVectorCall& call, Queue& queue) {
  const platform::StandardFloatMode float_mode;
  const Level2Traits& traits = level2_routines[static_cast<std::size_t>(call.routine)];
  const bool turned = call.trans != Op::NoTrans;
  const Stored stored{call.layout, call.trans, turned ? call.n : call.m, turned ? call.m : call.n,
                      call.lda};
  check_matrix_vector(call, traits, stored);
  if (call.m == 0 || call.n == 0) {
    return;
  }

  const bool outer = traits.use == Use::outer_product;
  const Operand a = lone(stored.view(call.a), call.type);
  const Operand x =
      lone(column_of(call.x, outer ? stored.rows : stored.cols, call.type), call.type);
  const View y_column = column_of(call.y, outer ? stored.cols : stored.rows, call.type);
  const Operand y =
      lone(shoal::detail::flipped(y_column, outer, call.routine == Level2Routine::ger), call.type);

  const shoal::Uplo triangle = triangle_of(call.uplo, call.trans);
  const shoal::Diag diagonal = diagonal_of(call.diag);
  const Values uplo{&triangle};
  const Values diag{&diagonal};
  const Values alpha = or_one(call.alpha);
  const Values beta = or_one(call.beta);
  shoal::detail::Call erased{traits.routine, call.where};
  if (outer || traits.use == Use::update) {
    erased.operands = {&x, traits.takes_y ? &y : &a, traits.takes_y ? &a : nullptr};
  } else {
    erased.operands = {&a, &x, traits.takes_y ? &y : nullptr};
  }
  erased.scalars = {&alpha, traits.use != Use::in_place ? &beta : nullptr};
  erased.uplo = &uplo;
  erased.diag = &diag;
  shoal::detail::submit(queue.base(), erased);
}

}  // namespace shoal::blaspp::detail
