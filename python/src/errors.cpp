#include "errors.hpp"

#include "queues/pending.hpp"

#include <fmt/ranges.h>

namespace shoal::python {
namespace {

// A message may quote a name or a variable that is not UTF-8.
nb::object python_error(const char* type, const std::exception& error) {
  PassedFailure::note_raised(error.what());
  const nb::object message = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
  return nb::module_::import_("shoal._errors").attr(type)(message);
}

void set_error(const nb::object& error) { PyErr_SetObject(error.type().ptr(), error.ptr()); }

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const BadItems& bad) {
    nb::list indices;
    for (const Shape& index : bad.indices) {
      indices.append(to_tuple(index));
    }
    const nb::object error = python_error("LinAlgError", bad);
    error.attr("indices") = indices;
    error.attr("info") = bad.info;
    set_error(error);
  } catch (const InvalidArgument& error) {
    set_error(python_error("InvalidArgument", error));
  } catch (const Unavailable& error) {
    set_error(python_error("Unavailable", error));
  } catch (const Unsupported& error) {
    set_error(python_error("Unsupported", error));
  } catch (const OutOfMemory& error) {
    set_error(python_error("OutOfMemory", error));
  } catch (const DeviceError& error) {
    set_error(python_error("DeviceError", error));
  } catch (const Hazard& error) {
    set_error(python_error("Hazard", error));
  } catch (const Error& error) {
    set_error(python_error("Error", error));
  }
}

}  // namespace

std::string Subject::name() const {
  return item < 0 ? std::string(argument) : fmt::format("{}[{}]", argument, item);
}

void Subject::refuse(PyObject* type, const std::string& complaint, nb::python_error* cause) const {
  const std::string message = fmt::format("{}: {} {}", routine, name(), complaint);
  if (cause != nullptr) {
    nb::raise_from(*cause, type, "%s: %s", message.c_str(), nb::str(cause->value()).c_str());
  }
  PyErr_SetString(type, message.c_str());
  throw nb::python_error();
}

nb::object lin_alg_error() { return nb::module_::import_("shoal._errors").attr("LinAlgError"); }

void refuse_dtype(const Subject& subject, std::string_view dtype) {
  const char* const demand =
      subject.holds == Holds::integers ? "must be int32, and is not converted"
      : subject.holds == Holds::numbers
          ? "it must be float32, float64, complex64 or complex128, and is not converted"
          : "Shoal's arrays hold float32, float64, complex64, complex128 or int32, and nothing is "
            "converted";
  subject.refuse(PyExc_TypeError, fmt::format("has the dtype {}, but {}", dtype, demand));
}

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

void translate_errors() { nb::register_exception_translator(translate); }

}  // namespace shoal::python
