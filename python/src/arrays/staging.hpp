#pragma once

#include "arrays/tensor.hpp"

// The library counts strides in elements, and needs aligned addresses. A host array that has
// neither, such as a field of a record array, is worked on through a packed copy.
namespace shoal::python {

/// An array whose strides count bytes.
struct ByteView {
  std::byte* data = nullptr;
  Index element_size = 0;
  Shape shape;
  Shape strides;

  static ByteView of(const Tensor& tensor);
};

/// The memory of a packed copy.
struct Staging final : Storage {
  Staging* staging() override { return this; }

  ByteView original;
  std::shared_ptr<Storage> original_storage;
  std::unique_ptr<std::byte[]> memory;
};

/// Room for a copy of `tensor`, whose strides are `byte_strides` instead of its own.
Tensor stage(Tensor tensor, Shape byte_strides);
/// Null unless it came from `stage`.
inline Staging* staging_of(const Tensor& tensor) { return tensor.storage->staging(); }

/// On the host. Both have one shape.
void copy_elements(const ByteView& from, const ByteView& to);

}  // namespace shoal::python
