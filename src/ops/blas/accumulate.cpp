#include "ops/blas/accumulate.hpp"

#include "ops/lowering/driver.hpp"
#include "ops/operation.hpp"

namespace shoal::ops {

inline std::uint64_t hash_of(const SumShape& shape) {
  return mix(mix(hash_of(shape.y), shape.m), shape.n);
}

void Accumulate::accesses(const Bin& bin, VisitAccess visit) const {
  const SumShape& shape = bin.shape;
  const Index size = math::size_of(type);
  visit_scalars(visit, "alpha", alpha, starts[bin.first], starts[bin.end()]);
  for_each_run(
      starts[bin.first], starts[bin.end()], !x_layouts.empty(),
      [&](Index term) { return x_layout(shape, term); },
      [&](Index first, Index count, const Layout& layout) {
        visit({"X",
               Use::read,
               {size, shape.m, shape.n, layout},
               {x, first, count, &term_order},
               Position::first,
               &alpha});
      });
  visit({"Y",
         Use::updated,
         {size, shape.m, shape.n, shape.y},
         {y, bin.first, bin.count, numbers()},
         Position::last});
}

Cost Accumulate::cost(const Bin& bin) const {
  const auto terms = static_cast<double>(starts[bin.end()] - starts[bin.first]);
  const auto elements = static_cast<double>(bin.shape.m * bin.shape.n);
  const auto outputs = static_cast<double>(bin.count);
  return {terms * elements * (math::is_complex(type) ? 8 : 2),
          (terms + outputs) * elements * static_cast<double>(math::size_of(type)), outputs};
}

namespace {

class AccumulateRules : public Lowering {
 public:
  AccumulateRules(const AccumulateRoutine& routine, const Call& call, Accumulate& lowered)
      : Lowering(routine, call), lowered_(lowered) {
    lowered.type = operand(1).type;
  }

  /// Sorts the outputs that get any term by shape, and then the terms by their outputs.
  void run() {
    auto targets = list_of<Index>(items(), dropped);
    auto shape_ids = list_of<Index>(outputs(), dropped);
    Interner<SumShape> shapes;
    for (Index i = 0; i < items(); ++i) {
      const Index output = checked_target(*call().targets, i, outputs(), "Y");
      const View y = item_view(operand(1), output);
      if (i == 0 || !is_uniform()) {
        check_term(item_view(operand(0), i), y, i);
      }
      if (!is_empty(y) && !known_zero(*call().scalars[0], i)) {
        targets[i] = output;
        if (shape_ids[output] == dropped) {
          shape_ids[output] = shapes.intern({y.rows, y.cols, layout(y)});
        }
      }
    }
    make_bins(std::move(shapes).take(), shape_ids, lowered_);
    lowered_.y.list = addresses_of(1, lowered_.order);

    std::vector<Index>& positions = shape_ids;
    for (Index i = 0; i < lowered_.items; ++i) {
      positions[lowered_.order[i]] = i;
    }
    for (Index& target : targets) {
      target = target == dropped ? dropped : positions[target];
    }
    auto [order, starts] = group_by(targets, lowered_.items);
    lowered_.x.list = addresses_of(0, order);
    lowered_.starts = std::move(starts);
    lower_scalars(call().scalars[0], std::ssize(order), order, lowered_.alpha);
    lower_layouts(order);
    lowered_.term_order = std::move(order);
  }

 private:
  [[nodiscard]] Layout layout(const View& view) const {
    return layout_of(view, view.conjugate && math::is_complex(lowered_.type));
  }

  void check_term(const View& x, const View& y, Index i) const {
    check_view("X", x, operand(0), i);
    check_output_view("Y", y, operand(1), i);
    if (!same_size(x, y)) {
      refuse(i, "X is {} and Y is {}, but they must be of one size", Size{x}, Size{y});
    }
  }

  [[nodiscard]] std::vector<void*> addresses_of(std::size_t k, std::span<const Index> order) const {
    auto list = list_of<void*>(order.size());
    std::ranges::transform(order, list.begin(),
                           [&](Index i) { return checked_address(name_of(k), operand(k), i); });
    return list;
  }

  void lower_layouts(std::span<const Index> order) {
    const auto layout_of_term = [&](Index i) { return layout(item_view(operand(0), i)); };
    bool vary = false;
    for (Accumulate::Bin& bin : lowered_.many_bins) {
      const Index first = lowered_.starts[bin.first];
      bin.shape.x = layout_of_term(order[first]);
      for (Index term = first; !is_uniform() && term < lowered_.starts[bin.end()]; ++term) {
        vary |= layout_of_term(order[term]) != bin.shape.x;
      }
    }
    std::vector<Layout> layouts(vary ? order.size() : 0);
    std::ranges::transform(order.first(layouts.size()), layouts.begin(), layout_of_term);
    lowered_.x_layouts = std::move(layouts);
  }

  Accumulate& lowered_;
};

}  // namespace

void lower(const AccumulateRoutine& routine, const Request& request) {
  auto& lowered = request.operation.what.emplace<Accumulate>();
  AccumulateRules rules(routine, request.call, lowered);
  rules.run();
  if (lowered.items > 0) {
    check_memory(rules, request);
  }
}

}  // namespace shoal::ops
