#include "location.hpp"

#include "arrays/dtype.hpp"

#include <frameobject.h>

#include <optional>
#include <set>
#include <string>

namespace shoal::python {
namespace {

// The library may quote a name at any later time, so none is freed. A program that makes up names
// without end gets a general one once these fill a mebibyte.
const char* lasting_name(nb::handle code) {
  constexpr std::size_t overhead = 80;  // of a node in the set
  static auto* const names = new std::set<std::string>;
  static std::size_t room = std::size_t{1} << 20U;
  const nb::bytes encoded{code.attr("co_filename").attr("encode")("utf-8", "backslashreplace")};
  const std::string name = encoded.c_str();
  if (!names->contains(name)) {
    if (name.size() + overhead > room) {
      return "<python>";
    }
    room -= name.size() + overhead;
  }
  return names->insert(name).first->c_str();
}

// PyTorch's frames lie between the program's and the package's, in an operator and in a compiled
// function.
bool is_in_library(nb::handle frame) {
  const nb::object package = frame.attr("f_globals").attr("get")("__package__");
  return package.equal(nb::str("shoal")) ||
         nb::str(package).attr("partition")(".")[0].equal(nb::str("torch"));
}

// Nothing for a frame of the package itself. Python finds a line by reading the code's table from
// its start, which is slow in a long script, so the answers for recent instructions are kept.
std::optional<SourceLocation> line_of(nb::handle frame) {
  struct Known {
    nb::object code;
    std::size_t instruction = 0;
    std::optional<SourceLocation> where;
  };
  static auto* const recent = new std::array<Known, 251>;
  static PyObject* const last_instruction = PyUnicode_InternFromString("f_lasti");

  auto* const raw = reinterpret_cast<PyFrameObject*>(frame.ptr());
  const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(raw)));
  const auto instruction =
      static_cast<std::size_t>(nb::cast<long>(nb::getattr(frame, last_instruction)));
  Known& known = (*recent)[(std::hash<void*>{}(code.ptr()) + instruction) % recent->size()];
  if (known.code.is(code) && known.instruction == instruction) {
    return known.where;
  }
  std::optional<SourceLocation> where;
  if (!is_in_library(frame)) {
    const auto line = static_cast<std::uint32_t>(std::max(PyFrame_GetLineNumber(raw), 0));
    where = SourceLocation::current(lasting_name(code), line);
  }
  // The old code goes last, since its release may run any Python code.
  const Known old = std::exchange(known, {code, instruction, where});
  return where;
}

}  // namespace

SourceLocation calling_line() {
  nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  while (frame.is_valid()) {
    if (const auto where = line_of(frame)) {
      return *where;
    }
    frame = nb::steal(reinterpret_cast<PyObject*>(
        PyFrame_GetBack(reinterpret_cast<PyFrameObject*>(frame.ptr()))));
  }
  return {};
}

}  // namespace shoal::python
