#pragma once

#include "sim/memory/range.hpp"

#include <vector>

namespace shoal::sim {

/// Hashes of memory, piece by piece, so that a change can be placed.
class Digest {
 public:
  /// The ranges are normalised, and must be readable whenever it reads them.
  explicit Digest(Ranges ranges, Index least_piece = 32);

  [[nodiscard]] const Ranges& ranges() const { return ranges_; }

  /// Notes what the memory holds now.
  void take() noexcept;
  /// The bytes within which it has changed since; empty if it has not.
  [[nodiscard]] Range changed() const noexcept;

 private:
  template <class Visit>
  void for_each_piece(const Visit& visit) const;

  Ranges ranges_;
  Index piece_ = 0;
  std::vector<std::size_t> hashes_;
};

}  // namespace shoal::sim
