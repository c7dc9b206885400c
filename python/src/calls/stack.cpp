#include "calls/stack.hpp"

#include <algorithm>

namespace shoal::python {

Shape Size::shape(Shape batch) const {
  batch.reserve(batch.size() + 2);
  if (has_rows) {
    batch.push_back(rows);
  }
  if (has_cols) {
    batch.push_back(cols);
  }
  return batch;
}

Item Item::of(const Tensor& tensor, bool has_rows, bool has_cols) {
  Item item{{1, 1, has_rows, has_cols}, tensor.data, 1, 1};
  std::size_t axis = tensor.shape.size();
  if (has_cols) {
    item.cols = tensor.shape[--axis];
    item.col_stride = tensor.strides[axis];
  }
  if (has_rows) {
    item.rows = tensor.shape[--axis];
    item.row_stride = tensor.strides[axis];
  }
  return item;
}

Stack Stack::of(std::string_view name, const Tensor& tensor, bool has_rows, bool has_cols) {
  const auto own_axes = static_cast<int>(has_rows) + static_cast<int>(has_cols);
  return {name,
          tensor.dtype,
          false,
          Shape(tensor.shape.begin(), tensor.shape.end() - own_axes),
          Shape(tensor.strides.begin(), tensor.strides.end() - own_axes),
          {Item::of(tensor, has_rows, has_cols)}};
}

Stack Stack::of(const Tensor& tensor) {
  return of({}, tensor, !tensor.shape.empty(), tensor.shape.size() > 1);
}

Item Stack::item(Index i) const {
  Item found = sample(i);
  for (std::size_t axis = steps.size(); axis-- > 0; i /= batch[axis]) {
    found.data += i % batch[axis] * steps[axis] * traits(dtype).size;
  }
  return found;
}

bool Stack::is_empty() const {
  return count() == 0 || std::ranges::all_of(items, [](const Item& each) {
           return each.rows == 0 || each.cols == 0;
         });
}

Layout Stack::layout() const { return {listed, batch, {items.begin(), items.end()}}; }

Stack Stack::broadcast(const Shape& to) const {
  Stack result = *this;
  if (!listed) {
    const bool shared = count() == 1;
    result.steps = shared ? Shape{} : broadcast_strides(batch, steps, to);
    result.batch = shared ? Shape{} : to;
  }
  return result;
}

Stack Stack::transposed(bool and_conjugated) const {
  Stack result = *this;
  result.conjugate = conjugate != and_conjugated;
  result.flipped = !flipped;
  for (Item& each : result.items) {
    std::swap(each.rows, each.cols);
    std::swap(each.has_rows, each.has_cols);
    std::swap(each.row_stride, each.col_stride);
  }
  return result;
}

Stack Stack::diagonals() const {
  Stack result = *this;
  for (Item& each : result.items) {
    each = {{std::min(each.rows, each.cols), 1, true, false},
            each.data,
            each.row_stride + each.col_stride,
            1};
  }
  return result;
}

Stack Stack::leading(DType part) const {
  const Index parts = traits(dtype).size / traits(part).size;
  Stack result = *this;
  result.dtype = part;
  for (Index& step : result.steps) {
    step *= parts;
  }
  for (Item& each : result.items) {
    each.row_stride *= parts;
    each.col_stride *= parts;
  }
  return result;
}

Erased::Erased(const Stack& stack) {
  with_element(stack.dtype, [&]<class T>(T) {
    const auto typed = std::make_shared<const Typed<T>>(stack);
    const Input<T> input = typed->input();
    operand_ = detail::Access::state(input);
    typed_ = typed;
  });
}

Levels levels_of(const Stack& stack) {
  if (const Index count = stack.count(); count <= 1) {
    return {{0, count}};
  }
  Levels levels;
  for (std::size_t axis = stack.batch.size(); axis-- > 0;) {
    if (stack.batch[axis] == 1) {
      continue;
    }
    if (!levels.empty() && stack.steps[axis] == levels.back().first * levels.back().second) {
      levels.back().second *= stack.batch[axis];
    } else {
      levels.emplace_back(stack.steps[axis], stack.batch[axis]);
    }
  }
  return levels;
}

}  // namespace shoal::python
