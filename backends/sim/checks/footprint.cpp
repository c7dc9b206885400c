#include "sim/checks/footprint.hpp"

#include <map>
#include <utility>

namespace shoal::sim {
namespace {

using math::Structure;
using ops::Addresses;
using ops::Scalars;
using Visit = detail::FunctionRef<const Touch&>;

// Whether a scalar is the given number, as far as the host knows.
bool known_to_be(const Scalars& scalars, Index i, double value) {
  return scalars.source != Scalars::Source::indirect && scalars[i] == value;
}

IndirectScalar indirect_of(const Scalars& scalars, Index i) {
  return scalars.source == Scalars::Source::indirect
             ? IndirectScalar{scalars.indirect[i], scalars.indirect_type}
             : IndirectScalar{};
}

class BatchWalk {
 protected:
  template <class Shape>
  BatchWalk(const ops::Binned<Shape>& batch, Visit visit)
      : visit_(visit), numbered_(batch.many_bins.empty() && batch.only_bin.count > 1) {}

  void visit_scalar(const char* role, const Scalars& scalars, Index i) const {
    if (scalars.source == Scalars::Source::indirect) {
      const Pattern scalar(math::size_of(scalars.indirect_type));
      visit_({.role = role,
              .pattern = scalar,
              .first = to_address(scalars.indirect[i]),
              .reads = true});
    }
  }

  void visit_items(Touch touch, const Addresses& addresses, Index first, Index count) const {
    if (touch.pattern.empty()) {
      return;
    }
    touch.stride = addresses.stride;
    touch.count = addresses.list.empty() ? count : 1;
    for (Index i = first; i < first + count; i += touch.count) {
      touch.first = to_address(addresses[i]);
      touch.item = numbered_ ? std::optional(i) : std::nullopt;
      visit_(touch);
    }
  }

 private:
  Visit visit_;
  bool numbered_;  // whether the items still have the caller's numbers
};

class Level3Walk : BatchWalk {
 public:
  Level3Walk(const ops::Level3& op, Visit visit) : BatchWalk(op, visit), op_(op) {}

  void run() {
    const bool alike = op_.starts.empty() && op_.alpha.same_for_all() && op_.beta.same_for_all();
    for (const ops::Bin& bin : op_.bins()) {
      const ops::Shape& shape = bin.shape;
      const Pattern c(shape.m, shape.n, shape.c, math::size_of(op_.c_type), shape.c_structure);
      inputs_.clear();
      const Index step = alike ? bin.count : 1;
      for (Index output = bin.first; output < bin.first + bin.count; output += step) {
        visit_outputs(shape, c, output, step);
      }
    }
  }

 private:
  struct Patterns {
    Pattern a;
    Pattern b;
  };

  // `count` outputs that differ in nothing but their addresses.
  void visit_outputs(const ops::Shape& shape, const Pattern& c, Index output, Index count) {
    bool takes_product = false;
    for (Index product = op_.first_product(output); product < op_.first_product(output + 1);
         ++product) {
      const ops::Inputs& inputs = op_.inputs(shape, product);
      visit_scalar("alpha", op_.alpha, product);
      if (inputs.k > 0 && !known_to_be(op_.alpha, product, 0)) {
        takes_product = true;
        visit_inputs(shape, inputs, product, count);
      }
    }
    visit_scalar("beta", op_.beta, output);
    if (math::is_triangular(shape.a_structure)) {
      visit_items({.role = "B",
                   .pattern = c,
                   .reads = takes_product,
                   .writes = true,
                   .unless_zero = indirect_of(op_.alpha, output)},
                  op_.c, output, count);
    } else if (takes_product || !known_to_be(op_.beta, output, 1)) {
      visit_items({.role = "C",
                   .pattern = c,
                   .reads = !known_to_be(op_.beta, output, 0),
                   .writes = true,
                   .unless_zero = indirect_of(op_.beta, output)},
                  op_.c, output, count);
    }
  }

  void visit_inputs(const ops::Shape& shape, const ops::Inputs& inputs, Index product,
                    Index count) {
    const auto [entry, is_new] = inputs_.try_emplace(&inputs);
    Patterns& made = entry->second;
    if (is_new) {
      made.a = Pattern(shape.m, inputs.k, inputs.a, math::size_of(op_.a_type), shape.a_structure);
      // Otherwise B is the output, or A again.
      if (!math::is_triangular(shape.a_structure) &&
          (shape.c_structure == Structure::general || op_.mirrored)) {
        made.b = Pattern(inputs.k, shape.n, inputs.b, math::size_of(op_.b_type));
      }
    }
    const IndirectScalar alpha = indirect_of(op_.alpha, product);
    visit_items({.role = "A", .pattern = made.a, .reads = true, .unless_zero = alpha}, op_.a,
                product, count);
    visit_items({.role = "B", .pattern = made.b, .reads = true, .unless_zero = alpha}, op_.b,
                product, count);
  }

  const ops::Level3& op_;
  std::map<const ops::Inputs*, Patterns> inputs_;  // of the current bin
};

class Level1Walk : BatchWalk {
  using Action = ops::Level1::Action;

 public:
  Level1Walk(const ops::Level1& op, Visit visit) : BatchWalk(op, visit), op_(op) {}

  void run() const {
    const bool alike = op_.alpha.same_for_all() && op_.beta.same_for_all();
    const Pattern result(op_.result_size());
    for (const auto& [shape, first, count] : op_.bins()) {
      const Pattern x(shape.m, shape.n, shape.x, math::size_of(op_.x_type));
      const Pattern y(shape.m, shape.n, shape.y, math::size_of(op_.y_type));
      if (op_.action == Action::divide) {
        visit_division(x);
        continue;
      }
      for (Index item = first; item < first + count; item += alike ? count : 1) {
        visit_scalars(item);
        if (shape.m > 0 && !(op_.action == Action::add && known_to_be(op_.alpha, item, 0))) {
          visit_operands(shape, x, y, item, alike ? count : 1);
        }
      }
      if (op_.reduces()) {
        visit_items({.role = "results", .pattern = result, .writes = true}, op_.results, first,
                    count);
      }
    }
  }

 private:
  void visit_scalars(Index item) const {
    if (op_.action == Action::rotate_modified) {
      // The flag says which of the four values behind it are read, so only the flag must be
      // written.
      const Pattern five(5 * math::size_of(op_.x_type));
      visit_items({.role = "param", .pattern = five}, op_.alpha.indirect, item, 1);
    }
    visit_scalar(op_.action == Action::rotate            ? "c"
                 : op_.action == Action::rotate_modified ? "param"
                                                         : "alpha",
                 op_.alpha, item);
    visit_scalar("s", op_.beta, item);
  }

  // Each element of Y depends only on its own element of X, so the two may be the very same view.
  void visit_operands(const ops::PairShape& shape, const Pattern& x, const Pattern& y, Index first,
                      Index count) const {
    const bool alike = op_.has_x() && op_.writes_y() && shape.x.row_stride == shape.y.row_stride &&
                       shape.x.col_stride == shape.y.col_stride &&
                       math::size_of(op_.x_type) == math::size_of(op_.y_type);
    const auto coincide = [&](Index item) { return alike && op_.x[item] == op_.y[item]; };
    if (op_.x.list.empty() && op_.y.list.empty()) {
      visit_pairs(x, y, first, count, coincide(first) && coincide(first + count - 1));
      return;
    }
    for (Index begin = first, end = first; begin < first + count; begin = end) {
      while (end < first + count && coincide(end) == coincide(begin)) {
        ++end;
      }
      visit_pairs(x, y, begin, end - begin, coincide(begin));
    }
  }

  void visit_pairs(const Pattern& x, const Pattern& y, Index item, Index count,
                   bool in_place) const {
    const IndirectScalar alpha =
        op_.action == Action::add ? indirect_of(op_.alpha, item) : IndirectScalar{};
    if (in_place) {
      visit_items({.role = "X and Y",
                   .pattern = y,
                   .reads = true,
                   .writes = true,
                   .in_place = true,
                   .unless_zero = alpha},
                  op_.y, item, count);
      return;
    }
    if (op_.has_x()) {
      visit_items({.role = "X",
                   .pattern = x,
                   .reads = true,
                   .writes = op_.writes_x(),
                   .unless_zero = alpha},
                  op_.x, item, count);
    }
    if (op_.has_y()) {
      visit_items({.role = op_.has_x() ? "Y" : "X",
                   .pattern = y,
                   .reads = op_.action != Action::copy,
                   .writes = op_.writes_y(),
                   .unless_zero = alpha},
                  op_.y, item, count);
    }
  }

  // The results may stand in place of either input.
  void visit_division(const Pattern& span) const {
    const bool over_x = op_.results[0] == op_.x[0];
    const bool over_y = op_.results[0] == op_.y[0];
    if (!over_x) {
      visit_items({.role = "numerators", .pattern = span, .reads = true}, op_.x, 0, 1);
    }
    if (!over_y) {
      visit_items({.role = "denominators", .pattern = span, .reads = true}, op_.y, 0, 1);
    }
    visit_items({.role = "results", .pattern = span, .reads = over_x || over_y, .writes = true},
                op_.results, 0, 1);
  }

  const ops::Level1& op_;
};

class LapackWalk : BatchWalk {
 public:
  LapackWalk(const ops::Lapack& op, Visit visit) : BatchWalk(op, visit), op_(op) {}

  void run() const {
    constexpr Index word = sizeof(std::int32_t);
    const Index size = math::size_of(op_.type);
    const bool factorises = op_.factorises();
    const Structure stored = op_.is_cholesky() ? Structure::triangular : Structure::general;
    for (const auto& [system, first, count] : op_.bins()) {
      if (op_.solves() && system.m > 0) {
        const Pattern factors(system.m, system.m, system.factors, size, stored);
        visit_items({.role = "A", .pattern = factors, .reads = true}, op_.factors, first, count);
      }
      if (system.m > 0) {
        const Pattern x(system.m, system.n, system.x, size,
                        factorises ? stored : Structure::general);
        visit_items({.role = factorises    ? "A"
                             : op_.inverts ? "X"
                                           : "B",
                     .pattern = x,
                     .reads = !op_.inverts,
                     .writes = true},
                    op_.x, first, count);
      }
      if (system.steps > 0) {
        const Pattern pivots(system.steps * word);
        visit_items(
            {.role = "pivots", .pattern = pivots, .reads = !factorises, .writes = factorises},
            op_.pivots, first, count);
      }
      if (op_.writes_info()) {
        const Pattern info(word);
        visit_items({.role = "info", .pattern = info, .writes = true}, op_.info, first, count);
      }
    }
  }

 private:
  const ops::Lapack& op_;
};

void visit_bytes(Visit visit, const char* role, const void* address, Index bytes, bool writes) {
  const Pattern pattern(bytes);
  visit({.role = role,
         .pattern = pattern,
         .first = to_address(address),
         .reads = !writes,
         .writes = writes});
}

void visit_declared(Visit visit, const detail::Extent& extent) {
  const detail::View& view = extent.first;
  const Pattern pattern(view.rows, view.cols,
                        {view.rows > 1 ? view.row_stride : 0, view.cols > 1 ? view.col_stride : 0},
                        extent.size);
  visit({.role = extent.written ? "a declared output" : "a declared input",
         .pattern = pattern,
         .first = to_address(view.data),
         .stride = detail::wrapping_product(extent.stride, extent.size),
         .count = extent.count,
         .reads = !extent.written,
         .writes = extent.written});
}

}  // namespace

void Touch::list(Ranges& ranges) const {
  if (pattern.is_dense() &&
      (count == 1 || detail::magnitude(stride) == detail::magnitude(pattern.hull().size()))) {
    append(ranges, hull());
    return;
  }
  for (Index i = 0; i < (stride == 0 ? 1 : count); ++i) {
    for (const Range range : pattern.ranges()) {
      append(ranges, range.moved(address(i)));
    }
  }
}

void for_each_touch(const ops::Operation& operation, Visit visit) {
  std::visit(ops::Overloaded{[&](const ops::Level3& op) { Level3Walk(op, visit).run(); },
                             [&](const ops::Level1& op) { Level1Walk(op, visit).run(); },
                             [&](const ops::Lapack& op) { LapackWalk(op, visit).run(); },
                             [&](const ops::Copy& copy) {
                               visit_bytes(visit, "the source", copy.from, copy.bytes, false);
                               visit_bytes(visit, "the destination", copy.to, copy.bytes, true);
                             },
                             [&](const ops::Fill& fill) {
                               visit_bytes(visit, "the destination", fill.to,
                                           fill.count * std::ssize(fill.pattern), true);
                             },
                             [&](const ops::Custom& custom) {
                               for (const detail::Extent& extent : custom.extents) {
                                 visit_declared(visit, extent);
                               }
                             }},
             operation.what);
}

bool moves_bits(const ops::Operation& operation) {
  const auto* views = std::get_if<ops::Level1>(&operation.what);
  return views != nullptr ? views->moves_bits() : operation.ends() != nullptr;
}

}  // namespace shoal::sim
