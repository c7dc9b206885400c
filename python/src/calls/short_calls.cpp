// The commonest calls on a few small matrices of NumPy's, for which a `Call` would take several
// times as long as the arithmetic. They compute on the caller's thread, and keep the GIL.
//
// Each gives None for anything that it does not take, and for whatever is wrong. The caller then
// goes the general way, which also words the error.

#include "arrays/interchange.hpp"
#include "bindings.hpp"
#include "location.hpp"

#include <algorithm>

namespace shoal::python {
namespace {

constexpr Index most_products = Index{1} << 15;
constexpr Index most_items = 512;

struct NumPy {
  nb::object empty;
  nb::object float64;
  nb::object dtype_name;
  std::array<nb::object, 4> dtypes;  // by DType

  // An initialiser would hold a lock while the import lets other threads run.
  static const NumPy& instance() {
    static const NumPy* found = nullptr;
    if (found == nullptr) {
      const nb::module_ numpy = nb::module_::import_("numpy");
      NumPy made{numpy.attr("empty"),
                 numpy.attr("float64"),
                 nb::steal(PyUnicode_InternFromString("dtype")),
                 {}};
      for (std::size_t i = 0; i < made.dtypes.size(); ++i) {
        made.dtypes[i] = numpy.attr("dtype")(python::dtypes[i].name);
      }
      found = new NumPy(std::move(made));
    }
    return *found;
  }
};

/// A plain and aligned array of a floating type: a matrix, a stack of them, or maybe a column.
class Plain {
 public:
  Plain() = default;
  Plain(const Plain&) = delete;
  Plain& operator=(const Plain&) = delete;
  ~Plain() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] bool take(nb::handle object, bool may_be_column = false) {
    if (!Py_IS_TYPE(object.ptr(), ndarray_type())) {
      return false;
    }
    const NumPy& numpy = NumPy::instance();
    const nb::object dtype = nb::getattr(object, numpy.dtype_name);
    const auto* const known =
        std::ranges::find(numpy.dtypes, dtype.ptr(), [](const auto& each) { return each.ptr(); });
    if (known == numpy.dtypes.end()) {
      return false;
    }
    dtype_ = static_cast<DType>(known - numpy.dtypes.begin());
    if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_STRIDES) != 0) {
      throw nb::python_error();
    }
    if (buffer_.ndim < (may_be_column ? 1 : 2) || buffer_.ndim > 3 || buffer_.len == 0 ||
        buffer_.len > most_products * buffer_.itemsize) {
      return false;
    }
    auto low_bits = reinterpret_cast<std::uintptr_t>(buffer_.buf);
    for (int axis = 0; axis < buffer_.ndim; ++axis) {
      low_bits |= static_cast<std::uintptr_t>(buffer_.strides[axis]);
    }
    return (low_bits & (buffer_.itemsize - 1)) == 0;
  }

  /// Makes a new array, which has the columns of `b`, and the batch of `a` or else of `b`.
  nb::object make(const Plain& a, const Plain& b) {
    const Index count = std::max(a.count(), b.count());
    const bool stacked = a.is_stack() || b.is_stack();
    const nb::tuple shape =
        b.buffer_.ndim == 1 ? (stacked ? nb::make_tuple(count, a.rows()) : nb::make_tuple(a.rows()))
        : stacked           ? nb::make_tuple(count, a.rows(), b.cols())
                            : nb::make_tuple(a.rows(), b.cols());
    const NumPy& numpy = NumPy::instance();
    nb::object array = numpy.empty(shape, numpy.dtypes[static_cast<std::size_t>(a.dtype_)]);
    if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_WRITABLE) != 0) {
      throw nb::python_error();
    }
    return array;
  }

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] bool is_stack() const { return buffer_.ndim == 3; }
  [[nodiscard]] Index count() const { return is_stack() ? buffer_.shape[0] : 1; }
  [[nodiscard]] Index rows() const { return buffer_.shape[is_stack() ? 1 : 0]; }
  [[nodiscard]] Index cols() const {
    return buffer_.ndim == 1 ? 1 : buffer_.shape[buffer_.ndim - 1];
  }

  template <class T>
  [[nodiscard]] Matrix<const T> first() const {
    return {static_cast<const T*>(buffer_.buf), rows(), cols(), step<T>(is_stack() ? 1 : 0),
            step<T>(buffer_.ndim - 1)};
  }
  /// A single matrix serves all `count` items.
  template <class T>
  [[nodiscard]] Strided<const T> batch(Index count) const {
    return strided(first<T>(), is_stack() ? step<T>(0) : 0, count);
  }
  /// Of an array from `make`.
  template <class T>
  [[nodiscard]] Matrix<T> packed(Index rows, Index cols) const {
    return {static_cast<T*>(buffer_.buf), rows, cols, cols, 1};
  }

 private:
  template <class T>
  [[nodiscard]] Index step(int axis) const {
    return buffer_.strides[axis] / Index{sizeof(T)};
  }

  Py_buffer buffer_{};
  DType dtype_ = DType::float64;
};

// The GIL keeps it to one thread at a time.
Queue& immediate_queue() {
  static auto* const queue = new Queue(Device::host(), Mode::immediate);
  return *queue;
}

bool are_conformable(const Plain& a, const Plain& b) {
  return a.dtype() == b.dtype() && a.cols() == b.rows() &&
         (!a.is_stack() || !b.is_stack() || a.count() == b.count());
}

nb::object short_matmul(nb::handle a_in, nb::handle b_in) {
  Plain a;
  Plain b;
  if (!a.take(a_in) || !b.take(b_in, true) || !are_conformable(a, b)) {
    return nb::none();
  }
  const Index count = std::max(a.count(), b.count());
  if (count * a.rows() * a.cols() * b.cols() > most_products) {
    return nb::none();
  }
  const SourceLocation where = calling_line();
  Plain c;
  nb::object result = c.make(a, b);
  with_element(a.dtype(), [&]<class T>(T) {
    const Matrix<T> first = c.packed<T>(a.rows(), b.cols());
    if (count == 1) {
      gemm(immediate_queue(), 1, a.first<T>(), b.first<T>(), 0, first, where);
    } else {
      gemm(immediate_queue(), 1, a.batch<T>(count), b.batch<T>(count), 0,
           strided(first, a.rows() * b.cols(), count), where);
    }
  });
  return result;
}

// `b` is `a` unless the routine is the solve. One `a` for a stack of `b` goes the general way,
// which factors it once.
nb::object short_solver(detail::Routine routine, nb::handle a_in, nb::handle b_in, Uplo uplo) {
  const bool solves = routine == detail::Routine::numpy_solve;
  Plain a;
  Plain b;
  if (!a.take(a_in) || !b.take(b_in, solves) || a.rows() != a.cols() || !are_conformable(a, b) ||
      (b.is_stack() && !a.is_stack())) {
    return nb::none();
  }
  const Index count = a.count();
  if (count > most_items || count * a.rows() * a.rows() * (a.rows() + b.cols()) > most_products) {
    return nb::none();
  }
  const SourceLocation where = calling_line();
  Plain x;
  nb::object result = x.make(a, b);
  std::array<std::int32_t, most_items> room;  // NOLINT(*-member-init)
  const std::span codes = std::span(room).first(count);
  with_element(a.dtype(), [&]<class T>(T) {
    const auto matrices = a.batch<T>(count);
    const auto outputs = strided(x.packed<T>(a.rows(), b.cols()), a.rows() * b.cols(), count);
    const DeviceSpan<std::int32_t> info{codes};
    if (solves) {
      detail::call(immediate_queue(), routine, where, detail::describe(matrices),
                   detail::describe(b.batch<T>(count)), detail::describe(outputs), info);
    } else {
      detail::call(immediate_queue(), routine, where, Option<Uplo>(uplo),
                   detail::describe(matrices), detail::describe(outputs), info);
    }
  });
  return std::ranges::count(codes, 0) == count ? result : nb::none();
}

// NumPy computes a determinant of single precision in double, as the general way does.
nb::object short_det(nb::handle a_in) {
  Plain a;
  if (!a.take(a_in) || a.is_stack() || a.rows() != a.cols() || a.dtype() != DType::float64 ||
      a.rows() * a.rows() * a.rows() > most_products) {
    return nb::none();
  }
  double result = 0;
  determinant(immediate_queue(), a.first<double>(), std::span(&result, 1), calling_line());
  return NumPy::instance().float64(result);
}

}  // namespace

void bind_short_calls(nb::module_& module) {
  using detail::Routine;
  const auto any = nb::arg().none();
  module.def("short_det", short_det, any);
  module.def("short_matmul", short_matmul, any, any);
  module.def(
      "short_solve",
      [](nb::handle a, nb::handle b) {
        return short_solver(Routine::numpy_solve, a, b, Uplo::lower);
      },
      any, any);
  module.def(
      "short_inv",
      [](nb::handle a) { return short_solver(Routine::numpy_inverse, a, a, Uplo::lower); }, any);
  module.def(
      "short_cholesky",
      [](nb::handle a, bool upper) {
        return short_solver(Routine::numpy_cholesky, a, a, upper ? Uplo::upper : Uplo::lower);
      },
      any, nb::arg());
}

}  // namespace shoal::python
