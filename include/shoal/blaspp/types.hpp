#pragma once

#include <shoal/detail/element_type.hpp>
#include <shoal/error.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

// <blas.hh> includes the headers of this folder, so they are C++17.
// NOLINTBEGIN(readability-identifier-naming): the names are BLAS++'s
namespace shoal::blaspp {

/// All that this layer throws. A bad argument is its subclass `shoal::InvalidArgument`.
using Error = shoal::Error;

/// How a matrix is stored.
enum class Layout : char {
  ColMajor = 'C',  ///< Columns are contiguous.
  RowMajor = 'R',  ///< Rows are contiguous.
};

/// What is done to a matrix before it is used.
enum class Op : char {
  NoTrans = 'N',    ///< A
  Trans = 'T',      ///< A^T
  ConjTrans = 'C',  ///< A^H
};

/// Which triangle is stored.
enum class Uplo : char {
  Upper = 'U',    ///< On and above the diagonal.
  Lower = 'L',    ///< On and below the diagonal.
  General = 'G',  ///< Both; no routine takes it.
};

/// Whether a triangular matrix's diagonal is stored.
enum class Diag : char {
  NonUnit = 'N',  ///< It is read.
  Unit = 'U',     ///< It is not read.
};

/// On which side of B the matrix A stands.
enum class Side : char {
  Left = 'L',   ///< A B
  Right = 'R',  ///< B A
};

namespace detail {
SHOAL_API const char* option_name(char kind, char letter) noexcept;
SHOAL_API char option_letter(char kind, const std::string& name);

/// 0 for a type that is none of those five.
template <class T>
inline constexpr char option_kind = std::is_same_v<T, Layout> ? 'l'
                                    : std::is_same_v<T, Op>   ? 'o'
                                    : std::is_same_v<T, Uplo> ? 'u'
                                    : std::is_same_v<T, Diag> ? 'd'
                                    : std::is_same_v<T, Side> ? 's'
                                                              : '\0';
template <class T>
using IfOption = std::enable_if_t<option_kind<T> != 0, int>;
}  // namespace detail

/// The letter by which the Fortran BLAS knows an option.
template <class T, detail::IfOption<T> = 0>
constexpr char to_char(T option) noexcept {
  return static_cast<char>(option);
}

/// Its short name, such as "col" or "notrans"; "?" if it is no enumerator.
template <class T, detail::IfOption<T> = 0>
const char* to_c_string(T option) noexcept {
  return detail::option_name(detail::option_kind<T>, to_char(option));
}

/// The same, as a string.
template <class T, detail::IfOption<T> = 0>
std::string to_string(T option) {
  return to_c_string(option);
}

/// Reads a letter, a short name or an enumerator's name, in any case. Throws for anything else.
template <class T, detail::IfOption<T> = 0>
void from_string(const std::string& name, T* option) {
  *option = T{detail::option_letter(detail::option_kind<T>, name)};
}

/// The real type that holds the parts of all these.
template <class... T>
using real_type = std::common_type_t<decltype(std::real(T{}))...>;

/// The most lanes in a fork.
inline constexpr int MaxForkSize = 10;
/// The workspace holds at least three times this many pointers. A batch may be of any length.
inline constexpr int MaxBatchChunk = 50000;

namespace detail {

using shoal::detail::element_type;
using shoal::detail::ElementType;

/// A parameter that converts to `T`, and has no say in what `T` is.
template <class T>
using Same = typename std::enable_if<true, T>::type;

template <class T>
using IfElement = std::enable_if_t<element_type<T> <= ElementType::c64, int>;
template <class T>
using IfReal = std::enable_if_t<element_type<T> <= ElementType::f64, int>;

}  // namespace detail
}  // namespace shoal::blaspp
// NOLINTEND(readability-identifier-naming)
