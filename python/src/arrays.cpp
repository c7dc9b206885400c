// shoal.Array, and the functions that make and copy arrays.

#include "bindings.hpp"
#include "job.hpp"
#include "overlap.hpp"
#include "slicing.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace shoal::python {
namespace {

using Pair = std::pair<int, int>;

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

Tensor make_array(std::string_view routine, const Shape& shape, std::string_view dtype,
                  nb::handle device, nb::handle on) {
  const auto* const known =
      std::ranges::find_if(dtypes, [&](const DTypeTraits& each) { return each.name == dtype; });
  if (known == dtypes.end()) {
    refuse_dtype({routine, "the array"}, dtype);
  }
  Job job{routine, on};
  place_as_asked(job, device);
  Tensor array = job.allocate(known->dtype, shape);
  if (routine == "zeros") {
    job.add([data = array.data, bytes = count_of(shape) * known->size](Queue& queue) {
      queue.fill(data, bytes, std::byte{});
    });
  }
  job.run();
  return array;
}

Tensor to_device(nb::handle x, nb::handle device, nb::handle on) {
  Job job{"to_device", on};
  place_as_asked(job, device);
  const Tensor from = job.take_anywhere(x, {job.routine(), "x"}, false);
  Tensor to = job.allocate(from.dtype, from.shape);
  job.copy(from, to);
  job.run();
  return to;
}

void copy_into(nb::handle x, nb::handle out, nb::handle on) {
  Job job{"copy", on};
  const Subject target{job.routine(), "out"};
  Tensor from = job.take_anywhere(x, {job.routine(), "x"}, false);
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
  if (may_overlap(Stack::of(from), Stack::of(to))) {
    const Tensor aside = job.allocate(from.dtype, from.shape);
    job.copy(from, aside);
    from = aside;
  }
  job.copy(from.broadcast(to.shape), to);
  job.run();
}

// Waiting for the producer's stream makes the array good on any queue.
Tensor share_array(nb::handle x) {
  Job job{"from_dlpack", nb::none()};
  Tensor array = job.take(x, {job.routine(), "x"}, false);
  job.run();
  return array;
}

Tensor finished_copy(const Tensor& array, DeviceId device) {
  Tensor copy = allocate(SharedQueue::borrow(device)->queue(), array.dtype, array.shape);
  Job job{"copy", nb::none()};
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
  const bool ordered = stream != -1;
  const auto consumer = ordered ? consumer_stream(device, stream) : std::nullopt;
  const bool versioned = max_version && max_version->first >= 1;
  if (moves || copy == true) {
    return to_capsule(finished_copy(array, device), versioned, true);
  }
  if (ordered) {
    // The consumer may write as well as read.
    await_calls_on(*array.storage, true,
                   consumer ? std::optional(StreamId{device, *consumer}) : std::nullopt);
  }
  return to_capsule(array, versioned, false);
}

nb::object host_view(const Tensor& array) {
  if (!is_host(array.device)) {
    throw nb::type_error(
        fmt::format("the array is on {}; numpy() copies it to the host", to_string(array.device))
            .c_str());
  }
  await_calls_on(*array.storage, true);
  return to_numpy(array);
}

// The buffer is that of a NumPy view, which keeps the memory alive.
int get_buffer(PyObject* self, Py_buffer* view, int flags) noexcept {
  view->obj = nullptr;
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

nb::tuple byte_strides(const Tensor& array) {
  Shape strides = array.strides;
  for (Index& stride : strides) {
    stride *= traits(array.dtype).size;
  }
  return to_tuple(strides);
}

Index length_of(const Tensor& array) {
  if (array.shape.empty()) {
    throw nb::type_error("an array of no dimension has no length");
  }
  return array.shape[0];
}

// Python's own answers would be about the object, and pass for answers about its elements.
bool refuse_truth(const Tensor& /*array*/) {
  throw nb::type_error("a shoal.Array has no comparison and no truth value; use those of numpy()");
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
      .def_prop_ro("strides", byte_strides, "The step along each axis, in bytes.")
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
      .def("__bool__", refuse_truth)
      .def(
          "__eq__", [](const Tensor& array, nb::handle) { return refuse_truth(array); },
          nb::arg().none())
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
      .def("__repr__", [](const Tensor& array) {
        return fmt::format("<shoal.Array of {} {} on {}>", shape_text(array.shape),
                           traits(array.dtype).name, to_string(array.device));
      });
  nb::type<Tensor>().attr("__hash__") = nb::none();

  bind_function(module, "make_array", make_array);
  bind_function(module, "to_device", to_device);
  bind_function(module, "copy_into", copy_into);
  bind_function(module, "share_array", share_array);
}

}  // namespace shoal::python
