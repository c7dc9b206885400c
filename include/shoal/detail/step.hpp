#pragma once

#include <shoal/detail/element.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/index.hpp>

#include <array>
#include <complex>
#include <cstdint>

// How the body of a fused function tells the library of its steps.
namespace shoal::detail {

enum class Verb : std::uint8_t {
  zeros,
  identity,
  transposed,
  adjoint,
  block,
  diagonal,
  set,
  symmetric,
  hermitian,
  add,
  subtract,
  negate,
  multiply,
  divide,
  times,
  sqrt,
  abs,
  exp,
  log,
  min,
  max,
  less,
  less_equal,
  equal,
  select,
  sum,
  trace,
  norm,
  dot,
  cholesky,
  solve_triangular,
  solve_positive,
  solve,
  inverse,
  determinant,
  // The next four only serve `factor`, which takes one of their results.
  eigh,
  svd,
  qr,
  lstsq,
  factor,
  // The rest are for Python's values.
  quotient,  ///< Element by element.
  real,
  imaginary,
  sign_of_determinant,
  log_of_determinant,
  require_finite,
};

/// A result of a decomposition: V, U, Q or X; W or S; Vh or R.
enum class Factor : std::uint8_t { left, values, right };

/// A value without its type.
struct Node {
  std::uint64_t body = 0;  ///< Which call of a body made it; 0 if none did.
  std::int32_t step = 0;
  Index rows = 0;
  Index cols = 0;
};

/// Adds a step to the body that this thread is running. `numbers` are positions, sizes or an
/// `Uplo`, in the order of the parameters.
SHOAL_API Node record(Verb verb, ElementType type, const std::array<Node, 3>& values,
                      const std::array<Index, 4>& numbers = {});
SHOAL_API Node record(ElementType type, std::complex<double> number);

}  // namespace shoal::detail
