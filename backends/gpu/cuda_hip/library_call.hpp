#pragma once

#include "ops/blas/column_major.hpp"
#include "support/math/element.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

// What the routing hands to a vendor's library: column-major matrices, in no vendor's terms.
namespace shoal::cuda_hip {

/// What is loaded on first use, so that the plugin itself needs none of it. cuBLAS alone can take
/// most of a second.
enum class Library { driver, blas, solver, sparse, ranges };

/// Who does a call: Shoal's kernels, or the vendor's library.
enum class Route : std::uint8_t { own, library };

inline constexpr Index never = std::numeric_limits<Index>::max();

/// The least size from which the library is used.
struct Thresholds {
  math::ElementType type;
  Index gemm, gemm_batch, gemm_grouped, trsm, trsm_batch;
};

using ops::Turn;
enum class Batching : std::uint8_t { one, strided, pointer, grouped };

/// Where the items of an operand are.
struct Items {
  void* first = nullptr;  ///< For one item, and for strided ones.
  Index stride = 0;       ///< In elements.
  Index table = 0;        ///< For the others: the offset of their pointers in the tables.

  [[nodiscard]] void* address(Batching batching, char* tables) const {
    return batching == Batching::one || batching == Batching::strided ? first : tables + table;
  }
};

/// Copies of a number, in the element type and aligned for it.
class HostScalars {
 public:
  HostScalars() = default;
  HostScalars(math::Number value, bool conjugate, math::ElementType type, std::size_t count = 1)
      : room_(count) {
    math::visit_element(type, [&]<class T>(T) {
      std::fill_n(reinterpret_cast<T*>(room_.data()), count,
                  math::number_as<T>(math::conjugate_if(conjugate, value)));
    });
  }
  [[nodiscard]] const void* get() const { return room_.data(); }

 private:
  struct alignas(16) Room {
    std::array<char, 16> bytes;
  };
  std::vector<Room> room_;
};

/// C = alpha op(A) op(B) + beta C. The vectors have an entry for each group of one shape.
struct Products {
  math::ElementType type{};
  Batching batching{};
  std::vector<Turn> op_a, op_b;
  std::vector<int> m, n, k, lda, ldb, ldc, counts;
  HostScalars alpha, beta;
  Items a, b, c;
};

/// B = alpha op(A)^-1 B, or alpha B op(A)^-1, for one item or through pointers.
struct Solves {
  math::ElementType type{};
  Batching batching{};
  bool right = false, upper = false, unit = false;
  Turn op{};
  int m = 0, n = 0, lda = 0, ldb = 0, count = 0;
  HostScalars alpha;
  Items a, b;
};

enum class LapackRoutine : std::uint8_t { potrf, potrs, getrf, getrs };

inline const char* name_of(LapackRoutine routine) {
  return std::array{"potrf", "potrs", "getrf", "getrs"}.at(static_cast<std::size_t>(routine));
}

/// A factorisation or a solve of the square items that a staging area lists. Cholesky's are lower
/// triangles.
struct Systems {
  math::ElementType type{};
  LapackRoutine routine{};
  bool transposed = false;  ///< Whether `getrs` solves with the transpose.
  int order = 0;
  int columns = 0;  ///< Of B; none in a factorisation.
  int lda = 0, ldb = 0, count = 0;
};

/// The routes of the orders up to `largest` that no earlier class of the type has.
struct SizeClass {
  math::ElementType type;
  Index largest;
  std::array<Route, 4> routes;  ///< By `LapackRoutine`.
};

inline Route route_in(std::span<const SizeClass> table, const Systems& systems) {
  const auto found = std::ranges::find_if(table, [&](const SizeClass& row) {
    return row.type == systems.type && systems.order <= row.largest;
  });
  return found != table.end() ? found->routes.at(static_cast<std::size_t>(systems.routine))
                              : Route::own;
}

/// A number below 48 for each routine in each form and type.
inline int kind_of(const Products& p) {
  return 4 * static_cast<int>(p.batching) + static_cast<int>(p.type);
}
inline int kind_of(const Solves& s) {
  return 16 + 4 * static_cast<int>(s.batching) + static_cast<int>(s.type);
}
inline int kind_of(const Systems& s) {
  return 32 + 4 * static_cast<int>(s.routine) + static_cast<int>(s.type);
}

struct LibraryCall {
  const char* name = nullptr;  ///< Of the library.
  int kind = 0;
  /// Returns the library's status. For `Systems` the tables are the staging area.
  std::function<int(void* handle, char* tables)> run;
  Library library = Library::blas;
};

}  // namespace shoal::cuda_hip
