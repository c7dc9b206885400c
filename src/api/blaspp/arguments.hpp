#pragma once

#include <shoal/arguments.hpp>
#include <shoal/detail/blaspp_calls.hpp>
#include <shoal/queue.hpp>

#include <optional>
#include <string>

// The arguments of the BLAS: their checks, and the views that they stand for.
namespace shoal::blaspp {

using shoal::detail::Operand;
using shoal::detail::Values;
using shoal::detail::View;

/// Checks arguments in order, and keeps the first that is wrong. `code` is BLAS++'s for it.
class ArgumentCheck {
 public:
  struct Fault {
    std::int64_t code;
    std::string cause;
  };

  void layout(Layout value);
  void side(Side value, int code = 0);
  void uplo(Uplo value, int code = 0);
  void diag(Diag value, int code = 0);
  void op(const char* name, Op value, int code = 0, std::optional<Op> illegal = std::nullopt);
  void at_least(const char* name, std::int64_t value, std::int64_t least, int code = 0) {
    if (value < least) [[unlikely]] {
      too_small(name, value, least, code);
    }
  }
  void increment(const char* name, std::int64_t value);
  void pointer(const char* name, const void* value);

  [[nodiscard]] const std::optional<Fault>& fault() const { return fault_; }
  /// Throws `InvalidArgument` if any was wrong.
  void raise(const char* routine) const;

 private:
  void too_small(const char* name, std::int64_t value, std::int64_t least, int code);
  template <class Enum>
  void letter(const char* name, Enum value, bool valid, const char* choices, int code);
  void keep(int code, std::string cause);

  std::optional<Fault> fault_;
};

/// A matrix as the BLAS passes it. After `op` it is `rows` x `cols`.
struct Stored {
  Layout layout;
  Op op;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t ld;

  [[nodiscard]] bool by_columns() const {
    return (layout == Layout::ColMajor) == (op == Op::NoTrans);
  }
  [[nodiscard]] std::int64_t least_ld() const {
    return std::max<std::int64_t>(1, by_columns() ? rows : cols);
  }
  [[nodiscard]] View view(const void* data) const {
    return {data, rows, cols, by_columns() ? 1 : ld, by_columns() ? ld : 1, op == Op::ConjTrans};
  }
};

/// The triangle of op(A) that `uplo` of A is.
inline shoal::Uplo triangle_of(Uplo uplo, Op op = Op::NoTrans) {
  return (uplo == Uplo::Lower) == (op == Op::NoTrans) ? shoal::Uplo::lower : shoal::Uplo::upper;
}

inline shoal::Diag diagonal_of(Diag diag) {
  return diag == Diag::Unit ? shoal::Diag::unit : shoal::Diag::non_unit;
}

inline Operand lone(const View& view, detail::ElementType type) {
  return {view, nullptr, 0, shoal::detail::Form::lone, type};
}

inline Values values_of(detail::Scalar scalar) {
  return {scalar.data, 1, false, false, scalar.type};
}

/// A vector as a column that starts at its first element.
View column_of(detail::Strip strip, std::int64_t n, detail::ElementType type);

/// Whether work on the queue can use the address later, and the caller need not wait for that.
bool stays_reachable(Queue& queue, const void* address);

}  // namespace shoal::blaspp
