// Checks a level-3 call, and lowers it.

#include "ops/blas/lower_level3.hpp"

#include "ops/blas/canonical.hpp"
#include "ops/blas/lower_list.hpp"
#include "ops/lowering/driver.hpp"
#include "ops/operation.hpp"

#include <span>
#include <vector>

namespace shoal::ops {

inline std::uint64_t hash_of(const Inputs& inputs) {
  return mix(mix(hash_of(inputs.a), inputs.k), static_cast<Index>(hash_of(inputs.b)));
}

inline std::uint64_t hash_of(const Shape& shape) {
  return mix(mix(hash_of(shape.inputs) + hash_of(shape.c), shape.m), shape.n);
}

namespace {

using Kind = Level3Routine::Kind;

class Level3Rules : public Lowering {
 public:
  using Item = Canonical;

  Level3Rules(const Level3Routine& routine, const Call& call, Level3& lowered)
      : Lowering(routine, call),
        routine_(routine),
        lowered_(lowered),
        alpha_(*call.scalars[0]),
        c_(routine.last()),
        b_(routine.position_of_b()),
        adds_nothing_(!alpha_.per_item && known_zero(alpha_, 0)) {
    lowered.action = routine.action;
    lowered.mirrored = routine.mirrored;
    lowered.type = operand(c_).type;
  }

  std::array<Binding, 3> bindings() {
    return {{{c_, &lowered_.c}, {0, &lowered_.a}, {b_, &lowered_.b}}};
  }

  [[nodiscard]] bool reads_inputs(Index i) const { return !known_zero(alpha_, i); }

  [[nodiscard]] Item lower_item(const std::array<View, 3>& views, Index i) const {
    check_output_view(name_of(c_), views[0], operand(c_), i);
    return lower_product(views, i);
  }

  /// Whether item i is valid, and has an empty output.
  [[nodiscard]] bool is_idle(Index i) const {
    const View c = item_view(operand(c_), i);
    try {
      return is_empty(c) &&
             !lower_item({c, item_view(operand(0), i), item_view(operand(b_), i)}, i).kept;
    } catch (const InvalidArgument&) {
      return false;
    }
  }

  void finish() {
    lower_scalars(call().scalars[0], lowered_.items, lowered_.order, lowered_.alpha);
    lower_scalars(call().scalars[1], lowered_.items, lowered_.order, lowered_.beta);
  }

  /// Sorts the outputs by shape, and then the products by their outputs.
  void lower_summed() {
    Interner<Shape> shapes;
    auto shape_ids = list_of<Index>(outputs(), dropped);
    auto c = list_of<void*>(outputs());
    for (Index i = 0; i < outputs(); ++i) {
      const View given = item_view(operand(c_), i);
      check_output_view(name_of(c_), given, operand(c_), i);
      const Canonical alone = canonical(routine_, {{}, {}, given}, math::is_complex(lowered_.type));
      if (alone.kept) {
        c[i] = checked_address(name_of(c_), operand(c_), i);
        shape_ids[i] = shapes.intern(alone.shape);
      }
    }
    make_bins(std::move(shapes).take(), shape_ids, lowered_);
    lowered_.c.list = permuted(c, lowered_.order);
    lower_scalars(call().scalars[1], lowered_.items, lowered_.order, lowered_.beta);
    auto position = list_of<Index>(outputs(), dropped);
    for (Index i = 0; i < lowered_.items; ++i) {
      position[lowered_.order[i]] = i;
    }
    sum_products(position);
  }

 private:
  // Groups the products by the position of their output, leaving out those that add nothing.
  void sum_products(std::span<const Index> position) {
    Interner<Inputs> inputs;
    auto input_ids = list_of<Index>(items());
    auto positions = list_of<Index>(items(), dropped);
    auto a = list_of<void*>(items());
    auto b = list_of<void*>(items());
    Canonical item;
    Index input_id = 0;
    for (Index i = 0; i < items(); ++i) {
      const Index output = checked_target(*call().targets, i, outputs(), name_of(c_));
      if (i == 0 || !is_uniform()) {
        item = lower_product(
            {item_view(operand(c_), output), item_view(operand(0), i), item_view(operand(1), i)},
            i);
        input_id = inputs.intern(item.shape.inputs);
      }
      if (item.shape.inputs.k > 0 && reads_inputs(i)) {
        a[i] = checked_address(name_of(0), operand(0), i);
        b[i] = checked_address(name_of(1), operand(1), i);
        input_ids[i] = input_id;
        positions[i] = position[output];
      }
    }

    auto [order, starts] = group_by(positions, lowered_.items);
    lowered_.a.list = permuted(a, order);
    lowered_.b.list = permuted(b, order);
    lower_scalars(&alpha_, std::ssize(order), order, lowered_.alpha);
    if (std::vector<Inputs> table = std::move(inputs).take(); table.size() == 1) {
      for (Bin& bin : lowered_.many_bins) {
        bin.shape.inputs = table.front();
      }
    } else {
      lowered_.input_ids = permuted(input_ids, order);
      lowered_.input_table = std::move(table);
    }
    lowered_.starts = std::move(starts);
    lowered_.product_order = std::move(order);
  }

  // The output has been checked.
  [[nodiscard]] Canonical lower_product(const std::array<View, 3>& views, Index i) const {
    const auto& [c, a, b] = views;
    check_options(i);
    check_view("A", a, operand(0), i);
    if (c_ == 2) {
      check_view(name_of(1), b, operand(1), i);
    }
    const auto side = option<Side>(call().side, i);
    check_conformity(a, b, c, side, i);
    Canonical item = canonical(
        routine_, {a, b, c, side, option<Uplo>(call().uplo, i), option<Diag>(call().diag, i)},
        math::is_complex(lowered_.type));
    if (adds_nothing_) {
      item.shape.inputs = {};
      item.used = 1;
    }
    return item;
  }

  void check_conformity(const View& a, const View& b, const View& c, Side side, Index i) const {
    const char* const b_name = name_of(b_);
    if (routine_.on_column && b.cols != 1) {
      refuse(i, "x is {}, but must be a column", Size{b});
    }
    if (routine_.kind == Kind::general) {
      if (a.cols != b.rows) {
        refuse(i, "A is {0} and {1} is {2}, but A needs as many columns as {1} has rows", Size{a},
               b_name, Size{b});
      }
      if (c.rows != a.rows || c.cols != b.cols) {
        refuse(i, "A is {} and {} is {}, but {} is {}, not {}x{}", Size{a}, b_name, Size{b},
               name_of(c_), Size{c}, a.rows, b.cols);
      }
    } else if (routine_.kind == Kind::rank_update) {
      if (c.rows != a.rows || c.cols != a.rows) {
        refuse(i, "A is {}, but C is {}, not {}x{}", Size{a}, Size{c}, a.rows, a.rows);
      }
      if (!same_size(a, b)) {
        refuse(i, "A is {} and B is {}, but they must be of one size", Size{a}, Size{b});
      }
    } else {
      const bool left = side == Side::left;
      const Index order = left ? b.rows : b.cols;
      if (a.rows != order || a.cols != order) {
        refuse(i, "A is {} and {} is {}, but on the {} side A must be {}x{}", Size{a}, b_name,
               Size{b}, left ? "left" : "right", order, order);
      }
      if (!same_size(b, c)) {
        refuse(i, "B is {} and C is {}, but they must be of one size", Size{b}, Size{c});
      }
    }
  }

  const Level3Routine& routine_;
  Level3& lowered_;
  const Values& alpha_;
  const std::size_t c_;  // the positions of these two among the operands
  const std::size_t b_;
  const bool adds_nothing_;
};

}  // namespace

void lower(const Level3Routine& routine, const Request& request) {
  auto& lowered = request.operation.what.emplace<Level3>();
  Level3Rules rules(routine, request.call, lowered);
  if (request.call.targets != nullptr) {
    rules.lower_summed();
    if (lowered.items > 0) {
      check_memory(rules, request);
    }
    return;
  }
  if (request.list_taker != nullptr && !rules.is_uniform()) {
    Surveys surveys;
    const auto is_idle = [&](Index i) { return rules.is_idle(i); };
    if (auto list = lower_in_order(routine, rules, *request.list_taker, is_idle, surveys)) {
      if (request.operation.what.emplace<Level3List>(*std::move(list)).items > 0) {
        check_memory(rules, request, &surveys);
      }
      return;
    }
  }
  Driver(rules, lowered).run(request);
}

}  // namespace shoal::ops
