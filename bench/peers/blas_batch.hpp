// A workload as the arguments of a column-major BLAS.
#pragma once

#include <shoal/index.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "measure/operands.hpp"

namespace shoal::bench {

struct Sizes {
  int m = 0;
  int n = 0;
  int k = 0;
  int lda = 0;
  int ldb = 0;
  int ldc = 0;

  friend auto operator<=>(const Sizes&, const Sizes&) = default;
};

struct Flags {
  char side = 'L';
  char uplo = 'L';
  char trans_a = 'N';
  char trans_b = 'N';
  char diag = 'N';
};

/// The bytes from one item to the next.
struct Strides {
  Index a = 0;
  Index b = 0;
  Index c = 0;
};

/// A row-major call is its transposed problem here, as CBLAS makes it.
struct BlasBatch {
  explicit BlasBatch(measure::Operands& operands);

  measure::Operation operation;
  Flags flags;
  std::vector<Sizes> sizes;  ///< One for all items, or one for each if they are mixed.
  std::vector<std::byte*> a;
  std::vector<std::byte*> b;
  std::vector<std::byte*> c;
  std::optional<Strides> strides;  ///< If the items are evenly spaced.
  /// If products are summed, they are sorted by output, and output i has those from `starts[i]` to
  /// `starts[i + 1]`.
  std::vector<Index> starts;

  [[nodiscard]] Index count() const { return std::ssize(c); }
  [[nodiscard]] bool is_summed() const { return !starts.empty(); }
  [[nodiscard]] Index outputs() const { return is_summed() ? std::ssize(starts) - 1 : count(); }
};

/// The arguments of a grouped call, with all items of one size in one group.
struct Groups {
  explicit Groups(const BlasBatch& batch);

  int count = 0;
  std::string side, uplo, trans_a, trans_b, diag;
  std::vector<int> m, n, k, lda, ldb, ldc, lengths;
  std::vector<std::byte> ones;
  std::vector<std::byte*> a, b, c;
  std::vector<Index> items;  ///< In the order of those.
};

/// The routine's Fortran name without its underscore; the symmetric one for a real Hermitian call.
std::string fortran_name(measure::Operation operation);

/// The address of a 1 that reads the same as a real and as a complex number.
const void* one_of(measure::Type type);

}  // namespace shoal::bench
