#pragma once

#include "ops/blas/level3.hpp"

#include <shoal/level3.hpp>

#include <array>
#include <cstdint>

namespace shoal::ops {

/// The routines of a family take the same arguments, and are checked and lowered alike.
enum class Family : std::uint8_t { general, symmetric_input, rank_update, triangular };

struct RoutineTraits {
  const char* name;
  Family family;
  bool hermitian = false;
  bool mirrored = false;
  Level3::Action action = Level3::Action::multiply;
  bool on_column = false;

  /// What the signature calls these two.
  [[nodiscard]] constexpr const char* b_name() const { return on_column ? "x" : "B"; }
  [[nodiscard]] constexpr const char* output_name() const {
    return family == Family::triangular ? b_name() : on_column ? "y" : "C";
  }
};

/// In the order of `detail::Routine`.
inline constexpr std::array<RoutineTraits, 11> routines{{
    {.name = "gemm", .family = Family::general},
    {.name = "symm", .family = Family::symmetric_input},
    {.name = "hemm", .family = Family::symmetric_input, .hermitian = true},
    {.name = "syrk", .family = Family::rank_update},
    {.name = "herk", .family = Family::rank_update, .hermitian = true},
    {.name = "syr2k", .family = Family::rank_update, .mirrored = true},
    {.name = "her2k", .family = Family::rank_update, .hermitian = true, .mirrored = true},
    {.name = "trmm", .family = Family::triangular},
    {.name = "trsm", .family = Family::triangular, .action = Level3::Action::solve},
    {.name = "gemv", .family = Family::general, .on_column = true},
    {.name = "trsv",
     .family = Family::triangular,
     .action = Level3::Action::solve,
     .on_column = true},
}};

constexpr const RoutineTraits& traits(detail::Routine routine) {
  return routines[static_cast<std::size_t>(routine)];
}

/// One item as the caller gave it. A routine without a B has its A there, or its output if it
/// works in place.
struct Item {
  detail::View a;
  detail::View b;
  detail::View c;
  Side side = Side::left;
  Uplo uplo = Uplo::lower;
  Diag diag = Diag::non_unit;
};

}  // namespace shoal::ops
