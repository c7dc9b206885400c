#include "arrays/staging.hpp"

#include <cstring>

namespace shoal::python {
namespace {

// Where the target has one place for a whole axis, the source repeats one element along it.
template <std::size_t element_size>
void copy_from_axis(std::size_t axis, const ByteView& from, const std::byte* source,
                    const ByteView& to, std::byte* target) {
  if (axis == from.shape.size()) {
    std::memcpy(target, source, element_size);
    return;
  }
  const Index count = to.strides[axis] == 0 ? 1 : from.shape[axis];
  for (Index i = 0; i < count; ++i) {
    copy_from_axis<element_size>(axis + 1, from, source + i * from.strides[axis], to,
                                 target + i * to.strides[axis]);
  }
}

}  // namespace

ByteView ByteView::of(const Tensor& tensor) {
  ByteView view{tensor.data, traits(tensor.dtype).size, tensor.shape, tensor.strides};
  for (Index& stride : view.strides) {
    stride *= view.element_size;
  }
  return view;
}

Tensor stage(Tensor tensor, Shape byte_strides) {
  Shape distinct = tensor.shape;
  for (std::size_t axis = 0; axis < distinct.size(); ++axis) {
    distinct[axis] = byte_strides[axis] == 0 ? 1 : distinct[axis];
  }
  const Index size = traits(tensor.dtype).size;
  const auto staging = std::make_shared<Staging>();
  staging->original = {tensor.data, size, tensor.shape, std::move(byte_strides)};
  staging->bytes = count_of(distinct) * size;
  staging->memory.reset(new std::byte[staging->bytes]);
  staging->address = tensor.data = staging->memory.get();
  staging->original_storage = std::exchange(tensor.storage, staging);
  tensor.strides = broadcast_strides(distinct, contiguous_strides(distinct), tensor.shape);
  return tensor;
}

void copy_elements(const ByteView& from, const ByteView& to) {
  const auto copy = from.element_size == 4   ? copy_from_axis<4>
                    : from.element_size == 8 ? copy_from_axis<8>
                                             : copy_from_axis<16>;
  copy(0, from, from.data, to, to.data);
}

}  // namespace shoal::python
