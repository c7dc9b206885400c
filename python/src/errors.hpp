#pragma once

#include "arrays/tensor.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::python {

/// The dtypes that an argument may have.
enum class Holds { numbers, integers, either };

/// An argument, or one item of a list, as an error names it: "gemm: a[3]".
struct Subject {
  std::string_view routine;
  std::string_view argument;
  Index item = -1;
  Holds holds = Holds::numbers;

  [[nodiscard]] std::string name() const;
  /// Raises Python's `type`, with a sentence about it.
  [[noreturn]] void refuse(PyObject* type, const std::string& complaint,
                           nb::python_error* cause = nullptr) const;
};

/// `shoal.LinAlgError`.
nb::object lin_alg_error();

[[noreturn]] void refuse_dtype(const Subject& subject, std::string_view dtype);

/// As Python prints a tuple.
std::string shape_text(const Shape& shape);

/// Becomes `shoal.LinAlgError`.
struct BadItems : std::runtime_error {
  BadItems(const std::string& message, std::vector<Shape> all, Index first_info)
      : runtime_error(message), indices(std::move(all)), info(first_info) {}

  std::vector<Shape> indices;
  Index info;
};

/// Turns the library's exceptions into those of `shoal._errors`.
void translate_errors();

}  // namespace shoal::python
