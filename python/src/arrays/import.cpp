#include "arrays/interchange.hpp"

#include "arrays/staging.hpp"

#include <bit>
#include <cstdlib>

namespace shoal::python {
namespace {

using Code = nb::dlpack::dtype_code;

std::string dtype_name(nb::handle object, const std::string& otherwise) {
  return nb::hasattr(object, "dtype") ? nb::str(nb::handle(object.attr("dtype"))).c_str()
                                      : otherwise;
}

std::optional<DType> find_dtype(nb::dlpack::dtype described) {
  for (const DTypeTraits& known : dtypes) {
    if (known.dlpack == described) {
      return known.dtype;
    }
  }
  return std::nullopt;
}

struct Imported {
  Tensor tensor;
  Shape odd_strides;  ///< In bytes, if one is no whole number of elements; the tensor's are then
                      ///< void.
};

struct PythonBuffer {
  PythonBuffer() = default;
  PythonBuffer(const PythonBuffer&) = delete;
  PythonBuffer& operator=(const PythonBuffer&) = delete;
  ~PythonBuffer() { PyBuffer_Release(&view); }

  Py_buffer view{};
};

std::optional<DType> buffer_dtype(std::string_view format, Index size) {
  constexpr std::string_view native = std::endian::native == std::endian::little ? "@^=<" : "@^=>!";
  format.remove_prefix(std::min(format.find_first_not_of(native), format.size()));
  const Code code = format == "f" || format == "d"     ? Code::Float
                    : format == "Zf" || format == "Zd" ? Code::Complex
                    : format == "i" || format == "l"   ? Code::Int
                                                       : Code::Bool;
  return find_dtype({static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size), 1});
}

std::optional<Imported> from_buffer(nb::handle object, const Subject& subject) {
  const auto storage = std::make_shared<StorageIn<PythonBuffer>>();
  Py_buffer& view = storage->owner.view;
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  const char* const format = view.format != nullptr ? view.format : "B";
  const auto dtype = buffer_dtype(format, view.itemsize);
  if (!dtype) {
    refuse_dtype(subject, dtype_name(object, fmt::format("'{}'", format)));
  }
  Shape shape(view.shape, view.shape + view.ndim);
  Shape strides = contiguous_strides(shape);
  bool odd = false;
  for (int axis = 0; view.strides != nullptr && axis < view.ndim; ++axis) {
    odd |= shape[axis] > 1 && view.strides[axis] % view.itemsize != 0;
    strides[axis] = view.strides[axis] / view.itemsize;
  }
  return Imported{{static_cast<std::byte*>(view.buf), *dtype, std::move(shape), std::move(strides),
                   DeviceId::cpu(), view.readonly == 0, storage},
                  odd ? Shape(view.strides, view.strides + view.ndim) : Shape{}};
}

// Runs the producer's code. An interrupt passes as it is.
template <class Ask>
auto ask_producer(const Subject& subject, const Ask& ask) {
  try {
    return ask();
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) {
      throw;
    }
    subject.refuse(PyExc_ValueError, "cannot be shared", &error);
  }
}

DeviceId locate(nb::handle object, const Subject& subject) {
  const nb::object place =
      ask_producer(subject, [&] { return object.attr("__dlpack_device__")(); });
  const int type = nb::cast<int>(nb::int_(place[0]));
  switch (type) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
    case nb::device::rocm_host::value: return DeviceId::cpu();
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return DeviceId::cuda(nb::cast<int>(place[1]));
    case nb::device::rocm::value: return DeviceId::hip(nb::cast<int>(place[1]));
    default:
      subject.refuse(PyExc_ValueError,
                     fmt::format("is on a device of DLPack's type {}, but Shoal takes other "
                                 "libraries' arrays only from the host, CUDA and ROCm",
                                 type));
  }
}

nb::object request_capsule(nb::handle object, DeviceId device, std::optional<std::uintptr_t> stream,
                           bool writes) {
  // DLPack calls CUDA's default stream 1, since 0 could mean either of two.
  const nb::object number =
      stream ? nb::cast(device.type == DeviceType::cuda && *stream == 0 ? 1 : *stream) : nb::none();
  return nb::module_::import_("shoal._foreign").attr("capsule")(object, number, writes);
}

// CuPy has divided negative strides as unsigned numbers, which wrapping multiplication undoes.
Shape signed_strides(const std::int64_t* given, std::size_t axes, Index size) {
  Shape strides(given, given + axes);
  for (Index& stride : strides) {
    stride = static_cast<Index>(static_cast<std::uint64_t>(stride) * size) / size;
  }
  return strides;
}

template <class Described>
std::optional<Tensor> from_capsule(nb::handle capsule, nb::handle object, const Subject& subject,
                                   DeviceId device) {
  Described array;
  if (!nb::try_cast(capsule, array, false)) {
    return std::nullopt;
  }
  const auto dtype = find_dtype(array.dtype());
  if (!dtype) {
    refuse_dtype(subject, dtype_name(object, fmt::format("of DLPack's code {} and {} bits",
                                                         array.dtype().code, array.dtype().bits)));
  }
  return Tensor{static_cast<std::byte*>(array.data_handle()) + array.byte_offset(),
                *dtype,
                Shape(array.shape_ptr(), array.shape_ptr() + array.ndim()),
                signed_strides(array.stride_ptr(), array.ndim(), traits(*dtype).size),
                device,
                !Described::ReadOnly,
                std::make_shared<StorageIn<Described>>(array)};
}

Tensor from_dlpack(nb::handle object, const Subject& subject, bool writes, const Admit& admit) {
  // PyTorch exports such a view without its sign.
  if (nb::hasattr(object, "is_neg") && nb::cast<bool>(object.attr("is_neg")())) {
    subject.refuse(PyExc_ValueError, "is a lazily negated view; call resolve_neg() on it");
  }
  const DeviceId device = locate(object, subject);
  const auto stream = admit(device, true);
  const nb::object capsule =
      ask_producer(subject, [&] { return request_capsule(object, device, stream, writes); });
  auto tensor = from_capsule<nb::ndarray<>>(capsule, object, subject, device);
  if (!tensor) {
    tensor = from_capsule<nb::ndarray<nb::ro>>(capsule, object, subject, device);
  }
  if (!tensor) {
    subject.refuse(PyExc_TypeError, "has a __dlpack__ that gives no unused DLPack capsule");
  }
  return *std::move(tensor);
}

Imported from_protocol(nb::handle object, const Subject& subject, bool writes, const Admit& admit) {
  if (auto imported =
          PyObject_CheckBuffer(object.ptr()) != 0 ? from_buffer(object, subject) : std::nullopt) {
    admit(imported->tensor.device, false);
    return *std::move(imported);
  }
  if (!nb::hasattr(object, "__dlpack__")) {
    subject.refuse(PyExc_TypeError, fmt::format("is of type {}, but must be an array with DLPack "
                                                "or the buffer protocol; numpy.asarray makes one",
                                                nb::inst_name(object).c_str()));
  }
  return {from_dlpack(object, subject, writes, admit), {}};
}

// From its first element to its last.
Index bytes_spanned(const Tensor& tensor) {
  Index elements = 1;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    elements +=
        tensor.shape[axis] > 1 ? std::abs(tensor.strides[axis]) * (tensor.shape[axis] - 1) : 0;
  }
  return elements * traits(tensor.dtype).size;
}

}  // namespace

PyTypeObject* ndarray_type() {
  // An initialiser would hold a lock while the import lets other threads run.
  static PyObject* type = nullptr;
  if (type == nullptr) {
    type = nb::getattr(nb::module_::import_("numpy"), "ndarray").release().ptr();
  }
  return reinterpret_cast<PyTypeObject*>(type);
}

void refuse_masked(nb::handle object, const Subject& subject) {
  static PyObject* const mask = PyUnicode_InternFromString("mask");
  if (!Py_IS_TYPE(object.ptr(), ndarray_type()) && nb::hasattr(object, mask) &&
      nb::cast<bool>(nb::module_::import_("shoal._foreign").attr("hides_elements")(object))) {
    subject.refuse(
        PyExc_TypeError,
        "has masked elements, but Shoal knows no masks; filled() gives an array without one");
  }
}

Tensor import_array(nb::handle object, const Subject& subject, bool writes, const Admit& admit) {
  if (Tensor* own = nullptr; !object.is_none() && nb::try_cast(object, own, false)) {
    admit(own->device, false);
    return *own;
  }
  const Py_ssize_t references = Py_REFCNT(object.ptr());
  auto [tensor, odd_strides] = from_protocol(object, subject, writes, admit);
  Storage& storage = *tensor.storage;
  storage.is_for_one_call = true;
  storage.source = nb::borrow(object);
  storage.references = std::max<Py_ssize_t>(Py_REFCNT(object.ptr()) - references, 1);
  refuse_masked(object, subject);
  if (count_of(tensor.shape) == 0) {
    return std::move(tensor);
  }
  if (tensor.data == nullptr) {
    subject.refuse(PyExc_TypeError,
                   fmt::format("is a {} that has no memory of its own for its elements",
                               nb::inst_name(object).c_str()));
  }
  storage.address = tensor.data;
  storage.bytes = bytes_spanned(tensor);
  const Index alignment = traits(tensor.dtype).alignment;
  if (odd_strides.empty() && reinterpret_cast<std::uintptr_t>(tensor.data) % alignment == 0) {
    return std::move(tensor);
  }
  if (!is_host(tensor.device)) {
    subject.refuse(PyExc_ValueError, fmt::format("is not aligned to {} bytes", alignment));
  }
  Shape strides = odd_strides.empty() ? ByteView::of(tensor).strides : std::move(odd_strides);
  return stage(std::move(tensor), std::move(strides));
}

}  // namespace shoal::python
