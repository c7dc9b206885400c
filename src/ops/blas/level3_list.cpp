#include "ops/blas/level3_list.hpp"

namespace shoal::ops {
namespace {

// One item as a batch of its own, in which it keeps its number.
Level3 alone(const Level3List& list, Index number) {
  const Level3List::Item& item = list[number];
  Level3 op;
  op.type = list.style.type;
  op.action = list.style.action;
  op.mirrored = list.style.mirrored;
  op.alpha.constant = list.alpha;
  op.beta.constant = list.beta;
  op.a.base = item.a;
  op.b.base = item.b;
  op.c.base = item.c;
  op.items = 1;
  op.only_bin = {shape_of(list.style, item.sizes), number, 1};
  op.only_bin.shape.right_side = list.right_side;
  return op;
}

}  // namespace

std::vector<Index> Level3List::bins() const {
  std::vector<Index> numbers;
  for (Index i = 0; i < items; ++i) {
    if ((*this)[i].sizes.m > 0) {
      numbers.push_back(i);
    }
  }
  return numbers;
}

void Level3List::accesses(Index item, VisitAccess visit) const {
  const Level3 op = alone(*this, item);
  op.accesses(op.only_bin, [&](Access access) {
    access.items.numbers = &op.order;  // so that a message names the item
    visit(access);
  });
}

Cost Level3List::cost(Index item) const {
  const Level3 op = alone(*this, item);
  return op.cost(op.only_bin);
}

void Level3List::sizes(Index item, VisitSize visit) const {
  const Level3 op = alone(*this, item);
  op.sizes(op.only_bin, visit);
}

}  // namespace shoal::ops
