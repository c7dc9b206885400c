// What can be measured: a routine on an element type, and the work that it stands for.
#pragma once

#include <shoal/index.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::measure {

enum class Routine { gemm, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm };

/// The element types, by their BLAS letters.
enum class Type { s, d, c, z };

std::string_view name(Routine routine);
std::string_view name(Type type);

constexpr bool is_complex(Type type) { return type == Type::c || type == Type::z; }
constexpr bool is_single(Type type) { return type == Type::s || type == Type::c; }
constexpr Index element_bytes(Type type) {
  return Index{is_single(type) ? 4 : 8} * (is_complex(type) ? 2 : 1);
}

constexpr bool is_hermitian(Routine routine) {
  return routine == Routine::hemm || routine == Routine::herk || routine == Routine::her2k;
}
/// Whether it overwrites its right-hand side.
constexpr bool is_in_place(Routine routine) {
  return routine == Routine::trmm || routine == Routine::trsm;
}
/// Whether it updates only a triangle of its output.
constexpr bool is_rank_update(Routine routine) {
  return routine == Routine::syrk || routine == Routine::herk || routine == Routine::syr2k ||
         routine == Routine::her2k;
}
/// Whether its A is square, and may stand on either side.
constexpr bool has_side(Routine routine) {
  return routine != Routine::gemm && !is_rank_update(routine);
}
/// How many matrices it reads besides its output.
constexpr int input_count(Routine routine) {
  return is_in_place(routine) || routine == Routine::syrk || routine == Routine::herk ? 1 : 2;
}

struct Operation {
  Routine routine = Routine::gemm;
  Type type = Type::d;

  friend bool operator==(const Operation&, const Operation&) = default;
};

/// Its BLAS name, such as "dgemm".
std::string name(Operation operation);

/// The operations that a command line asks for. A routine is named as "gemm", "dgemm" or "all".
/// Without types it takes z if it is Hermitian, else d. Throws `InvalidArgument` for a bad name.
std::vector<Operation> select_operations(std::span<const std::string> routines,
                                         std::span<const std::string> types);

/// The sizes of one item: its output is m by n, and k is the length of the sums.
struct Extent {
  Index m;
  Index n;
  Index k;

  constexpr Extent(Index order = 0) : Extent(order, order, order) {}
  constexpr Extent(Index rows, Index cols, Index depth) : m(rows), n(cols), k(depth) {}

  friend bool operator==(const Extent&, const Extent&) = default;
};

/// Such as "13" or "64x4x32".
std::string name(Extent extent);

/// The reverse of `name`. Throws `InvalidArgument` unless each size is from 1 to 32768.
Extent parse_extent(std::string_view text);

struct Work {
  double flops = 0;
  double bytes = 0;
};

/// The work of one item: flops as LAPACK Working Note 41 counts them, and the bytes that
/// must move if each element in use is read once, and written once if it is an output's.
Work work_of(Operation operation, Extent extent);

}  // namespace shoal::measure
