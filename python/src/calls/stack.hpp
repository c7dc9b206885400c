#pragma once

#include "arrays/tensor.hpp"

#include <shoal/detail/operand.hpp>

#include <string_view>

namespace shoal::python {

/// A matrix's size. A vector is a row or a column whose array lacks the other axis.
struct Size {
  Index rows = 1;
  Index cols = 1;
  bool has_rows = true;
  bool has_cols = true;

  /// The shape of an array of such matrices.
  [[nodiscard]] Shape shape(Shape batch = {}) const;
};

struct Item : Size {
  std::byte* data = nullptr;
  Index row_stride = 0;
  Index col_stride = 0;

  /// From the last axes of an array: one for each that the item has.
  static Item of(const Tensor& tensor, bool has_rows, bool has_cols);

  bool operator==(const Item& other) const {
    return data == other.data && rows == other.rows && cols == other.cols &&
           (rows <= 1 || row_stride == other.row_stride) &&
           (cols <= 1 || col_stride == other.col_stride);
  }
};

/// The sizes in a batch: one for each item of a list, else one for all.
struct Layout {
  bool listed = false;
  Shape batch;
  std::vector<Size> sizes;
};

/// The matrices of one argument, of either form. It owns no memory.
struct Stack {
  std::string_view name;
  DType dtype = DType::float64;
  bool listed = false;
  Shape batch;
  Shape steps;              ///< The batch's strides, unless it is listed.
  std::vector<Item> items;  ///< All of a list, else the first.
  bool conjugate = false;
  bool flipped = false;  ///< Whether the items are the transposes of the user's.

  static Stack of(std::string_view name, const Tensor& tensor, bool has_rows, bool has_cols);
  /// Any array, also one of no or one dimension, for a copy.
  static Stack of(const Tensor& tensor);

  [[nodiscard]] Index count() const { return count_of(batch); }
  /// Whether no item has an element.
  [[nodiscard]] bool is_empty() const;
  /// Its address is that of item `i` only in a list.
  [[nodiscard]] const Item& sample(Index i) const { return items[listed ? i : 0]; }
  [[nodiscard]] Item item(Index i) const;
  [[nodiscard]] Layout layout() const;

  /// An input for a batch that its own broadcasts to. A single matrix loses its batch: it is
  /// shared.
  [[nodiscard]] Stack broadcast(const Shape& to) const;
  [[nodiscard]] Stack transposed(bool and_conjugated = false) const;
  /// Each item's diagonal, as a column.
  [[nodiscard]] Stack diagonals() const;
  /// The first part of each element, as a narrower type whose size divides the element's.
  [[nodiscard]] Stack leading(DType part) const;
};

/// Strides and counts, fastest first.
using Levels = std::vector<std::pair<Index, Index>>;
/// The fewest that describe a batch that is not listed, but at least one.
Levels levels_of(const Stack& stack);

/// A stack in the library's own terms.
template <class T>
class Typed {
 public:
  explicit Typed(const Stack& stack) : lone_(!stack.listed && stack.batch.empty()) {
    const auto levels = stack.listed ? Levels{} : levels_of(stack);
    if (stack.listed || std::ssize(levels) > detail::max_nesting) {
      const Index count = stack.count();
      list_.reserve(count);
      for (Index i = 0; i < count; ++i) {
        list_.push_back(view(stack.item(i), stack.conjugate));
      }
      return;
    }
    first_ = view(stack.items[0], stack.conjugate);
    strided_ = strided(first_, levels[0].first, levels[0].second);
    for (std::size_t i = 1; i < levels.size(); ++i) {
      strided_ = strided(*strided_, levels[i].first, levels[i].second);
    }
  }

  /// It borrows from this object.
  [[nodiscard]] Input<T> input() const {
    return lone_ ? Input<T>(first_) : strided_ ? Input<T>(*strided_) : Input<T>(list_);
  }

  template <class Body>
  void as_output(const Body& body) const {
    strided_ ? body(*strided_) : body(list_);
  }

 private:
  static Matrix<T> view(const Item& item, bool conjugate) {
    return {reinterpret_cast<T*>(item.data),
            item.rows,
            item.cols,
            item.row_stride,
            item.col_stride,
            conjugate};
  }

  bool lone_;
  Matrix<T> first_;
  std::optional<Strided<T>> strided_;
  std::vector<Matrix<T>> list_;
};

/// The same without a type, for operands whose types differ.
class Erased {
 public:
  explicit Erased(const Stack& stack);

  /// It borrows from this object.
  [[nodiscard]] const detail::Operand& operand() const { return operand_; }

 private:
  std::shared_ptr<const void> typed_;
  detail::Operand operand_;
};

/// Calls `body(T{}, batch)` with an output in its element type and its form.
template <class Body>
void with_output(const Stack& output, const Body& body) {
  with_element(output.dtype, [&]<class T>(T element) {
    Typed<T>{output}.as_output([&](const auto& batch) { body(element, batch); });
  });
}

}  // namespace shoal::python
