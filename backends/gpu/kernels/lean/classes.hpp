#pragma once

#include <shoal/index.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

// The lean kernels are for items of up to 32 rows and columns, and factorisations of up to 64. Each
// is compiled for a *class* of sizes, up to its `order`, and takes the true sizes at run time. All
// items of a block have one shape.
//
// A *team* of threads moves a few items between global memory and their *tiles* in shared memory,
// with neighbouring threads on neighbouring addresses. Then it splits into one *crew* for each
// item, which computes in registers. Since a warp serves several items, they share what a step
// costs beside its arithmetic.
//
// This is what the kernels and the planner must agree on.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

enum class Job : std::uint8_t {
  multiply,
  cholesky,
  lu,
  substitute_few,   ///< With a triangle or two, for few columns: threads share each column.
  substitute_many,  ///< The same for many: each column has a thread.
  solve_few,        ///< A factorisation, and then its substitutions.
  solve_many,
};

constexpr const char* name_of(Job job) {
  switch (job) {
    case Job::multiply: return "multiply";
    case Job::cholesky: return "Cholesky";
    case Job::lu: return "LU";
    case Job::substitute_few: return "substitute few";
    case Job::substitute_many: return "substitute many";
    case Job::solve_few: return "solve few";
    case Job::solve_many: break;
  }
  return "solve many";
}

struct Kind {
  Job job = Job::multiply;
  int order = 0;
};

/// Every lean kernel, each job's from the smallest class up.
inline constexpr auto kinds = [] {
  std::array<Kind, 34> all{};
  std::size_t count = 0;
  for (const Job job : {Job::multiply, Job::cholesky, Job::lu, Job::substitute_few,
                        Job::substitute_many, Job::solve_few, Job::solve_many}) {
    for (const int order : {4, 8, 16, 24, 32, 64}) {
      const bool factorises = job == Job::cholesky || job == Job::lu;
      if (factorises ||
          (order == 24 ? job == Job::multiply || job == Job::substitute_few : order < 64)) {
        all.at(count++) = {job, order};
      }
    }
  }
  return all;
}();

/// For elements of `bytes`. The largest have no room in class 64. Complex types also go without the
/// kernels that only refine others, which would take long to compile.
constexpr bool exists(Kind kind, int bytes, bool is_complex) {
  return (kind.order < 64 || bytes <= 8) &&
         (!is_complex || (kind.order != 24 && kind.job != Job::solve_few));
}

struct Geometry {
  int order = 0;
  int team = 0;     ///< In threads.
  int items = 1;    ///< Of a team.
  int pack = 1;     ///< The elements that one access to a tile reads.
  int columns = 0;  ///< The most that X may have.
  int threads = 0;

  [[nodiscard]] constexpr int crew() const { return team / items; }
  [[nodiscard]] constexpr int items_in_block() const { return threads / team * items; }
  /// Between a tile's columns. The extra pack spreads a row over the banks.
  [[nodiscard]] constexpr int stride() const { return order + pack; }
};

/// For elements of `bytes`. A team has as many items as registers and shared memory allow.
constexpr Geometry geometry_of(Kind kind, int bytes) {
  const int order = kind.order;
  const int team = static_cast<int>(std::bit_ceil(static_cast<unsigned>(order)));
  const auto items_in = [&](int room, int most) {
    return static_cast<int>(std::bit_floor<unsigned>(std::clamp(room / (order * bytes), 1, most)));
  };
  Geometry made{order, team, 1, 16 / bytes, order};
  switch (kind.job) {
    case Job::multiply:
      made.team = order == 32 && bytes == 16 ? 64 : team;
      made.items = order == 4 ? items_in(64, 4) : order <= 16 && bytes == 4 ? 2 : 1;
      break;
    case Job::cholesky:
      made.items = order == 24 ? 4 : items_in(512, bytes == 16 ? 2 : 4);
      made.pack = std::min(made.pack, made.crew());
      break;
    case Job::lu: made.items = bytes == 4 || order == 24 ? 4 : items_in(512, 2); break;
    case Job::substitute_few:
      made.items = order == 24 ? 4 : items_in(512, bytes == 16 ? 2 : 4);
      made.pack = 1;
      made.columns = std::min(order / 4, 4);
      break;
    case Job::solve_few:
      made.items = items_in(256, 2);
      made.columns = std::min(order / 4, 4);
      break;
    case Job::substitute_many: made.items = items_in(64, bytes == 4 ? 4 : 2); break;
    case Job::solve_many: made.items = items_in(bytes < 16 ? 256 : 64, 2); break;
  }
  made.items = order == 64 ? 1 : made.items;
  // A block has at most 48 KiB of shared memory, and should have work enough to repay its start.
  const bool has_two_tiles = kind.job == Job::substitute_many || kind.job == Job::solve_many;
  made.threads = has_two_tiles && order == 32 && bytes == 16       ? 32
                 : order * made.items * bytes <= 128 && order <= 8 ? 128
                                                                   : 64;
  return made;
}

/// How a team goes through one matrix of an item. Member i takes the elements that lie `origin + i
/// along + j across` bytes from the item's address, for j from 0, if i < `length`, j < `lines` and
/// j < i + `reach`. With its place among the tiles found in the same way, that covers every layout,
/// transposition and triangle.
struct alignas(16) Walk {
  int along = 0;
  int across = 0;
  int length = 0;
  int lines = 0;
  int reach = 0;
  int tile_origin = 0;
  int tile_along = 0;
  int tile_across = 0;
  Index origin = 0;
  int conjugate = 0;
  int real_diagonal = 0;
};

struct alignas(16) Sizes {
  enum Flag : std::uint8_t {
    conjugate_scalars = 1,
    unit_lower = 2,
    unit_upper = 4,  ///< Rows are then swapped last, and last pivot first.
    hermitian = 8,   ///< Of a product's C.
  };

  int m = 0;
  int n = 0;
  int k = 0;  ///< Of a product. For a factorisation: the steps that came before it.
  int flags = 0;

  [[nodiscard]] constexpr bool has(Flag flag) const { return (flags & flag) != 0; }
  void set(Flag flag, bool wanted) { flags |= wanted ? flag : 0; }
};

/// C, which a product reads and writes where it lies. Its columns are contiguous.
struct alignas(16) Output {
  Index origin = 0;  ///< In bytes, as is the stride.
  int stride = 0;
  /// A bit for each column that has elements from the diagonal down, and from there up.
  unsigned lower = 0;
  unsigned upper = 0;
  int left = 0;  ///< Where the tile with C's rows starts, and that with its columns.
  int right = 0;
};

/// Items of one shape.
struct Bin {
  Sizes sizes;
  Walk a;
  Walk b;
  Walk c;  ///< The result of a `solve`. For a product: the mirror image of a symmetric A.
  Output output;
};

/// The work of one block, where a launch has several bins.
struct alignas(16) Share {
  Index first = 0;
  int count = 0;
  int bin = 0;  ///< How far it lies from here, in shares.
};

/// What a launch does: `count` items of its only bin from `first` on, or what a table of shares
/// lists.
struct Work {
  Bin only_bin;
  Index first = 0;
  int count = 0;
  bool is_listed = false;
  Index shares = 0;
};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
