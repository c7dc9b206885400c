// shoal.Array, and the functions that make and copy arrays.

#include "arrays/slicing.hpp"
#include "bindings.hpp"
#include "calls/call.hpp"
#include "calls/overlap.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace shoal::python {
namespace {

using Pair = std::pair<int, int>;

Subject any_array(std::string_view routine, std::string_view argument) {
  return {routine, argument, -1, Holds::either};
}

void place_as_asked(Job& job, nb::handle device) {
  if (job.is_placed() && device.is_none()) {
    return;
  }
  const DeviceId asked = device_of(device).id();
  job.place(asked);
  if (asked != job.device()) {
    Subject{job.routine(), "device"}.refuse(
        PyExc_ValueError,
        fmt::format("is {}, but the queue is on {}", to_string(asked), to_string(job.device())));
  }
}

const DTypeTraits* dtype_named(std::string_view routine, std::string_view dtype) {
  const auto* const known =
      std::ranges::find_if(dtypes, [&](const DTypeTraits& each) { return each.name == dtype; });
  if (known == dtypes.end()) {
    refuse_dtype(any_array(routine, "the array"), dtype);
  }
  return known;
}

Tensor make_array(std::string_view routine, const Shape& shape, std::string_view dtype,
                  nb::handle device, nb::handle on) {
  const DTypeTraits* const known = dtype_named(routine, dtype);
  Job job{routine, on};
  place_as_asked(job, device);
  Tensor array = job.allocate(known->dtype, shape);
  if (routine == "zeros") {
    job.add([data = array.data, bytes = count_of(shape) * known->size,
             where = job.where()](Queue& queue) { queue.fill(data, bytes, std::byte{}, where); });
  }
  job.run();
  return array;
}

Tensor to_device(nb::handle x, nb::handle device, nb::handle on) {
  Job job{"to_device", on};
  place_as_asked(job, device);
  const Tensor from = job.take_anywhere(x, any_array(job.routine(), "x"), false);
  Tensor to = job.allocate(from.dtype, from.shape);
  job.copy(from, to);
  job.run();
  return to;
}

void copy_into(nb::handle x, nb::handle out, nb::handle on) {
  Job job{"copy", on};
  const Subject target = any_array(job.routine(), "out");
  Tensor from = job.take_anywhere(x, any_array(job.routine(), "x"), false);
  const Tensor to = job.take_anywhere(out, target, true);
  if (from.dtype != to.dtype) {
    target.refuse(PyExc_TypeError, fmt::format("is {}, but x is {}; Shoal converts nothing",
                                               traits(to.dtype).name, traits(from.dtype).name));
  }
  if (common_shape(from.shape, to.shape) != to.shape) {
    target.refuse(PyExc_ValueError,
                  fmt::format("has the shape {}, to which that of x, {}, does not broadcast",
                              shape_text(to.shape), shape_text(from.shape)));
  }
  refuse_collision(target, {&to, 1});
  if (may_overlap(Stack::of(from), Stack::of(to))) {
    const Tensor aside = job.allocate(from.dtype, from.shape);
    job.copy(from, aside);
    from = aside;
  }
  job.copy(from.broadcast(to.shape), to);
  job.finish();
}

// A new array of the same kind, in the queue's order.
nb::object converted(std::string_view routine, std::string_view name, nb::handle x,
                     std::string_view dtype, nb::handle on) {
  Call call{routine, on};
  const Stack from = call.input(name, x, Vector::column_or_number);
  const Wanted wanted{from.layout(), dtype_named(routine, dtype)->dtype};
  call.job().convert(from, call.results(nb::none(), {&wanted, 1}, true)[0]);
  return call.finish();
}

// Waiting for the producer's stream makes the array good on any queue.
Tensor share_array(nb::handle x) {
  Job job{"from_dlpack", nb::none()};
  const Subject subject = any_array(job.routine(), "x");
  Tensor array = job.take(x, subject, false);
  if (staging_of(array) != nullptr) {
    subject.refuse(PyExc_ValueError,
                   "is not aligned, or has a stride that is no whole number of elements, so an "
                   "Array cannot share it; shoal.to_device copies it");
  }
  array.storage->is_for_one_call = false;
  job.run();
  return array;
}

Tensor finished_copy(const Tensor& array, DeviceId device) {
  Job job{"copy", nb::none()};
  Tensor copy = allocate(SharedQueue::borrow(device)->queue(), array.dtype, array.shape,
                         MemoryKind::device, job.where());
  job.place(array.device);
  job.use(array, false);
  job.copy(array, copy);
  job.run();
  return copy;
}

nb::object export_dlpack(const Tensor& array, std::optional<std::int64_t> stream,
                         std::optional<Pair> max_version, std::optional<Pair> dl_device,
                         std::optional<bool> copy) {
  const Pair own = dlpack_device(array.device);
  const bool moves = dl_device && *dl_device != own;
  if (moves ? *dl_device != dlpack_device(DeviceId::cpu()) || copy == false
            : !has_dlpack(array.device)) {
    throw nb::buffer_error(fmt::format("__dlpack__: the array is on {}, and cannot be shared as "
                                       "asked; numpy() copies it to the host",
                                       to_string(array.device))
                               .c_str());
  }
  const DeviceId device = moves ? DeviceId::cpu() : array.device;
  const bool versioned = max_version && max_version->first >= 1;
  // A finished copy is good in any stream. PyTorch passes the source's even when it asks for the
  // host.
  if (moves || copy == true) {
    return to_capsule(finished_copy(array, device), versioned, true);
  }
  if (stream != -1) {
    const auto consumer = consumer_stream(device, stream);
    // The consumer may write as well as read.
    await_calls_on(*array.storage, true,
                   consumer ? std::optional(StreamId{device, *consumer}) : std::nullopt);
  }
  return to_capsule(array, versioned, false);
}

// NumPy first asks for an array's buffer. It drops any error from that, even a KeyboardInterrupt,
// and calls __array__ instead, which must then raise it and not wait again.
struct DroppedInterrupt {
  const Tensor* array = nullptr;
  std::uint32_t line = 0;
  nb::object error;
};

DroppedInterrupt& dropped_interrupt() {
  static auto* const interrupt = new DroppedInterrupt;
  return *interrupt;
}

nb::object host_view(const Tensor& array) {
  if (!is_host(array.device)) {
    throw nb::type_error(
        fmt::format("the array is on {}; numpy() copies it to the host", to_string(array.device))
            .c_str());
  }
  if (const DroppedInterrupt last = std::exchange(dropped_interrupt(), {});
      last.array == &array && last.line == calling_line().line()) {
    PyErr_SetObject(last.error.type().ptr(), last.error.ptr());
    throw nb::python_error();
  }
  await_calls_on(*array.storage, true);
  return to_numpy(array);
}

// The buffer is that of a NumPy view, which keeps the memory alive.
int get_buffer(PyObject* self, Py_buffer* view, int flags) noexcept {
  view->obj = nullptr;
  dropped_interrupt() = {};
  if (Tensor* own = nullptr; nb::try_cast(nb::handle(self), own, false) && is_host(own->device)) {
    try {
      const auto calls = conflicts(*own->storage, true);
      await({calls.begin(), calls.end()});
    } catch (nb::python_error& error) {
      dropped_interrupt() = {own, calling_line().line(), nb::borrow(error.value())};
      error.restore();
      return -1;
    }
  }
  PyObject* const array = PyObject_CallMethod(self, "__array__", nullptr);
  const int status = array != nullptr ? PyObject_GetBuffer(array, view, flags) : -1;
  Py_XDECREF(array);
  return status;
}

Tensor matrix_transpose(Tensor array) {
  const std::size_t axes = array.shape.size();
  if (axes < 2) {
    throw InvalidArgument(fmt::format("mT: the shape {} holds no matrix", shape_text(array.shape)));
  }
  std::swap(array.shape[axes - 2], array.shape[axes - 1]);
  std::swap(array.strides[axes - 2], array.strides[axes - 1]);
  return array;
}

Index length_of(const Tensor& array) {
  if (array.shape.empty()) {
    throw nb::type_error("an array of no dimension has no length");
  }
  return array.shape[0];
}

nb::object only_element(const Tensor& array, const char* what) {
  if (count_of(array.shape) != 1) {
    throw nb::type_error(
        fmt::format("an array of the shape {} has no {}, since it has not exactly one element",
                    shape_text(array.shape), what)
            .c_str());
  }
  return to_numpy(finished_copy(array, DeviceId::cpu())).attr("item")();
}

// Without these, Python's float() and int() would read the array's buffer as text.
auto conversion_to(PyTypeObject& type, const char* what) {
  return [convert = nb::handle(&type), what](const Tensor& array) {
    return convert(only_element(array, what));
  };
}

// Python's own answer would be about the object, and pass for one about its elements.
bool refuse_comparison(const Tensor& /*array*/, nb::handle /*other*/) {
  throw nb::type_error("a shoal.Array has no comparison; use that of numpy()");
}

nb::object method(const char* name) {
  return nb::module_::import_("shoal._array_methods").attr(name);
}

nb::object numpy_module() { return nb::module_::import_("numpy"); }

}  // namespace

void bind_arrays(nb::module_& module) {
  static const std::array<PyType_Slot, 2> slots{
      {{Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)}, {0, nullptr}}};
  nb::class_<Tensor>(module, "Array", nb::is_final(), nb::type_slots(slots.data()),
                     "An array on any device, from to_device, empty, zeros or from_dlpack.\n\n"
                     "Shoal orders the calls on it, also across queues. Indexing gives a view, as "
                     "NumPy's basic indexing does.")
      .def_prop_ro(
          "shape", [](const Tensor& array) { return to_tuple(array.shape); },
          "The size of each axis.")
      .def_prop_ro(
          "strides", [](const Tensor& array) { return to_tuple(ByteView::of(array).strides); },
          "The step along each axis, in bytes.")
      .def_prop_ro(
          "ndim", [](const Tensor& array) { return array.shape.size(); }, "The number of axes.")
      .def_prop_ro(
          "size", [](const Tensor& array) { return count_of(array.shape); },
          "The number of elements.")
      .def_prop_ro(
          "dtype",
          [](const Tensor& array) {
            return numpy_module().attr("dtype")(traits(array.dtype).name);
          },
          "The NumPy dtype of its elements.")
      .def_prop_ro(
          "device", [](const Tensor& array) { return Device::open(array.device); },
          "The device that holds it.")
      .def_prop_ro("mT", matrix_transpose, "A view with the last two axes exchanged.")
      .def(
          "numpy",
          [](const Tensor& array) { return to_numpy(finished_copy(array, DeviceId::cpu())); },
          "Waits for the calls that write it, and gives a copy on the host.")
      .def("__getitem__", slice, nb::arg("key").none())
      .def("__len__", length_of)
      .def(
          "item", [](const Tensor& array) { return only_element(array, "single value"); },
          "Waits as numpy() does, and gives its only element as a Python number.")
      .def("__bool__", conversion_to(PyBool_Type, "truth value"))
      .def("__int__", conversion_to(PyLong_Type, "single value"))
      .def("__float__", conversion_to(PyFloat_Type, "single value"))
      .def("__complex__", conversion_to(PyComplex_Type, "single value"))
      .def("__eq__", refuse_comparison, nb::arg().none())
      .def(
          "__array__",
          [](const Tensor& array, nb::handle dtype, nb::handle copy) {
            return copy.is_none() ? numpy_module().attr("asarray")(host_view(array), dtype)
                                  : numpy_module().attr("array")(host_view(array), dtype,
                                                                 nb::arg("copy") = copy);
          },
          nb::arg("dtype") = nb::none(), nb::arg("copy") = nb::none())
      .def("__dlpack__", export_dlpack, nb::kw_only(), nb::arg("stream") = nb::none(),
           nb::arg("max_version") = nb::none(), nb::arg("dl_device") = nb::none(),
           nb::arg("copy") = nb::none())
      .def("__dlpack_device__", [](const Tensor& array) { return dlpack_device(array.device); })
      .def("__repr__", [](nb::handle array) { return method("describe")(array); })
      .def("__matmul__", [](nb::handle a, nb::handle b) { return method("multiply")(a, b); })
      .def("__rmatmul__", [](nb::handle b, nb::handle a) { return method("multiply")(a, b); })
      .def("__imatmul__", [](nb::handle a, nb::handle b) { return method("multiply")(a, b, a); })
      .def(
          "__setitem__",
          [](const Tensor& array, nb::handle key, nb::handle value) {
            method("assign")(slice(array, key), value);
          },
          nb::arg("key").none(), nb::arg("value").none())
      .def(
          "reshape",
          [](nb::handle array, const nb::args& shape) { return method("reshape")(array, shape); },
          "The same elements in another shape, of which one size may be -1. It is a view if "
          "strides can describe that, and else a copy.");
  // NumPy then leaves `ndarray @ Array` to this class.
  nb::type<Tensor>().attr("__array_priority__") = 100;
  nb::type<Tensor>().attr("__hash__") = nb::none();

  bind_function(module, "make_array", make_array);
  bind_function(module, "to_device", to_device);
  bind_function(module, "copy_into", copy_into);
  bind_function(module, "converted", converted);
  bind_function(module, "reshaped_view", reshaped_view);
  bind_function(module, "share_array", share_array);
}

}  // namespace shoal::python
