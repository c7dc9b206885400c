#include "ops/fused/fused.hpp"

#include <algorithm>

namespace shoal::ops {
namespace {

Area part_of(Area whole, Part part) {
  if (part != Part::all && !is_lower(part)) {
    whole = {
        whole.size, whole.cols, whole.rows, {whole.layout.col_stride, whole.layout.row_stride}};
  }
  whole.structure = part == Part::all    ? Structure::general
                    : has_diagonal(part) ? Structure::triangular
                                         : Structure::unit_triangular;
  return whole;
}

// The other operand that has the elements of item i of operand k, if there is one.
template <class Fits>
std::size_t twin_of(const Fused& op, const Function& function, std::size_t k, Index i,
                    const Fits& fits) {
  for (std::size_t other = 0; other < op.operands.size(); ++other) {
    if (other != k && !op.operands[other].summed && fits(function.ports[other]) &&
        op.operands[other].addresses[i] == op.operands[k].addresses[i]) {
      return other;
    }
  }
  return k;
}

// An input that an output replaces is listed as a part of that output.
void visit_operand(const Fused& op, const Fused::Bin& bin, std::size_t k, VisitAccess visit) {
  const Function& function = *bin.shape.function;
  const Fused::Operand& operand = op.operands[k];
  const Port& port = function.ports[k];
  const Layout& layout = bin.shape.layouts[k];
  const Area whole{math::size_of(op.type_of(port)), port.rows, port.cols, layout};
  const auto twin = [&](Index i) {
    return twin_of(op, function, k, i, [&](const Port& other) {
      return other.is_used() && other.is_written() != port.is_written();
    });
  };
  const auto visit_run = [&](Index first, Index count, std::size_t other) {
    const Items items{operand.addresses, first, count, op.numbers()};
    if (!port.is_written()) {
      if (other == k) {
        visit({operand.name, Use::read, part_of(whole, port.read), items});
      }
      return;
    }
    const bool alike = port.read == Part::none && bin.shape.layouts[other] == layout;
    const Part read = other == k || alike ? function.ports[other].read : Part::all;
    if (read != Part::none) {
      visit({operand.name, Use::updated, part_of(whole, read), items});
    }
    if (read != Part::all) {
      const Part rest = read == Part::none ? Part::all : is_lower(read) ? Part::above : Part::below;
      visit({operand.name, Use::written, part_of(whole, rest), items});
    }
  };
  const bool listed = std::ranges::any_of(
      op.operands, [](const Fused::Operand& any) { return any.addresses.is_listed(); });
  for_each_run(bin.first, bin.end(), listed, twin, visit_run);
}

}  // namespace

bool Fused::can_fail() const {
  return std::ranges::any_of(bins(), [](const Bin& bin) { return bin.shape.function->can_fail; });
}

void Fused::note_failure(Index item, std::int32_t code) const {
  if (first_failure == nullptr) {
    return;
  }
  // The word may lie in pinned memory, so it is no std::atomic, and libc++ lacks atomic_ref.
  const std::uint64_t own = math::FirstFailure::of(number(item), code);
  std::uint64_t seen = __atomic_load_n(first_failure, __ATOMIC_RELAXED);
  while (own < seen && !__atomic_compare_exchange_n(first_failure, &seen, own, true,
                                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

void Fused::accesses(const Bin& bin, VisitAccess visit) const {
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Operand& operand = operands[k];
    if (!operand.summed && bin.shape.function->ports[k].is_used()) {
      visit_operand(*this, bin, k, visit);
    }
    // Items of several bins may target one output, so all outputs are listed with the first bin.
    for (const auto& [region, first, count] :
         bin.first == 0 ? operand.outputs.bins() : operand.outputs.bins().first(0)) {
      visit({operand.name,
             Use::updated,
             {math::size_of(type), region.m, region.n, region.layout},
             {operand.output_addresses, first, count, operand.outputs.numbers()}});
    }
  }
  if (has_info) {
    visit({"info", Use::written, {sizeof(std::int32_t)}, {info, bin.first, bin.count, numbers()}});
  }
}

Cost Fused::cost(const Bin& bin) const {
  const Function& function = *bin.shape.function;
  const auto count = static_cast<double>(bin.count);
  double multiply_adds = 0;
  for (const Step& step : function.steps) {
    multiply_adds += step.shared ? 0 : function.multiply_adds(step);
  }
  Index elements = 0;
  for (const Port& port : function.ports) {
    elements += port.is_used() && !port.shared ? port.rows * port.cols : 0;
  }
  return {count * multiply_adds * (math::is_complex(type) ? 8 : 2),
          count * static_cast<double>(elements * math::size_of(type)), count};
}

void Fused::sizes(const Bin& bin, VisitSize visit) {
  Index order = 0;
  for (const Port& port : bin.shape.function->ports) {
    order = std::max({order, port.rows, port.cols});
  }
  visit("n", order);
}

}  // namespace shoal::ops
