#include "arrays/slicing.hpp"

#include "errors.hpp"

namespace shoal::python {
namespace {

bool is_ellipsis(nb::handle index) { return index.ptr() == Py_Ellipsis; }

Index position_in(nb::handle index, Index size, std::size_t axis) {
  if (PyBool_Check(index.ptr()) || PyIndex_Check(index.ptr()) == 0) {
    throw nb::type_error(
        fmt::format("an index is of type {}, but must be an integer, a slice, None or ...",
                    nb::inst_name(index).c_str())
            .c_str());
  }
  const Index position = PyNumber_AsSsize_t(index.ptr(), PyExc_IndexError);
  if (PyErr_Occurred() != nullptr) {
    throw nb::python_error();
  }
  if (position < -size || position >= size) {
    throw nb::index_error(
        fmt::format("the index {} is outside axis {}, of size {}", position, axis, size).c_str());
  }
  return position < 0 ? position + size : position;
}

}  // namespace

Tensor slice(const Tensor& tensor, nb::handle key) {
  const nb::tuple indices =
      nb::isinstance<nb::tuple>(key) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
  std::size_t named = 0;
  int ellipses = 0;
  for (const nb::handle index : indices) {
    ellipses += is_ellipsis(index) ? 1 : 0;
    named += is_ellipsis(index) || index.is_none() ? 0 : 1;
  }
  if (named > tensor.shape.size() || ellipses > 1) {
    throw nb::index_error(
        fmt::format("too many indices for the shape {}", shape_text(tensor.shape)).c_str());
  }

  Tensor view = tensor;
  view.shape.clear();
  view.strides.clear();
  std::size_t axis = 0;
  Index offset = 0;
  const auto add_axis = [&](Index size, Index stride) {
    view.shape.push_back(size);
    view.strides.push_back(stride);
  };
  const auto keep_axes = [&](std::size_t count) {
    for (; count > 0; --count, ++axis) {
      add_axis(tensor.shape[axis], tensor.strides[axis]);
    }
  };
  for (const nb::handle index : indices) {
    if (index.is_none()) {
      add_axis(1, 0);
    } else if (is_ellipsis(index)) {
      keep_axes(tensor.shape.size() - named);
    } else if (nb::isinstance<nb::slice>(index)) {
      const auto [start, stop, step, length] =
          nb::borrow<nb::slice>(index).compute(tensor.shape[axis]);
      offset += length > 0 ? start * tensor.strides[axis] : 0;
      add_axis(static_cast<Index>(length), (length > 1 ? step : 1) * tensor.strides[axis]);
      ++axis;
    } else {
      offset += position_in(index, tensor.shape[axis], axis) * tensor.strides[axis];
      ++axis;
    }
  }
  keep_axes(tensor.shape.size() - axis);
  view.data += count_of(view.shape) > 0 ? offset * traits(view.dtype).size : 0;
  return view;
}

// From the last axis on, each new axis takes its share of a run of evenly spaced elements. A run
// that is too short for that must go on in the next old axis.
std::optional<Tensor> reshaped_view(const Tensor& tensor, const Shape& shape) {
  Tensor view = tensor;
  view.shape = shape;
  view.strides = contiguous_strides(shape);
  if (count_of(shape) != count_of(tensor.shape)) {
    throw InvalidArgument(fmt::format("reshape: the shape {} has not as many elements as {}",
                                      shape_text(shape), shape_text(tensor.shape)));
  }
  if (tensor.is_contiguous()) {
    return view;
  }
  std::size_t old = tensor.shape.size();
  Index length = 1;
  Index step = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    while (length % shape[axis] != 0) {
      --old;
      if (length == 1) {
        step = tensor.strides[old];
      } else if (tensor.shape[old] > 1 && tensor.strides[old] != step * length) {
        return std::nullopt;
      }
      length *= tensor.shape[old];
    }
    view.strides[axis] = step;
    step *= shape[axis];
    length /= shape[axis];
  }
  return view;
}

}  // namespace shoal::python
