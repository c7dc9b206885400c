#pragma once

#include "arrays/tensor.hpp"
#include "errors.hpp"

#include <cstdint>
#include <functional>

// Arrays to and from other libraries.
namespace shoal::python {

/// Is told where an array is before it is taken, and may refuse it. If that array is another
/// library's, the answer is the stream in which Shoal will use it.
using Admit = std::function<std::optional<std::uintptr_t>(DeviceId device, bool foreign)>;

/// Takes a `shoal.Array`, or anything with the buffer protocol or DLPack. The result is staged if
/// the library cannot use that memory where it lies.
Tensor import_array(nb::handle object, const Subject& subject, bool writes, const Admit& admit);

PyTypeObject* ndarray_type();

/// Raises `TypeError` if a mask hides some of its elements, since no protocol passes a mask on.
void refuse_masked(nb::handle object, const Subject& subject);

/// As `__dlpack_device__` gives it.
std::pair<int, int> dlpack_device(DeviceId device);
/// Whether DLPack can describe that device's memory.
bool has_dlpack(DeviceId device);
/// The handle that a consumer means by `__dlpack__`'s `stream`, which is not -1.
std::optional<std::uintptr_t> consumer_stream(DeviceId device, std::optional<std::int64_t> stream);

// Neither of these waits for anything.

nb::object to_capsule(const Tensor& tensor, bool versioned, bool copied);
nb::object to_numpy(const Tensor& tensor);

}  // namespace shoal::python
