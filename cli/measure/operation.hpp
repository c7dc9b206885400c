// What can be measured: one of the test kit's routines on an element type, at a size.
#pragma once

#include "testkit/routine.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::measure {

using testkit::Extent;
using testkit::Routine;
using testkit::Type;

constexpr bool is_single(Type type) { return real_type(type) == Type::f32; }

/// Its BLAS letter, such as "d". A type that has none goes by the kit's name.
std::string_view letter(Type type);

struct Operation {
  Operation(const Routine& of, Type element) : routine(&of), type(element) {}
  Operation(std::string_view name = "gemm", Type element = Type::f64)
      : Operation(testkit::routine_named(name), element) {}

  const Routine* routine;
  Type type;

  [[nodiscard]] bool is(std::string_view name) const { return routine->name == name; }
  friend bool operator==(const Operation&, const Operation&) = default;
};

/// Its BLAS name, such as "dgemm".
std::string name(Operation operation);

/// The words that `select_operations` takes for routines, with commas between them.
std::string routine_words();

/// The operations that a command line asks for. A routine is named as "gemm" or "dgemm", or by its
/// family, or by "all". Without types it takes d, or z if on real numbers it is another routine.
/// Throws `InvalidArgument` for a bad name.
std::vector<Operation> select_operations(std::span<const std::string> routines,
                                         std::span<const std::string> types);

/// Such as "13" or "64x4x32".
std::string label(Extent extent);

/// The reverse of `label`. Throws `InvalidArgument` unless each size is from 1 to 32768.
Extent parse_extent(std::string_view text);

}  // namespace shoal::measure
