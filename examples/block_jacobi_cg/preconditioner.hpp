// The two preconditioners. Each queues z = M^-1 r.
#pragma once

#include <shoal/shoal.hpp>

#include <span>
#include <vector>

#include "system.hpp"

namespace block_jacobi {

/// M is the diagonal of A.
class Jacobi {
 public:
  Jacobi(shoal::Queue& queue, const Csr& a);
  void apply(shoal::Queue& queue, std::span<const double> r, std::span<double> z) const;

 private:
  shoal::Buffer<double> diagonal_;
};

/// M is the diagonal blocks of A, between `cuts`.
class BlockJacobi {
 public:
  /// Factors them all in one call. Throws if one is not positive definite.
  BlockJacobi(shoal::Queue& queue, const Csr& a, const std::vector<Index>& cuts);
  void apply(shoal::Queue& queue, std::span<const double> r, std::span<double> z) const;

 private:
  shoal::Buffer<double> inverses_;
  std::vector<shoal::Matrix<double>> blocks_;
};

}  // namespace block_jacobi
