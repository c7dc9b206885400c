#pragma once

#include <shoal/detail/element_type.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/detail/routine.hpp>

#include <array>
#include <cstdint>

// The calls of libshoal-batch as they cross into the library. Its arguments are still unchecked.
namespace shoal::detail {

/// Each option, size and scalar is an array with an entry for each group. What a routine does not
/// take is null.
struct BatchBlasCall {
  const char* name;
  Routine routine;
  ElementType type;
  const int* layout;  // null from Fortran, whose transpositions are letters
  const int* side = nullptr;
  const int* uplo = nullptr;
  const void* trans_a = nullptr;
  const void* trans_b = nullptr;
  const int* diag = nullptr;
  const int* m = nullptr;
  const int* n = nullptr;
  const int* k = nullptr;
  const void* alpha = nullptr;
  const void* beta = nullptr;
  std::array<const void*, 3> operands{};  // their first items if strided, else arrays of pointers
  std::array<const int*, 3> lds{};        // for a vector, its increment
  int count = 0;                          // of items if strided, else of groups
  const int* sizes = nullptr;
  bool strided = false;
  std::array<std::int64_t, 3> strides{};
};

struct BatchLuCall {
  struct Matrices {
    const void* data = nullptr;
    std::int64_t ld = 0;
    std::int64_t stride = 0;
  };

  const char* name;
  Routine routine;
  ElementType type;
  bool wide;  // whether `pivots` and `info` hold 64-bit integers
  char trans = 'n';
  std::int64_t m = 0;
  std::int64_t n = 0;  // of A in getrf, and of B in getrs
  Matrices a;
  const void* pivots;
  std::int64_t pivot_stride;
  Matrices b = {};
  std::int64_t count;
  void* info;
};

/// Each returns the place of the first wrong parameter, from 1, or 0.
struct BatchEntries {
  int (*blas)(const BatchBlasCall&) noexcept;
  int (*lu)(const BatchLuCall&) noexcept;
};

SHOAL_API extern const BatchEntries batch_entries;
inline constexpr const char* batch_entries_symbol = "_ZN5shoal6detail13batch_entriesE";

/// The `info` of a failure that is no argument's fault, as in LAPACKE.
inline constexpr int batch_failure = -1010;

}  // namespace shoal::detail
