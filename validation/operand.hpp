#pragma once

#include <shoal/index.hpp>

#include "validation/element.hpp"
#include "validation/random.hpp"

#include <array>
#include <span>
#include <vector>

// One operand of any routine: its form, where its elements lie, and its memory.
namespace shoal::validation {

enum class Form { lone, strided, nested, gathered, range };
inline constexpr std::array all_forms{Form::lone, Form::strided, Form::nested, Form::gathered,
                                      Form::range};

/// The function that the whole operand is passed through.
enum class Flip { none, transposed, adjoint };
inline constexpr std::array all_flips{Flip::none, Flip::transposed, Flip::adjoint};

/// How one item's elements lie in memory.
enum class Layout {
  col_major,
  row_major,
  padded_cols,
  padded_rows,
  general,      ///< Neither stride is 1.
  negative,     ///< One stride, or both.
  zero_stride,  ///< One stride, or both. An output gets `general` instead.
  hankel,       ///< Both strides are 1. An output gets `general` instead.
  any,          ///< Drawn anew, with the conjugation, for each item of a range.
};
inline constexpr std::array all_layouts{Layout::col_major,   Layout::row_major, Layout::padded_cols,
                                        Layout::padded_rows, Layout::general,   Layout::negative,
                                        Layout::zero_stride, Layout::hankel,    Layout::any};

/// How the items of a batch lie among each other.
enum class Spacing {
  packed,
  gapped,       ///< With gaps, forwards or backwards.
  interleaved,  ///< Element by element.
  tiled,        ///< Like the blocks of one matrix: column by column, or row by row.
  shared,       ///< Several at one address. An output gets `gapped` instead.
};
inline constexpr std::array all_spacings{Spacing::packed, Spacing::gapped, Spacing::interleaved,
                                         Spacing::tiled, Spacing::shared};

/// What to make. The seed settles the rest.
struct OperandRecipe {
  Form form = Form::strided;
  Flip flip = Flip::none;
  Layout layout = Layout::col_major;
  Spacing spacing = Spacing::packed;
  bool conjugate = false;
  /// The poisoned bytes on each side. The first element is as far off alignment as this is.
  Index margin = 256;
};

OperandRecipe random_operand_recipe(Type type, Random& random);

struct Shape {
  Index rows = 0;
  Index cols = 0;

  [[nodiscard]] bool empty() const { return rows == 0 || cols == 0; }
  friend bool operator==(const Shape&, const Shape&) = default;
};

/// The function that makes a view.
enum class Maker { strides, col_major, row_major };

/// One item as the routine sees it, after the operand's flip.
struct View : Shape {
  Index offset = 0;  ///< Of element (0, 0), in elements past the margin.
  Index row_stride = 0;
  Index col_stride = 0;
  bool conjugate = false;
  bool null = false;
  Maker maker = Maker::strides;
};

/// One level of a strided batch.
struct Level {
  Index stride = 0;
  Index count = 0;
};

struct Operand {
  Type type = Type::f64;
  OperandRecipe recipe;
  View first;                 ///< What a lone, strided or gathered operand is made from.
  std::vector<Level> levels;  ///< Of a strided operand, fastest first.
  std::vector<View> items;    ///< Every item, whatever the form.
  Bytes memory;               ///< Margins included.

  /// The position in `memory` of an item's element.
  [[nodiscard]] Index locate(const View& view, Index row, Index col) const {
    return recipe.margin +
           (view.offset + row * view.row_stride + col * view.col_stride) * size_of(type);
  }

  /// An element, as found in `memory` or in a later `image` of it.
  [[nodiscard]] Value get(const View& view, Index row, Index col, const Bytes& image) const {
    const Value stored = load(type, &image[locate(view, row, col)]);
    return view.conjugate ? std::conj(stored) : stored;
  }

  [[nodiscard]] Value get(const View& view, Index row, Index col) const {
    return get(view, row, col, memory);
  }

  void set(const View& view, Index row, Index col, Value value) {
    store(type, &memory[locate(view, row, col)], view.conjugate ? std::conj(value) : value);
  }
};

/// Whether an operand's elements may share memory.
enum class Overlap { none, between_items, any };

/// Lays out one item for each of `shapes`, in poisoned memory. Only a range's shapes may differ
/// from `common`, which also gives an empty batch its shape.
Operand lay_out(Type type, OperandRecipe recipe, Shape common, std::span<const Shape> shapes,
                Overlap overlap, Random& random);

}  // namespace shoal::validation
