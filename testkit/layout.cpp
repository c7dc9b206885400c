// Where the items of an operand lie in its memory.

#include "testkit/operand.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace shoal::testkit {
namespace {

/// Hands out strides, axis by axis, each stepping over all that the axes before it span. So no two
/// elements meet, and the order of the axes alone decides how items interleave.
class Lattice {
 public:
  Index add_axis(Index count, Index gap, bool reversed) {
    const Index stride = extent_ + gap;
    return add_axis_at(count, reversed ? -stride : stride);
  }

  /// An axis with the given stride, whatever it overlaps.
  Index add_axis_at(Index count, Index stride) {
    const Index reach = std::max<Index>(count - 1, 0) * std::abs(stride);
    extent_ += reach;
    origin_ += stride < 0 ? reach : 0;
    empty_ = empty_ || count == 0;
    return stride;
  }

  /// From the lowest element to the highest, both included.
  [[nodiscard]] Index extent() const { return empty_ ? 0 : extent_; }
  /// From the lowest element to the one whose indices are all 0.
  [[nodiscard]] Index origin() const { return empty_ ? 0 : origin_; }

 private:
  Index extent_ = 1;
  Index origin_ = 0;
  bool empty_ = false;
};

bool is_by_rows(Layout layout) {
  return layout == Layout::row_major || layout == Layout::padded_rows;
}

Index leading_dimension(Shape shape, Layout layout) {
  const bool padded = layout == Layout::padded_cols || layout == Layout::padded_rows;
  return (is_by_rows(layout) ? shape.cols : shape.rows) + (padded ? 3 : 0);
}

/// A layout with its choices made. The fast axis is the one whose elements are closer.
struct Pattern {
  bool by_rows = false;
  Index fast_gap = 0;
  Index slow_gap = 0;
  bool fast_reversed = false;
  bool slow_reversed = false;
  std::optional<Index> fast_stride;
  std::optional<Index> slow_stride;
};

Pattern draw_pattern(Layout layout, Overlap overlap, Random& random) {
  while (layout == Layout::any) {
    layout = random.pick(all_layouts);
  }
  if (overlap != Overlap::any && (layout == Layout::zero_stride || layout == Layout::hankel)) {
    layout = Layout::general;
  }
  Pattern pattern;
  pattern.by_rows = random.one_in(2);
  switch (layout) {
    case Layout::padded_cols:
    case Layout::padded_rows: pattern.slow_gap = random.between(1, 9); [[fallthrough]];
    case Layout::col_major:
    case Layout::row_major: pattern.by_rows = is_by_rows(layout); break;
    case Layout::negative:
      pattern.fast_gap = random.between(0, 1);
      pattern.fast_reversed = random.one_in(2);
      pattern.slow_reversed = !pattern.fast_reversed || random.one_in(2);
      break;
    case Layout::zero_stride:
      pattern.slow_stride = 0;
      if (random.one_in(4)) {
        pattern.fast_stride = 0;
      }
      break;
    case Layout::hankel: pattern.fast_stride = pattern.slow_stride = 1; break;
    case Layout::general:
    case Layout::any:
      pattern.fast_gap = random.between(1, 2);
      pattern.slow_gap = random.between(0, 3);
      break;
  }
  return pattern;
}

/// Two or three levels whose counts multiply to `count`.
std::vector<Level> draw_nesting(Index count, Random& random) {
  std::vector<Level> levels(random.between(2, 3));
  for (Level& level : std::span{levels}.subspan(1)) {
    level.count = count == 0 ? 2 : std::gcd(count, random.pick({2, 3, 4, 5, 6, 7}));
    count /= level.count;
  }
  levels.front().count = count;
  random.shuffle(levels);
  return levels;
}

void add_batch_axes(Lattice& lattice, std::span<Level> levels, Spacing spacing, Random& random) {
  // Any level may be the closest in memory, whichever of them counts fastest.
  std::vector<std::size_t> order(levels.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  for (const std::size_t i : order) {
    Level& level = levels[i];
    if (spacing == Spacing::shared && i == order.front()) {
      level.stride = 0;
    } else if (spacing == Spacing::gapped) {
      const Index gap = random.between(1, 7);
      level.stride = lattice.add_axis(level.count, gap, random.one_in(2));
    } else {
      level.stride = lattice.add_axis(level.count, 0, false);
    }
  }
}

/// Places items of one shape in `lattice`. Sets the strides of `levels`, and returns item 0.
View place(Lattice& lattice, Shape shape, std::span<Level> levels, const OperandRecipe& recipe,
           Overlap overlap, Random& random) {
  const Pattern pattern = draw_pattern(recipe.layout, overlap, random);
  const auto add_axis = [&](Index count, std::optional<Index> stride, Index gap, bool reversed) {
    return stride ? lattice.add_axis_at(count, *stride) : lattice.add_axis(count, gap, reversed);
  };
  const Index fast_count = pattern.by_rows ? shape.cols : shape.rows;
  const Index slow_count = pattern.by_rows ? shape.rows : shape.cols;

  if (recipe.spacing == Spacing::interleaved) {
    add_batch_axes(lattice, levels, recipe.spacing, random);
  }
  const Index fast =
      add_axis(fast_count, pattern.fast_stride, pattern.fast_gap, pattern.fast_reversed);
  if (recipe.spacing == Spacing::tiled) {
    add_batch_axes(lattice, levels, recipe.spacing, random);
  }
  const Index slow =
      add_axis(slow_count, pattern.slow_stride, pattern.slow_gap, pattern.slow_reversed);
  if (recipe.spacing != Spacing::interleaved && recipe.spacing != Spacing::tiled) {
    add_batch_axes(lattice, levels, recipe.spacing, random);
  }

  View view{shape};
  view.offset = lattice.origin();
  view.row_stride = pattern.by_rows ? slow : fast;
  view.col_stride = pattern.by_rows ? fast : slow;
  view.conjugate = recipe.layout == Layout::any ? random.one_in(2) : recipe.conjugate;
  if (fast == 1 && !pattern.slow_stride) {
    view.maker = pattern.by_rows ? Maker::row_major : Maker::col_major;
  }
  return view;
}

/// Returns the number of elements that the items span.
Index place_together(Operand& operand, Shape shape, Index count, Overlap overlap, Random& random) {
  const Form form = operand.recipe.form;
  if (form == Form::nested) {
    operand.levels = draw_nesting(count, random);
  } else if (form != Form::lone) {
    operand.levels = {{.stride = 0, .count = count}};
  }
  Lattice lattice;
  operand.first = place(lattice, shape, operand.levels, operand.recipe, overlap, random);

  operand.items.assign(count, operand.first);
  for (Index i = 0; i < count && !shape.empty(); ++i) {
    Index rest = i;
    for (const Level& level : operand.levels) {
      operand.items[i].offset += rest % level.count * level.stride;
      rest /= level.count;
    }
  }
  if (form == Form::gathered || form == Form::range) {
    operand.levels.clear();
    random.shuffle(operand.items);
  }
  return lattice.extent();
}

/// Returns the number of elements that the items span.
Index place_apart(Operand& operand, std::span<const Shape> shapes, Overlap overlap,
                  Random& random) {
  std::vector<std::size_t> order(shapes.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);

  operand.items.resize(shapes.size());
  Index end = 0;
  for (const std::size_t i : order) {
    Lattice lattice;
    operand.items[i] = place(lattice, shapes[i], {}, operand.recipe, overlap, random);
    if (!shapes[i].empty()) {
      end += end > 0 && operand.recipe.spacing != Spacing::packed ? random.between(1, 7) : 0;
      operand.items[i].offset += end;
      end += lattice.extent();
    }
  }
  return end;
}

}  // namespace

OperandRecipe random_operand_recipe(Type type, Random& random) {
  OperandRecipe recipe;
  recipe.form = random.pick(all_forms);
  recipe.flip = random.pick(all_flips);
  // Unit strides get half of the draws, since they have the most code to themselves.
  recipe.layout = random.one_in(2) ? random.pick(blas_layouts) : random.pick(all_layouts);
  recipe.spacing = random.one_in(2) ? Spacing::packed : random.pick(all_spacings);
  recipe.conjugate = random.one_in(3);
  recipe.margin += random.one_in(2) ? 0 : random.between(1, 15) * size_of(real_type(type));
  return recipe;
}

void lay_out(Operand& operand, Shape common, std::span<const Shape> shapes, Overlap overlap,
             Random& random) {
  OperandRecipe& recipe = operand.recipe;
  if (overlap == Overlap::none && recipe.spacing == Spacing::shared) {
    recipe.spacing = Spacing::gapped;
  }
  const bool alike =
      recipe.form != Form::range ||
      (recipe.layout != Layout::any && std::ranges::count(shapes, common) == std::ssize(shapes));
  const Index extent = alike ? place_together(operand, common, std::ssize(shapes), overlap, random)
                             : place_apart(operand, shapes, overlap, random);
  operand.memory.resize(2 * recipe.margin + extent * size_of(operand.type));
}

Index footprint(Shape shape, Layout layout) {
  return leading_dimension(shape, layout) * (is_by_rows(layout) ? shape.rows : shape.cols);
}

void lay_out_in_order(Operand& operand, Shape common, std::span<const Shape> shapes) {
  const OperandRecipe& recipe = operand.recipe;
  const auto view_at = [&](Shape shape, Index offset) {
    const Index ld = leading_dimension(shape, recipe.layout);
    return is_by_rows(recipe.layout)
               ? View{shape, offset, ld, 1, recipe.conjugate, false, Maker::row_major}
               : View{shape, offset, 1, ld, recipe.conjugate, false, Maker::col_major};
  };
  operand.first = view_at(common, 0);
  operand.levels = {{footprint(common, recipe.layout), std::ssize(shapes)}};
  operand.items.reserve(shapes.size());
  Index end = 0;
  for (const Shape shape : shapes) {
    operand.items.push_back(view_at(shape, end));
    end += footprint(shape, recipe.layout);
  }
  if (recipe.form == Form::gathered) {
    Random{0}.shuffle(operand.items);  // alike for all operands
  }
  operand.memory.resize(2 * recipe.margin + end * size_of(operand.type));
}

}  // namespace shoal::testkit
