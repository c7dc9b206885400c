#pragma once

#include <shoal/detail/element.hpp>
#include <shoal/index.hpp>
#include <shoal/matrix.hpp>

#include <cstdint>

// The arguments of a BLAS call with their types erased, as they cross into the library. They
// point into the caller's objects, and are valid until that call returns.
namespace shoal::detail {

/// Laid out like every `Matrix<T>`, so that a range of those can be read as these.
using View = Matrix<const void>;

template <class T>
constexpr View erase(const Matrix<T>& matrix) noexcept {
  View view{matrix.data,       matrix.rows,       matrix.cols,
            matrix.row_stride, matrix.col_stride, matrix.conjugate};
  view.short_ld = matrix.short_ld;
  return view;
}

/// One level of a strided batch.
struct Repeat {
  Index stride = 0;
  Index count = 0;

  friend bool operator==(const Repeat&, const Repeat&) = default;
};

inline constexpr int max_nesting = 8;

enum class Form : std::uint8_t { lone, strided, gathered, listed };

struct Operand {
  View first;  // lone, strided: item 0; gathered: the shape
  const void* entries =
      nullptr;     // strided: Repeat, fastest first; gathered: pointers; listed: View
  Index size = 0;  // of `entries`
  Form form = Form::lone;
  ElementType type = ElementType::f32;
  bool transpose = false;  // listed: still to be applied to each entry
  bool conjugate = false;
  std::uint32_t opaque_size = 0;  // of an element, in bytes, if the type does not tell
};

/// One gemm with plain scalars. The general description takes longer to write and to read than a
/// tiny product takes to compute.
struct LoneProduct {
  View a;
  View b;
  View c;
  const void* alpha;
  const void* beta;
  ElementType type;
};

/// The targets of `summed`, in the caller's own integer type.
struct Targets {
  const void* data = nullptr;
  Index size = 0;
  std::uint8_t bytes = 0;
  bool is_signed = false;
};

struct FusedOperand {
  Operand operand;
  const Targets* targets = nullptr;  // if it is `summed`
  bool writable = false;
};

/// A scalar or an option.
struct Values {
  const void* data = nullptr;
  Index size = 1;
  bool per_item = false;
  bool indirect = false;
  ElementType type = ElementType::f32;  // scalars only
  std::uint8_t entry_size = 0;          // spans only, in bytes
};

}  // namespace shoal::detail
