#include "ops/fused/rounds.hpp"

#include <algorithm>

namespace shoal::ops {
namespace {

Index staged_size(const Fused& op, const Fused::Bin& bin, std::size_t k) {
  const Port& port = bin.shape.function->ports[k];
  return op.operands[k].summed && port.is_written() ? port.rows * port.cols * math::size_of(op.type)
                                                    : 0;
}

Index staged_before(const Fused& op, const Fused::Bin& bin, std::size_t end) {
  Index bytes = 0;
  for (std::size_t k = 0; k < end; ++k) {
    bytes += staged_size(op, bin, k);
  }
  return bytes;
}

}  // namespace

Index Round::staged_bytes(const Fused& op, const Fused::Bin& bin) {
  return staged_before(op, bin, op.operands.size());
}

Layout Round::layout(const Fused& op, const Fused::Bin& bin, std::size_t k) {
  const Port& port = bin.shape.function->ports[k];
  const Layout& given = bin.shape.layouts[k];
  if (!op.operands[k].summed) {
    return given;
  }
  const bool by_rows = given.col_stride == 1;  // as the outputs lie
  return layout_of(
      {nullptr, port.rows, port.cols, by_rows ? port.cols : 1, by_rows ? 1 : port.rows}, false);
}

Addresses Round::addresses(std::size_t k, Index item, Index length) const {
  if (!op->operands[k].summed) {
    return op->operands[k].addresses.part(item, length);
  }
  const Index size = staged_size(*op, *bin, k);
  return {displaced(staging, staged_before(*op, *bin, k) * count + (item - first) * size), size};
}

std::vector<Accumulate> Round::additions() const {
  std::vector<Accumulate> all;
  for (std::size_t k = 0; k < op->operands.size(); ++k) {
    if (staged_size(*op, *bin, k) == 0) {
      continue;
    }
    const Addresses staged = addresses(k, first, count);
    std::vector<std::pair<std::uintptr_t, Index>> terms(count);
    for (Index i = 0; i < count; ++i) {
      terms[i] = {address_of(op->operands[k].addresses[first + i]), i};
    }
    std::ranges::sort(terms);
    Accumulate& sum = all.emplace_back();
    sum.type = op->type;
    sum.alpha.constant = 1;
    sum.x.list.reserve(count);
    for (const auto& [target, i] : terms) {
      if (sum.y.list.empty() || address_of(sum.y.list.back()) != target) {
        sum.y.list.push_back(op->operands[k].addresses[first + i]);
        sum.starts.push_back(std::ssize(sum.x.list));
      }
      sum.x.list.push_back(staged[i]);
    }
    sum.starts.push_back(count);
    sum.items = std::ssize(sum.y.list);
    const Port& port = bin->shape.function->ports[k];
    sum.only_bin = {
        {port.rows, port.cols, bin->shape.layouts[k], layout(*op, *bin, k)}, 0, sum.items};
  }
  return all;
}

}  // namespace shoal::ops
