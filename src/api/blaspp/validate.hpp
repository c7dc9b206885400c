#pragma once

#include "api/blaspp/arguments.hpp"
#include "ops/lowering/operand.hpp"
#include "ops/routines.hpp"

// Reads and checks the items of a level-3 call.
namespace shoal::blaspp {

template <class T>
T entry(const detail::List<T>& list, Index i, T absent = {}) {
  return list.size < 0 ? absent : ops::read_entry<T>(list.data, list.size == 1 ? 0 : i);
}

/// One item, or one group, without its scalars and addresses.
struct ItemShape {
  ItemShape(const detail::MatrixCall& call, Index i);

  Side side;
  Uplo uplo;
  Diag diag;
  Stored a;
  Stored b;
  Stored c;
};

/// Whether all items have one `ItemShape`.
inline bool is_uniform(const detail::MatrixCall& call) {
  return std::max({call.side.size, call.uplo.size, call.trans.size, call.trans_b.size,
                   call.diag.size, call.m.size, call.n.size, call.k.size, call.lda.size,
                   call.ldb.size, call.ldc.size}) <= 1;
}

/// The first thing that is wrong with item i.
ArgumentCheck check_item(const detail::MatrixCall& call, Index i);

/// As a validator, where `shapes` items or groups have `items` addresses in all.
void validate(const detail::MatrixCall& call, std::size_t shapes, std::size_t items,
              std::vector<std::int64_t>& info);

}  // namespace shoal::blaspp
