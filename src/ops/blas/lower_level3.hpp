#pragma once

#include "ops/blas/level3.hpp"
#include "ops/lowering/lowering.hpp"

#include <cstdint>

namespace shoal::ops {

struct Level3Routine : Signature {
  /// The routines of a kind take the same arguments, and are checked and lowered alike.
  enum class Kind : std::uint8_t { general, symmetric_input, rank_update, triangular };

  Kind kind;
  Level3::Action action = Level3::Action::multiply;
  bool mirrored = false;
  bool hermitian = false;
  bool on_column = false;  ///< Whether B and C must be columns.

  /// A routine without a B has its A there, or its output if it works in place.
  [[nodiscard]] constexpr std::size_t position_of_b() const {
    return last() == 2 || kind == Kind::triangular ? 1 : 0;
  }
};

void lower(const Level3Routine& routine, const Request& request);

namespace routines {

using Kind = Level3Routine::Kind;

inline constexpr std::array<Parameter, 4> a_b_c{input("A"), input("B"), output("C")};
inline constexpr std::array alpha_beta{"alpha", "beta"};

constexpr Level3Routine hermitian(const char* name, Level3Routine routine) {
  routine.name = name;
  routine.hermitian = true;
  return routine;
}
constexpr Level3Routine on_column(const char* name, Level3Routine routine) {
  routine.name = name;
  routine.on_column = true;
  routine.operands[1].name = "x";
  routine.operands[2].name = routine.kind == Kind::general ? "y" : nullptr;
  return routine;
}

inline constexpr Level3Routine gemm{
    {.name = "gemm", .operands = a_b_c, .scalars = alpha_beta, .takes_summed = true},
    Kind::general};
inline constexpr Level3Routine symm{{"symm", a_b_c, alpha_beta}, Kind::symmetric_input};
inline constexpr Level3Routine syrk{{"syrk", {input("A"), output("C")}, alpha_beta},
                                    Kind::rank_update};
inline constexpr Level3Routine syr2k{
    {"syr2k", a_b_c, alpha_beta}, Kind::rank_update, Level3::Action::multiply, true};
inline constexpr Level3Routine trmm{{"trmm", {input("A"), output("B")}, {"alpha"}},
                                    Kind::triangular};
inline constexpr Level3Routine trsm{
    {"trsm", {input("A"), output("B")}, {"alpha"}}, Kind::triangular, Level3::Action::solve};
inline constexpr Level3Routine hemm = hermitian("hemm", symm);
inline constexpr Level3Routine herk = hermitian("herk", syrk);
inline constexpr Level3Routine her2k = hermitian("her2k", syr2k);
inline constexpr Level3Routine gemv = on_column("gemv", gemm);
inline constexpr Level3Routine trsv = on_column("trsv", trsm);

}  // namespace routines
}  // namespace shoal::ops
