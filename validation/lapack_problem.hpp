#pragma once

#include <shoal/lapack.hpp>

#include "validation/runner.hpp"

#include <array>
#include <cstdint>
#include <string_view>

// A factorisation and then a routine that uses it: problems, their calls and their judge.
namespace shoal::validation {

enum class LapackRoutine { potrf, potrs, potri, getrf, getrs, getri, laswp };
inline constexpr std::array all_lapack_routines{
    LapackRoutine::potrf, LapackRoutine::potrs, LapackRoutine::potri, LapackRoutine::getrf,
    LapackRoutine::getrs, LapackRoutine::getri, LapackRoutine::laswp};

std::string_view name(LapackRoutine routine);

/// What a matrix is like.
enum class Temper {
  ordinary,
  ill_conditioned,  ///< As near to singular as the type allows.
  near_underflow,
  near_overflow,
  badly_scaled,  ///< Rows and columns of very different sizes.
  pivot_heavy,   ///< The large elements are off the diagonal. Ordinary for Cholesky.
  singular,      ///< A column of zeros, or for Cholesky a negative element on the diagonal.
  not_finite,    ///< A NaN, or for LU perhaps an infinity.
};
inline constexpr std::array all_tempers{
    Temper::ordinary,     Temper::ill_conditioned, Temper::near_underflow, Temper::near_overflow,
    Temper::badly_scaled, Temper::pivot_heavy,     Temper::singular,       Temper::not_finite};

struct LapackRecipe {
  LapackRoutine routine = LapackRoutine::potrf;
  Type type = Type::f64;
  std::uint64_t seed = 0;
  Shape shape;  ///< Of A. Only `getrf` and `laswp` heed its columns.
  Index right_hand_sides = 1;
  Index count = 1;
  bool mixed = false;  ///< Each item draws sizes up to those above.
  bool plain = false;  ///< Strided, with contiguous columns or rows; otherwise the forms are drawn.
};

/// A is `a`, and B or X is `output`. The memory of `b` holds `info` and then the pivots.
struct LapackProblem : Problem {
  static constexpr Index margin = 16;  ///< Before and after those two, in words.

  struct Planted {
    Temper temper = Temper::ordinary;
    Index info = 0;
    Index first_pivot = 0;
  };

  LapackRoutine routine = LapackRoutine::potrf;
  PerItem<Op> op;
  std::vector<Planted> planted;  ///< For each item of A; one, if it is shared.
  Index pivots = 0;

  [[nodiscard]] bool is_cholesky() const { return routine <= LapackRoutine::potri; }
  [[nodiscard]] bool inverts() const {
    return routine == LapackRoutine::potri || routine == LapackRoutine::getri;
  }
  [[nodiscard]] bool only_factors() const {
    return routine == LapackRoutine::potrf || routine == LapackRoutine::getrf;
  }
  [[nodiscard]] Index pivots_start() const { return 2 * margin + std::ssize(planted); }
};

/// Each item draws its temper, so those that fail lie beside those that must not.
LapackProblem generate(const LapackRecipe& recipe);
/// Draws the sizes, up to `max_size`, and up to 40 items.
LapackRecipe random_recipe(LapackRoutine routine, Type type, std::uint64_t seed, Index max_size);

std::string describe(const LapackProblem& problem);
void submit(Queue& queue, const LapackProblem& problem, const Addresses& addresses);
/// Holds each backward error to the ratio of LAPACK's own tests, and every other byte to its old
/// value.
Failure verify(const LapackProblem& problem, const Outcome& outcome);

Outcome run(Queue& queue, const LapackProblem& problem, RunOptions options = {});
Failure check(Queue& queue, const LapackProblem& problem, RunOptions options = {});

}  // namespace shoal::validation
