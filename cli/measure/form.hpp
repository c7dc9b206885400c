// The ways in which a batch may be laid out and called.
#pragma once

#include <string>
#include <string_view>

#include "measure/operation.hpp"

namespace shoal::measure {

/// How a call departs from the plain one: strided, column-major and dense, on the left side and the
/// lower triangle.
struct Form {
  bool row_major = false;
  /// The first matrix is stored transposed, and so is the B of a rank-2k update; as adjoints if
  /// that is Hermitian.
  bool transposed = false;
  bool right = false;
  bool upper = false;
  bool gathered = false;    ///< The items are shuffled, and reached through pointers.
  bool padded = false;      ///< Each leading dimension is three more than it need be.
  bool misaligned = false;  ///< Each operand starts one element into its buffer.
  bool summed = false;      ///< About 20 products, from anywhere in the batch, go into each output.
  bool ragged = false;      ///< In a mixed batch, an item draws each of m, n and k by itself.
  bool planned = false;     ///< Shoal replays a plan.

  friend bool operator==(const Form&, const Form&) = default;
};

/// Its words, such as "plain" or "right+upper".
std::string name(Form form);

/// The reverse of `name`. Throws `InvalidArgument` for an unknown word.
Form parse_form(std::string_view text);

/// Whether the routine can be called in that form, on a uniform or a mixed batch.
bool has_form(const Routine& routine, Form form, bool mixed);

}  // namespace shoal::measure
