#pragma once

#include "arrays/dtype.hpp"

#include <shoal/shoal.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace shoal::python {

using Shape = std::vector<Index>;

class CallLog;
struct Pending;
struct Staging;

/// Keeps memory alive. It is touched and destroyed only under the GIL.
struct Storage {
  struct Use {
    std::weak_ptr<const Pending> call;
    bool writes = false;
  };

  virtual ~Storage() = default;
  /// Null unless this is one.
  virtual Staging* staging() { return nullptr; }

  const void* address = nullptr;
  Index bytes = 0;            ///< For another library's array, from its first element to its last.
  nb::object source;          ///< That array,
  Py_ssize_t references = 0;  ///< and how many of the references to it this object accounts for.

  bool is_for_one_call = false;       ///< No `shoal.Array` has it, so its uses need not be noted.
  std::vector<Use> uses;              ///< By asynchronous calls; those that are over have expired.
  std::weak_ptr<CallLog> written_in;  ///< That of the last asynchronous write,
  std::uint64_t written_by = 0;       ///< and the call's number there.
};

template <class Owner>
struct StorageIn final : Storage {
  template <class... Arguments>
  explicit StorageIn(Arguments&&... arguments) : owner(std::forward<Arguments>(arguments)...) {}

  Owner owner;
};

/// An array of anyone's, and also what a `shoal.Array` is. Strides count elements.
struct Tensor {
  std::byte* data = nullptr;
  DType dtype = DType::float64;
  Shape shape;
  Shape strides;
  DeviceId device;
  bool writable = true;
  std::shared_ptr<Storage> storage;

  [[nodiscard]] bool is_contiguous() const;
  /// The same elements, repeated along the new and the unit dimensions of `to`.
  [[nodiscard]] Tensor broadcast(const Shape& to) const;
};

/// `cpu` and `reference` both compute on the host's own memory.
constexpr bool is_host(DeviceId device) {
  return device.type == DeviceType::cpu || device.type == DeviceType::reference;
}

/// Throws `InvalidArgument` for a negative size, too many axes, or a product that overflows.
Index count_of(const Shape& shape);
Shape contiguous_strides(const Shape& shape);
/// NumPy's rule; nothing if the two do not broadcast.
std::optional<Shape> common_shape(const Shape& first, const Shape& second);
Shape broadcast_strides(const Shape& shape, const Shape& strides, const Shape& to);
/// The index of the element that is at `position` in C's order.
Shape unravel(Index position, const Shape& shape);
nb::tuple to_tuple(const Shape& shape);

Tensor allocate(Queue& queue, DType dtype, const Shape& shape, MemoryKind kind,
                SourceLocation where);

}  // namespace shoal::python
