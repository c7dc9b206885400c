#include "ops/blas/lower.hpp"

#include "ops/blas/canonical.hpp"
#include "ops/blas/check.hpp"
#include "ops/blas/level3_accesses.hpp"
#include "ops/lowering/interner.hpp"
#include "ops/lowering/lists.hpp"

#include <span>
#include <vector>

namespace shoal::ops {
namespace {

class Lowering {
 public:
  Lowering(const detail::Level3Call& call, const Operand& output, Level3& lowered)
      : call_(call),
        routine_(traits(call.routine)),
        checker_(call, output),
        a_(*call.a),
        b_(call.b != nullptr                       ? *call.b
           : routine_.family == Family::triangular ? output
                                                   : *call.a),
        c_(output),
        lowered_(lowered) {
    lowered_.action = routine_.action;
    lowered_.mirrored = routine_.mirrored;
    lowered_.a_type = a_.type;
    lowered_.b_type = b_.type;
    lowered_.c_type = c_.type;
  }

  void run(runtime::PlanMemory* plan) {
    if (checker_.outputs() == 0 && checker_.items() == 0) {
      return;
    }
    if (call_.targets != nullptr) {
      lower_summed();
      check_accesses(nullptr, plan);
    } else if (is_uniform()) {
      lower_uniform();
      check_accesses(nullptr, plan);
    } else {
      const Level3Surveys surveys = lower_mixed();
      check_accesses(&surveys, plan);
    }
  }

  void run_apart() { lower_uniform(); }

 private:
  void check_accesses(const Level3Surveys* known, runtime::PlanMemory* plan) const {
    if (!lowered_.bins().empty()) {
      check_memory(Level3Accesses(call_, c_, checker_, known), plan);
    }
  }

  [[nodiscard]] bool is_uniform() const {
    const auto varies = [](const Values* option) { return option != nullptr && option->per_item; };
    return a_.form != Form::listed && b_.form != Form::listed && c_.form != Form::listed &&
           !varies(call_.side) && !varies(call_.uplo) && !varies(call_.diag);
  }

  [[nodiscard]] Item read_item(Index i, Index output) const {
    return {item_view(a_, i),
            item_view(b_, i),
            item_view(c_, output),
            option<Side>(call_.side, i),
            option<Uplo>(call_.uplo, i),
            option<Diag>(call_.diag, i)};
  }

  [[nodiscard]] Canonical lower_item(const Item& item, Index i) const {
    checker_.check_item(item, i);
    return canonical(routine_, item, math::is_complex(c_.type));
  }

  void lower_uniform() {
    const Index count = checker_.items();
    const Item first = read_item(0, 0);
    checker_.check_output(first.c, 0);
    Canonical item = lower_item(first, 0);
    if (item.empty()) {
      return;
    }
    if (!call_.alpha->per_item && known_zero(*call_.alpha, 0)) {
      item.shape.inputs = {};
    }
    const bool reads_inputs = item.shape.inputs.k > 0;
    bool any_null = lower_addresses(c_, count, item.c_offset, lowered_.c);
    if (reads_inputs) {
      any_null |= lower_addresses(a_, count, item.a_offset, lowered_.a);
      any_null |= lower_addresses(b_, count, item.c_offset, lowered_.b);
    }
    for (Index i = 0; any_null && i < count; ++i) {
      checker_.check_output_address(item_address(c_, i), i);
      if (reads_inputs) {
        checker_.check_input_addresses(item_address(a_, i), item_address(b_, i), i);
      }
    }
    lowered_.only_bin = {item.shape, 0, count};
    lower_scalars(call_.alpha, count, {}, lowered_.alpha);
    lower_scalars(call_.beta, count, {}, lowered_.beta);
  }

  Level3Surveys lower_mixed() {
    const Index count = checker_.items();
    const Index size = math::size_of(c_.type);
    Level3Surveys surveys;
    Interner<Shape> shapes;
    auto shape_ids = list_of<Index>(count, dropped);
    auto a = list_of<void*>(count);
    auto b = list_of<void*>(count);
    auto c = list_of<void*>(count);
    for (Index i = 0; i < count; ++i) {
      const Item given = read_item(i, i);
      checker_.check_output(given.c, i);
      const Canonical item = lower_item(given, i);
      if (item.empty()) {
        continue;
      }
      checker_.check_output_address(given.c.data, i);
      if (item.shape.inputs.k > 0) {
        checker_.check_input_addresses(given.a.data, given.b.data, i);
      }
      surveys.a.add(given.a, size);
      surveys.b.add(given.b, size);
      surveys.c.add(given.c, size);
      shape_ids[i] = shapes.intern(item.shape);
      a[i] = moved(a_, given.a.data, item.a_offset);
      b[i] = moved(b_, given.b.data, item.c_offset);
      c[i] = moved(c_, given.c.data, item.c_offset);
    }
    const std::vector<Index> order = bin_outputs(std::move(shapes).take(), shape_ids, c);
    lower_products(a, b, order);
    return surveys;
  }

  void lower_summed() {
    Interner<Shape> shapes;
    auto shape_ids = list_of<Index>(checker_.outputs(), dropped);
    auto c = list_of<void*>(checker_.outputs());
    for (Index i = 0; i < checker_.outputs(); ++i) {
      const View given = item_view(c_, i);
      checker_.check_output(given, i);
      const Canonical alone = canonical(routine_, {{}, {}, given}, math::is_complex(c_.type));
      if (!alone.empty()) {
        checker_.check_output_address(given.data, i);
        shape_ids[i] = shapes.intern(alone.shape);
        c[i] = moved(c_, given.data, 0);
      }
    }
    const std::vector<Index> outputs = bin_outputs(std::move(shapes).take(), shape_ids, c);
    auto position = list_of<Index>(checker_.outputs(), dropped);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      position[outputs[i]] = static_cast<Index>(i);
    }
    sum_products(position, outputs.size());
  }

  // Groups the products by the position of their output, leaving out those that add nothing.
  void sum_products(std::span<const Index> position, std::size_t outputs) {
    const Index count = checker_.items();
    const bool uniform = is_uniform();
    Interner<Inputs> inputs;
    auto input_ids = list_of<Index>(count);
    auto positions = list_of<Index>(count, dropped);
    auto a = list_of<void*>(count);
    auto b = list_of<void*>(count);
    Canonical item;
    Index input_id = 0;
    for (Index i = 0; i < count; ++i) {
      const Index output = checker_.checked_target(i);
      if (i == 0 || !uniform) {
        item = lower_item(read_item(i, output), i);
        input_id = inputs.intern(item.shape.inputs);
      }
      if (item.shape.inputs.k > 0 && !known_zero(*call_.alpha, i)) {
        a[i] = moved(a_, item_address(a_, i), 0);
        b[i] = moved(b_, item_address(b_, i), 0);
        checker_.check_input_addresses(a[i], b[i], i);
        input_ids[i] = input_id;
        positions[i] = position[output];
      }
    }

    Grouping products = group_by(positions, outputs);
    lower_products(a, b, products.order);
    lowered_.starts = std::move(products.starts);
    if (std::vector<Inputs> table = std::move(inputs).take(); table.size() == 1) {
      for (Bin& bin : lowered_.many_bins) {
        bin.shape.inputs = table.front();
      }
    } else {
      lowered_.input_ids = permuted(input_ids, products.order);
      lowered_.input_table = std::move(table);
    }
  }

  // Sorts the outputs by shape, and returns their new order.
  std::vector<Index> bin_outputs(const std::vector<Shape>& shapes, std::span<const Index> shape_ids,
                                 const std::vector<void*>& c) {
    std::vector<Index> order = make_bins(shapes, shape_ids, lowered_);
    lowered_.c.list = permuted(c, order);
    lower_scalars(call_.beta, std::ssize(order), order, lowered_.beta);
    return order;
  }

  void lower_products(const std::vector<void*>& a, const std::vector<void*>& b,
                      std::span<const Index> order) {
    lowered_.a.list = permuted(a, order);
    lowered_.b.list = permuted(b, order);
    lower_scalars(call_.alpha, std::ssize(order), order, lowered_.alpha);
  }

  const detail::Level3Call& call_;
  const RoutineTraits& routine_;
  Checker checker_;
  const Operand& a_;
  const Operand& b_;
  const Operand& c_;
  Level3& lowered_;
};

}  // namespace

void lower(const detail::Level3Call& call, const Operand& output, Level3& lowered,
           runtime::PlanMemory* plan) {
  Lowering(call, output, lowered).run(plan);
}

void lower_apart(const detail::Level3Call& call, const Operand& output, Level3& lowered) {
  Lowering(call, output, lowered).run_apart();
}

}  // namespace shoal::ops
