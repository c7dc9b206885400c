#include "arrays/tensor.hpp"

#include "errors.hpp"

#include <algorithm>

namespace shoal::python {

bool Tensor::is_contiguous() const {
  Index packed = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; packed *= shape[axis]) {
    if (shape[axis] != 1 && strides[axis] != packed) {
      return count_of(shape) == 0;
    }
  }
  return true;
}

Tensor Tensor::broadcast(const Shape& to) const {
  return {data, dtype, to, broadcast_strides(shape, strides, to), device, false, storage};
}

// Empty dimensions count as 1 in the test, and room is left for the largest element, so that no
// stride or size in bytes can overflow later.
Index count_of(const Shape& shape) {
  constexpr std::size_t most_axes = 64;  // as in NumPy
  if (shape.size() > most_axes) {
    throw InvalidArgument(
        fmt::format("an array of {} axes has more than {}", shape.size(), most_axes));
  }
  Index count = 1;
  Index extent = traits(DType::complex128).size;
  for (const Index size : shape) {
    if (size < 0 || __builtin_mul_overflow(extent, std::max<Index>(size, 1), &extent)) {
      throw InvalidArgument(fmt::format("the shape {} {}", shape_text(shape),
                                        size < 0 ? "has a negative size" : "is too large"));
    }
    count *= size;
  }
  return count;
}

Shape contiguous_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * std::max<Index>(shape[axis - 1], 1);
  }
  return strides;
}

std::optional<Shape> common_shape(const Shape& first, const Shape& second) {
  const Shape& shorter = first.size() < second.size() ? first : second;
  Shape common = first.size() < second.size() ? second : first;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    Index& size = common[common.size() - shorter.size() + axis];
    if (size == 1) {
      size = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != size) {
      return std::nullopt;
    }
  }
  return common;
}

Shape broadcast_strides(const Shape& shape, const Shape& strides, const Shape& to) {
  Shape result(to.size(), 0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    result[to.size() - shape.size() + axis] = shape[axis] == 1 ? 0 : strides[axis];
  }
  return result;
}

Shape unravel(Index position, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    index[axis] = position % shape[axis];
  }
  return index;
}

nb::tuple to_tuple(const Shape& shape) {
  nb::list sizes;
  for (const Index size : shape) {
    sizes.append(size);
  }
  return nb::tuple(sizes);
}

// Even an empty array has an address, since NumPy takes a null one for a request to allocate.
Tensor allocate(Queue& queue, DType dtype, const Shape& shape, MemoryKind kind,
                SourceLocation where) {
  const Index bytes = std::max<Index>(count_of(shape), 1) * traits(dtype).size;
  const auto storage = std::make_shared<StorageIn<Buffer<std::byte>>>(queue, bytes, kind, where);
  storage->address = storage->owner.data();
  storage->bytes = bytes;
  return {storage->owner.data(), dtype, shape,  contiguous_strides(shape),
          queue.device().id(),   true,  storage};
}

}  // namespace shoal::python
