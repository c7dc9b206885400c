#pragma once

#include "ops/blas/column_major.hpp"
#include "support/math/element.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

// What the routing hands to a vendor's BLAS: column-major matrices, in no vendor's terms.
namespace shoal::cuda_hip {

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

struct LibraryCall {
  const char* library = nullptr;
  /// Returns the library's status.
  std::function<int(void* handle, char* tables)> run;
};

}  // namespace shoal::cuda_hip
